import { asArray, asObject, isObject } from "../../base/json.ts";
import { changeOperations, pathOperation, withOtherPaths } from "../../calls/files.ts";
import { buildCall } from "../../calls/generic.ts";
import type { Call, Operation, ToolCall } from "../../model/call.ts";

const PATCH_TITLE = /^Edit(ing)? files$/;

/** A move's source is named nowhere but in the key of its change. */
function listedChange([path, value]: [string, unknown]): Operation[] {
  const { type, move_path: destination, unified_diff: diff } = asObject(value);
  if (type !== "update") return changeOperations(type, path);
  if (destination === null || destination === undefined) return changeOperations("modify", path);
  return [...changeOperations("move", destination, path), ...(diff ? changeOperations("modify", destination) : [])];
}

/** The old adapter lists a patch's changes among the arguments. */
export function readListedPatch(toolCall: ToolCall): Call | undefined {
  const { changes, command } = asObject(toolCall.rawInput);
  if (!isObject(changes) || command !== undefined || Object.keys(changes).length === 0) return undefined;
  return buildCall(toolCall, withOtherPaths(Object.entries(changes).flatMap(listedChange), "edit", toolCall));
}

/** In the new adapter's request, a diff has a file's path after the patch, and a location has its path before. */
export function readDiffedPatch(toolCall: ToolCall): Call | undefined {
  const diffs = asArray(toolCall.content)
    .map(asObject)
    .filter(({ type }) => type === "diff");
  if (toolCall.kind !== "edit" || !PATCH_TITLE.test(toolCall.title ?? "") || diffs.some(({ changes }) => changes))
    return undefined;

  const kinds = new Map(diffs.map(({ path, _meta }) => [path, asObject(_meta).kind]));
  const starts = new Set(asArray(toolCall.locations).map((location) => asObject(location).path));
  const operations = [...kinds].flatMap(([path, kind]) => changeOperations(kind === "update" ? "modify" : kind, path));
  const sources = [...starts].filter((path) => !kinds.has(path));
  const destinations = [...kinds.keys()].filter((path) => kinds.get(path) === "update" && !starts.has(path));
  if (sources.length === destinations.length) {
    operations.push(...sources.flatMap((source, index) => changeOperations("move", destinations[index], source)));
  } else if (sources.length > 0) {
    // It leaves out a large diff, and all of a subagent's.
    const why = "the request does not say whether the patch edits, moves or deletes each file";
    operations.push(...sources.map((path) => pathOperation("edit", path)), { type: "unknown", category: "edit", why });
  }
  return operations.length > 0 ? buildCall(toolCall, operations) : undefined;
}

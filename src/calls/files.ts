import { flatMap } from "../base/flat-map.ts";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { Operation, PathEffect, ToolCall } from "../model/call.ts";
import { effectOf } from "../model/categories.ts";

const PATH_KEYS = ["path", "file_path", "filePath", "filepath", "notebook_path", "absolute_path", "dir_path", "paths"];
const SOURCE_KEYS = ["old_path", "oldPath", "source"];
const DESTINATION_KEYS = ["new_path", "newPath", "destination"];
export const ALL_PATH_KEYS = [...PATH_KEYS, ...SOURCE_KEYS, ...DESTINATION_KEYS];

const SEARCHES = new Set(["glob", "grep", "list"]);

function valuesAt(input: JsonObject, keys: readonly string[]): unknown[] {
  return flatMap(keys, (key) => input[key] ?? []);
}

export function pathOperation(
  category: string,
  path: unknown,
  extra: { effect?: PathEffect; tool?: string; kind?: string } = {},
): Operation {
  if (typeof path !== "string" || path.trim() === "" || path.includes("\0")) {
    return { type: "unknown", category, why: "the request names no usable path" };
  }
  const { effect = effectOf(category) ?? "write", tool, kind } = extra;
  return { type: "path", category, path, effect, tool, kind };
}

/** One entry of a patch, in the words of protocol version 2. */
export function changeOperations(change: unknown, path: unknown, oldPath?: unknown): Operation[] {
  switch (change) {
    case "add":
      return [pathOperation("edit", path, { tool: "write_file" })];
    case "modify":
      return [pathOperation("edit", path, { tool: "edit_file" })];
    case "delete":
      return [pathOperation("delete_file", path, { kind: "delete" })];
    case "move":
    case "copy":
      return transferOperations(change === "move" ? "rename_file" : "copy_file", oldPath, path, "move");
    default:
      return [
        pathOperation("edit", path),
        { type: "unknown", category: "edit", why: "the patch has an unknown kind of change" },
      ];
  }
}

function transferOperations(category: string, source: unknown, destination: unknown, kind?: string): Operation[] {
  return [pathOperation(category, source, { kind }), pathOperation(category, destination, { kind, effect: "write" })];
}

export function diffsIn(toolCall: ToolCall): JsonObject[] {
  return asArray(toolCall.content)
    .map(asObject)
    .filter((item) => item.type === "diff");
}

/** Every path in the protocol's own fields and in the usual argument names. */
export function namedPaths(toolCall: ToolCall): unknown[] {
  const located = [...asArray(toolCall.locations).map(asObject), ...diffsIn(toolCall)];
  return [...valuesAt(asObject(toolCall.rawInput), PATH_KEYS), ...flatMap(located, (item) => item.path ?? [])];
}

/** Adds the paths that a call names and `operations` does not yet cover. */
export function withOtherPaths(operations: Operation[], category: string, toolCall: ToolCall): Operation[] {
  const covered = new Set<unknown>(operations.map((operation) => operation.type === "path" && operation.path));
  const input = asObject(toolCall.rawInput);
  const replaces =
    "old_string" in input || "oldString" in input || diffsIn(toolCall).some((diff) => asString(diff.oldText));
  const tool = category === "edit" ? (replaces ? "edit_file" : "write_file") : undefined;
  // Nothing says which end of a copy such a path is, so it answers for both.
  const extra = category === "copy_file" ? { effect: "move" as const } : { tool };
  const others = [...new Set(namedPaths(toolCall))].filter((path) => !covered.has(path));
  return [...operations, ...others.map((path) => pathOperation(category, path, extra))];
}

export function fileOperations(category: string, toolCall: ToolCall): Operation[] {
  const input = asObject(toolCall.rawInput);
  const isTransfer = category === "rename_file" || category === "copy_file";
  const [source] = valuesAt(input, SOURCE_KEYS);
  const [destination] = valuesAt(input, DESTINATION_KEYS);
  const explicit = diffsIn(toolCall)
    .flatMap((diff) => asArray(diff.changes).map(asObject))
    .flatMap((change) => changeOperations(change.operation, change.path, change.oldPath));
  if (isTransfer && (source ?? destination) !== undefined) {
    explicit.push(...transferOperations(category, source ?? input.path, destination));
  }
  const operations = withOtherPaths(explicit, category, toolCall);
  if (operations.length === 0) {
    const searchesHere = SEARCHES.has(category) && (category === "list" || Object.keys(input).length > 0);
    return [pathOperation(category, searchesHere ? "." : undefined)];
  }
  if (isTransfer && operations.length === 1) return [...operations, pathOperation(category, undefined)];
  return operations;
}

function accessOperations(access: unknown, path: unknown): Operation[] {
  if (access === "none" || access === "deny") return [];
  return [pathOperation(access === "read" ? "read" : "edit", path)];
}

/** The paths in a request for more than the sandbox gives. One given as a glob or a scope is not understood. */
export function wantedPaths(permissions: unknown): Operation[] {
  const { fileSystem, file_system } = asObject(permissions);
  const { read, write, entries } = asObject(fileSystem ?? file_system);
  return [
    ...asArray(read).flatMap((path) => accessOperations("read", path)),
    ...asArray(write).flatMap((path) => accessOperations("write", path)),
    ...asArray(entries)
      .map(asObject)
      .flatMap(({ access, path }) => accessOperations(access, asObject(path).path)),
  ];
}

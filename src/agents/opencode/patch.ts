import { asArray, asObject, asString } from "../../base/json.ts";
import { changeOperations, withOtherPaths } from "../../calls/files.ts";
import { buildCall } from "../../calls/generic.ts";
import { argumentsOf } from "../../calls/tools.ts";
import type { Call, Operation, ToolCall } from "../../model/call.ts";

const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File:(.*)(?:\r?\n\*\*\* Move to:(.*))?/gm;

function changeOf(file: unknown): Operation[] {
  const { type, filePath, movePath } = asObject(file);
  if (movePath) return [...changeOperations("move", movePath, filePath), ...changeOperations("modify", movePath)];
  return changeOperations(type === "update" ? "modify" : type, filePath);
}

/** A request lists the files. An update has only the patch's text. */
export function readPatch(toolCall: ToolCall): Call | undefined {
  // `filepath` is all the paths, joined by commas.
  const { files, patchText, filepath: _joined, ...rest } = argumentsOf(toolCall);
  const written = Array.from((asString(patchText) ?? "").matchAll(FILE_HEADER), ([, type, filePath, movePath]) => ({
    type: type?.toLowerCase(),
    filePath: filePath?.trim(),
    movePath: movePath?.trim(),
  }));
  const changes = [...asArray(files), ...written].flatMap(changeOf);
  return changes.length > 0
    ? buildCall(toolCall, withOtherPaths(changes, "edit", { ...toolCall, rawInput: rest }))
    : undefined;
}

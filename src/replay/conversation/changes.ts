// What a call proposes to write.

import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { diffsIn } from "../../calls/files.ts";
import { holdsPatch } from "../../calls/patch-text.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Place } from "../../model/place.ts";
import type { Edit } from "./items.ts";
import { nearPath } from "./title.ts";

function diffsInArguments({ rawInput }: ToolCall): JsonObject[] {
  const input = asObject(rawInput);
  const replacements = Array.isArray(input.edits) ? input.edits.map(asObject) : [input];
  return replacements.map((one) => ({
    path: input.path ?? input.file_path ?? input.filePath,
    oldText: one.old_string ?? one.oldString,
    newText: one.new_string ?? one.newString ?? one.content,
  }));
}

export function editsOf(toolCall: ToolCall, isEdit: boolean, place: Place | undefined): Edit[] {
  const diffs = diffsIn(toolCall);
  return (diffs.length === 0 && isEdit ? diffsInArguments(toolCall) : diffs).flatMap(({ path, oldText, newText }) =>
    typeof path === "string" && typeof newText === "string"
      ? [{ path, title: nearPath(path, place), oldText: asString(oldText) ?? "", newText }]
      : [],
  );
}

/** Protocol version 2 gives a diff as text, and so does a tool that applies patches. */
export function patchOf(toolCall: ToolCall, isCommand: boolean): string | undefined {
  const texts = diffsIn(toolCall).flatMap(({ patch }) => asString(asObject(patch).text) ?? []);
  if (texts.length > 0) return texts.join("\n");
  const values = isCommand ? [] : [toolCall.rawInput, ...Object.values(asObject(toolCall.rawInput))];
  return values.filter((value) => typeof value === "string").find(holdsPatch);
}

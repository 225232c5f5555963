// What an edit will do to each file, worked out from the call's arguments and the file as it stands.

import type { JsonObject } from "../base/json.ts";
import { asArray, asObject, asString } from "../base/json.ts";
import type { FilePatch } from "../calls/patch-text.ts";
import { filesOfPatch } from "../calls/patch-text.ts";
import type { Place } from "../model/place.ts";
import { absolute } from "../model/place.ts";
import type { Plan } from "../plan/plan.ts";

export interface FileChange {
  operation: "add" | "modify" | "delete" | "move";
  path: string;
  oldPath?: string;
  oldText: string;
  newText: string;
}

/** A file's text, by its absolute path, if it can be shown. */
export type ReadText = (path: string) => string | undefined;

/** A plan writes `C:\a` as `/c:/a`, which no editor opens. */
export const editorPath = (path: string, place: Place, folder?: string): string =>
  absolute(path.trim(), place, folder).replace(/^\/(?=[a-z]:)/i, place.flavour === "windows" ? "" : "/");

interface Replacement {
  before: string;
  after: string;
  isEverywhere?: boolean;
}

/** The whole file, if each replacement has a sure place in it. If not, the replacements alone. */
function replaceIn(oldText: string | undefined, replacements: Replacement[]): Pick<FileChange, "oldText" | "newText"> {
  let newText = oldText;
  for (const { before, after, isEverywhere } of replacements) {
    const pieces = (before && newText?.split(before)) || [];
    newText = pieces.length === 2 || (isEverywhere && pieces.length > 2) ? pieces.join(after) : undefined;
  }
  if (oldText !== undefined && newText !== undefined) return { oldText, newText };
  const joined = (side: "before" | "after"): string => replacements.map((one) => one[side]).join("\n…\n");
  return { oldText: joined("before"), newText: joined("after") };
}

function writing(path: string, newText: string, readText: ReadText): FileChange {
  const oldText = readText(path);
  return { operation: oldText === undefined ? "add" : "modify", path, oldText: oldText ?? "", newText };
}

function hunksIn(lines: string[]): Replacement[] {
  const hunks = [{ before: "", after: "" }];
  const end = lines.findLastIndex((line) => line.trim() === "*** End Patch");
  for (const line of end === -1 ? lines : lines.slice(0, end)) {
    const hunk = hunks.at(-1) as Replacement;
    if (line.startsWith("@@") || line.startsWith("***")) hunks.push({ before: "", after: "" });
    else if (!line.startsWith("\\")) {
      if (!line.startsWith("+")) hunk.before += `${line.slice(1)}\n`;
      if (!line.startsWith("-")) hunk.after += `${line.slice(1)}\n`;
    }
  }
  return hunks.filter(({ before, after }) => before !== after);
}

function changeOfPatch(file: FilePatch, place: (path: string) => string, readText: ReadText): FileChange {
  const [path, hunks] = [place(file.path), hunksIn(file.lines)];
  if (file.action === "Add File") return writing(path, hunks.map(({ after }) => after).join(""), readText);
  if (file.action === "Delete File") return { operation: "delete", path, oldText: readText(path) ?? "", newText: "" };
  const texts = replaceIn(hunks.length > 0 ? readText(path) : undefined, hunks);
  if (file.destination === undefined) return { operation: "modify", path, ...texts };
  return { operation: "move", path: place(file.destination), oldPath: path, ...texts };
}

function replacementsIn(input: JsonObject): Replacement[] {
  return [input, ...asArray(input.edits).map(asObject)].flatMap((edit) => {
    const before = asString(edit.old_string ?? edit.oldString);
    const after = asString(edit.new_string ?? edit.newString);
    const isEverywhere = (edit.replace_all ?? edit.replaceAll) === true;
    return before === undefined || after === undefined ? [] : { before, after, isEverywhere };
  });
}

/** None, if the call is no edit or its arguments do not say. A patch's paths start at `folder`, or the workspace. */
export function changesOf({ call, context }: Plan, readText: ReadText, folder?: string): FileChange[] {
  const { input, kind, operations } = call;
  const written = operations.flatMap((one) => (one.type === "path" && one.category === "edit" ? one.path : []));
  const patch = asString(input.patchText);
  if (patch !== undefined && kind === "edit") {
    const place = (path: string): string => editorPath(path, context, folder);
    return filesOfPatch(patch).map((file) => changeOfPatch(file, place, readText));
  }
  const [path, other] = new Set(written.map((one) => editorPath(one, context)));
  if (path === undefined || other !== undefined) return [];
  const unified = asString(input.diff)?.match(/^@@.*/ms)?.[0];
  const replacements = unified ? hunksIn(unified.replace(/\n+$/, "").split("\n")) : replacementsIn(input);
  if (replacements.length > 0) return [{ operation: "modify", path, ...replaceIn(readText(path), replacements) }];
  const content = asString(input.content ?? input.file_text);
  return content === undefined ? [] : [writing(path, content, readText)];
}

// The text of an `apply_patch` call: a `*** Add File: path` line for each file, and the changes beneath it.
import type { Operation } from "../model/call.ts";
import { changeOperations } from "./files.ts";

const HEADER = /^\s*\*\*\* (Add File|Delete File|Update File|Move to):(.*)$/s;

export const holdsPatch = (text: string): boolean =>
  text.includes("*** Begin Patch") && text.lastIndexOf("*** End Patch") > text.indexOf("*** Begin Patch");

export interface FilePatch {
  action: string;
  path: string;
  destination?: string;
  /** Those beneath its header. */
  lines: string[];
}

function operationsOf({ action, path, destination, lines }: FilePatch): Operation[] {
  if (action === "Add File") return changeOperations("add", path);
  if (action === "Delete File") return changeOperations("delete", path);
  if (destination === undefined) return changeOperations("modify", path);
  return [
    ...changeOperations("move", destination, path),
    ...(lines.some((line) => /^[+-]/.test(line)) ? changeOperations("modify", destination) : []),
  ];
}

/** An indented header counts, since the agents trim some lines and not others. */
export function filesOfPatch(text: string): FilePatch[] {
  const files: FilePatch[] = [];
  for (const line of text.split("\n")) {
    const [, action, path = ""] = HEADER.exec(line) ?? [];
    const current = files.at(-1);
    if (action === "Move to" && current?.action === "Update File" && current.destination === undefined)
      current.destination = path.trim();
    else if (action) files.push({ action, path: path.trim(), lines: [] });
    else current?.lines.push(line);
  }
  return files;
}

export function patchOperations(text: string): Operation[] {
  const files = filesOfPatch(text);
  if (files.length === 0) return [{ type: "unknown", category: "edit", why: "the patch names no file" }];
  return files.flatMap(operationsOf);
}

/** The patch with `mark` in place of each file's lines. It is judged as the whole one is. */
export function patchOutline(text: string, mark: string): string {
  const start = text.indexOf("*** Begin Patch");
  const end = text.lastIndexOf("*** End Patch");
  const [first = "", ...lines] = text.slice(start, end).trimEnd().split("\n");
  const outline = [first];
  for (const line of lines) {
    const last = outline.at(-1);
    if (HEADER.test(line)) outline.push(line);
    else if (last !== mark && last !== `+${mark}`) outline.push(mark);
    if (/^[+-]/.test(line)) outline[outline.length - 1] = `+${mark}`;
  }
  return `${text.slice(0, start)}${outline.join("\n")}\n${text.slice(end)}`;
}

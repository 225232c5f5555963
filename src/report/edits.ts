import { structuredPatch } from "diff";
import { printable, printableLines } from "../base/text.ts";
import type { CallItem, Edit } from "../replay/conversation/items.ts";
import { style } from "./terminal.ts";

/** A file's changes, as the lines of a unified diff that are safe to print. */
export interface FileDiff {
  path: string;
  lines: string[];
}

const LONGEST_DIFF = 2000;

/** One that changes too much to work out is shown as a whole replacement. */
export function diffLinesOf({ oldText, newText }: Omit<Edit, "title">): string[] {
  const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
  const patch = structuredPatch("", "", ended(oldText), ended(newText), undefined, undefined, {
    context: 3,
    maxEditLength: LONGEST_DIFF,
  });
  if (!patch)
    return [...oldText.split("\n").map((line) => `-${line}`), ...newText.split("\n").map((line) => `+${line}`)];
  return patch.hunks.flatMap(({ lines }, index) => (index === 0 ? lines : ["…", ...lines]));
}

const printableLine = (line: string): string => printableLines(line.replace(/\r$/, ""));

export function diffsOf({ edits, patch }: CallItem): FileDiff[] {
  if (edits.length === 0 && patch) return [{ path: "patch", lines: patch.trimEnd().split("\n").map(printableLine) }];
  return edits.map((edit) => ({
    path: printable(edit.title),
    lines: diffLinesOf(edit).map(printableLine),
  }));
}

export function paintChange(line: string): string {
  if (line.startsWith("+")) return style.green(line);
  return line.startsWith("-") ? style.red(line) : style.dim(line);
}

import { structuredPatch } from "diff";
import type { Edit } from "../replay/conversation.ts";

const LONGEST_DIFF = 2000;

/** An edit as the lines of a unified diff. One that changes too much to work out is shown as a whole replacement. */
export function diffLinesOf({ oldText, newText }: Edit): string[] {
  const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
  const patch = structuredPatch("", "", ended(oldText), ended(newText), undefined, undefined, {
    context: 3,
    maxEditLength: LONGEST_DIFF,
  });
  if (!patch)
    return [...oldText.split("\n").map((line) => `-${line}`), ...newText.split("\n").map((line) => `+${line}`)];
  return patch.hunks.flatMap(({ lines }, index) => (index === 0 ? lines : ["…", ...lines]));
}

// Recorded text as its writer meant it to be read, and safe to print.

import { stripVTControlCharacters } from "node:util";
import { count, printableLines } from "../../base/text.ts";
import type { CallItem } from "../../replay/conversation/items.ts";

export interface Passage {
  isCode: boolean;
  text: string;
}

const FENCE = /^\s*(`{3,}|~{3,}(?!~))([^`]*)$/;

const lettersOf = (text: string): string => text.replace(/\P{L}/gu, "");

/** A terminal would show only the last of these. Here, only a progress line gives way, so that nothing is hidden. */
function redrawnLines(line: string): string[] {
  const states = line.split("\r").filter((state) => state.trim() !== "");
  const isRedrawn = (state: string, next: string | undefined): boolean =>
    next !== undefined && lettersOf(state) === lettersOf(next);
  return states.length === 0 ? [""] : states.filter((state, index) => !isRedrawn(state, states[index + 1]));
}

/** Without colour codes, carriage returns, and blank lines at either end. */
export function readable(text: string): string {
  const lines = stripVTControlCharacters(text)
    .split("\n")
    .flatMap(redrawnLines)
    .map((line) => line.trimEnd());
  return printableLines(lines.join("\n").replace(/^\n+/, "").trimEnd());
}

/** Markdown, split at its code fences. */
export function passagesOf(markdown: string): Passage[] {
  const passages: Passage[] = [];
  let lines: string[] = [];
  let openFence: string | undefined;
  function endPassage(): void {
    const text = lines.join("\n").replace(/^\n+/, "").trimEnd();
    if (text !== "") passages.push({ isCode: openFence !== undefined, text });
    lines = [];
  }
  for (const line of readable(markdown).split("\n")) {
    const [, fence, language] = FENCE.exec(line) ?? [];
    const isEdge = fence && (openFence === undefined || (fence.startsWith(openFence) && language === ""));
    if (!isEdge) {
      lines.push(line);
      continue;
    }
    endPassage();
    openFence = openFence === undefined ? fence : undefined;
  }
  endPassage();
  return passages;
}

/** Says so, if the output is not whole. */
export function cutNote({ omitted, isShortened }: Pick<CallItem, "omitted" | "isShortened">): string | undefined {
  if (omitted) return `cut here: \`acp-fx show --frames\` has the other ${count(omitted, "character")}`;
  return isShortened ? "cut here: the agent reported no more" : undefined;
}

const STEP_MARKS = new Map([
  ["completed", "[x]"],
  ["in_progress", "[>]"],
  ["cancelled", "[-]"],
]);

export const stepMark = (status: string): string => STEP_MARKS.get(status) ?? "[ ]";

// JSON that is quoted within text, and a terminal's colours, hide the forms that secrets are found by.
import type { Span } from "../base/json-text.ts";
import { firstIndexWhere } from "../base/sorted.ts";

const ESCAPE = String.fromCharCode(0x1b);
const DISGUISE = new RegExp(
  `\\\\[nrt"\\\\/]|\\\\u00[2-7][\\da-f]|&quot;|${ESCAPE}\\[[\\d;]{0,20}[mK]|(?<=[^\\\\]": ?)"(?=[^"]*\\\\)`,
  "g",
);
const DISGUISE_STARTS = ["\\", "&quot;", ESCAPE];

function plainFor(disguise: string): string {
  // A member's string that holds escapes is a text of its own, whose first line starts there.
  if (disguise === '"') return "\n";
  if (disguise === "&quot;") return '"';
  return disguise.startsWith(ESCAPE) ? "" : (JSON.parse(`"${disguise}"`) as string);
}

function linesHolding(text: string, piece: string): Span[] {
  const lines: Span[] = [];
  for (let at = text.indexOf(piece); at !== -1; ) {
    const end = text.indexOf("\n", at) + 1 || text.length;
    lines.push({ start: text.lastIndexOf("\n", at) + 1, end });
    at = text.indexOf(piece, end);
  }
  return lines;
}

/** The runs of whole lines that may hold a disguise. */
export function disguisedLines(text: string): Span[] {
  const runs: Span[] = [];
  for (const line of DISGUISE_STARTS.flatMap((piece) => linesHolding(text, piece)).sort((a, b) => a.start - b.start)) {
    const last = runs.at(-1);
    if (last && last.end >= line.start) last.end = line.end;
    else runs.push(line);
  }
  return runs;
}

/** The text without its disguises, and the way back from a place in that to the place in the original. */
export function undisguise(text: string): { plain: string; original(span: Span): Span } {
  /** For each disguise: where the plain text resumes, and how far behind the original it is from there. */
  const shifts: { from: number; by: number; isColour: boolean }[] = [];
  const plain = text.replace(DISGUISE, (disguise, at: number) => {
    const replacement = plainFor(disguise);
    const by = (shifts.at(-1)?.by ?? 0) + disguise.length - replacement.length;
    shifts.push({ from: at + disguise.length - by, by, isColour: replacement === "" });
    return replacement;
  });
  function originalIndex(index: number, isEnd: boolean): number {
    let passed = firstIndexWhere(shifts, ({ from }) => from > index);
    // A colour that follows the secret is no part of it.
    while (isEnd && shifts[passed - 1]?.from === index && shifts[passed - 1]?.isColour) passed--;
    return index + (shifts[passed - 1]?.by ?? 0);
  }
  return {
    plain,
    original: ({ start, end }) => ({ start: originalIndex(start, false), end: originalIndex(end, true) }),
  };
}

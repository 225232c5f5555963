import type { Span } from "../../base/json-text.ts";
import type { Secrecy } from "../names.ts";

export interface FoundSecret extends Span {
  secrecy: Secrecy;
  /** It stands between quotes or tags, so a plain word in it belongs to it. */
  isLiteral?: boolean;
}

/** One pass over one text. */
export interface Scan {
  text: string;
  /** The text may be a command, or hold paths. */
  mayBeJudged: boolean;
  found: FoundSecret[];
  /** The pass goes on from here. A form moves it past what it has read, so that nothing is read twice. */
  position: number;
  /** How far the text has been searched as the inside of a list or a section. */
  searchedTo: number;
  /** For what turns out to hold another text. */
  holdsSecret(text: string): boolean;
}

/** A way in which secrets are written. It is tried wherever one of its words stands, in any letter case. */
export interface SecretForm {
  /** Parted by spaces, and of three characters or more. `␣` is a space within one. */
  words: string;
  read(scan: Scan, at: number): void;
}

/** `pattern` is sticky. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text) ?? undefined;
}

/** Where a sticky pattern's match ends, or `index` if there is none. */
export function skip(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : index;
}

/** The span of each match's first group, or of the whole match where there is none. `pattern` has the flags `dg`. */
export function spansOf(pattern: RegExp, text: string, offset = 0): Span[] {
  return Array.from(text.matchAll(pattern), (match) => match.indices?.[1] ?? match.indices?.[0] ?? [0, 0])
    .map(([start = 0, end = 0]) => ({ start: offset + start, end: offset + end }))
    .filter(({ start, end }) => end > start);
}

/** The span of the first of these groups that matched. The pattern has the flag `d`. */
export function groupOf(match: RegExpExecArray | undefined, ...groups: number[]): Span | undefined {
  const [start, end] = groups.map((group) => match?.indices?.[group]).find(Boolean) ?? [];
  return start === undefined || end === undefined ? undefined : { start, end };
}

export const textOf = (text: string, { start, end }: Span): string => text.slice(start, end);

export const spansWithin = (pattern: RegExp, text: string, span: Span): Span[] =>
  spansOf(pattern, textOf(text, span), span.start);

export function report(scan: Scan, spans: readonly Span[], secrecy: Secrecy, isLiteral = false): void {
  for (const { start, end } of spans) {
    if (end > start) scan.found.push({ start, end, secrecy, isLiteral });
    scan.position = Math.max(scan.position, end);
  }
}

const LONGEST_LEAD = 200;

/** What stands before `index` on its line, as far back as is worth looking. */
export function leadOf(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - LONGEST_LEAD), index);
  return before.slice(before.lastIndexOf("\n") + 1);
}

// The verdicts of a scenario's recordings. It holds no rule, line or id, so it changes only when a verdict does.

import { createHash } from "node:crypto";
import { InputError } from "../base/errors.ts";
import { groupBy } from "../base/group.ts";
import { isOneOf } from "../base/json.ts";
import { count, printable, shorten } from "../base/text.ts";
import { VERDICTS, type Verdict } from "../model/verdict.ts";
import { stemOf } from "./parse.ts";

const VERSION = 2;
const FIRST_LINE = /^# acp-fx verdicts, version (\d+)/;
const UNASKED = ", ran unasked";
const HEADING = new RegExp(`^\\[(.*)\\](${UNASKED})?$`);
const REPEATS = / {2}×(\d{1,7})$/;
const LONGEST_CALL = 200;
const MOST_CALLS = 5_000_000;

export interface KeptVerdict {
  /** The recording's name. */
  source: string;
  /** It ran with no request. */
  unasked?: true;
  verdict: Verdict;
  /** The category and the subject, on one line. */
  call: string;
}

export interface VerdictFile {
  verdicts: KeptVerdict[];
  /** Version 1 has no line for a call that ran unasked. */
  holdsOnlyRequests: boolean;
}

/** Unlike a damaged file, this one must not be overwritten. */
export class NewerVerdictsError extends InputError {}

export const verdictFileOf = (scenario: string): string => `${stemOf(scenario)}.verdicts.txt`;

export function callLine(category: string, subject: string): string {
  return printable(`${category.padEnd(5)}  ${subject}`).trim();
}

/** A long call is known by its start and a digest. So is one whose end would read as a count. */
export function abridged(call: string): string {
  if (call.length <= LONGEST_CALL && !REPEATS.test(call)) return call;
  return `${shorten(call, LONGEST_CALL - 10)} #${createHash("sha256").update(call).digest("hex").slice(0, 8)}`;
}

export const verdictLine = ({ verdict, call }: Pick<KeptVerdict, "verdict" | "call">): string =>
  `${verdict.padEnd(5)}  ${call}`;

export const headingOf = ({ source, unasked }: Pick<KeptVerdict, "source" | "unasked">): string =>
  `[${source}]${unasked ? UNASKED : ""}`;

/** Sorted, so that like calls stand together and a repeated one is one line. */
function sectionLines(verdicts: KeptVerdict[]): string[] {
  const lines = verdicts.sort((a, b) => (a.call < b.call ? -1 : Number(a.call > b.call))).map(verdictLine);
  let start = 0;
  return lines.flatMap((line, index) => {
    if (line === lines[index + 1]) return [];
    const times = index + 1 - start;
    start = index + 1;
    return times > 1 ? `${line}  ×${times}` : line;
  });
}

export function formatVerdicts(verdicts: readonly KeptVerdict[]): string {
  return [
    `# acp-fx verdicts, version ${VERSION}`,
    "# The verdict on each recorded call. `acp-fx test --update` rewrites this file.",
    ...[...groupBy(verdicts, headingOf)].flatMap(([heading, section]) => ["", heading, ...sectionLines(section)]),
    "",
  ].join("\n");
}

export function parseVerdicts(text: string, file: string): VerdictFile {
  const mend = "Run `acp-fx test --update` to write it anew.";
  const version = Number(FIRST_LINE.exec(text.trimStart())?.[1] ?? 0);
  if (version === 0) throw new InputError(`${file}:1: not a verdict file: the version line is missing. ${mend}`);
  if (version > VERSION)
    throw new NewerVerdictsError(
      `${file}:1: written in verdict format version ${version}, and this acp-fx reads up to version ${VERSION}. Upgrade acp-fx.`,
    );
  const verdicts: KeptVerdict[] = [];
  let section: Pick<KeptVerdict, "source" | "unasked"> | undefined;
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.trim();
    const [, source, unasked] = HEADING.exec(line) ?? [];
    if (source !== undefined) section = { source, unasked: unasked ? true : undefined };
    if (source !== undefined || line === "" || line.startsWith("#")) continue;
    const [repeats = "", times = 1] = (version > 1 && REPEATS.exec(line)) || [];
    const [, verdict, call] = /^(\w+)\s+(.+)$/.exec(line.slice(0, line.length - repeats.length)) ?? [];
    if (!section || call === undefined || !isOneOf(VERDICTS, verdict))
      throw new InputError(`${file}:${index + 1}: expected a verdict and a call, under a [recording]. ${mend}`);
    if (verdicts.length + Number(times) > MOST_CALLS)
      throw new InputError(`${file}:${index + 1}: over the limit of ${count(MOST_CALLS, "call")}. Split the scenario.`);
    const kept = { ...section, verdict, call: abridged(call) };
    for (let left = Number(times); left > 0; left--) verdicts.push(kept);
  }
  return { verdicts, holdsOnlyRequests: version === 1 };
}

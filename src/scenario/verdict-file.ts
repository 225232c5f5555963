// The verdicts of a scenario's recordings. It holds no rule, line or id, so it changes only when a verdict does.
import { InputError } from "../base/errors.ts";
import { isOneOf } from "../base/json.ts";
import { printable } from "../base/text.ts";
import { VERDICTS, type Verdict } from "../model/verdict.ts";
import { stemOf } from "./parse.ts";

const VERSION = 1;
const FIRST_LINE = /^# acp-fx verdicts, version (\d+)/;

export interface KeptVerdict {
  /** The recording's name. */
  source: string;
  verdict: Verdict;
  /** The category and the subject, on one line. */
  call: string;
}

export const verdictFileOf = (scenario: string): string => `${stemOf(scenario)}.verdicts.txt`;

export function callLine(category: string, subject: string): string {
  return printable(`${category.padEnd(5)}  ${subject}`).trim();
}

export const verdictLine = ({ verdict, call }: Omit<KeptVerdict, "source">): string => `${verdict.padEnd(5)}  ${call}`;

export function formatVerdicts(verdicts: readonly KeptVerdict[]): string {
  const lines = verdicts.flatMap((kept, index) => [
    ...(kept.source === verdicts[index - 1]?.source ? [] : ["", `[${kept.source}]`]),
    verdictLine(kept),
  ]);
  return [
    `# acp-fx verdicts, version ${VERSION}`,
    "# One line for each recorded request. `acp-fx test --update` rewrites this file.",
    ...lines,
    "",
  ].join("\n");
}

export function parseVerdicts(text: string, file: string): KeptVerdict[] {
  const mend = "Run `acp-fx test --update` to write it anew.";
  const version = FIRST_LINE.exec(text.trimStart())?.[1];
  if (version === undefined)
    throw new InputError(`${file}:1: not a verdict file: the version line is missing. ${mend}`);
  if (Number(version) !== VERSION)
    throw new NewerVerdictsError(
      `${file}:1: written in verdict format version ${version}, and this acp-fx reads version ${VERSION}. Upgrade acp-fx.`,
    );
  let recording: string | undefined;
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    const line = written.trim();
    if (line === "" || line.startsWith("#")) return [];
    if (line.startsWith("[") && line.endsWith("]")) {
      recording = line.slice(1, -1);
      return [];
    }
    const [, verdict, call] = /^(\w+)\s+(.+)$/.exec(line) ?? [];
    if (recording !== undefined && call !== undefined && isOneOf(VERDICTS, verdict))
      return [{ source: recording, verdict, call }];
    throw new InputError(`${file}:${index + 1}: expected a verdict and a call, under a [recording]. ${mend}`);
  });
}

/** Unlike a damaged file, this one must not be overwritten. */
export class NewerVerdictsError extends InputError {}

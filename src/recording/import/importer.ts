import { InputError } from "../../base/errors.ts";
import { tryParseJson } from "../../base/json.ts";
import type { Problem } from "../reader.ts";
import type { Header, SessionRecord } from "../records.ts";

/** What the user says of where the session was. */
export interface Given {
  workspace?: string;
  home?: string;
  /** The agent ran behind acp-fx with a policy, and this is the editor's log. */
  governed?: boolean;
}

export interface Imported {
  format: string;
  header: Header;
  /** They can be read more than once. */
  records: Iterable<SessionRecord>;
  lacks: string[];
  /** What was skipped or guessed. */
  problems: Problem[];
}

export interface Log {
  file: string;
  text: string;
  /** The whole text as one JSON value, if it is one. */
  json: unknown;
  /** The first line that is a JSON object, parsed. */
  firstObject: unknown;
  /** Tells the user about something that was skipped or guessed. */
  note(message: string): void;
}

export interface Importer {
  name: string;
  recognises(log: Log): boolean;
  /** Records' times may be since the epoch; they are made relative afterwards. */
  read(log: Log): SessionRecord[];
  /** Whether the log says that its agent was started behind a governing acp-fx. */
  saysGoverned?(log: Log): boolean;
  /** What this kind of log never holds. */
  lacks: readonly string[];
}

/** The protocol's requests that go from the agent to the editor. */
export const ASKED_BY_AGENT = /^(session\/request_permission$|fs\/|terminal\/(?!cancel)|elicitation\/)/;

export function failAt(log: Log, place: string, problem: string): never {
  throw new InputError(`${log.file}${place}: ${problem}.`);
}

/** Each line that is not blank, with its number and parsed value. A last line that was cut short is left out. */
export function jsonLines(log: Log): { number: number; text: string; value: unknown }[] {
  const lines = log.text
    .split("\n")
    .map((line, index) => ({ number: index + 1, text: line.trim(), value: tryParseJson(line) }))
    .filter(({ text }) => text !== "");
  const last = lines.at(-1);
  if (lines.length > 1 && last?.text.startsWith("{") && last.value === undefined) {
    log.note(`line ${last.number} is cut short, and was left out`);
    lines.pop();
  }
  return lines;
}

// What an agent's own transcript says, in terms that belong to no agent, and what the readers of them share.
import { setBounded } from "../base/bounded.ts";
import { skipping } from "../base/errors.ts";
import { expandFolders, isMissing } from "../base/folders.ts";
import { asArray, asObject, asString, isTooDeep, type JsonObject } from "../base/json.ts";
import { buildCall } from "../calls/generic.ts";
import type { Call, ToolCall } from "../model/call.ts";
import type { Ending } from "../model/past-call.ts";
import type { Hook, Machine } from "./agent.ts";
import type { Dialect } from "./dialect.ts";
import { readPayload } from "./hook-call.ts";

export interface ReadCall {
  toolCall: ToolCall;
  call: Call;
}

export interface StartedCall extends ReadCall {
  id: string;
  /** With the id, it is the same in every copy that resuming or forking a session makes, and in no other call. */
  stamp: string;
  time?: number;
}

export interface CallEntry {
  type: "call";
  started: StartedCall;
  ending: Ending;
  output: string;
  isFailure?: boolean;
  time?: number;
}

/** What a transcript holds that is not given as a call, and that the user is told of. */
export type Omission = "unknown row" | "lone result" | "script";

/** Times are since the epoch. `session` comes before any call. */
export type TranscriptEntry =
  | { type: "session"; id: string; workspace?: string; time?: number; version?: string }
  | { type: "text"; speaker: "user" | "agent"; text: string; time?: number }
  | CallEntry
  /** So far, in US dollars. */
  | { type: "cost"; amount: number }
  | { type: "omitted"; what: Omission };

/** One session's rows. `file` names it, and is a path unless the session is in a database. */
export interface StoredTranscript {
  file: string;
  bytes: number;
  changedAt: number;
  rows(onRead?: (bytes: number) => void): Iterable<JsonObject>;
}

export interface TranscriptReader {
  dialect: Dialect;
  /** Tried on the start of a file's text. */
  recognises: RegExp;
  /** Other agents' files may pass for its own, so it is tried last. */
  isFallback?: true;
  /** Leaves out of a line what is known to say nothing of use, which then needs no decoding and no parsing. */
  abridge?(line: string): string;
  /** Every transcript on this machine, subagents' included. */
  find(machine: Machine): (string | StoredTranscript)[];
  /** The sessions at a path that is no transcript itself: a folder, or a database. */
  resolve?(path: string): (string | StoredTranscript)[];
  /** The transcripts of the subagents that a session started. */
  subagentsOf?(file: string, sessionId: string): string[];
  read(rows: Iterable<JsonObject>, file: string): Generator<TranscriptEntry, void>;
}

export const UNKNOWN_ROW: TranscriptEntry = { type: "omitted", what: "unknown row" };
const LONE_RESULT: TranscriptEntry = { type: "omitted", what: "lone result" };

/** Quotes within a string are escaped, so this finds only keys. An empty row stands for a line that was no JSON. */
const SIGN_OF_CALL =
  /^\{\}$|"(type|kind)":"[^"]*(tool.?use|call)"|"((tool|raw)?_?(input|args|arguments)(_json)?|(tool|function)_?calls?|command|cmd)":/i;

/** Agents keep adding kinds of rows. Only one that may hold a call is worth a warning. */
export const unknownRow = (row: JsonObject): TranscriptEntry[] =>
  isTooDeep(row) || SIGN_OF_CALL.test(JSON.stringify(row)) ? [UNKNOWN_ROW] : [];

export const ENDINGS = {
  ran: { type: "ran", approval: "unknown" },
  ranUnasked: { type: "ran" },
  allowedOnce: { type: "answered", answer: "allow_once", by: "person" },
  allowedAlways: { type: "answered", answer: "allow_always", by: "person" },
  rejected: { type: "answered", answer: "reject_once", by: "person" },
  /** By the agent's own rules or hooks. */
  blocked: { type: "answered", answer: "reject_once", by: "agent" },
  /** Nobody is said to have refused it: it was invalid, or the turn was interrupted. */
  dropped: { type: "answered", answer: "cancelled", by: "agent" },
  unfinished: { type: "answered", answer: "unanswered", by: "agent" },
} as const satisfies Record<string, Ending>;

const MOST_WAITING = 1000;
const REMEMBERED_CALLS = 10_000;

export function timeOf(value: unknown): number | undefined {
  const time = typeof value === "string" ? Date.parse(value) : value;
  return typeof time === "number" && time > 0 && time < 1e15 ? time : undefined;
}

/** Text, or the text among a list of blocks. */
export const textOf = (content: unknown): string =>
  asString(content) ??
  asArray(content)
    .map((block) => asString(asObject(block).text))
    .filter((text) => text !== undefined)
    .join("\n");

/** What an agent adds in the person's name starts with a tag, and is left out. */
export function said(speaker: "user" | "agent", text: string, time: number | undefined): TranscriptEntry[] {
  const isInjected = speaker === "user" && /^\s*<[\w-]+>/.test(text);
  return text === "" || isInjected ? [] : [{ type: "text", speaker, text, time }];
}

/** The ending of a compressed file is no part of its name. What cannot be read is listed too: opening it says why. */
export function filesBeneath(folder: string, name: RegExp): string[] {
  if (isMissing(folder)) return [];
  const unread: string[] = [];
  const isWanted = (file: string): boolean =>
    name.test(file.replaceAll("\\", "/").replace(/\.(gz|zst|xz|bz2|lz4|zip)$/, ""));
  const walk = { onUnread: (path: string) => unread.push(path) };
  const files = skipping(
    () => expandFolders([folder], isWanted, walk),
    () => unread.push(folder),
  );
  return [...(files ?? []), ...unread];
}

export function unreadableCall(name: string): ReadCall {
  const toolCall = { name, kind: "other", title: name };
  const why = "the transcript does not hold its arguments in a form that can be read";
  return { toolCall, call: buildCall(toolCall, [{ type: "unknown", category: "other", why }]) };
}

/** Reads a call as the agent's hook would have been told of it. */
export function readAsHooked(hook: Hook, name: string, payload: JsonObject): ReadCall {
  const read = isTooDeep(payload)
    ? undefined
    : skipping(
        () => readPayload(hook, payload),
        () => {},
      );
  return read ? { toolCall: read.toolCall, call: read.call } : unreadableCall(name);
}

export const unfinished = (started: StartedCall): CallEntry => ({
  type: "call",
  started,
  ending: ENDINGS.unfinished,
  output: "",
});

/** Calls that wait for their results. */
export interface OpenCalls<T extends { id: string }> {
  /** Gives back a call that this one pushes out, which will get no result now. */
  open(call: T): T[];
  close(id: unknown): T | undefined;
  rest(): T[];
}

export function createOpenCalls<T extends { id: string }>(): OpenCalls<T> {
  const calls = new Map<unknown, T>();
  function close(id: unknown): T | undefined {
    const call = calls.get(id);
    calls.delete(id);
    return call;
  }
  return {
    open(call) {
      const pushedOut = close(calls.size < MOST_WAITING ? call.id : calls.keys().next().value);
      calls.set(call.id, call);
      return pushedOut ? [pushedOut] : [];
    },
    close,
    rest: () => [...calls.values()],
  };
}

/** Joins calls to their results, whichever comes first. What is written twice is given once. */
export interface Pairing<T> {
  call(call: T): TranscriptEntry[];
  result(id: unknown, finish: (started: StartedCall) => CallEntry): TranscriptEntry[];
  /** What never found its other half. */
  rest(): TranscriptEntry[];
}

/** `start` reads a call once its result is there. */
export function createPairing<T extends { id: string; stamp: string }>(start: (call: T) => StartedCall): Pairing<T> {
  const calls = createOpenCalls<T>();
  const results = new Map<unknown, (started: StartedCall) => CallEntry>();
  // Holds each id alone, as a result names it, and with its stamp, since a later call may take the same id.
  const done = new Map<unknown, true>();

  function end(call: T, finish = unfinished): CallEntry {
    results.delete(call.id);
    for (const key of [call.id, `${call.id}\n${call.stamp}`]) setBounded(done, key, true, 2 * REMEMBERED_CALLS);
    return finish(start(call));
  }

  return {
    call(call) {
      if (done.has(`${call.id}\n${call.stamp}`)) return [];
      if (results.has(call.id)) return [end(call, results.get(call.id))];
      const lost = calls.open(call).filter(({ id, stamp }) => id !== call.id || stamp !== call.stamp);
      return lost.map((one) => end(one));
    },
    result(id, finish) {
      const call = calls.close(id);
      if (call) return [end(call, finish)];
      if (done.has(id) || results.has(id)) return [];
      const isFull = results.size === MOST_WAITING;
      setBounded(results, id, finish, MOST_WAITING);
      return isFull ? [LONE_RESULT] : [];
    },
    rest: () => [...calls.rest().map((call) => end(call)), ...Array.from(results, () => LONE_RESULT)],
  };
}

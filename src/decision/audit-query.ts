import { type ByteString, decodeText } from "../base/bytes.ts";
import { unpackedBlocks } from "../base/compressed.ts";
import { InputError } from "../base/errors.ts";
import { isObject, type JsonObject, tryParseJson } from "../base/json.ts";
import { createLineSplitter, LineTooLongError } from "../base/lines.ts";
import { TERMINAL_HOOK_ID } from "./audit-entry.ts";
import { AUDIT_VERSION } from "./audit-log.ts";

export interface AuditFilter {
  since?: number;
  until?: number;
  verdict?: string;
  /** A session's id, or the start of it. */
  session?: string;
}

export interface AuditSummary {
  decisions: number;
  verdicts: Record<string, number>;
  by: Record<string, number>;
  /** The verdicts that were given in shadow, if any were. */
  inShadow?: Record<string, number>;
  /** Entries other than decisions, by event. */
  events: Record<string, number>;
}

const MAX_LINE_BYTES = 256 * 2 ** 20;

function* linesOf(file: string): Generator<ByteString> {
  const splitter = createLineSplitter(MAX_LINE_BYTES);
  try {
    for (const block of unpackedBlocks(file)) {
      const lines: ByteString[] = [];
      splitter.push(block, (line) => lines.push(line));
      yield* lines;
    }
  } catch (error) {
    throw error instanceof LineTooLongError
      ? new InputError(`${file}: not an audit log: a line is over 256 MiB. Check the path.`)
      : error;
  }
  yield splitter.end() ?? ("" as ByteString);
}

function passes(entry: JsonObject, { since, until, verdict, session }: AuditFilter): boolean {
  const at = Date.parse(String(entry.at));
  return (
    (since === undefined || at >= since) &&
    (until === undefined || at < until) &&
    (verdict === undefined || (entry.combined ?? entry.verdict) === verdict) &&
    (session === undefined || String(entry.sessionId).startsWith(session))
  );
}

/** Older hooks in shadow logged a question that nobody was asked. */
const withoutAbsentPerson = (entry: JsonObject): JsonObject =>
  entry.shadow && entry.requestId === TERMINAL_HOOK_ID && entry.by === "person"
    ? { ...entry, answer: "allow_once", by: "policy", leftToAgent: true }
    : entry;

/** Streams the entries that pass the filter. The numbers of lines that are not entries go into `unreadable`. */
export function* queryAudit(file: string, filter: AuditFilter, unreadable: number[]): Generator<JsonObject> {
  let number = 0;
  let entries = 0;
  for (const line of linesOf(file)) {
    number++;
    const text = decodeText(line).trim();
    if (text === "") continue;
    // A proxy that died in mid-write leaves a stump, with another proxy's entry after it on the same line.
    const whole = tryParseJson(text);
    const entry = whole ?? tryParseJson(text.slice(Math.max(0, text.lastIndexOf('{"v":'))));
    const isEntry = isObject(entry) && typeof entry.v === "number" && typeof entry.event === "string";
    if (!isEntry || whole === undefined) unreadable.push(number);
    if (!isEntry) continue;
    if ((entry.v as number) > AUDIT_VERSION) {
      throw new InputError(
        `${file}:${number}: written in audit format version ${entry.v}, and this acp-fx reads version ${AUDIT_VERSION}. Upgrade acp-fx.`,
      );
    }
    entries++;
    if (passes(entry, filter)) yield withoutAbsentPerson(entry);
  }
  if (entries === 0 && unreadable.length > 0)
    throw new InputError(`${file}:${unreadable[0]}: not an audit log. Check the path.`);
}

/** Each log is in order of time, and so is the result. */
export function* mergeByTime(logs: Iterator<JsonObject>[]): Generator<JsonObject> {
  // The next entry of each log, the earliest last.
  const heads: { at: string; entry: JsonObject; log: Iterator<JsonObject> }[] = [];
  function advance(log: Iterator<JsonObject>): void {
    const { done, value: entry } = log.next();
    if (done) return;
    const at = String(entry.at);
    heads.splice(heads.findLastIndex((head) => head.at > at) + 1, 0, { at, entry, log });
  }
  logs.forEach(advance);
  for (let head = heads.pop(); head; head = heads.pop()) {
    yield head.entry;
    advance(head.log);
  }
}

export function addToSummary(summary: AuditSummary, entry: JsonObject): void {
  const add = (counts: Record<string, number>, key: unknown): void => {
    if (typeof key === "string") counts[key] = (Object.hasOwn(counts, key) ? (counts[key] ?? 0) : 0) + 1;
  };
  if (entry.event !== "decision") {
    add(summary.events, entry.event);
    return;
  }
  summary.decisions++;
  add(summary.verdicts, entry.combined ?? entry.verdict);
  // In a terminal nobody decides in shadow: the call is left to the agent.
  const by = entry.shadow && entry.leftToAgent ? "agent" : entry.by;
  if (entry.answer !== "unanswered") add(summary.by, by);
  if (!entry.shadow) return;
  summary.inShadow ??= {};
  add(summary.inShadow, entry.combined ?? entry.verdict);
}

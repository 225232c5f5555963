// The records of a session file, as docs/session-format.md describes them.

import { type Frame, SIDES, type Side } from "../acp/frames.ts";
import { type ByteString, fromBuffer, toBuffer } from "../base/bytes.ts";
import {
  asArray,
  asNumber,
  asObject,
  asString,
  isObject,
  isOneOf,
  isStringList,
  type JsonObject,
} from "../base/json.ts";
import { ANSWERS, DECIDERS, type DecisionRecord, type Review } from "../model/decision.ts";
import type { Happening } from "../model/event.ts";
import { HOOK_OUTCOMES, type HookOutcome, type HookReport, type Oversight } from "../model/hook.ts";
import type { PastCall } from "../model/past-call.ts";
import type { PathFlavour } from "../model/place.ts";
import { VERDICTS } from "../model/verdict.ts";
import type { Listing } from "../plan/disk.ts";
import type { DiskFindings } from "../plan/findings.ts";
import { toHappening, toPastCall } from "./event-record.ts";

export const FORMAT_NAME = "acp-fx session";
export const FORMAT_VERSION = 1;

export interface Header {
  /** The agent's argv. Empty for an import. */
  command: string[];
  cwd: string;
  home: string;
  pathFlavour: PathFlavour;
  protectedPaths: string[];
  /** ISO 8601. Empty where an imported log has no clock. */
  startedAt: string;
  masked: boolean;
  /** Set by `import --workspace`: it stands in for every session's `cwd`. */
  workspace?: string;
  /** Set for a log from the editor's side of acp-fx: the only calls that are known to have run unasked. */
  reportedUnasked?: string[];
  /** The model that reviewed calls, if one did. */
  reviewer?: string;
}

/** `held` means that the other side did not get the frame as it came; what it got, if anything, is a `sent` record. */
export type FrameRecord = Frame & { type: "frame"; t: number; held?: boolean };

/** `t` is in milliseconds from the start. */
export type SessionRecord =
  | FrameRecord
  | { type: "sent"; t: number; to: Side; raw: ByteString }
  | { type: "stderr"; t: number; raw: ByteString }
  | ({ type: "decision"; t: number } & DecisionRecord)
  | ({ type: "paths"; t: number } & DiskFindings)
  | ({ type: "oversight"; t: number } & Oversight)
  | ({ type: "hook"; t: number } & HookReport)
  | { type: "hook-end"; t: number; id: number; outcome: HookOutcome; reason?: string }
  /** What an agent's own transcript says, where there were no frames. */
  | { type: "event"; t: number; event: Happening }
  /** The call that the event before it is about, and what became of it. */
  | ({ type: "call"; t: number } & PastCall)
  | { type: "gap"; t: number; reason: string }
  | { type: "exit"; t: number; code?: number; signal?: string };

function withoutUndefined(body: object): JsonObject {
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== undefined));
}

export function headerBody(header: Header): JsonObject {
  return withoutUndefined({ type: "header", format: FORMAT_NAME, version: FORMAT_VERSION, ...header });
}

export function recordBody(record: SessionRecord): JsonObject {
  // MessagePack has no `undefined`, and these hold it at any depth.
  if (record.type === "event" || record.type === "call") return JSON.parse(JSON.stringify(record));
  return withoutUndefined("raw" in record ? { ...record, raw: undefined, data: toBuffer(record.raw) } : record);
}

export function toHeader(body: JsonObject): Header {
  return {
    command: isStringList(body.command) ? body.command : [],
    cwd: asString(body.cwd) ?? "",
    home: asString(body.home) ?? "/",
    pathFlavour: body.pathFlavour === "windows" ? "windows" : "posix",
    protectedPaths: isStringList(body.protectedPaths) ? body.protectedPaths : [],
    startedAt: asString(body.startedAt) ?? "",
    masked: body.masked === true,
    workspace: asString(body.workspace),
    reportedUnasked: isStringList(body.reportedUnasked) ? body.reportedUnasked : undefined,
    reviewer: asString(body.reviewer),
  };
}

function toReview({ model, shown, reply, decision, reason, ms, tokens }: JsonObject): Review {
  const { input, output } = asObject(tokens);
  return {
    model: asString(model) ?? "",
    shown: asString(shown) ?? "",
    reply: asString(reply),
    decision: decision === "allow" ? "allow" : "escalate",
    reason: asString(reason) ?? "",
    ms: asNumber(ms) ?? 0,
    tokens: isObject(tokens) ? { input: asNumber(input), output: asNumber(output) } : undefined,
  };
}

export function toDecisionRecord(body: JsonObject): DecisionRecord | undefined {
  const { answer, by, verdict, gateway, rule, latencyMs } = body;
  if (!isOneOf(ANSWERS, answer) || !isOneOf(DECIDERS, by)) return undefined;
  const text = (value: unknown): string => asString(value) ?? "";
  return {
    sessionId: text(body.sessionId),
    toolCallId: text(body.toolCallId),
    requestId: text(body.requestId),
    title: text(body.title),
    kind: text(body.kind),
    category: text(body.category),
    subject: text(body.subject),
    verdict: isOneOf(VERDICTS, verdict) ? verdict : undefined,
    gateway: isOneOf([...VERDICTS, "outage"] as const, gateway) ? gateway : undefined,
    answer,
    by,
    reason: text(body.reason),
    rule: isObject(rule)
      ? {
          category: text(rule.category),
          pattern: text(rule.pattern),
          file: text(rule.file),
          line: Number(rule.line),
          ...(typeof rule.reason === "string" && { reason: rule.reason }),
        }
      : undefined,
    latencyMs: typeof latencyMs === "number" ? latencyMs : 0,
    policyHash: asString(body.policyHash),
    shadow: body.shadow === true || undefined,
    review: isObject(body.review) ? toReview(body.review) : undefined,
  };
}

const isPair = (value: unknown): value is [string, string] => isStringList(value) && value.length === 2;

function isListed(value: unknown): value is [string, Listing | null] {
  const [folder, listing] = asArray(value);
  const { files, folders, links, gitignore = "", ignore = "" } = asObject(listing);
  return (
    typeof folder === "string" && (listing === null || [files, folders, links, [gitignore, ignore]].every(isStringList))
  );
}

const isGrouped = (value: unknown): value is [string, string[]] =>
  isStringList(asArray(value).flat()) && Array.isArray(asArray(value)[1]);

function toFindings({ resolved, folders, repositories, worktrees, branches }: JsonObject): DiskFindings | undefined {
  const areAll = <T>(list: unknown, test: (item: unknown) => item is T): list is T[] | undefined =>
    list === undefined || (Array.isArray(list) && list.every(test));
  const isWhole =
    areAll(resolved, isPair) &&
    areAll(folders, isListed) &&
    areAll(repositories, isPair) &&
    areAll(worktrees, isGrouped) &&
    areAll(branches, isGrouped);
  return isWhole && resolved ? { resolved, folders, repositories, worktrees, branches } : undefined;
}

/** `unknown` for a type that a later version added; nothing for a known type with the wrong shape. */
export function toRecord(body: JsonObject): SessionRecord | "unknown" | undefined {
  const t = typeof body.t === "number" || typeof body.t === "bigint" ? Number(body.t) : 0;
  const raw =
    body.data instanceof Uint8Array
      ? fromBuffer(Buffer.from(body.data.buffer, body.data.byteOffset, body.data.length))
      : undefined;
  const { id, agent } = body;
  switch (body.type) {
    case "frame":
      if (raw === undefined || !isOneOf(SIDES, body.from)) return undefined;
      return {
        type: "frame",
        t,
        from: body.from,
        raw,
        held: body.held === true || undefined,
        unterminated: body.unterminated === true || undefined,
      };
    case "sent":
      return raw !== undefined && isOneOf(SIDES, body.to) ? { type: "sent", t, to: body.to, raw } : undefined;
    case "stderr":
      return raw === undefined ? undefined : { type: "stderr", t, raw };
    case "decision": {
      const decision = toDecisionRecord(body);
      return decision && { type: "decision", t, ...decision };
    }
    case "paths": {
      const findings = toFindings(body);
      return findings && { type: "paths", t, ...findings };
    }
    case "oversight":
      if (typeof agent !== "string") return undefined;
      return { type: "oversight", t, agent, madeToAsk: body.madeToAsk === true, hooked: body.hooked === true };
    case "hook":
      if (raw === undefined || typeof id !== "number" || typeof agent !== "string") return undefined;
      return { type: "hook", t, id, agent, raw };
    case "hook-end":
      if (typeof id !== "number" || !isOneOf(HOOK_OUTCOMES, body.outcome)) return undefined;
      return { type: "hook-end", t, id, outcome: body.outcome, reason: asString(body.reason) };
    case "event": {
      const event = toHappening(body.event);
      return typeof event === "object" ? { type: "event", t, event } : event;
    }
    case "call": {
      const past = toPastCall(body);
      return past && { type: "call", t, ...past };
    }
    case "gap":
      return { type: "gap", t, reason: asString(body.reason) ?? "" };
    case "exit":
      return {
        type: "exit",
        t,
        code: typeof body.code === "number" ? body.code : undefined,
        signal: asString(body.signal),
      };
    default:
      return "unknown";
  }
}

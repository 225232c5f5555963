// What a `session/update` says, as events.

import { parseFrame, updateOf } from "../acp/messages.ts";
import { mergeFields } from "../acp/tracker.ts";
import type { ByteString } from "../base/bytes.ts";
import { asArray, asNumber, asObject, asString, type JsonObject, lookUp } from "../base/json.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { outputOf } from "../governor/output-text.ts";
import type { CallReport, Content, Happening } from "../model/event.ts";
import { resultOf } from "./decode-result.ts";
import { noticeIn } from "./import/behind-proxy.ts";

type Notice = Extract<Happening, { type: "alarm" | "blocked" | "note" }>;

const REJECTION = / was rejected: /;
const SPEAKERS = {
  user_message: "user",
  user_message_chunk: "user",
  agent_message: "agent",
  agent_message_chunk: "agent",
  agent_thought: "thought",
  agent_thought_chunk: "thought",
} as const;

export function contentOf(block: unknown): Content {
  const { text, uri, resource, type } = asObject(block);
  return typeof text === "string"
    ? { text }
    : { attachment: asString(uri ?? asObject(resource).uri ?? type) ?? "content" };
}

export function reportOf(sessionId: string, toolCall: JsonObject): CallReport {
  return { sessionId, toolCallId: asString(toolCall.toolCallId) ?? "", fields: mergeFields({}, toolCall) };
}

function planOf(sessionId: string, { entries, content }: JsonObject): Happening {
  const steps = asArray(entries)
    .map(asObject)
    .map((entry) => ({ text: asString(entry.content) ?? "", status: asString(entry.status) ?? "pending" }));
  return { type: "plan", sessionId, steps, text: asString(content) ?? "" };
}

function costOf(sessionId: string, { amount, currency }: JsonObject): Happening[] {
  return typeof amount === "number" && typeof currency === "string"
    ? [{ type: "cost", sessionId, amount, currency }]
    : [];
}

function printedBy(sessionId: string, update: JsonObject, isPiece: boolean): Happening {
  return {
    type: "printed",
    sessionId,
    terminalId: asString(update.terminalId) ?? "",
    output: outputOf(update, undefined)?.shown ?? "",
    isPiece,
    exitCode: asNumber(asObject(update.exitStatus).exitCode),
  };
}

function callReportOf(type: "proposed" | "updated", sessionId: string, update: JsonObject): Happening {
  return { type, ...reportOf(sessionId, update), status: asString(update.status), ...resultOf(update) };
}

export function decodeUpdate(sessionId: string, update: JsonObject): Happening | Happening[] {
  const tag = asString(update.sessionUpdate);
  const speaker = lookUp(SPEAKERS, tag);
  if (speaker) {
    const blocks = [update.content ?? []].flat();
    return blocks.map((block) => ({ type: "text", sessionId, speaker, content: contentOf(block) }));
  }
  switch (tag) {
    case "tool_call":
      return callReportOf("proposed", sessionId, update);
    case "tool_call_update":
    case "tool_call_content_chunk":
      return callReportOf("updated", sessionId, update);
    case "terminal_output_chunk":
      return printedBy(sessionId, update, true);
    case "terminal_update":
      return printedBy(sessionId, update, false);
    case "plan":
      return planOf(sessionId, update);
    case "plan_update":
      return planOf(sessionId, asObject(update.plan));
    case "usage_update":
      return costOf(sessionId, asObject(update.cost));
    case "current_mode_update":
      return { type: "mode", sessionId, mode: asString(update.currentModeId) };
    case "notice":
      return { type: "note", sessionId, text: asString(update.title) ?? "" };
    default:
      return [];
  }
}

function kindOfNotice(text: string): "alarm" | "blocked" | "note" {
  if (text.startsWith(PREFIXES.ungoverned) || text.startsWith(PREFIXES.keyRejected)) return "alarm";
  return text.startsWith(PREFIXES.denied) || text.startsWith(PREFIXES.blocked) || REJECTION.test(text)
    ? "blocked"
    : "note";
}

/** The update, if it holds something that acp-fx itself told the person. */
export function decodeNotice(sessionId: string, update: JsonObject): Notice | undefined {
  const text = noticeIn(update);
  return text === undefined ? undefined : { type: kindOfNotice(text), sessionId, text };
}

const repeatsDecision = ({ type, text }: Notice): boolean =>
  type !== "alarm" && (text.startsWith(PREFIXES.approval) || REJECTION.test(text));

/** The notices in a frame that acp-fx sent to the editor, but for those that a decision record gives too. */
export function decodeOwnFrame(raw: ByteString): Happening[] {
  if (!raw.includes(PREFIXES.plain)) return [];
  return parseFrame(raw).flatMap((message) => {
    if (message.type !== "notification") return [];
    const notice = decodeNotice(asString(message.params.sessionId) ?? "", updateOf(message) ?? {});
    return notice && !repeatsDecision(notice) ? [notice] : [];
  });
}

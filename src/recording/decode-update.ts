// What a `session/update` says, as events.

import { parseFrame, updateOf } from "../acp/messages.ts";
import { mergeFields } from "../acp/tracker.ts";
import type { ByteString } from "../base/bytes.ts";
import { asArray, asNumber, asObject, asString, type JsonObject, lookUp } from "../base/json.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { outputOf } from "../governor/output-text.ts";
import type { CallReport, Content, Happening, SubagentMark } from "../model/event.ts";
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

/** Before protocol version 2, each agent says it in `_meta`, at the top or under a name of its own. */
function subagentIn({ _meta }: JsonObject): SubagentMark | undefined {
  const marks = [_meta, ...Object.values(asObject(_meta))].map(asObject);
  const parent = marks.map((mark) => asString(mark.parentToolUseId ?? mark.parentToolCallId)).find(Boolean);
  return parent ?? (marks.some(({ agentId }) => agentId) ? "" : undefined);
}

export function reportOf(sessionId: string, toolCall: JsonObject): CallReport {
  const toolCallId = asString(toolCall.toolCallId) ?? "";
  return { sessionId, toolCallId, fields: mergeFields({}, toolCall), subagent: subagentIn(toolCall) };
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

function receivedMessage(sessionId: string, { content }: JsonObject): Happening {
  const texts = asArray(content).flatMap((block) => asString(asObject(block).text) ?? []);
  return { type: "note", sessionId, text: `was told: ${texts.join(" ")}` };
}

export function decodeUpdate(sessionId: string, update: JsonObject): Happening | Happening[] {
  const tag = asString(update.sessionUpdate);
  const speaker = lookUp(SPEAKERS, tag);
  if (speaker) {
    const message = { sessionId, speaker, messageId: asString(update.messageId), subagent: subagentIn(update) };
    return [update.content ?? []].flat().map((block) => ({ type: "text", ...message, content: contentOf(block) }));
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
    case "subagent_update":
      return { type: "subagent", sessionId, childId: asString(update.sessionId) ?? "", name: asString(update.title) };
    case "session_message":
      return update.senderMessageId ? receivedMessage(sessionId, update) : [];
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

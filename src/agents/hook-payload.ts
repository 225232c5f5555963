// The payload that Claude, Codex and Gemini give a hook has one outline.

import { InputError } from "../base/errors.ts";
import { asString, isObject, type JsonObject } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import type { Call, ToolCall } from "../model/call.ts";
import type { HookCall } from "./agent.ts";

export interface ToolEvent {
  sessionId: string;
  toolCallId: string;
  cwd: string;
  tool: string;
  input: JsonObject;
}

/** Events at which no call waits for leave to run. */
const OTHER_EVENTS =
  /^(Session(Start|End)|Subagent(Start|Stop)|PostToolUse(Failure)?|AfterTool|UserPromptSubmit|Notification|Stop|Pre(Compact|Compress))$/;

export function textAt(object: JsonObject, key: string): string {
  const value = object[key];
  if (typeof value !== "string" || value === "") throw new InputError(`it has no text in "${key}"`);
  return value;
}

export function objectAt(object: JsonObject, key: string): JsonObject {
  const value = object[key];
  if (!isObject(value)) throw new InputError(`it has no object in "${key}"`);
  return value;
}

/** `events` are those at which a call waits. */
export function readToolEvent(payload: JsonObject, events: readonly string[]): ToolEvent | undefined {
  const event = textAt(payload, "hook_event_name");
  if (OTHER_EVENTS.test(event)) return undefined;
  if (!events.includes(event)) throw new InputError(`its event is "${shorten(event, 40)}", not ${events.join(" or ")}`);
  return {
    sessionId: asString(payload.session_id) ?? "",
    toolCallId: asString(payload.tool_use_id) ?? "",
    cwd: textAt(payload, "cwd"),
    tool: textAt(payload, "tool_name"),
    input: objectAt(payload, "tool_input"),
  };
}

export const waitingAt = ({ sessionId, toolCallId, cwd }: ToolEvent, toolCall: ToolCall, call: Call): HookCall => ({
  sessionId,
  toolCallId,
  cwd,
  toolCall,
  call,
});

/** Others copy Claude's format, but add the time and leave out the mode. */
export const isFromAnotherHost = (payload: JsonObject): boolean =>
  payload.hook_event_name === "PreToolUse" && "timestamp" in payload && !("permission_mode" in payload);

export const PRE_TOOL_EVENTS = ["PreToolUse", "PermissionRequest"];

/** A refusal, or at PreToolUse any decision, in the form that Claude and Codex share. */
export function decisionText(payload: JsonObject, decision: "allow" | "ask" | "deny", reason: string): string {
  const hookEventName = payload.hook_event_name;
  if (hookEventName === "PreToolUse")
    return JSON.stringify({
      hookSpecificOutput: { hookEventName, permissionDecision: decision, permissionDecisionReason: reason },
    });
  // The agent is about to ask. An allow here could let a command out of its sandbox.
  if (decision !== "deny") return "";
  return JSON.stringify({ hookSpecificOutput: { hookEventName, decision: { behavior: "deny", message: reason } } });
}

/** A change to a file, for the editor to show. */
export function diffContent(path: unknown, oldText: unknown, newText: unknown): unknown[] | undefined {
  return typeof path === "string" && typeof newText === "string"
    ? [{ type: "diff", path, oldText: asString(oldText) ?? null, newText }]
    : undefined;
}

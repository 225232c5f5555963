// Decodes a recording's ACP traffic into events. Readers of a session start from those, and see no frame.

import {
  type Message,
  type Notification,
  PERMISSION_METHOD,
  parseFrame,
  type Request,
  type Response,
  updateOf,
} from "../acp/messages.ts";
import { createOpenRequests } from "../acp/pairing.ts";
import { type Option, optionsOf, readAnswer, toolCallOf } from "../acp/permission.ts";
import { mergeFields } from "../acp/tracker.ts";
import { readHookInput } from "../agents/hook-call.ts";
import { integrationOf } from "../agents/integrations.ts";
import { decodeText } from "../base/bytes.ts";
import { describeError } from "../base/errors.ts";
import { asArray, asObject, asString, cutToDepth, type JsonObject, lookUp } from "../base/json.ts";
import { questionKey } from "../governor/hook-question.ts";
import { shownText } from "../governor/output-text.ts";
import type { CallReport, Content, Happening, SessionEvent } from "../model/event.ts";
import type { HookReport } from "../model/hook.ts";
import type { SessionRecord } from "./records.ts";

/** Takes records in order. `messages` spares parsing a frame that has been parsed already. */
export type Decoder = (record: SessionRecord, at: number, messages?: readonly Message[]) => SessionEvent[];

const SPEAKERS = { user_message_chunk: "user", agent_message_chunk: "agent", agent_thought_chunk: "thought" } as const;

const note = (sessionId: string, text: string): Happening => ({ type: "note", sessionId, text });

function contentOf(block: unknown): Content {
  const { text, uri, resource, type } = asObject(block);
  return typeof text === "string"
    ? { text }
    : { attachment: asString(uri ?? asObject(resource).uri ?? type) ?? "content" };
}

function reportOf(sessionId: string, toolCall: JsonObject): CallReport {
  return { sessionId, toolCallId: asString(toolCall.toolCallId) ?? "", fields: mergeFields({}, toolCall) };
}

function decodeUpdate(sessionId: string, update: JsonObject): Happening | undefined {
  const tag = asString(update.sessionUpdate);
  const speaker = lookUp(SPEAKERS, tag);
  if (speaker) return { type: "text", sessionId, speaker, content: contentOf(update.content) };
  if (tag === "current_mode_update") return { type: "mode", sessionId, mode: asString(update.currentModeId) };
  if (!tag?.startsWith("tool_call")) return undefined;
  const type = tag === "tool_call" ? "proposed" : "updated";
  return { type, ...reportOf(sessionId, update), status: asString(update.status), output: shownText(update) };
}

function askedByHook({ id, agent, raw }: HookReport): Happening[] {
  try {
    const hook = integrationOf(agent)?.hook;
    const { waiting } = hook ? readHookInput(hook, decodeText(raw)) : {};
    if (!waiting) return [];
    const { sessionId, toolCallId, toolCall } = waiting;
    return [{ type: "asked", requestId: questionKey(id), sessionId, toolCallId, fields: toolCall }];
  } catch (error) {
    return [note("", `a call was blocked: ${describeError(error)}`)];
  }
}

export function createDecoder(): Decoder {
  const prompts = createOpenRequests<string>();
  const permissionRequests = createOpenRequests<Option[]>();

  function answerIn(response: Response, by: "person" | "policy"): Happening | undefined {
    // After the proxy's answer the editor may still give its own.
    const options = by === "person" ? permissionRequests.close(response.id) : permissionRequests.find(response.id);
    return (
      options && { type: "answered", requestId: response.id.key, answer: readAnswer(response, options).answer, by }
    );
  }

  function fromAgent(message: Request | Notification | Response): Happening | undefined {
    if (message.type === "response") {
      const sessionId = prompts.close(message.id) ?? "";
      const stopReason = asString(asObject(message.result).stopReason);
      if (message.error) return note(sessionId, `error: ${asString(asObject(message.error).message) ?? ""}`);
      return stopReason && stopReason !== "end_turn" ? note(sessionId, `the turn ended: ${stopReason}`) : undefined;
    }
    const { method, params } = message;
    const sessionId = asString(params.sessionId) ?? "";
    if (message.type === "notification") return decodeUpdate(sessionId, updateOf(message) ?? {});
    if (method !== PERMISSION_METHOD)
      return note(sessionId, `${method} ${asString(params.path ?? params.command) ?? ""}`);
    permissionRequests.open(message.id, optionsOf(params));
    return { type: "asked", requestId: message.id.key, ...reportOf(sessionId, toolCallOf(params)) };
  }

  function fromClient(message: Request | Notification | Response, held = false): Happening | undefined {
    if (message.type === "response") return answerIn(message, "person");
    const { method, params } = message;
    const sessionId = asString(params.sessionId) ?? "";
    if (message.type === "request" && method === "session/prompt") {
      prompts.open(message.id, sessionId);
      return { type: "prompt", sessionId, content: asArray(params.prompt).map(contentOf) };
    }
    if (method === "session/cancel") return note(sessionId, "the person cancelled");
    if (method !== "session/set_mode" && method !== "session/set_config_option") return undefined;
    const setting = `${asString(params.configId) ?? "mode"} ${JSON.stringify(cutToDepth(params.modeId ?? params.value))}`;
    return note(sessionId, `the editor ${held ? "was refused" : "chose"} ${setting}`);
  }

  function decode(record: SessionRecord, messages?: readonly Message[]): Happening[] {
    switch (record.type) {
      case "frame":
        return (messages ?? parseFrame(record.raw)).flatMap((message) => {
          if (message.type === "other") return [];
          return (record.from === "agent" ? fromAgent(message) : fromClient(message, record.held)) ?? [];
        });
      case "sent":
        if (record.to !== "agent") return [];
        return parseFrame(record.raw).flatMap((sent) => (sent.type === "response" && answerIn(sent, "policy")) || []);
      case "hook":
        return askedByHook(record);
      case "decision":
        return [{ type: "decided", record }];
      case "event":
        return [{ ...record.event }];
      case "gap":
        return [note("", `records are missing here: ${record.reason}`)];
      case "exit":
        return [
          note("", `the agent ${record.signal ? `was ended by ${record.signal}` : `exited with code ${record.code}`}`),
        ];
      default:
        return [];
    }
  }

  return (record, at, messages) =>
    decode(record, messages).map((happening) => Object.assign(happening, { at, t: record.t }));
}

export function* eventsOf(records: Iterable<SessionRecord>): Generator<SessionEvent> {
  const decode = createDecoder();
  let at = 0;
  for (const record of records) yield* decode(record, at++);
}

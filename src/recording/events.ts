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
import { OPENS_SESSION } from "../acp/methods.ts";
import { createOpenRequests, type OpenRequests } from "../acp/pairing.ts";
import { type Option, optionsOf, readAnswer, toolCallOf } from "../acp/permission.ts";
import { readHookInput } from "../agents/hook-call.ts";
import { findAgent } from "../agents/registry.ts";
import { decodeText } from "../base/bytes.ts";
import { describeError } from "../base/errors.ts";
import { asArray, asNumber, asObject, asString, cutToDepth } from "../base/json.ts";
import { QUESTION_OPTIONS, questionKey } from "../governor/hook-question.ts";
import type { Happening, SessionEvent } from "../model/event.ts";
import type { HookReport } from "../model/hook.ts";
import { resultOfText } from "./decode-result.ts";
import { contentOf, decodeNotice, decodeOwnFrame, decodeUpdate, reportOf } from "./decode-update.ts";
import type { Header, SessionRecord } from "./records.ts";

/** Takes records in order. `messages` spares parsing a frame that has been parsed already. */
export type Decoder = (record: SessionRecord, at: number, messages?: readonly Message[]) => SessionEvent[];

const tellsHistory = ({ method, params }: Request): boolean =>
  /^(session\/load|_?session\/read)$/.test(method) || (method === "session/resume" && Boolean(params.replayFrom));
const TERMINAL_OUTPUT_METHOD = "terminal/output";

const note = (sessionId: string, text: string): Happening => ({ type: "note", sessionId, text });

/** A request that the editor do something for the agent. */
function describeRequest({ method, params }: Request): string {
  const words = [method, params.path ?? params.command, ...asArray(params.args)];
  return words.filter((word) => typeof word === "string").join(" ");
}

interface Decoding {
  /** The session of each turn that has not ended. */
  prompts?: OpenRequests<string>;
  /** The log is from the editor's side of acp-fx, whose notices stand among the agent's frames. */
  isBehindProxy?: boolean;
}

export function createDecoder({ prompts = createOpenRequests(), isBehindProxy }: Decoding = {}): Decoder {
  const openings = createOpenRequests<{ sessionId: string; workspace: string }>();
  const histories = createOpenRequests<string>();
  const permissionRequests = createOpenRequests<Option[]>();
  const terminalReads = createOpenRequests<{ sessionId: string; terminalId: string }>();

  function askedByHook({ id, agent, raw }: HookReport): Happening[] {
    try {
      const hook = findAgent(agent)?.hook;
      const { waiting, payload } = hook ? readHookInput(hook, decodeText(raw)) : {};
      if (!waiting) return [];
      const { sessionId, toolCallId, toolCall, call } = waiting;
      const requestId = questionKey(id);
      permissionRequests.open({ key: requestId }, QUESTION_OPTIONS);
      const subagent = payload?.agent_id ? "" : undefined;
      return [{ type: "asked", requestId, sessionId, toolCallId, fields: toolCall, hookCall: call, subagent }];
    } catch (error) {
      return [note("", `a call was blocked: ${describeError(error)}`)];
    }
  }

  function answerIn(response: Response, by: "person" | "policy"): Happening | undefined {
    // After the proxy's answer the editor may still give its own.
    const options = by === "person" ? permissionRequests.close(response.id) : permissionRequests.find(response.id);
    return (
      options && { type: "answered", requestId: response.id.key, answer: readAnswer(response, options).answer, by }
    );
  }

  function agentReply({ id, result, error }: Response): Happening | undefined {
    const sessionId = prompts.close(id) ?? "";
    const opening = openings.close(id);
    if (error) return note(sessionId, `error: ${asString(asObject(error).message) ?? ""}`);
    const { stopReason, sessionId: newSessionId, messageId, agentInfo, info, protocolVersion } = asObject(result);
    const { version } = asObject(agentInfo ?? info);
    if (protocolVersion && typeof version === "string") return { type: "introduced", version };
    if (sessionId && typeof messageId === "string") return { type: "accepted", sessionId, messageId };
    if (opening) return { type: "opened", ...opening, sessionId: asString(newSessionId) ?? opening.sessionId };
    const endedEarly = typeof stopReason === "string" && stopReason !== "end_turn";
    return endedEarly ? note(sessionId, `the turn ended: ${stopReason}`) : undefined;
  }

  function fromAgent(message: Request | Notification | Response): Happening | Happening[] | undefined {
    if (message.type === "response") {
      const told = histories.close(message.id);
      const ending: Happening[] = told === undefined ? [] : [{ type: "history", sessionId: told, isOver: true }];
      return ending.concat(agentReply(message) ?? []);
    }
    const { method, params } = message;
    const sessionId = asString(params.sessionId) ?? "";
    if (message.type === "notification") {
      const update = updateOf(message) ?? {};
      return (isBehindProxy && decodeNotice(sessionId, update)) || decodeUpdate(sessionId, update);
    }
    if (method === TERMINAL_OUTPUT_METHOD)
      terminalReads.open(message.id, { sessionId, terminalId: asString(params.terminalId) ?? "" });
    if (method !== PERMISSION_METHOD) return note(sessionId, describeRequest(message));
    permissionRequests.open(message.id, optionsOf(params));
    return { type: "asked", requestId: message.id.key, ...reportOf(sessionId, toolCallOf(params)) };
  }

  function clientReply(response: Response): Happening | undefined {
    const terminal = terminalReads.close(response.id);
    if (!terminal) return answerIn(response, "person");
    const { output, truncated, exitStatus } = asObject(response.result);
    const exitCode = asNumber(asObject(exitStatus).exitCode);
    return { type: "printed", ...terminal, output: asString(output) ?? "", isShortened: truncated === true, exitCode };
  }

  function fromClient(message: Request | Notification | Response, held = false): Happening | undefined {
    if (message.type === "response") return clientReply(message);
    const { method, params } = message;
    const sessionId = asString(params.sessionId) ?? "";
    if (message.type === "request" && method === "session/prompt") {
      prompts.open(message.id, sessionId);
      return { type: "prompt", sessionId, content: asArray(params.prompt).map(contentOf) };
    }
    if (message.type === "request" && OPENS_SESSION.has(method) && typeof params.cwd === "string")
      openings.open(message.id, { sessionId, workspace: params.cwd });
    if (message.type === "request" && tellsHistory(message)) {
      histories.open(message.id, sessionId);
      return { type: "history", sessionId, isOver: false };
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
        if (record.to === "client") return decodeOwnFrame(record.raw);
        return parseFrame(record.raw).flatMap((sent) => (sent.type === "response" && answerIn(sent, "policy")) || []);
      case "hook":
        return askedByHook(record);
      case "decision":
        return [{ type: "decided", record }];
      case "event": {
        const { event } = record;
        return [event.type === "updated" ? { ...event, ...resultOfText(event.output) } : { ...event }];
      }
      case "call":
        return [{ type: "read", sessionId: record.sessionId, toolCallId: record.toolCallId, call: record.call }];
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

export function* eventsOf(records: Iterable<SessionRecord>, header?: Header): Generator<SessionEvent> {
  const prompts = createOpenRequests<string>();
  const decode = createDecoder({ prompts, isBehindProxy: header?.reportedUnasked !== undefined });
  let at = -1;
  let t = 0;
  for (const record of records) {
    t = record.t;
    yield* decode(record, ++at);
  }
  for (const sessionId of new Set(prompts.all())) yield { type: "unfinished", sessionId, at, t };
}

// Strips a recording to what a policy test needs. Fields are kept by name, so that what is unknown is dropped.

import { type Message, PERMISSION_METHOD, parseFrame, UPDATE_METHOD, withId } from "../acp/messages.ts";
import { type CallTracker, createCallTracker } from "../acp/tracker.ts";
import { dialectOf, findAgent } from "../agents/registry.ts";
import { setBounded } from "../base/bounded.ts";
import { type ByteString, decodeText, encodeText } from "../base/bytes.ts";
import { asObject, asString, type JsonObject, tryParseJson } from "../base/json.ts";
import { words } from "../base/text.ts";
import type { Happening } from "../model/event.ts";
import { DROPPED } from "../secrets/names.ts";
import type { SessionRecord } from "./records.ts";
import { strippedPayload, strippedTitle, strippedToolCall } from "./stripped-call.ts";

const KEPT_UPDATES = new Set(["current_mode_update", "config_option_update", "state_update", "replay_complete"]);
const PARAMS =
  words(`sessionId cwd additionalDirectories protocolVersion clientCapabilities capabilities clientInfo info
  modeId configId value requestId replayFrom path command args env terminalId options title`);
const RESULTS = words(`protocolVersion agentInfo info agentCapabilities capabilities sessionId modes configOptions
  stopReason outcome terminalId`);
const REMEMBERED_SESSIONS = 1000;
const EMPTIED: JsonObject = { prompt: [], mcpServers: [], content: "" };

function pick(object: unknown, keys: readonly string[]): JsonObject {
  const entries = Object.entries(asObject(object));
  return Object.fromEntries(
    entries.flatMap(([key, value]) =>
      keys.includes(key) ? [[key, value]] : Object.hasOwn(EMPTIED, key) ? [[key, EMPTIED[key]]] : [],
    ),
  );
}

/** Follows the calls that one side hears of, since what a report must keep depends on those before it. */
interface CallStripper {
  meet(agentName: string): void;
  strip(sessionId: unknown, report: JsonObject, isRequest: boolean): JsonObject;
}

function createCallStripper(): CallStripper {
  const trackers = new Map<unknown, CallTracker>();
  let dialect = dialectOf(undefined);
  return {
    meet(agentName) {
      dialect = dialectOf(agentName);
    },
    strip(sessionId, report, isRequest) {
      const tracker = trackers.get(sessionId) ?? createCallTracker();
      setBounded(trackers, sessionId, tracker, REMEMBERED_SESSIONS);
      if (isRequest) {
        const { call, earlier } = tracker.request(report, false);
        return strippedToolCall(report, { dialect, fields: call.fields, earlier });
      }
      const { call, before } = tracker.update(report, false);
      const isResult = call.asked && call.status !== "pending";
      return strippedToolCall(report, isResult ? undefined : { dialect, fields: call.fields, earlier: before });
    },
  };
}

function strippedParams(method: string, params: JsonObject, calls: CallStripper): JsonObject | undefined {
  const { sessionId } = params;
  if (method === PERMISSION_METHOD) {
    const strip = (toolCall: unknown): unknown => toolCall && calls.strip(sessionId, asObject(toolCall), true);
    const subject = asObject(params.subject);
    return {
      ...pick(params, PARAMS),
      toolCall: strip(params.toolCall),
      subject: params.subject && { ...subject, toolCall: strip(subject.toolCall) },
    };
  }
  if (method !== UPDATE_METHOD) return pick(params, PARAMS);
  const update = asObject(params.update);
  const tag = asString(update.sessionUpdate) ?? "";
  if (tag === "tool_call" || tag === "tool_call_update")
    return { sessionId, update: calls.strip(sessionId, update, false) };
  return KEPT_UPDATES.has(tag) ? params : undefined;
}

function strippedText(message: Message, calls: CallStripper): string[] {
  if (message.type === "other") return [];
  const id = message.type === "notification" ? undefined : message.id;
  const write = (body: JsonObject): string[] => {
    const text = JSON.stringify({ jsonrpc: "2.0", id: id && 0, ...body });
    return [id ? withId(text, id) : text];
  };
  if (message.type !== "response") {
    const params = strippedParams(message.method, message.params, calls);
    return params ? write({ method: message.method, params }) : [];
  }
  if (message.error) return write({ error: { code: asObject(message.error).code, message: DROPPED } });
  return write({ result: pick(message.result, RESULTS) });
}

function agentNamedIn(message: Message): string[] {
  const { protocolVersion, agentInfo, info } =
    message.type === "response" ? asObject(message.result) : ({} as JsonObject);
  const name = asString(asObject(agentInfo ?? info).name);
  return protocolVersion === undefined || name === undefined ? [] : [name];
}

/** Of a transcript's events, those about a call stay. */
function strippedEvent(event: Happening, calls: CallStripper): Happening[] {
  if (!("fields" in event)) return ["prompt", "text", "note", "plan", "printed"].includes(event.type) ? [] : [event];
  const report = { ...event.fields, toolCallId: event.toolCallId };
  const fields = JSON.parse(JSON.stringify(calls.strip(event.sessionId, report, event.type === "asked")));
  return [event.type === "asked" ? { ...event, fields } : { ...event, fields, output: "" }];
}

export function* keepCallsOnly(records: Iterable<SessionRecord>): Generator<SessionRecord> {
  // What the proxy sent is a second copy of what it held.
  const calls = { frame: createCallStripper(), sent: createCallStripper() };
  let previous = "";

  function strippedFrame(raw: ByteString, stripper: CallStripper): ByteString | undefined {
    const messages = parseFrame(raw);
    for (const name of messages.flatMap(agentNamedIn)) for (const one of Object.values(calls)) one.meet(name);
    const texts = messages.flatMap((message) => strippedText(message, stripper));
    const text = texts.length > 1 ? `[${texts.join(",")}]` : texts[0];
    // Lines of output become copies of one empty update.
    const repeats = text === previous && text.includes('"tool_call_update"');
    previous = text ?? previous;
    return text === undefined || repeats ? undefined : encodeText(text);
  }

  for (const record of records) {
    if (record.type === "frame" || record.type === "sent") {
      const raw = strippedFrame(record.raw, calls[record.type]);
      if (raw !== undefined) yield { ...record, raw };
    } else if (record.type === "hook") {
      const payload = strippedPayload(asObject(tryParseJson(decodeText(record.raw))), findAgent(record.agent)?.hook);
      yield { ...record, raw: encodeText(JSON.stringify(payload)) };
    } else if (record.type === "event") {
      yield* strippedEvent(record.event, calls.frame).map((event) => ({ ...record, event }));
    } else if (record.type === "decision") {
      // The reviewer was shown the person's prompt.
      const review = record.review && { ...record.review, shown: record.review.shown && DROPPED, reply: DROPPED };
      yield { ...record, title: strippedTitle(record.title, record.kind), review };
    } else if (record.type !== "stderr") yield record;
  }
}

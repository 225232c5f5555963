// Strips a recording to what a policy test needs. Fields are kept by name, so that what is unknown is dropped.

import { type Message, PERMISSION_METHOD, parseFrame, textContent, UPDATE_METHOD, withId } from "../acp/messages.ts";
import { mergeFields } from "../acp/tracker.ts";
import { DIALECTS } from "../agents/dialects.ts";
import { decodeText, encodeText } from "../base/bytes.ts";
import { asArray, asObject, asString, isObject, type JsonObject, tryParseJson } from "../base/json.ts";
import { words } from "../base/text.ts";
import { holdsPatch, patchOutline } from "../calls/patch-text.ts";
import type { Happening } from "../model/event.ts";
import { withoutProse } from "./event-record.ts";
import type { SessionRecord } from "./records.ts";

const DROPPED = "(dropped)";
const CONTENT_KEY =
  /^(content|contents|(old|new)_?(string|text|source|str)|(unified_)?diff|patch(Text)?|edits|prompt|plan|description|reason)$/i;
const PATCH_KEY = /^(command|patchText)$/;
const KEPT_UPDATES = new Set(["current_mode_update", "config_option_update", "state_update"]);
const PARAMS = [
  "sessionId",
  "cwd",
  "additionalDirectories",
  "protocolVersion",
  "clientCapabilities",
  "capabilities",
  "clientInfo",
  "info",
  "modeId",
  "configId",
  "value",
  "requestId",
  "path",
  "command",
  "args",
  "terminalId",
  "options",
  "title",
];
const RESULTS = [
  "protocolVersion",
  "agentInfo",
  "info",
  "agentCapabilities",
  "capabilities",
  "sessionId",
  "modes",
  "configOptions",
  "stopReason",
  "outcome",
  "terminalId",
];
const HOOK_FIELDS = words(`hook_event_name session_id cwd tool_name tool_input tool_use_id mcp_context mcp_server
  hook input output directory rootSessionID`);
const AGENT_RULES = DIALECTS.flatMap(({ callsOnly }) => callsOnly ?? []);
const EMPTIED: JsonObject = { prompt: [], mcpServers: [], content: "" };

function pick(object: unknown, keys: readonly string[]): JsonObject {
  const entries = Object.entries(asObject(object));
  return Object.fromEntries(
    entries.flatMap(([key, value]) =>
      keys.includes(key) ? [[key, value]] : Object.hasOwn(EMPTIED, key) ? [[key, EMPTIED[key]]] : [],
    ),
  );
}

/** Whether a text was empty can decide a verdict, so that much of it stays. */
function withoutContents(value: unknown, depth = 0): unknown {
  if (depth > 20) return DROPPED;
  if (Array.isArray(value)) return value.map((item) => withoutContents(item, depth + 1));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      // A patch's text is all that names its files.
      typeof item === "string" && PATCH_KEY.test(key) && holdsPatch(item)
        ? patchOutline(item)
        : CONTENT_KEY.test(key) && item
          ? DROPPED
          : withoutContents(item, depth + 1),
    ]),
  );
}

const strippedMeta = (meta: unknown): JsonObject | undefined =>
  AGENT_RULES.map((rules) => rules.meta?.(asObject(meta))).find(Boolean);

/** A diff's paths, and any text that says something about the call, such as its directory. */
function strippedContent(item: unknown): unknown[] {
  const { type, content, path, oldText, newText, changes, _meta } = asObject(item);
  if (type === "diff") return [withoutContents({ type, path, oldText, newText, changes, _meta: strippedMeta(_meta) })];
  const text = asString(asObject(content).text) ?? "";
  return AGENT_RULES.flatMap((rules) => rules.text?.(text) ?? []).map(textContent);
}

function strippedEditTitle(title: unknown): string | undefined {
  if (typeof title !== "string") return undefined;
  return AGENT_RULES.reduce((text, rules) => rules.editTitle?.(text) ?? text, title);
}

function strippedToolCall(toolCall: unknown): JsonObject {
  const { sessionUpdate, toolCallId, title, name, kind, status, locations, content, rawInput, _meta } =
    asObject(toolCall);
  return {
    ...{ sessionUpdate, toolCallId, name, kind, status, locations },
    title: kind === "edit" ? strippedEditTitle(title) : title,
    content: content ? asArray(content).flatMap(strippedContent) : undefined,
    rawInput: withoutContents(rawInput),
    _meta: strippedMeta(_meta),
  };
}

function strippedParams(method: string, params: JsonObject): JsonObject | undefined {
  if (method === PERMISSION_METHOD) {
    const subject = asObject(params.subject);
    const inner = subject.toolCall ? { toolCall: strippedToolCall(subject.toolCall) } : {};
    return {
      ...pick(params, PARAMS),
      toolCall: params.toolCall && strippedToolCall(params.toolCall),
      subject: params.subject && { ...subject, ...inner },
    };
  }
  if (method !== UPDATE_METHOD) return pick(params, PARAMS);
  const update = asObject(params.update);
  const tag = asString(update.sessionUpdate) ?? "";
  if (tag === "tool_call" || tag === "tool_call_update")
    return { sessionId: params.sessionId, update: strippedToolCall(update) };
  return KEPT_UPDATES.has(tag) ? params : undefined;
}

function strippedText(message: Message): string[] {
  if (message.type === "other") return [];
  const id = message.type === "notification" ? undefined : message.id;
  const write = (body: JsonObject): string[] => {
    const text = JSON.stringify({ jsonrpc: "2.0", id: id && 0, ...body });
    return [id ? withId(text, id) : text];
  };
  if (message.type !== "response") {
    const params = strippedParams(message.method, message.params);
    return params ? write({ method: message.method, params }) : [];
  }
  return write(
    message.error
      ? { error: { code: asObject(message.error).code, message: DROPPED } }
      : { result: pick(message.result, RESULTS) },
  );
}

function strippedPayload(text: string): string {
  const entries = Object.entries(asObject(tryParseJson(text))).filter(([key]) => HOOK_FIELDS.includes(key));
  // A subagent's prompt goes by that name.
  return JSON.stringify(withoutContents(Object.fromEntries(entries)), (key, value) =>
    key === "message" ? DROPPED : value,
  );
}

/** Of a transcript's events, only those about a call stay. */
function strippedEvent(event: Happening): Happening[] {
  if (!("fields" in event)) return [];
  const fields = mergeFields({}, strippedToolCall(event.fields));
  // A subagent's prompt goes by that name.
  if (asObject(fields.rawInput).message) fields.rawInput = { ...asObject(fields.rawInput), message: DROPPED };
  return [event.type === "asked" ? { ...event, fields } : { ...event, fields, output: "" }];
}

export function* keepCallsOnly(records: Iterable<SessionRecord>): Generator<SessionRecord> {
  let previous = "";
  for (const record of records) {
    if (record.type === "stderr") continue;
    if (record.type === "hook") {
      yield { ...record, raw: encodeText(strippedPayload(decodeText(record.raw))) };
      continue;
    }
    if (record.type === "event") {
      yield* strippedEvent(record.event).map((event) => ({ ...record, event }));
      continue;
    }
    if (!("raw" in record)) {
      yield record.type === "call" ? { ...record, call: withoutProse(record.call, DROPPED) } : record;
      continue;
    }
    const texts = parseFrame(record.raw).flatMap(strippedText);
    const text = texts.length > 1 ? `[${texts.join(",")}]` : texts[0];
    // Lines of output become copies of one empty update.
    const repeats = text === previous && text.includes('"tool_call_update"');
    if (text !== undefined && !repeats) yield { ...record, raw: encodeText(text) };
    previous = text ?? previous;
  }
}

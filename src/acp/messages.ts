import type { CLIENT_METHODS, PromptResponse, SessionUpdate, ToolCallContent } from "@agentclientprotocol/sdk";
import type { SessionUpdate as SessionUpdateV2 } from "@agentclientprotocol/sdk/experimental/v2";
import { type ByteString, decodeText } from "../base/bytes.ts";
import { asObject, isObject, type JsonObject, tryParseJson } from "../base/json.ts";
import { childrenOf, memberSpan, replaceSpan } from "../base/json-text.ts";

export interface Id {
  /** As the sender wrote it. `JSON.parse` would round an integer above 2^53. */
  text: string;
  /** Equal for a request and its response, and different for `7` and `"7"`. */
  key: string;
}

export interface Request {
  type: "request";
  text: string;
  id: Id;
  method: string;
  params: JsonObject;
}

export interface Notification {
  type: "notification";
  text: string;
  method: string;
  params: JsonObject;
}

export interface Response {
  type: "response";
  text: string;
  id: Id;
  result: unknown;
  error: unknown;
}

export type Message = Request | Notification | Response | { type: "other"; text: string };

type ClientMethod = (typeof CLIENT_METHODS)[keyof typeof CLIENT_METHODS];

export const PERMISSION_METHOD = "session/request_permission" satisfies ClientMethod;
export const UPDATE_METHOD = "session/update" satisfies ClientMethod;

export const ERROR_CODES = {
  parse: -32700,
  invalidRequest: -32600,
  noSuchMethod: -32601,
  invalidParams: -32602,
} as const;

/** The id held by the member `key` of an object's text, whose parsed value is `value`. */
export function idAt(text: string, key: string, value: unknown): Id {
  if (Number.isSafeInteger(value) && text.startsWith(`{"jsonrpc":"2.0","${key}":${value},`))
    return { text: `${value}`, key: `${value}` };
  const span = memberSpan(text, key);
  const written = span ? text.slice(span.start, span.end).trim() : "null";
  return {
    text: written,
    key: typeof value === "string" || Number.isSafeInteger(value) ? JSON.stringify(value) : written,
  };
}

function toMessage(value: unknown, text: string): Message {
  if (!isObject(value)) return { type: "other", text };
  const id = "id" in value ? idAt(text, "id", value.id) : undefined;
  const { method, result, error } = value;
  if (typeof method !== "string") return id ? { type: "response", text, id, result, error } : { type: "other", text };
  const params = asObject(value.params);
  return id ? { type: "request", text, id, method, params } : { type: "notification", text, method, params };
}

/** The messages in a line: one, or several for a batch. What is not JSON-RPC is `other`. */
export function parseMessages(line: string): Message[] {
  const text = line.trim();
  const value = /^[{[]/.test(text) ? tryParseJson(text) : undefined;
  if (!Array.isArray(value)) return [toMessage(value, text)];
  return childrenOf(text).map(({ start, end }, index) => toMessage(value[index], text.slice(start, end).trim()));
}

export function parseFrame(raw: ByteString): Message[] {
  return parseMessages(decodeText(raw));
}

export function resultText(id: Pick<Id, "text">, result: unknown): string {
  return `{"jsonrpc":"2.0","id":${id.text},"result":${JSON.stringify(result)}}`;
}

export const stopText = (id: Id, result: PromptResponse): string => resultText(id, result);

export function errorText(id: Pick<Id, "text">, code: number, message: string): string {
  return `{"jsonrpc":"2.0","id":${id.text},"error":${JSON.stringify({ code, message })}}`;
}

/** Why acp-fx will not start. It is no internal error, which some editors hide. */
export const refusalText = (id: Id, why: string): string => errorText(id, ERROR_CODES.invalidRequest, `acp-fx: ${why}`);

/** An update of our own making. */
export const updateText = (sessionId: string, update: SessionUpdate | SessionUpdateV2): string =>
  relayedUpdateText(sessionId, update);

/** An update that holds what an agent sent, which need not fit the schema. */
export function relayedUpdateText(sessionId: string, update: JsonObject): string {
  return JSON.stringify({ jsonrpc: "2.0", method: UPDATE_METHOD, params: { sessionId, update } });
}

export function withId(text: string, id: Pick<Id, "text">): string {
  const span = memberSpan(text, "id");
  return span ? replaceSpan(text, span, id.text) : text;
}

/** The `update` of a `session/update`, or nothing for any other message. */
export function updateOf(message: Message): JsonObject | undefined {
  return message.type === "notification" && message.method === UPDATE_METHOD
    ? asObject(message.params.update)
    : undefined;
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

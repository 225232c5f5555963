// Nearly all traffic is streamed text: frames that repeat the one before except for a single string. Once one has
// been parsed, the next is recognised by comparing bytes. A frame that differs anywhere else is parsed in full, so
// nothing can hide here.

import type { ByteString } from "../base/bytes.ts";
import { asArray, asObject, asString } from "../base/json.ts";
import { endOfString } from "../base/json-text.ts";
import { type Message, updateOf } from "./messages.ts";

export interface StreamShape {
  /** Everything up to and including the text's opening quote, and everything from its closing quote. */
  before: string;
  after: string;
  sessionId: string;
  isToolOutput: boolean;
}

const CHUNK_TAGS = new Set(["agent_message_chunk", "agent_thought_chunk", "user_message_chunk"]);
const OUTPUT_KEYS = new Set(["sessionUpdate", "toolCallId", "status", "content"]);
const TEXT_MEMBER = /"text"\s*:\s*"/g;
const REMEMBERED_SHAPES = 8;
const MAX_SHAPE_BYTES = 1024;

export function shapeOf(raw: ByteString, messages: readonly Message[]): StreamShape | undefined {
  const [message] = messages;
  if (messages.length !== 1 || message?.type !== "notification") return undefined;
  const update = updateOf(message) ?? {};
  const isToolOutput =
    update.sessionUpdate === "tool_call_update" &&
    update.status === "in_progress" &&
    asArray(update.content).length === 1 &&
    Object.keys(update).every((key) => OUTPUT_KEYS.has(key));
  if (!isToolOutput && !CHUNK_TAGS.has(asString(update.sessionUpdate) ?? "")) return undefined;

  const block = asObject(isToolOutput ? asObject(asArray(update.content)[0]).content : update.content);
  const [member, second] = raw.matchAll(TEXT_MEMBER);
  if (block.type !== "text" || !member || second) return undefined;
  const start = member.index + member[0].length;
  const [before, after] = [raw.slice(0, start), raw.slice(endOfString(raw, start - 1) - 1)];
  if (before.length + after.length > MAX_SHAPE_BYTES) return undefined;
  return { before, after, sessionId: asString(message.params.sessionId) ?? "", isToolOutput };
}

function fits({ before, after }: StreamShape, raw: ByteString): boolean {
  const closingQuote = raw.length - after.length;
  return (
    raw.slice(0, before.length) === before &&
    endOfString(raw, before.length - 1) === closingQuote + 1 &&
    raw.slice(closingQuote) === after
  );
}

export function findShape<T extends StreamShape>(shapes: readonly T[], raw: ByteString): T | undefined {
  for (const shape of shapes) if (fits(shape, raw)) return shape;
  return undefined;
}

export function rememberShape<T extends StreamShape>(shapes: T[], shape: T): void {
  if (shapes.unshift(shape) > REMEMBERED_SHAPES) shapes.pop();
}

/** The text of a frame that fits `shape`, still JSON-escaped. */
export function streamedText(shape: StreamShape, raw: ByteString): ByteString {
  return raw.slice(shape.before.length, raw.length - shape.after.length) as ByteString;
}

// The records of a session file, as docs/session-format.md describes them.

import { toBuffer } from "../base/bytes.ts";
import type { JsonObject } from "../base/json.ts";
import type { Stored } from "../model/stored.ts";
import type { HEADER, RECORDS } from "./decode-record.ts";

export const FORMAT_NAME = "acp-fx session";
export const FORMAT_VERSION = 1;

export type Header = Stored<typeof HEADER>;

type RecordTypes = typeof RECORDS;
/** `t` is in milliseconds from the start. */
export type SessionRecord = {
  [Type in keyof RecordTypes]: { type: Type; t: number } & Stored<RecordTypes[Type]>;
}[keyof RecordTypes];
export type FrameRecord = Extract<SessionRecord, { type: "frame" }>;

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

// Every value in a session file is the MessagePack array [mark, length, crc32, body]. The three numbers always take
// five bytes each, so a reader can check a record, or find the next one, without decoding anything.
import { crc32 } from "node:zlib";
import type * as Msgpackr from "msgpackr";
import { isObject, type JsonObject } from "../base/json.ts";
import { lazyPackage } from "../base/lazy.ts";
import type { ByteString, Side } from "../wire/frames.ts";
import { type FrameRecord, recordBody, type SessionRecord } from "./records.ts";

/** The array's first bytes and its mark. C1 and FF occur in no UTF-8 text. */
export const MARK = Buffer.from([0x94, 0xce, 0xc1, 0xac, 0xff, 0x58]);
export const ENVELOPE_BYTES = 16;
export const MAX_BODY_BYTES = 80 * 2 ** 20;

const UINT32 = 0xce;
const LENGTH_AT = 7;
const CRC_AT = 12;

const msgpackr = lazyPackage<typeof Msgpackr>("msgpackr/pack");
let codec: Msgpackr.Packr | undefined;

function packr(): Msgpackr.Packr {
  codec ??= new (msgpackr().Packr)({ useRecords: false, variableMapSize: true });
  return codec;
}

// A plain frame is nearly every record, so its body is written and read by hand, in this fixed layout:
// {"type": "frame", "from": side, "t": uint32, "data": bin32}.
const frameStart = (side: Side): string =>
  `\x84\xa4type\xa5frame\xa4from${String.fromCharCode(0xa0 + side.length)}${side}\xa1t\xce`;
const FRAME_STARTS: Record<Side, string> = { agent: frameStart("agent"), client: frameStart("client") };
const DATA_KEY = "\xa4data\xc6";
const AFTER_START = 4 + DATA_KEY.length + 4;

const ENVELOPE = Buffer.concat([MARK, Buffer.from([UINT32, 0, 0, 0, 0, UINT32, 0, 0, 0, 0])]);
const template = (side: Side): Buffer =>
  Buffer.concat([ENVELOPE, Buffer.from(`${FRAME_STARTS[side]}\0\0\0\0${DATA_KEY}\0\0\0\0`, "latin1")]);
const FRAME_TEMPLATES: Record<Side, Buffer> = { agent: template("agent"), client: template("client") };

export function checksum(bytes: Buffer, start: number, end: number): number {
  return crc32(new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start));
}

function seal(bytes: Buffer, start: number, end: number): number {
  bytes.writeUInt32BE(end - start - ENVELOPE_BYTES, start + LENGTH_AT);
  bytes.writeUInt32BE(checksum(bytes, start + ENVELOPE_BYTES, end), start + CRC_AT);
  return end;
}

export function encodeBody(body: JsonObject): Buffer {
  const bytes = Buffer.concat([ENVELOPE, packr().pack(body)]);
  seal(bytes, 0, bytes.length);
  return bytes;
}

function isPlainFrame(record: SessionRecord): record is FrameRecord {
  return record.type === "frame" && !record.held && !record.unterminated && record.t >>> 0 === record.t;
}

function writePlainFrame(bytes: Buffer, start: number, { from, t, raw }: FrameRecord): number {
  const dataAt = start + FRAME_TEMPLATES[from].length;
  bytes.set(FRAME_TEMPLATES[from], start);
  bytes.writeUInt32BE(t, dataAt - AFTER_START);
  bytes.writeUInt32BE(raw.length, dataAt - 4);
  return seal(bytes, start, dataAt + bytes.write(raw, dataAt, "latin1"));
}

export function encodeRecords(records: readonly SessionRecord[]): Buffer {
  const items = records.map((record) => (isPlainFrame(record) ? record : encodeBody(recordBody(record))));
  let size = 0;
  for (const item of items) size += "raw" in item ? FRAME_TEMPLATES[item.from].length + item.raw.length : item.length;
  const bytes = Buffer.allocUnsafe(size);
  let offset = 0;
  for (const item of items)
    offset = "raw" in item ? writePlainFrame(bytes, offset, item) : offset + item.copy(bytes, offset);
  return bytes;
}

/** The body's length, if an envelope starts at `start`. The caller makes sure that its 16 bytes are there. */
export function bodyLength(bytes: Buffer, start: number): number | undefined {
  const isEnvelope =
    bytes.readUInt32BE(start) === 0x94cec1ac &&
    bytes.readUInt16BE(start + 4) === 0xff58 &&
    bytes[start + 6] === UINT32 &&
    bytes[start + 11] === UINT32;
  return isEnvelope ? bytes.readUInt32BE(start + LENGTH_AT) : undefined;
}

export function isIntact(bytes: Buffer, start: number, end: number): boolean {
  return checksum(bytes, start + ENVELOPE_BYTES, end) === bytes.readUInt32BE(start + CRC_AT);
}

/** `text` holds the same bytes as `bytes`. Nothing, if the body has another layout. */
export function decodePlainFrame(bytes: Buffer, text: string, start: number, end: number): FrameRecord | undefined {
  const from = text.charCodeAt(start + 17) === 0xa5 ? "agent" : "client";
  const timeAt = start + FRAME_STARTS[from].length;
  const dataAt = timeAt + AFTER_START;
  const fits =
    dataAt <= end &&
    text.slice(start, timeAt) === FRAME_STARTS[from] &&
    text.startsWith(DATA_KEY, timeAt + 4) &&
    bytes.readUInt32BE(dataAt - 4) === end - dataAt;
  return fits
    ? { type: "frame", t: bytes.readUInt32BE(timeAt), from, raw: text.slice(dataAt, end) as ByteString }
    : undefined;
}

export function decodeBody(bytes: Buffer, start: number, end: number): JsonObject | undefined {
  try {
    const body: unknown = packr().unpack(bytes.subarray(start, end));
    return isObject(body) ? body : undefined;
  } catch {
    return undefined;
  }
}

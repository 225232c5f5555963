// Every value in a session file is the MessagePack array [mark, length, crc32, body]. The three numbers always take
// five bytes each, so a reader can check a record, or find the next one, without decoding anything.
import { crc32 } from "node:zlib";
import { Packr } from "msgpackr/pack";
import type { Side } from "../acp/frames.ts";
import { type ByteString, fromBuffer } from "../base/bytes.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { type FrameRecord, recordBody, type SessionRecord } from "./records.ts";

/** The array's first bytes and its mark. C1 and FF occur in no UTF-8 text. */
export const MARK = Buffer.from([0x94, 0xce, 0xc1, 0xac, 0xff, 0x58]);
export const ENVELOPE_BYTES = 16;
export const MAX_BODY_BYTES = 80 * 2 ** 20;

const UINT32 = 0xce;
const LENGTH_AT = 7;
const CRC_AT = 12;

const packr = new Packr({ useRecords: false, variableMapSize: true });

// A plain frame is nearly every record, so its body is written and read by hand, in this fixed layout:
// {"type": "frame", "from": side, "t": uint32, "data": bin32}.
const frameStart = (side: Side): string =>
  `\x84\xa4type\xa5frame\xa4from${String.fromCharCode(0xa0 + side.length)}${side}\xa1t\xce`;
const FRAME_STARTS: Record<Side, string> = { agent: frameStart("agent"), client: frameStart("client") };
const DATA_KEY = "\xa4data\xc6";
const AFTER_START = 4 + DATA_KEY.length + 4;

const ENVELOPE = Buffer.concat([MARK, Buffer.from([UINT32, 0, 0, 0, 0, UINT32, 0, 0, 0, 0])]);
/** All that comes before a plain frame's bytes, with its numbers left at zero. */
const template = (side: Side): string =>
  [fromBuffer(ENVELOPE), FRAME_STARTS[side], "\0\0\0\0", DATA_KEY, "\0\0\0\0"].join("");
const FRAME_TEMPLATES: Record<Side, string> = { agent: template("agent"), client: template("client") };

/** Bytes, with the quickest way to each kind of access. */
export interface Window {
  bytes: Buffer;
  view: DataView;
  /** `view.buffer` and `view.byteOffset`, whose getters are slow. */
  memory: ArrayBufferLike;
  offset: number;
}

export function windowOn(bytes: Buffer): Window {
  const { buffer: memory, byteOffset: offset } = bytes;
  return { bytes, view: new DataView(memory, offset, bytes.length), memory, offset };
}

function checksum({ memory, offset }: Window, start: number, end: number): number {
  return crc32(new Uint8Array(memory, offset + start + ENVELOPE_BYTES, end - start - ENVELOPE_BYTES));
}

function seal(window: Window, start: number, end: number): void {
  window.view.setUint32(start + LENGTH_AT, end - start - ENVELOPE_BYTES);
  window.view.setUint32(start + CRC_AT, checksum(window, start, end));
}

export function encodeBody(body: JsonObject): Buffer {
  const bytes = Buffer.concat([ENVELOPE, packr.pack(body)]);
  seal(windowOn(bytes), 0, bytes.length);
  return bytes;
}

function isPlainFrame(record: SessionRecord): record is FrameRecord {
  return record.type === "frame" && !record.held && !record.unterminated && record.t >>> 0 === record.t;
}

/** A live frame may carry the shape that it was recognised by, which is not stored. */
function storedBody(record: SessionRecord): JsonObject {
  const { shape: _shape, ...body } = recordBody(record);
  return body;
}

/** The batch is copied into bytes in one step, into `scratch` if it fits, and the plain frames' numbers are filled in afterwards. */
export function encodeRecords(records: readonly SessionRecord[], scratch?: Buffer): Buffer {
  const pieces: string[] = [];
  for (const record of records) {
    if (isPlainFrame(record)) pieces.push(FRAME_TEMPLATES[record.from], record.raw);
    else pieces.push("", fromBuffer(encodeBody(storedBody(record))));
  }
  const text = pieces.join("");
  const fits = scratch !== undefined && text.length <= scratch.length;
  const window = windowOn(fits ? scratch.subarray(0, scratch.write(text, "latin1")) : Buffer.from(text, "latin1"));
  let start = 0;
  for (let index = 0; index < records.length; index++) {
    const dataAt = start + (pieces[2 * index] as string).length;
    const end = dataAt + (pieces[2 * index + 1] as string).length;
    if (dataAt > start) {
      window.view.setUint32(dataAt - AFTER_START, (records[index] as SessionRecord).t);
      window.view.setUint32(dataAt - 4, end - dataAt);
      seal(window, start, end);
    }
    start = end;
  }
  return window.bytes;
}

/** The body's length, if an envelope starts at `start`. The caller makes sure that its 16 bytes are there. */
export function bodyLength({ view }: Window, start: number): number | undefined {
  const isEnvelope =
    view.getUint32(start) === 0x94cec1ac &&
    view.getUint32(start + 3) === 0xacff58ce &&
    view.getUint8(start + 11) === UINT32;
  return isEnvelope ? view.getUint32(start + LENGTH_AT) : undefined;
}

export function isIntact(window: Window, start: number, end: number): boolean {
  return checksum(window, start, end) === window.view.getUint32(start + CRC_AT);
}

/** `text` holds the window's bytes. Nothing, if the body has another layout. */
export function decodePlainFrame({ view }: Window, text: string, start: number, end: number): FrameRecord | undefined {
  const from = text.charCodeAt(start + 17) === 0xa5 ? "agent" : "client";
  const opening = from === "agent" ? FRAME_STARTS.agent : FRAME_STARTS.client;
  const timeAt = start + opening.length;
  const dataAt = timeAt + AFTER_START;
  const fits =
    dataAt <= end &&
    text.slice(start, timeAt) === opening &&
    text.slice(timeAt + 4, dataAt - 4) === DATA_KEY &&
    view.getUint32(dataAt - 4) === end - dataAt;
  return fits
    ? { type: "frame", t: view.getUint32(timeAt), from, raw: text.slice(dataAt, end) as ByteString }
    : undefined;
}

export function decodeBody({ bytes }: Window, start: number, end: number): JsonObject | undefined {
  try {
    const body: unknown = packr.unpack(bytes.subarray(start, end));
    return isObject(body) ? body : undefined;
  } catch {
    return undefined;
  }
}

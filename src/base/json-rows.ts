// Text that holds JSON objects, one a line or one in all, read as a stream.

import { existsSync, statSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { ByteString } from "./bytes.ts";
import { decodeText, encodeText, fromBuffer } from "./bytes.ts";
import { unpackedBlocks } from "./compressed.ts";
import { statOfFile } from "./folders.ts";
import { asObject, isObject, type JsonObject, tryParseJson } from "./json.ts";

const LONGEST_ROW = 32 * 2 ** 20;
const LONGEST_DOCUMENT = 256 * 2 ** 20;
export const LONGEST_HEAD = 2 ** 20;
const HEAD_ROWS = 4;
const INDENTED = /^\s*\{\r?\n\s+"/;

/** A regular file as UTF-8 without a byte order mark, block by block. Most of it need never be decoded. */
export function* byteBlocks(file: string, onRead?: (bytes: number) => void): Generator<ByteString> {
  statOfFile(file);
  let decoder: InstanceType<typeof TextDecoder> | null | undefined;
  for (const block of unpackedBlocks(file, onRead)) {
    if (decoder === undefined) {
      const encoding = getBOMEncoding(block);
      decoder = encoding && new TextDecoder(encoding);
    }
    yield decoder ? encodeText(decoder.decode(block, { stream: true })) : fromBuffer(block);
  }
}

/**
 * Enough of a file's start to tell its format: a few rows, since the first may be damaged, or of a new kind. A pipe
 * gives nothing, since it can be read only once.
 */
export function headOf(file: string): string {
  let head = "";
  try {
    for (const text of existsSync(file) && statSync(file).isFile() ? byteBlocks(file) : []) {
      head += text;
      if (head.length >= LONGEST_HEAD || head.split("\n", HEAD_ROWS + 1).length > HEAD_ROWS) break;
    }
  } catch (error) {
    // Damage further on is found again when the file is read.
    if (head === "") throw error;
  }
  return decodeText(head as ByteString);
}

const parseBytes = (bytes: string): unknown => tryParseJson(decodeText(bytes as ByteString));

/** A writer that was killed leaves half a row, and the next row follows it on the same line. This gives that row. */
function rowAtEnd(line: string): unknown {
  let depth = 0;
  let isInString = false;
  for (let at = line.length - 1; at > 0; at--) {
    if (line[at] === '"') {
      let before = at - 1;
      while (line[before] === "\\") before--;
      if ((at - before) % 2 === 1) isInString = !isInString;
    } else if (isInString) continue;
    else if (line[at] === "}") depth++;
    else if (line[at] === "{" && --depth === 0) return parseBytes(line.slice(at));
  }
  return undefined;
}

/**
 * A line that is no JSON object, or is over the limit, gives an empty one. One that `abridge` leaves nothing of gives
 * nothing. Nor does a last line that is cut short before any word of a call, since the file may still be growing.
 */
export function* jsonRows(
  blocks: Iterable<ByteString>,
  abridge = (line: string): string => line,
): Generator<JsonObject> {
  let unfinished = "";
  let isDocument: boolean | undefined;
  for (const text of blocks) {
    isDocument ??= INDENTED.test(text);
    let start = 0;
    for (let end = text.indexOf("\n"); end !== -1 && !isDocument; end = text.indexOf("\n", start)) {
      const line = unfinished + text.slice(start, end);
      unfinished = "";
      start = end + 1;
      const wanted = line.length > LONGEST_ROW ? "{}" : abridge(line);
      if (wanted.trim() === "") continue;
      const row = parseBytes(wanted);
      yield asObject(row);
      const next = row === undefined && rowAtEnd(line);
      if (isObject(next)) yield next;
    }
    if (unfinished.length <= (isDocument ? LONGEST_DOCUMENT : LONGEST_ROW)) unfinished += text.slice(start);
  }
  const last = parseBytes(unfinished);
  if (last !== undefined || unfinished.length > LONGEST_ROW || /tool|call/i.test(unfinished)) yield asObject(last);
}

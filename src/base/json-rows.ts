// Text that holds JSON objects, one a line or one in all, read as a stream.
import { existsSync, statSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { unpackedBlocks } from "./compressed.ts";
import { statOfFile } from "./folders.ts";
import { asObject, isObject, type JsonObject, tryParseJson } from "./json.ts";

const LONGEST_ROW = 32 * 2 ** 20;
const LONGEST_DOCUMENT = 256 * 2 ** 20;
export const LONGEST_HEAD = 2 ** 20;
const HEAD_ROWS = 4;
const INDENTED = /^\s*\{\r?\n\s+"/;

/** As a stream, `TextDecoder` is several times slower, so it is kept for files with a byte order mark. */
function decoderFor(encoding: string | null): (block: Buffer) => string {
  const [plain, marked] = [new StringDecoder(), encoding && new TextDecoder(encoding)];
  return (block) => (marked ? marked.decode(block, { stream: true }) : plain.write(block));
}

/** The text of a regular file, block by block, without its byte order mark. */
export function* textBlocks(file: string, onRead?: (bytes: number) => void): Generator<string> {
  statOfFile(file);
  let decode: ((block: Buffer) => string) | undefined;
  for (const block of unpackedBlocks(file, onRead)) {
    decode ??= decoderFor(getBOMEncoding(block));
    yield decode(block);
  }
}

/**
 * Enough of a file's start to tell its format: a few rows, since the first may be damaged, or of a new kind. A pipe
 * gives nothing, since it can be read only once.
 */
export function headOf(file: string): string {
  let head = "";
  try {
    for (const text of existsSync(file) && statSync(file).isFile() ? textBlocks(file) : []) {
      head += text;
      if (head.length >= LONGEST_HEAD || head.split("\n", HEAD_ROWS + 1).length > HEAD_ROWS) break;
    }
  } catch (error) {
    // Damage further on is found again when the file is read.
    if (head === "") throw error;
  }
  return head;
}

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
    else if (line[at] === "{" && --depth === 0) return tryParseJson(line.slice(at));
  }
  return undefined;
}

/**
 * A line that is no JSON object, or is over the limit, gives an empty one. One that `abridge` leaves nothing of gives
 * nothing. Nor does a last line that is cut short before any word of a call, since the file may still be growing.
 */
export function* jsonRows(blocks: Iterable<string>, abridge = (line: string): string => line): Generator<JsonObject> {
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
      const row = tryParseJson(wanted);
      yield asObject(row);
      const next = row === undefined && rowAtEnd(line);
      if (isObject(next)) yield next;
    }
    if (unfinished.length <= (isDocument ? LONGEST_DOCUMENT : LONGEST_ROW)) unfinished += text.slice(start);
  }
  const last = tryParseJson(unfinished);
  if (last !== undefined || unfinished.length > LONGEST_ROW || /tool|call/i.test(unfinished)) yield asObject(last);
}

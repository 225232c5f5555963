// Text that holds JSON objects, one a line or one in all, read as a stream.
import { statSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { asObject, type JsonObject, tryParseJson } from "./json.ts";
import { readBlocks } from "./text-file.ts";

const LONGEST_ROW = 32 * 2 ** 20;
const LONGEST_DOCUMENT = 256 * 2 ** 20;
const INDENTED = /^\s*\{\r?\n\s+"/;

/** As a stream, `TextDecoder` is several times slower, so it is kept for files with a byte order mark. */
function decoderFor(encoding: string | null): (block: Buffer) => string {
  const [plain, marked] = [new StringDecoder(), encoding && new TextDecoder(encoding)];
  return (block) => (marked ? marked.decode(block, { stream: true }) : plain.write(block));
}

/** The text of a file, block by block, without its byte order mark. */
export function* textBlocks(file: string, onRead?: (bytes: number) => void): Generator<string> {
  let decode: ((block: Buffer) => string) | undefined;
  for (const block of readBlocks(file)) {
    onRead?.(block.length);
    decode ??= decoderFor(getBOMEncoding(block));
    yield decode(block);
  }
}

/** Enough of a file's start to tell its format. A pipe gives nothing, since it can be read only once. */
export function headOf(file: string): string {
  try {
    const [head = ""] = statSync(file).isFile() ? textBlocks(file) : [];
    return head;
  } catch {
    return "";
  }
}

/**
 * A line that is no JSON object, or is over the limit, gives an empty one. A last line that is cut short gives
 * nothing, since the file may still be growing. So does one that `abridge` leaves nothing of.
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
      if (wanted.trim() !== "") yield asObject(tryParseJson(wanted));
    }
    if (unfinished.length <= (isDocument ? LONGEST_DOCUMENT : LONGEST_ROW)) unfinished += text.slice(start);
  }
  const last = tryParseJson(unfinished);
  if (last !== undefined || unfinished.length > LONGEST_ROW) yield asObject(last);
}

import { type ByteString, fromBuffer } from "./bytes.ts";

export class LineTooLongError extends Error {}

export interface LineSplitter {
  /** Throws `LineTooLongError` once a line passes the limit. */
  push(chunk: Buffer, onLine: (raw: ByteString) => void): void;
  /** What came after the last line feed, if anything. */
  end(): ByteString | undefined;
}

/** Splits on the byte 0x0A alone, before any decoding: CR, U+2028 and half a character are all just bytes. */
export function createLineSplitter(limit: number): LineSplitter {
  let pending = "";
  const extend = (piece: string): string => {
    if (pending.length + piece.length > limit) throw new LineTooLongError();
    return pending + piece;
  };
  return {
    push(chunk, onLine) {
      const text = fromBuffer(chunk);
      let start = 0;
      for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
        const line = extend(text.slice(start, end));
        pending = "";
        start = end + 1;
        onLine(line as ByteString);
      }
      pending = extend(text.slice(start));
    },
    end() {
      const rest = pending;
      pending = "";
      return rest === "" ? undefined : (rest as ByteString);
    },
  };
}

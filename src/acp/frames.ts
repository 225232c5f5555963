export const SIDES = ["client", "agent"] as const;
export type Side = (typeof SIDES)[number];

/**
 * Bytes held in a string, one character a byte. Unlike a Buffer it is sliced, compared and searched at almost no
 * cost, and unlike decoded text it loses nothing.
 */
export type ByteString = string & { readonly __bytes: unique symbol };

/** One line of the stream, without its line feed. */
export interface Frame {
  from: Side;
  raw: ByteString;
  /** The stream ended before a line feed came. */
  unterminated?: boolean;
}

export const MAX_FRAME_BYTES = 64 * 2 ** 20;

const NOT_ASCII = /[^\0-\x7f]/;

export const otherSide = (side: Side): Side => (side === "agent" ? "client" : "agent");
export const fromBuffer = (buffer: Buffer): ByteString => buffer.toString("latin1") as ByteString;
export const toBuffer = (raw: ByteString): Buffer => Buffer.from(raw, "latin1");

export function encodeText(text: string): ByteString {
  return NOT_ASCII.test(text) ? fromBuffer(Buffer.from(text)) : (text as ByteString);
}

export function decodeText(raw: ByteString): string {
  return NOT_ASCII.test(raw) ? toBuffer(raw).toString() : raw;
}

export class FrameTooLongError extends Error {}

export interface LineSplitter {
  /** Throws `FrameTooLongError` once a line passes the limit. */
  push(chunk: Buffer, onLine: (raw: ByteString) => void): void;
  /** What came after the last line feed, if anything. */
  end(): ByteString | undefined;
}

/** Splits on the byte 0x0A alone, before any decoding: CR, U+2028 and half a character are all just bytes. */
export function createLineSplitter(limit = MAX_FRAME_BYTES): LineSplitter {
  let pending = "";
  const extend = (piece: string): string => {
    if (pending.length + piece.length > limit) throw new FrameTooLongError();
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

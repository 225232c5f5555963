/**
 * Bytes held in a string, one character a byte. Unlike a Buffer it is sliced, compared and searched at almost no
 * cost, and unlike decoded text it loses nothing.
 */
export type ByteString = string & { readonly __bytes: unique symbol };

const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;

export const fromBuffer = (buffer: Buffer): ByteString => buffer.toString("latin1") as ByteString;
export const toBuffer = (raw: ByteString): Buffer => Buffer.from(raw, "latin1");

export function encodeText(text: string): ByteString {
  return isAscii(text) ? (text as ByteString) : fromBuffer(Buffer.from(text));
}

export function decodeText(raw: ByteString): string {
  return isAscii(raw) ? raw : toBuffer(raw).toString();
}

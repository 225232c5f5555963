/**
 * Bytes held in a string, one character a byte. Unlike a Buffer it is sliced, compared and searched at almost no
 * cost, and unlike decoded text it loses nothing.
 */
export type ByteString = string & { readonly __bytes: unique symbol };

const NOT_ASCII = /[^\0-\x7f]/;

export const fromBuffer = (buffer: Buffer): ByteString => buffer.toString("latin1") as ByteString;
export const toBuffer = (raw: ByteString): Buffer => Buffer.from(raw, "latin1");

export function encodeText(text: string): ByteString {
  return NOT_ASCII.test(text) ? fromBuffer(Buffer.from(text)) : (text as ByteString);
}

export function decodeText(raw: ByteString): string {
  return NOT_ASCII.test(raw) ? toBuffer(raw).toString() : raw;
}

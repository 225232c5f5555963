import type { Masker } from "./masker.ts";

/** Text that arrives in pieces. `tail` is the end of what came before, unmasked, and never written. */
export interface TextStream {
  tail: string;
  /** It ends in a secret whose placeholder has been written. */
  isInSecret?: boolean;
}

const TAIL_LENGTH = 256;
const LONGEST_KEY = 16 * 1024;

export function keepTail(stream: TextStream, text: string): void {
  const keyStart = text.lastIndexOf("-----BEGIN ");
  const isInKey = keyStart !== -1 && text.length - keyStart < LONGEST_KEY && !text.includes("-----END ", keyStart);
  stream.tail = text.slice(isInKey ? Math.min(keyStart, Math.max(0, text.length - TAIL_LENGTH)) : -TAIL_LENGTH);
}

/** Masks the pieces as one text. A placeholder goes where its secret starts, and the rest of the secret is dropped. */
export function maskPieces(pieces: readonly string[], stream: TextStream, masker: Masker): string[] {
  const text = stream.tail + pieces.join("");
  const found = masker.findInStream(text);
  let from = stream.tail.length;
  let next = 0;
  keepTail(stream, text);
  // A secret that began in the tail still needs its placeholder, unless it was known for one then.
  const firstStart = stream.isInSecret ? -1 : from;
  stream.isInSecret = found.at(-1)?.end === text.length && (text.length > from || stream.isInSecret);

  return pieces.map((piece) => {
    const to = from + piece.length;
    let result = "";
    for (let secret = found[next]; secret && secret.start < to; secret = found[next]) {
      if (secret.end > from) {
        const startsHere = secret.start >= from || from === firstStart;
        result += text.slice(from, Math.max(from, secret.start)) + (startsHere && to > from ? secret.placeholder : "");
        from = Math.min(to, secret.end);
      }
      if (secret.end > to) break;
      next++;
    }
    result += text.slice(from, to);
    from = to;
    return result;
  });
}

// Finds many words in one pass, in any letter case. A regular expression of a hundred words is several times as slow.
import { lowBytesOf } from "./scratch.ts";

export interface WordFound {
  at: number;
  word: string;
}

/** A word that may start `offset` characters before a sample. */
interface Candidate {
  word: string;
  offset: number;
}

/** Three characters are sampled at every second place, so that one sample starts at a word's first or second. */
const STRIDE = 2;
const SAMPLE = 3;
const EVERY_KEY = Array.from({ length: 32 }, (_, code) => String.fromCharCode(code));

/** Five bits of each of the first three bytes. Both cases of a letter have the same five. */
const keyOf = (bytes: number): number => (bytes & 0x1f) | ((bytes >> 3) & 0x3e0) | ((bytes >> 6) & 0x7c00);

function samplesOf(word: string, offset: number): string[] {
  const sample = word.slice(offset, offset + SAMPLE);
  return sample.length === SAMPLE ? [sample] : EVERY_KEY.map((next) => sample + next);
}

function standsAt(word: string, bytes: DataView, at: number): boolean {
  for (let index = 0; index < word.length; index++)
    if ((bytes.getUint8(at + index) | 32) !== (word.charCodeAt(index) | 32)) return false;
  return true;
}

/** The next place whose sample has candidates, or one past `last`. */
function nextSample(groupByKey: Uint16Array, bytes: DataView, from: number, last: number): number {
  let at = from;
  while (at <= last && groupByKey[keyOf(bytes.getInt32(at, true))] === 0) at += STRIDE;
  return at;
}

/** Each word has at least three characters. The search gives their places in order, and stops once it has `enough`. */
export function createWordSearch(words: readonly string[]): (text: string, enough?: number) => WordFound[] {
  const groups: Candidate[][] = [[]];
  const groupByKey = new Uint16Array(2 ** 15);
  for (let offset = STRIDE - 1; offset >= 0; offset--)
    for (const word of words)
      for (const sample of samplesOf(word, offset)) {
        const key = keyOf(lowBytesOf(sample).getInt32(0, true));
        groupByKey[key] ||= groups.push([]) - 1;
        groups[groupByKey[key]]?.push({ word, offset });
      }

  return (text, enough = text.length) => {
    const found: WordFound[] = [];
    const bytes = lowBytesOf(text);
    const last = text.length - STRIDE;
    for (let from = 0; found.length < enough; from += STRIDE) {
      from = nextSample(groupByKey, bytes, from, last);
      if (from > last) break;
      for (const { word, offset } of groups[groupByKey[keyOf(bytes.getInt32(from, true))] as number] as Candidate[]) {
        const at = from - offset;
        if (at >= 0 && at + word.length <= text.length && standsAt(word, bytes, at)) found.push({ at, word });
      }
    }
    return found;
  };
}

// The secrets that have been seen, and where they turn up again. A search takes as long for thousands as for one.
import type { Span } from "../base/json-text.ts";
import { firstIndexWhere } from "../base/sorted.ts";
import { lowBytesOf } from "./scratch.ts";

export interface Certainty {
  /** It may be an ordinary name. */
  isGuess?: boolean;
  /** It is never forgotten to make room. */
  isKept?: boolean;
}

export interface Search {
  /** The text may go on, so the start of a value at its very end counts too. */
  unfinished?: boolean;
  /** Whether a guess counts at that place. By default none does. */
  takesGuess?(span: Span): boolean;
}

export interface KnownValues {
  add(value: string, standing?: Certainty): void;
  removeAll(test: (value: string) => boolean): void;
  sightings(text: string, search?: Search): Span[];
  /** Grows whenever a value is added. */
  additions(): number;
}

const REMEMBERED = 2000;
const LONGEST = 1024;
/** The text is sampled in blocks of this length. Wherever a value stands, its first seven characters cover a whole one. */
const BLOCK = 4;
const SHORTEST = 2 * BLOCK - 1;
const HASH_BITS = 16;

const hashOf = (block: number): number => Math.imul(block, 0x9e3779b1) >>> (32 - HASH_BITS);
const hashOfStart = (bytes: DataView, at: number): number =>
  hashOf(Math.imul(bytes.getInt32(at, true), 31) + bytes.getInt32(at + SHORTEST - BLOCK, true));

/** Two sieves, which nearly all text fails without a string being compared. */
interface Sieves {
  /** By a block's hash: a bit for each offset at which some value has that block. */
  offsets: Uint8Array;
  /** By the hash of a value's start. */
  starts: Uint8Array;
}

const newSieves = (): Sieves => ({ offsets: new Uint8Array(2 ** HASH_BITS), starts: new Uint8Array(2 ** HASH_BITS) });

function addToSieves({ offsets, starts }: Sieves, value: string): void {
  const bytes = lowBytesOf(value.slice(0, SHORTEST));
  for (let offset = 0; offset < BLOCK; offset++)
    (offsets[hashOf(bytes.getInt32(offset, true))] as number) |= 1 << offset;
  starts[hashOfStart(bytes, 0)] = 1;
}

/** The next block that some value has, or one past `last`. */
function nextBlock(offsets: Uint8Array, bytes: DataView, from: number, last: number): number {
  let at = from;
  while (at <= last && offsets[hashOf(bytes.getInt32(at, true))] === 0) at += BLOCK;
  return at;
}

/** In order, the places at which a value may start. */
function sift({ offsets, starts }: Sieves, text: string): number[] {
  const places: number[] = [];
  const bytes = lowBytesOf(text);
  const last = text.length - BLOCK;
  for (let at = nextBlock(offsets, bytes, 0, last); at <= last; at = nextBlock(offsets, bytes, at + BLOCK, last)) {
    const bits = offsets[hashOf(bytes.getInt32(at, true))] as number;
    for (let start = Math.max(0, at - BLOCK + 1); start <= at && start + SHORTEST <= text.length; start++)
      if (bits & (1 << (at - start)) && starts[hashOfStart(bytes, start)]) places.push(start);
  }
  return places;
}

function commonStart(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}

export function createKnownValues(): KnownValues {
  const sorted: string[] = [];
  /** Those that may be forgotten, the oldest first. */
  const forgettable = new Set<string>();
  const guesses = new Set<string>();
  let sieves: Sieves | undefined;
  let additions = 0;
  let renewalAt = REMEMBERED;

  const indexAfter = (text: string): number => firstIndexWhere(sorted, (value) => value > text);

  /** The length of the longest value that counts at `start`. */
  function lengthAt(text: string, start: number, { unfinished, takesGuess }: Search): number {
    let rest = text.slice(start, start + LONGEST);
    // Text that is still streaming in, or that was shortened for a person, may break off within a value.
    const [begun = ""] = rest.split("…", 1);
    const longer = (unfinished || begun !== rest) && begun.length >= SHORTEST ? sorted[indexAfter(begun)] : undefined;
    if (longer?.startsWith(begun) && !guesses.has(longer)) return begun.length;
    while (rest.length >= SHORTEST) {
      const value = sorted[indexAfter(rest) - 1] ?? "";
      if (!rest.startsWith(value)) rest = commonStart(rest, value);
      else if (!guesses.has(value) || takesGuess?.({ start, end: start + value.length })) return value.length;
      else rest = value.slice(0, -1);
    }
    return 0;
  }

  function forget(value: string): void {
    forgettable.delete(value);
    guesses.delete(value);
    sorted.splice(indexAfter(value) - 1, 1);
  }

  return {
    additions: () => additions,
    add(given, { isGuess, isKept } = {}) {
      if (given.length < SHORTEST || given.length > LONGEST) return;
      const at = indexAfter(given);
      if (!isGuess && guesses.delete(given)) additions++;
      if (sorted[at - 1] === given) return;
      // A copy, since a slice would keep the whole text that it came from in memory.
      const value = Buffer.from(given, "utf16le").toString("utf16le");
      sorted.splice(at, 0, value);
      if (!isKept) forgettable.add(value);
      if (isGuess) guesses.add(value);
      if (forgettable.size > REMEMBERED) forget(forgettable.values().next().value as string);
      // Now and then the sieves are made anew, without what was forgotten.
      const isFresh = ++additions >= renewalAt;
      if (isFresh) renewalAt = additions + REMEMBERED;
      if (isFresh || !sieves) sieves = newSieves();
      for (const one of isFresh ? sorted : [value]) addToSieves(sieves, one);
    },
    removeAll(test) {
      sorted.filter(test).forEach(forget);
    },
    sightings(text, search = {}) {
      const spans: Span[] = [];
      for (const start of sieves && text.length >= SHORTEST ? sift(sieves, text) : []) {
        const length = start >= (spans.at(-1)?.end ?? 0) ? lengthAt(text, start, search) : 0;
        if (length > 0) spans.push({ start, end: start + length });
      }
      return spans;
    },
  };
}

// Unicode sets 32 characters aside for a program's own use. Here they are marks, which give a text its structure, and
// wildcards, so that a pattern is a string too. `plain` keeps them out of all that comes from outside.
const FIRST_RESERVED = 0xfdd0;
const RESERVED = /[\ufdd0-\ufdef]/g;

export const plain = (text: string): string => text.replace(RESERVED, "\ufffd");

let reserved = 0;

function reserve(): string {
  const character = String.fromCharCode(FIRST_RESERVED + reserved++);
  if (plain(character) === character) throw new Error("the reserved characters are used up");
  return character;
}

/** Joins the forms of a pattern in its key. */
export const BETWEEN_FORMS = reserve();
/** Parts a text in two. No text has more than one. */
export const DIVIDER = reserve();
/** Stands on each side of an item in a list. */
export const EDGE = reserve();
/** Stands between an item's name and its value. */
export const VALUE = reserve();

/** Stands before a command as it was written. */
export const WRITTEN = reserve();

/** A slash in a path can say which folder it follows. */
export const AFTER = { home: 1, workspace: 2, target: 4 };
/** By the sum of what each says. */
export const SLASHES = ["/", ...Array.from({ length: 7 }, reserve)];

export const slashesAfter = (folders: number): string => SLASHES.filter((_, says) => says & folders).join("");
export const LIST_MARKS = DIVIDER + EDGE + VALUE + WRITTEN;

export interface Wildcard {
  repeats: boolean;
  /** It matches these characters, or with `isExcept` all the others. */
  characters: ReadonlySet<number>;
  isExcept: boolean;
}

const wildcards: Wildcard[] = [];

function define(characters: string, isExcept: boolean, repeats: boolean): string {
  wildcards[reserved] = { repeats, isExcept, characters: new Set(Array.from(characters, (one) => one.charCodeAt(0))) };
  return reserve();
}

export const oneOf = (characters: string): string => define(characters, false, false);
export const oneExcept = (characters: string): string => define(characters, true, false);
export const anyExcept = (characters: string): string => define(characters, true, true);

export const STAR = anyExcept("");
export const ONE = oneExcept("");
/** Any text that a person or a program could supply. */
export const PLAIN_STAR = anyExcept(LIST_MARKS + SLASHES.slice(1).join(""));

export const wildcardOf = (token: number): Wildcard | undefined =>
  token >= FIRST_RESERVED ? wildcards[token - FIRST_RESERVED] : undefined;

export function tokenMatches(token: number, character: number): boolean {
  const wildcard = wildcardOf(token);
  return wildcard ? wildcard.characters.has(character) !== wildcard.isExcept : token === character;
}

export function tokensMeet(a: number, b: number): boolean {
  const first = wildcardOf(a);
  const second = wildcardOf(b);
  if (!first || !second) return first ? tokenMatches(a, b) : tokenMatches(b, a);
  if (first.isExcept && second.isExcept) return true;
  const listed = first.isExcept ? second : first;
  const other = first.isExcept ? a : b;
  for (const character of listed.characters) if (tokenMatches(other, character)) return true;
  return false;
}

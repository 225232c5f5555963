// The globs that programs filter files by, cut down to those that every matcher reads alike.

import { isOnlyGlob } from "./_helpers.ts";
import type { Word } from "./_words.ts";

/** A name, with no special character but `*` and `?`. */
export const isSimple = (glob: string): boolean => /^[^/\\[\]{}\s]+$/.test(glob);

/** A glob that the shell matches against nothing reaches the program as written. */
export const globText = (word: Word): string | undefined =>
  !word.computed || isOnlyGlob(word) ? word.text : undefined;

/** For exclusions, where to drop one only adds files. */
export const simpleGlobs = (words: readonly Word[]): string[] =>
  words.map((word) => globText(word) ?? "").filter(isSimple);

/** For inclusions, where one that cannot be read leaves no bound at all. */
export function allSimple(globs: readonly (string | undefined)[]): string[] | undefined {
  const known = globs.filter((glob) => glob !== undefined).filter(isSimple);
  return known.length > 0 && known.length === globs.length ? known : undefined;
}

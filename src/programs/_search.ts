// What the programs that search share: their operands, and the globs that they filter files by.

import { givenComputed, has, isOnlyGlob } from "./_helpers.ts";
import { couldBeOption, couldBeSeveral } from "./_options.ts";
import type { Invocation } from "./_record.ts";
import type { Word } from "./_words.ts";

interface Search {
  /** The paths that are surely given. */
  paths: Word[];
  /** The pattern, if the shell may expand it to several words, of which the later ones are files. */
  spill: Word[];
  /** Set if the pattern is computed, and so could be an option that changes what is searched. */
  does?: string;
}

/** The first operand is the pattern, unless one of these options is given. */
export function readSearch(invocation: Invocation, noPattern: string): Search {
  const { operands, beforeDashes } = invocation;
  const [pattern, ...paths] = operands;
  if (!pattern || has(invocation, noPattern)) return { paths: operands, spill: [] };
  const isLoose = beforeDashes !== 0 && couldBeOption(pattern);
  return {
    paths,
    spill: couldBeSeveral(pattern) ? [pattern] : [],
    does: isLoose ? `${givenComputed(pattern)} and could be an option` : undefined,
  };
}

export const namesInput = (paths: readonly Word[]): boolean => paths.some(({ text }) => text === "-");

/** A name with no special character but `*` and `?`, which every program matches alike. */
export const isSimple = (glob: string): boolean => /^[^/\\[\]{}\s]+$/.test(glob);

/** The glob as the program gets it, if that is known. The shell passes on a glob that matches no file. */
export const globText = (word: Word): string | undefined =>
  !word.computed || isOnlyGlob(word) ? word.text : undefined;

/** For globs that exclude files. Dropping a hard one is safe: more files then count as searched. */
export const simpleGlobs = (words: readonly Word[]): string[] =>
  words.map((word) => globText(word) ?? "").filter(isSimple);

/** For globs that include files. Nothing, if one is hard: it could include any file. */
export function allSimple(globs: readonly (string | undefined)[]): string[] | undefined {
  const known = globs.filter((glob) => glob !== undefined).filter(isSimple);
  return known.length > 0 && known.length === globs.length ? known : undefined;
}

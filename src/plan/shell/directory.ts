// Where the shell is, as far as the line shows.
import { absolute, isRelative, type Place } from "../../model/place.ts";
import { readOptions } from "./options.ts";
import type { Word } from "./words.ts";

/** Certain, or a best guess after a `cd` that may or may not have happened. */
export interface Directory {
  path: string;
  sure: boolean;
}

/** Where the shell is after a node, if it succeeded and either way. */
export interface Directories {
  success: Directory;
  any: Directory;
}

export const UNSURE_DIRECTORY =
  "it is relative, after a change of directory that cannot be followed; use `cd DIR && …`, or an absolute path";

export const stay = (directory: Directory): Directories => ({ success: directory, any: directory });
export const unsure = (directory: Directory): Directory => ({ path: directory.path, sure: false });
export const isSame = (a: Directory, b: Directory): boolean => a.sure && b.sure && a.path === b.path;

/** Where `cd` leads if it succeeds. */
export function directoryAfter(words: readonly Word[], from: Directory, place: Place): Directory {
  const { given, operands } = readOptions(words.slice(1), "");
  const [target, extra] = operands;
  if (words[0]?.text !== "cd" || extra || target?.computed || target?.text === "-") return unsure(from);
  const path = target?.path ?? "~";
  const sure = (from.sure || !isRelative(path, place)) && given.every(({ name }) => name === "-L");
  return { path: absolute(path, place, from.path), sure };
}

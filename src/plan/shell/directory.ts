// Where the shell is, as far as the line shows.
import { absolute, isRelative, type Place } from "../../model/place.ts";
import type { Word } from "../../programs/_words.ts";

/** Certain, or a best guess after a `cd` that may or may not have happened. */
export interface Directory {
  path: string;
  sure: boolean;
  /** If it is not sure: everywhere that it could be, where that is known. */
  candidates?: readonly string[];
}

/** Where the shell is after a node, if it succeeded and either way. */
export interface Directories {
  success: Directory;
  any: Directory;
}

const MAX_CANDIDATES = 16;

export const UNSURE_DIRECTORY =
  "it is relative, after a change of directory that cannot be followed; use `cd DIR && …`, or an absolute path";

export const stay = (directory: Directory): Directories => ({ success: directory, any: directory });
export const candidatesOf = ({ path, sure, candidates }: Directory): readonly string[] | undefined =>
  sure ? [path] : candidates;
export const anywhere = ({ path }: Directory): Directory => ({ path, sure: false });
export const unsure = (directory: Directory): Directory => ({
  ...directory,
  sure: false,
  candidates: candidatesOf(directory),
});
export const isSame = (a: Directory, b: Directory): boolean => a.sure && b.sure && a.path === b.path;

/** Sure again, if there is only one place that it can be. */
export function settled(directory: Directory): Directory {
  const [only, other] = directory.candidates ?? [];
  return only !== undefined && other === undefined ? { path: only, sure: true } : directory;
}

function among(path: string, paths: readonly string[] | undefined): Directory {
  const candidates = paths && [...new Set(paths)];
  return { path, sure: false, candidates: candidates && candidates.length <= MAX_CANDIDATES ? candidates : undefined };
}

export function either(a: Directory, b: Directory): Directory {
  const [first, second] = [candidatesOf(a), candidatesOf(b)];
  return isSame(a, b) ? b : among(b.path, first && second && [...first, ...second]);
}

/** Where a change of directory leads if it succeeds, given each value that its target can have. */
export function directoryAt(targets: readonly (Word | undefined)[], from: Directory, place: Place): Directory {
  const [first, second] = targets;
  if (targets.some((target) => target?.computed || target?.text === "-")) return anywhere(from);
  const reach = (target: Word | undefined): string[] | undefined => {
    const path = target?.path ?? "~";
    return (isRelative(path, place) ? candidatesOf(from) : ["/"])?.map((base) => absolute(path, place, base));
  };
  const path = absolute(first?.path ?? "~", place, from.path);
  if (!second && (from.sure || !isRelative(first?.path ?? "~", place))) return { path, sure: true };
  const reached = targets.map(reach);
  return among(path, reached.every((paths) => paths !== undefined) ? reached.flat() : undefined);
}

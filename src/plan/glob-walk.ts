// The files that a shell's glob matches.
import { posix } from "node:path";
import { STAR, wildcardOf } from "../pattern/alphabet.ts";
import { compile, matches } from "../pattern/pattern.ts";
import { type Listing, sizeOf } from "./disk.ts";
import type { DiskAccess, Found } from "./tree-walk.ts";

type Step = [path: string, namesLeft: readonly string[]];

const isWild = (name: string): boolean => [...name].some((character) => wildcardOf(character.charCodeAt(0)));
const join = (path: string, name: string): string =>
  path === "" || path.endsWith("/") ? path + name : `${path}/${name}`;

function stepsFrom(path: string, [name = "", ...rest]: readonly string[], { files, folders, links }: Listing): Step[] {
  const pattern = compile([name]);
  const fits = (entry: string): boolean =>
    isWild(name)
      ? matches(pattern, entry) && (name.startsWith(".") || !entry.startsWith("."))
      : entry.toLowerCase() === name.toLowerCase();
  const into = (entries: string[], left: readonly string[]): Step[] =>
    entries.filter(fits).map((entry) => [join(path, entry), left]);
  // To zsh, and to bash if told so, `**/` is any number of folders.
  if (name === STAR + STAR && rest.length > 0)
    return [[path, rest], ...into(folders, [name, ...rest]), ...into(links, rest)];
  return into([...(rest.length > 0 ? [] : files), ...folders, ...links], rest);
}

/** `glob` has its wildcards as `alphabet.ts` writes them. The paths are relative to `base` if the glob is. */
export function filesMatching(glob: string, base: string, access: DiskAccess): Found {
  const steps: Step[] = [[glob.startsWith("/") ? "/" : "", glob.replace(/^\/+/, "").split("/")]];
  const found = new Set<string>();
  for (const [path, names] of steps) {
    const [name, ...rest] = names;
    if (name === undefined) found.add(path);
    else if (!isWild(name) && (rest.length > 0 || /^\.{0,2}$/.test(name))) steps.push([join(path, name), rest]);
    else {
      const listing = access.disk.list(posix.resolve(base, path));
      if (listing === undefined) return "unknown";
      access.entriesLeft -= listing ? sizeOf(listing) : 1;
      if (access.entriesLeft < 0) return "too many";
      for (const step of listing ? stepsFrom(path, names, listing) : []) steps.push(step);
    }
  }
  return [...found].sort();
}

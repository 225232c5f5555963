// The files that a search would open. Wherever it is unsure, it finds more.

import { posix } from "node:path";
import type { Tree } from "../model/call.ts";
import { isWithin } from "../model/place.ts";
import { plain } from "../pattern/alphabet.ts";
import { compile, matches, withWildcards } from "../pattern/pattern.ts";
import { childOf, type Disk, foldersUp, type Listing, sizeOf } from "./disk.ts";
import type { IgnoreFile } from "./ignore-file.ts";
import { readIgnoreFile } from "./ignore-file.ts";

/** So many lines of an ignore file can be tried for the cost of one entry. */
const LINES_AN_ENTRY = 200;

/** A disk, and how many more of its entries this call may look at. */
export interface DiskAccess {
  disk: Disk;
  /** Outside a repository, ignore files are read from here down. */
  workspace: string;
  entriesLeft: number;
}

interface Ignoring {
  /** How many names lead to the folder that the file is in. */
  depth: number;
  ignores: IgnoreFile;
}

/** `unknown` if the disk cannot say. */
export type Found = string[] | "unknown" | "too many";

function anyOf(globs: readonly string[] = []): (name: string) => boolean {
  const pattern = compile(globs.map((glob) => withWildcards(plain(glob))));
  return (name) => matches(pattern, name);
}

const namesIn = (path: string): string[] => path.split("/").filter(Boolean);

function ignoreFilesIn(folder: string, listing?: Listing | null, repository?: string, isAbove = false): Ignoring[] {
  const isInRepository = repository !== undefined && isWithin(folder, repository);
  const texts = [isInRepository ? listing?.gitignore : undefined, listing?.ignore].filter((text) => text !== undefined);
  // Some versions of rg miss a pattern with a path in it, if its file lies above the folder that is searched.
  return texts.map((text) => ({ depth: namesIn(folder).length, ignores: readIgnoreFile(text, isAbove) }));
}

function ignoreFilesAbove(start: string, { disk, workspace }: DiskAccess, repository?: string): Ignoring[] {
  return foldersUp(start)
    .slice(1)
    .filter((folder) => isWithin(folder, repository ?? workspace))
    .flatMap((folder) => ignoreFilesIn(folder, disk.list(folder), repository, true));
}

/** `follow` gives a link's target. A link that is followed is among the files, beside what it leads to. */
export function filesBeneath(start: string, tree: Tree, access: DiskAccess, follow: (link: string) => string): Found {
  const { disk } = access;
  if (disk.list(start) === undefined) return "unknown";
  const [included, excluded, excludedFolder] = [anyOf(tree.include), anyOf(tree.exclude), anyOf(tree.excludeFolders)];
  const isWanted = (name: string): boolean => (!tree.include?.length || included(name)) && !excluded(name);
  const repository = tree.skipsIgnored ? disk.repositoryOf(start) : undefined;
  const queue = new Map([[start, tree.skipsIgnored ? ignoreFilesAbove(start, access, repository) : []]]);
  const found: string[] = [];

  for (const [folder, inherited] of queue) {
    const listing = disk.list(folder);
    // A recording stops here if the limit was lower then. What lies beyond is unseen, and not absent.
    if (listing === undefined) return "too many";
    if (listing === null) continue;
    access.entriesLeft -= sizeOf(listing);
    if (access.entriesLeft < 0) return "too many";
    // A repository within another is not bound by the outer one's ignore files.
    const isOwnRepository = listing.folders.includes(".git") || listing.files.includes(".git");
    const ignores = tree.skipsIgnored
      ? [...(isOwnRepository ? [] : inherited), ...ignoreFilesIn(folder, listing, repository)]
      : [];
    const above = namesIn(folder);
    const isSeen = (name: string, isFolder: boolean): boolean => {
      const work = { tried: 0 };
      const asked = access.entriesLeft < 0 ? [] : ignores;
      const opinions = asked.map((file) => file.ignores([...above.slice(file.depth), name], isFolder, work));
      access.entriesLeft -= work.tried / LINES_AN_ENTRY;
      return opinions.includes(false) || !(opinions.includes(true) || (tree.skipsHidden && name.startsWith(".")));
    };
    for (const name of listing.files) if (isWanted(name) && isSeen(name, false)) found.push(childOf(folder, name));
    for (const name of listing.folders)
      if (!excludedFolder(name) && isSeen(name, true)) queue.set(childOf(folder, name), ignores);
    for (const name of tree.followsLinks ? listing.links.filter((link) => isSeen(link, false)) : []) {
      const [link, target] = [childOf(folder, name), follow(childOf(folder, name))];
      const isFolder = disk.list(target) !== null;
      if (isFolder && !excludedFolder(posix.basename(link)) && !queue.has(target)) queue.set(target, []);
      if (!isFolder && isWanted(name)) found.push(link, target);
    }
  }
  return access.entriesLeft < 0 ? "too many" : found;
}

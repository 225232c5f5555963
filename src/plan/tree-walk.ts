// The files that a search would open. Wherever it is unsure, it finds more.
import { posix } from "node:path";
import type { Ignore } from "ignore";
import { lazyPackage } from "../base/lazy.ts";
import type { Tree } from "../model/call.ts";
import { isWithin } from "../model/place.ts";
import { plain } from "../pattern/alphabet.ts";
import { compile, matches, withWildcards } from "../pattern/pattern.ts";
import { childOf, type Disk, foldersUp, type Listing, sizeOf } from "./disk.ts";

const ignorePackage = lazyPackage<(options: { ignorecase: boolean; allowRelativePaths: boolean }) => Ignore>("ignore");

/** A disk, and how many more of its entries this call may look at. */
export interface DiskAccess {
  disk: Disk;
  /** Outside a repository, ignore files are read from here down. */
  workspace: string;
  entriesLeft: number;
}

interface IgnoreFile {
  folder: string;
  rules: Ignore;
}

/** `unknown` if the disk cannot say. */
export type Found = string[] | "unknown" | "too many";

function anyOf(globs: readonly string[] = []): (name: string) => boolean {
  const pattern = compile(globs.map((glob) => withWildcards(plain(glob))));
  return (name) => matches(pattern, name);
}

function ignoreFilesIn(
  folder: string,
  listing: Listing | null | undefined,
  repository: string | undefined,
  adapt = (text: string): string => text,
): IgnoreFile[] {
  const isInRepository = repository !== undefined && isWithin(folder, repository);
  const texts = [isInRepository ? listing?.gitignore : undefined, listing?.ignore].filter((text) => text !== undefined);
  // Beneath a folder that a file ignores, the package passes over its exceptions, which rg still honours.
  const withExceptions = texts.flatMap((text) => [
    text,
    ...(text.includes("!") ? [text.replace(/^[^!\n].*/gm, "")] : []),
  ]);
  return withExceptions.map((text) => ({
    folder,
    rules: ignorePackage()({ ignorecase: false, allowRelativePaths: true }).add(adapt(text)),
  }));
}

const opinionsOn = (path: string, files: readonly IgnoreFile[]) =>
  files.map(({ folder, rules }) => rules.test(path.slice(folder === "/" ? 1 : folder.length + 1)));

/** A folder can be searched although a file ignores it. To the package, that file then ignores all that is in it. */
const bindingWithin = (folder: string, files: IgnoreFile[]): IgnoreFile[] =>
  files.filter((file) => !opinionsOn(`${folder}/`, [file])[0]?.ignored);

/** Some versions of rg miss a pattern with a path in it, if its file lies above the folder that is searched. */
const withoutPaths = (text: string): string => text.replace(/^(?!!|\*\*\/[^/\n]+\/?\r?$).*\/.*\S.*$/gm, "");

function ignoreFilesAbove(
  start: string,
  { disk, workspace }: DiskAccess,
  repository: string | undefined,
): IgnoreFile[] {
  const above = foldersUp(start)
    .slice(1)
    .filter((folder) => isWithin(folder, repository ?? workspace));
  const files = above.flatMap((folder) => ignoreFilesIn(folder, disk.list(folder), repository, withoutPaths));
  return bindingWithin(start, files);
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
    if (listing === undefined) return "unknown";
    if (listing === null) continue;
    access.entriesLeft -= sizeOf(listing);
    if (access.entriesLeft < 0) return "too many";
    // A repository within another is not bound by the outer one's ignore files.
    const isOwnRepository = listing.folders.includes(".git") || listing.files.includes(".git");
    const ignores = tree.skipsIgnored
      ? [...(isOwnRepository ? [] : inherited), ...ignoreFilesIn(folder, listing, repository)]
      : [];
    const isSeen = (name: string, ending: string): boolean => {
      const opinions = opinionsOn(childOf(folder, name) + ending, ignores);
      if (opinions.some(({ unignored }) => unignored)) return true;
      return !(tree.skipsHidden && name.startsWith(".")) && !opinions.some(({ ignored }) => ignored);
    };
    for (const name of listing.files) if (isWanted(name) && isSeen(name, "")) found.push(childOf(folder, name));
    for (const name of listing.folders)
      if (!excludedFolder(name) && isSeen(name, "/"))
        queue.set(childOf(folder, name), bindingWithin(childOf(folder, name), ignores));
    for (const name of tree.followsLinks ? listing.links.filter((link) => isSeen(link, "")) : []) {
      const [link, target] = [childOf(folder, name), follow(childOf(folder, name))];
      const isFolder = disk.list(target) !== null;
      if (isFolder && !excludedFolder(posix.basename(link)) && !queue.has(target)) queue.set(target, []);
      if (!isFolder && isWanted(name)) found.push(link, target);
    }
  }
  return found;
}

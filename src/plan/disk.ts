// What a plan may ask of the disk. Live, the answers go into the recording, so that a replay gets the same.

import { posix } from "node:path";
import type { FOLDER_LISTING, Stored } from "../model/stored.ts";

export type Listing = Stored<typeof FOLDER_LISTING>;

export interface Disk {
  /** `null` if it is no folder; nothing if this disk cannot say. */
  list(folder: string): Listing | null | undefined;
  /** The root of the git repository that holds a folder. */
  repositoryOf(folder: string): string | undefined;
  /** The repository's other checkouts, the main one among them. */
  worktreesOf?(repository: string): string[] | undefined;
  /** The branch that is checked out, or `HEAD` if none is; then the remote's default, if the repository knows it. */
  branchesOf?(repository: string): string[] | undefined;
}

/** For all the globs and searches of one call. */
export const MAX_DISK_ENTRIES = 150_000;

export const sizeOf = (listing: Listing): number =>
  1 + listing.files.length + listing.folders.length + listing.links.length;
export const childOf = (folder: string, name: string): string => (folder === "/" ? `/${name}` : `${folder}/${name}`);

/** A folder and each one above it, the nearest first. */
export function foldersUp(folder: string): string[] {
  const folders = [folder];
  for (let at = folder; at !== "/" && at !== "."; folders.push(at)) at = posix.dirname(at);
  return folders;
}

/** If a file of this name says what searches skip, its text joins the listing. */
export function addIgnoreFile(listing: Listing, name: string, read: () => string | undefined): void {
  const field = name === ".gitignore" ? "gitignore" : name === ".ignore" || name === ".rgignore" ? "ignore" : undefined;
  const text = field && read();
  if (field && text) listing[field] = listing[field] === undefined ? text : `${listing[field]}\n${text}`;
}

/** A disk that holds these files, by absolute path, and nothing else. A path that ends in a slash is a folder. */
export function diskOf(files: Iterable<[path: string, text: string]>): Disk {
  const listings = new Map<string, Listing>();
  function listingOf(folder: string): Listing {
    const known = listings.get(folder);
    if (known) return known;
    const listing = { files: [], folders: [], links: [] };
    listings.set(folder, listing);
    if (folder !== "/") listingOf(posix.dirname(folder)).folders.push(posix.basename(folder));
    return listing;
  }
  for (const [path, text] of files) {
    const [name, listing] = [
      posix.basename(path),
      listingOf(path.endsWith("/") ? posix.resolve(path) : posix.dirname(path)),
    ];
    if (!path.endsWith("/")) listing.files.push(name);
    addIgnoreFile(listing, name, () => text);
  }
  const holdsGit = (folder: string): boolean =>
    listings.has(childOf(folder, ".git")) || Boolean(listings.get(folder)?.files.includes(".git"));
  return { list: (folder) => listings.get(folder) ?? null, repositoryOf: (folder) => foldersUp(folder).find(holdsGit) };
}

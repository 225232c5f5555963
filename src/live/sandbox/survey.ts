// Walks the disk, and marks each place where what may be done with a file changes.
import type { Dirent } from "node:fs";
import { posix } from "node:path";
import { InputError } from "../../base/errors.ts";
import { isWithin } from "../../model/place.ts";
import { childOf, foldersUp } from "../../plan/disk.ts";
import { ANY_NAME, type Denies, type PathTest } from "./file-rules.ts";

export type PathAccess = "hidden" | "read-only" | "writable";
export type EntryKind = "file" | "folder" | "link";

/** It holds for all that is beneath its path too, as far as the next mount. */
export interface Mount {
  /** With no link in it. */
  path: string;
  access: PathAccess;
  isFolder: boolean;
}

export type DiskEntry = Pick<Dirent, "name" | "isDirectory" | "isSymbolicLink">;

export function kindOf(entry: Omit<DiskEntry, "name">): EntryKind {
  if (entry.isSymbolicLink()) return "link";
  return entry.isDirectory() ? "folder" : "file";
}

const nameOf = ({ name }: DiskEntry): string => name;
const leadsOn = (entry: DiskEntry): boolean => kindOf(entry) !== "file";

export interface SurveyedFiles {
  /** Nothing, if the folder cannot be listed. */
  list(folder: string): DiskEntry[] | undefined;
  kindOf(path: string): EntryKind | undefined;
  readLink(link: string): string;
  realPath(path: string): string;
}

/** A folder with a standing of its own, such as the workspace or the home folder. */
export interface Zone {
  path: string;
  denies: Denies;
  isWritable: boolean;
}

/** A path as the rules name it, and how many levels beneath it to list. */
export interface Look {
  path: string;
  depth: number;
  /** Set where the rules for this path are to hold for another one. */
  standsFor?: string;
}

export interface Terrain {
  /** By path. One of them is `/`. */
  zones: Map<string, Zone>;
  openings: PathTest;
  /** What holds behind a link, which can only ever take access away. */
  linkDenies: Denies;
}

export interface Survey {
  mounts: Mount[];
  /** What could not be looked at, since its name is not UTF-8. */
  unreadable: string[];
  /** Denied paths with a link in them, as the rules name them. */
  linked: string[];
  /** The folders that hold a `.git`. */
  checkouts: string[];
}

/** `zone` is absent behind a link. */
interface Spot {
  path: string;
  real: string;
  zone?: Zone;
}

interface Permissions {
  isHidden: boolean;
  isLocked: boolean;
  isOpened: boolean;
}

const HIDDEN: Permissions = { isHidden: true, isLocked: true, isOpened: false };
const MAX_ENTRIES = 1_000_000;

export function survey(looks: readonly Look[], { zones, openings, linkDenies }: Terrain, files: SurveyedFiles): Survey {
  const mounts: Mount[] = [];
  const unreadable: string[] = [];
  const linked: string[] = [];
  const checkouts: string[] = [];
  const visited = new Map<string, { depth: number; isHidden: boolean }>();
  const queue = looks.toSorted((a, b) => Number(b.depth > a.depth) - Number(a.depth > b.depth));
  let entriesLeft = MAX_ENTRIES;

  /** A workspace that was given by a link is judged under that name alone, as it is for a call. */
  const otherNames = new Set(
    [...zones.values()].flatMap(({ path, isWritable }) => (isWritable ? files.realPath(path) : [])),
  );
  const deniesIn = (zone: Zone | undefined): Denies => zone?.denies ?? linkDenies;

  function standingOf(path: string, zone: Zone | undefined): Permissions {
    const { read, edit } = deniesIn(zone);
    const isOpened = zone !== undefined && !zone.isWritable && openings.holdsFor(path);
    return { isHidden: read.holdsFor(path), isLocked: edit.holdsFor(path), isOpened };
  }

  function mayDiffer(name: string, others: Permissions, zone: Zone | undefined): boolean {
    const { read, edit } = deniesIn(zone);
    if (read.mayDiffer(name, others.isHidden) || edit.mayDiffer(name, others.isLocked)) return true;
    return zone?.isWritable === false && openings.mayDiffer(name, others.isOpened);
  }

  function mark({ path, real, zone }: Spot, { isHidden, isLocked, isOpened }: Permissions, isFolder: boolean): void {
    if (!zone && !isHidden && !isLocked) return;
    if (!zone) linked.push(path);
    const isWritable = (zone?.isWritable || isOpened) && !isLocked;
    const visible = isWritable ? "writable" : "read-only";
    if (files.kindOf(real)) mounts.push({ path: real, access: isHidden ? "hidden" : visible, isFolder });
    else unreadable.push(real);
  }

  /** What a link leads to meets the rules under both of its names. */
  function follow({ path, real, zone }: Spot, mayBeDenied: boolean, depth: number): void {
    const isDenied = (one: string): boolean => linkDenies.read.holdsFor(one) || linkDenies.edit.holdsFor(one);
    if (mayBeDenied && (isDenied(path) || isDenied(childOf(path, ANY_NAME)))) queue.push({ path, depth: 1 });
    if (!zone || depth !== Infinity) return;
    const target = posix.resolve(posix.dirname(real), files.readLink(real));
    if (!isWithin(target, zone.path)) queue.push({ path: files.realPath(real), depth: 1 });
  }

  /** Returns whether all of its entries are hidden. */
  function visitEntries(folder: Spot, others: Permissions, depth: number): boolean {
    const entries = files.list(folder.real);
    if (!entries) {
      // Whoever owns it can make it readable again.
      if (depth === Infinity) mark(folder, { ...others, isHidden: true }, true);
      return true;
    }
    entriesLeft -= entries.length;
    if (entriesLeft < 0)
      throw new InputError(
        `over ${MAX_ENTRIES} files would have to be tried against the rules, by ${folder.path}. Start the agent in a project's own folder.`,
      );

    if (depth === Infinity && entries.some(({ name }) => name === ".git")) checkouts.push(folder.real);
    let areAllHidden = true;
    // In most folders no name comes near a rule, and one test of them all shows that.
    const hasSuspects = mayDiffer(entries.map(nameOf).join("\n"), others, folder.zone);
    for (const entry of hasSuspects || others.isHidden ? entries : entries.filter(leadsOn)) {
      const { name } = entry;
      const kind = kindOf(entry);
      const isSuspect = hasSuspects && mayDiffer(name, others, folder.zone);
      if (kind === "file" && !isSuspect && !others.isHidden) continue;
      const path = childOf(folder.path, name);
      const ownZone = folder.zone && zones.get(path);
      const spot = { path, real: childOf(folder.real, name), zone: ownZone ?? folder.zone };
      if (folder.zone?.isWritable === false && !ownZone && otherNames.has(spot.real)) {
        areAllHidden = false;
        continue;
      }
      const known = isSuspect || ownZone ? undefined : others;
      if (kind === "link") follow(spot, isSuspect || others.isHidden || others.isLocked, depth);
      else if (kind === "file") areAllHidden = visitFile(spot, known) && areAllHidden;
      else areAllHidden = visitFolder(spot, depth - 1, known) && areAllHidden;
    }
    return areAllHidden;
  }

  function visitFile(file: Spot, inherited?: Permissions): boolean {
    const isHidden = inherited?.isHidden ?? deniesIn(file.zone).read.holdsFor(file.path);
    const standing = isHidden ? HIDDEN : (inherited ?? standingOf(file.path, file.zone));
    mark(file, standing, false);
    return standing.isHidden;
  }

  function hasNoException({ path, zone }: Spot): boolean {
    const holdsZone = [...zones.keys()].some((other) => other !== path && isWithin(other, path));
    return !holdsZone && deniesIn(zone).hidesAllBeneath(path);
  }

  /** Returns whether it is hidden whole. `inherited` is given where it stands as its parent does. */
  function visitFolder(folder: Spot, depth: number, inherited?: Permissions): boolean {
    const key = `${folder.path}\0${folder.real}`;
    const earlier = visited.get(key);
    if (earlier && earlier.depth >= depth) return earlier.isHidden;
    const standing = inherited ?? standingOf(childOf(folder.path, ANY_NAME), folder.zone);
    let isHidden = false;
    if (standing.isHidden) {
      isHidden = hasNoException(folder) || visitEntries(folder, standing, Math.max(depth, 1));
      // With an exception in it, its files are hidden one by one.
      mark(folder, { ...standing, isHidden }, true);
    } else {
      if (!inherited) mark(folder, standing, true);
      if (depth > 0) visitEntries(folder, standing, depth);
    }
    visited.set(key, { depth, isHidden });
    return isHidden;
  }

  for (const { path, depth, standsFor } of queue) {
    const zone = foldersUp(path).flatMap((folder) => zones.get(folder) ?? [])[0] as Zone;
    const real = files.realPath(standsFor ?? path);
    const isDirect = real === posix.join(files.realPath(zone.path), path.slice(zone.path.length));
    const spot = { path, real, zone: isDirect ? zone : undefined };
    // The sandbox has a `/dev` and a `/proc` of its own.
    const kind = /^\/(dev|proc)(\/|$)/.test(real) ? undefined : files.kindOf(real);
    if (kind === "folder") visitFolder(spot, depth);
    if (kind === "file") visitFile(spot);
  }
  return { mounts, unreadable, linked, checkouts };
}

// Where a call is made, and what is known of the disk there.
import {
  absolute,
  anchor,
  normalisePlace,
  type Place,
  subjectOfPath,
  withoutWindowsSpellings,
} from "../model/place.ts";
import { type Disk, MAX_DISK_ENTRIES } from "./disk.ts";
import { protectedPathsIn } from "./protected.ts";
import type { DiskAccess } from "./tree-walk.ts";

export interface Context extends Place {
  /** Folders besides the workspace from which relative asks and denies apply. The repository's root is added. */
  roots?: readonly string[];
  /** Files that govern or witness the session. The agents' own settings are added. */
  protectedPaths?: readonly string[];
  /** How the disk resolves an absolute path, where that differs from how it reads. */
  resolve?: (path: string, workspace: string) => string | undefined;
  disk?: Disk;
}

/** A context made ready for planning one call. Its paths are normal. */
export interface Site extends Context {
  roots: readonly string[];
  protectedPaths: readonly string[];
  access?: DiskAccess;
}

export interface Location {
  absolute: string;
  subject: string;
  /** Set where the path is not as it was written: how to say so, before the rule is named. */
  readAs?: string;
  /** Only asks and denies meet it. */
  isRespelled?: boolean;
}

/** Call after call is made in the same place, so the last one is kept. */
let latest: { key: string; site: Site } | undefined;

export function siteOf(given: Context): Site {
  const place = normalisePlace(given);
  const { disk, resolve } = given;
  const repository = disk?.repositoryOf(place.workspace);
  const others = [...(repository ? [repository] : []), ...(given.roots ?? [])].map((root) => absolute(root, place));
  const roots = [...new Set(others)].filter((root) => root !== place.workspace);
  const key = [place.workspace, place.home, place.flavour, ...roots, "", ...(given.protectedPaths ?? [])].join("\0");
  if (latest?.key !== key)
    latest = {
      key,
      site: { ...place, roots, protectedPaths: protectedPathsIn(place, roots, given.protectedPaths ?? []) },
    };
  const { protectedPaths } = latest.site;
  const { workspace, home, flavour } = place;
  return {
    workspace,
    home,
    flavour,
    roots,
    protectedPaths,
    resolve,
    access: disk && { disk, workspace, entriesLeft: MAX_DISK_ENTRIES },
  };
}

export function locate(path: string, context: Context, base?: string): Location[] {
  const at = (found: string): Location => ({ absolute: found, subject: subjectOfPath(found, context.workspace) });
  const written = at(absolute(path, context, base));
  const resolved = context.resolve?.(anchor(path, context, base), context.workspace);
  const onDisk = resolved === undefined ? written : at(absolute(resolved, context));
  const respelled =
    context.flavour === "windows" ? at(absolute(withoutWindowsSpellings(path), context, base)) : written;
  return [
    written,
    ...(onDisk.absolute === written.absolute ? [] : [{ ...onDisk, readAs: `on disk it is ${onDisk.subject}: ` }]),
    ...(respelled.absolute === written.absolute
      ? []
      : [{ ...respelled, readAs: `to Windows it is ${respelled.subject}: `, isRespelled: true }]),
  ];
}

// Where a call is made, and what is known of the disk there.

import { flatMap } from "../base/flat-map.ts";
import {
  absolute,
  anchor,
  isWithin,
  normalisePlace,
  type Place,
  subjectOfPath,
  withoutWindowsSpellings,
} from "../model/place.ts";
import { type Disk, MAX_DISK_ENTRIES } from "./disk.ts";
import type { KnownFiles } from "./protected.ts";
import { protectedPathsIn } from "./protected.ts";
import type { DiskAccess } from "./tree-walk.ts";

export interface Context extends Place {
  /** Folders besides the workspace from which relative asks and denies apply. The repository's root is added. */
  roots?: readonly string[];
  /** The repository's other checkouts, where there is no disk to say. */
  worktrees?: readonly string[];
  /** Files that govern or witness the session. The agents' own settings are added. */
  protectedPaths?: readonly string[];
  /** How the disk resolves an absolute path, where that differs from how it reads. */
  resolve?: (path: string, workspace: string) => string | undefined;
  disk?: Disk;
}

/** A context made ready for planning one call. Its paths are normal. */
export interface Site extends Context {
  roots: readonly string[];
  known: KnownFiles;
  /** With the agents' own settings, and in lower case. Most calls change no file, so it is worked out on demand. */
  allProtected(): ReadonlySet<string>;
  /** The checkout that holds the workspace, and its repository's others. */
  repository: string;
  worktrees: readonly string[];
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
let latest: { key: string; protectedPaths: Set<string> } | undefined;

export function siteWith(given: Context, known: KnownFiles): Site {
  const place = normalisePlace(given);
  const { disk, resolve } = given;
  const repository = disk?.repositoryOf(place.workspace);
  const others = [...(repository ? [repository] : []), ...(given.roots ?? [])].map((root) => absolute(root, place));
  const roots = [...new Set(others)].filter((root) => root !== place.workspace);
  const checkouts = (repository && disk?.worktreesOf?.(repository)) || given.worktrees || [];
  const worktrees = checkouts.map((root) => absolute(root, place));
  const { workspace, home, flavour } = place;
  let own: Set<string> | undefined;
  function findProtected(): Set<string> {
    const key = [workspace, home, flavour, ...roots, ...worktrees, "", ...(given.protectedPaths ?? [])].join("\0");
    if (latest?.key !== key)
      latest = {
        key,
        protectedPaths: protectedPathsIn({ ...place, known }, [...roots, ...worktrees], given.protectedPaths ?? []),
      };
    return latest.protectedPaths;
  }
  return {
    workspace,
    home,
    flavour,
    roots,
    known,
    allProtected: () => (own ??= findProtected()),
    repository: repository ?? roots.find((root) => isWithin(workspace, root)) ?? workspace,
    worktrees,
    resolve,
    access: disk && { disk, workspace, entriesLeft: MAX_DISK_ENTRIES },
  };
}

/** An agent's own worktrees are known by where they lie, also with no disk. */
function agentWorktreesAround(path: string, { known, repository }: Site): string[] {
  return flatMap(known.worktrees, (folder) => {
    const at = isWithin(path, repository) ? path.lastIndexOf(folder) : -1;
    return at === -1 ? [] : path.slice(0, `${path}/`.indexOf("/", at + folder.length));
  });
}

/** A rule that is anchored at the workspace holds in every worktree. For a path in another one, that is the workspace. */
export function siteAround(path: string, site: Site): Site {
  const { repository, worktrees, workspace, roots } = site;
  let checkout = isWithin(path, repository) ? repository : "";
  for (const other of [...agentWorktreesAround(path, site), ...worktrees])
    if (other.length > checkout.length && isWithin(path, other)) checkout = other;
  if (
    checkout === "" ||
    checkout === repository ||
    (isWithin(workspace, checkout) && checkout.length > repository.length)
  )
    return site;
  const there = checkout + workspace.slice(repository.length);
  return {
    ...site,
    workspace: there,
    roots: [...new Set([checkout, workspace, ...roots])].filter((root) => root !== there),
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

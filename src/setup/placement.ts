// Where the hook's programs and rules lie, and what could go wrong with them there.

import { lstatSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { findOnPath, realPathSoFar } from "../base/folders.ts";
import { ownCommand } from "../base/own-files.ts";
import { LIVE_DISK } from "../live/listings.ts";
import { foldersUp } from "../plan/disk.ts";

/** A package manager keeps its link to Node on the PATH through an upgrade, and moves what it leads to. */
export function lastingCommand(): string[] {
  const [node = "", ...rest] = ownCommand();
  const link = findOnPath("node", process.env);
  const leadsHere = link !== undefined && lstatSync(link).isSymbolicLink() && realPathSoFar(link) === node;
  return [leadsHere ? resolve(link) : node, ...rest];
}

export function warningsOfRepositories(files: string[]): string[] {
  return files.flatMap((file) => {
    const [repository] = [file, realPathSoFar(file)].flatMap((path) => LIVE_DISK.repositoryOf(dirname(path)) ?? []);
    return repository
      ? `${file} lies inside the repository ${repository}, where a branch could change it, and it now governs every folder. Install a copy that lies outside.`
      : [];
  });
}

/** A managed hook runs as each user, and must be out of their reach. */
export function warningsOfAccess(files: string[]): string[] {
  return files.flatMap((file) => {
    const paths = foldersUp(realPathSoFar(file)).map((path) => ({ path, stats: statSync(path) }));
    const closed = paths.find(({ stats }) => !(stats.mode & (stats.isDirectory() ? 0o001 : 0o004)));
    if (closed)
      return `other users cannot open ${closed.path}, so the hook would block all their calls. Move ${file}, or open that to them.`;
    const open = paths.find(({ stats }) => stats.uid !== 0 || stats.mode & 0o002);
    return open
      ? `someone other than root can change ${open.path}, and so what the hook does. Keep ${file} where only root can write.`
      : [];
  });
}

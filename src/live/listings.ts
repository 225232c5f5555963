// This machine's folders, for globs and searches.

import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import { errorCode, orNothing } from "../base/errors.ts";
import { addIgnoreFile, childOf, type Disk, foldersUp, type Listing } from "../plan/disk.ts";

const LARGEST_IGNORE_FILE = 256 * 1024;

/** A plan writes `C:\a` as `/c:/a`. */
const native = (path: string): string => (process.platform === "win32" ? path.replace(/^\/([a-z]:)\/?/, "$1/") : path);

/** One that cannot be read ignores nothing. */
function ignoreText(file: string): string | undefined {
  return orNothing(() => {
    const stats = statSync(native(file));
    return stats.isFile() && stats.size <= LARGEST_IGNORE_FILE ? readFileSync(native(file), "utf8") : undefined;
  });
}

function list(folder: string): Listing | null | undefined {
  let entries: Dirent[];
  try {
    entries = readdirSync(native(folder), { withFileTypes: true });
  } catch (error) {
    // What we may not look into, the agent may not either.
    return /^(ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG|EACCES|EPERM)$/.test(errorCode(error) ?? "") ? null : undefined;
  }
  const listing: Listing = { files: [], folders: [], links: [] };
  for (const entry of entries) {
    const kind = entry.isDirectory() ? listing.folders : entry.isSymbolicLink() ? listing.links : listing.files;
    kind.push(process.platform === "win32" ? entry.name.toLowerCase() : entry.name);
  }
  for (const names of [listing.files, listing.folders, listing.links]) if (names.length > 1) names.sort();
  for (const name of listing.files) addIgnoreFile(listing, name, () => ignoreText(childOf(folder, name)));
  return listing;
}

function textOf(file: string): string | undefined {
  const isFile = statSync(native(file), { throwIfNoEntry: false })?.isFile();
  return isFile ? readFileSync(native(file), "utf8") : undefined;
}

/** The path that a file of git's holds. */
function pathIn(file: string): string | undefined {
  const text = textOf(file);
  return (
    text &&
    posix.resolve(
      posix.dirname(file),
      text
        .replace(/^gitdir: /, "")
        .trim()
        .replace(/^(?=\w:)/, "/"),
    )
  );
}

function gitFolders(repository: string): { own: string; common: string } {
  const own = pathIn(childOf(repository, ".git")) ?? childOf(repository, ".git");
  return { own, common: pathIn(`${own}/commondir`) ?? own };
}

/** As for git, a worktree counts only if it and the repository name each other. */
function worktreesOf(repository: string): string[] {
  const { common } = gitFolders(repository);
  const linked = (list(`${common}/worktrees`)?.folders ?? []).flatMap((name) => {
    const dotGit = pathIn(`${common}/worktrees/${name}/gitdir`);
    return dotGit && pathIn(dotGit)?.endsWith(`/worktrees/${name}`) ? posix.dirname(dotGit) : [];
  });
  const main = posix.basename(common) === ".git" ? [posix.dirname(common)] : [];
  return [...main, ...linked].filter((checkout) => checkout !== repository);
}

function branchesOf(repository: string): string[] {
  const { own, common } = gitFolders(repository);
  const head = textOf(`${own}/HEAD`);
  const current = /^ref: refs\/heads\/(.+)/.exec(head ?? "")?.[1] ?? "HEAD";
  const main = /^ref: refs\/remotes\/origin\/(.+)/.exec(textOf(`${common}/refs/remotes/origin/HEAD`) ?? "")?.[1];
  // A repository that keeps its references in a table has this name in the file.
  return !head || current === ".invalid" ? [] : [current, ...(main ? [main] : [])];
}

export const LIVE_DISK: Disk = {
  list,
  repositoryOf: (folder) => foldersUp(folder).find((one) => existsSync(native(childOf(one, ".git")))),
  // What we may not read, git may not either.
  worktreesOf: (repository) => orNothing(() => worktreesOf(repository)),
  branchesOf: (repository) => orNothing(() => branchesOf(repository)),
};

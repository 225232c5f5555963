// What a sandbox needs to know of git: where it keeps a repository, and how to keep it away from hidden files.
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { realPath } from "../disk.ts";
import { LIVE_DISK } from "../listings.ts";
import { statOf, unlessAbsent } from "./files.ts";
import { accessAt } from "./layout.ts";
import type { Mount } from "./survey.ts";

const textIn = (file: string): string | undefined =>
  statOf(file)?.isFile() ? unlessAbsent(() => readFileSync(file, "utf8")) : undefined;

/** The path that a line of one of git's files gives. */
function pathIn(file: string, line: RegExp): string | undefined {
  const path = line.exec(textIn(file) ?? "")?.[1];
  return path && realPath(resolve(dirname(file), path));
}

/** An agent can write a `.git` file, so the folder that it names counts only if that points back. */
export function gitFolderOf(repository: string): string | undefined {
  const dotGit = join(repository, ".git");
  if (statOf(dotGit)?.isDirectory()) return dotGit;
  const named = pathIn(dotGit, /^gitdir: (.+)/);
  if (!named) return undefined;
  if (pathIn(join(named, "config"), /^\s*worktree = (.+)/m) === realPath(repository)) return named;
  const shared = dirname(dirname(named));
  const isWorktree = basename(dirname(named)) === "worktrees" && existsSync(join(shared, "HEAD"));
  return isWorktree && pathIn(join(named, "gitdir"), /^(.+)/) === realPath(dotGit) ? shared : undefined;
}

/** `git add -A` stops at a file that it cannot open. So each `info/exclude` gets a text that also lists the hidden ones. */
export function excludeLists(mounts: readonly Mount[]): Map<string, string> {
  const lists = new Map<string, string>();
  for (const { path, access } of mounts) {
    if (access !== "hidden" || accessAt(mounts, dirname(path)) !== "writable") continue;
    const repository = LIVE_DISK.repositoryOf(dirname(path));
    const gitFolder = repository && gitFolderOf(repository);
    if (!gitFolder) continue;
    const file = join(gitFolder, "info/exclude");
    // The agent can read the copy, so a link must not lead us to a file that only we can.
    if (realPath(file) !== file || accessAt(mounts, file) === "hidden") continue;
    const text = lists.get(file) ?? textIn(file);
    const pattern = relative(repository, path)
      .replace(/[\\*?[ ]/g, "\\$&")
      .replace(/[\r\n]/g, "?");
    if (text !== undefined) lists.set(file, `${text}\n/${pattern}\n`);
  }
  return lists;
}

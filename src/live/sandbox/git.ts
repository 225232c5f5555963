// What a sandbox needs to know of git: where it keeps a repository, which of its files can make it run a program, and
// how to keep it away from hidden files.
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { realPath } from "../disk.ts";
import { LIVE_DISK } from "../listings.ts";
import { FILES, statOf, textIn } from "./files.ts";
import { accessAt } from "./layout.ts";
import type { Mount } from "./survey.ts";

const GIT_FOLDER_LINE = /^gitdir: (.+)/;
const WORKTREE_LINE = /^\s*worktree = (.+)/m;
const PATH_SETTING = /(?:^|\])[ \t]*(path|hookspath)[ \t]*=[ \t]*(?:"(.+)"|([^#;\n]*[^#;\s]))/gim;

/** No link is followed, since an agent could leave a loop of them. */
const foldersIn = (folder: string): string[] =>
  ((FILES.kindOf(folder) === "folder" && FILES.list(folder)) || [])
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));

/** The path that a line of one of git's files gives. */
function pathIn(file: string, line: RegExp): string | undefined {
  const path = line.exec(textIn(file) ?? "")?.[1];
  return path && realPath(resolve(dirname(file), path));
}

/** An agent can write a `.git` file, so the folder that it names counts only if that points back. */
export function gitFolderOf(repository: string): string | undefined {
  const dotGit = join(repository, ".git");
  if (statOf(dotGit)?.isDirectory()) return dotGit;
  const named = pathIn(dotGit, GIT_FOLDER_LINE);
  if (!named) return undefined;
  if (pathIn(join(named, "config"), WORKTREE_LINE) === realPath(repository)) return named;
  const shared = dirname(dirname(named));
  const isWorktree = basename(dirname(named)) === "worktrees" && existsSync(join(shared, "HEAD"));
  return isWorktree && pathIn(join(named, "gitdir"), /^(.+)/) === realPath(dotGit) ? shared : undefined;
}

/** A git folder, and those of its worktrees and submodules. A submodule's name can have slashes in it. */
function gitFoldersFrom(folder: string): string[] {
  if (!statOf(join(folder, "HEAD"))) return foldersIn(folder).flatMap(gitFoldersFrom);
  return [folder, ...["modules", "worktrees"].flatMap((name) => foldersIn(join(folder, name))).flatMap(gitFoldersFrom)];
}

/** These config files, those that they include, and the folders that they name for hooks. */
function withNamedPaths(configs: string[], checkout: string, home: string): string[] {
  const files = new Set(configs);
  const hooks: string[] = [];
  for (const file of files) {
    for (const [, key = "", quoted, plain = ""] of (textIn(realPath(file)) ?? "").matchAll(PATH_SETTING)) {
      const path = (quoted ?? plain).replace(/^~(?=\/)/, () => home);
      if (key.toLowerCase() === "path") files.add(resolve(realPath(dirname(file)), path));
      else hooks.push(resolve(checkout, path));
    }
  }
  return [...files, ...hooks];
}

/** Whoever can write one of these can have the next `git status` or `git commit` run a program. Some may not exist. */
export function gitSettingsOf(checkout: string, home: string, { XDG_CONFIG_HOME }: NodeJS.ProcessEnv): string[] {
  const dotGit = join(checkout, ".git");
  const own = pathIn(realPath(dotGit), GIT_FOLDER_LINE) ?? dotGit;
  if (!statOf(join(own, "HEAD"))) return [];
  const shared = pathIn(join(own, "commondir"), /^(.+)/) ?? own;
  const configsOf = (folder: string): string[] => {
    const config = join(pathIn(join(folder, "commondir"), /^(.+)/) ?? folder, "config");
    return [config, ...(/worktreeconfig/i.test(textIn(config) ?? "") ? [join(folder, "config.worktree")] : [])];
  };
  const kept = (statOf(join(shared, "HEAD")) ? gitFoldersFrom(shared) : []).flatMap((folder) => [
    ...configsOf(folder),
    join(folder, "commondir"),
    join(folder, basename(dirname(folder)) === "worktrees" ? "gitdir" : "hooks"),
  ]);
  const personal = [join(home, ".gitconfig"), join(XDG_CONFIG_HOME || join(home, ".config"), "git/config")];
  const named = withNamedPaths([...personal, ...configsOf(own)], checkout, home);
  return [...(own === dotGit ? [] : [dotGit]), ...kept, ...named];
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

// This machine, as a sandbox's layout needs to know it.
import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Launch } from "../../agents/dialect.ts";
import type { AgentState } from "../../agents/integration.ts";
import { findOnPath } from "../../agents/recognise.ts";
import { errorCode, InputError } from "../../base/errors.ts";
import { defaultAuditLog, ownCommand } from "../../base/own-files.ts";
import { absolute } from "../../model/place.ts";
import { type Context, siteOf } from "../../plan/context.ts";
import { realPath } from "../disk.ts";
import type { Surroundings } from "./layout.ts";
import type { Files, Kind } from "./survey.ts";

/** What is gone, or closed to us, is nothing. */
export function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EISDIR|ELOOP|EACCES|EPERM)$/.test(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

export const statOf = (path: string): Stats | undefined =>
  unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));

function kindOf(entry: Dirent | Stats): Kind {
  if (entry.isSymbolicLink()) return "link";
  return entry.isDirectory() ? "folder" : "file";
}

export const FILES: Files = {
  list: (folder) =>
    unlessAbsent(() => readdirSync(folder, { withFileTypes: true }))?.map((entry) => ({
      name: entry.name,
      kind: kindOf(entry),
    })),
  kindOf(path) {
    const stats = statOf(path);
    return stats && kindOf(stats);
  },
  readLink: (link) => unlessAbsent(() => readlinkSync(link)) ?? link,
  realPath,
};

/** The path that a line of one of git's files gives. */
function pathIn(file: string, line: RegExp): string | undefined {
  const text = statOf(file)?.isFile() ? unlessAbsent(() => readFileSync(file, "utf8")) : undefined;
  const path = line.exec(text ?? "")?.[1];
  return path && realPath(resolve(dirname(file), path));
}

/** An agent can write a `.git` file, so the folder that it names counts only if that points back. */
function gitFolderOf(repository: string): string | undefined {
  const dotGit = join(repository, ".git");
  if (FILES.kindOf(dotGit) === "folder") return dotGit;
  const named = pathIn(dotGit, /^gitdir: (.+)/);
  if (!named) return undefined;
  if (pathIn(join(named, "config"), /^\s*worktree = (.+)/m) === realPath(repository)) return named;
  const shared = dirname(dirname(named));
  const isWorktree = basename(dirname(named)) === "worktrees" && existsSync(join(shared, "HEAD"));
  return isWorktree && pathIn(join(named, "gitdir"), /^(.+)/) === realPath(dotGit) ? shared : undefined;
}

function programsOf({ argv, environment }: Launch): string[] {
  const [node = "", main = ""] = ownCommand();
  const named = argv.flatMap((word) => findOnPath(word, environment) ?? []).map((file) => realPath(resolve(file)));
  const files = [node, ...named.filter((file) => FILES.kindOf(file) === "file")];
  const withPackages = [...files, resolve(main, "../../..")].map((path) =>
    path.replace(/(?<=\/node_modules)\/.*/s, ""),
  );
  return [
    ...withPackages,
    ...(environment.PATH ?? "")
      .split(delimiter)
      .filter(isAbsolute)
      .map((folder) => realPath(folder)),
  ];
}

/** `context.protectedPaths` are guarded too. */
export function surroundingsOf(context: Context, launch: Launch, agents: readonly AgentState[]): Surroundings {
  const site = siteOf(context);
  const folders = [site.workspace, ...(context.roots ?? []).map((root) => absolute(root, site))];
  if (folders.some((folder) => realPath(folder) === "/"))
    throw new InputError("the workspace is the whole disk. Start the agent in a project's own folder.");
  const repository = context.disk?.repositoryOf(site.workspace);
  const gitFolder = repository && gitFolderOf(repository);
  const settings = agents.flatMap((agent) => agent.settings);
  return {
    site,
    folders,
    git: gitFolder ? { folder: gitFolder, knownAs: join(repository, ".git") } : undefined,
    temporary: resolve(tmpdir()),
    state: agents.flatMap((agent) => agent.folders).map((folder) => resolve(folder)),
    programs: programsOf(launch),
    guarded: [...(context.protectedPaths ?? []), dirname(defaultAuditLog()), ...settings].map((path) => resolve(path)),
  };
}

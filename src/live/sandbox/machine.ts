// This machine, as a sandbox's layout needs to know it.

import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { AgentState } from "../../agents/agent.ts";
import type { Launch } from "../../agents/dialect.ts";
import { siteOf } from "../../agents/planning.ts";
import { InputError } from "../../base/errors.ts";
import { findOnPath } from "../../base/folders.ts";
import { defaultAuditLog, ownCommand } from "../../base/own-files.ts";
import { absolute, isWithin } from "../../model/place.ts";
import type { Context } from "../../plan/context.ts";
import { realPath } from "../disk.ts";
import { FILES } from "./files.ts";
import { gitFolderOf, gitSettingsOf } from "./git.ts";
import type { Host } from "./layout.ts";

const ownPackage = (): string => resolve(ownCommand()[1] ?? "", "../../..");

function programsOf({ argv, environment }: Launch): string[] {
  const named = argv.flatMap((word) => findOnPath(word, environment) ?? []).map((file) => realPath(resolve(file)));
  const files = [process.execPath, ...named.filter((file) => FILES.kindOf(file) === "file")];
  const withPackages = [...files, ownPackage()].map((path) => path.replace(/(?<=\/node_modules)\/.*/s, ""));
  return [
    ...withPackages,
    ...(environment.PATH ?? "")
      .split(delimiter)
      .filter(isAbsolute)
      .map((folder) => realPath(folder)),
  ];
}

/** `context.protectedPaths` are guarded too. */
export function surroundingsOf(context: Context, launch: Launch, agents: readonly AgentState[]): Host {
  const site = siteOf(context);
  const folders = [site.workspace, ...(context.roots ?? []).map((root) => absolute(root, site))];
  if (folders.some((folder) => realPath(folder) === "/"))
    throw new InputError("the workspace is the whole disk. Start the agent in a project's own folder.");
  const repository = context.disk?.repositoryOf(site.workspace);
  const gitFolder = repository && gitFolderOf(repository);
  const twins = site.worktrees
    .filter((checkout) => !isWithin(site.home, checkout))
    .flatMap((checkout) => [checkout, join(checkout, relative(site.repository, site.workspace))]);
  const settings = agents.flatMap((agent) => agent.settings);
  const temporary = resolve(tmpdir());
  // An agent could have left such a link, to have its target made writable at the next start.
  const mayBePlanted = (path: string): boolean =>
    FILES.kindOf(path) === "link" &&
    ([temporary, "/tmp"].includes(dirname(path)) || folders.some((folder) => isWithin(path, folder)));
  // acp-fx may be installed in the project, and its code runs outside the sandbox.
  const ours = [...(context.protectedPaths ?? []), dirname(defaultAuditLog()), ownPackage()];
  return {
    site,
    folders,
    git: gitFolder ? { folder: gitFolder, knownAs: join(repository, ".git") } : undefined,
    twins: [...new Set(twins)],
    gitSettingsOf: (checkout) => gitSettingsOf(checkout, site.home, launch.environment),
    temporary,
    state: agents
      .flatMap((agent) => agent.folders)
      .map((folder) => resolve(folder))
      .filter((folder) => !mayBePlanted(folder)),
    programs: programsOf(launch),
    guarded: [...ours, ...settings].map((path) => resolve(path)),
  };
}

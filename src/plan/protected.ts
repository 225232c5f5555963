// Files that govern or witness a session. An allow in an agent's own settings, or a hook, can end its requests.

import { posix } from "node:path";
import { remembered } from "../base/bounded.ts";
import { flatMap } from "../base/flat-map.ts";
import type { PathEffect } from "../model/call.ts";
import type { AgentFiles } from "../model/place.ts";
import { absolute, isWithin, type Place } from "../model/place.ts";
import { plain } from "../pattern/alphabet.ts";
import { compile, matches, withWildcards } from "../pattern/pattern.ts";
import { baseName } from "../programs/_words.ts";
import type { Site } from "./context.ts";
import { foldersUp } from "./disk.ts";

/** All agents' files together. */
export interface KnownFiles {
  settings: string[];
  generated: string[];
  /** What is loaded from any folder, each with a slash on both sides. */
  anywhere: string[];
  /** The names of the folders that hold settings. A link could take the place of one. */
  holders: Set<string>;
  /** The folders that hold worktrees, each with a slash on both sides. */
  worktrees: string[];
  /** Matches what is in a folder of plans, memory or saved output. The home folder is written `~`. */
  scratch: RegExp;
}

export function joinFiles(all: readonly AgentFiles[]): KnownFiles {
  const written = flatMap(all, ({ settings }) => settings);
  const settings = [".acp", ...written.map((path) => path.replace("**/", ""))];
  const scratch = flatMap(all, (files) => files.scratch ?? []);
  return {
    settings,
    generated: flatMap(all, ({ generated = [] }) => generated),
    scratch: new RegExp(`^(${scratch.join("|").replaceAll(".", "\\.").replaceAll("*", "[^/]*")})(/|$)`),
    anywhere: flatMap(written, (path) => (path.startsWith("**/") ? `${path.slice(2)}/` : [])),
    holders: new Set(flatMap(settings, (path) => /^\.(?!config\/)[^/]+(?=\/)/.exec(path) ?? [])),
    worktrees: flatMap(all, ({ worktrees }) => (worktrees ? `/${worktrees}/` : [])),
  };
}

/** In the home folder, the workspace and these others. */
export function settingsIn(site: Place & Pick<Site, "known">, roots: readonly string[]): string[] {
  return [site.home, site.workspace, ...roots].flatMap((root) =>
    site.known.settings.map((path) => absolute(path, site, root)),
  );
}

export function protectedPathsIn(
  site: Place & Pick<Site, "known">,
  roots: readonly string[],
  given: readonly string[],
): Set<string> {
  const paths = [
    // Agents look for a project's settings in the folders above it too.
    ...settingsIn(site, [...roots, ...foldersUp(site.workspace)]),
    ...[site.home, site.workspace].flatMap((root) => site.known.generated.map((path) => absolute(path, site, root))),
    ...given.map((path) => absolute(path, site)),
  ];
  return new Set(paths.map((path) => path.toLowerCase()));
}

/** `isSure` that the path is written, as opposed to only named. */
export function changesProtected(written: string, effect: PathEffect, isSure: boolean, site: Site): boolean {
  if (effect === "look" || effect === "read") return false;
  const path = written.toLowerCase();
  const reachesBeneath = effect !== "write" || (isSure && site.known.holders.has(posix.basename(path)));
  const all = site.allProtected();
  const asFolder = `${path}/`;
  return (
    foldersUp(path).some((folder) => all.has(folder)) ||
    site.known.anywhere.some((folder) => asFolder.includes(folder)) ||
    (reachesBeneath && [...all].some((one) => isWithin(one, path)))
  );
}

const baseNames = new WeakMap<ReadonlySet<string>, string[]>();

/** Whether one of these globs for a file's name matches a protected path's. */
export function namesProtected(globs: readonly string[], site: Site): boolean {
  const pattern = compile(globs.map((glob) => withWildcards(plain(glob.toLowerCase()))));
  const names = remembered(baseNames, site.allProtected(), (paths) => [...new Set(Array.from(paths, baseName))]);
  return names.some((name) => matches(pattern, plain(name)));
}

/** Whether it is an agent's plan, memory or saved output. */
export function isAgentsOwn(path: string, { home, known }: Site): boolean {
  const isAtHome = home !== "/" && isWithin(path, home);
  return known.scratch.test(isAtHome ? `~${path.slice(home.length)}` : path.replace(/^\/private/, ""));
}

// The one place where a verdict depends on the machine. What it finds goes into the recording.

import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { posix, resolve } from "node:path";
import { siteOf } from "../agents/planning.ts";
import { AGENTS } from "../agents/registry.ts";
import { remembered } from "../base/bounded.ts";
import { orNothing } from "../base/errors.ts";
import { isWithin } from "../model/place.ts";
import type { Context } from "../plan/context.ts";
import { settingsIn } from "../plan/protected.ts";
import { LIVE_DISK } from "./listings.ts";

const MAX_LINKS = 40;
/** Where letter case can differ from the disk's without any link. */
const IGNORES_CASE = process.platform !== "linux";

/** As `realpath`, but for a path whose end, or whose link's target, does not exist yet. */
export function realPath(path: string, from = "/"): string {
  const todo = path.split("/").reverse();
  const missing: string[] = [];
  let found = from;
  let links = 0;
  for (let name = todo.pop(); name !== undefined; name = todo.pop()) {
    if (name === "" || name === ".") continue;
    if (name === ".." && missing.pop() !== undefined) continue;
    const next = name === ".." ? posix.dirname(found) : `${found === "/" ? "" : found}/${name}`;
    const entry = missing.length > 0 ? undefined : lookAt(next);
    if (entry === "link" && ++links <= MAX_LINKS) {
      const target = readlinkSync(next);
      if (target.startsWith("/")) found = "/";
      todo.push(...target.split("/").reverse());
    } else if (entry === "present") found = next;
    else missing.push(name);
  }
  return posix.join(IGNORES_CASE ? realpathSync.native(found) : found, missing.join("/"));
}

function lookAt(path: string): "link" | "present" | undefined {
  const entry = orNothing(() => lstatSync(path, { throwIfNoEntry: false }));
  return entry && (entry.isSymbolicLink() ? "link" : "present");
}

function resolveOnWindows(path: string): string | undefined {
  const native = resolve(path.replace(/^\/(?=[a-z]:)/, ""));
  const real = realpathSync.native(native);
  return real.toLowerCase() === native.toLowerCase() ? undefined : real;
}

/** The workspace or the home folder, which may itself be behind a link. */
interface Root {
  given: string;
  real: string;
}

function resolveOnDisk(path: string, roots: Root[]): string | undefined {
  const written = posix.normalize(path).replace(/(?<=.)\/$/, "");
  // These name the reader's own descriptors, which are not the agent's.
  if (/^\/(dev|proc)\//.test(written)) return undefined;
  if (process.platform === "win32") return resolveOnWindows(path);
  const start = roots.find(({ given }) => isWithin(path, given));
  const real = start ? realPath(path.slice(start.given.length), start.real) : realPath(path);
  if (real === written) return undefined;
  // Rules name the roots as they were given.
  const root = roots.find((candidate) => isWithin(real, candidate.real));
  const spelled = root ? posix.join(root.given, real.slice(root.real.length)) : real;
  return spelled === written ? undefined : spelled;
}

/** This machine, as the place where calls are made. */
export function liveContext(workspace: string, protectedFiles: readonly string[], home = homedir()): Context {
  const roots = new Map<string, Root>();
  const rootOf = (given: string): Root =>
    remembered(roots, given, () => ({ given, real: process.platform === "win32" ? given : realPath(given) }));
  const onDisk = (path: string, root: string): string | undefined =>
    orNothing(() => resolveOnDisk(path, [rootOf(root), rootOf(home)]));
  const withTargets = (paths: readonly string[]): string[] =>
    paths.map((path) => resolve(path)).flatMap((path) => [path, onDisk(path, workspace) ?? path]);
  // The engine knows where agents usually keep their settings, but not where a variable or a link has moved them.
  const usual = new Set(settingsIn(siteOf({ workspace, home }), []));
  const settings = AGENTS.flatMap(({ state }) => state({ home, environment: process.env }).settings);
  const moved = withTargets(settings).filter((path) => !usual.has(path));
  return {
    workspace,
    home,
    flavour: process.platform === "win32" ? "windows" : "posix",
    protectedPaths: [...new Set([...withTargets(protectedFiles), ...moved])],
    resolve: onDisk,
    disk: LIVE_DISK,
  };
}

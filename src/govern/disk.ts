// The one place where a verdict depends on the machine. What it finds goes into the recording.
import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { posix, resolve } from "node:path";
import type { Context } from "../policy/parts.ts";
import { isWithin } from "../policy/paths.ts";

const MAX_LINKS = 40;
/** Where letter case can differ from the disk's without any link. */
const IGNORES_CASE = process.platform !== "linux";

/** As `realpath`, but for a path whose end, or whose link's target, does not exist yet. */
function realPath(path: string): string {
  const todo = path.split("/").reverse();
  const missing: string[] = [];
  let found = "/";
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
  try {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    return entry && (entry.isSymbolicLink() ? "link" : "present");
  } catch {
    return undefined;
  }
}

function resolveOnWindows(path: string): string | undefined {
  const native = resolve(path.replace(/^\/(?=[a-z]:)/, ""));
  const real = realpathSync.native(native);
  return real.toLowerCase() === native.toLowerCase() ? undefined : real;
}

function resolveOnDisk(path: string, roots: string[]): string | undefined {
  // These name the reader's own descriptors, which are not the agent's.
  if (/^\/(dev|proc)\//.test(posix.normalize(path))) return undefined;
  if (process.platform === "win32") return resolveOnWindows(path);
  const real = realPath(path);
  const written = posix.normalize(path).replace(/(?<=.)\/$/, "");
  if (real === written) return undefined;
  // The workspace or the home folder may itself be behind a link. Rules name them as they were given.
  const root = roots
    .map((given) => ({ given, real: realPath(given) }))
    .find((candidate) => isWithin(real, candidate.real));
  const spelled = root ? posix.join(root.given, real.slice(root.real.length)) : real;
  return spelled === written ? undefined : spelled;
}

/** This machine, as the place where calls are made. */
export function liveContext(workspace: string, protectedFiles: readonly string[], home = homedir()): Context {
  const onDisk = (path: string, root: string): string | undefined => {
    try {
      return resolveOnDisk(path, [root, home]);
    } catch {
      return undefined;
    }
  };
  const written = protectedFiles.map((file) => resolve(file));
  return {
    workspace,
    home,
    flavour: process.platform === "win32" ? "windows" : "posix",
    protectedPaths: [...new Set(written.flatMap((path) => [path, onDisk(path, workspace) ?? path]))],
    resolve: onDisk,
  };
}

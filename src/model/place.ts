import { posix } from "node:path";

export type PathFlavour = "posix" | "windows";

/** Where a call is made. Nothing here is read from the machine, so a verdict is the same on any. */
export interface Place {
  workspace: string;
  home: string;
  flavour?: PathFlavour;
}

/** For calls that are written down with no place of their own. */
export const NEUTRAL_PLACE: Place = { workspace: "/workspace", home: "/home/user" };

export const flavourOf = (path: string): PathFlavour => (/^([A-Za-z]:[\\/]|\\\\)/.test(path) ? "windows" : "posix");

/** Windows paths are compared in one spelling: `C:\Code` is `/c:/code`. */
export function unify(path: string, { flavour }: Place): string {
  const text = /[^\0-\x7f]/.test(path) ? path.normalize("NFC") : path;
  return flavour === "windows"
    ? text
        .replaceAll("\\", "/")
        .replace(/^(?=[a-z]:)/i, "/")
        .toLowerCase()
    : text;
}

export function isRelative(path: string, place: Place): boolean {
  return !/^(\/|~(\/|$))/.test(unify(path, place));
}

/** The absolute path as the system would be handed it: `..` is kept, since a symbolic link changes its meaning. */
export function anchor(path: string, place: Place, base = place.workspace): string {
  const text = unify(path, place);
  if (text === "~" || text.startsWith("~/")) return unify(place.home, place) + text.slice(1);
  return text.startsWith("/") ? text : `${unify(base, place)}/${text}`;
}

export function absolute(path: string, place: Place, base?: string): string {
  const anchored = anchor(path, place, base);
  const normal = /\/(\/|\.\.?(\/|$))/.test(anchored) ? posix.normalize(anchored) : anchored;
  return normal.length > 1 && normal.endsWith("/") ? normal.slice(0, -1) : normal;
}

export function isWithin(path: string, folder: string): boolean {
  const endsAtName = path.length === folder.length || path[folder.length] === "/" || folder === "/";
  return endsAtName && path.startsWith(folder);
}

/** What rules are matched against: relative to the workspace inside it, absolute outside. */
export function subjectOfPath(absolutePath: string, workspace: string): string {
  if (!isWithin(absolutePath, workspace)) return absolutePath;
  return absolutePath.slice(workspace === "/" ? 1 : workspace.length + 1) || ".";
}

export function normalisePlace(place: Place): Place {
  return {
    workspace: absolute(place.workspace, place, "/"),
    home: absolute(place.home, place, "/"),
    flavour: place.flavour,
  };
}

/** Windows takes `\\?\C:\a`, `C:\a.` and `C:\a::$DATA` for `C:\a`, and Git Bash `/c/a` too. */
export function withoutWindowsSpellings(path: string): string {
  return path
    .replaceAll("\\", "/")
    .replace(/^\/\/[?.]\/unc\//i, "//")
    .replace(/^(?:\/\/[?.]|\/\?\?)\//, "")
    .replace(/^(?:\/cygdrive|\/mnt|\/\/(?:localhost|127\.0\.0\.1))?\/([a-z])\$?(?=\/|$)/i, "$1:")
    .replace(/(?<=[^/]{2}|\/[^/]):[^/]*/g, "")
    .replace(/(?<=[^/. ])[. ]+(?=\/|$)/g, "");
}

/** Where an agent keeps things. A path starts at the home folder or at a project, unless it is absolute. */
export interface AgentFiles {
  /** What it loads as settings or code. One that starts with `**` is loaded from any folder that it comes to work in. */
  settings: string[];
  /** Code that it writes itself and runs later. No call may change it, but a sandbox cannot guard it. */
  generated?: string[];
  /** The folders of its plans, memory and saved output. A name may end in `*`. */
  scratch?: string[];
  /** The folder that holds the worktrees that it makes. */
  worktrees?: string;
}

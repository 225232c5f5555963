// A path's text says where the home folder and the workspace end, by marks on its slashes. So a pattern means the same
// in every place, and comparing two patterns covers them all. `~/shop/a`, with `~/shop` open, is `/home/dev⌂shop▸a/`.

import { posix } from "node:path";
import type { Tree } from "../model/call.ts";
import { absolute, isWithin, type Place, subjectOfPath, unify } from "../model/place.ts";
import { SECRET_FILES } from "../model/secret-files.ts";
import {
  AFTER,
  anyExcept,
  LIST_MARKS,
  ONE,
  oneExcept,
  oneOf,
  PLAIN_STAR,
  plain,
  SLASHES,
  STAR,
  slashesAfter,
} from "./alphabet.ts";
import { compile, hasWildcard, type Pattern, type Shape, sequence, spellOut, withWildcards } from "./pattern.ts";

const SLASH = oneOf(SLASHES.join(""));
const NOT_SLASH = oneExcept(SLASHES.join(""));
const HOME = oneOf(slashesAfter(AFTER.home));
const WORKSPACE = oneOf(slashesAfter(AFTER.workspace));
const TARGET = oneOf(slashesAfter(AFTER.target));
const NAME = anyExcept(SLASHES.join(""));
const NOT_DOT = oneExcept(`.${SLASHES.join("")}`);
const ANY_FOLDERS = anyExcept(LIST_MARKS);

/** What stands for `*`, `?` and `/` from a pattern's first wildcard on, where they must not cross these marks. */
function wildcardsAvoiding(folders: number): { star: string; one: string; slash: string } {
  const avoided = slashesAfter(folders);
  const slash = oneOf(SLASHES.filter((one) => !avoided.includes(one)).join(""));
  return { star: anyExcept(avoided + LIST_MARKS), one: oneExcept(avoided + LIST_MARKS), slash };
}

/** No wildcard enters the workspace. That is why `/*` means "anywhere outside". */
const USUAL = wildcardsAvoiding(AFTER.workspace);
const ANCHORED = wildcardsAvoiding(AFTER.workspace | AFTER.target);

/** What normalising takes out of a path, and marks that cannot be. */
export const NEVER_A_PATH: Pattern[] = [
  compile([NOT_SLASH + STAR, STAR + NOT_SLASH, SLASH, STAR + WORKSPACE]),
  compile([ONE + STAR + SLASH + SLASH + STAR, SLASH + SLASH + ONE + STAR, `${STAR + SLASH}..${SLASH + STAR}`]),
  compile([
    `${STAR + USUAL.slash}.${SLASH + STAR}`,
    `${STAR + SLASH}.${SLASH + ONE + STAR}`,
    `${STAR + SLASH}.${HOME}`,
  ]),
  compile([HOME, WORKSPACE, TARGET].map((mark) => STAR + mark + STAR + mark + STAR)),
];
export const HAS_NO_TARGET = compile([anyExcept(slashesAfter(AFTER.target))]);
/** Possible, but not where anyone would look first: a workspace at the root, or a home folder right beneath it. */
export const IN_ODD_PLACE = compile([WORKSPACE + STAR, HOME + STAR, SLASH + NAME + HOME + STAR]);

function markEndOf(folder: string | undefined, says: number, path: string, marked: string): string {
  if (folder === undefined || !isWithin(path, folder)) return marked;
  const at = folder === "/" ? 0 : folder.length;
  return marked.slice(0, at) + SLASHES[SLASHES.indexOf(marked.charAt(at)) | says] + marked.slice(at + 1);
}

/** An absolute, normal path with a slash at its end. */
export function markFolder(path: string, { home, workspace }: Place, target?: string): string {
  const withHome = markEndOf(home, AFTER.home, path, path === "/" ? path : `${plain(path)}/`);
  return markEndOf(target, AFTER.target, path, markEndOf(workspace, AFTER.workspace, path, withHome));
}

export function markPath(path: string, place: Place): string {
  return markFolder(path, place) + (path === place.workspace ? "./" : path === "/" ? "/" : "");
}

/** Every path beneath a folder that a tree could hold, with that folder marked as the target. */
export function pathsBeneath(folder: string, place: Place, { include, skipsHidden }: Tree): Shape {
  const deepest = [folder, place.workspace, place.home].filter((path) => isWithin(path, folder));
  const names = include?.length ? include.map((glob) => withWildcards(plain(glob), NAME, NOT_SLASH)) : undefined;
  const ends = names?.flatMap((name) => [name, `${PLAIN_STAR}/${name}`]) ?? [(skipsHidden ? NOT_DOT : "") + PLAIN_STAR];
  return sequence(
    [...new Set(deepest)].map((path) => markFolder(path, place, folder)),
    ends,
    "/",
  );
}

/** Every path, in any place, that ends so. */
export const pathsEndingIn = (ending: string): Shape => [ANY_FOLDERS + plain(ending).replaceAll("/", SLASH) + SLASH];

/** Every path that an absolute glob matches. */
export function pathsMatching(glob: string, place: Place): Shape {
  return [markPath(glob, place).replaceAll("**", PLAIN_STAR).replaceAll("*", NAME).replaceAll("?", NOT_SLASH)];
}

/** Every path, as it is marked in one place. */
export function pathsIn(place: Place): Shape {
  return ["/", place.workspace, place.home].flatMap((path) => markFolder(path, place) + PLAIN_STAR);
}

/** A marked text taken apart again. A folder that it does not pass through is absent. */
export function unmarkPath(text: string): { path: string; home?: string; workspace?: string; target?: string } {
  const says = text.split("").map((character) => SLASHES.indexOf(character));
  const bare = text.replace(/./gs, (character, at) => (says[at] === -1 ? character : "/"));
  const upTo = (mark: number): string | undefined => {
    const at = says.findIndex((folders) => folders > 0 && folders & mark);
    return at === -1 ? undefined : bare.slice(0, at) || "/";
  };
  return {
    path: posix.resolve(bare),
    home: upTo(AFTER.home),
    workspace: upTo(AFTER.workspace),
    target: upTo(AFTER.target),
  };
}

/** `..` at its start: what it means depends on the names above the workspace or the home folder. */
export const climbs = (written: string, place: Place): boolean =>
  /^\.\.(\/|$)/.test(posix.normalize(unify(written, place).replace(/^~\/+/, "")));

/** Normalised, and still relative, or starting with `~/` or `/`. */
function normalise(written: string, place: Place): string {
  if (climbs(written, place)) return absolute(written, place);
  const [, home = "", rest = ""] = /^(~(?:\/+|$))?(.*)$/s.exec(unify(written, place)) ?? [];
  const normal = posix.normalize(rest).replace(/(?<=.)\/$/, "");
  if (home) return normal === "." ? "~" : `~/${normal}`;
  return normal.startsWith("~") ? `./${normal}` : normal;
}

/** The literal start of a path or a pattern, as far as the slash after it. */
function anchorStart(start: string): string {
  const slashed = start.replaceAll("/", SLASH);
  if (start.startsWith("~/")) return ANY_FOLDERS + HOME + slashed.slice(2);
  return start.startsWith("/") ? slashed : USUAL.star + WORKSPACE + slashed.replace(`.${SLASH}~`, "~");
}

/** One folder or file, as `markFolder` gives it. */
export function folderShape(written: string, place: Place): string {
  const path = plain(normalise(written, place));
  return anchorStart(path === "." ? "" : path === "/" ? path : `${path}/`);
}

export interface PathSyntax {
  /** A relative pattern also matches outside the workspace, as far as its wildcards can. */
  reachesOutside: boolean;
  /** It matches only where the target lies within its literal start. */
  isAnchored?: boolean;
  isLowerCase?: boolean;
}

export function pathShape(
  written: string,
  place: Place,
  { reachesOutside, isAnchored, isLowerCase }: PathSyntax,
): Shape {
  const { star, one, slash } = isAnchored ? ANCHORED : USUAL;
  let normal = normalise(written, place);
  if (!reachesOutside && climbs(written, place) && !written.startsWith("~")) {
    normal = subjectOfPath(normal, place.workspace);
    if (normal.startsWith("/")) return [];
  }
  return spellOut(isLowerCase ? normal.toLowerCase() : normal).flatMap((form) => {
    const isRelative = !/^[/~]/.test(form);
    if (form === "/") return [SLASH + SLASH, `${SLASH}.${SLASH}`];
    if (!hasWildcard(form)) return (isRelative ? [""] : ["", `.${SLASH}`]).map((end) => anchorStart(`${form}/`) + end);
    const at = form.search(/[*?]/);
    const rest = withWildcards(`${form.slice(at)}/`, star, one).replaceAll("/", slash);
    return [anchorStart(form.slice(0, at)) + rest, ...(at === 0 && reachesOutside ? [rest] : [])];
  });
}

/** Together they match every path that `@secrets` does, and its templates too. */
export const secretPatterns = (place: Place, isLowerCase = false): Pattern[] =>
  SECRET_FILES.map((written) => compile(pathShape(written, place, { reachesOutside: true, isLowerCase })));

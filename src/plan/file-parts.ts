// The parts for the files that a tool or a command uses.

import { posix } from "node:path";
import { flatMap } from "../base/flat-map.ts";
import type { PathEffect, Tree } from "../model/call.ts";
import { absolute, isRelative } from "../model/place.ts";
import { isPipe } from "../programs/_options.ts";
import type { Access, FileUse } from "../programs/_record.ts";
import { HOLE, type Word } from "../programs/_words.ts";
import { type Location, locate, type Site } from "./context.ts";
import type { PathPart, Unseen } from "./parts.ts";
import { FREE_TARGETS } from "./shell/names.ts";
import { filesBeneath } from "./tree-walk.ts";

export const MAX_PATH_LENGTH = 4096;
export const TOO_LONG = `the path is over the limit of ${MAX_PATH_LENGTH} characters`;

const AS_PART: Record<Access, { category: string; effect: PathEffect }> = {
  list: { category: "list", effect: "look" },
  read: { category: "read", effect: "read" },
  write: { category: "edit", effect: "write" },
  delete: { category: "delete_file", effect: "remove" },
  move: { category: "rename_file", effect: "move" },
};

/** A search is judged on the files that it finds. Whatever takes a whole folder is judged on the denies beneath it. */
export function goThrough(
  locations: readonly Location[],
  effect: PathEffect,
  tree: Tree,
  site: Site,
): Pick<PathPart, "beneath" | "unseen"> {
  const { access } = site;
  if (effect === "look") return {};
  if (!access || (effect !== "read" && !tree.include)) return { beneath: { tree } };
  const follow = (link: string): string => locate(link, site)[1]?.absolute ?? link;
  const found: string[][] = [];
  for (const { absolute: folder } of locations) {
    const files = filesBeneath(folder, tree, access, follow);
    if (files === "unknown") return { beneath: { tree } };
    if (files === "too many") return { beneath: { tree }, unseen: [{ type: "too many", folder, tree }] };
    found.push(files);
  }
  return { beneath: { found: found.flat() } };
}

/** What a computed path is sure to end with. */
function endingOf({ template, splits }: Word): string {
  const known = splits ? "" : template.includes(HOLE) ? template.slice(template.lastIndexOf(HOLE) + 1) : `/${template}`;
  // What comes before a `.`, a `..` or an empty name may not be in the normal path at all.
  const names = known.split("/");
  const last = names.findLastIndex((name, index) => /^\.{1,2}$/.test(name) || (name === "" && index > 0));
  return last === -1 ? known : ["", ...names.slice(last + 1)].join("/");
}

/** With no disk, a glob is tried as it stands and without its stars. */
function guessesAt({ path, isGlob }: Word): string[] {
  const bare = path.replaceAll("*", "");
  return isGlob && bare !== path && /[^/.]$/.test(bare) ? [path, bare] : [path];
}

function unseenOf(word: Word, access: Access, bases: readonly string[] | undefined, site: Site): Unseen[] {
  if (access === "list") return [];
  if (!bases || (word.computed && !word.isGlob)) return [{ type: "computed", ending: endingOf(word) }];
  const couldBeHidden = word.isGlob && /(^|\/)\.[^/]*[*?]/.test(word.path);
  return couldBeHidden ? bases.map((base) => ({ type: "glob", glob: absolute(word.path, site, base) })) : [];
}

function isFolder({ word, receives = [] }: FileUse, { absolute: path }: Location, site: Site): boolean {
  const listing = site.access?.disk.list(path);
  return (
    Boolean(listing) ||
    receives.length > 1 ||
    (listing === undefined && !/[^/.]\.\w+$/.test(word.path)) ||
    word.path.endsWith("/")
  );
}

/** `cp a b dir` writes `dir/a` and `dir/b`, and all that is beneath them. */
function receivedBy(use: FileUse, part: PathPart, site: Site): PathPart[] {
  const folders = part.locations.filter((location) => isFolder(use, location, site));
  return (folders.length > 0 ? (use.receives ?? []) : []).flatMap((source): PathPart[] => {
    const name = posix.basename(source.path);
    if (source.computed && !source.isGlob) return [{ ...part, beneath: { tree: {} } }];
    const locations = /^\.{0,2}$/.test(name)
      ? []
      : flatMap(folders, (folder) => locate(`./${name}`, site, folder.absolute));
    return locations[0]
      ? [{ ...part, subject: locations[0].subject, locations, beneath: { tree: {} }, unseen: [] }]
      : [];
  });
}

/** `directories` are those that the command could be in: the likeliest, and all of them if they are known. */
export function operandParts(
  use: FileUse,
  directories: { likeliest: string; all?: readonly string[] },
  site: Site,
): PathPart[] {
  const { word, access, tree } = use;
  if (word.standsFor) {
    // A folder can match `-name` too, and then all that is in it is gone through.
    const narrowed = (found: Tree = {}): Tree => (tree ? { ...found, include: undefined } : found);
    return flatMap(word.standsFor, (start) =>
      operandParts({ word: start.word, access, tree: narrowed(start.tree) }, directories, site),
    );
  }
  if (isPipe(word) || word.path === "" || (word.matchesNothing && access !== "write")) return [];
  const bases = isRelative(word.path, site) ? directories.all : ["/"];
  const paths = guessesAt(word).map((path) => path.slice(0, MAX_PATH_LENGTH));
  const locations = (bases ?? [directories.likeliest]).flatMap((base) =>
    flatMap(paths, (path) => locate(path, site, base)),
  );
  if (!word.computed && locations.every((location) => FREE_TARGETS.has(location.absolute))) return [];

  const { category, effect } = AS_PART[access];
  const through = tree ? goThrough(locations, effect, tree, site) : {};
  const unseen = unseenOf(word, access, bases, site).flatMap((one): Unseen[] => {
    if (!tree) return [one];
    return one.type === "glob" ? [one, { ...one, glob: `${one.glob}/**` }] : [{ type: "computed", ending: "" }];
  });
  const part: PathPart = {
    type: "path",
    category,
    effect,
    explicitOnly: true,
    subject: locations[0]?.subject ?? word.text,
    locations,
    beneath: through.beneath,
    unseen: [...unseen, ...(through.unseen ?? [])],
    doubts: word.path.length > MAX_PATH_LENGTH && !word.computed && access !== "list" ? [TOO_LONG] : [],
  };
  return [part, ...(use.receives ? receivedBy(use, part, site) : [])];
}

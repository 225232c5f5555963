// The files that a command reads and writes: its redirects, its operands, and the arguments that might be paths.
import { flatMap } from "../../base/flat-map.ts";
import { absolute, isRelative } from "../../model/place.ts";
import { spend } from "../../pattern/budget.ts";
import type { Effects } from "../../programs/_effects.ts";
import type { FileUse } from "../../programs/_record.ts";
import type { Word } from "../../programs/_words.ts";
import { type Location, locate } from "../context.ts";
import { MAX_PATH_LENGTH, operandParts } from "../file-parts.ts";
import type { CommandPart, PathPart } from "../parts.ts";
import { COSTS } from "./budget.ts";
import { candidatesOf, UNSURE_DIRECTORY } from "./directory.ts";
import { expandWords, MAX_BRACE_NAMES } from "./expansion.ts";
import { FREE_TARGETS } from "./names.ts";
import { heed, type Scope, surroundingsOf, type Walk } from "./walk.ts";

/** A relative path is looked up from each directory that the shell could be in. */
function spendOnPath({ budget }: Walk, path: string, { directory }: Scope, times = 1): void {
  const places = candidatesOf(directory)?.length ?? 1;
  spend(budget, times * places * (COSTS.path + path.length + directory.path.length));
}

function addOperand(walk: Walk, use: FileUse, scope: Scope): PathPart[] {
  const { directory } = scope;
  const paths = (use.word.standsFor?.length ?? 1) + (use.receives?.length ?? 0);
  // What is beneath a folder, and what a computed name could be, are looked up besides.
  spendOnPath(walk, use.word.path, scope, paths * (1 + Number(Boolean(use.tree)) + Number(use.word.computed)));
  const parts = operandParts(use, { likeliest: directory.path, all: candidatesOf(directory) }, walk.site);
  for (const part of parts) walk.parts.push(part);
  return parts;
}

/** A redirect's target, which unlike an operand must be known, and if it is written, allowed. */
function addKnownTarget(walk: Walk, effect: "read" | "write", target: Word, scope: Scope): PathPart[] {
  const { site } = walk;
  const { directory } = scope;
  if (scope.runs) return addOperand(walk, { word: target, access: effect }, scope);
  const dependsOnDirectory = isRelative(target.path, site);
  const isKnown = !target.computed && !target.matchesNothing && (directory.sure || !dependsOnDirectory);
  if (isKnown && FREE_TARGETS.has(absolute(target.path, site, directory.path))) return [];
  spendOnPath(walk, target.path, scope);
  const locations = locate(target.path, site, directory.path);
  const part: PathPart = {
    type: "path",
    ...(effect === "write" ? { category: "edit", tool: "write_file" } : { category: "read", explicitOnly: true }),
    effect,
    locations,
    subject: locations[0]?.subject ?? target.path,
    doubts: isKnown
      ? []
      : [target.computed || target.matchesNothing ? "the file's name is computed; write it out" : UNSURE_DIRECTORY],
  };
  walk.parts.push(part);
  if (dependsOnDirectory) walk.relativeTargets.push(part);
  return [part];
}

export function addTarget(walk: Walk, effect: "read" | "write", written: Word, scope: Scope): PathPart[] {
  if (scope.runs === "elsewhere") return [];
  return expandWords([written], () => surroundingsOf(walk, scope))
    .flat()
    .flatMap((target) => addKnownTarget(walk, effect, target, scope));
}

/** An argument with no white space, and its value after `=`. A glob is tried without its stars. */
function pathsIn({ path, isGlob, matchesNothing }: Word): string[] {
  const text = isGlob || matchesNothing ? path.replaceAll("*", "") : path;
  const paths = text.includes("=") ? [text, text.slice(text.indexOf("=") + 1)] : [text];
  return paths.filter((one) => one !== "" && one.length <= MAX_PATH_LENGTH && !/\s/.test(one));
}

function locateUnknown(walk: Walk, words: readonly Word[], scope: Scope): Location[] {
  if (words.length === 0) return [];
  const paths = [...new Set(flatMap(words, pathsIn))];
  for (const path of paths) spendOnPath(walk, path, scope);
  const bases = candidatesOf(scope.directory) ?? [scope.directory.path];
  return flatMap(paths, (path) => flatMap(bases, (base) => locate(path, walk.site, base)));
}

export interface FileUses extends Pick<Effects, "files" | "unknown"> {
  /** What it writes must be allowed, as with a redirect. */
  writesAsRedirect?: boolean;
}

export function addFiles(
  walk: Walk,
  part: CommandPart,
  { files, unknown, writesAsRedirect }: FileUses,
  scope: Scope,
): void {
  if (scope.runs === "elsewhere") return;
  for (const use of files) {
    const isTarget = writesAsRedirect && use.access === "write";
    for (const file of isTarget ? addKnownTarget(walk, "write", use.word, scope) : addOperand(walk, use, scope))
      part.files.push(file);
  }
  const hasTooManyNames = ({ pieces = [] }: Word): boolean =>
    pieces.some(({ type }) => type === "braces") && pieces.every(({ type }) => type !== "variable" && type !== "other");
  if (unknown.some(hasTooManyNames) || files.some(({ word }) => hasTooManyNames(word)))
    heed(
      walk,
      part,
      { type: "doubt", why: `its braces are quoted within, or make over ${MAX_BRACE_NAMES} names; write them out` },
      scope,
    );
  for (const location of locateUnknown(walk, unknown, scope)) part.paths.push(location);
}

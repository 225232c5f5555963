// Live, a rule for the workspace holds in each of its worktrees. Most are gone by the time of a replay, but the
// transcripts say where they were.

import { posix } from "node:path";
import { planCall } from "../../agents/planning.ts";
import type { CallEntry } from "../../agents/transcript.ts";
import type { Call, PathEffect } from "../../model/call.ts";
import { subjectOfOperation } from "../../model/call.ts";
import type { PastPlace } from "../../model/past-call.ts";
import { isWithin } from "../../model/place.ts";
import { readInvocation } from "../../programs/_invocation.ts";

const MOST_WORKTREES = 200;
/** A line of `git worktree list`, plain or `--porcelain`. */
const LISTED = /^(\/.*?) +[\da-f]{7,64} (?:\[|\(detached)|^worktree (\/.*)$/gm;
/** It starts only where a name does, or a long word would be read again from each of its letters. */
const BESIDE = /(?<![\w.-])([\w.-]+?)(?:\.|__|-)worktrees\/[\w.-]+/g;

/** Whether the folder is in one of the checkouts that are known. */
const isInRepository = (folder: string, { workspace, roots = [], worktrees = [] }: PastPlace): boolean =>
  [workspace, ...roots, ...worktrees].some((checkout) => isWithin(folder, checkout));

/** With two lists in one output, the second may be another repository's. */
function listedBy(script: string, output: string, place: PastPlace): string[] {
  const at = script.indexOf("worktree list");
  if (at === -1 || at !== script.lastIndexOf("worktree list")) return [];
  const listed = Array.from(output.matchAll(LISTED), ([, plain, porcelain = ""]) => plain ?? porcelain);
  return listed.some((checkout) => isWithin(place.workspace, checkout)) ? listed : [];
}

/** Nothing, if the line may have gone into another repository first. */
function addedBy(call: Call, place: PastPlace): string[] {
  const { parts, cwd } = planCall(call, place);
  const added: string[] = [];
  for (const { source } of isInRepository(cwd, place) ? parts : []) {
    if (source?.type !== "command") continue;
    const name = readInvocation(source.main.words).names.join(" ");
    const paths = (effect: PathEffect): string[] =>
      source.files.flatMap((file) => (file.effect === effect && file.locations[0]?.absolute) || []);
    if (/^(cd|pushd|git .*)$/.test(name) && !paths("look").every((path) => isInRepository(path, place))) break;
    if (name === "git worktree add" && !source.files.some(({ unseen }) => unseen?.length))
      added.push(...paths("write"));
  }
  return added;
}

/** By custom, an editor or a tool keeps the worktrees of `shop` beside it, in `shop.worktrees` or `shop__worktrees`. */
function namedBy({ operations, cwd = "" }: Call, { workspace, roots: [root = workspace] = [] }: PastPlace): string[] {
  const texts = [cwd, ...operations.map(subjectOfOperation)].filter((text) => text.includes("worktrees/"));
  const found = texts.flatMap((text) => [...text.matchAll(BESIDE)]);
  return found.flatMap(([path, name]) => (name === posix.basename(root) ? posix.resolve(root, "..", path) : []));
}

/** The same object, unless one of the checkouts is new. */
function withCheckouts(place: PastPlace, found: readonly string[]): PastPlace {
  const { workspace, roots = [], worktrees = [] } = place;
  const fresh = found.filter((one) => one !== workspace && !roots.includes(one) && !worktrees.includes(one));
  if (fresh.length === 0) return place;
  // One worktree may lie within another, so the workspace's own is the deepest that holds it.
  const [own] = found.filter((checkout) => isWithin(workspace, checkout)).sort((a, b) => b.length - a.length);
  return {
    ...place,
    roots: own === undefined ? roots : [own],
    worktrees: [...new Set([...worktrees, ...fresh.filter((checkout) => checkout !== own)])].slice(-MOST_WORKTREES),
  };
}

/** Gives each call's place, in order. A session knows the worktrees that an earlier one in its workspace added. */
export function createPlaceFinder(): (entry: CallEntry, start: PastPlace) => PastPlace {
  const places = new Map<string, PastPlace>();
  return ({ started: { call }, output }, start) => {
    const known = places.get(start.workspace) ?? start;
    const place = withCheckouts(known, namedBy(call, known));
    const script = call.operations.find((operation) => operation.type === "command")?.script ?? "";
    const hasAdded = script.includes("worktree add") && /Preparing worktree|HEAD is now at/.test(output);
    const found = [...listedBy(script, output, place), ...(hasAdded ? addedBy(call, place) : [])];
    places.set(start.workspace, withCheckouts(place, found));
    return place;
  };
}

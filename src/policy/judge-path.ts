import type { PathEffect } from "../model/call.ts";
import { isWithin } from "../model/place.ts";
import { literalStart } from "../pattern/pattern.ts";
import type { Context, Location, PathPart } from "../plan/parts.ts";
import { atLeastAsk, byLastMatch, byRule, type Finding, strictest } from "./finding.ts";
import { type Entry, explicitMatch, type Lane, lastMatch, type Rulebook } from "./rulebook.ts";
import { citeRule, isExplicit } from "./rules.ts";

/** The keys whose denies reach an operation of another category. */
const REACHING_KEYS: Record<PathEffect, string[]> = {
  look: [],
  read: ["read"],
  write: ["edit"],
  remove: ["edit"],
  move: ["edit", "read"],
};

const takesAway = (effect: PathEffect): boolean => effect === "remove" || effect === "move";

export function changesProtectedPath(
  { absolute, subject }: Location,
  effect: PathEffect,
  context: Context,
): Finding | undefined {
  if (effect === "look" || effect === "read") return undefined;
  const isHit = context.protectedPaths?.some(
    (path) => isWithin(absolute, path) || (takesAway(effect) && isWithin(path, absolute)),
  );
  return isHit
    ? atLeastAsk(`it could change ${subject}, which holds the rules, credentials or records of this session`)
    : undefined;
}

/** The absolute path that an explicit deny's matches start with. */
export function deniedStart({ rule, pattern }: Entry, workspace: string): string | undefined {
  if (rule.verdict !== "deny" || !isExplicit(rule)) return undefined;
  const start = literalStart(pattern.text);
  return start.startsWith("/") ? start : `${workspace === "/" ? "" : workspace}/${start}`;
}

function holdsDeniedPath({ absolute }: Location, lanes: Lane[], workspace: string): Finding | undefined {
  const below = lanes
    .flatMap((lane) => lane.entries)
    .find((entry) => deniedStart(entry, workspace)?.startsWith(absolute === "/" ? "/" : `${absolute}/`));
  return below && atLeastAsk(`it holds paths that ${citeRule(below.rule)} denies`, below.rule);
}

function judgeLocation(
  book: Rulebook,
  part: PathPart,
  location: Location,
  kind: string,
  context: Context,
): Finding | undefined {
  const { category, tool, effect } = part;
  const lane = book.lane({ category, tool, kind: part.kind ?? kind });
  const rule = (part.explicitOnly ? explicitMatch : lastMatch)(lane, location.subject);
  const reaching = category === "edit" || category === "read" ? [] : REACHING_KEYS[effect];
  const otherLanes = reaching.map((key) => book.lane({ category: key, only: "own-key" }));
  const denial = otherLanes
    .map((other) => lastMatch(other, location.subject))
    .find((match) => match?.verdict === "deny");

  const finding = strictest([
    rule || !part.explicitOnly ? byLastMatch(rule, category) : undefined,
    denial && byRule(denial),
    takesAway(effect) ? holdsDeniedPath(location, [lane, ...otherLanes], context.workspace) : undefined,
    changesProtectedPath(location, effect, context),
  ]);
  if (!finding || location.writtenAs === undefined) return finding;
  return { ...finding, reason: `on disk it is ${location.subject}: ${finding.reason}` };
}

export function judgePath(book: Rulebook, part: PathPart, kind: string, context: Context): Finding | undefined {
  return strictest(part.locations.map((location) => judgeLocation(book, part, location, kind, context)));
}

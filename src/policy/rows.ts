// Rules as rows: what each way of reading a rule's pattern, and its action, comes to.

import { remembered } from "../base/bounded.ts";
import { effectOf, kindOf } from "../model/categories.ts";
import { isCommandClass } from "../model/classes.ts";
import type { Place } from "../model/place.ts";
import { SECRETS } from "../model/secret-files.ts";
import { RANK } from "../model/verdict.ts";
import { DIVIDER, plain, STAR } from "../pattern/alphabet.ts";
import { climbs, pathShape } from "../pattern/paths.ts";
import { ANYTHING, compile, glob, matches, type Pattern, type Shape, sequence } from "../pattern/pattern.ts";
import type { TableChoice } from "../plan/check.ts";
import { commandShape } from "./command-patterns.ts";
import { mayNameMcpTool } from "./misspellings.ts";
import { isExplicit, isExplicitDeny, type Rule, rankOf } from "./rules.ts";
import { keyShape, mayDecide, reaching } from "./selection.ts";
import type { Row } from "./table.ts";

/** What a table is built from. `rules` are those in force, in order. */
export interface Source extends Omit<TableChoice, "name"> {
  rules: readonly Rule[];
  place: Place;
}

export const NO_OBJECTION: Row = { pattern: ANYTHING, rank: RANK.allow };
export const NO_RULE: Row = { pattern: ANYTHING, rank: RANK.ask };

export const NOTHING = compile([]);

const patterns = new WeakMap<Rule, Map<string, Pattern>>();

/** Tables share their rules' patterns, and so do the many near copies of a policy that lint and coverage make. */
export function rowOf(rule: Rule, syntax: string, shape: () => Shape): Row {
  const bySyntax = remembered(patterns, rule, () => new Map<string, Pattern>());
  const pattern = remembered(bySyntax, syntax, () => compile(shape()));
  return { pattern, rank: rankOf(rule), rule };
}

const catchAllRow = (rule: Rule): Row => ({ pattern: ANYTHING, rank: rankOf(rule), rule });

export function pathRow(rule: Rule, { place, variant, secret }: Source, isAnchored = false): Row {
  if (!isExplicit(rule)) return catchAllRow(rule);
  if (rule.pattern === SECRETS) return { ...catchAllRow(rule), pattern: secret ? ANYTHING : NOTHING };
  const [isLocal, isLowerCase] = [climbs(rule.pattern, place), variant !== undefined];
  const syntax = [
    "path",
    place.flavour,
    isAnchored,
    isLowerCase,
    ...(isLocal ? [place.workspace, place.home] : []),
  ].join("\n");
  const shape = (): Shape =>
    pathShape(rule.pattern, place, { reachesOutside: rule.verdict !== "allow", isAnchored, isLowerCase });
  return { ...rowOf(rule, syntax, shape), isLocal };
}

const respell = (name: string): string => (name.startsWith("mcp_") ? name.replace(/[^\w*?]/g, "_") : name);

/** For tools that have no category, whose texts start with the tool's name. */
export function toolRow(rule: Rule, { variant }: Pick<Source, "variant">): Row {
  const { key, verdict, pattern } = rule;
  // A deny must not be lost for want of our prefix.
  const names = verdict === "deny" && mayNameMcpTool(key) ? [key, `mcp_${key}`] : [key];
  const spelt = variant === "respelt" ? names.map(respell) : names;
  return rowOf(rule, `tool ${spelt}`, () =>
    sequence(spelt.flatMap(keyShape), DIVIDER, isExplicit(rule) ? glob(pattern) : STAR),
  );
}

export function subjectRow(rule: Rule, category: string, source: Source): Row {
  if (!isExplicit(rule)) return catchAllRow(rule);
  if (effectOf(category)) return pathRow(rule, source);
  if (category === "bash" && isCommandClass(rule.pattern))
    return { ...catchAllRow(rule), pattern: source.classes?.includes(rule.pattern) ? ANYTHING : NOTHING };
  if (category === "bash" || category === "sandbox") return rowOf(rule, "command", () => commandShape(rule.pattern));
  if (category === "web_fetch") return rowOf(rule, "host", () => glob(rule.pattern.toLowerCase()));
  return rowOf(rule, "text", () => glob(rule.pattern));
}

/** A `kind` rule stands in for each catch-all before it, and so never beats an explicit rule. */
export function withKindRule(rows: Row[], category: string, { rules, kind = kindOf(category) }: Source): Row[] {
  const applies = (rule: Rule): boolean =>
    rule.key === "kind" && mayDecide(category, rule) && matches(compile(glob(rule.pattern)), plain(kind));
  const kindRule = rules.findLast(applies);
  if (!kindRule) return rows;
  const earlier = new Set(rules.slice(0, rules.indexOf(kindRule)));
  // Allowing commands by their kind must not lift `"edit": "deny"` from their redirects.
  const sparesOwnKey = rankOf(kindRule) <= RANK.pass && kind !== kindOf(category) && effectOf(category) !== undefined;
  const isOverridden = ({ rule }: Row): boolean =>
    !rule || (!isExplicit(rule) && earlier.has(rule) && !(sparesOwnKey && rule.key === category));
  return rows.map((row) => (isOverridden(row) ? { ...row, rank: rankOf(kindRule), rule: kindRule } : row));
}

/** The last match, and `ask` where there is none. */
export function categoryRows(source: Source, category: string, tool?: string): Row[] {
  const rows = reaching(source.rules, category, tool).map((rule) => subjectRow(rule, category, source));
  return withKindRule([NO_RULE, ...rows], category, source);
}

/** The same rows, of which only some may object. The others still hide the rows before them, unless they deny. */
export function objecting(rows: readonly Row[], mayObject: (rule: Rule) => boolean): Row[] {
  const silenced = rows.flatMap((row): Row[] => {
    const { rule } = row;
    if (rule && mayObject(rule)) return [row];
    return rule && isExplicitDeny(rule) ? [] : [{ ...row, rank: RANK.allow, rule: undefined }];
  });
  return [NO_OBJECTION, ...silenced];
}

// A policy made ready for one place. Every question that the engine asks of it is "which is the last rule in this
// lane that matches?", which is what lets `diff` and `lint` reason about the engine as a whole.
import { lookUp } from "../base/json.ts";
import { CATEGORIES, effectOf, kindOf } from "../model/categories.ts";
import { absolute, isRelative, type Place, subjectOfPath } from "../model/place.ts";
import { compilePattern, matches, type Pattern } from "../pattern/pattern.ts";
import { holdsOperator, spaceOperators } from "../plan/shell/operators.ts";
import { isExplicit, type Policy, RESERVED_KEYS, type Rule } from "./rules.ts";

export interface Entry {
  rule: Rule;
  /** The rule's pattern, normalised as the lane's subjects are. */
  pattern: Pattern;
  /** The rule is skipped for a path outside the workspace. */
  insideOnly: boolean;
}

export interface LaneName {
  category: string;
  tool?: string;
  kind?: string;
  /**
   * Narrows the lane: `own-key` to rules under the category's very key, `named` to those under any key but `*`,
   * `operators` to ask and deny rules that hold a shell operator.
   */
  only?: "own-key" | "named" | "operators";
}

/** The rules that apply to one kind of subject, in order. */
export interface Lane {
  entries: readonly Entry[];
  /** The same lane without the last policy file. */
  earlier?: Lane;
}

export interface Rulebook {
  place: Place;
  rules: readonly Rule[];
  exactRules: readonly Rule[];
  earlier?: Rulebook;
  lane(name: LaneName): Lane;
}

const CACHE_SIZE = 500;

export function keyPattern(key: string): Pattern {
  return compilePattern(key.startsWith("mcp__") ? key.replaceAll("__", "_") : key);
}

function compileEntry(rule: Rule, { category, only }: LaneName, place: Place): Entry {
  const entry = (text: string, insideOnly = false): Entry => ({
    rule,
    pattern: compilePattern(text, category === "bash" || category === "sandbox"),
    insideOnly,
  });
  if (!isExplicit(rule)) return entry("*");
  if (only === "operators") return entry(spaceOperators(rule.pattern));
  if (category === "web_fetch") return entry(rule.pattern.toLowerCase());
  if (category === "bash" || category === "sandbox") return entry(rule.pattern.replace(/ +/g, " "));
  if (!effectOf(category)) return entry(rule.pattern);
  const text = subjectOfPath(absolute(rule.pattern, place), place.workspace);
  return entry(text, isRelative(rule.pattern, place) ? rule.verdict === "allow" : !text.startsWith("/"));
}

function selectRules(rules: readonly Rule[], { category, tool, kind, only }: LaneName): Rule[] {
  if (only === "own-key") return rules.filter((rule) => rule.key === category);
  const names = [category, tool ?? category, ...(lookUp(CATEGORIES, category)?.tools ?? [])];
  const keys = [...new Set(rules.map((rule) => rule.key))].filter((key) => !RESERVED_KEYS.has(key));
  const reaching = new Set(keys.filter((key) => names.some((name) => matches(keyPattern(key), name))));
  const mayApply = (rule: Rule): boolean =>
    category !== "sandbox" || rule.key === "sandbox" || rule.verdict !== "allow";
  const selected = rules.filter((rule) => reaching.has(rule.key) && mayApply(rule));
  if (only === "named") return selected.filter((rule) => rule.key !== "*");
  if (only === "operators") return selected.filter((rule) => rule.verdict !== "allow" && holdsOperator(rule.pattern));

  // A kind rule stands right after the catch-all that it overrides, so that it never beats an explicit rule.
  const kindRule = rules.findLast(
    (rule) =>
      rule.key === "kind" && kind !== undefined && mayApply(rule) && matches(compilePattern(rule.pattern), kind),
  );
  const catchAll = selected.findLastIndex((rule) => !isExplicit(rule));
  if (!kindRule || rules.indexOf(kindRule) < rules.indexOf(selected[catchAll] as Rule)) return selected;
  // Allowing commands by their kind must not lift `"edit": "deny"` from their redirects.
  if (
    kindRule.verdict === "allow" &&
    kind !== kindOf(category) &&
    selected[catchAll]?.key === category &&
    effectOf(category)
  )
    return selected;
  return selected.toSpliced(catchAll + 1, 0, kindRule);
}

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  const known = cache.get(key);
  if (known) return known;
  const value = make();
  if (cache.size > CACHE_SIZE) cache.clear();
  cache.set(key, value);
  return value;
}

function buildRulebook(layers: Policy["layers"], place: Place): Rulebook {
  const earlier = layers.length > 1 ? buildRulebook(layers.slice(0, -1), place) : undefined;
  const rules = layers
    .flatMap((layer) => layer.rules)
    .filter((rule) => rule.workspace === undefined || absolute(rule.workspace, place) === place.workspace);
  const lanes = new Map<string, Lane>();
  const lane = (name: LaneName): Lane =>
    cached(lanes, `${name.category}\0${name.tool}\0${name.kind}\0${name.only}`, () => ({
      entries: selectRules(rules, name).map((rule) => compileEntry(rule, name, place)),
      earlier: earlier?.lane(name),
    }));
  return { place, rules, exactRules: rules.filter(({ exact }) => exact), earlier, lane };
}

const rulebooks = new WeakMap<Policy, Map<string, Rulebook>>();

/** `place` must be normalised. */
export function rulebookFor(policy: Policy, place: Place): Rulebook {
  const cache = rulebooks.get(policy) ?? new Map<string, Rulebook>();
  rulebooks.set(policy, cache);
  return cached(cache, `${place.workspace}\0${place.home}\0${place.flavour}`, () =>
    buildRulebook(policy.layers, place),
  );
}

export function entryMatches(entry: Entry, subject: string): boolean {
  return matches(entry.pattern, subject) && !(entry.insideOnly && subject.startsWith("/"));
}

function lastWhere(lane: Lane, test: (entry: Entry) => boolean): Rule | undefined {
  const own = lane.entries.findLast(test)?.rule;
  const earlier = lane.earlier && lastWhere(lane.earlier, test);
  if (earlier?.verdict !== "deny") return own;
  return own?.verdict === "deny" && isExplicit(own) ? own : earlier;
}

export function lastMatch(lane: Lane, subject: string): Rule | undefined {
  return lastWhere(lane, (entry) => entryMatches(entry, subject));
}

/** The last match, if that is an explicit rule. */
export function explicitMatch(lane: Lane, subject: string): Rule | undefined {
  const rule = lastMatch(lane, subject);
  return rule && isExplicit(rule) ? rule : undefined;
}

export function lastCatchAll(lane: Lane): Rule | undefined {
  return lastWhere(lane, (entry) => !isExplicit(entry.rule));
}

/** The ask and deny rules that would win over this subject's last match, if they matched. */
export function rulesThatCouldTighten(lane: Lane, subject: string): Entry[] {
  const later = lane.entries.slice(lane.entries.findLastIndex((entry) => entryMatches(entry, subject)) + 1);
  const earlier = lane.earlier ? rulesThatCouldTighten(lane.earlier, subject) : [];
  return [
    ...later.filter(({ rule }) => rule.verdict !== "allow"),
    ...earlier.filter(({ rule }) => rule.verdict === "deny"),
  ];
}

// Which calls two rules have in common, going by the patterns that the engine makes of them.

import { remembered } from "../../base/bounded.ts";
import { CATEGORIES, categoryNamed, EDIT_TOOLS, effectOf } from "../../model/categories.ts";
import { isCommandClass } from "../../model/classes.ts";
import { isRelative, NEUTRAL_PLACE } from "../../model/place.ts";
import { OutOfBudget } from "../../pattern/budget.ts";
import { indexByStart } from "../../pattern/index-by-start.ts";
import { pathsIn } from "../../pattern/paths.ts";
import { ANYTHING, compile, matches, overlap, type Pattern } from "../../pattern/pattern.ts";
import { anyBetween, textsBetween } from "../../pattern/search.ts";
import { canonicalPattern } from "../../plan/canonical.ts";
import { patternWords, wordsShape } from "../../policy/command-patterns.ts";
import { NOTHING, subjectRow, toolRow } from "../../policy/rows.ts";
import { isExplicit, RESERVED_KEYS, type Rule } from "../../policy/rules.ts";
import { reaching } from "../../policy/selection.ts";

/** A rule's patterns, by tool. */
interface Reach {
  decides: Map<string, Pattern>;
  /** With the other spellings in which it counts. */
  touches: Map<string, Pattern>;
}

const STEPS_A_PAIR = 100_000;
const ANYWHERE_OUTSIDE = "/*";
const USUAL_PATHS = compile(pathsIn(NEUTRAL_PLACE));
const TOOLS = Object.keys(CATEGORIES).flatMap((category) => (category === "edit" ? EDIT_TOOLS : category));

const reaches = new WeakMap<Rule, Reach>();
const examples = new Map<string, [string | undefined]>();

function findReach(rule: Rule): Reach {
  const source = { rules: [rule], place: NEUTRAL_PLACE };
  const isOpen = !isExplicit(rule) || isCommandClass(rule.pattern);
  const decides = new Map<string, Pattern>();
  const touches = new Map<string, Pattern>();
  for (const tool of rule.key === "title" ? ["title"] : TOOLS) {
    const category = categoryNamed(tool) ?? tool;
    if (tool !== "title" && reaching([rule], category, tool).length === 0) continue;
    decides.set(tool, subjectRow(rule, category, source).pattern);
    touches.set(tool, isOpen ? ANYTHING : subjectRow(rule, category, { ...source, variant: "any case" }).pattern);
  }
  if (decides.has("bash")) {
    const canonical = (): Pattern =>
      compile(canonicalPattern(patternWords(rule.pattern), wordsShape).shape(rule.verdict !== "allow"));
    touches.set("bash spellings", isOpen ? ANYTHING : canonical());
  }
  if (!RESERVED_KEYS.has(rule.key) && !categoryNamed(rule.key))
    for (const patterns of [decides, touches]) patterns.set("other", toolRow(rule, {}).pattern);
  return { decides, touches };
}

const reachOf = (rule: Rule): Reach => remembered(reaches, rule, findReach);

/** Only with the workspace at the root could a path be both, and then nothing is outside. */
const areOutsideAndInside = (a: Rule, b: Rule): boolean =>
  a.pattern === ANYWHERE_OUTSIDE &&
  effectOf(a.key) !== undefined &&
  b.verdict === "allow" &&
  isExplicit(b) &&
  isRelative(b.pattern, NEUTRAL_PLACE);

/** Whether their order could matter to some call. */
export function meet(a: Rule, b: Rule): boolean {
  if (a.key === "kind" || b.key === "kind") return true;
  if (areOutsideAndInside(a, b) || areOutsideAndInside(b, a)) return false;
  const others = reachOf(b).touches;
  for (const [tool, pattern] of reachOf(a).touches) if (overlap(others.get(tool) ?? NOTHING, pattern)) return true;
  return false;
}

/** Finds, in order, those of the rules that might meet another, without trying each. */
export function indexRules<T extends Rule>(rules: readonly T[]): (other: Rule) => T[] {
  const tools = new Set(rules.flatMap((rule) => [...reachOf(rule).touches.keys()]));
  const indexes = new Map(
    [...tools].map((tool) => [tool, indexByStart(rules.map((rule) => reachOf(rule).touches.get(tool) ?? NOTHING))]),
  );
  const kinds = [...rules.keys()].filter((at) => rules[at]?.key === "kind");
  return (other) => {
    if (other.key === "kind") return [...rules];
    const near = [...reachOf(other).touches].flatMap(([tool, pattern]) => indexes.get(tool)?.(pattern) ?? []);
    return [...new Set([...near, ...kinds])].sort((a, b) => a - b).map((at) => rules[at] as T);
  };
}

/** One text that all the patterns match. */
function exampleOf(patterns: Pattern[]): string | undefined {
  const name = JSON.stringify(patterns.map(({ key }) => key));
  const find = (): [string | undefined] => {
    const [example] = textsBetween(patterns, [], { steps: STEPS_A_PAIR });
    return [example];
  };
  return remembered(examples, name, find)[0];
}

function includes(wide: Pattern | undefined, narrow: Pattern, within: Pattern[]): boolean {
  if (wide === undefined) return false;
  if (wide === ANYTHING || wide.key === narrow.key) return true;
  try {
    // Most pairs fail on one example, which costs far less than the search.
    const example = exampleOf([narrow, ...within]);
    if (example === undefined || !matches(wide, example)) return false;
    return !anyBetween([narrow, ...within], [wide], { steps: STEPS_A_PAIR });
  } catch (error) {
    if (error instanceof OutOfBudget) return false;
    throw error;
  }
}

/** Whether one rule is known to match every call that the other does: anywhere, or in a place like most. */
export function covers(wide: Rule, narrow: Rule, where: "anywhere" | "usually" = "anywhere"): boolean {
  if (isCommandClass(narrow.pattern) && isExplicit(wide))
    return wide.pattern === narrow.pattern && wide.key === narrow.key;
  const isCovered = ([tool, pattern]: [string, Pattern]): boolean => {
    const within = where === "usually" && effectOf(categoryNamed(tool) ?? "") ? [USUAL_PATHS] : [];
    return includes(reachOf(wide).decides.get(tool), pattern === NOTHING ? ANYTHING : pattern, within);
  };
  const { decides } = reachOf(narrow);
  return decides.size > 0 && [...decides].every(isCovered);
}

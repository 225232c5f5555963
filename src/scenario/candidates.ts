// Calls that might test a rule, written as in a scenario. They are guesses: whoever asks for them judges each.

import type { JsonObject } from "../base/json.ts";
import { CATEGORIES, CATEGORY_OF_KIND, categoryNamed, kindOf } from "../model/categories.ts";
import { isCommandClass } from "../model/classes.ts";
import type { Place } from "../model/place.ts";
import { SECRETS } from "../model/secret-files.ts";
import { RANK } from "../model/verdict.ts";
import { type Policy, type Rule, rankOf } from "../policy/rules.ts";
import { reaching } from "../policy/selection.ts";
import { examplesIn } from "../programs/_catalogue.ts";
import type { Probe } from "../proof/probes.ts";
import { prove } from "../proof/prove.ts";
import { mutate } from "./mutants.ts";

const FILLER = "example";
const CLASS_EXAMPLES = 20;
const STEPS_A_PROOF = 300_000;

/** What a person would write for a pattern: first without the parts that are optional. */
function examplesOf(pattern: string): string[] {
  if (isCommandClass(pattern)) return examplesIn(pattern).slice(0, CLASS_EXAMPLES);
  if (pattern === SECRETS) return [".env"];
  const short = pattern.replace(/ \*$/, "").replace(/(?<=^|\/)\*\*\//g, "");
  return [...new Set([short, pattern].map((text) => text.replace(/\*+/g, FILLER).replaceAll("?", "x")))];
}

function asWritten({ category, subject, kind, title, exact }: Probe): JsonObject {
  if (exact) return { [exact.tool]: exact.input, cwd: exact.cwd };
  if (title === undefined && kind === undefined) return { [category]: subject };
  const rawInput = category === "bash" ? { command: subject } : { path: subject };
  return { toolCall: { title, kind: kind ?? kindOf(category), rawInput } };
}

function plainProbes(rule: Rule): Probe[] {
  const { key, pattern, exact } = rule;
  if (exact) return [{ category: exact.tool, subject: "", exact }];
  if (key === "kind") return [{ category: CATEGORY_OF_KIND[pattern] ?? "other", subject: FILLER, kind: pattern }];
  const reached = Object.keys(CATEGORIES).filter((category) => reaching([rule], category).length > 0);
  const categories = categoryNamed(key) ? [key] : [...reached, ...examplesOf(key)];
  return key === "title"
    ? []
    : categories.flatMap((category) => examplesOf(pattern).map((subject) => ({ category, subject })));
}

export const plainCandidates = (rule: Rule): JsonObject[] => plainProbes(rule).map(asWritten);

/** For a rule that others hide in part: calls on which the proof finds the policy and a mutant to differ. */
export function* searchedCandidates(policy: Policy, rule: Rule, place: Place): Generator<JsonObject> {
  const [flipped, deleted] = [mutate(policy, rule, "flip"), mutate(policy, rule, "deletion")];
  const pairs: [Policy, Policy][] = [
    rankOf(rule) <= RANK.pass ? [flipped, policy] : [policy, flipped],
    [policy, deleted],
    [deleted, policy],
  ];
  for (const [stricter, looser] of pairs)
    for (const { probe } of prove(stricter, looser, place, STEPS_A_PROOF).confirmed) yield asWritten(probe);
}

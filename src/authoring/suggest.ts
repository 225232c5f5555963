import type { Verdict } from "../model/verdict.ts";
import { compile, glob, hasWildcard, overlap } from "../pattern/pattern.ts";
import { type JudgedPart, judge } from "../policy/judge.ts";
import { keyProblem, patternProblem } from "../policy/misspellings.ts";
import { isExplicit, type Policy, READ_ONLY, type Rule } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import { createMasker } from "../secrets/masker.ts";
import { type Case, type Evidence, keyOf, type Sighting } from "./evidence.ts";
import { lintPolicy } from "./lint.ts";
import { familyOf, guardsForReadOnly, onlyLooks } from "./widening.ts";

export interface Suggestion {
  category: string;
  pattern: string;
  action: Verdict;
  /** The prompts that would not have been shown. */
  saves: number;
  evidence: Sighting[];
}

export interface Suggestions {
  suggestions: Suggestion[];
  /** Requests that a person answered, and how many of them all the suggestions together would have settled. */
  prompts: number;
  saved: number;
  /** Set where there were more drafts than anyone would read: how many of the rarest were dropped. */
  leftOut?: number;
}

const LONGEST_PATTERN = 200;
const REJECTIONS_FOR_DENY = 2;
const MOST_RULES = 500;

/** Gives the pattern for a part, if there is a usable one. `hasKin` says that others of its family were allowed too. */
function patternChooser(
  base: Policy,
): (judged: JudgedPart, one: Case, hasKin: (key: string) => boolean) => string | undefined {
  const masker = createMasker();
  const overriding = new Map<string, boolean>();

  function overridesBase(category: string, family: string, { plan: { context } }: Case): boolean {
    const key = [context.workspace, category, family].join("\n");
    const isLifted = (rule: Rule): boolean =>
      isExplicit(rule) && rule.verdict !== "allow" && overlap(compile(glob(rule.pattern)), compile(glob(family)));
    if (!overriding.has(key)) overriding.set(key, rulesInForce(base, context, category).some(isLifted));
    return overriding.get(key) === true;
  }

  return (judged, one, hasKin) => {
    const { subject, category } = judged;
    const part = judged.part?.source;
    const family = familyOf(judged);
    const holdsMessage = part?.type === "command" && part.main.words.some(({ text }) => /\s/.test(text));
    const isWide =
      family &&
      !hasWildcard(family.slice(0, -1)) &&
      (holdsMessage || hasKin(`${category}\n${family}`)) &&
      !overridesBase(category, family, one);
    const pattern = isWide ? family : subject;
    const isUsable =
      pattern !== "" &&
      pattern === pattern.trim() &&
      pattern.length <= LONGEST_PATTERN &&
      (isWide || !hasWildcard(pattern));
    if (!isUsable || one.holdsSecret || masker.text(pattern) !== pattern) return undefined;
    return hasWildcard(category) || keyProblem(category) || patternProblem(category, pattern) ? undefined : pattern;
  };
}

/** The most often seen come first. */
function draftRules({ cases, unmarked }: Evidence, base: Policy, minimum: number, usesReadOnly: boolean): Rule[] {
  const patternFor = patternChooser(base);
  const allowedParts = cases.flatMap(({ allowed, open }) => (allowed.length > 0 ? open : []));
  const families = new Map<string, Set<string>>();
  for (const part of allowedParts) {
    const key = `${part.category}\n${familyOf(part)}`;
    families.set(key, (families.get(key) ?? new Set()).add(part.subject));
  }
  const hasKin = (key: string): boolean => (families.get(key)?.size ?? 0) > 1;
  const everAllowed = new Set(allowedParts.map(keyOf));
  const drafts = new Map<string, { rule: Rule; seen: number }>();

  function draft(key: string, pattern: string | undefined, verdict: Verdict, times: number): void {
    if (pattern === undefined) return;
    if (verdict === "deny" && unmarked.patterns.has(keyOf({ category: key, subject: pattern }))) return;
    const id = JSON.stringify([key, verdict, pattern]);
    const seen = (drafts.get(id)?.seen ?? 0) + times;
    drafts.set(id, { seen, rule: { key, pattern, verdict, file: "suggested", line: 0 } });
  }

  for (const one of cases) {
    const { open, allowed, rejected } = one;
    for (const part of allowed.length > 0 ? open : []) {
      const pattern = usesReadOnly && onlyLooks(part) ? READ_ONLY : patternFor(part, one, hasKin);
      draft(part.category, pattern, "allow", allowed.length);
    }
    // A rejection says something about a part only when no other part could have been the cause.
    const [culprit, another] = rejected.length > 0 ? open.filter((part) => !everAllowed.has(keyOf(part))) : [];
    if (culprit && !another)
      draft(
        culprit.category,
        patternFor(culprit, one, () => false),
        "deny",
        rejected.length,
      );
  }
  return [...drafts.values()]
    .filter(({ rule, seen }) => seen >= (rule.verdict === "deny" ? Math.max(minimum, REJECTIONS_FOR_DENY) : minimum))
    .sort((a, b) => b.seen - a.seen)
    .map(({ rule }) => rule);
}

/** Drops the rules that go against an answer, that lint flags or that save nothing, until none is left to drop. */
function keepSound(rules: Rule[], base: Policy, cases: Case[]): Omit<Suggestions, "prompts"> {
  const layer = { file: "suggested", rules, warnings: [] };
  const policy = { layers: [...base.layers, layer] };
  const [settles, contradicted] = [new Map<Rule | undefined, Sighting[][]>(), new Set<Rule | undefined>()];
  let saved = 0;
  for (const { plan, open, allowed, rejected, wasAllowed, wasRefused } of cases) {
    const { verdict, parts } = judge(policy, plan);
    const deciding = new Set(parts.flatMap(({ rule }) => (rule?.verdict === verdict ? rule : [])));
    if ((verdict === "allow" && wasRefused) || (verdict === "deny" && wasAllowed))
      for (const rule of deciding) contradicted.add(rule);
    const settled = { allow: allowed, pass: [], ask: [], deny: rejected }[verdict];
    if (open.length === 0 || settled.length === 0) continue;
    saved += settled.length;
    for (const rule of deciding) if (!settles.get(rule)?.push(settled)) settles.set(rule, [settled]);
  }
  const flagged = new Set(lintPolicy(layer, [], base.layers).map(({ line }) => line));
  const sound = rules.filter((rule) => !flagged.has(rule.line) && !contradicted.has(rule));
  // Which rules save nothing can be told only once the unsound ones are gone. A guard is not there to save.
  const kept =
    sound.length < rules.length ? sound : rules.filter((rule) => settles.has(rule) || rule.verdict === "ask");
  if (kept.length < rules.length) return keepSound(kept, base, cases);

  const suggestions = rules.map((rule): Suggestion => {
    const evidence = settles.get(rule)?.flat() ?? [];
    return { category: rule.key, pattern: rule.pattern, action: rule.verdict, saves: evidence.length, evidence };
  });
  return { suggestions, saved };
}

/** With a base, the suggestions are a file to go after it. */
export function suggestRules(evidence: Evidence, base: Policy, minimum = 1): Suggestions {
  const { cases } = evidence;
  const prompts = cases.reduce((sum, { allowed, rejected }) => sum + allowed.length + rejected.length, 0);

  function suggest(guards?: Rule[]): Suggestions {
    const drafts = draftRules(evidence, base, minimum, guards !== undefined);
    const nameOf = ({ key, verdict, pattern }: Rule): string => JSON.stringify([key, verdict, pattern]);
    const chosen = drafts.slice(0, MOST_RULES).sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
    // A guard comes first, so that a path that a person did allow stays allowed.
    const rules = [...(guards ?? []), ...chosen].map((rule, index) => ({ ...rule, line: index + 1 }));
    const { suggestions, saved } = keepSound(rules, base, cases);
    return { suggestions, prompts, saved, leftOut: drafts.length - chosen.length || undefined };
  }

  const allowed = cases.filter((one) => one.allowed.length > 0);
  const looking = new Set(allowed.flatMap(({ open }) => open.filter(onlyLooks).map(keyOf)));
  const guards = allowed[0] && looking.size > 1 ? guardsForReadOnly(base, allowed[0].plan.context) : undefined;
  const wide = guards && suggest(guards);
  return wide?.suggestions.some(({ pattern }) => pattern === READ_ONLY) ? wide : suggest();
}

// Drafts a policy from the older sessions, and has the engine try it on those and on the newest.

import { groupBy } from "../../base/group.ts";
import { categoryNamed } from "../../model/categories.ts";
import type { Place } from "../../model/place.ts";
import { NEUTRAL_PLACE } from "../../model/place.ts";
import type { Verdict } from "../../model/verdict.ts";
import { planAt } from "../../plan/plan.ts";
import { judge } from "../../policy/judge.ts";
import type { Policy, Rule } from "../../policy/rules.ts";
import { nameRule, policyOfRules } from "../../policy/rules.ts";
import type { Topic } from "../../replay/overview.ts";
import { holdsPlaceholder } from "../../secrets/names.ts";
import { lintPolicy } from "../lint.ts";
import { chooseAllows } from "./choose.ts";
import type { Case, Evidence, Seen, Sighting } from "./evidence.ts";
import { drafted, guardsFor, looksFor } from "./guards.ts";

export interface Suggestion {
  category: string;
  pattern: string;
  action: Verdict;
  reason?: string;
  /** The prompts that would not have been shown. */
  saves: number;
  evidence: Sighting[];
  /** The calls that it allows, and that a person rejected. */
  rejected: Sighting[];
  runsProjectCode?: true;
}

export interface Suggestions {
  suggestions: Suggestion[];
  /** Those of the sessions that were drafted from, and how many of them all the suggestions together would have settled. */
  prompts: number;
  saved: number;
  /** Allows that were not drafted, since people often rejected such calls. */
  contested: Pick<Suggestion, "category" | "pattern">[];
  /** The newest sessions, which the draft has not seen: how many of their calls prompt without it, and with it. */
  heldOut?: { sessions: number; calls: number; prompts: number; left: number };
}

const MOST_RULES = 40;
const REJECTIONS_FOR_DENY = 2;
/** One session in this many is held out. */
const HELD_OUT = 5;
const LONGEST_DENY = 100;

const isFor = ({ key, pattern }: Rule, topic: Topic): boolean => topic.category === key && topic.pattern === pattern;
const sightingsOf = (seen: Seen[]): Sighting[] => seen.map(({ sighting }) => sighting);
const within = (cases: readonly Case[], holds: (seen: Seen) => boolean): Case[] =>
  cases
    .map((one) => ({ ...one, allowed: one.allowed.filter(holds), rejected: one.rejected.filter(holds) }))
    .filter(({ allowed, rejected }) => allowed.length + rejected.length > 0);
const promptsIn = (cases: readonly Case[]): number =>
  cases.reduce((sum, one) => sum + one.allowed.length + one.rejected.length, 0);

/** The very commands and paths that people kept rejecting, where nothing like them ever ran. */
function draftDenies(cases: readonly Case[], ran: ReadonlySet<string>, minimum: number): Rule[] {
  const allowed = new Set([
    ...ran,
    ...cases.flatMap((one) => (one.allowed.length > 0 ? one.topics.map(({ name }) => name) : [])),
  ]);
  const rejections = cases.flatMap(({ topics: [topic, another], rejected }) =>
    topic && !another && !allowed.has(topic.name) && categoryNamed(topic.category)
      ? rejected.map(({ sighting }) => drafted(topic.category, sighting.subject, "deny"))
      : [],
  );
  const isPlain = ({ pattern }: Rule): boolean =>
    pattern.length <= LONGEST_DENY && /^[\w@.][\w@:./= -]*$/.test(pattern) && !holdsPlaceholder(pattern);
  const groups = groupBy(rejections.filter(isPlain), nameRule);
  return [...groups.values()].flatMap((rules) =>
    rules.length >= Math.max(minimum, REJECTIONS_FOR_DENY) ? rules.slice(0, 1) : [],
  );
}

function arrange(topics: readonly Topic[], denies: Rule[], base: Policy, place: Place): Rule[] {
  const allows = topics.map(({ category, pattern = "" }) => drafted(category, pattern, "allow"));
  allows.push(...looksFor(allows, base, place));
  const { before, after } = guardsFor(allows, base, place);
  const rules = [...before, ...allows.sort((a, b) => (nameRule(a) < nameRule(b) ? -1 : 1)), ...after, ...denies];
  return rules.map((rule, index) => ({ ...rule, line: index + 1 }));
}

/** With as many of the first topics as there is room for, beside the rules that go with them. */
function arrangeFew(topics: readonly Topic[], denies: Rule[], base: Policy, place: Place): Rule[] {
  const rules = arrange(topics, denies, base, place);
  const excess = rules.length - MOST_RULES;
  return excess > 0 ? arrangeFew(topics.slice(0, -Math.ceil(excess / 3)), denies, base, place) : rules;
}

/** What the engine makes of the cases under a draft: for each rule, the cases that it settles. */
function tryDraft(rules: Rule[], base: Policy, cases: readonly Case[]): { settles: Map<Rule, Case[]>; open: Case[] } {
  const policy = { layers: [...base.layers, ...policyOfRules(rules).layers] };
  const settles = new Map(rules.map((rule): [Rule, Case[]] => [rule, []]));
  const open = cases.filter((one) => {
    const plan = planAt(one.call, one.context);
    const { verdict, parts } = judge(policy, plan);
    if (verdict === "ask" || verdict === "pass") return true;
    // A judgement does not name the allow for a file that a command opens, but the case's topics do.
    const isCause = (rule: Rule): boolean =>
      parts.some((part) => part.rule === rule) || one.topics.some((topic) => isFor(rule, topic));
    for (const rule of rules) if (rule.verdict === verdict && isCause(rule)) settles.get(rule)?.push(one);
    return false;
  });
  return { settles, open };
}

function suggestionOf(rule: Rule, settled: readonly Case[], topic?: Topic): Suggestion {
  const { key: category, pattern, verdict: action, reason } = rule;
  const allowed = sightingsOf(settled.flatMap((one) => one.allowed));
  const rejected = sightingsOf(settled.flatMap((one) => one.rejected));
  if (action !== "allow")
    return { category, pattern, action, reason, saves: rejected.length, evidence: rejected, rejected: [] };
  const { runsProjectCode } = topic ?? {};
  return { category, pattern, action, saves: allowed.length, evidence: allowed, rejected, runsProjectCode };
}

function draft(cases: Case[], evidence: Evidence, base: Policy, minimum: number): Suggestions & { rules: Rule[] } {
  const place = cases[0]?.context ?? NEUTRAL_PLACE;
  const { chosen, contested } = chooseAllows(cases, MOST_RULES, minimum);
  const denies = draftDenies(cases, evidence.ran, minimum).slice(0, MOST_RULES / 4);

  const first = arrange(chosen, denies, base, place);
  const flagged = lintPolicy({ file: "suggested", rules: first, warnings: [] }, [], base.layers);
  const sound = first.filter(({ line }) => !flagged.some((message) => message.line === line));
  const rules = arrangeFew(
    chosen.filter((topic) => sound.some((rule) => isFor(rule, topic))),
    sound.filter(({ verdict }) => verdict === "deny"),
    base,
    place,
  );
  const { settles, open } = tryDraft(rules, base, cases);
  // Without the rules that save nothing, some guards are not needed either.
  const useful = rules.filter((rule) => settles.get(rule)?.length);
  const kept = arrange(
    chosen.filter((topic) => useful.some((rule) => isFor(rule, topic))),
    useful.filter(({ verdict }) => verdict === "deny"),
    base,
    place,
  );
  const suggestions = kept.map((rule) => {
    const tried = useful.find((one) => one.verdict === rule.verdict && nameRule(one) === nameRule(rule));
    return suggestionOf(
      rule,
      (tried && settles.get(tried)) ?? [],
      chosen.find((topic) => isFor(rule, topic)),
    );
  });
  const prompts = promptsIn(cases);
  const leftOut = contested.map(({ category, pattern = "" }) => ({ category, pattern }));
  return { rules: kept, suggestions, prompts, saved: prompts - promptsIn(open), contested: leftOut };
}

/** With a base, the suggestions are a file to go after it. */
export function suggestRules(evidence: Evidence, base: Policy, minimum = 1): Suggestions {
  const telling = new Set(
    evidence.cases.flatMap(({ allowed, rejected }) => [...allowed, ...rejected].map(({ session }) => session)),
  );
  const sessions = [...evidence.sessions.values()]
    .filter((one) => telling.has(one))
    .sort((a, b) => a.startedAt - b.startedAt);
  const newest = new Set(sessions.slice(sessions.length - Math.floor(sessions.length / HELD_OUT)));
  const { rules, ...result } = draft(
    within(evidence.cases, ({ session }) => !newest.has(session)),
    evidence,
    base,
    minimum,
  );
  if (newest.size === 0) return result;
  const unseen = within(evidence.cases, ({ session }) => newest.has(session));
  const calls = [...newest].reduce((sum, session) => sum + session.calls, 0);
  const left = promptsIn(tryDraft(rules, base, unseen).open);
  return { ...result, heldOut: { sessions: newest.size, calls, prompts: promptsIn(unseen), left } };
}

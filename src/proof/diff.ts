// What a policy change does, to every possible call and to the recorded ones.
import { posix } from "node:path";
import { callFromSubject } from "../calls/written.ts";
import type { Call } from "../model/call.ts";
import { categoryNamed, effectOf } from "../model/categories.ts";
import { absolute, normalisePlace, type Place } from "../model/place.ts";
import { isStricter, type RuleReference, type Verdict } from "../model/verdict.ts";
import { hasWildcard } from "../pattern/pattern.ts";
import { type Plan, planCall } from "../plan/plan.ts";
import { callOfExactRule } from "../policy/exact.ts";
import { type Judgement, judge } from "../policy/judge.ts";
import { rulebookFor } from "../policy/rulebook.ts";
import { citeRule, nameRule, type Policy, type Rule, referTo, rulesOf } from "../policy/rules.ts";
import { type Change, changeBetween } from "../replay/changes.ts";
import type { Replay } from "../replay/replay.ts";
import type { Comparison, Probe } from "./concern.ts";
import { findConcerns } from "./concerns.ts";
import { OutOfBudget } from "./search.ts";

/** `no` is proved. */
export type Conclusion = "yes" | "no" | "unknown";

export interface Difference {
  category: string;
  subject: string;
  old: Verdict;
  new: Verdict;
  because: string;
  oldRule: RuleReference | null;
  newRule: RuleReference | null;
}

export interface Witness extends Difference, Omit<Probe, "exact"> {
  /** Set where it holds only in another workspace, or for another user. */
  workspace?: string;
  home?: string;
  arguments?: unknown;
}

export interface PolicyDiff {
  loosened: Conclusion;
  /** Whether any deny got weaker. */
  undenied: Conclusion;
  tightened: Conclusion;
  witnesses: Witness[];
  /** Why `loosened` or `undenied` is unknown. */
  doubts: string[];
  changes: (Difference & Change & { recording: string; toolCallId: string })[];
}

export const SEARCH_STEPS = 20_000_000;
const MAX_WITNESSES = 30;
const MAX_WORKSPACES = 200;
/** Judging one call takes about as long as this many steps of the search. */
const PROBE_STEPS = 400;

function explain(before: Policy, after: Policy, old: Judgement, now: Judgement): string {
  const twinIn = (policy: Policy, rule: Rule): Rule | undefined =>
    rulesOf(policy).findLast(
      (other) => other.key === rule.key && other.pattern === rule.pattern && other.workspace === rule.workspace,
    );
  const decisive = (old.verdict === now.verdict || isStricter(old.verdict, now.verdict) ? old : now).parts;
  const { subject } =
    decisive.find(({ verdict }) => !isStricter(old.verdict, verdict) && !isStricter(now.verdict, verdict)) ?? {};
  const [oldRule, newRule] = [old, now].map(
    ({ parts, rule }) => (parts.find((part) => part.subject === subject) ?? { rule }).rule,
  );
  const kept = oldRule && twinIn(after, oldRule);
  const earlier = newRule && twinIn(before, newRule);
  if (oldRule && kept && kept.verdict !== oldRule.verdict)
    return `line ${kept.line}, ${nameRule(kept)}, went from ${oldRule.verdict} to ${kept.verdict}`;
  if (newRule && !earlier) return `line ${newRule.line}, ${nameRule(newRule)}, is new`;
  if (oldRule && !kept) return `${nameRule(oldRule)}, on line ${oldRule.line} before, is gone`;
  if (newRule && earlier?.verdict !== newRule.verdict)
    return `line ${newRule.line}, ${nameRule(newRule)}, went from ${earlier?.verdict} to ${newRule.verdict}`;
  if (newRule && kept && newRule !== kept && newRule.line >= kept.line)
    return `line ${newRule.line}, ${nameRule(newRule)}, now comes after line ${kept.line}, ${nameRule(kept)}`;
  return `it is now ${now.reason}`;
}

function differenceOf(before: Policy, after: Policy, plan: Plan): Omit<Difference, "category" | "subject"> | undefined {
  const [old, now] = [judge(before, plan), judge(after, plan)];
  if (old.verdict === now.verdict) return undefined;
  const [oldRule, newRule] = [old.rule ? referTo(old.rule) : null, now.rule ? referTo(now.rule) : null];
  return { old: old.verdict, new: now.verdict, because: explain(before, after, old, now), oldRule, newRule };
}

function callOf({ category, subject, kind, title, tool, exact }: Probe): Call {
  const call = exact ? callOfExactRule(exact) : callFromSubject(category, subject);
  return { ...call, kind: kind ?? call.kind, title: title ?? call.title, tool };
}

/** A workspace matters only by the rules that it brings in, and by the absolute patterns that it makes relative. */
function placesFor(rules: Rule[], given: Place[]): Place[] {
  const [first] = given.map(normalisePlace) as [Place];
  const folders = rules.flatMap(({ key, pattern, workspace }) => {
    const isPath = /^[/~]/.test(pattern) && (hasWildcard(key) || effectOf(categoryNamed(key) ?? key));
    const names = isPath ? absolute(pattern, first).split("/") : [];
    const literal = names.slice(0, names.some(hasWildcard) ? names.findIndex(hasWildcard) : undefined);
    return [
      ...(workspace ? [absolute(workspace, first)] : []),
      ...literal.map((_, end) => posix.join("/", ...literal.slice(0, end + 1))),
    ];
  });
  const otherUser = rules.some(({ pattern }) => pattern.startsWith("~"))
    ? [{ ...first, home: "/home/another-user" }]
    : [];
  const places = [
    ...given.map(normalisePlace),
    ...["/workspace", ...folders].map((workspace) => ({ ...first, workspace })),
    ...otherUser,
  ];
  return [...new Map(places.map((place) => [`${place.workspace}\n${place.home}`, place])).values()];
}

/** Where such a pattern leads depends on the names above the workspace, and there is no end to those. */
function climbingDoubts(before: Policy, after: Policy): string[] {
  const [old = [], now = []] = [before, after].map((policy) =>
    rulesOf(policy).filter(({ key }) => categoryNamed(key) !== "bash"),
  );
  const outline = (rules: Rule[]): string =>
    JSON.stringify(rules.map(({ key, pattern, verdict, workspace }) => [key, pattern, verdict, workspace]));
  const climbing = [...old, ...now].find(({ pattern }) => /^\.\.(\/|$)/.test(posix.normalize(pattern)));
  return climbing && outline(old) !== outline(now)
    ? [`${citeRule(climbing)} means something else in each workspace; write it as an absolute path`]
    : [];
}

interface Outcome {
  finding: Conclusion;
  witnesses: Witness[];
  doubts: string[];
}

function search(
  before: Policy,
  after: Policy,
  places: Place[],
  matters: Comparison["matters"],
  steps: number,
  wanted: number,
): Outcome {
  const witnesses = new Map<string, Witness>();
  const doubts = new Set(climbingDoubts(before, after));
  if (places.length > MAX_WORKSPACES)
    doubts.add(`the policies name over ${MAX_WORKSPACES} folders that could be a workspace`);
  const budget = { steps };
  const confirm = (probe: Probe, place: Place): Witness | undefined => {
    budget.steps -= PROBE_STEPS;
    if (budget.steps < 0) throw new OutOfBudget();
    const difference = differenceOf(before, after, planCall(callOf(probe), place));
    const { exact, ...shown } = probe;
    const [workspace, home] = (["workspace", "home"] as const).map((key) =>
      place[key] === places[0]?.[key] ? undefined : place[key],
    );
    return difference && matters(difference.old, difference.new)
      ? { ...shown, ...difference, workspace, home, arguments: exact?.input }
      : undefined;
  };

  try {
    for (const place of places.slice(0, MAX_WORKSPACES)) {
      const foundElsewhere = witnesses.size > 0;
      if (
        foundElsewhere &&
        !rulesOf(before)
          .concat(rulesOf(after))
          .some(({ workspace }) => workspace && absolute(workspace, place) === place.workspace)
      )
        continue;
      for (const { what, probes, exhaustive } of findConcerns({
        before: rulebookFor(before, place),
        after: rulebookFor(after, place),
        matters,
        budget,
      })) {
        let witness: Witness | undefined;
        for (const probe of probes) witness ??= confirm(probe, place);
        // One witness for each cause is enough, and the first is the plainest.
        if (witness && !witnesses.has(witness.because + witness.old + witness.new))
          witnesses.set(witness.because + witness.old + witness.new, witness);
        if (!witness && !exhaustive) doubts.add(what);
        if (witnesses.size >= wanted) return { finding: "yes", witnesses: [...witnesses.values()], doubts: [] };
      }
    }
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    doubts.add("the search used up its budget; patterns with fewer wildcards are quicker to compare");
  }
  if (witnesses.size > 0) return { finding: "yes", witnesses: [...witnesses.values()], doubts: [] };
  return { finding: doubts.size > 0 ? "unknown" : "no", witnesses: [], doubts: [...doubts] };
}

function recordedChanges(
  before: Policy,
  after: Policy,
  replays: readonly Replay[],
  mask: (text: string) => string,
): PolicyDiff["changes"] {
  const changes = replays.flatMap(({ calls }) =>
    calls.flatMap(({ plan, decision: { recording, toolCallId, category, subject } }) => {
      const difference = plan && differenceOf(before, after, plan);
      return difference
        ? [
            {
              recording,
              toolCallId,
              category,
              subject,
              ...difference,
              because: mask(difference.because),
              ...changeBetween(difference.old, difference.new),
            },
          ]
        : [];
    }),
  );
  const rank = ({ undenied, change }: Change): number => (undenied ? 0 : change === "loosened" ? 1 : 2);
  return changes.sort((a, b) => rank(a) - rank(b));
}

export interface DiffOptions {
  /** Replayed with `keepCalls`. */
  replays?: readonly Replay[];
  mask?: (text: string) => string;
  steps?: number;
}

/** Each policy is one file. */
export function diffPolicies(
  before: Policy,
  after: Policy,
  place: Place,
  { replays = [], mask = (text) => text, steps = SEARCH_STEPS }: DiffOptions = {},
): PolicyDiff {
  const recordedPlaces = replays.flatMap(({ calls }) => calls.flatMap(({ plan }) => plan?.context ?? []));
  const places = placesFor([...rulesOf(before), ...rulesOf(after)], [place, ...recordedPlaces]);
  const changes = recordedChanges(before, after, replays, mask);
  const loosened = search(before, after, places, isStricter, steps, MAX_WITNESSES);
  const undenied =
    loosened.finding === "no"
      ? loosened
      : search(before, after, places, (old, now) => old === "deny" && now !== "deny", steps, MAX_WITNESSES);
  const tightened = search(after, before, places, isStricter, steps, 1);

  const witnesses = [
    ...new Map(
      [...loosened.witnesses, ...undenied.witnesses]
        .reverse()
        .map((witness) => [witness.because + witness.old + witness.new, witness]),
    ).values(),
  ].reverse();
  const orRecorded = (finding: Conclusion, test: (change: Change) => boolean): Conclusion =>
    changes.some(test) ? "yes" : finding;
  const diff = {
    loosened: orRecorded(witnesses.length > 0 ? "yes" : loosened.finding, ({ change }) => change === "loosened"),
    undenied: orRecorded(
      witnesses.some(({ old }) => old === "deny") ? "yes" : undenied.finding,
      (change) => change.undenied === true,
    ),
    tightened: orRecorded(tightened.finding, ({ change }) => change === "tightened"),
  };
  const doubts = diff.loosened === "unknown" ? loosened.doubts : diff.undenied === "unknown" ? undenied.doubts : [];
  return {
    ...diff,
    witnesses: witnesses.sort((a, b) => Number(b.old === "deny") - Number(a.old === "deny")),
    doubts,
    changes,
  };
}

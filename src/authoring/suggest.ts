import type { Verdict } from "../model/verdict.ts";
import { compile, glob, hasWildcard, overlap } from "../pattern/pattern.ts";
import type { Plan } from "../plan/plan.ts";
import { type JudgedPart, judge } from "../policy/judge.ts";
import { keyProblem, patternProblem } from "../policy/misspellings.ts";
import { isExplicit, type Policy, READ_ONLY, type Rule } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import type { Replay, ReplayedCall } from "../replay/replay.ts";
import { createMasker } from "../secrets/masker.ts";
import { holdsPlaceholder } from "../secrets/names.ts";
import { lintPolicy } from "./lint.ts";
import { familyOf, guardsForReadOnly, onlyLooks } from "./widening.ts";

export interface Suggestion {
  category: string;
  pattern: string;
  action: Verdict;
  /** The prompts that would not have been shown. */
  saves: number;
  evidence: { recording: string; toolCallId: string; subject: string }[];
}

export interface Suggestions {
  suggestions: Suggestion[];
  /** Requests that a person answered, and how many of them all the suggestions together would have settled. */
  prompts: number;
  saved: number;
}

interface Answered {
  call: ReplayedCall;
  plan: Plan;
  /** The parts that the base policy leaves open. */
  open: JudgedPart[];
}

const LONGEST_PATTERN = 200;
const REJECTIONS_FOR_DENY = 2;
const keyOf = ({ category, subject }: JudgedPart): string => `${category}\n${subject}`;

function patternFor(
  judged: JudgedPart,
  { plan, call }: Answered,
  base: Policy,
  families: Map<string, Set<string>>,
): string | undefined {
  const { subject, category } = judged;
  const part = judged.part?.source;
  const family = familyOf(judged);
  const widened = compile(glob(family ?? ""));
  const overridesBase = rulesInForce(base, plan.context, category).some(
    (rule) => isExplicit(rule) && rule.verdict !== "allow" && overlap(compile(glob(rule.pattern)), widened),
  );
  const holdsMessage = part?.type === "command" && part.main.words.some(({ text }) => /\s/.test(text));
  const isWide =
    family &&
    !hasWildcard(family.slice(0, -1)) &&
    !overridesBase &&
    (holdsMessage || (families.get(`${category}\n${family}`)?.size ?? 0) > 1);
  const pattern = isWide ? family : subject;
  const holdsSecret = holdsPlaceholder(call.decision.subject) || createMasker().text(pattern) !== pattern;
  const isUsable =
    pattern !== "" &&
    pattern === pattern.trim() &&
    pattern.length <= LONGEST_PATTERN &&
    (isWide || !hasWildcard(pattern));
  const isSuspect = hasWildcard(category) || keyProblem(category) || patternProblem(category, pattern);
  return isUsable && !holdsSecret && !isSuspect ? pattern : undefined;
}

function draftRules(allowed: Answered[], rejected: Answered[], base: Policy, minimum: number, guards?: Rule[]): Rule[] {
  const families = new Map<string, Set<string>>();
  for (const part of allowed.flatMap(({ open }) => open)) {
    const key = `${part.category}\n${familyOf(part)}`;
    families.set(key, (families.get(key) ?? new Set()).add(part.subject));
  }
  const everAllowed = new Set(allowed.flatMap(({ open }) => open.map(keyOf)));
  const drafts = new Map<string, { rule: Rule; seen: number }>();
  const draft = (key: string, pattern: string | undefined, verdict: Verdict): void => {
    if (pattern === undefined) return;
    const id = JSON.stringify([key, verdict, pattern]);
    const seen = (drafts.get(id)?.seen ?? 0) + 1;
    drafts.set(id, { seen, rule: { key, pattern, verdict, file: "suggested", line: 0 } });
  };
  for (const answered of allowed)
    for (const part of answered.open)
      draft(part.category, guards && onlyLooks(part) ? READ_ONLY : patternFor(part, answered, base, families), "allow");
  for (const answered of rejected) {
    // A rejection says something about a part only when no other part could have been the cause.
    const [culprit, another] = answered.open.filter((part) => !everAllowed.has(keyOf(part)));
    if (culprit && !another) draft(culprit.category, patternFor(culprit, answered, base, new Map()), "deny");
  }
  const rules = [...drafts]
    .filter(
      ([, { rule, seen }]) => seen >= (rule.verdict === "deny" ? Math.max(minimum, REJECTIONS_FOR_DENY) : minimum),
    )
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, { rule }]) => rule);
  // A guard comes first, so that a path that a person did allow stays allowed.
  return [...(guards ?? []), ...rules].map((rule, index) => ({ ...rule, line: index + 1 }));
}

const wasAllowed = ({ call }: Answered): boolean => call.decision.recorded === "allowed";
const wasRefused = ({ call }: Answered): boolean => call.decision.recorded === "rejected";

/** Drops the rules that go against an answer, that lint flags or that save nothing, until none is left to drop. */
function keepSound(rules: Rule[], base: Policy, calls: Answered[], byPerson: Answered[]): Suggestions {
  const layer = { file: "suggested", rules, warnings: [] };
  const policy = { layers: [...base.layers, layer] };
  const answeredByPerson = new Set(byPerson);
  const [settles, contradicted] = [new Map<Rule | undefined, Answered[]>(), new Set<Rule | undefined>()];
  let saved = 0;
  for (const answered of calls) {
    const { verdict, parts } = judge(policy, answered.plan);
    const deciding = new Set(parts.flatMap(({ rule }) => (rule?.verdict === verdict ? rule : [])));
    if ((verdict === "allow" && wasRefused(answered)) || (verdict === "deny" && wasAllowed(answered)))
      for (const rule of deciding) contradicted.add(rule);
    if (
      answered.open.length === 0 ||
      !answeredByPerson.has(answered) ||
      verdict !== (wasAllowed(answered) ? "allow" : "deny")
    )
      continue;
    saved++;
    for (const rule of deciding) if (!settles.get(rule)?.push(answered)) settles.set(rule, [answered]);
  }
  const flagged = new Set(lintPolicy(layer, [], base.layers).map(({ line }) => line));
  const sound = rules.filter((rule) => !flagged.has(rule.line) && !contradicted.has(rule));
  // Which rules save nothing can be told only once the unsound ones are gone. A guard is not there to save.
  const kept =
    sound.length < rules.length ? sound : rules.filter((rule) => settles.has(rule) || rule.verdict === "ask");
  if (kept.length < rules.length) return keepSound(kept, base, calls, byPerson);

  const suggestions = rules.map((rule): Suggestion => {
    const evidence = (settles.get(rule) ?? []).map(
      ({
        call: {
          decision: { recording, toolCallId, subject },
        },
      }) => ({ recording, toolCallId, subject }),
    );
    return { category: rule.key, pattern: rule.pattern, action: rule.verdict, saves: evidence.length, evidence };
  });
  return { suggestions, prompts: byPerson.length, saved };
}

/** `replays` must have kept their calls. With a base, the suggestions are a file to go after it. */
export function suggestRules(replays: readonly Replay[], base: Policy = { layers: [] }, minimum = 1): Suggestions {
  const calls = replays
    .flatMap((replay) => replay.calls)
    .flatMap((call): Answered[] => {
      if (!call.plan) return [];
      const { parts } = judge(base, call.plan);
      return [
        {
          call,
          plan: call.plan,
          open: parts.filter(({ verdict, doubt, rule }) => verdict === "ask" && !doubt && !(rule && isExplicit(rule))),
        },
      ];
    });
  const byPerson = calls.filter(
    ({ call }) => call.decision.by === "person" && /^(allow|reject)_/.test(call.recordedAnswer),
  );

  const [allowed, rejected] = [byPerson.filter(wasAllowed), byPerson.filter(wasRefused)];
  const looking = new Set(allowed.flatMap(({ open }) => open.filter(onlyLooks).map(keyOf)));
  const guards = allowed[0] && looking.size > 1 ? guardsForReadOnly(base, allowed[0].plan.context) : undefined;
  const wide = guards && keepSound(draftRules(allowed, rejected, base, minimum, guards), base, calls, byPerson);
  const isSound = wide?.suggestions.some(({ pattern }) => pattern === READ_ONLY);
  return wide && isSound ? wide : keepSound(draftRules(allowed, rejected, base, minimum), base, calls, byPerson);
}

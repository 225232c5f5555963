// Drafts rules from what people answered. A draft is only as wide as its evidence, and is then tried on every call.
import { posix } from "node:path";
import type { Verdict } from "../model/verdict.ts";
import { compile, glob, hasWildcard, overlap } from "../pattern/pattern.ts";
import type { Plan } from "../plan/plan.ts";
import { type JudgedPart, judge } from "../policy/judge.ts";
import { keyProblem, patternProblem } from "../policy/misspellings.ts";
import { isExplicit, type Policy, type Rule } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import type { Replay, ReplayedCall } from "../replay/replay.ts";
import { createMasker } from "../secrets/masker.ts";
import { holdsPlaceholder } from "../secrets/names.ts";
import { lintPolicy } from "./lint.ts";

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
/** Programs whose second word says what they do, so that the words after it are mere details. */
const HAS_SUBCOMMANDS = /^(git|npm|pnpm|yarn|cargo|go|docker|kubectl|gh|make|pip|uv)$/;
const NEVER_WIDENED = /^(push|publish|reset|clean|checkout|restore|config|delete|rm|apply|install|add|i|run|exec|api)$/;

const keyOf = ({ category, subject }: JudgedPart): string => `${category}\n${subject}`;

/** The wider pattern that would stand for this part and others like it. */
function familyOf({ part: planned, subject }: JudgedPart): string | undefined {
  const part = planned?.source;
  if (part?.type === "path")
    return subject.startsWith("/") || posix.dirname(subject) === "." ? undefined : `${posix.dirname(subject)}/*`;
  if (part?.type !== "command" || part.main.prefix.length > 0) return undefined;
  const [program = "", subcommand = ""] = part.main.words.map(({ text }) => text);
  const isSafe =
    HAS_SUBCOMMANDS.test(program) &&
    /^[a-z][\w-]*$/.test(subcommand) &&
    (!NEVER_WIDENED.test(subcommand) || `${program} ${subcommand}` === "git add");
  return isSafe ? `${program} ${subcommand} *` : undefined;
}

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

function draftRules(allowed: Answered[], rejected: Answered[], base: Policy, minimum: number): Rule[] {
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
    for (const part of answered.open) draft(part.category, patternFor(part, answered, base, families), "allow");
  for (const answered of rejected) {
    // A rejection says something about a part only when no other part could have been the cause.
    const [culprit, another] = answered.open.filter((part) => !everAllowed.has(keyOf(part)));
    if (culprit && !another) draft(culprit.category, patternFor(culprit, answered, base, new Map()), "deny");
  }
  return [...drafts]
    .filter(
      ([, { rule, seen }]) => seen >= (rule.verdict === "deny" ? Math.max(minimum, REJECTIONS_FOR_DENY) : minimum),
    )
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, { rule }], index) => ({ ...rule, line: index + 1 }));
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
  const wasAllowed = ({ call }: Answered): boolean => call.decision.recorded === "allowed";
  const wasRefused = ({ call }: Answered): boolean => call.decision.recorded === "rejected";
  const byPerson = calls.filter(
    ({ call }) => call.decision.by === "person" && /^(allow|reject)_/.test(call.recordedAnswer),
  );

  let rules = draftRules(byPerson.filter(wasAllowed), byPerson.filter(wasRefused), base, minimum);
  for (;;) {
    const layer = { file: "suggested", rules, warnings: [] };
    const policy = { layers: [...base.layers, layer] };
    const judged = calls.map((answered) => ({ answered, ...judge(policy, answered.plan) }));
    const settled = judged.filter(
      ({ answered, verdict }) =>
        answered.open.length > 0 &&
        byPerson.includes(answered) &&
        verdict === (wasAllowed(answered) ? "allow" : "deny"),
    );
    const contradicted = judged.filter(
      ({ answered, verdict }) =>
        (verdict === "allow" && wasRefused(answered)) || (verdict === "deny" && wasAllowed(answered)),
    );
    const decidedBy = (rule: Rule, among: typeof judged): typeof judged =>
      among.filter(({ parts, verdict }) => verdict === rule.verdict && parts.some((part) => part.rule === rule));
    const flagged = new Set(lintPolicy(layer).map(({ line }) => line));
    const sound = rules.filter((rule) => !flagged.has(rule.line) && decidedBy(rule, contradicted).length === 0);
    // Which rules save nothing can be told only once the unsound ones are gone.
    const kept = sound.length < rules.length ? sound : rules.filter((rule) => decidedBy(rule, settled).length > 0);
    if (kept.length < rules.length) {
      rules = kept;
      continue;
    }
    const suggestions = rules.map((rule): Suggestion => {
      const evidence = decidedBy(rule, settled).map(({ answered: { call } }) => ({
        recording: call.decision.recording,
        toolCallId: call.decision.toolCallId,
        subject: call.decision.subject,
      }));
      return { category: rule.key, pattern: rule.pattern, action: rule.verdict, saves: evidence.length, evidence };
    });
    return { suggestions, prompts: byPerson.length, saved: settled.length };
  }
}

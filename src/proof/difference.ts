// One call under two policies, and which edit is to blame.

import { isStricter, type RuleReference, type Verdict } from "../model/verdict.ts";
import type { Judgement } from "../policy/judge.ts";
import { isExplicit, nameRule, type Policy, type Rule, referTo, rulesOf } from "../policy/rules.ts";
import { describeStep } from "./steps.ts";

export interface Difference {
  category: string;
  subject: string;
  old: Verdict;
  new: Verdict;
  /** What that comes to, which also tells one ask from another. */
  step: string;
  because: string;
  oldRule: RuleReference | null;
  newRule: RuleReference | null;
}

export type Describe = (old: Judgement, now: Judgement) => Omit<Difference, "category" | "subject">;

const identify = ({ key, pattern, workspace }: Rule): string => JSON.stringify([key, pattern, workspace]);

/** The rules, old and new, on the part that made the difference. */
function rulesAtFault(old: Judgement, now: Judgement): (Rule | undefined)[] {
  const stricter = old.rank > now.rank ? old : now;
  const { subject } = stricter.parts.find(({ rank }) => rank === stricter.rank) ?? {};
  return [old, now].map(({ parts, rule }) => (parts.find((part) => part.subject === subject) ?? { rule }).rule);
}

export function describeDifferences(before: Policy, after: Policy): Describe {
  const [oldRules, newRules] = [before, after].map(
    (policy) => new Map(rulesOf(policy).map((rule) => [identify(rule), rule])),
  );
  const inBase = new Set(rulesOf({ layers: after.layers.slice(0, -1) }));
  const at = (rule: Rule): string => `${inBase.has(rule) ? `${rule.file}:` : "line "}${rule.line}, ${nameRule(rule)}`;

  function because(old: Judgement, now: Judgement): string {
    const [oldRule, newRule] = rulesAtFault(old, now);
    const kept = oldRule && (inBase.has(oldRule) ? oldRule : newRules?.get(identify(oldRule)));
    const earlier = newRule && (inBase.has(newRule) ? newRule : oldRules?.get(identify(newRule)));
    const overridden = kept && kept !== newRule && isExplicit(kept) ? ` and overrides ${at(kept)}` : "";
    const lock = [oldRule, newRule].find((rule) => rule?.isLocked);
    const other = lock && (lock === oldRule ? kept : earlier);
    if (other && !other.isLocked && other.verdict === lock.verdict)
      return `the file of ${at(other)} is ${lock === oldRule ? "no longer" : "now"} locked`;
    // A rule that went the other way is not why.
    if (
      oldRule &&
      kept &&
      kept.verdict !== oldRule.verdict &&
      isStricter(kept.verdict, oldRule.verdict) === now.rank > old.rank
    )
      return `${at(kept)}, went from ${oldRule.verdict} to ${kept.verdict}`;
    if (newRule && (!earlier || (inBase.has(earlier) && earlier !== newRule)))
      return `${at(newRule)}, is new${overridden}`;
    if (oldRule && (!kept || (inBase.has(kept) && kept !== oldRule)))
      return `${nameRule(oldRule)}, on line ${oldRule.line} before, is gone`;
    if (newRule && earlier?.verdict !== newRule.verdict)
      return `${at(newRule)}, went from ${earlier?.verdict} to ${newRule.verdict}${overridden}`;
    if (newRule && kept && newRule !== kept && newRule.line >= kept.line)
      return `${at(newRule)}, now comes after ${at(kept)}`;
    return `it is now ${now.reason}`;
  }

  return (old, now) => ({
    old: old.verdict,
    new: now.verdict,
    step: describeStep(old.rank, now.rank),
    because: because(old, now),
    oldRule: old.rule ? referTo(old.rule) : null,
    newRule: now.rule ? referTo(now.rule) : null,
  });
}

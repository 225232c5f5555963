// Mutation testing for policies: a rule is covered if changing it changes a verdict that some test holds.
import { resolve } from "node:path";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import type { Plan } from "../plan/plan.ts";
import { type Judgement, judge } from "../policy/judge.ts";
import { type Policy, referTo, replaceRule, rulesOf } from "../policy/rules.ts";

export interface RuleCoverage extends RuleReference {
  action: Verdict;
  /** How many tested calls it decided a part of. */
  decided: number;
  deletionNoticed: boolean;
  flipNoticed: boolean;
}

export interface Coverage {
  /** The share of rules whose deletion or flip some test would notice, rounded down. */
  percent: number;
  rules: RuleCoverage[];
}

const FLIPPED: Record<Verdict, Verdict> = { allow: "deny", ask: "allow", deny: "allow" };

export const isCovered = ({ deletionNoticed, flipNoticed }: RuleCoverage): boolean => deletionNoticed || flipNoticed;

export function measureCoverage(runs: readonly { policy: Policy; plans: Plan[] }[]): Coverage {
  const byRule = new Map<string, RuleCoverage>();
  for (const { policy, plans } of runs) {
    const cases = plans.map((plan) => ({ plan, judgement: judge(policy, plan) }));
    for (const rule of rulesOf(policy)) {
      const index = policy.layers.find(({ rules }) => rules.includes(rule))?.rules.indexOf(rule);
      const key = `${resolve(rule.file)}\n${index}`;
      const coverage = byRule.get(key) ?? {
        ...referTo(rule),
        action: rule.verdict,
        decided: 0,
        deletionNoticed: false,
        flipNoticed: false,
      };
      byRule.set(key, coverage);

      const decides = ({ parts }: Judgement): boolean => parts.some((part) => part.rule === rule);
      const decided = cases.filter(({ judgement }) => decides(judgement));
      const likeliestFirst = [...decided, ...cases.filter(({ judgement }) => !decides(judgement))];
      const isNoticed = (mutant: Policy): boolean =>
        likeliestFirst.some(({ plan, judgement }) => judge(mutant, plan).verdict !== judgement.verdict);
      coverage.decided += decided.length;
      coverage.deletionNoticed ||= isNoticed(replaceRule(policy, rule, []));
      coverage.flipNoticed ||= isNoticed(
        replaceRule(policy, rule, rule.key === "title" ? [] : [{ ...rule, verdict: FLIPPED[rule.verdict] }]),
      );
    }
  }
  const rules = [...byRule.values()];
  return {
    percent: rules.length === 0 ? 100 : Math.floor((100 * rules.filter(isCovered).length) / rules.length),
    rules,
  };
}

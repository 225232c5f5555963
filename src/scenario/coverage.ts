// Mutation testing for policies: a rule is covered if changing it changes a verdict that some test holds.
import { resolve } from "node:path";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import type { Plan } from "../plan/plan.ts";
import type { Judgement } from "../policy/judge.ts";
import { type Policy, type Rule, referTo } from "../policy/rules.ts";
import { createMutator } from "./mutants.ts";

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

export type Observer = (plan: Plan, judgement: Judgement) => void;

/** It takes each call as it is judged, so that none need be kept. Scenarios that share a file share its rules' coverage. */
export interface CoverageMeter {
  observerFor(policy: Policy): Observer;
  of(rule: Rule): RuleCoverage;
  total(): Coverage;
}

export const isCovered = ({ deletionNoticed, flipNoticed }: RuleCoverage): boolean => deletionNoticed || flipNoticed;

export function createCoverageMeter(): CoverageMeter {
  const byPlace = new Map<string, RuleCoverage>();
  const byRule = new WeakMap<Rule, RuleCoverage>();
  const of = (rule: Rule): RuleCoverage => byRule.get(rule) as RuleCoverage;

  function observerFor(policy: Policy): Observer {
    for (const { file, rules } of policy.layers) {
      const path = resolve(file);
      for (const [index, rule] of rules.entries()) {
        const untested = { action: rule.verdict, decided: 0, deletionNoticed: false, flipNoticed: false };
        const coverage = byPlace.get(`${path}\n${index}`) ?? { ...referTo(rule), ...untested };
        byPlace.set(`${path}\n${index}`, coverage);
        byRule.set(rule, coverage);
      }
    }
    const tryOn = createMutator(policy);
    return (plan, { verdict, parts }) => {
      for (const rule of new Set(parts.flatMap((part) => part.rule ?? []))) of(rule).decided++;
      const { rules, notices } = tryOn(plan, verdict);
      for (const rule of rules) {
        of(rule).deletionNoticed ||= notices(rule, "deletion");
        of(rule).flipNoticed ||= notices(rule, "flip");
      }
    };
  }

  function total(): Coverage {
    const rules = [...byPlace.values()];
    const percent = rules.length === 0 ? 100 : Math.floor((100 * rules.filter(isCovered).length) / rules.length);
    return { percent, rules };
  }

  return { observerFor, of, total };
}

// A policy with one rule deleted or flipped. Each is cut down to the rules that bear on the call, and so is quick to compile.
import { setBounded } from "../base/bounded.ts";
import type { Verdict } from "../model/verdict.ts";
import type { Plan } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import { isExplicit, type Policy, type Rule, replaceRule, rulesOf } from "../policy/rules.ts";
import { createBearingFinder } from "./bearing.ts";

export type Mutation = "deletion" | "flip";

export interface Mutants {
  /** No change to any other rule alters the verdict. */
  rules: ReadonlySet<Rule>;
  notices(rule: Rule, mutation: Mutation): boolean;
}

const FLIPPED: Record<Verdict, Verdict> = { allow: "deny", pass: "deny", ask: "allow", deny: "allow" };
const KEPT_MUTANTS = 500;

export function mutate(policy: Policy, rule: Rule, mutation: Mutation): Policy {
  // A title cannot allow.
  const isDeleted = mutation === "deletion" || rule.key === "title";
  return replaceRule(policy, rule, isDeleted ? [] : [{ ...rule, verdict: FLIPPED[rule.verdict] }]);
}

/** Tries changes to the policy on a call, which has this verdict under the policy itself. */
export function createMutator(policy: Policy): (plan: Plan, verdict: Verdict) => Mutants {
  const bearingOn = createBearingFinder(policy);
  const numbers = new Map(rulesOf(policy).map((rule, index) => [rule, index]));
  const mutants = new Map<string, Policy>();

  return (plan, verdict) => {
    const rules = bearingOn(plan);
    const cutDown = (): Policy => ({
      layers: policy.layers.map((layer) => ({ ...layer, rules: layer.rules.filter((rule) => rules.has(rule)) })),
    });

    function notices(rule: Rule, mutation: Mutation): boolean {
      if (!rules.has(rule)) return false;
      // A catch-all bears on most calls, so one whole mutant serves better than a small one for each.
      const among = isExplicit(rule) ? [...rules].map((one) => numbers.get(one)) : "all";
      const name = `${mutation} of ${numbers.get(rule)} among ${among}`;
      const mutant = mutants.get(name) ?? mutate(isExplicit(rule) ? cutDown() : policy, rule, mutation);
      setBounded(mutants, name, mutant, KEPT_MUTANTS);
      return judge(mutant, plan).verdict !== verdict;
    }

    return { rules, notices };
  };
}

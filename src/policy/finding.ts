import { isStricter, type Verdict } from "../model/verdict.ts";
import { citeRule, type Rule } from "./rules.ts";

/** One reason for a verdict. */
export interface Finding {
  verdict: Verdict;
  rule?: Rule;
  reason: string;
  /** An `ask` that came from no rule's verdict, and that an exact allow therefore does not lift. */
  firm?: boolean;
}

const RULE_SAYS: Record<Verdict, string> = { allow: "allowed by", ask: "asked about under", deny: "denied by" };

export function byRule(rule: Rule, detail = ""): Finding {
  return { verdict: rule.verdict, rule, reason: `${detail}${RULE_SAYS[rule.verdict]} ${citeRule(rule)}` };
}

export function byLastMatch(rule: Rule | undefined, category: string): Finding {
  if (rule) return byRule(rule);
  return { verdict: "ask", reason: `no rule matches; add one under "${category}" to decide it` };
}

export function atLeastAsk(reason: string, rule?: Rule): Finding {
  return { verdict: "ask", rule, reason, firm: true };
}

/** The first of the strictest. A firm `ask` outranks a plain one, since mending the rule alone would not help. */
export function strictest<T extends Finding>(findings: readonly (T | undefined)[]): T | undefined {
  let best: T | undefined;
  for (const finding of findings) {
    if (!finding) continue;
    const outranks = best?.verdict === finding.verdict && finding.firm && !best.firm;
    if (!best || outranks || isStricter(finding.verdict, best.verdict)) best = finding;
  }
  return best;
}

// A plan's verdict under a policy, with its reasons.

import { describeError } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import { describeCall } from "../model/call.ts";
import type { Verdict } from "../model/verdict.ts";
import type { Budget } from "../pattern/budget.ts";
import type { PlannedPart } from "../plan/call-check.ts";
import { lookupsIn } from "../plan/check.ts";
import type { Plan } from "../plan/plan.ts";
import { type Evaluation, evaluate, rankOf, type Tables } from "./evaluate.ts";
import { citeRule, isExplicit, type Policy, type Rule } from "./rules.ts";
import { lookUpRow } from "./table.ts";
import { compileTables } from "./tables.ts";

export interface JudgedPart extends Evaluation {
  category: string;
  subject: string;
  reason: string;
  /** Absent if the call could not be judged. */
  part?: PlannedPart;
}

export interface Judgement {
  verdict: Verdict;
  rule?: Rule;
  reason: string;
  /** Those on which a rule or a doubt has something to say. */
  parts: JudgedPart[];
}

const NAMED_PARTS = 4;
const RULE_SAYS: Record<Verdict, string> = { allow: "allowed by", ask: "asked about under", deny: "denied by" };

function reasonFor(part: PlannedPart, evaluation: Evaluation, tables: Tables): string {
  const { verdict, rule, doubt, lookup } = evaluation;
  if (!rule) return doubt ?? `${lookup?.readAs ?? ""}no rule matches; add one under "${part.category}" to decide it`;
  // That a computed argument could match a rule is no news if the part matches it as it stands.
  const [own] = doubt === undefined ? [] : lookupsIn(part.check);
  if (doubt !== undefined && !(own && rule.verdict === "ask" && lookUpRow(tables(own.table), own.text).rule === rule))
    return doubt;
  return `${lookup?.readAs ?? ""}${RULE_SAYS[verdict]} ${citeRule(rule)}`;
}

function judgePart(part: PlannedPart, tables: Tables, budget: Budget): JudgedPart[] {
  const evaluation = evaluate(part.check, tables, budget);
  if (evaluation.verdict === "allow" && !evaluation.rule) return [];
  const { category, subject } = part;
  const { verdict, rule, doubt, lookup } = evaluation;
  const reason = reasonFor(part, evaluation, tables) + (rule?.reason ? `: ${rule.reason}` : "");
  return [{ verdict, rule, doubt, lookup, category, subject, reason, part }];
}

/** A call is stopped by one part, but allowed by all of them, and any of those rules may be the one at fault. */
function summarise(decisive: JudgedPart, parts: JudgedPart[]): string {
  const named = ({ subject, reason }: JudgedPart): string =>
    subject ? `\`${shorten(subject, 100)}\`: ${reason}` : reason;
  if (parts.length === 1) return decisive.reason;
  if (decisive.verdict !== "allow") return named(decisive);
  const byReason = [...new Map(parts.toReversed().map((part) => [part.reason, part])).values()].reverse();
  if (byReason.length === 1) return `every part is ${decisive.reason}`;
  const others = byReason.length - NAMED_PARTS;
  return byReason.slice(0, NAMED_PARTS).map(named).join("; ") + (others > 0 ? `; and ${others} more` : "");
}

/** For all the worst cases of one call. A step takes about a microsecond. */
export function budgetFor({ layers }: Policy, { parts }: Plan): Budget {
  const rules = layers.reduce((sum, layer) => sum + layer.rules.length, 0);
  return { steps: 15_000 + 50 * rules + 10 * parts.length };
}

function judgeParts(policy: Policy, plan: Plan): Judgement {
  const tables = compileTables(policy, plan.context);
  const budget = budgetFor(policy, plan);
  const judged = plan.parts.flatMap((part) => judgePart(part, tables, budget));
  const decisive = judged.reduce((best, part) => (rankOf(part) > rankOf(best) ? part : best));
  // A line of free commands repeats the rule that names one of them, and an operand's allow allows nothing.
  const isNoise = ({ part, rule, verdict }: JudgedPart): boolean =>
    part?.isFallback
      ? rule !== undefined && isExplicit(rule)
      : verdict === "allow" && part?.source?.type === "path" && part.source.explicitOnly === true;
  const parts = judged.filter((one) => one === decisive || !isNoise(one));
  return { verdict: decisive.verdict, rule: decisive.rule, reason: summarise(decisive, parts), parts };
}

/** The verdict of the call's strictest part. It never throws: what cannot be judged is not allowed. */
export function judge(policy: Policy, plan: Plan): Judgement {
  try {
    return judgeParts(policy, plan);
  } catch (error) {
    const doubt = `acp-fx could not judge this call (${describeError(error)})`;
    return {
      verdict: "ask",
      reason: doubt,
      parts: [{ verdict: "ask", doubt, reason: doubt, ...describeCall(plan.call) }],
    };
  }
}

// A plan's verdict under a policy, with its reasons.

import { describeError } from "../base/errors.ts";
import { flatMap } from "../base/flat-map.ts";
import { lookUp } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { describeCall } from "../model/call.ts";
import type { Rank, Verdict } from "../model/verdict.ts";
import { RANK, verdictOf } from "../model/verdict.ts";
import type { PlannedPart } from "../plan/call-check.ts";
import { lookupsIn } from "../plan/check.ts";
import type { Plan } from "../plan/plan.ts";
import { type Evaluation, evaluate, type Tables } from "./evaluate.ts";
import { citeRule, isExplicit, type Policy, type Rule } from "./rules.ts";
import { lookUpRow } from "./table.ts";
import { compileTables } from "./tables.ts";

export interface JudgedPart extends Evaluation {
  verdict: Verdict;
  category: string;
  subject: string;
  reason: string;
  /** Absent if the call could not be judged. */
  part?: PlannedPart;
}

export interface Judgement {
  rank: Rank;
  verdict: Verdict;
  rule?: Rule;
  reason: string;
  /** The reason says no more than which rule decided, or that none matched. */
  isPlain?: boolean;
  /** Those on which a rule or a doubt has something to say. */
  parts: JudgedPart[];
}

const NAMED_PARTS = 4;
const RULE_SAYS: Record<Verdict, string> = {
  allow: "allowed by",
  pass: "left to the agent by",
  ask: "needs approval under",
  deny: "denied by",
};

/** The words before a rule's name. A bare "*" would tell a person nothing. */
export const ruleSays = (verdict: Verdict, key: string): string =>
  RULE_SAYS[verdict] + (key === "*" ? " the catch-all rule" : "");

function reasonFor(part: PlannedPart, evaluation: Evaluation, tables: Tables): string {
  const { rank, rule, doubt, lookup } = evaluation;
  if (!rule && rank === RANK.pass) return "it is the agent's own plan, memory or saved output, and no rule names it";
  if (!rule) return doubt ?? `${lookup?.readAs ?? ""}no rule matches; add one under "${part.category}" to decide it`;
  // That a computed argument could match a rule is no news if the part matches it as it stands.
  const [own] = doubt === undefined ? [] : lookupsIn(part.check);
  if (doubt !== undefined && !(own && rule.verdict === "ask" && lookUpRow(tables(own.table), own.text).rule === rule))
    return doubt;
  const why =
    rank > RANK.pass && part.source?.type === "command" ? lookUp(part.source.classes, rule.pattern) : undefined;
  return `${why ? `it ${why}; ` : (lookup?.readAs ?? "")}${ruleSays(verdictOf(rank), rule.key)} ${citeRule(rule)}`;
}

function judgePart(part: PlannedPart, tables: Tables): JudgedPart[] {
  const evaluation = evaluate(part.check, tables);
  const { rank, rule, doubt, lookup } = evaluation;
  if (rank === RANK.allow && !rule) return [];
  const { category, subject } = part;
  const reason = reasonFor(part, evaluation, tables) + (rule?.reason ? `: ${rule.reason}` : "");
  return [{ rank, verdict: verdictOf(rank), rule, doubt, lookup, category, subject, reason, part }];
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

function judgeParts(policy: Policy, plan: Plan): Judgement {
  const tables = compileTables(policy, plan.context);
  const judged = flatMap(plan.parts, (part) => judgePart(part, tables));
  const decisive = judged.reduce((best, part) => (part.rank > best.rank ? part : best));
  // A line of free commands repeats the rule that names one of them, and an operand's allow allows nothing.
  const isNoise = ({ part, rule, verdict }: JudgedPart): boolean =>
    part?.isFallback
      ? rule !== undefined && isExplicit(rule)
      : verdict === "allow" && part?.source?.type === "path" && part.source.explicitOnly === true;
  const parts = judged.filter((one) => one === decisive || !isNoise(one));
  const { rank, verdict, rule, doubt } = decisive;
  return { rank, verdict, rule, reason: summarise(decisive, parts), isPlain: doubt === undefined, parts };
}

/** The verdict of the call's strictest part. It never throws: what cannot be judged is not allowed. */
export function judge(policy: Policy, plan: Plan): Judgement {
  try {
    return judgeParts(policy, plan);
  } catch (error) {
    return doubted(`acp-fx could not judge this call (${describeError(error)})`, plan);
  }
}

export function doubted(doubt: string, { call }: Plan): Judgement {
  const said = { rank: RANK.doubt, verdict: "ask", reason: doubt } as const;
  return { ...said, parts: [{ ...said, doubt, ...describeCall(call) }] };
}

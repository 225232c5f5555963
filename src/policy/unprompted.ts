// A hook reports every call, and so does an agent that was made to ask about everything. The agent may not have meant to
// ask. So a look or bookkeeping that only a catch-all stops is passed, and no new prompt comes of it.

import type { Rank, Verdict } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import type { PlannedPart } from "../plan/call-check.ts";
import type { Plan } from "../plan/plan.ts";
import type { Tables } from "./evaluate.ts";
import { evaluate } from "./evaluate.ts";
import type { JudgedPart, Judgement } from "./judge.ts";
import type { Policy, Rule } from "./rules.ts";
import { policyOfRules, singlesOut } from "./rules.ts";
import { compileTables } from "./tables.ts";

const ruleOf = (key: string, pattern: string, verdict: Verdict): Rule => ({ key, pattern, verdict, file: "", line: 0 });

/** What it means to look inside the workspace, as rules, so that it follows all that the engine knows of programs. */
const LOOKS = policyOfRules([
  ruleOf("*", "*", "ask"),
  ruleOf("bash", "@readonly", "allow"),
  ...["read", "list", "glob", "grep", "file_info"].flatMap((key) => [
    ruleOf(key, "*", "allow"),
    ruleOf(key, "/*", "ask"),
  ]),
]);

/** The files that a command opens have no verdict of their own unless a rule names them, so they are always tried. */
function areLooks({ context, parts: all }: Plan, parts: readonly (PlannedPart | undefined)[]): boolean {
  const tables = compileTables(LOOKS, context);
  const opened = parts.some((part) => part?.source?.type === "command")
    ? all.filter(({ source }) => source?.type === "path" && source.explicitOnly)
    : [];
  return [...parts, ...opened].every((part) => part && evaluate(part.check, tables).rank === RANK.allow);
}

const partsFrom = (least: Rank, parts: readonly JudgedPart[]): (PlannedPart | undefined)[] =>
  parts.filter(({ rank }) => rank >= least).map(({ part }) => part);

/** Whether the call only looks or keeps the agent's books, besides what the policy allows. */
export const isHarmless = (plan: Plan, judgement?: Judgement): boolean =>
  plan.call.isBookkeeping === true || areLooks(plan, judgement ? partsFrom(RANK.pass, judgement.parts) : plan.parts);

export function rankUnprompted(policy: Policy, plan: Plan, { rank, parts }: Judgement): Rank {
  if (rank <= RANK.pass) return rank;
  if (plan.call.asksPerson) return rank === RANK.deny ? rank : RANK.pass;
  if (!plan.call.isBookkeeping)
    return rank === RANK.ask && areLooks(plan, partsFrom(RANK.ask, parts)) ? RANK.pass : rank;
  const tables = compileTables(policy, plan.context);
  const inTwin: Tables = (choice) =>
    tables(choice.name === "other tools" ? { ...choice, variant: "bookkeeping" } : choice);
  const ranks = parts.map((one) => (one.part ? evaluate(one.part.check, inTwin).rank : one.rank));
  return Math.max(RANK.pass, ...ranks) as Rank;
}

/** Once it has run, such a call gets no verdict. */
export const isUnnamedBookkeeping = (policy: Policy, plan: Plan, judgement: Judgement): boolean =>
  plan.call.isBookkeeping === true &&
  !(judgement.rule && singlesOut(judgement.rule)) &&
  rankUnprompted(policy, plan, judgement) <= RANK.pass;

// A hook reports every call, and so does an agent that was made to ask about everything. The agent may not have meant to
// ask. So a look or bookkeeping that only a catch-all stops is passed, and no new prompt comes of it.

import type { Rank, Verdict } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import type { PlannedPart } from "../plan/call-check.ts";
import type { Plan } from "../plan/plan.ts";
import type { Tables } from "./evaluate.ts";
import { evaluate } from "./evaluate.ts";
import type { Judgement } from "./judge.ts";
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

const isLook = ({ context }: Plan, part: PlannedPart | undefined): boolean =>
  part !== undefined && evaluate(part.check, compileTables(LOOKS, context)).rank === RANK.allow;

/** Whether the call only looks or keeps the agent's books, besides what the policy allows. */
export function isHarmless(plan: Plan, judgement?: Judgement): boolean {
  const parts = judgement?.parts.filter(({ rank }) => rank > RANK.allow).map(({ part }) => part) ?? plan.parts;
  return plan.call.isBookkeeping === true || parts.every((part) => isLook(plan, part));
}

export function rankUnprompted(policy: Policy, plan: Plan, { rank, parts }: Judgement): Rank {
  if (rank <= RANK.pass) return rank;
  if (plan.call.asksPerson) return rank === RANK.deny ? rank : RANK.pass;
  if (!plan.call.isBookkeeping)
    return rank === RANK.ask && parts.every((one) => one.rank < RANK.ask || isLook(plan, one.part)) ? RANK.pass : rank;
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

// A hook reports every call, and so does an agent that was made to ask about everything. The agent may not have meant
// to ask, so where no rule speaks of such a call, acp-fx has no opinion on it, and no new prompt comes of it.

import type { Call } from "../model/call.ts";
import { categoryNamed } from "../model/categories.ts";
import type { Verdict } from "../model/verdict.ts";
import type { Plan } from "../plan/plan.ts";
import { evaluate } from "../policy/evaluate.ts";
import { budgetFor, type JudgedPart, type Judgement } from "../policy/judge.ts";
import { isExplicit, type Policy, type Rule } from "../policy/rules.ts";
import { compileTables } from "../policy/tables.ts";

export interface Unprompted {
  /** Whether an `ask` can be put to the person. */
  hasPrompt: boolean;
}

const ruleOf = (key: string, pattern: string, verdict: Verdict): Rule => ({ key, pattern, verdict, file: "", line: 0 });

/** What it means to look inside the workspace, as rules, so that it follows all that the engine knows of programs. */
const LOOKS: Policy = {
  layers: [
    {
      file: "",
      warnings: [],
      rules: [
        ruleOf("*", "*", "ask"),
        ruleOf("bash", "@readonly", "allow"),
        ...["read", "list", "glob", "grep", "file_info"].flatMap((key) => [
          ruleOf(key, "*", "allow"),
          ruleOf(key, "/*", "ask"),
        ]),
      ],
    },
  ],
};

/** `"mcp_db_drop": "ask"` has no pattern, and yet it singles out one tool. */
export const singlesOut = (rule: Rule): boolean =>
  isExplicit(rule) || (rule.key !== "*" && rule.key !== "kind" && !categoryNamed(rule.key));

/** Bookkeeping that no rule names gets no verdict once it has run. */
export const isOwnBusiness = ({ isBookkeeping }: Call, { rule }: Judgement): boolean =>
  isBookkeeping === true && (!rule || rule.key === "*");

/** Whether a rule that names it, or a doubt, stands against this part. */
export const insists = ({ verdict, doubt, rule }: JudgedPart): boolean =>
  verdict !== "allow" && (doubt !== undefined || (rule !== undefined && singlesOut(rule)));

/** Whether all that the policy's own rules do not allow is a look. */
export function onlyLooks(plan: Plan, judgement?: Judgement): boolean {
  const allowed = new Set(judgement?.parts.flatMap(({ verdict, part }) => (verdict === "allow" && part) || []));
  const looks = compileTables(LOOKS, plan.context);
  const budget = budgetFor(LOOKS, plan);
  return plan.parts.every((part) => allowed.has(part) || evaluate(part.check, looks, budget).verdict === "allow");
}

/** Why acp-fx has no opinion on the call, if it has none. */
export function whyNoOpinion(plan: Plan, judgement: Judgement, { hasPrompt }: Unprompted): string | undefined {
  const { isBookkeeping, asksPerson } = plan.call;
  if (asksPerson && judgement.verdict !== "deny") return "no opinion: the agent puts this to the person itself";
  if (judgement.parts.some(insists)) return undefined;
  if (judgement.verdict === "allow") return undefined;
  if (isBookkeeping) return "no opinion: it is the agent's own bookkeeping, and no rule names it";
  if (judgement.verdict === "deny") return undefined;
  if (onlyLooks(plan, judgement)) return "no opinion: it only looks inside the workspace, and no rule names it";
  return hasPrompt ? undefined : "no opinion: no rule names it, and this agent lets no hook ask";
}

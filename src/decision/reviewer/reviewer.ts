// A reviewer may allow what no rule decided. It cannot deny, and it never sees what a rule or a doubt has stopped.
import { categoryOf } from "../../model/call.ts";
import type { Review } from "../../model/decision.ts";
import type { Inquiry, Question } from "../inquiry.ts";
import { insists } from "../unprompted.ts";

export interface Reviewer {
  /** `begun` stands if the wait is cut short. `ended` never rejects: a failure escalates. */
  review(question: Question, signal: AbortSignal): { begun: Review; ended: Promise<Review> };
}

/** Whether the call asks only because it fell to a catch-all or to no rule. */
export function isForReviewer({ question, judgement, check, noOpinion }: Inquiry): boolean {
  const { asksPerson, kind, operations } = question.plan.call;
  const widensSandbox = operations.some(
    (operation) => operation.type !== "escalation" && categoryOf(operation) === "sandbox",
  );
  if (asksPerson || kind === "switch_mode" || widensSandbox || question.cannotAllow !== undefined) return false;
  if (check && check.decision !== "allow") return false;
  return judgement?.verdict === "ask" && noOpinion === undefined && !judgement.parts.some(insists);
}

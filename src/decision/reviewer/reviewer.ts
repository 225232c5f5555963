// A reviewer may allow what no rule decided. It cannot deny, and it never sees what a rule or a doubt has stopped.

import { widensSandbox } from "../../model/call.ts";
import type { Review } from "../../model/decision.ts";
import { RANK } from "../../model/verdict.ts";
import type { Inquiry, Question } from "../inquiry.ts";

export interface Reviewer {
  /** `begun` stands if the wait is cut short. `ended` never rejects: a failure escalates. */
  review(question: Question, signal: AbortSignal): { begun: Review; ended: Promise<Review> };
}

/** Whether the call is passed, or asks only because it fell to a catch-all or to no rule. */
export function isForReviewer({ question, rank, check }: Inquiry): boolean {
  const { call } = question.plan;
  if (call.asksPerson || call.kind === "switch_mode" || widensSandbox(call) || question.cannotAllow !== undefined)
    return false;
  if (check && check.decision !== "allow") return false;
  return rank === RANK.pass || rank === RANK.ask;
}

// A call that wants an answer, what has been found out about it, and the record of how it ends.

import type { Call } from "../model/call.ts";
import type { Answer, Decider, DecisionRecord, Review } from "../model/decision.ts";
import { describePlan, type Plan } from "../plan/plan.ts";
import { type Judgement, judge } from "../policy/judge.ts";
import { type Policy, referTo } from "../policy/rules.ts";
import { combine } from "./combine.ts";
import type { CallIdentity, Gateway, ToolCheck } from "./gateway/gateway.ts";
import { addGrant, type Grants } from "./grants.ts";
import type { Reviewer } from "./reviewer/reviewer.ts";
import { type Unprompted, whyNoOpinion } from "./unprompted.ts";

/** Who has a say, and whether it binds. */
export interface Authority {
  policy?: Policy;
  policyHash?: string;
  gateway?: Gateway;
  reviewer?: Reviewer;
  unattended?: boolean;
  shadow?: boolean;
}

/** What an audit log needs to be replayed without the recording. */
export interface Circumstances {
  workspace: string;
  cwd: string;
  call: Omit<Call, "input">;
}

/** The caller adds whatever its protocol calls the request. */
export type CallRecord = Omit<DecisionRecord, "requestId"> & Circumstances;

export interface Question {
  identity: CallIdentity;
  plan: Plan;
  grants: Grants;
  /** What the person last asked the agent for. */
  prompt?: string;
  /** Why the caller could not carry out an allow, if it could not. */
  cannotAllow?: string;
  /** The caller's only way to refuse is to cancel. */
  cannotReject?: boolean;
  /** Set where the agent may not have meant to ask. */
  unprompted?: Unprompted;
  /** The person has allowed this very call, which now comes up again. */
  isAllowedAlready?: boolean;
  /** When the call arrived, by `performance.now()`. */
  startedAt: number;
  /** Writes to the audit log, and returns whether the record is safely there. */
  audit?(record: CallRecord): boolean;
}

export interface Inquiry {
  authority: Authority;
  question: Question;
  judgement?: Judgement;
  check?: ToolCheck;
  review?: Review;
  /** Set where the policy leaves an unprompted call to the agent: why it does. */
  noOpinion?: string;
  /** Why it stands as it does. */
  reason: string;
}

export function openInquiry(authority: Authority, question: Question): Inquiry {
  const { plan, unprompted } = question;
  const judged = authority.policy && judge(authority.policy, plan);
  const noOpinion = judged && unprompted && whyNoOpinion(plan, judged, unprompted);
  // A call that goes ahead is never reported as denied.
  const judgement: Judgement | undefined =
    noOpinion && judged?.verdict === "deny" ? { verdict: "allow", reason: noOpinion, parts: [] } : judged;
  return { authority, question, judgement, noOpinion, reason: combine(plan.call, judgement, undefined).reason };
}

export function recordOf(inquiry: Inquiry, answer: Answer, by: Decider, reason = inquiry.reason): CallRecord {
  const { authority, question, judgement, check, review } = inquiry;
  const { identity, plan, startedAt } = question;
  const { input: _input, ...call } = plan.call;
  return {
    ...identity,
    title: plan.call.title,
    kind: plan.call.kind,
    ...describePlan(plan),
    verdict: judgement?.verdict,
    gateway: check?.decision,
    answer,
    by,
    reason,
    rule: judgement?.rule && referTo(judgement.rule),
    latencyMs: Math.round((performance.now() - startedAt) * 1000) / 1000,
    policyHash: authority.policyHash,
    shadow: authority.shadow || undefined,
    review,
    workspace: plan.context.workspace,
    cwd: plan.cwd,
    call,
  };
}

/** What the person answered, or that they never did. The caller logs the record. */
export const noteAnswer = (inquiry: Inquiry, answer: Answer, reason?: string): CallRecord =>
  recordOf(inquiry, answer, "person", reason);

/** Told "always", an agent stops asking, and then no rule holds. So it is to hear "once", and we do the remembering. */
export function noteAlways(inquiry: Inquiry): CallRecord {
  addGrant(inquiry.question.grants, inquiry.question.plan);
  return noteAnswer(inquiry, "allow_once", `${inquiry.reason}; "always" was passed on as "once"`);
}

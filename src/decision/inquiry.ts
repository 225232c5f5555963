// A call that wants an answer, what has been found out about it, and the record of how it ends.

import type { Call } from "../model/call.ts";
import type { Answer, Arrival, Decider, DecisionRecord, Review } from "../model/decision.ts";
import type { Rank } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import { describePlan, type Plan } from "../plan/plan.ts";
import { type Judgement, judge } from "../policy/judge.ts";
import { type Policy, referTo } from "../policy/rules.ts";
import { isHarmless, rankUnprompted } from "../policy/unprompted.ts";
import type { CallIdentity, Gateway, ToolCheck } from "./gateway/gateway.ts";
import { addGrant, type Grants } from "./grants.ts";
import type { Reviewer } from "./reviewer/reviewer.ts";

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
  arrival: Arrival;
  grants: Grants;
  /** What the person last asked the agent for. */
  prompt?: string;
  /** Why the caller could not carry out an allow, if it could not. */
  cannotAllow?: string;
  /** The caller's only way to refuse is to cancel. */
  cannotReject?: boolean;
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
  /** The judgement's, given how the call came. Nothing past this point looks at a rule. */
  rank?: Rank;
  /** Why it stands as it does. */
  reason: string;
}

function rankOnArrival(policy: Policy, { plan, arrival }: Question, judgement: Judgement): Rank {
  const rank = arrival === "request" ? judgement.rank : rankUnprompted(policy, plan, judgement);
  return rank === RANK.ask && arrival === "hook that cannot ask" ? RANK.pass : rank;
}

function whyPassed(plan: Plan, judgement: Judgement): string {
  if (plan.call.asksPerson) return "the agent puts this to the person itself";
  if (plan.call.isBookkeeping) return "it is the agent's own bookkeeping, and no rule names it";
  return isHarmless(plan, judgement)
    ? "it only looks inside the workspace, and no rule names it"
    : "no rule names it, and it is left to the agent";
}

export function openInquiry(authority: Authority, question: Question): Inquiry {
  const { policy } = authority;
  if (!policy) return { authority, question, reason: "nothing governs this session" };
  const judgement = judge(policy, question.plan);
  const rank = rankOnArrival(policy, question, judgement);
  if (rank === judgement.rank) return { authority, question, judgement, rank, reason: judgement.reason };
  const reason = `no opinion: ${whyPassed(question.plan, judgement)}`;
  // A call that goes ahead is never reported as denied.
  const reported: Judgement = judgement.rank === RANK.deny ? { rank, verdict: "pass", reason, parts: [] } : judgement;
  return { authority, question, judgement: reported, rank, reason };
}

export function recordOf(inquiry: Inquiry, answer: Answer, by: Decider, reason = inquiry.reason): CallRecord {
  const { authority, question, judgement, check, review } = inquiry;
  const { identity, plan, arrival, startedAt } = question;
  const { input: _input, ...call } = plan.call;
  return {
    ...identity,
    title: plan.call.title,
    kind: plan.call.kind,
    ...describePlan(plan),
    arrival,
    verdict: judgement?.verdict,
    doubted: judgement?.rank === RANK.doubt || undefined,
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

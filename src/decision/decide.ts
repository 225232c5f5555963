// The table of answers: from what the policy, the gateway, the grants and the reviewer say, to allow, pass, reject or ask.

import type { Arrival, Decider } from "../model/decision.ts";
import { isHook } from "../model/decision.ts";
import { RANK } from "../model/verdict.ts";
import type { Plan } from "../plan/plan.ts";
import { isHarmless } from "../policy/unprompted.ts";
import type { Opinion } from "./combine.ts";
import { combine } from "./combine.ts";
import { isGranted } from "./grants.ts";
import { type Authority, type CallRecord, type Inquiry, openInquiry, type Question, recordOf } from "./inquiry.ts";
import { PREFIXES } from "./prefixes.ts";
import { isForReviewer, type Reviewer } from "./reviewer/reviewer.ts";
import { describeAction } from "./wording.ts";

export interface Notice {
  text: string;
  /** `log` is stderr alone. */
  to: "person" | "log";
}

type Action =
  /** After a `pass`, whatever the agent would have done happens. */
  | { type: "allow" | "pass"; record: CallRecord }
  | { type: "reject"; record: CallRecord; message: string }
  /** `why` is what the prompt tells the person. */
  | { type: "ask"; why: string };

type Grounds = Pick<Opinion, "by" | "reason">;
type Step = Action & Grounds & { notices?: Notice[] };

export type Conclusion = Action & Grounds & { notices: Notice[]; inquiry: Inquiry };

/** The gateway or the reviewer has the call. Once withdrawn, it comes to no conclusion, and nothing is logged. */
export interface Wait {
  type: "wait";
  inquiry: Inquiry;
  conclusion: Promise<Conclusion | undefined>;
  withdraw(): void;
}

const BY_GRANT = { by: "grant", reason: "the person allowed it for this session" } as const;
const BY_EARLIER_ANSWER = { by: "grant", reason: "the person has just allowed this call" } as const;

export const governs = ({ policy, gateway }: Authority): boolean => Boolean(policy ?? gateway);
export const enforces = (authority: Authority): boolean => governs(authority) && !authority.shadow;

const subjectOf = ({ question }: Inquiry): string => describeAction(question.plan);

function rejection(inquiry: Inquiry, by: Decider, prefix: string, reason: string): Extract<Action, { type: "reject" }> {
  const record = recordOf(inquiry, inquiry.question.cannotReject ? "cancelled" : "reject_once", by, reason);
  return { type: "reject", record, message: `${prefix} ${subjectOf(inquiry)} was rejected: ${reason}` };
}

/** Rejects a call in spite of the person's answer. The caller logs the record. */
export const overrule = (inquiry: Inquiry, reason: string): { record: CallRecord; message: string } =>
  rejection(inquiry, inquiry.authority.policy ? "policy" : "gateway", PREFIXES.denied, reason);

/** Nothing goes ahead until that is in the audit log. */
function letThrough(inquiry: Inquiry, type: "allow" | "pass", { by, reason }: Grounds): Step | { obstacle: string } {
  const { cannotAllow, audit } = inquiry.question;
  if (cannotAllow !== undefined) return { obstacle: cannotAllow };
  const record = { ...recordOf(inquiry, "allow_once", by, reason), leftToAgent: type === "pass" || undefined };
  return audit?.(record) === false
    ? { obstacle: "the audit log cannot be written, so nothing is allowed automatically" }
    : { type, record, by, reason };
}

function reject(inquiry: Inquiry, by: Decider, prefix: string, reason: string): Step {
  const action = rejection(inquiry, by, prefix, reason);
  inquiry.question.audit?.(action.record);
  return { ...action, by, reason };
}

/** The agent did not mean to ask, no rule stands against the call, and it only looks or keeps the books. */
const canGoUnasked = ({ question: { plan, arrival }, judgement, rank = RANK.allow }: Inquiry): boolean =>
  arrival !== "request" && rank <= RANK.pass && isHarmless(plan, rank === RANK.allow ? undefined : judgement);

/** A hook passes by saying nothing. A request has to be answered, and only one that we forced is ours to wave on. */
const isLeftToAgent = (inquiry: Inquiry): boolean =>
  inquiry.rank === RANK.pass && (isHook(inquiry.question.arrival) || canGoUnasked(inquiry));

/** Who has said yes to a call that the rules do not allow. */
function approvalOf({ question, review }: Inquiry): Grounds | undefined {
  if (question.isAllowedAlready) return BY_EARLIER_ANSWER;
  if (isGranted(question.grants, question.plan)) return BY_GRANT;
  return review?.decision === "allow" ? { by: "reviewer", reason: review.reason } : undefined;
}

const outagePrefix = ({ check }: Inquiry): string =>
  `${check?.keyRejected ? `${PREFIXES.keyRejected} ` : ""}${PREFIXES.ungoverned}:`;

function inShadow(inquiry: Inquiry, { verdict, by, reason }: Opinion): Step {
  const { review } = inquiry;
  const prefix = by === "outage" ? outagePrefix(inquiry) : PREFIXES.plain;
  const lines = [
    `${verdict} for ${subjectOf(inquiry)}: ${reason}`,
    review ? `the reviewer says ${review.decision}: ${review.reason}` : [],
  ];
  return {
    type: "ask",
    why: reason,
    by,
    reason,
    notices: lines.flat().map((line) => ({ text: `${prefix} shadow: ${line}`, to: "log" })),
  };
}

function inOutage(inquiry: Inquiry, { by, reason }: Opinion): Step {
  const [{ unattended, gateway }, prefix] = [inquiry.authority, outagePrefix(inquiry)];
  if (unattended || gateway?.failsClosed) return reject(inquiry, by, prefix, reason);
  const passed = canGoUnasked(inquiry) ? letThrough(inquiry, "pass", { by, reason }) : undefined;
  if (passed && "type" in passed)
    return {
      ...passed,
      notices: [{ text: `${prefix} ${reason}. ${subjectOf(inquiry)} is left to the agent`, to: "log" }],
    };
  return {
    type: "ask",
    why: reason,
    by,
    reason,
    notices: [{ text: `${prefix} ${reason}. You decide about ${subjectOf(inquiry)}`, to: "person" }],
  };
}

/** `obstacle` is why a call that someone approved of, or was asked to, did not go through. */
function askPerson(inquiry: Inquiry, { verdict, by, reason }: Opinion, obstacle?: string): Step {
  const why = obstacle ?? reason;
  if (inquiry.authority.unattended) return reject(inquiry, by, PREFIXES.approval, `nobody is here to ask (${why})`);
  if (inquiry.question.arrival === "hook that cannot ask")
    return reject(inquiry, by, PREFIXES.approval, `this agent lets no hook ask the person (${why})`);
  const message = [verdict === "ask" ? reason : [], obstacle ?? []].flat().join("; ");
  // Some editors show only a request's diff, and some only the title that the agent first gave the call.
  const text = `${PREFIXES.approval} ${subjectOf(inquiry)}: ${message}`;
  const notices: Notice[] = message && !inquiry.question.plan.call.asksPerson ? [{ text, to: "person" }] : [];
  return { type: "ask", why: message || `the agent itself asks (${reason})`, by, reason: why, notices };
}

function nextStep(inquiry: Inquiry): Step {
  const { authority, review } = inquiry;
  const opinion = combine(inquiry);
  const { verdict, by, reason } = opinion;
  if (authority.shadow) return inShadow(inquiry, opinion);
  if (!governs(authority)) return { type: "ask", why: reason, by, reason };
  if (verdict === "deny")
    return reject(inquiry, by, reason.startsWith("approval-") ? PREFIXES.approval : PREFIXES.denied, reason);
  if (by === "outage") return inOutage(inquiry, opinion);
  const isPassed = verdict === "pass" && isLeftToAgent(inquiry);
  const grounds = verdict === "allow" || isPassed ? opinion : approvalOf(inquiry);
  if (!grounds) return askPerson(inquiry, opinion, review && `the reviewer did not allow it: ${review.reason}`);
  const attempt = letThrough(inquiry, isPassed ? "pass" : "allow", grounds);
  return "type" in attempt ? attempt : askPerson(inquiry, opinion, attempt.obstacle);
}

function conclude(inquiry: Inquiry): Conclusion {
  const step = nextStep(inquiry);
  const fromGateway = (inquiry.check?.messages ?? []).map((text): Notice => ({ text, to: "person" }));
  return { ...step, notices: [...fromGateway, ...(step.notices ?? [])], inquiry: { ...inquiry, reason: step.reason } };
}

function reviewerFor(inquiry: Inquiry): Reviewer | undefined {
  const { reviewer } = inquiry.authority;
  return reviewer && isForReviewer(inquiry) && !isLeftToAgent(inquiry) && !approvalOf(inquiry) ? reviewer : undefined;
}

/** Fills in the inquiry as the answers come, so that one that is withdrawn still says how far it got. */
async function consult(inquiry: Inquiry, signal: AbortSignal): Promise<Conclusion | undefined> {
  const { authority, question } = inquiry;
  if (authority.gateway) inquiry.check = await authority.gateway.checkTool(question.identity, question.plan, signal);
  const reviewing = signal.aborted ? undefined : reviewerFor(inquiry)?.review(question, signal);
  if (reviewing) {
    inquiry.review = reviewing.begun;
    inquiry.review = await reviewing.ended;
  }
  return signal.aborted ? undefined : conclude(inquiry);
}

/** An allow or a reject is in the audit log by the time it is returned. Only a gateway or a reviewer makes it wait. */
export function decide(authority: Authority, question: Question): Conclusion | Wait {
  const inquiry = openInquiry(authority, question);
  const waits = inquiry.rank !== RANK.deny && (authority.gateway ?? reviewerFor(inquiry));
  if (!waits) return conclude(inquiry);
  const withdrawal = new AbortController();
  const conclusion = consult(inquiry, withdrawal.signal);
  return { type: "wait", inquiry, conclusion, withdraw: () => withdrawal.abort() };
}

/** What the policy alone would have the agent hear. Nothing is logged, and nobody is asked. */
export function rehearse(authority: Authority, plan: Plan, arrival: Arrival): Conclusion | Wait {
  return decide(authority, {
    identity: { sessionId: "", toolCallId: "" },
    plan,
    arrival,
    grants: new Set(),
    startedAt: 0,
  });
}

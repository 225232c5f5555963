// The table of answers: from what the policy, the gateway, the grants and the reviewer say, to allow, reject or ask the person.

import { shorten } from "../base/text.ts";
import type { Decider } from "../model/decision.ts";
import { describePlan } from "../plan/plan.ts";
import { combine } from "./combine.ts";
import { isGranted } from "./grants.ts";
import { type Authority, type CallRecord, type Inquiry, openInquiry, type Question, recordOf } from "./inquiry.ts";
import { PREFIXES } from "./prefixes.ts";
import { isForReviewer, type Reviewer } from "./reviewer/reviewer.ts";
import { onlyLooks } from "./unprompted.ts";

export interface Notice {
  text: string;
  /** `log` is stderr alone. */
  to: "person" | "log";
}

type Action =
  { type: "allow"; record: CallRecord } | { type: "reject"; record: CallRecord; message: string } | { type: "ask" };

export type Conclusion = Action & { by: Decider; reason: string; notices: Notice[]; inquiry: Inquiry };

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

const subjectOf = ({ question }: Inquiry): string => shorten(describePlan(question.plan).subject, 200);

function rejection(inquiry: Inquiry, by: Decider, prefix: string, reason: string): Extract<Action, { type: "reject" }> {
  const record = recordOf(inquiry, inquiry.question.cannotReject ? "cancelled" : "reject_once", by, reason);
  return { type: "reject", record, message: `${prefix} ${subjectOf(inquiry)} was rejected: ${reason}` };
}

/** Rejects a call in spite of the person's answer. The caller logs the record. */
export const overrule = (inquiry: Inquiry, reason: string): { record: CallRecord; message: string } =>
  rejection(inquiry, inquiry.authority.policy ? "policy" : "gateway", PREFIXES.denied, reason);

/** Nothing is allowed until that is in the audit log. */
function tryAllow(inquiry: Inquiry, by: Decider, reason: string): { record: CallRecord } | { obstacle: string } {
  const { cannotAllow, audit } = inquiry.question;
  if (cannotAllow !== undefined) return { obstacle: cannotAllow };
  const record = recordOf(inquiry, "allow_once", by, reason);
  return audit?.(record) === false
    ? { obstacle: "the audit log cannot be written, so nothing is allowed automatically" }
    : { record };
}

/** The person can guess why a call that no rule names has come to them, but not which rule or doubt stopped one. */
function needsExplaining({ question, judgement }: Inquiry): boolean {
  if (!judgement || question.plan.call.asksPerson) return false;
  const { rule, parts } = judgement;
  const isFallback = !rule || (rule.pattern === "*" && (rule.key === "*" || rule.key === "bash"));
  return !isFallback || parts.some(({ doubt }) => doubt !== undefined);
}

/** A look or bookkeeping that the agent did not mean to ask about, and that no rule stands against. */
function isHarmless({ question: { plan, unprompted }, judgement, noOpinion }: Inquiry): boolean {
  const isUnopposed = !judgement || judgement.verdict === "allow" || noOpinion !== undefined;
  return unprompted !== undefined && isUnopposed && (plan.call.isBookkeeping || onlyLooks(plan));
}

/** Who has said yes to a call that the rules only ask about. */
function approvalOf({ question, review }: Inquiry): { by: Decider; reason: string } | undefined {
  if (question.isAllowedAlready) return BY_EARLIER_ANSWER;
  if (isGranted(question.grants, question.plan)) return BY_GRANT;
  return review?.decision === "allow" ? { by: "reviewer", reason: review.reason } : undefined;
}

function conclude(inquiry: Inquiry): Conclusion {
  const { authority, question, judgement, check, review, noOpinion } = inquiry;
  const local = judgement && noOpinion ? { ...judgement, verdict: "allow" as const, reason: noOpinion } : judgement;
  const { verdict, by, reason } = combine(question.plan.call, local, check);
  const outagePrefix = `${check?.keyRejected ? `${PREFIXES.keyRejected} ` : ""}${PREFIXES.ungoverned}:`;
  const notices = (check?.messages ?? []).map((text): Notice => ({ text, to: "person" }));
  const tell = (text: string): void => void notices.push({ text, to: "person" });
  const ask = (why: string): Conclusion => ({
    type: "ask",
    by,
    reason: why,
    notices,
    inquiry: { ...inquiry, reason: why },
  });
  const reject = (prefix: string, why: string): Conclusion => {
    const action = rejection(inquiry, by, prefix, why);
    question.audit?.(action.record);
    return { ...action, by, reason: why, notices, inquiry };
  };

  if (authority.shadow) {
    const prefix = by === "outage" ? outagePrefix : PREFIXES.plain;
    notices.push({ text: `${prefix} shadow: ${verdict} for ${subjectOf(inquiry)}: ${reason}`, to: "log" });
    if (review)
      notices.push({ text: `${prefix} shadow: the reviewer says ${review.decision}: ${review.reason}`, to: "log" });
  }
  if (!enforces(authority)) return ask(reason);
  if (verdict === "deny") return reject(reason.startsWith("approval-") ? PREFIXES.approval : PREFIXES.denied, reason);
  if (by === "outage") {
    if (authority.unattended || authority.gateway?.failsClosed) return reject(outagePrefix, reason);
    const unasked = isHarmless(inquiry) ? tryAllow(inquiry, by, reason) : undefined;
    if (unasked && "record" in unasked) {
      notices.push({ text: `${outagePrefix} ${reason}. ${subjectOf(inquiry)} is left to the agent`, to: "log" });
      return { type: "allow", record: unasked.record, by, reason, notices, inquiry };
    }
    tell(`${outagePrefix} ${reason}. You decide about ${subjectOf(inquiry)}`);
    return ask(reason);
  }

  let obstacle: string | undefined;
  const grounds = verdict === "allow" ? { by, reason } : approvalOf(inquiry);
  if (grounds) {
    const attempt = tryAllow(inquiry, grounds.by, grounds.reason);
    if ("record" in attempt) return { type: "allow", record: attempt.record, ...grounds, notices, inquiry };
    obstacle = attempt.obstacle;
  } else if (review) obstacle = `the reviewer did not allow it: ${review.reason}`;
  if (authority.unattended) return reject(PREFIXES.approval, `nobody is here to ask (${obstacle ?? reason})`);
  if (question.unprompted?.hasPrompt === false)
    return reject(PREFIXES.approval, `this agent lets no hook ask the person (${obstacle ?? reason})`);
  if (obstacle !== undefined) tell(`${PREFIXES.approval} ${subjectOf(inquiry)}: ${obstacle}`);
  if (verdict === "ask" && (by === "gateway" || needsExplaining(inquiry)))
    tell(`${PREFIXES.approval} ${subjectOf(inquiry)}: ${reason}`);
  return ask(obstacle ?? reason);
}

const reviewerFor = (inquiry: Inquiry): Reviewer | undefined =>
  inquiry.authority.reviewer && isForReviewer(inquiry) && !approvalOf(inquiry) ? inquiry.authority.reviewer : undefined;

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
  const waits = inquiry.judgement?.verdict !== "deny" && (authority.gateway ?? reviewerFor(inquiry));
  if (!waits) return conclude(inquiry);
  const withdrawal = new AbortController();
  const conclusion = consult(inquiry, withdrawal.signal);
  return { type: "wait", inquiry, conclusion, withdraw: () => withdrawal.abort() };
}

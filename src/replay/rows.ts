// Builds the rows of a replay, whether a call comes from frames, a transcript or an audit log.

import type { CallIdentity } from "../decision/gateway/gateway.ts";
import { outcomeOf } from "../model/decision.ts";
import type { Answered } from "../model/past-call.ts";
import { describePlan } from "../plan/plan.ts";
import { referTo } from "../policy/rules.ts";
import { ruleHiddenByMask } from "./masked.ts";
import type { Assessment, PlannedCall, ReplayDecision, ReplayedCall, ReplayOptions, Run, Settled } from "./results.ts";

/** What a policy makes of a call, whatever became of it. */
export function assess<Digest>(
  call: PlannedCall,
  { policy, digest, keepCalls }: ReplayOptions<Digest>,
): Assessment<Digest> {
  const { plan, judgement } = call;
  const hidden = policy && ruleHiddenByMask(policy, plan);
  const { category, subject } = describePlan(plan);
  return {
    category,
    subject,
    verdict: judgement?.verdict,
    rule: judgement?.rule && referTo(judgement.rule),
    reason: judgement?.reason,
    isPlain: judgement?.isPlain,
    dependsOnMasked: hidden && referTo(hidden),
    digest: digest?.(call),
    plan: keepCalls ? plan : undefined,
    judgement: keepCalls ? judgement : undefined,
  };
}

/** Until it is noted otherwise, nobody answered it, and nobody would. */
export function requestRow<Digest>(
  recording: string,
  { sessionId, toolCallId }: CallIdentity,
  assessment: Assessment<Digest>,
  at: number,
): ReplayedCall<Digest> {
  const { category, subject, verdict = "ask", rule = null, reason = "", dependsOnMasked } = assessment;
  const { isPlain, isBlocked, digest, plan, judgement } = assessment;
  const decision: ReplayDecision = {
    recording,
    sessionId,
    toolCallId,
    category,
    subject,
    recorded: "unanswered",
    by: "person",
    verdict,
    rule,
    reason,
    replayed: { answer: "unanswered", by: "person" },
    dependsOnMasked,
  };
  return { decision, at, recordedAnswer: "unanswered", isPlain, isBlocked, digest, plan, judgement };
}

export function noteRecorded(call: ReplayedCall, { answer, by, verdict, shadow, leftToAgent }: Answered): void {
  call.recordedAnswer = answer;
  call.wasLeftToAgent = leftToAgent && !shadow;
  Object.assign(call.decision, { recorded: outcomeOf(answer), by, recordedVerdict: verdict, shadow });
}

export function noteReplayed(call: ReplayedCall, { answer, by, leftToAgent, gateway, reason }: Settled): void {
  Object.assign(call.decision, { replayed: { answer, by, leftToAgent }, gateway });
  // The policy asks and nobody is asked, or nobody can be, so the reason has to say why.
  if (call.decision.verdict !== "ask" || (by !== "policy" && by !== "reviewer")) return;
  call.decision.reason = reason;
  call.isPlain = false;
}

/** A call that ran with no request. Until it is known what the call was, there is no assessment. */
export function runRow<Digest>(
  { recording, toolCallId, kind, title, at }: Pick<Run, "recording" | "toolCallId" | "kind" | "title" | "at">,
  { category, subject, verdict, rule, reason, dependsOnMasked, digest, isBlocked }: Partial<Assessment<Digest>>,
  approval?: "unknown",
): Run<Digest> {
  return {
    recording,
    toolCallId,
    kind,
    at,
    title,
    category,
    subject,
    verdict,
    rule,
    reason,
    dependsOnMasked,
    digest,
    isBlocked,
    approval,
  };
}

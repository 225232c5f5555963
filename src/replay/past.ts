// Judges calls that are known from a transcript or an audit log. A history repeats itself, so each is judged once.

import { integrationOf } from "../agents/integrations.ts";
import { policyFor } from "../agents/respelt-policy.ts";
import { setBounded } from "../base/bounded.ts";
import { decide } from "../decision/decide.ts";
import { isOwnBusiness } from "../decision/unprompted.ts";
import type { Call } from "../model/call.ts";
import { outcomeOf } from "../model/decision.ts";
import type { Ending, PastCall, PastPlace } from "../model/past-call.ts";
import { flavourOf } from "../model/place.ts";
import { describePlan, type Plan, planCall } from "../plan/plan.ts";
import { type Judgement, judge } from "../policy/judge.ts";
import { type Policy, referTo, rulesOf } from "../policy/rules.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { compareWithRecord } from "./changes.ts";
import { ruleHiddenByMask } from "./masked.ts";
import type { PlannedCall, Replay, ReplayDecision, ReplayOptions } from "./results.ts";

/** What a policy makes of a call, whatever became of it. */
interface Assessment<Digest> extends Pick<ReplayDecision, "category" | "subject" | "reason" | "dependsOnMasked"> {
  title: string;
  verdict?: ReplayDecision["verdict"];
  rule?: NonNullable<ReplayDecision["rule"]>;
  /** How it would be answered, if nobody has to be asked. */
  settled?: ReplayDecision["replayed"];
  digest?: Digest;
  plan?: Plan;
}

/** Adds a call to a replay. `at` is the number of its record. */
export type PastJudge<Digest> = (past: PastCall, replay: Replay<Digest>, at: number) => void;

const REMEMBERED_CALLS = 5000;
const LONGEST_REMEMBERED = 2000;
const CUT_SHORT: ReturnType<typeof answerNow> = {
  judgement: {
    verdict: "ask",
    reason: "the log holds only part of this call, and the rest could decide it",
    parts: [],
  },
};

/** Gives the policy with its names as each agent spells them. */
export function respelling(policy: Policy): (agent?: string) => Policy {
  const policies = new Map<string, Policy>();
  return (agent = "") => {
    const hook = integrationOf(agent)?.hook;
    const own = policies.get(agent) ?? (hook ? policyFor(hook, policy) : policy);
    policies.set(agent, own);
    return own;
  };
}

const wasAsked = (ending: Ending): PlannedCall["wasAsked"] => ending.type === "answered" || (ending.approval ?? false);

function answerNow(
  plan: Plan,
  { isUnprompted }: PastCall,
  { policy, unattended }: ReplayOptions,
): { judgement?: Judgement; settled?: ReplayDecision["replayed"] } {
  const identity = { sessionId: "", toolCallId: "" };
  const unprompted = isUnprompted ? { hasPrompt: true } : undefined;
  const conclusion = decide({ policy, unattended }, { identity, plan, grants: new Set(), startedAt: 0, unprompted });
  const settled = "record" in conclusion ? { answer: conclusion.record.answer, by: conclusion.by } : undefined;
  return { judgement: conclusion.inquiry.judgement, settled };
}

function judgeRun(plan: Plan, { policy }: ReplayOptions): ReturnType<typeof answerNow> {
  const judgement = policy && judge(policy, plan);
  return judgement && !isOwnBusiness(plan.call, judgement) ? { judgement } : {};
}

function assess<Digest>(past: PastCall, options: ReplayOptions<Digest>, masker?: Masker): Assessment<Digest> {
  const { call, place, ending, agent } = past;
  const { policy, keepCalls, digest } = options;
  const mask = (text: string): string => masker?.text(text) ?? text;
  const plan = planCall(call, { ...place, flavour: flavourOf(place.workspace) });
  const hidden = policy && ruleHiddenByMask(policy, plan);
  const judged = ending.type === "ran" ? judgeRun(plan, options) : answerNow(plan, past, options);
  const { judgement, settled } = past.cut === "call" || (past.cut && hidden) ? CUT_SHORT : judged;
  const { category, subject } = describePlan(plan);
  const rule = judgement?.rule && referTo(judgement.rule);
  const digested = digest?.({ plan, judgement, wasAsked: wasAsked(ending), agent });
  const maskedSubject = mask(subject);
  return {
    category,
    subject: maskedSubject,
    title: call.title === subject ? maskedSubject : mask(call.title),
    verdict: judgement?.verdict,
    rule: rule && { ...rule, pattern: mask(rule.pattern) },
    reason: mask(judgement?.reason ?? ""),
    dependsOnMasked: hidden && referTo(hidden),
    settled,
    digest: masker ? maskData(digested, masker) : digested,
    plan: keepCalls ? plan : undefined,
  };
}

/** Where the answer is up to the person, theirs stands in, if they gave one. */
function answerInStead({ answer, by }: Extract<Ending, { type: "answered" }>): ReplayDecision["replayed"] {
  return by === "person" || by === "grant" ? { answer, by } : { answer: "unanswered", by: "person" };
}

/** With a masker, what is added is masked. */
export function createPastJudge<Digest>(options: ReplayOptions<Digest>, masker?: Masker): PastJudge<Digest> {
  const assessments = new Map<string, Assessment<Digest>>();
  const latest = new WeakMap<
    Call,
    { place: PastPlace; wasAsked: PlannedCall["wasAsked"]; assessment: Assessment<Digest> }
  >();
  const policyOf = options.policy && respelling(options.policy);
  // Only an exact rule looks at the rest of the arguments, such as a file's new content. With no policy here, the
  // digest may have one.
  const needsInput = options.keepCalls || !options.policy || rulesOf(options.policy).some(({ exact }) => exact);

  function assessOnce(past: PastCall): Assessment<Digest> {
    const { agent, call, place, ending, isUnprompted } = past;
    const key = JSON.stringify([
      agent,
      place,
      wasAsked(ending),
      isUnprompted,
      past.cut,
      needsInput ? call : { ...call, input: 0 },
    ]);
    const isShort = key.length <= LONGEST_REMEMBERED;
    const known = isShort ? assessments.get(key) : undefined;
    if (known) return known;
    const assessment = assess(past, { ...options, policy: policyOf?.(agent) }, masker);
    if (isShort) setBounded(assessments, key, assessment, REMEMBERED_CALLS);
    return assessment;
  }

  /** A reader gives the same object for a call that it has seen lately, which spares making a key. */
  function assessAgain(past: PastCall): Assessment<Digest> {
    const last = latest.get(past.call);
    if (last?.place === past.place && last.wasAsked === wasAsked(past.ending)) return last.assessment;
    const assessment = assessOnce(past);
    latest.set(past.call, { place: past.place, wasAsked: wasAsked(past.ending), assessment });
    return assessment;
  }

  return (past, replay, at) => {
    const { sessionId, toolCallId, call, ending } = past;
    const { file: recording } = replay;
    const { kind } = call;
    replay.isPast = true;
    if (call.operations.length === 0) {
      replay.unasked.push({ recording, toolCallId, kind, title: masker?.text(call.title) ?? call.title, at });
      return;
    }
    const { title, category, subject, verdict, rule, reason, dependsOnMasked, settled, digest, plan } =
      assessAgain(past);
    if (ending.type === "ran") {
      const { approval } = ending;
      replay.unasked.push({
        recording,
        toolCallId,
        kind,
        title,
        category,
        subject,
        approval,
        verdict,
        rule,
        reason: verdict && reason,
        dependsOnMasked,
        at,
        digest,
      });
      return;
    }
    const decision: ReplayDecision = {
      recording,
      sessionId,
      toolCallId,
      category,
      subject,
      recorded: outcomeOf(ending.answer),
      by: ending.by,
      verdict: verdict ?? "ask",
      rule: rule ?? null,
      reason,
      replayed: settled ?? answerInStead(ending),
      dependsOnMasked,
      recordedVerdict: ending.verdict,
      shadow: ending.shadow,
    };
    compareWithRecord(decision, options.policy !== undefined);
    replay.calls.push({ decision, at, recordedAnswer: ending.answer, digest, plan });
  };
}

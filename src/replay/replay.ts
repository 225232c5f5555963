// Sets what was answered in a session beside what a policy says now.

import type { Dialect } from "../agents/dialect.ts";
import { dialectOf } from "../agents/dialects.ts";
import type { Gateway } from "../decision/gateway/gateway.ts";
import { type Answer, type Decider, type Outcome, outcomeOf } from "../model/decision.ts";
import type { LateVerdict, RuleReference, Verdict } from "../model/verdict.ts";
import { describePlan, type Plan } from "../plan/plan.ts";
import type { Judgement } from "../policy/judge.ts";
import { type Policy, referTo } from "../policy/rules.ts";
import { createJournal } from "../recording/journal.ts";
import type { Problem, Recording } from "../recording/reader.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { type Change, changeSince } from "./changes.ts";
import type { ReplayEvent } from "./events.ts";
import { ruleHiddenByMask } from "./masked.ts";
import { playRecording } from "./play.ts";

export interface ReplayDecision extends Change {
  recording: string;
  sessionId: string;
  toolCallId: string;
  category: string;
  subject: string;
  /** What was answered then, and by whom. */
  recorded: Outcome;
  by: Decider;
  /** What the policy of that time said, if the session was governed by one. */
  recordedVerdict?: Verdict;
  /** That policy only watched, so its verdict did not bind the answer. */
  shadow?: boolean;
  /** What this policy says. With a gateway and no policy, what the gateway says. */
  verdict: Verdict;
  rule: RuleReference | null;
  reason: string;
  gateway?: Verdict | "outage";
  /** How it would be answered now. Where that is up to the person, their recorded answer stands in. */
  replayed: { answer: Answer; by: Decider };
  /** This rule might decide otherwise if it could see a masked value. */
  dependsOnMasked?: RuleReference;
}

export interface UnaskedCall extends LateVerdict {
  recording: string;
  toolCallId: string;
  kind: string;
  title: string;
  subject?: string;
}

export interface ReplayedCall {
  decision: ReplayDecision;
  /** The number of the request's record, counting from 0. */
  at: number;
  recordedAnswer: Answer;
  /** Kept only on request, since it holds the call's whole input. It is never masked. */
  plan?: Plan;
  judgement?: Judgement;
}

export interface Replay {
  file: string;
  dialect: Dialect;
  calls: ReplayedCall[];
  unasked: (UnaskedCall & { at: number })[];
  /** `fs/*` and `terminal/create` requests that this policy would refuse. */
  refusals: { recording: string; method: string; subject: string; reason: string }[];
  problems: Problem[];
}

export interface ReplayOptions {
  policy?: Policy;
  gateway?: Gateway;
  unattended?: boolean;
  keepCalls?: boolean;
  /** Masks the results of a recording that was made without masking. Verdicts still see the real values. */
  masker?: Masker;
}

interface OpenRequest {
  call: ReplayedCall;
  isAnswered: boolean;
}

function startCall(
  { identity, plan, judgement, at }: Extract<ReplayEvent, { type: "judged" }>,
  recording: string,
  { policy, keepCalls }: ReplayOptions,
): ReplayedCall {
  const hidden = policy && ruleHiddenByMask(policy, plan);
  const decision: ReplayDecision = {
    recording,
    ...identity,
    ...describePlan(plan),
    recorded: "unanswered",
    by: "person",
    verdict: judgement?.verdict ?? "ask",
    rule: judgement?.rule ? referTo(judgement.rule) : null,
    reason: judgement?.reason ?? "",
    replayed: { answer: "unanswered", by: "person" },
    dependsOnMasked: hidden && referTo(hidden),
  };
  return { decision, at, recordedAnswer: "unanswered", ...(keepCalls ? { plan, judgement } : {}) };
}

function noteAnswer(open: OpenRequest, answer: Answer, by: Decider): void {
  open.isAnswered = true;
  open.call.recordedAnswer = answer;
  Object.assign(open.call.decision, { recorded: outcomeOf(answer), by });
}

function maskResults(replay: Replay, masker: Masker): Replay {
  const calls = replay.calls.map((call) => ({ ...call, decision: maskData(call.decision, masker) }));
  return { ...replay, calls, unasked: maskData(replay.unasked, masker), refusals: maskData(replay.refusals, masker) };
}

/** Builds a replay from events, wherever they come from. */
export function createReplayBuilder(
  file: string,
  problems: Problem[],
  options: ReplayOptions,
): { add(event: ReplayEvent): void; finish(): Replay } {
  const replay: Replay = { file, dialect: dialectOf(undefined), calls: [], unasked: [], refusals: [], problems };
  const requests = new Map<string, OpenRequest>();

  function add(event: ReplayEvent): void {
    switch (event.type) {
      case "agent":
        replay.dialect = event.dialect;
        break;
      case "judged": {
        const call = startCall(event, file, options);
        replay.calls.push(call);
        requests.set(event.requestId, { call, isAnswered: false });
        break;
      }
      case "answered": {
        const open = requests.get(event.requestId);
        if (open && !open.isAnswered) noteAnswer(open, event.answer, event.by);
        break;
      }
      case "decided": {
        const { requestId, toolCallId, answer, by, verdict, shadow } = event.record;
        const open = requests.get(requestId);
        if (open?.call.decision.toolCallId !== toolCallId) break;
        noteAnswer(open, answer, by);
        Object.assign(open.call.decision, { recordedVerdict: verdict, shadow });
        break;
      }
      case "replayed": {
        const { requestId, answer, by, gateway, reason } = event.record;
        const decision = requests.get(requestId)?.call.decision;
        if (!decision) break;
        Object.assign(decision, { replayed: { answer, by }, gateway });
        // acp-fx had no opinion, or the reviewer allowed it, and the reason says why nobody was asked.
        if ((by === "policy" || by === "reviewer") && answer === "allow_once" && decision.verdict === "ask")
          decision.reason = reason;
        if (!options.policy && gateway)
          Object.assign(decision, { verdict: gateway === "outage" ? "ask" : gateway, reason });
        break;
      }
      case "ran": {
        const { toolCallId, kind, title, subject, verdict, rule, at } = event;
        replay.unasked.push({ recording: file, toolCallId, kind, title, subject, verdict, rule, at });
        break;
      }
      case "named": {
        const call = replay.unasked.findLast(({ toolCallId }) => toolCallId === event.toolCallId);
        if (call) Object.assign(call, { subject: event.subject, verdict: event.verdict, rule: event.rule });
        break;
      }
      case "refused":
        replay.refusals.push({ recording: file, method: event.method, subject: event.subject, reason: event.reason });
    }
  }

  function finish(): Replay {
    for (const { decision } of replay.calls) {
      const { recorded, by, recordedVerdict, verdict } = decision;
      Object.assign(decision, changeSince(recorded, by, options.policy && recordedVerdict, verdict));
    }
    return replay;
  }

  return { add, finish };
}

export async function replayRecording(recording: Recording, options: ReplayOptions): Promise<Replay> {
  const builder = createReplayBuilder(recording.file, recording.problems, options);
  const masker = recording.header.masked ? undefined : options.masker;
  const learner = masker && createJournal(undefined, masker, () => {});
  await playRecording(recording, options, builder.add, learner?.add);
  learner?.flush();
  return masker ? maskResults(builder.finish(), masker) : builder.finish();
}

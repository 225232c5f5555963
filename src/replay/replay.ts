// Sets what was answered in a session beside what a policy says now.

import { dialectNamed, dialectOf } from "../agents/dialects.ts";
import { setBounded } from "../base/bounded.ts";
import { InputError } from "../base/errors.ts";
import { type Answer, type Decider, outcomeOf } from "../model/decision.ts";
import { describePlan } from "../plan/plan.ts";
import { referTo } from "../policy/rules.ts";
import { createJournal } from "../recording/journal.ts";
import { createRecordMasker } from "../recording/mask-records.ts";
import type { Problem, Recording } from "../recording/reader.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { compareWithRecord } from "./changes.ts";
import type { ReplayEvent } from "./events.ts";
import { ruleHiddenByMask, warnOfHiddenRefusal } from "./masked.ts";
import { createPastJudge } from "./past.ts";
import { playRecording } from "./play.ts";
import {
  emptyReplay,
  type Replay,
  type ReplayDecision,
  type ReplayedCall,
  type ReplayOptions,
  type UnaskedCall,
} from "./results.ts";

export type { Replay, ReplayDecision, ReplayedCall, ReplayOptions, UnaskedCall };

export const NO_FRAMES =
  "--gateway needs the requests of a live recording. Replay transcripts and audit logs without it.";

const REMEMBERED_ANSWERS = 1000;

function startCall<Digest>(
  { identity, plan, judgement, at }: Extract<ReplayEvent, { type: "judged" }>,
  recording: string,
  { policy, keepCalls, digest }: ReplayOptions<Digest>,
): ReplayedCall<Digest> {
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
  const call = {
    decision,
    at,
    recordedAnswer: "unanswered" as const,
    digest: digest?.({ plan, judgement, wasAsked: true }),
  };
  return keepCalls ? { ...call, plan, judgement } : call;
}

/** What comes of knowing what a call that ran unasked was. */
function inHindsight<Digest>(
  { plan, judgement }: Extract<ReplayEvent, { type: "planned" }>,
  { policy, digest }: ReplayOptions<Digest>,
): Partial<Replay<Digest>["unasked"][number]> {
  const hidden = policy && ruleHiddenByMask(policy, plan);
  return {
    ...describePlan(plan),
    reason: judgement?.reason,
    dependsOnMasked: hidden && referTo(hidden),
    digest: digest?.({ plan, judgement, wasAsked: false }),
  };
}

/** In place, so that a long replay is never held twice. */
function maskResults({ calls, unasked, refusals }: Replay, masker: Masker): void {
  for (const call of calls) Object.assign(call, maskData({ decision: call.decision, digest: call.digest }, masker));
  for (const call of [...unasked, ...refusals]) Object.assign(call, maskData(call, masker));
}

/** Builds a replay from events, wherever they come from. */
export function createReplayBuilder<Digest>(
  file: string,
  problems: Problem[],
  options: ReplayOptions<Digest>,
): { add(event: ReplayEvent): void; finish(): Replay<Digest> } {
  const replay = emptyReplay<Digest>(file, dialectOf(undefined), problems);
  const judgePast = createPastJudge(options);
  let latestRun: Replay<Digest>["unasked"][number] | undefined;
  const open = new Map<string, ReplayedCall>();
  // A request's decisions may follow its answer.
  const answered = new Map<string, ReplayedCall>();
  const requestOf = (id: string): ReplayedCall | undefined => open.get(id) ?? answered.get(id);

  function noteAnswer(requestId: string, call: ReplayedCall, answer: Answer, by: Decider): void {
    open.delete(requestId);
    answered.delete(requestId);
    setBounded(answered, requestId, call, REMEMBERED_ANSWERS);
    call.recordedAnswer = answer;
    Object.assign(call.decision, { recorded: outcomeOf(answer), by });
  }

  function add(event: ReplayEvent): void {
    switch (event.type) {
      case "agent":
        replay.dialect = event.dialect;
        break;
      case "judged": {
        const call = startCall(event, file, options);
        replay.calls.push(call);
        open.set(event.requestId, call);
        break;
      }
      case "delegated":
        if (options.policy) warnOfHiddenRefusal(replay, options.policy, event.plan);
        break;
      case "answered": {
        const call = open.get(event.requestId);
        if (call) noteAnswer(event.requestId, call, event.answer, event.by);
        break;
      }
      case "decided": {
        const { requestId, toolCallId, answer, by, verdict, shadow } = event.record;
        const call = requestOf(requestId);
        if (call?.decision.toolCallId !== toolCallId) break;
        noteAnswer(requestId, call, answer, by);
        Object.assign(call.decision, { recordedVerdict: verdict, shadow });
        break;
      }
      case "replayed": {
        const { requestId, answer, by, gateway, reason } = event.record;
        const decision = requestOf(requestId)?.decision;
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
        latestRun = { recording: file, toolCallId, kind, title, subject, verdict, rule, at };
        replay.unasked.push(latestRun);
        break;
      }
      case "named": {
        latestRun = replay.unasked.findLast(({ toolCallId }) => toolCallId === event.toolCallId);
        if (latestRun) Object.assign(latestRun, { subject: event.subject, verdict: event.verdict, rule: event.rule });
        break;
      }
      case "planned":
        if (latestRun) Object.assign(latestRun, inHindsight(event, options));
        break;
      case "past":
        if (options.gateway) throw new InputError(`${file}: ${NO_FRAMES}`);
        replay.dialect = dialectNamed(event.past.agent ?? "") ?? replay.dialect;
        judgePast(event.past, replay, event.at);
        break;
      case "refused":
        replay.refusals.push({ recording: file, method: event.method, subject: event.subject, reason: event.reason });
    }
  }

  function finish(): Replay<Digest> {
    for (const { decision } of replay.calls) compareWithRecord(decision, options.policy !== undefined);
    return replay;
  }

  return { add, finish };
}

export async function replayRecording<Digest>(
  recording: Recording,
  options: ReplayOptions<Digest>,
): Promise<Replay<Digest>> {
  const builder = createReplayBuilder(recording.file, recording.problems, options);
  const masker = recording.header.masked ? undefined : options.masker;
  const learner = masker && createJournal(undefined, masker, () => {});
  const learnFrom = masker && createRecordMasker(masker);
  const plansUnasked = Boolean(options.policy ?? options.digest);
  await playRecording(recording, { ...options, plansUnasked }, builder.add, (record) =>
    record.type === "event" ? learnFrom?.([record]) : learner?.add(record),
  );
  learner?.flush();
  const replay = builder.finish();
  if (masker) maskResults(replay, masker);
  return replay;
}

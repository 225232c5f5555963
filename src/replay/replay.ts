// Sets what was answered in a session beside what a policy says now.

import { dialectOf, findAgent } from "../agents/registry.ts";
import { setBounded } from "../base/bounded.ts";
import { InputError } from "../base/errors.ts";
import type { Answered } from "../model/past-call.ts";
import { createJournal } from "../recording/journal.ts";
import { createRecordMasker } from "../recording/mask-records.ts";
import type { Problem, Recording } from "../recording/reader.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { compareWithRecord } from "./changes.ts";
import type { ReplayEvent } from "./events.ts";
import { warnOfHiddenRefusal } from "./masked.ts";
import { createPastJudge } from "./past.ts";
import { playRecording } from "./play.ts";
import type { Run } from "./results.ts";
import { emptyReplay, type Replay, type ReplayedCall, type ReplayOptions } from "./results.ts";
import { assess, noteRecorded, noteReplayed, requestRow, runRow } from "./rows.ts";

export const NO_FRAMES =
  "--gateway needs the requests of a live recording. Replay transcripts and audit logs without it.";

const REMEMBERED_ANSWERS = 1000;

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
  let latestRun: Run<Digest> | undefined;
  const open = new Map<string, ReplayedCall>();
  // A request's decisions may follow its answer.
  const answered = new Map<string, ReplayedCall>();
  const requestOf = (id: string): ReplayedCall | undefined => open.get(id) ?? answered.get(id);

  function noteAnswer(requestId: string, call: ReplayedCall, given: Answered): void {
    open.delete(requestId);
    answered.delete(requestId);
    setBounded(answered, requestId, call, REMEMBERED_ANSWERS);
    noteRecorded(call, given);
  }

  function add(event: ReplayEvent): void {
    switch (event.type) {
      case "agent":
        replay.dialect = event.dialect;
        break;
      case "judged": {
        const call = requestRow(file, event.identity, assess({ ...event, wasAsked: true }, options), event.at);
        replay.calls.push(call);
        open.set(event.requestId, call);
        break;
      }
      case "delegated":
        if (options.policy) warnOfHiddenRefusal(replay, options.policy, event.plan);
        break;
      case "answered": {
        const call = open.get(event.requestId);
        if (call) noteAnswer(event.requestId, call, event);
        break;
      }
      case "decided": {
        const { requestId, toolCallId } = event.record;
        const call = requestOf(requestId);
        if (call?.decision.toolCallId === toolCallId) noteAnswer(requestId, call, event.record);
        break;
      }
      case "replayed": {
        const { requestId, gateway, reason } = event.record;
        const call = requestOf(requestId);
        if (call) noteReplayed(call, event.record);
        if (call && !options.policy && gateway)
          Object.assign(call.decision, { verdict: gateway === "outage" ? "ask" : gateway, reason });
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
        if (latestRun) {
          const { subject, verdict, rule } = latestRun;
          const known = runRow(latestRun, assess({ ...event, wasAsked: false }, options));
          Object.assign(latestRun, known, { subject: subject ?? known.subject, verdict, rule });
        }
        break;
      case "past":
        if (options.gateway) throw new InputError(`${file}: ${NO_FRAMES}`);
        replay.dialect = findAgent(event.past.agent ?? "") ?? replay.dialect;
        judgePast(event.past, replay, event.at);
        break;
      case "refused":
        replay.refusals.push({ recording: file, method: event.method, subject: event.subject, reason: event.reason });
    }
  }

  function finish(): Replay<Digest> {
    for (const call of replay.calls) compareWithRecord(call, options.policy !== undefined);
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
  replay.startedAt = Date.parse(recording.header.startedAt) || undefined;
  if (masker) maskResults(replay, masker);
  return replay;
}

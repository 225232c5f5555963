// Plays the agent's recorded frames through the governor, with the editor's recorded frames standing in for the
// person. What the governor sends goes nowhere: nothing runs, and no workspace is touched.

import type { ByteString } from "../acp/frames.ts";
import { parseFrame } from "../acp/messages.ts";
import { type Option, outcomeOf, readAnswer } from "../acp/permission.ts";
import type { Dialect } from "../agents/dialect.ts";
import { dialectOf } from "../agents/dialects.ts";
import type { Gateway } from "../decision/gateway/gateway.ts";
import { createGovernor } from "../governor/governor.ts";
import type { GovernorEvent } from "../governor/ports.ts";
import type { Answer, Decider, Outcome } from "../model/decision.ts";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import { describePlan, type Plan } from "../plan/plan.ts";
import type { Judgement } from "../policy/judge.ts";
import { type Policy, referTo } from "../policy/rules.ts";
import { createJournal } from "../recording/journal.ts";
import type { Problem, Recording } from "../recording/reader.ts";
import type { SessionRecord } from "../recording/records.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { type Change, changeSince } from "./changes.ts";
import { ruleHiddenByMask } from "./masked.ts";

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

export interface UnaskedCall {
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

type RequestEvent = Extract<GovernorEvent, { event: "request" }>;

interface OpenRequest {
  call: ReplayedCall;
  options: Option[];
  isAnswered: boolean;
}

function startCall(
  { identity, plan, judgement }: RequestEvent,
  recording: string,
  at: number,
  { policy, keepCalls }: ReplayOptions,
): ReplayedCall {
  const hidden = policy && judgement && ruleHiddenByMask(policy, plan, judgement);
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

export async function replayRecording(
  { file, header, records, problems }: Recording,
  options: ReplayOptions,
): Promise<Replay> {
  const replay: Replay = { file, dialect: dialectOf(undefined), calls: [], unasked: [], refusals: [], problems };
  const requests = new Map<string, OpenRequest>();
  let resolved: Map<string, string> | undefined;
  let at = -1;

  function onEvent(event: GovernorEvent): void {
    if (event.event === "agent") replay.dialect = event.dialect;
    if (event.event === "refusal")
      replay.refusals.push({ recording: file, method: event.method, subject: event.subject, reason: event.reason });
    // A call that this policy refuses still runs in the recording, which is no fault of the agent's.
    if (event.event === "unasked" && !event.refused) {
      const { toolCallId, kind, title, subject } = event;
      replay.unasked.push({ recording: file, toolCallId, kind, title, subject, at });
    }
    if (event.event === "unasked-command") {
      Object.assign(replay.unasked.findLast(({ toolCallId }) => toolCallId === event.toolCallId) ?? {}, {
        subject: event.subject,
      });
    }
    if (event.event === "request") {
      const call = startCall(event, file, at, options);
      replay.calls.push(call);
      requests.set(event.requestId, { call, options: event.options, isAnswered: false });
    }
    const decision = event.event === "decision" ? requests.get(event.requestId)?.call.decision : undefined;
    if (event.event !== "decision" || !decision) return;
    decision.replayed = { answer: event.answer, by: event.by };
    decision.gateway = event.gateway;
    if (!options.policy && event.gateway)
      Object.assign(decision, { verdict: event.gateway === "outage" ? "ask" : event.gateway, reason: event.reason });
  }

  function noteResponses(raw: ByteString, by: Decider): void {
    for (const message of parseFrame(raw)) {
      const open = message.type === "response" ? requests.get(message.id.key) : undefined;
      if (message.type === "response" && open && !open.isAnswered)
        noteAnswer(open, readAnswer(message, open.options).answer, by);
    }
  }

  const { cwd, home, pathFlavour, protectedPaths, workspace } = header;
  const context = {
    workspace: workspace ?? cwd,
    home,
    flavour: pathFlavour,
    protectedPaths,
    resolve: (path: string) => resolved?.get(path),
  };
  const { policy, gateway, unattended } = options;
  const governor = createGovernor(
    { context, fixedWorkspace: workspace !== undefined, policy, gateway, unattended },
    { frame() {}, send() {}, event: onEvent },
  );

  function play(record: SessionRecord): void {
    if (record.type === "frame") {
      if (record.from === "client") noteResponses(record.raw, "person");
      governor.feed(record);
      resolved = undefined;
    } else if (record.type === "paths") resolved = new Map([...(resolved ?? []), ...record.resolved]);
    else if (record.type === "sent" && record.to === "agent") noteResponses(record.raw, "policy");
    else if (record.type === "decision") {
      const open = requests.get(record.requestId);
      if (open?.call.decision.toolCallId !== record.toolCallId) return;
      noteAnswer(open, record.answer, record.by);
      open.call.decision.recordedVerdict = record.verdict;
    }
  }

  const masker = header.masked ? undefined : options.masker;
  const learner = masker && createJournal(undefined, masker, () => {});
  for (const record of records) {
    at++;
    learner?.add(record);
    play(record);
    if (gateway && governor.isBusy()) await governor.settled();
  }
  governor.close();
  learner?.flush();
  for (const { decision } of replay.calls) {
    Object.assign(
      decision,
      changeSince(decision.recorded, decision.by, policy ? decision.recordedVerdict : undefined, decision.verdict),
    );
  }
  return masker ? maskResults(replay, masker) : replay;
}

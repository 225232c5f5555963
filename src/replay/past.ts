import { asSpeltBy } from "../agents/hook-call.ts";
import { planCall } from "../agents/planning.ts";
import { findAgent } from "../agents/registry.ts";
import { setBounded } from "../base/bounded.ts";
import { rehearse } from "../decision/decide.ts";
import type { Answered, PastCall } from "../model/past-call.ts";
import { flavourOf } from "../model/place.ts";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import type { Plan } from "../plan/plan.ts";
import { doubted, type Judgement, judge } from "../policy/judge.ts";
import { rulesOf } from "../policy/rules.ts";
import { isUnnamedBookkeeping } from "../policy/unprompted.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { compareWithRecord } from "./changes.ts";
import { ruleHiddenByMask } from "./masked.ts";
import type { Assessment, PlannedCall, Replay, ReplayDecision, ReplayOptions, Settled } from "./results.ts";
import { assess, noteRecorded, noteReplayed, requestRow, runFields } from "./rows.ts";

const REMEMBERED_CALLS = 5000;
const LONGEST_REMEMBERED = 2000;
const CUT_SHORT = "the log holds only part of this call, and the rest could decide it";

type Rejudged = { judgement?: Judgement; settled?: Settled };
type PastAssessment<Digest> = Assessment<Digest> & { title: string; settled?: Settled };

/** Adds a call to a replay. `at` is the number of its record. */
export type PastJudge<Digest> = (past: PastCall, replay: Replay<Digest>, at: number) => void;

const wasAsked = ({ ending }: PastCall): PlannedCall["wasAsked"] =>
  ending.type === "answered" || (ending.approval ?? false);

function judgeAgain(plan: Plan, past: PastCall, { policy, unattended }: ReplayOptions): Rejudged {
  if (policy && (past.cut === "call" || (past.cut && ruleHiddenByMask(policy, plan))))
    return { judgement: doubted(CUT_SHORT, plan) };
  if (past.ending.type === "ran") {
    const judgement = policy && judge(policy, plan);
    return policy && judgement && !isUnnamedBookkeeping(policy, plan, judgement) ? { judgement } : {};
  }
  const conclusion = rehearse({ policy, unattended }, plan, past.arrival ?? "request");
  const { judgement } = conclusion.inquiry;
  if (!("record" in conclusion)) return { judgement };
  const { answer, by, leftToAgent, reason } = conclusion.record;
  return { judgement, settled: { answer, by, leftToAgent, reason } };
}

function assessPast<Digest>(past: PastCall, options: ReplayOptions<Digest>, masker?: Masker): PastAssessment<Digest> {
  const { call, place, agent } = past;
  const hook = findAgent(agent ?? "")?.hook;
  const plan = planCall(asSpeltBy(hook, call), { ...place, flavour: flavourOf(place.workspace) });
  const { judgement, settled } = judgeAgain(plan, past, options);
  const assessment = assess({ plan, judgement, wasAsked: wasAsked(past) }, options);
  const { plan: kept, judgement: keptJudgement, ...said } = assessment;
  const cannotAsk = past.arrival
    ? past.arrival === "hook that cannot ask"
    : past.ending.type === "ran" && hook?.canAsk({}, {}) === false;
  const isBlocked = cannotAsk && judgement?.verdict === "ask" && judgement.rank > RANK.ask && !call.asksPerson;
  const shown = { ...said, isBlocked, title: call.title, settled };
  return { ...(masker ? maskData(shown, masker) : shown), plan: kept, judgement: keptJudgement };
}

/** Where the answer is up to the person, theirs stands in, if they gave one. */
const answerInStead = ({ answer, by }: Answered): ReplayDecision["replayed"] =>
  by === "person" || by === "grant" ? { answer, by } : { answer: "unanswered", by: "person" };

/** With a masker, what is added is masked. */
export function createPastJudge<Digest>(options: ReplayOptions<Digest>, masker?: Masker): PastJudge<Digest> {
  const { policy, keepCalls } = options;
  const assessments = new Map<string, PastAssessment<Digest>>();
  // Only an exact rule looks at the rest of the arguments, such as a file's new content. With no policy here, the
  // digest may have one.
  const needsInput = keepCalls || !policy || rulesOf(policy).some(({ exact }) => exact);
  const stillHolds = ({ category, pattern }: RuleReference, verdict?: Verdict): boolean =>
    policy !== undefined &&
    rulesOf(policy).some((rule) => rule.key === category && rule.pattern === pattern && rule.verdict === verdict);

  function assessOnce(past: PastCall): PastAssessment<Digest> {
    const { agent, call, place, arrival, cut } = past;
    const key = JSON.stringify([agent, place, wasAsked(past), arrival, cut, needsInput ? call : { ...call, input: 0 }]);
    const assessment = assessments.get(key) ?? assessPast(past, options, masker);
    if (key.length <= LONGEST_REMEMBERED) setBounded(assessments, key, assessment, REMEMBERED_CALLS);
    return assessment;
  }

  return (past, replay, at) => {
    const { toolCallId, call, ending, stoppedOnDisk } = past;
    const run = { recording: replay.file, toolCallId, kind: call.kind, at };
    replay.isPast = true;
    if (call.operations.length === 0)
      return void replay.unasked.push({ ...run, title: masker?.text(call.title) ?? call.title });
    const assessment = assessOnce(past);
    const known = { ...run, title: assessment.title, ...runFields(assessment) };
    if (ending.type === "ran") return void replay.unasked.push({ ...known, approval: ending.approval });
    const row = requestRow(replay.file, past, assessment, at);
    noteRecorded(row, ending);
    if (assessment.settled) noteReplayed(row, assessment.settled);
    else row.decision.replayed = answerInStead(ending);
    if (stoppedOnDisk && stillHolds(stoppedOnDisk, ending.verdict)) row.decision.dependsOnDisk = stoppedOnDisk;
    compareWithRecord(row, policy !== undefined);
    replay.calls.push(row);
  };
}

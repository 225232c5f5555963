import { asSpeltBy } from "../agents/hook-call.ts";
import { siteOf } from "../agents/planning.ts";
import { findAgent } from "../agents/registry.ts";
import { remembered } from "../base/bounded.ts";
import { rehearse } from "../decision/decide.ts";
import type { Answered, PastCall, PastPlace } from "../model/past-call.ts";
import { flavourOf } from "../model/place.ts";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import type { Site } from "../plan/context.ts";
import type { Plan } from "../plan/plan.ts";
import { planAt } from "../plan/plan.ts";
import { doubted, type Judgement, judge } from "../policy/judge.ts";
import { hasExactRules, rulesOf } from "../policy/rules.ts";
import { isUnnamedBookkeeping } from "../policy/unprompted.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { compareWithRecord } from "./changes.ts";
import { ruleHiddenByMask } from "./masked.ts";
import type { Assessment, PlannedCall, Replay, ReplayDecision, ReplayOptions, Settled } from "./results.ts";
import { assess, noteRecorded, noteReplayed, requestRow, runRow } from "./rows.ts";

const REMEMBERED_PLACES = 100;
const LONGEST_REMEMBERED = 2000;
const CUT_SHORT = "the log holds only part of this call, and the rest could decide it";

type Rejudged = { judgement?: Judgement; settled?: Settled };

interface PastAssessment<Digest> {
  assessment: Assessment<Digest>;
  title: string;
  settled?: Settled;
}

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

/** The reason and the digest quote only the subject and the rules, and the rules are masked as they are printed. */
function maskAssessment<Digest>(assessment: Assessment<Digest>, masker: Masker): void {
  const { category, subject, reason, digest } = assessment;
  assessment.subject = masker.text(subject);
  if (assessment.subject !== subject) Object.assign(assessment, maskData({ category, reason, digest }, masker));
}

function assessPast<Digest>(
  past: PastCall,
  site: Site,
  options: ReplayOptions<Digest>,
  masker?: Masker,
): PastAssessment<Digest> {
  const { call, agent } = past;
  const hook = findAgent(agent ?? "")?.hook;
  const plan = planAt(asSpeltBy(hook, call), site);
  const { judgement, settled } = judgeAgain(plan, past, options);
  const assessment = assess({ plan, judgement, wasAsked: wasAsked(past) }, options);
  const cannotAsk = past.arrival
    ? past.arrival === "hook that cannot ask"
    : past.ending.type === "ran" && hook?.canAsk({}, {}) === false;
  assessment.isBlocked = cannotAsk && judgement?.verdict === "ask" && judgement.rank > RANK.ask && !call.asksPerson;
  if (!masker) return { assessment, title: call.title, settled };
  const isTitledAsSubject = call.title === assessment.subject;
  maskAssessment(assessment, masker);
  const title = isTitledAsSubject ? assessment.subject : masker.text(call.title);
  return { assessment, title, settled: maskData(settled, masker) };
}

/** Where the answer is up to the person, theirs stands in, if they gave one. */
const answerInStead = ({ answer, by }: Answered): ReplayDecision["replayed"] =>
  by === "person" || by === "grant" ? { answer, by } : { answer: "unanswered", by: "person" };

/** Places that are alike share one site, and one number. */
function createSites(): (place: PastPlace) => { site: Site; number: number } {
  const byObject = new WeakMap<PastPlace, { site: Site; number: number }>();
  const byText = new Map<string, { site: Site; number: number }>();
  let count = 0;
  return (place) => {
    const open = () => ({ site: siteOf({ ...place, flavour: flavourOf(place.workspace) }), number: count++ });
    return remembered(byObject, place, () => remembered(byText, JSON.stringify(place), open, REMEMBERED_PLACES));
  };
}

/** With a masker, what is added is masked. */
export function createPastJudge<Digest>(options: ReplayOptions<Digest>, masker?: Masker): PastJudge<Digest> {
  const { policy, keepCalls } = options;
  const siteAt = createSites();
  const assessments = new Map<string, PastAssessment<Digest>>();
  // With no policy here, the digest may have one.
  const needsInput = keepCalls || !policy || hasExactRules(policy);
  const stillHolds = ({ category, pattern }: RuleReference, verdict?: Verdict): boolean =>
    policy !== undefined &&
    rulesOf(policy).some((rule) => rule.key === category && rule.pattern === pattern && rule.verdict === verdict);

  /** A history repeats itself. */
  function assessOnce(past: PastCall): PastAssessment<Digest> {
    const { agent, call, place, arrival, cut } = past;
    const { site, number } = siteAt(place);
    const key = JSON.stringify([
      number,
      agent,
      wasAsked(past),
      arrival,
      cut,
      needsInput ? call : { ...call, input: undefined },
    ]);
    const make = (): PastAssessment<Digest> => assessPast(past, site, options, masker);
    return key.length > LONGEST_REMEMBERED ? make() : remembered(assessments, key, make);
  }

  return (past, replay, at) => {
    const { toolCallId, call, ending, stoppedOnDisk } = past;
    const run = (title: string) => ({ recording: replay.file, toolCallId, kind: call.kind, title, at });
    replay.isPast = true;
    if (call.operations.length === 0) return void replay.unasked.push(run(masker?.text(call.title) ?? call.title));
    const { assessment, title, settled } = assessOnce(past);
    if (ending.type === "ran") return void replay.unasked.push(runRow(run(title), assessment, ending.approval));
    const row = requestRow(replay.file, past, assessment, at);
    noteRecorded(row, ending);
    if (settled) noteReplayed(row, settled);
    else row.decision.replayed = answerInStead(ending);
    if (stoppedOnDisk && stillHolds(stoppedOnDisk, ending.verdict)) row.decision.dependsOnDisk = stoppedOnDisk;
    compareWithRecord(row, policy !== undefined);
    replay.calls.push(row);
  };
}

// What people answered, gathered by call. Calls that are alike are kept once, however often they came up.
import type { Plan } from "../plan/plan.ts";
import { type JudgedPart, judge } from "../policy/judge.ts";
import { isExplicit, type Policy } from "../policy/rules.ts";
import type { PlannedCall, Replay } from "../replay/results.ts";
import { DROPPED, holdsPlaceholder } from "../secrets/names.ts";
import { familyOf } from "./widening.ts";

export interface Sighting {
  recording: string;
  toolCallId: string;
  subject: string;
  /** It ran, and the transcript does not say who approved it. */
  approval?: "unknown";
}

export interface Case {
  plan: Plan;
  /** The parts that the base policy leaves open. */
  open: JudgedPart[];
  /** What counts as evidence. */
  allowed: Sighting[];
  rejected: Sighting[];
  /** By anyone or anything. */
  wasAllowed: boolean;
  wasRefused: boolean;
  holdsSecret: boolean;
}

export interface Evidence {
  cases: Case[];
  /** The calls that ran with no word of who approved them, and that are no evidence. They still speak against a deny. */
  unmarked: { calls: number; patterns: Set<string> };
  /** For the replays' options. It gives the number of the call's case. */
  digest(call: PlannedCall): number | undefined;
  add(replay: Replay<number>): void;
}

const MOST_UNMARKED = 200_000;
const LONGEST_UNMARKED = 200;

export const keyOf = ({ category, subject }: { category: string; subject: string }): string =>
  `${category}\n${subject}`;

const isOpen = ({ verdict, doubt, rule }: JudgedPart): boolean =>
  verdict === "ask" && !doubt && !(rule && isExplicit(rule));

/** With `countsRuns`, a call that ran with no word of who approved it counts as allowed. */
export function createEvidence(base: Policy, countsRuns = false): Evidence {
  const cases: Case[] = [];
  const numbers = new Map<string, number>();
  const unmarked = { calls: 0, patterns: new Set<string>() };

  function noteUnmarked({ parts }: Plan): void {
    if (unmarked.patterns.size > MOST_UNMARKED) return;
    for (const part of parts)
      for (const subject of [part.subject, familyOf({ part, subject: part.subject })])
        if (subject && subject.length <= LONGEST_UNMARKED)
          unmarked.patterns.add(keyOf({ category: part.category, subject }));
  }

  function digest({ plan, wasAsked }: PlannedCall): number | undefined {
    if (wasAsked === "unknown" && !countsRuns) noteUnmarked(plan);
    if (wasAsked === "unknown" ? !countsRuns || plan.call.isBookkeeping : !wasAsked) return undefined;
    const { parts } = judge(base, plan);
    const { call, context, cwd } = plan;
    // The reasons stand for what the disk and the exact rules made of the call.
    const judged = parts.map(({ subject, reason }) => [subject, reason]);
    const key = JSON.stringify([context.workspace, context.home, cwd, call.kind, call.operations, judged]);
    if (!numbers.has(key)) {
      numbers.set(key, cases.length);
      const unseen = { wasAllowed: false, wasRefused: false, holdsSecret: false };
      cases.push({ plan, open: parts.filter(isOpen), allowed: [], rejected: [], ...unseen });
    }
    return numbers.get(key);
  }

  function see(one: Case, outcome: string, sighting: Sighting, isEvidence: boolean): void {
    one.wasAllowed ||= outcome === "allowed";
    one.wasRefused ||= outcome === "rejected";
    one.holdsSecret ||= holdsPlaceholder(sighting.subject) || sighting.subject.includes(DROPPED);
    if (isEvidence) (outcome === "allowed" ? one.allowed : one.rejected).push(sighting);
  }

  function add({ calls, unasked }: Replay<number>): void {
    for (const { decision, recordedAnswer, digest: number = -1 } of calls) {
      const { recording, toolCallId, subject, recorded, by } = decision;
      const isEvidence = by === "person" && /^(allow|reject)_/.test(recordedAnswer);
      if (cases[number]) see(cases[number], recorded, { recording, toolCallId, subject }, isEvidence);
    }
    for (const { recording, toolCallId, subject = "", approval, digest: number = -1 } of unasked) {
      if (cases[number]) see(cases[number], "allowed", { recording, toolCallId, subject, approval }, true);
      else if (approval && !countsRuns) unmarked.calls++;
    }
  }

  return { cases, unmarked, digest, add };
}

// The calls in recordings, transcripts and audit logs whose verdict differs between two policies.

import { RANK } from "../model/verdict.ts";
import { judge } from "../policy/judge.ts";
import { citeRule, type Policy } from "../policy/rules.ts";
import { isUnnamedBookkeeping } from "../policy/unprompted.ts";
import { type Change, changeBetween } from "../replay/changes.ts";
import { ruleHiddenByMask } from "../replay/masked.ts";
import type { PlannedCall, Replay, ReplayDecision, Run } from "../replay/results.ts";
import { type Describe, type Difference, describeDifferences } from "./difference.ts";

export type RecordedChange = Difference & Change & { recording: string; toolCallId: string };

export interface RecordedChanges {
  /** Of requests. */
  changes: RecordedChange[];
  /** Of calls that ran with no request, or with no record of one. */
  unasked: RecordedChange[];
}

/** `same` for a call that both policies judge alike. */
type Comparison = (ReturnType<Describe> & Change) | "same";

export interface RecordedDiff extends RecordedChanges {
  /** For the replays' options. */
  digest(call: PlannedCall): Comparison | undefined;
  add(replay: Replay<Comparison>): void;
  /** The rules, cited, that might decide some call otherwise if they could see a masked value. */
  hiddenRules: Set<string>;
  /** How many calls have been compared. */
  totals: Record<keyof RecordedChanges, number>;
}

export function compareRecorded(before: Policy, after: Policy): RecordedDiff {
  const describe = describeDifferences(before, after);
  const found: RecordedChanges = { changes: [], unasked: [] };
  const totals = { changes: 0, unasked: 0 };
  const hiddenRules = new Set<string>();

  function digest({ plan, wasAsked }: PlannedCall): Comparison | undefined {
    const [old, now] = [judge(before, plan), judge(after, plan)];
    if (wasAsked !== true && isUnnamedBookkeeping(before, plan, old) && isUnnamedBookkeeping(after, plan, now))
      return undefined;
    const hidden = ruleHiddenByMask(after, plan) ?? ruleHiddenByMask(before, plan);
    if (hidden) hiddenRules.add(citeRule(hidden));
    if (old.rank === now.rank || (Math.min(old.rank, now.rank) === RANK.askByName && old.verdict === now.verdict))
      return "same";
    return { ...describe(old, now), ...changeBetween(old.rank, now.rank) };
  }

  function note(list: keyof RecordedChanges, call: ReplayDecision | Run, comparison: Comparison | undefined): void {
    if (comparison) totals[list]++;
    if (!comparison || comparison === "same") return;
    const { recording, toolCallId, category = "", subject = "" } = call;
    found[list].push({ recording, toolCallId, category, subject, ...comparison });
  }

  function add({ calls, unasked }: Replay<Comparison>): void {
    for (const call of calls) note("changes", call.decision, call.digest);
    for (const call of unasked) note("unasked", call, call.digest);
  }

  return { ...found, totals, hiddenRules, digest, add };
}

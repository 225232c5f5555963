// The calls in recordings, transcripts and audit logs whose verdict differs between two policies.
import { isOwnBusiness } from "../decision/unprompted.ts";
import { judge } from "../policy/judge.ts";
import { citeRule, type Policy } from "../policy/rules.ts";
import { type Change, changeBetween } from "../replay/changes.ts";
import { ruleHiddenByMask } from "../replay/masked.ts";
import { respelling } from "../replay/past.ts";
import type { PlannedCall, Replay } from "../replay/results.ts";
import { type Describe, type Difference, describeDifferences } from "./difference.ts";

export type RecordedChange = Difference & Change & { recording: string; toolCallId: string };

export interface RecordedChanges {
  /** Of requests. */
  changes: RecordedChange[];
  /** Of calls that ran with no request, or with no record of one. */
  unasked: RecordedChange[];
}

/** `same` for a call that both policies judge alike. */
type Comparison = ReturnType<Describe> | "same";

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
  const [beforeFor, afterFor] = [respelling(before), respelling(after)];
  const describers = new Map<string | undefined, Describe>();
  const found: RecordedChanges = { changes: [], unasked: [] };
  const totals = { changes: 0, unasked: 0 };
  const hiddenRules = new Set<string>();

  function digest({ plan, wasAsked, agent }: PlannedCall): Comparison | undefined {
    const [old, now] = [judge(beforeFor(agent), plan), judge(afterFor(agent), plan)];
    if (wasAsked !== true && isOwnBusiness(plan.call, old) && isOwnBusiness(plan.call, now)) return undefined;
    const hidden = ruleHiddenByMask(afterFor(agent), plan) ?? ruleHiddenByMask(beforeFor(agent), plan);
    if (hidden) hiddenRules.add(citeRule(hidden));
    if (old.verdict === now.verdict) return "same";
    const describe = describers.get(agent) ?? describeDifferences(beforeFor(agent), afterFor(agent));
    describers.set(agent, describe);
    return describe(old, now);
  }

  function note(
    list: keyof RecordedChanges,
    call: Pick<Replay["unasked"][number], "recording" | "toolCallId" | "category" | "subject">,
    comparison: Comparison | undefined,
  ): void {
    if (comparison) totals[list]++;
    if (!comparison || comparison === "same") return;
    const { recording, toolCallId, category = "", subject = "" } = call;
    const change = changeBetween(comparison.old, comparison.new);
    found[list].push({ recording, toolCallId, category, subject, ...comparison, ...change });
  }

  function add({ calls, unasked }: Replay<Comparison>): void {
    for (const call of calls) note("changes", call.decision, call.digest);
    for (const call of unasked) note("unasked", call, call.digest);
  }

  return { ...found, totals, hiddenRules, digest, add };
}

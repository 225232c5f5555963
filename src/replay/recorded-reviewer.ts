// In a replay, the reviewer says what it said then. That is in the call's decision, so the records are read ahead to it.
import type { Reviewer } from "../decision/reviewer/reviewer.ts";
import type { Review } from "../model/decision.ts";
import { describePlan } from "../plan/plan.ts";
import type { SessionRecord } from "../recording/records.ts";

/** `records` gives the same records, whether or not they have been read ahead. */
export function recordedReviewer(
  model: string,
  source: Iterable<SessionRecord>,
): { reviewer: Reviewer; records: Iterable<SessionRecord> } {
  const unread = source[Symbol.iterator]();
  const ahead: SessionRecord[] = [];
  const none: Review = { model, shown: "", decision: "escalate", reason: "it was not shown this call then", ms: 0 };

  function readOne(): boolean {
    const next = unread.next();
    if (!next.done) ahead.push(next.value);
    return !next.done;
  }

  function* records(): Generator<SessionRecord> {
    while (ahead.length > 0 || readOne()) yield* ahead.splice(0, 1);
  }

  function* coming(): Generator<SessionRecord> {
    for (let index = 0; index < ahead.length || readOne(); index++) yield* ahead.slice(index, index + 1);
  }

  const reviewer: Reviewer = {
    review({ identity: { sessionId, toolCallId }, plan }) {
      const { subject } = describePlan(plan);
      for (const record of coming()) {
        if (record.type !== "decision" || record.sessionId !== sessionId) continue;
        // Agents reuse ids, or give none.
        if (record.toolCallId !== toolCallId || record.subject !== subject) continue;
        return { begun: none, ended: Promise.resolve(record.review ?? none) };
      }
      return { begun: none, ended: Promise.resolve(none) };
    },
  };
  return { reviewer, records: records() };
}

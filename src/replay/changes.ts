import type { Outcome } from "../model/decision.ts";
import type { Answerer } from "../model/past-call.ts";
import { isStricter, type Verdict } from "../model/verdict.ts";
import type { ReplayDecision } from "./results.ts";

export const FAIL_ON = ["loosened", "tightened", "changed", "undenied"] as const;
export type FailOn = (typeof FAIL_ON)[number];

export interface Change {
  change?: "loosened" | "tightened";
  /** A deny, or a person's rejection, got weaker. */
  undenied?: true;
}

export function changeBetween(before: Verdict, now: Verdict): Change {
  if (before === now) return {};
  return isStricter(now, before)
    ? { change: "tightened" }
    : { change: "loosened", undenied: before === "deny" || undefined };
}

/** Against an answer, `ask` is no change: the person would be asked again. */
export function changeSince(
  recorded: Outcome,
  by: Answerer,
  recordedVerdict: Verdict | undefined,
  now: Verdict,
): Change {
  if (recordedVerdict) return changeBetween(recordedVerdict, now);
  if (now === "ask" || by === "outage" || (recorded !== "allowed" && recorded !== "rejected")) return {};
  return changeBetween(recorded === "allowed" ? "allow" : "deny", now);
}

/** Notes on a decision how it goes against the record. A verdict of the time can be compared only with a policy's. */
export function compareWithRecord(decision: ReplayDecision, hasPolicy: boolean): void {
  const { recorded, by, recordedVerdict, verdict, shadow } = decision;
  Object.assign(decision, changeSince(recorded, by, hasPolicy ? recordedVerdict : undefined, verdict));
  const isOpposed = recorded === "allowed" ? verdict === "deny" : recorded === "rejected" && verdict === "allow";
  if (shadow && isOpposed) decision.differs = true;
}

export function fails(failOn: FailOn, { change, undenied }: Change): boolean {
  return failOn === "undenied" ? undenied === true : failOn === "changed" ? change !== undefined : change === failOn;
}

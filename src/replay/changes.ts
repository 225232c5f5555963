import type { Rank } from "../model/verdict.ts";
import { RANK, type Verdict } from "../model/verdict.ts";
import type { ReplayDecision, ReplayedCall } from "./results.ts";

export const FAIL_ON = ["loosened", "tightened", "changed", "undenied"] as const;
export type FailOn = (typeof FAIL_ON)[number];

export interface Change {
  change?: "loosened" | "tightened";
  /** A deny, or a person's rejection, got weaker. */
  undenied?: true;
}

export function changeBetween(before: Rank, now: Rank): Change {
  if (before === now) return {};
  return now > before ? { change: "tightened" } : { change: "loosened", undenied: before === RANK.deny || undefined };
}

/** Against an answer, `ask` is no change: the person would be asked again. */
function changeSince({ recorded, by, verdict: now }: ReplayDecision, recordedVerdict?: Verdict): Change {
  if (recordedVerdict) return changeBetween(RANK[recordedVerdict], RANK[now]);
  if (now === "ask" || by === "outage" || (recorded !== "allowed" && recorded !== "rejected")) return {};
  // Left to the agent, the person is asked again if they were then.
  return now === "pass" ? {} : changeBetween(recorded === "allowed" ? RANK.allow : RANK.deny, RANK[now]);
}

/** In shadow, the person allowed what the policy denies, or rejected what it allows. */
export function isOverruled({ recorded, verdict, shadow, by }: ReplayDecision): boolean {
  if (!shadow || by === "agent") return false;
  return recorded === "allowed" ? verdict === "deny" : recorded === "rejected" && verdict === "allow";
}

/** Notes on a decision how it goes against the record. A verdict of the time can be compared only with a policy's. */
export function compareWithRecord({ decision, wasLeftToAgent }: ReplayedCall, hasPolicy: boolean): void {
  const { recordedVerdict, verdict, replayed, dependsOnDisk } = decision;
  const isSame = (wasLeftToAgent && replayed.leftToAgent) || (dependsOnDisk && verdict === "ask");
  if (!isSame) Object.assign(decision, changeSince(decision, hasPolicy ? recordedVerdict : undefined));
  if (isOverruled(decision)) decision.differs = true;
}

export function fails(failOn: FailOn, { change, undenied }: Change): boolean {
  return failOn === "undenied" ? undenied === true : failOn === "changed" ? change !== undefined : change === failOn;
}

import type { DECISION, REVIEW, Stored } from "./stored.ts";

export const OPTION_KINDS = ["allow_once", "allow_always", "reject_once", "reject_always"] as const;

export const ANSWERS = [...OPTION_KINDS, "cancelled", "error", "unanswered"] as const;
/** How a permission request ended. `error` is an error reply or one that selects no option on offer. */
export type Answer = (typeof ANSWERS)[number];
export type Outcome = "allowed" | "rejected" | "cancelled" | "unanswered";

export const DECIDERS = ["person", "policy", "gateway", "grant", "outage", "reviewer"] as const;
export type Decider = (typeof DECIDERS)[number];

/** How a call reaches acp-fx. A forced request is from an agent that was made to ask about everything. */
export const ARRIVALS = ["request", "forced request", "hook", "hook that cannot ask"] as const;
export type Arrival = (typeof ARRIVALS)[number];

export const isHook = (arrival: Arrival): boolean => arrival === "hook" || arrival === "hook that cannot ask";

export type DecisionRecord = Stored<typeof DECISION>;
export type Review = Stored<typeof REVIEW>;

export function outcomeOf(answer: Answer): Outcome {
  if (answer === "allow_once" || answer === "allow_always") return "allowed";
  return answer === "cancelled" || answer === "unanswered" ? answer : "rejected";
}

import type { RuleReference, Verdict } from "./verdict.ts";

export const OPTION_KINDS = ["allow_once", "allow_always", "reject_once", "reject_always"] as const;

export const ANSWERS = [...OPTION_KINDS, "cancelled", "error", "unanswered"] as const;
/** How a permission request ended. `error` is an error reply or one that selects no option on offer. */
export type Answer = (typeof ANSWERS)[number];
export type Outcome = "allowed" | "rejected" | "cancelled" | "unanswered";

export const DECIDERS = ["person", "policy", "gateway", "grant", "outage", "reviewer"] as const;
export type Decider = (typeof DECIDERS)[number];

/** What a reviewing model was shown of one call, and what came of it. */
export interface Review {
  model: string;
  /** Empty if the call was not sent. */
  shown: string;
  /** Its own words, if it gave any. */
  reply?: string;
  decision: "allow" | "escalate";
  reason: string;
  ms: number;
  tokens?: { input?: number; output?: number };
}

/** How one permission request was answered. */
export interface DecisionRecord {
  sessionId: string;
  toolCallId: string;
  /** The request's JSON-RPC id, as JSON. */
  requestId: string;
  title: string;
  kind: string;
  category: string;
  subject: string;
  /** The policy's alone, if there was one. */
  verdict?: Verdict;
  gateway?: Verdict | "outage";
  answer: Answer;
  by: Decider;
  reason: string;
  rule?: RuleReference;
  latencyMs: number;
  policyHash?: string;
  shadow?: boolean;
  review?: Review;
}

export function outcomeOf(answer: Answer): Outcome {
  if (answer === "allow_once" || answer === "allow_always") return "allowed";
  return answer === "cancelled" || answer === "unanswered" ? answer : "rejected";
}

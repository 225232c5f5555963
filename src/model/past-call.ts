// A call that is known from a transcript or an audit log, where there are no frames to play again.

import type { Arrival, DecisionRecord } from "./decision.ts";
import type { Stored, TRANSCRIBED_CALL } from "./stored.ts";
import type { RuleReference } from "./verdict.ts";

type TranscribedCall = Stored<typeof TRANSCRIBED_CALL>;
export type PastPlace = TranscribedCall["place"];
export type Ending = TranscribedCall["ending"];

/** An answer of the time. An audit log adds what the policy said, which in `shadow` only watched. */
export type Answered = Omit<Extract<Ending, { type: "answered" }>, "type"> &
  Pick<DecisionRecord, "verdict" | "shadow" | "leftToAgent">;
export type Answerer = Answered["by"];

/** What an audit log left out: some `text`, each with a mark in its place, or the whole `call`. */
export type Cut = "text" | "call";

/** Its `call` has no operations where the source does not say what it did. */
export interface PastCall extends TranscribedCall {
  ending: Extract<Ending, { type: "ran" }> | ({ type: "answered" } & Answered);
  arrival?: Arrival;
  cut?: Cut;
  /** This rule stopped it for something on the disk, of which there is no record. */
  stoppedOnDisk?: RuleReference;
}

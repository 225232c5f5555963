// A call that is known from a transcript or an audit log, where there are no frames to play again.

import type { Call } from "./call.ts";
import type { Answer, Decider } from "./decision.ts";
import type { Verdict } from "./verdict.ts";

/** `agent` is the agent's own rules, hooks and checks. */
export type Answerer = Decider | "agent";

export type Ending =
  /** With `unknown`, the source does not say whether anyone was asked. */
  | { type: "ran"; approval?: "unknown" }
  /** `verdict` is that of the policy of the time, which in `shadow` only watched. */
  | { type: "answered"; answer: Answer; by: Answerer; verdict?: Verdict; shadow?: boolean };

export interface PastPlace {
  workspace: string;
  home: string;
  /** The repository that the workspace is in, if that is known. */
  roots?: string[];
}

/** What an audit log left out: some `text`, each with a mark in its place, or the whole `call`. */
export type Cut = "text" | "call";

export interface PastCall {
  /** The agent's id, where the call has the names that this agent gives a hook. */
  agent?: string;
  sessionId: string;
  toolCallId: string;
  /** With no operations where the source does not say what the call did. */
  call: Call;
  place: PastPlace;
  ending: Ending;
  /** The agent may not have meant to ask about it. */
  isUnprompted?: boolean;
  cut?: Cut;
}

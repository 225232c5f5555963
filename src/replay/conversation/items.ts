// What a conversation is made of. `show --format json` prints these as they are.

import type { Answer, DecisionRecord } from "../../model/decision.ts";
import type { PlanStep } from "../../model/event.ts";
import type { ReplayDecision, UnaskedCall } from "../results.ts";

interface ItemBase {
  t: number;
  sessionId: string;
  /** The numbers of its records. */
  records: number[];
  /** It happened before the recording began, and the agent told it again. */
  isHistory?: boolean;
  /** A subagent did it. This is its name or task, or empty. */
  subagent?: string;
}

export interface TextItem extends ItemBase {
  type: "user" | "agent" | "thought" | "note";
  text: string;
  messageId?: string;
  /** acp-fx said at the time that its rules were not holding, or that it had stopped something. */
  notice?: "alarm" | "blocked";
}

export interface PlanItem extends ItemBase {
  type: "plan";
  steps: PlanStep[];
  text: string;
}

export interface Edit {
  path: string;
  /** The path as a person would give it. */
  title: string;
  oldText: string;
  newText: string;
}

export interface CallItem extends ItemBase {
  type: "call";
  toolCallId: string;
  category: string;
  subject: string;
  /** What it does, in words for a person. */
  title: string;
  /** Where a command runs, what a search looks for, and what else the call asks for. */
  detail?: string;
  /** A tool's arguments in full, where `detail` does not have them all. */
  arguments?: string;
  /** It only keeps the agent's own books. */
  isBookkeeping?: boolean;
  status: string;
  endedAt?: number;
  exitCode?: number;
  /** How long the answer took. */
  waitedMs?: number;
  decision?: ReplayDecision;
  /** The option that was chosen. An "always" that acp-fx kept for itself is still one here. */
  answer?: Answer;
  /** What acp-fx noted at the time, where it had a say. */
  governed?: Pick<DecisionRecord, "verdict" | "gateway" | "reason" | "rule" | "shadow" | "review" | "leftToAgent">;
  /** It was denied, and no request in the recording says so: by the agent itself, or by acp-fx in these words. */
  denial?: { by: "agent" | "policy"; reason?: string };
  /** It is the agent's own review of the call with this id, which it denied. */
  reviews?: string;
  byHook?: boolean;
  /** The agent went on to ask about it again, which is an item of its own. */
  askedAgain?: boolean;
  unasked?: boolean;
  /** It ran, and the agent's transcript does not say whether anyone was asked. */
  approval?: "unknown";
  /** What the policy says of a call that ran unasked. */
  hindsight?: Pick<UnaskedCall, "verdict" | "rule" | "reason" | "dependsOnMasked">;
  /** It ran although its request was refused. */
  ranAnyway?: boolean;
  output: string;
  /** How many more characters of output there are in the recording. */
  omitted?: number;
  /** The agent itself reported only part of the output. */
  isShortened?: boolean;
  /** What the tool gave back, if that holds something that `output` does not. */
  rawOutput?: string;
  rawOmitted?: number;
  edits: Edit[];
  /** A change that the agent gave as the text of a patch. */
  patch?: string;
  /** The plan that it asks the person to approve, in Markdown. */
  plan?: string;
}

export type Item = TextItem | PlanItem | CallItem;

/** It has the fields that most calls get. With many added later, V8 would hold each item in five times the room. */
export const blankCall = (sessionId: string, toolCallId: string, t: number): CallItem => ({
  type: "call",
  t,
  sessionId,
  toolCallId,
  category: "",
  subject: "",
  title: "",
  status: "pending",
  output: "",
  edits: [],
  records: [],
  isHistory: undefined,
  subagent: undefined,
  patch: undefined,
  plan: undefined,
  isBookkeeping: undefined,
  arguments: undefined,
  detail: undefined,
  ranAnyway: undefined,
  decision: undefined,
  unasked: undefined,
  answer: undefined,
  waitedMs: undefined,
  exitCode: undefined,
  endedAt: undefined,
});

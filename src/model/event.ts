// What happened in a session, in terms that belong to no protocol.

import type { Call, ToolCall } from "./call.ts";
import type { Answer, DecisionRecord } from "./decision.ts";
import type { LateVerdict } from "./verdict.ts";

/** An attachment goes by its address, or failing that its type. */
export type Content = { text: string } | { attachment: string };

/** A subagent did it, in its parent's session. This is the id of the call that started it, or empty if that is unknown. */
export type SubagentMark = string;

export interface CallReport {
  sessionId: string;
  toolCallId: string;
  /** Only the fields that this event sets. */
  fields: ToolCall;
  subagent?: SubagentMark;
}

/** What one report says has come of a call. */
export interface CallResult {
  /** Either the next piece, or all so far: agents differ. */
  output: string;
  /** `output` is known to be the next piece. */
  isPiece?: boolean;
  /** The agent left out the end of `output`. */
  isShortened?: boolean;
  /** What the tool gave back, where the agent shows something else. */
  rawOutput?: string;
  exitCode?: number;
  /** Nothing ran, whatever the status and the exit code suggest. */
  ranNothing?: boolean;
  /** The id of a call that the agent's own rules, hooks or checks have denied. */
  deniedCall?: string;
  /** The command that ran, from an agent that names it only in its result. */
  command?: string;
}

export interface PlanStep {
  text: string;
  status: string;
}

export type Happening =
  | { type: "prompt"; sessionId: string; content: Content[] }
  /** The agent has taken a prompt, and repeats it as the message with this id. */
  | { type: "accepted"; sessionId: string; messageId: string }
  /** A piece of a streamed message. */
  | {
      type: "text";
      sessionId: string;
      speaker: "user" | "agent" | "thought";
      content: Content;
      messageId?: string;
      subagent?: SubagentMark;
    }
  | { type: "introduced"; version: string }
  /** The agent begins or ends telling what happened in a session before this recording. */
  | { type: "history"; sessionId: string; isOver: boolean }
  /** The session has a subagent, whose own session is `childId`. */
  | { type: "subagent"; sessionId: string; childId: string; name?: string }
  | ({ type: "proposed" | "updated"; status?: string } & CallReport & CallResult)
  /** Output of a terminal, which belongs to the call that names that terminal. */
  | ({ type: "printed"; sessionId: string; terminalId: string } & CallResult)
  /** `requestId` only ties a request to its answer, and may be used again later. `hookCall` is what a hook reported. */
  | ({ type: "asked"; requestId: string; hookCall?: Call } & CallReport)
  /** As seen on its way to the agent. A request can get several, of which the first counts. */
  | { type: "answered"; requestId: string; answer: Answer; by: "person" | "policy" }
  /** What acp-fx noted about an answer at the time. It outranks `answered`. */
  | { type: "decided"; record: DecisionRecord }
  /** What a call was, as it was read from a transcript. */
  | { type: "read"; sessionId: string; toolCallId: string; call: Call }
  /** A call ran with no request. */
  | ({ type: "ran"; toolCallId: string; kind: string; title: string; subject?: string } & LateVerdict)
  /** The agent has said at last what such a call was. */
  | ({ type: "named"; toolCallId: string; subject: string } & LateVerdict)
  /** The editor opened a session in this folder. */
  | { type: "opened"; sessionId: string; workspace: string }
  /** The agent's whole plan as it now stands: a list of steps, or Markdown. */
  | { type: "plan"; sessionId: string; steps: PlanStep[]; text: string }
  /** acp-fx told the person that its rules were not holding, or that it stopped something of which no request tells. */
  | { type: "alarm" | "blocked"; sessionId: string; text: string }
  /** The recording ends while this session is in the middle of a turn. */
  | { type: "unfinished"; sessionId: string }
  | { type: "mode"; sessionId: string; mode?: string }
  /** What the session has cost so far, by the agent's own account. */
  | { type: "cost"; sessionId: string; amount: number; currency: string }
  /** Anything else that a reader of the session should see. */
  | { type: "note"; sessionId: string; text: string };

export interface Moment {
  /** The number of the record that it came from, counting from 0. */
  at: number;
  /** Milliseconds from the start. */
  t: number;
}

export type SessionEvent = Happening & Moment;

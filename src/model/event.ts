// What happened in a session, in terms that belong to no protocol.

import type { ToolCall } from "./call.ts";
import type { Answer, DecisionRecord } from "./decision.ts";
import type { LateVerdict } from "./verdict.ts";

/** An attachment goes by its address, or failing that its type. */
export type Content = { text: string } | { attachment: string };

export interface CallReport {
  sessionId: string;
  toolCallId: string;
  /** Only the fields that this event sets. */
  fields: ToolCall;
}

export type Happening =
  | { type: "prompt"; sessionId: string; content: Content[] }
  /** A piece of a streamed message. */
  | { type: "text"; sessionId: string; speaker: "user" | "agent" | "thought"; content: Content }
  /** `output` is either the next piece, or all so far: agents differ. */
  | ({ type: "proposed" | "updated"; status?: string; output: string } & CallReport)
  /** `requestId` only ties a request to its answer, and may be used again later. */
  | ({ type: "asked"; requestId: string } & CallReport)
  /** As seen on its way to the agent. A request can get several, of which the first counts. */
  | { type: "answered"; requestId: string; answer: Answer; by: "person" | "policy" }
  /** What acp-fx noted about an answer at the time. It outranks `answered`. */
  | { type: "decided"; record: DecisionRecord }
  /** A call ran with no request. */
  | ({ type: "ran"; toolCallId: string; kind: string; title: string; subject?: string } & LateVerdict)
  /** The agent has said at last what such a call was. */
  | ({ type: "named"; toolCallId: string; subject: string } & LateVerdict)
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

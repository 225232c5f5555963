// What the governor is handed, and what it hands back. It knows nothing of processes, files or sockets.
import type { Dialect } from "../calls/dialect.ts";
import type { Judgement } from "../policy/judge.ts";
import type { Context } from "../policy/parts.ts";
import type { Policy, Verdict } from "../policy/rules.ts";
import type { SplitCall } from "../policy/split.ts";
import type { Decision } from "../recording/records.ts";
import type { ByteString, Frame, Side } from "../wire/frames.ts";
import type { Option } from "../wire/permission.ts";

export interface CallIdentity {
  sessionId: string;
  toolCallId: string;
}

export interface ToolCheck {
  decision: Verdict | "outage";
  reason: string;
  /** What the gateway wants the person to read, whatever it decided. */
  messages: string[];
  keyRejected?: boolean;
}

export type OutputCheck = (
  | { action: "pass" }
  | { action: "redact"; text: string }
  | { action: "block"; reason: string }
) & {
  notice?: string;
  /** It passes because the gateway gave no answer. */
  unanswered?: boolean;
};

/** Neither check ever rejects: a failure is an outage, or a pass. */
export interface Gateway {
  checkTool(identity: CallIdentity, split: SplitCall, signal: AbortSignal): Promise<ToolCheck>;
  checkOutput?(identity: CallIdentity, split: SplitCall, output: string): Promise<OutputCheck>;
  /** An outage rejects the call even when a person could be asked. */
  failsClosed?: boolean;
}

export interface UnaskedCall extends CallIdentity {
  kind: string;
  title: string;
  /** The command or path, where the agent has said. */
  subject?: string;
  /** It did ask, and then ran in spite of the answer. */
  refused?: true;
}

export type AuditEntry =
  | ({ event: "decision" } & Decision)
  | ({ event: "unasked" | "unasked-command" } & UnaskedCall)
  | {
      event: "mode";
      sessionId: string;
      mode: string;
      by: "person" | "agent" | "proxy";
      outcome: "changed" | "ungoverned" | "refused";
    }
  | {
      event: "refusal";
      sessionId: string;
      method: string;
      category: string;
      subject: string;
      verdict: "deny";
      by: "policy";
      reason: string;
    }
  | ({ event: "output"; action: "redact" | "block"; by: "gateway"; reason?: string } & CallIdentity);

export type GovernorEvent =
  | AuditEntry
  | { event: "agent"; dialect: Dialect }
  | {
      event: "request";
      requestId: string;
      identity: CallIdentity;
      options: Option[];
      split: SplitCall;
      judgement?: Judgement;
    }
  /** Comes before the frame that named the paths; every other event comes after its frame. */
  | { event: "paths"; resolved: [string, string][] }
  | { event: "warning"; message: string };

export interface Ports {
  /** Called once for each frame fed. Unless it is `held`, it goes on to the other side as it is. */
  frame(frame: Frame, held: boolean): void;
  send(to: Side, raw: ByteString): void;
  event(event: GovernorEvent): void;
  /** Called before the agent hears of the entry. Returns whether it is safely written. */
  audit?(entry: AuditEntry): boolean;
}

export interface GovernorOptions {
  /** `workspace` is the agent's working directory; a session may have its own. */
  context: Context;
  /** Use `context.workspace` for every session. */
  fixedWorkspace?: boolean;
  policy?: Policy;
  policyHash?: string;
  gateway?: Gateway;
  unattended?: boolean;
  shadow?: boolean;
  keepMode?: boolean;
}

/** Whether a message goes on to the other side as it is. */
export type Fate = "pass" | "hold";

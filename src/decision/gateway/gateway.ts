import type { Verdict } from "../../model/verdict.ts";
import type { Plan } from "../../plan/plan.ts";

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
  checkTool(identity: CallIdentity, plan: Plan, signal: AbortSignal): Promise<ToolCheck>;
  checkOutput?(identity: CallIdentity, plan: Plan, output: string): Promise<OutputCheck>;
  /** An outage rejects the call even when a person could be asked. */
  failsClosed?: boolean;
}

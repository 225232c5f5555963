import type { DecisionRecord } from "../model/decision.ts";
import type { LateVerdict } from "../model/verdict.ts";
import type { CallIdentity } from "./gateway/gateway.ts";
import type { Circumstances } from "./inquiry.ts";

export interface UnaskedEntry extends CallIdentity, LateVerdict {
  kind: string;
  title: string;
  /** The command or path, where the agent has said. */
  subject?: string;
  /** It did ask, and then ran in spite of the answer. */
  refused?: true;
}

type ModeChanger = "person" | "agent" | "proxy";
type Refused = Pick<DecisionRecord, "sessionId" | "category" | "subject" | "reason">;

export type AuditEntry =
  | ({ event: "decision" } & DecisionRecord & Circumstances)
  | ({ event: "unasked" | "unasked-command" } & UnaskedEntry)
  | { event: "mode"; sessionId: string; mode: string; by: ModeChanger; outcome: "changed" | "ungoverned" | "refused" }
  | ({ event: "refusal"; method: string; verdict: "deny"; by: "policy" } & Refused)
  | ({ event: "output"; action: "redact" | "block"; by: "gateway"; reason?: string } & CallIdentity);

/** The `requestId` of a decision by a hook in a terminal, where there is no request. */
export const TERMINAL_HOOK_ID = '"hook"';

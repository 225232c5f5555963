import type { Dialect } from "../agents/dialect.ts";
import type { CallIdentity } from "../decision/gateway/gateway.ts";
import type { DecisionRecord } from "../model/decision.ts";
import type { Moment, SessionEvent } from "../model/event.ts";
import type { PastCall } from "../model/past-call.ts";
import type { Plan } from "../plan/plan.ts";
import type { Judgement } from "../policy/judge.ts";

/** What comes of judging a session again. */
export type Rejudging =
  | { type: "agent"; dialect: Dialect }
  | { type: "judged"; requestId: string; identity: CallIdentity; plan: Plan; judgement?: Judgement }
  /** The agent had the editor read, write or run something. */
  | { type: "delegated"; plan: Plan }
  /** How that request would be answered now. */
  | { type: "replayed"; record: DecisionRecord }
  /** What the call was that the event before said had run. */
  | { type: "planned"; plan: Plan; judgement?: Judgement }
  /** A call of an imported transcript. */
  | { type: "past"; past: PastCall }
  /** The agent had the editor do something that would be refused now. */
  | { type: "refused"; method: string; subject: string; reason: string };

export type ReplayEvent = SessionEvent | (Rejudging & Moment);

// A guard does nothing to the world. It returns what is to happen, and the governor does it.

import type { Side } from "../acp/frames.ts";
import type { Id } from "../acp/messages.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import type { DiskFindings } from "../plan/findings.ts";
import type { Session } from "./connection.ts";
import type { GovernorEvent } from "./ports.ts";

export type Effect =
  | { type: "paths"; findings: DiskFindings }
  /** Write it to the audit log, and emit it. */
  | { type: "log"; entry: AuditEntry }
  | { type: "emit"; event: GovernorEvent }
  | { type: "send"; to: Side; text: string }
  /** Send it to the editor, behind any output of that session that is still being checked. */
  | { type: "show"; session: Session; text: string; requestId?: Id }
  /** As `show`, for a message of ours to the person. `isInTurn` if the end of the turn is sent after it. */
  | { type: "notify"; session: Session; message: string; isInTurn?: boolean };

export interface Reaction {
  /** Whether the message goes on to the other side as it is. */
  passage: "pass" | "hold";
  effects: Effect[];
}

/** For what a timer or the gateway sets off, when there is no frame to react to. */
export type CarryOut = (effects: Effect[]) => void;

export const pass = (...effects: Effect[]): Reaction => ({ passage: "pass", effects });
export const hold = (...effects: Effect[]): Reaction => ({ passage: "hold", effects });

export const log = (entry: AuditEntry): Effect => ({ type: "log", entry });
export const emit = (event: GovernorEvent): Effect => ({ type: "emit", event });
export const send = (to: Side, text: string): Effect => ({ type: "send", to, text });
/** Says it on stderr. */
export const warn = (message: string): Effect => emit({ event: "warning", message });
/** Says it in the editor too: nobody there watches stderr. */
export const tell = (session: Session, message: string): Effect[] => [
  warn(message),
  { type: "notify", session, message },
];

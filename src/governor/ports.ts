// What the governor is handed, and what it hands back. It knows nothing of processes, files or sockets.

import type { ByteString, Frame, Side } from "../acp/frames.ts";
import type { Option } from "../acp/permission.ts";
import type { Dialect } from "../agents/dialect.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import type { CallIdentity, Gateway } from "../decision/gateway/gateway.ts";
import type { Context } from "../plan/parts.ts";
import type { Plan } from "../plan/plan.ts";
import type { Judgement } from "../policy/judge.ts";
import type { Policy } from "../policy/rules.ts";

export type GovernorEvent =
  | AuditEntry
  | { event: "agent"; dialect: Dialect }
  | {
      event: "request";
      requestId: string;
      identity: CallIdentity;
      options: Option[];
      plan: Plan;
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
export type Passage = "pass" | "hold";

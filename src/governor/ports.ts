// What the governor is handed, and what it hands back. It knows nothing of processes, files or sockets.

import type { Frame, Side } from "../acp/frames.ts";
import type { Message } from "../acp/messages.ts";
import type { StreamShape } from "../acp/streamed.ts";
import type { Dialect } from "../agents/dialect.ts";
import type { ByteString } from "../base/bytes.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import type { CallIdentity } from "../decision/gateway/gateway.ts";
import type { Authority } from "../decision/inquiry.ts";
import type { HookOutcome, HookReport, Oversight } from "../model/hook.ts";
import type { Context } from "../plan/context.ts";
import type { DiskFindings } from "../plan/findings.ts";
import type { Plan } from "../plan/plan.ts";
import type { Judgement } from "../policy/judge.ts";
import type { ReadText } from "./changes.ts";

export type GovernorEvent =
  | AuditEntry
  | { event: "agent"; dialect: Dialect }
  | { event: "request"; requestId: string; identity: CallIdentity; plan: Plan; judgement?: Judgement }
  /** The call that the next `unasked` or `unasked-command` entry is about. */
  | { event: "hindsight"; plan: Plan; judgement?: Judgement }
  | ({ event: "paths" } & DiskFindings)
  | { event: "editor-request"; plan: Plan }
  | ({ event: "oversight" } & Oversight)
  | ({ event: "hook" } & HookReport)
  /** What that hook is to hear. */
  | { event: "hook-end"; id: number; outcome: HookOutcome; reason?: string }
  | { event: "warning"; message: string };

export interface Ports {
  /**
   * Called once for each frame fed. Unless it is `held`, it goes on to the other side as it is. Streamed text that
   * repeats an earlier frame's shape is not parsed, and so comes with that `shape` and without `messages`.
   */
  frame(frame: Frame, held: boolean, messages?: readonly Message[], shape?: StreamShape): void;
  send(to: Side, raw: ByteString): void;
  event(event: GovernorEvent): void;
  /** Called before the agent hears of the entry. Returns whether it is safely written. */
  audit?(entry: AuditEntry): boolean;
}

export interface GovernorOptions extends Authority {
  /** `workspace` is the agent's working directory; a session may have its own. */
  context: Context;
  /** Use `context.workspace` for every session. */
  fixedWorkspace?: boolean;
  keepMode?: boolean;
  /** Plan the calls that ran unasked even with no policy to judge them. */
  plansUnasked?: boolean;
  /** A policy file that no longer holds the rules in force, if there is one. */
  changedPolicyFile?(): string | undefined;
  /** Why no session may work there, if none may. */
  whyNoSession?(place: Context): string | undefined;
  /** For the diff of an edit. No verdict depends on it. */
  readText?: ReadText;
  sandbox?: SandboxPort;
}

/** The sandbox that the agent runs in. */
export interface SandboxPort {
  /** Fits the sandbox to a session that is about to open there. If it cannot, says why. */
  admit(place: Context): string | undefined;
  /** Whether a session or a turn that it cannot hold is refused, as opposed to warned about. */
  isRequired: boolean;
  permits(use: "read" | "write", path: string): boolean;
  /** Where it differs from what the policy's author will expect. */
  caveats(): string[];
  /** Without `surveys` it is quick, and misses new files that a rule denies. */
  lapses(surveys: boolean): Lapses;
}

/** What has changed on the disk since a sandbox was made. */
export interface Lapses {
  /** Denied files that are new, and denied or guarded files that were replaced. */
  uncovered: string[];
  madeSettings: string[];
}

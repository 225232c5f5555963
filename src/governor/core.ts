// What the governor's guards share: the connection, the options, and the ways to speak to each side.

import { encodeText, type Side } from "../acp/frames.ts";
import { updateText } from "../acp/messages.ts";
import { codeFence, printable } from "../base/text.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import type { Call } from "../model/call.ts";
import { type Plan, planCall } from "../plan/plan.ts";
import { type Connection, createConnection, type Session } from "./connection.ts";
import type { GovernorEvent, GovernorOptions, Ports } from "./ports.ts";

/** People search their logs for these. */
export const PREFIXES = {
  ungoverned: "[ACP] ⚠ UNGOVERNED",
  keyRejected: "[ACP] ⚠ KEY REJECTED",
  denied: "[ACP] Denied by policy:",
  blocked: "[ACP] Blocked:",
  approval: "[ACP] Approval required:",
  plain: "[ACP]",
} as const;

export interface Core {
  options: GovernorOptions;
  connection: Connection;
  /** There is a policy or a gateway. Otherwise the governor only watches. */
  governs: boolean;
  /** It answers and refuses, as opposed to only reporting. */
  enforces: boolean;
  /** A way round the rules is refused, as opposed to passed with a warning. */
  refusesBypass: boolean;
  /** Runs `action` once the frame being fed has been passed or held, so that effects follow their cause. */
  afterFrame(action: () => void): void;
  feeding<T>(work: () => T): T;
  send(to: Side, text: string): void;
  /** As `send`, but behind any output of that session that is still being checked. */
  sendToEditor(session: Session, text: string, requestKey?: string): void;
  emit(event: GovernorEvent): void;
  /** Writes to the audit log, and emits the entry. */
  log(entry: AuditEntry): void;
  /** Says it on stderr, and in the editor if a session is given: nobody there watches stderr. */
  tell(session: Session | undefined, message: string): void;
  showInEditor(session: Session, message: string): void;
  /** With `onDisk`, its paths are also resolved, and that is reported for the recording. */
  plan(call: Call, session: Session, onDisk: boolean): Plan;
}

/** Editors render messages as Markdown. In a code span, a command cannot become a link or an image. */
function asMarkdown(message: string): string {
  const fence = codeFence(message);
  return `\n\n${fence} ${message} ${fence}\n\n`;
}

export function createCore(options: GovernorOptions, ports: Ports): Core {
  const connection = createConnection();
  const governs = Boolean(options.policy ?? options.gateway);
  const enforces = governs && !options.shadow;
  let waiting: (() => void)[] | undefined;
  let notices = 0;

  const core: Core = {
    options,
    connection,
    governs,
    enforces,
    refusesBypass: enforces && !options.keepMode && Boolean(options.policy ?? options.unattended),
    afterFrame: (action) => void (waiting ? waiting.push(action) : action()),
    feeding(work) {
      const actions: (() => void)[] = [];
      waiting = actions;
      try {
        return work();
      } finally {
        waiting = undefined;
        for (const action of actions) action();
      }
    },
    send: (to, text) => core.afterFrame(() => ports.send(to, encodeText(text))),
    sendToEditor: (_session, text) => core.send("client", text),
    emit: (event) => core.afterFrame(() => ports.event(event)),
    log(entry) {
      ports.audit?.(entry);
      core.emit(entry);
    },
    tell(session, message) {
      core.emit({ event: "warning", message });
      if (session) core.showInEditor(session, message);
    },
    showInEditor(session, message) {
      const title = printable(message);
      const chunk = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: asMarkdown(title) } };
      const messageId = connection.protocolVersion >= 2 ? `acp-fx-notice-${++notices}` : undefined;
      const update = connection.clientShowsNotices
        ? { sessionUpdate: "notice", severity: "warning", title }
        : { ...chunk, messageId };
      core.afterFrame(() => core.sendToEditor(session, updateText(session.id, update)));
    },
    plan(call, session, onDisk) {
      const { context, fixedWorkspace } = options;
      const usesOwn = context.workspace !== "" && (fixedWorkspace || connection.dialect.ignoresSessionCwd);
      const resolved = new Map<string, string>();
      const resolve = (path: string, workspace: string): string | undefined => {
        const found = context.resolve?.(path, workspace);
        if (found !== undefined) resolved.set(path, found);
        return found;
      };
      const workspace = usesOwn ? context.workspace : (session.cwd ?? context.workspace);
      const plan = planCall(call, { ...context, workspace, resolve: onDisk ? resolve : undefined });
      if (resolved.size > 0) ports.event({ event: "paths", resolved: [...resolved] });
      return plan;
    },
  };
  return core;
}

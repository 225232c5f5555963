// Asking is up to the agent. What it runs without asking cannot be stopped, but it need not go unseen.

import { DIALECTS, readCall } from "../agents/dialects.ts";
import type { JsonObject } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { describeCall, hasArguments } from "../model/call.ts";
import type { Session } from "./connection.ts";
import { type Core, PREFIXES } from "./core.ts";

const CHANGING_KINDS = new Set(["edit", "delete", "move", "execute", "fetch"]);

const commandThatRan = (update: JsonObject): string | undefined =>
  DIALECTS.map((dialect) => dialect.commandThatRan?.(update)).find((command) => command !== undefined);

export function followToolCall(core: Core, session: Session, update: JsonObject): void {
  const { dialect, protocolVersion } = core.connection;
  const { call: tracked, previousStatus } = session.calls.update(update, protocolVersion >= 2);
  const { fields } = tracked;
  const identity = { sessionId: session.id, toolCallId: fields.toolCallId ?? "" };
  const labels = { kind: fields.kind ?? "other", title: fields.title ?? "" };

  if (tracked.reported) {
    const subject = commandThatRan(update);
    if (subject === undefined) return;
    core.log({ event: "unasked-command", ...identity, ...labels, subject });
    if (core.governs)
      core.tell(session, `${PREFIXES.plain} The command that ran with no request was: ${shorten(subject, 200)}`);
    return;
  }
  const showsRun =
    dialect.showsRun?.(update, fields, previousStatus === "in_progress") ??
    (update.status === "in_progress" || update.status === "completed");
  const hadLeave = tracked.asked && !(tracked.refused && update.status === "completed");
  if (!showsRun || hadLeave) return;

  tracked.reported = true;
  const call = readCall(dialect, fields);
  const { category, subject } = describeCall(call);
  const known = commandThatRan(update) ?? (hasArguments(fields) ? subject : undefined);
  core.log({ event: "unasked", ...identity, ...labels, subject: known, refused: tracked.asked || undefined });
  if (core.governs && (CHANGING_KINDS.has(call.kind) || category.startsWith("mcp_"))) {
    const how = tracked.asked ? "ran although its request was refused" : "ran with no permission request";
    core.tell(session, `${PREFIXES.ungoverned}: ${call.kind} call "${shorten(known ?? call.title, 200)}" ${how}`);
  }
}

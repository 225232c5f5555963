// Asking is up to the agent. What it runs without asking cannot be stopped, but it need not go unseen.

import { DIALECTS, readCall } from "../agents/dialects.ts";
import type { JsonObject } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { describeCall, hasArguments } from "../model/call.ts";
import type { Peers, Session } from "./connection.ts";
import { type Effect, log, tell } from "./effects.ts";

const CHANGING_KINDS = new Set(["edit", "delete", "move", "execute", "fetch"]);

const commandThatRan = (update: JsonObject): string | undefined =>
  DIALECTS.map((dialect) => dialect.commandThatRan?.(update)).find((command) => command !== undefined);

export function followToolCall(update: JsonObject, session: Session, peers: Peers, warns: boolean): Effect[] {
  const { dialect, protocolVersion } = peers;
  const { call: tracked, previousStatus } = session.calls.update(update, protocolVersion >= 2);
  const { fields } = tracked;
  const identity = { sessionId: session.id, toolCallId: fields.toolCallId ?? "" };
  const labels = { kind: fields.kind ?? "other", title: fields.title ?? "" };

  if (tracked.reported) {
    const subject = commandThatRan(update);
    if (subject === undefined) return [];
    const message = `${PREFIXES.plain} The command that ran with no request was: ${shorten(subject, 200)}`;
    return [
      log({ event: "unasked-command", ...identity, ...labels, subject }),
      ...(warns ? tell(session, message) : []),
    ];
  }
  const showsRun =
    dialect.showsRun?.(update, fields, previousStatus === "in_progress") ??
    (update.status === "in_progress" || update.status === "completed");
  const hadLeave = tracked.asked && !(tracked.refused && update.status === "completed");
  if (!showsRun || hadLeave) return [];

  tracked.reported = true;
  const call = readCall(dialect, fields);
  const { category, subject } = describeCall(call);
  const known = commandThatRan(update) ?? (hasArguments(fields) ? subject : undefined);
  const entry = log({ event: "unasked", ...identity, ...labels, subject: known, refused: tracked.asked || undefined });
  if (!warns || !(CHANGING_KINDS.has(call.kind) || category.startsWith("mcp_"))) return [entry];
  const how = tracked.asked ? "ran although its request was refused" : "ran with no permission request";
  return [
    entry,
    ...tell(session, `${PREFIXES.ungoverned}: ${call.kind} call "${shorten(known ?? call.title, 200)}" ${how}`),
  ];
}

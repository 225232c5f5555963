// Takes frames, and gives frames and decisions. The live proxy and the replayer both drive it, which is why a
// verdict in CI is the verdict that the editor would have got.

import { type Frame, otherSide } from "../acp/frames.ts";
import {
  ERROR_CODES,
  errorText,
  idAt,
  type Message,
  type Notification,
  PERMISSION_METHOD,
  parseFrame,
  type Response,
  updateOf,
} from "../acp/messages.ts";
import { findShape, rememberShape, type StreamShape, shapeOf } from "../acp/streamed.ts";
import { describeError } from "../base/errors.ts";
import { memberSpan } from "../base/json-text.ts";
import type { Session } from "./connection.ts";
import { createCore, PREFIXES } from "./core.ts";
import { guardEditorRequest } from "./editor-requests.ts";
import { createModeGuard } from "./modes.ts";
import { createOutputFilter } from "./output-filter.ts";
import { createPermissions } from "./permissions.ts";
import type { GovernorOptions, Passage, Ports } from "./ports.ts";
import { followToolCall } from "./unasked.ts";

export interface Governor {
  feed(frame: Frame): void;
  /** Says something on stderr now, and in the editor as each session opens. */
  announce(message: string): void;
  /** Whether it is waiting for the gateway. */
  isBusy(): boolean;
  settled(): Promise<void>;
  /** The size of the frames that wait for the gateway, so that the feeder can slow the agent down. */
  heldBytes(): number;
  /** Logs the requests that were never answered. */
  close(): void;
}

export function createGovernor(options: GovernorOptions, ports: Ports): Governor {
  const core = createCore(options, ports);
  const { connection } = core;
  const modes = createModeGuard(core);
  const permissions = createPermissions(core, modes, ports.audit);
  const checkOutput = core.enforces ? options.gateway?.checkOutput : undefined;
  const output = checkOutput && createOutputFilter(core, checkOutput);
  if (output) core.sendToEditor = output.send;
  const withdraw = (requestKey: string): boolean => output?.withdraw(requestKey) ?? false;
  const announcements: string[] = [];
  let streams: StreamShape[] = [];

  function fromClient(message: Message): Passage {
    if (message.type === "other") return "pass";
    if (message.type === "response") return permissions.onResponse(message);

    if (message.method === "session/cancel" || message.method === "session/close") {
      const cancelled = connection.session(message.params.sessionId);
      cancelled.turn &&= "cancelled";
      permissions.cancel(({ session }) => session === cancelled, withdraw);
    }
    const fate = core.governs ? modes.onClientMessage(message) : "pass";
    // A held prompt goes on later. Any other held request was refused, and the agent will never answer it.
    if (message.type === "request" && (fate === "pass" || message.method === "session/prompt"))
      connection.noteRequest(message);
    return fate;
  }

  function onAgentResponse(response: Response): Session | undefined {
    const exchange = connection.noteResponse(response);
    const { method, session, opensSession } = exchange ?? {};
    if (method === "initialize") core.emit({ event: "agent", dialect: connection.dialect });
    if (session && opensSession) for (const message of announcements) core.showInEditor(session, message);
    if (exchange && core.governs) modes.onExchange(exchange);
    return session;
  }

  function onAgentNotification(message: Notification, session: Session): Passage {
    if (message.method === "$/cancel_request") {
      const { start, end } = memberSpan(message.text, "params") ?? {};
      const { key } = idAt(message.text.slice(start, end), "requestId", message.params.requestId);
      return permissions.cancel(({ request }) => request.id.key === key, withdraw) ? "hold" : "pass";
    }
    const update = updateOf(message);
    if (update?.sessionUpdate === "replay_complete") session.replaying = false;
    if (!update || session.replaying) return "pass";
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update")
      followToolCall(core, session, update);
    else if (core.governs) modes.onUpdate(session, update);
    return "pass";
  }

  function fromAgent(message: Message): Passage {
    if (message.type === "other") return "pass";
    let session: Session | undefined;
    let fate: Passage;
    if (message.type === "response") {
      fate = modes.onResponse(message);
      session = onAgentResponse(message);
    } else {
      session = connection.session(message.params.sessionId);
      if (message.type === "notification") fate = onAgentNotification(message, session);
      else if (message.method === PERMISSION_METHOD) fate = permissions.onRequest(message);
      else {
        permissions.onOtherRequest(message.id);
        fate = guardEditorRequest(core, message);
      }
    }
    return fate === "pass" && output && session ? output.onAgentMessage(session, message) : fate;
  }

  /** A fault of ours must not end the session, pass in silence, or let an agent's request by unchecked. */
  function decideFate({ from }: Frame, message: Message): Passage {
    try {
      return from === "agent" ? fromAgent(message) : fromClient(message);
    } catch (error) {
      const problem = `acp-fx could not examine a frame from the ${from}: ${describeError(error)}`;
      core.tell(undefined, `${PREFIXES.ungoverned}: ${problem}`);
      if (!core.enforces || from !== "agent" || message.type !== "request") return "pass";
      core.send("agent", errorText(message.id, ERROR_CODES.invalidRequest, problem));
      return "hold";
    }
  }

  function examine(frame: Frame): void {
    const messages = parseFrame(frame.raw);
    const passed = messages.filter((message) => decideFate(frame, message) === "pass");
    const shape = frame.from === "agent" && !output ? shapeOf(frame.raw, messages) : undefined;
    if (shape) rememberShape(streams, shape);
    else if (streams.length > 0) streams = [];
    ports.frame(frame, passed.length < messages.length);
    if (passed.length > 0 && passed.length < messages.length)
      core.send(otherSide(frame.from), `[${passed.map(({ text }) => text).join(",")}]`);
  }

  const pending = (): Promise<void>[] => [...permissions.checks, ...(output?.pending() ?? [])];

  return {
    feed(frame) {
      if (frame.from === "agent" && findShape(streams, frame.raw)) ports.frame(frame, false);
      else core.feeding(() => examine(frame));
    },
    announce(message) {
      announcements.push(message);
      core.tell(undefined, message);
    },
    isBusy: () => permissions.checks.size > 0 || (output?.heldBytes() ?? 0) > 0,
    async settled() {
      for (let waits = pending(); waits.length > 0; waits = pending()) await Promise.all(waits);
    },
    heldBytes: () => output?.heldBytes() ?? 0,
    close() {
      permissions.close();
      modes.close();
    },
  };
}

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
  type Request,
  type Response,
  refusalText,
  updateOf,
} from "../acp/messages.ts";
import { findShape, rememberShape, type StreamShape, shapeOf } from "../acp/streamed.ts";
import { encodeText } from "../base/bytes.ts";
import { describeError } from "../base/errors.ts";
import { memberSpan } from "../base/json-text.ts";
import { enforces, governs } from "../decision/decide.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { HookReport, Oversight } from "../model/hook.ts";
import { createConnection, type Folders, foldersIn, type Session } from "./connection.ts";
import { guardEditorRequest } from "./editor-requests.ts";
import { type Effect, emit, hold, pass, type Reaction, send, warn } from "./effects.ts";
import { createModeGuard } from "./modes.ts";
import { createNoticeWriter, describeNewerAgent } from "./notices.ts";
import { createOutputFilter } from "./output-filter.ts";
import { createOverseer, OPENS_SESSION } from "./oversight.ts";
import { createPermissions } from "./permissions.ts";
import { createPlanner } from "./planner.ts";
import type { GovernorOptions, Ports } from "./ports.ts";
import { createSandboxGuard } from "./sandbox.ts";
import { createShellDirectories } from "./shell-directory.ts";
import { createStaleNotice } from "./stale-policy.ts";
import { followToolCall } from "./unasked.ts";

export interface Governor {
  feed(frame: Frame): void;
  /** Says how the agent was prepared. `hookCommand` is for an agent that is given its hook with each session. */
  oversee(oversight: Oversight, hookCommand?: string[]): void;
  feedHook(report: HookReport): void;
  /** That hook has stopped waiting. */
  dropHook(id: number): void;
  /** Says something on stderr now, and in the editor as each session opens. */
  announce(message: string): void;
  /** Whether it is waiting for the gateway or the reviewer. */
  isBusy(): boolean;
  settled(): Promise<void>;
  /** The size of the frames that wait for the gateway, so that the feeder can slow the agent down. */
  heldBytes(): number;
  /** Logs the requests that were never answered. */
  close(): void;
}

export function createGovernor(options: GovernorOptions, ports: Ports): Governor {
  const { policy, gateway, unattended, keepMode } = options;
  const refusesBypass = enforces(options) && !keepMode && Boolean(policy ?? unattended);
  const connection = createConnection();
  const { peers } = connection;
  const planner = createPlanner(options, peers);
  const shells = createShellDirectories(peers, planner);
  const staleNotice = createStaleNotice(options);
  const sandbox = options.sandbox && createSandboxGuard(options.sandbox, planner);
  const noticeText = createNoticeWriter(peers);
  const checkOutput = enforces(options) ? gateway?.checkOutput : undefined;
  const output = checkOutput && createOutputFilter(checkOutput, peers, planner, carryOut);
  const modes = governs(options) ? createModeGuard({ refusesBypass, unattended }, peers, carryOut) : undefined;
  const overseer = createOverseer(options, connection, planner, ports.audit, carryOut);
  const { hookCalls, reportedCalls } = overseer;
  const permissions = createPermissions({
    authority: options,
    refusesBypass,
    peers,
    planner,
    shells,
    modeOfOption: (session, optionId) => modes?.modeOfOption(session, optionId),
    withdraw: (id) => output?.withdraw(id) ?? false,
    standingOf: reportedCalls.standingOf,
    audit: ports.audit,
    carryOut,
  });
  const announcements: string[] = [];
  /** Said once, at the next prompt: some editors drop what comes outside a turn. */
  const untold: string[] = [];
  let streams: StreamShape[] = [];

  function refuseSession({ id }: Request | Response, folders: Folders): Reaction | undefined {
    const why = options.whyNoSession?.(planner.placeOf(folders));
    return why === undefined ? undefined : hold(warn(`acp-fx: ${why}`), send("client", refusalText(id, why)));
  }

  function admit(request: Request, session: Session): Reaction | undefined {
    if (request.method === "session/prompt") return refuseSession(request, session);
    if (!OPENS_SESSION.test(request.method)) return undefined;
    return refuseSession(request, foldersIn(request.params, {})) ?? sandbox?.admit(request);
  }

  const beforeTurn = (session: Session): Effect[] => [
    ...untold.splice(0).map((message): Effect => ({ type: "notify", session, message })),
    ...staleNotice(session),
    ...(sandbox?.beforeTurn(session) ?? []),
  ];

  function onHandshake(): Effect[] {
    const newer = governs(options) ? describeNewerAgent(peers) : undefined;
    if (newer) untold.push(newer);
    return [emit({ event: "agent", dialect: peers.dialect }), ...(newer ? [warn(newer)] : [])];
  }

  function fromClient(message: Request | Notification): Reaction {
    const session = (): Session => connection.session(message.params.sessionId);
    let cancels: Effect[] = [];
    if (message.method === "session/cancel" || message.method === "session/close") {
      const cancelled = session();
      cancelled.turn &&= "cancelled";
      cancels = [...permissions.cancel((asked) => asked.session === cancelled), ...hookCalls.cancel(cancelled)];
    }
    const refusal = message.type === "request" ? admit(message, session()) : undefined;
    if (refusal) return refusal;
    const { passage, effects } = modes?.onClientMessage(message, session()) ?? pass();
    // A held prompt goes on later. Any other held request was refused, and the agent will never answer it.
    if (message.type === "request" && (passage === "pass" || message.method === "session/prompt"))
      connection.noteRequest(message);
    const changed =
      message.type === "request" ? (overseer.onClientRequest(message) ?? sandbox?.hideTerminal(message)) : undefined;
    const notices = message.method === "session/prompt" ? beforeTurn(session()) : [];
    return changed ?? { passage, effects: [...cancels, ...notices, ...effects] };
  }

  /** What would pass may still have to wait behind output that is being checked. */
  function behindOutput(reaction: Reaction, message: Message, session: Session | undefined): Reaction {
    const waits = reaction.passage === "pass" && session && output?.take(session, message);
    return waits ? { ...reaction, passage: "hold" } : reaction;
  }

  function onAgentResponse(response: Response): Reaction {
    const { passage, effects } = modes?.onResponse(response) ?? pass();
    const exchange = connection.noteResponse(response);
    const { method, session, opensSession } = exchange ?? {};
    if (method === "initialize") effects.push(...onHandshake());
    // An editor may ask for a session before the handshake has shown which agent this is.
    const refusal = session && opensSession && refuseSession(response, session);
    if (refusal) return refusal;
    if (session && opensSession)
      for (const message of announcements) effects.push({ type: "notify", session, message });
    if (exchange) overseer.onExchange(exchange);
    if (exchange && modes) effects.push(...modes.onExchange(exchange));
    if (exchange && sandbox) effects.push(...sandbox.onExchange(exchange));
    return behindOutput({ passage, effects }, response, session);
  }

  function onAgentNotification(message: Notification, session: Session): Reaction {
    if (message.method === "$/cancel_request") {
      const { start, end } = memberSpan(message.text, "params") ?? {};
      const { key } = idAt(message.text.slice(start, end), "requestId", message.params.requestId);
      const cancels = permissions.cancel(({ request }) => request.id.key === key);
      return cancels.length > 0 ? hold(...cancels) : pass();
    }
    const update = updateOf(message);
    if (update?.sessionUpdate === "replay_complete") session.replaying = false;
    if (!update || session.replaying) return pass();
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update")
      return pass(
        ...reportedCalls.vet(
          update,
          session,
          followToolCall(update, session, { authority: options, peers, planner, shells }),
        ),
      );
    return pass(...(modes?.onUpdate(update, session) ?? []));
  }

  function fromAgent(message: Request | Notification): Reaction {
    const session = connection.session(message.params.sessionId);
    let reaction: Reaction;
    if (message.type === "notification") reaction = onAgentNotification(message, session);
    else if (message.method === PERMISSION_METHOD) reaction = permissions.onRequest(message, session);
    else reaction = guardEditorRequest(message, session, planner, options);
    if (sandbox && message.type === "request") reaction = sandbox.confine(message, session, reaction);
    if (message.method === PERMISSION_METHOD) reaction.effects.push(...staleNotice(session));
    return behindOutput(reaction, message, session);
  }

  /** A fault of ours must not end the session, pass in silence, or let an agent's request by unchecked. */
  function react({ from }: Frame, message: Message): Reaction {
    try {
      if (message.type === "other") return pass();
      if (message.type === "response")
        return from === "agent"
          ? onAgentResponse(message)
          : (hookCalls.onResponse(message) ?? permissions.onResponse(message));
      return from === "agent" ? fromAgent(message) : fromClient(message);
    } catch (error) {
      const problem = `acp-fx could not examine a frame from the ${from}: ${describeError(error)}`;
      const warning = warn(`${PREFIXES.ungoverned}: ${problem}`);
      if (!enforces(options) || from !== "agent" || message.type !== "request") return pass(warning);
      return hold(warning, send("agent", errorText(message.id, ERROR_CODES.invalidRequest, problem)));
    }
  }

  /** The audit log is written before anyone hears, and a replay needs a frame's paths before the frame. */
  function writeAhead(effects: Effect[]): Effect[] {
    for (const effect of effects) {
      if (effect.type === "paths") ports.event({ event: "paths", ...effect.findings });
      if (effect.type === "log") ports.audit?.(effect.entry);
    }
    return effects;
  }

  function show(session: Session, text: string, requestId?: Request["id"]): void {
    if (!output?.takeOwn(session, text, requestId)) ports.send("client", encodeText(text));
  }

  function deliver(effects: Effect[]): void {
    for (const effect of effects) {
      if (effect.type === "log") ports.event(effect.entry);
      else if (effect.type === "emit") ports.event(effect.event);
      else if (effect.type === "send") ports.send(effect.to, encodeText(effect.text));
      else if (effect.type === "show") show(effect.session, effect.text, effect.requestId);
      else if (effect.type === "notify") show(effect.session, noticeText(effect.session.id, effect.message));
    }
  }

  function carryOut(effects: Effect[]): void {
    deliver(writeAhead(effects));
  }

  /** The order of everything: what is written ahead, then the frame itself, then its effects as the guards gave them. */
  function examine(frame: Frame): void {
    const messages = parseFrame(frame.raw);
    const passed: string[] = [];
    const effects: Effect[][] = [];
    for (const message of messages) {
      if (frame.from === "agent" && message.type === "request")
        effects.push(writeAhead(permissions.retire(message.id)));
      const reaction = react(frame, message);
      effects.push(writeAhead(reaction.effects));
      if (reaction.passage === "pass") passed.push(message.text);
    }
    const shape = frame.from === "agent" && !output ? shapeOf(frame.raw, messages) : undefined;
    if (shape) rememberShape(streams, shape);
    else if (streams.length > 0) streams = [];

    const isHeld = passed.length < messages.length;
    ports.frame(frame, isHeld, messages);
    effects.forEach(deliver);
    if (isHeld && passed.length > 0) ports.send(otherSide(frame.from), encodeText(`[${passed.join(",")}]`));
  }

  const pending = (): Promise<void>[] => [...permissions.checks, ...hookCalls.checks, ...(output?.pending() ?? [])];

  return {
    feed(frame) {
      const shape = frame.from === "agent" ? findShape(streams, frame.raw) : undefined;
      if (shape) ports.frame(frame, false, undefined, shape);
      else examine(frame);
    },
    oversee(oversight, hookCommand) {
      overseer.begin(oversight, hookCommand);
      ports.event({ event: "oversight", ...oversight });
    },
    feedHook: (report) => carryOut([emit({ event: "hook", ...report }), ...hookCalls.onReport(report)]),
    dropHook: (id) => carryOut(hookCalls.onGone(id)),
    announce(message) {
      announcements.push(message);
      carryOut([warn(message)]);
    },
    isBusy: () => permissions.checks.size + hookCalls.checks.size > 0 || (output?.heldBytes() ?? 0) > 0,
    async settled() {
      for (let waits = pending(); waits.length > 0; waits = pending()) await Promise.all(waits);
    },
    heldBytes: () => output?.heldBytes() ?? 0,
    close: () => carryOut([...permissions.close(), ...hookCalls.close(), ...(modes?.close() ?? [])]),
  };
}

// Takes frames, and gives frames and decisions. The live proxy and the replayer both drive it, which is why a
// verdict in CI is the verdict that the editor would have got.

import { type Frame, otherSide } from "../acp/frames.ts";
import type { Id } from "../acp/messages.ts";
import { type Message, parseFrame } from "../acp/messages.ts";
import { findShape, rememberShape, type StreamShape, shapeOf } from "../acp/streamed.ts";
import { encodeText } from "../base/bytes.ts";
import type { HookReport, Oversight } from "../model/hook.ts";
import type { Session } from "./connection.ts";
import { rootOf } from "./connection.ts";
import type { CarryOut } from "./effects.ts";
import { type Effect, emit } from "./effects.ts";
import type { Guards } from "./guards.ts";
import { createGuards } from "./guards.ts";
import { onHookCall, onHookGone } from "./hook-calls.ts";
import { retireRequest } from "./permissions.ts";
import type { GovernorOptions, Ports } from "./ports.ts";
import { react } from "./reactions.ts";

export interface Governor {
  feed(frame: Frame): void;
  /** Says how the agent was prepared. `hookCommand` is for an agent that is given its hook with each session. */
  oversee(oversight: Oversight, hookCommand?: string[]): void;
  feedHook(report: HookReport): void;
  /** That hook has stopped waiting. */
  dropHook(id: number): void;
  /** Says something on stderr now, and in the editor at each session's next turn. */
  announce(message: string): void;
  /** Whether it is waiting for the gateway or the reviewer. */
  isBusy(): boolean;
  settled(): Promise<void>;
  /** The size of the frames that wait for the gateway, so that the feeder can slow the agent down. */
  heldBytes(): number;
  /** Logs the requests that were never answered. */
  close(): void;
}

/** The audit log is written before anyone hears, and a replay needs a frame's paths before the frame. */
function writeAhead(ports: Ports, effects: Effect[]): Effect[] {
  for (const effect of effects) {
    if (effect.type === "paths") ports.event({ event: "paths", ...effect.findings });
    if (effect.type === "log") ports.audit?.(effect.entry);
  }
  return effects;
}

function deliver({ output, notices }: Guards, ports: Ports, effects: Effect[]): void {
  function show(session: Session, text: string | undefined, requestId?: Id): void {
    if (text !== undefined && !output?.takeOwn(session, text, requestId)) ports.send("client", encodeText(text));
  }
  for (const effect of effects) {
    if (effect.type === "log") ports.event(effect.entry);
    else if (effect.type === "emit") ports.event(effect.event);
    else if (effect.type === "send") ports.send(effect.to, encodeText(effect.text));
    else if (effect.type === "show") show(effect.session, effect.text, effect.requestId);
    else if (effect.type === "notify") {
      // An editor may keep a subagent's conversation folded away.
      const session = rootOf(effect.session);
      show(session, notices.frameFor(session, effect.message, effect.isInTurn));
    }
  }
}

/** The order of everything: what is written ahead, then the frame itself, then its effects as the guards gave them. */
function examine(guards: Guards, ports: Ports, frame: Frame, messages: readonly Message[]): void {
  const passed: string[] = [];
  const effects: Effect[] = [];
  for (const message of messages) {
    if (frame.from === "agent" && message.type === "request")
      effects.push(...writeAhead(ports, retireRequest(guards, message.id)));
    const reaction = react(guards, frame.from, message);
    effects.push(...writeAhead(ports, reaction.effects));
    if (reaction.passage === "pass") passed.push(message.text);
  }
  const isHeld = passed.length < messages.length;
  ports.frame(frame, isHeld, messages);
  if (isHeld && passed.length > 0) ports.send(otherSide(frame.from), encodeText(`[${passed.join(",")}]`));
  deliver(guards, ports, effects);
}

export function createGovernor(options: GovernorOptions, ports: Ports): Governor {
  const carryOut: CarryOut = (effects) => deliver(guards, ports, writeAhead(ports, effects));
  const guards = createGuards(options, ports.audit, carryOut);
  const { questions, overseer, notices, output, modes } = guards;
  const pending = (): Promise<void>[] => [...questions.consultations, ...(output?.pending() ?? [])];
  const heldBytes = (): number => output?.heldBytes() ?? 0;
  let streams: StreamShape[] = [];

  return {
    feed(frame) {
      const known = frame.from === "agent" ? findShape(streams, frame.raw) : undefined;
      if (known) return ports.frame(frame, false, undefined, known);
      const messages = parseFrame(frame.raw);
      const shape = frame.from === "agent" && !output ? shapeOf(frame.raw, messages) : undefined;
      if (shape) rememberShape(streams, shape);
      else if (streams.length > 0) streams = [];
      examine(guards, ports, frame, messages);
    },
    oversee(oversight, hookCommand) {
      overseer.begin(oversight, hookCommand);
      ports.event({ event: "oversight", ...oversight });
    },
    feedHook: (report) => carryOut([emit({ event: "hook", ...report }), ...onHookCall(guards, report)]),
    dropHook: (id) => carryOut(onHookGone(guards, id)),
    announce: (message) => carryOut([notices.announce(message)]),
    isBusy: () => questions.consultations.size > 0 || heldBytes() > 0,
    async settled() {
      for (let waits = pending(); waits.length > 0; waits = pending()) await Promise.all(waits);
    },
    heldBytes,
    close: () => carryOut([...questions.abandon("unanswered"), ...(modes?.close() ?? [])]),
  };
}

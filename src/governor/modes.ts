// Keeps each session in a mode in which the agent asks.

import type { SetSessionModeRequest } from "@agentclientprotocol/sdk";
import {
  ERROR_CODES,
  errorText,
  type Notification,
  type Request,
  type Response,
  relayedUpdateText,
  stopText,
  updateText,
} from "../acp/messages.ts";
import { createOpenRequests } from "../acp/pairing.ts";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Exchange, Peers, Session } from "./connection.ts";
import { type CarryOut, type Effect, hold, log, pass, type Reaction, send, tell } from "./effects.ts";

interface Modes {
  current?: string;
  /** The config option that holds the mode, if the agent has one. */
  optionId?: string;
  /** It offers `session/set_mode`. */
  hasModeList: boolean;
  /** Some agents say for each mode whether it asks. */
  permissionModes: Map<string, string>;
  /** Every mode that it has offered. */
  offered: Set<string>;
  corrections: number;
  /** Prompts that wait while we switch the mode back, so that no turn starts ungoverned. */
  waiting?: Request[];
  /** The switch back failed. */
  stuck: boolean;
}

/** A request of ours that switches a session back. */
interface Correction {
  id: { key: string };
  session: Session;
  from: string;
  to: string;
  timer: NodeJS.Timeout;
}

type ModeEntry = Extract<AuditEntry, { event: "mode" }>;

export interface ModeGuard {
  /** Whether the mode that a permission request's option stands for asks. Most options stand for none. */
  modeOfOption(session: Session, optionId: string): "asking" | "silent" | undefined;
  onClientMessage(message: Request | Notification, session: Session): Reaction;
  onExchange(exchange: Exchange): Effect[];
  onUpdate(update: JsonObject, session: Session): Effect[];
  /** Holds the agent's reply to a request of ours. */
  onResponse(response: Response): Reaction;
  close(): Effect[];
}

export interface ModeOptions {
  /** A way round the rules is refused, as opposed to passed with a warning. */
  refusesBypass: boolean;
  unattended?: boolean;
}

/** For an agent that we do not know: what other agents call such modes. */
const SILENT_NAME = /yolo|bypass|danger|^auto|accept.?edits|full.?access|dont.?ask|never.?ask/i;
const OWN_ID = "acp-fx-mode-";
const REPLY_TIMEOUT_MS = 5000;
const MAX_CORRECTIONS = 20;

function readConfigOptions(modes: Modes, configOptions: unknown): string | undefined {
  const option = asArray(configOptions)
    .map(asObject)
    .find(({ category, id, configId }) => category === "mode" || (id ?? configId) === "mode");
  if (!option) return undefined;
  modes.optionId = asString(option.id ?? option.configId);
  const values = asArray(option.options).flatMap((item) => asArray(asObject(item).options ?? [item]).map(asObject));
  for (const { value, permissionMode } of values) {
    if (typeof value === "string") modes.offered.add(value);
    if (typeof value === "string" && typeof permissionMode === "string")
      modes.permissionModes.set(value, permissionMode);
  }
  return asString(option.currentValue);
}

export const logMode = (session: Session, mode: string, by: ModeEntry["by"], outcome: ModeEntry["outcome"]): Effect =>
  log({ event: "mode", sessionId: session.id, mode, by, outcome });

export function createModeGuard(
  { refusesBypass, unattended }: ModeOptions,
  peers: Peers,
  carryOut: CarryOut,
): ModeGuard {
  const states = new WeakMap<Session, Modes>();
  const corrections = createOpenRequests<Correction>();
  let ownCount = 0;

  function modesOf(session: Session): Modes {
    const modes = states.get(session) ?? {
      hasModeList: false,
      permissionModes: new Map(),
      offered: new Set(),
      corrections: 0,
      stuck: false,
    };
    states.set(session, modes);
    return modes;
  }

  function stopsRequests(session: Session, mode: string): boolean {
    const permissionMode = modesOf(session).permissionModes.get(mode);
    const { askingModes } = peers.dialect;
    if (permissionMode !== undefined) return permissionMode !== "ask";
    return askingModes === undefined ? SILENT_NAME.test(mode) : askingModes !== "all" && !askingModes.includes(mode);
  }

  function modeOfOption(session: Session, optionId: string): "asking" | "silent" | undefined {
    if (modesOf(session).offered.has(optionId)) return stopsRequests(session, optionId) ? "silent" : "asking";
    return SILENT_NAME.test(optionId) ? "silent" : undefined;
  }

  function requestedMode(
    { method, params }: { method: string; params: JsonObject },
    session: Session,
  ): string | undefined {
    const text = (value: unknown): string => asString(value) ?? JSON.stringify(value ?? null);
    if (method === "session/set_mode") return text(params.modeId);
    if (method !== "session/set_config_option") return undefined;
    return params.configId === "mode" || params.configId === modesOf(session).optionId ? text(params.value) : undefined;
  }

  function warnUngoverned(session: Session, mode: string, by: "person" | "agent"): Effect[] {
    const why = `in mode "${mode}", ${peers.dialect.name} runs calls without asking, so no rule applies to them`;
    return [logMode(session, mode, by, "ungoverned"), ...tell(session, `${PREFIXES.ungoverned}: ${why}`)];
  }

  function release(prompt: Request, modes: Modes): Effect {
    const why = `acp-fx: the agent stays in mode "${modes.current}", in which it does not ask. Start it in a mode that asks, or use --keep-mode.`;
    return modes.stuck && unattended
      ? send("client", errorText(prompt.id, ERROR_CODES.invalidRequest, why))
      : send("agent", prompt.text);
  }

  function startCorrection(session: Session, from: string, to: string): Effect {
    const modes = modesOf(session);
    const id = `${OWN_ID}${++ownCount}`;
    const viaOption = modes.optionId !== undefined && (!modes.hasModeList || peers.protocolVersion >= 2);
    const type = peers.protocolVersion >= 2 ? "id" : undefined;
    const request = viaOption
      ? {
          method: "session/set_config_option",
          params: { sessionId: session.id, configId: modes.optionId, type, value: to },
        }
      : { method: "session/set_mode", params: { sessionId: session.id, modeId: to } satisfies SetSessionModeRequest };
    modes.waiting = [];
    const timer = setTimeout(() => carryOut(endCorrection(correction)), REPLY_TIMEOUT_MS).unref();
    const correction = { id: { key: JSON.stringify(id) }, session, from, to, timer };
    corrections.open(correction.id, correction);
    return send("agent", JSON.stringify({ jsonrpc: "2.0", id, ...request }));
  }

  function endCorrection({ id, session, from, to, timer }: Correction, response?: Response): Effect[] {
    clearTimeout(timer);
    corrections.close(id);
    const modes = modesOf(session);
    const { configOptions } = asObject(response?.result);
    modes.stuck =
      !response || Boolean(response.error) || stopsRequests(session, readConfigOptions(modes, configOptions) ?? to);
    const released = (modes.waiting ?? []).map((prompt) => release(prompt, modes));
    modes.waiting = undefined;
    if (modes.stuck) return [...warnUngoverned(session, from, "agent"), ...released];

    modes.current = to;
    const text = configOptions
      ? relayedUpdateText(session.id, { sessionUpdate: "config_option_update", configOptions })
      : updateText(session.id, { sessionUpdate: "current_mode_update", currentModeId: to });
    return [
      logMode(session, to, "proxy", "changed"),
      { type: "show", session, text },
      ...tell(session, `${PREFIXES.plain} Switched from mode "${from}", in which the agent does not ask, to "${to}"`),
      ...released,
    ];
  }

  function observe(session: Session, mode: string | undefined, by: "person" | "agent"): Effect[] {
    const modes = modesOf(session);
    if (mode === undefined || mode === modes.current || modes.waiting || session.replaying) return [];
    const isStart = modes.current === undefined;
    modes.current = mode;
    modes.stuck = false;
    if (!stopsRequests(session, mode)) return isStart && by === "agent" ? [] : [logMode(session, mode, by, "changed")];
    const { askingModes } = peers.dialect;
    const asking = askingModes === "all" ? undefined : askingModes?.[0];
    return refusesBypass && asking && ++modes.corrections <= MAX_CORRECTIONS
      ? [startCorrection(session, mode, asking)]
      : warnUngoverned(session, mode, by);
  }

  function onPrompt(prompt: Request, modes: Modes): Reaction {
    if (!modes.waiting) return modes.stuck && unattended ? hold(release(prompt, modes)) : pass();
    modes.waiting.push(prompt);
    return hold();
  }

  function onClientMessage(message: Request | Notification, session: Session): Reaction {
    const modes = modesOf(session);
    if (message.type === "request" && message.method === "session/prompt") return onPrompt(message, modes);
    if (message.method === "session/cancel") {
      const prompts = modes.waiting?.splice(0) ?? [];
      return pass(...prompts.map(({ id }) => send("client", stopText(id, { stopReason: "cancelled" }))));
    }
    const mode = requestedMode(message, session);
    if (mode === undefined || !refusesBypass || !stopsRequests(session, mode)) return pass();
    const why = `mode "${mode}" stops the agent from asking for permission, so no rule would apply. To allow it, start acp-fx with --keep-mode`;
    const reply =
      message.type === "request"
        ? [send("client", errorText(message.id, ERROR_CODES.invalidParams, `acp-fx: ${why}.`))]
        : [];
    return hold(logMode(session, mode, "person", "refused"), ...tell(session, `${PREFIXES.denied} ${why}`), ...reply);
  }

  function onExchange(exchange: Exchange): Effect[] {
    const { session, result, failed, opensSession } = exchange;
    if (!session || failed) return [];
    const modes = modesOf(session);
    if (opensSession) modes.current = undefined;
    modes.hasModeList ||= Boolean(result.modes);
    for (const { id } of asArray(asObject(result.modes).availableModes).map(asObject))
      if (typeof id === "string") modes.offered.add(id);
    const requested = requestedMode(exchange, session);
    const reported = readConfigOptions(modes, result.configOptions) ?? asString(asObject(result.modes).currentModeId);
    const unreported = opensSession && peers.dialect.omitsCustomMode?.test(peers.agentName) ? "custom" : undefined;
    return observe(session, reported ?? requested ?? unreported, requested === undefined ? "agent" : "person");
  }

  return {
    modeOfOption,
    onClientMessage,
    onExchange,
    onUpdate({ sessionUpdate, currentModeId, modeId, configOptions }, session) {
      if (sessionUpdate === "current_mode_update") return observe(session, asString(currentModeId ?? modeId), "agent");
      if (sessionUpdate !== "config_option_update") return [];
      return observe(session, readConfigOptions(modesOf(session), configOptions), "agent");
    },
    onResponse(response) {
      const correction = corrections.find(response.id);
      if (correction) return hold(...endCorrection(correction, response));
      const isLate = response.id.key.startsWith(`"${OWN_ID}`) && ownCount > 0;
      return isLate ? hold() : pass();
    },
    close: () => corrections.all().flatMap((correction) => endCorrection(correction)),
  };
}

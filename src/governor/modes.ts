// Keeps each session in a mode in which the agent asks.

import { ERROR_CODES, errorText, type Notification, type Request, type Response, updateText } from "../acp/messages.ts";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { Exchange, Session } from "./connection.ts";
import { type Core, PREFIXES } from "./core.ts";
import type { Passage } from "./ports.ts";

interface Modes {
  current?: string;
  /** The config option that holds the mode, if the agent has one. */
  optionId?: string;
  /** It offers `session/set_mode`. */
  hasModeList: boolean;
  /** Some agents say for each mode whether it asks. */
  permissionModes: Map<string, string>;
  corrections: number;
  /** Prompts that wait while we switch the mode back, so that no turn starts ungoverned. */
  waiting?: Request[];
  /** The switch back failed. */
  stuck: boolean;
}

export interface ModeGuard {
  stopsRequests(session: Session, mode: string): boolean;
  onClientMessage(message: Request | Notification): Passage;
  onExchange(exchange: Exchange): void;
  onUpdate(session: Session, update: JsonObject): void;
  /** Holds the agent's reply to a request of ours. */
  onResponse(response: Response): Passage;
  close(): void;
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
    if (typeof value === "string" && typeof permissionMode === "string")
      modes.permissionModes.set(value, permissionMode);
  }
  return asString(option.currentValue);
}

export function createModeGuard(core: Core): ModeGuard {
  const { connection } = core;
  const states = new WeakMap<Session, Modes>();
  const ownRequests = new Map<string, (response?: Response) => void>();
  let ownCount = 0;

  function modesOf(session: Session): Modes {
    const modes = states.get(session) ?? {
      hasModeList: false,
      permissionModes: new Map(),
      corrections: 0,
      stuck: false,
    };
    states.set(session, modes);
    return modes;
  }

  function stopsRequests(session: Session, mode: string): boolean {
    const permissionMode = modesOf(session).permissionModes.get(mode);
    const { askingModes } = connection.dialect;
    if (permissionMode !== undefined) return permissionMode !== "ask";
    return askingModes === undefined ? SILENT_NAME.test(mode) : askingModes !== "all" && !askingModes.includes(mode);
  }

  function requestedMode({ method, params }: { method: string; params: JsonObject }): string | undefined {
    const text = (value: unknown): string => asString(value) ?? JSON.stringify(value ?? null);
    if (method === "session/set_mode") return text(params.modeId);
    if (method !== "session/set_config_option") return undefined;
    return params.configId === "mode" || params.configId === modesOf(connection.session(params.sessionId)).optionId
      ? text(params.value)
      : undefined;
  }

  function warnUngoverned(session: Session, mode: string, by: "person" | "agent"): void {
    core.log({ event: "mode", sessionId: session.id, mode, by, outcome: "ungoverned" });
    core.tell(
      session,
      `${PREFIXES.ungoverned}: in mode "${mode}", ${connection.dialect.name} runs calls without asking, so no rule applies to them`,
    );
  }

  function release(prompt: Request, modes: Modes): void {
    const why = `acp-fx: the agent stays in mode "${modes.current}", in which it does not ask. Start it in a mode that asks, or use --keep-mode.`;
    if (modes.stuck && core.options.unattended)
      core.send("client", errorText(prompt.id, ERROR_CODES.invalidRequest, why));
    else core.send("agent", prompt.text);
  }

  function switchBack(session: Session, from: string, to: string): void {
    const modes = modesOf(session);
    const id = `${OWN_ID}${++ownCount}`;
    const viaOption = modes.optionId !== undefined && (!modes.hasModeList || connection.protocolVersion >= 2);
    const type = connection.protocolVersion >= 2 ? "id" : undefined;
    const request = viaOption
      ? {
          method: "session/set_config_option",
          params: { sessionId: session.id, configId: modes.optionId, type, value: to },
        }
      : { method: "session/set_mode", params: { sessionId: session.id, modeId: to } };
    modes.waiting = [];
    const finish = (response?: Response): void => {
      clearTimeout(timer);
      ownRequests.delete(JSON.stringify(id));
      const { configOptions } = asObject(response?.result);
      const prompts = modes.waiting ?? [];
      modes.waiting = undefined;
      modes.stuck =
        !response || Boolean(response.error) || stopsRequests(session, readConfigOptions(modes, configOptions) ?? to);
      if (modes.stuck) warnUngoverned(session, from, "agent");
      else {
        modes.current = to;
        core.log({ event: "mode", sessionId: session.id, mode: to, by: "proxy", outcome: "changed" });
        const update = configOptions
          ? { sessionUpdate: "config_option_update", configOptions }
          : { sessionUpdate: "current_mode_update", currentModeId: to };
        core.sendToEditor(session, updateText(session.id, update));
        core.tell(
          session,
          `${PREFIXES.plain} Switched from mode "${from}", in which the agent does not ask, to "${to}"`,
        );
      }
      for (const prompt of prompts) release(prompt, modes);
    };
    const timer = setTimeout(finish, REPLY_TIMEOUT_MS).unref();
    ownRequests.set(JSON.stringify(id), finish);
    core.send("agent", JSON.stringify({ jsonrpc: "2.0", id, ...request }));
  }

  function observe(session: Session, mode: string | undefined, by: "person" | "agent"): void {
    const modes = modesOf(session);
    if (mode === undefined || mode === modes.current || modes.waiting || session.replaying) return;
    const isStart = modes.current === undefined;
    modes.current = mode;
    modes.stuck = false;
    if (!stopsRequests(session, mode)) {
      if (!isStart || by === "person") core.log({ event: "mode", sessionId: session.id, mode, by, outcome: "changed" });
      return;
    }
    const { askingModes } = connection.dialect;
    const asking = askingModes === "all" ? undefined : askingModes?.[0];
    if (core.refusesBypass && asking && ++modes.corrections <= MAX_CORRECTIONS) switchBack(session, mode, asking);
    else warnUngoverned(session, mode, by);
  }

  function onClientMessage(message: Request | Notification): Passage {
    const session = connection.session(message.params.sessionId);
    const modes = modesOf(session);
    if (message.type === "request" && message.method === "session/prompt") {
      if (modes.waiting) modes.waiting.push(message);
      else if (modes.stuck && core.options.unattended) release(message, modes);
      else return "pass";
      return "hold";
    }
    if (message.method === "session/cancel" && modes.waiting) {
      for (const { id } of modes.waiting.splice(0))
        core.send("client", `{"jsonrpc":"2.0","id":${id.text},"result":{"stopReason":"cancelled"}}`);
    }
    const mode = requestedMode(message);
    if (mode === undefined || !core.refusesBypass || !stopsRequests(session, mode)) return "pass";
    const why = `mode "${mode}" stops the agent from asking for permission, so no rule would apply. To allow it, start acp-fx with --keep-mode`;
    core.log({ event: "mode", sessionId: session.id, mode, by: "person", outcome: "refused" });
    core.tell(session, `${PREFIXES.denied} ${why}`);
    if (message.type === "request")
      core.send("client", errorText(message.id, ERROR_CODES.invalidParams, `acp-fx: ${why}.`));
    return "hold";
  }

  function onExchange(exchange: Exchange): void {
    const { session, result, failed, opensSession } = exchange;
    if (!session || failed) return;
    const modes = modesOf(session);
    if (opensSession) modes.current = undefined;
    modes.hasModeList ||= Boolean(result.modes);
    const requested = requestedMode(exchange);
    const reported = readConfigOptions(modes, result.configOptions) ?? asString(asObject(result.modes).currentModeId);
    observe(session, reported ?? requested, requested === undefined ? "agent" : "person");
  }

  return {
    stopsRequests,
    onClientMessage,
    onExchange,
    onUpdate(session, { sessionUpdate, currentModeId, modeId, configOptions }) {
      if (sessionUpdate === "current_mode_update") observe(session, asString(currentModeId ?? modeId), "agent");
      if (sessionUpdate === "config_option_update")
        observe(session, readConfigOptions(modesOf(session), configOptions), "agent");
    },
    onResponse(response) {
      ownRequests.get(response.id.key)?.(response);
      return response.id.key.startsWith(`"${OWN_ID}`) && ownCount > 0 ? "hold" : "pass";
    },
    close: () => ownRequests.forEach((finish) => void finish()),
  };
}

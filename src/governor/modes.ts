// Keeps each session in a mode in which the agent asks.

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
import { asObject, asString, type JsonObject } from "../base/json.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import { enforces } from "../decision/decide.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Exchange, Peers, Session } from "./connection.ts";
import { type CarryOut, type Effect, hold, log, pass, type Reaction, send, tell } from "./effects.ts";
import type { Overseer } from "./oversight.ts";
import type { GovernorOptions } from "./ports.ts";
import { SessionModes, SILENT_NAME } from "./session-modes.ts";

type State =
  | { name: "settled" }
  /** We have asked the agent to switch back. Prompts wait, so that no turn starts ungoverned. */
  | { name: "correcting"; key: string; from: string; to: string; timer: NodeJS.Timeout; prompts: Request[] }
  /** The switch back failed. */
  | { name: "stuck" };

interface Watched {
  session: Session;
  modes: SessionModes;
  state: State;
  corrections: number;
}

type ModeEntry = Extract<AuditEntry, { event: "mode" }>;

const OWN_ID = "acp-fx-mode-";
const REPLY_TIMEOUT_MS = 5000;
const MAX_CORRECTIONS = 20;

export const logMode = (session: Session, mode: string, by: ModeEntry["by"], outcome: ModeEntry["outcome"]): Effect =>
  log({ event: "mode", sessionId: session.id, mode, by, outcome });

export class ModeGuard {
  /** A way round the rules is refused, as opposed to passed with a warning. */
  readonly refusesBypass: boolean;
  readonly #isUnattended: boolean;
  readonly #peers: Peers;
  readonly #overseer: Overseer;
  readonly #carryOut: CarryOut;
  readonly #sessions = new WeakMap<Session, Watched>();
  readonly #correcting = new Map<string, Watched>();
  #requests = 0;

  constructor(options: GovernorOptions, peers: Peers, overseer: Overseer, carryOut: CarryOut) {
    this.refusesBypass = enforces(options) && !options.keepMode && Boolean(options.policy ?? options.unattended);
    this.#isUnattended = options.unattended === true;
    this.#peers = peers;
    this.#overseer = overseer;
    this.#carryOut = carryOut;
  }

  /** Whether a permission request's option stands for a mode that gets round the rules. Most stand for no mode. */
  optionSilences(session: Session, optionId: string): boolean | undefined {
    const watched = this.#watch(session);
    if (watched.modes.offered.has(optionId) || this.#overseer.prepared()?.keepsModes)
      return this.#silences(watched, optionId);
    return SILENT_NAME.test(optionId) || undefined;
  }

  onClientMessage(message: Request | Notification, session: Session): Reaction {
    const watched = this.#watch(session);
    const { state, modes } = watched;
    if (message.type === "request" && message.method === "session/prompt") {
      if (state.name === "correcting") state.prompts.push(message);
      if (state.name === "stuck" && this.#isUnattended) return hold(this.#release(watched, message));
      return state.name === "correcting" ? hold() : pass();
    }
    if (message.method === "session/cancel" && state.name === "correcting")
      return pass(
        ...state.prompts.splice(0).map(({ id }) => send("client", stopText(id, { stopReason: "cancelled" }))),
      );
    const mode = modes.wantedBy(message);
    if (mode === undefined || !this.refusesBypass || !this.#silences(watched, mode)) return pass();
    const why = `mode "${mode}" stops the agent from asking for permission, so no rule would apply. To allow it, start acp-fx with --keep-mode`;
    const reply =
      message.type === "request"
        ? [send("client", errorText(message.id, ERROR_CODES.invalidParams, `acp-fx: ${why}.`))]
        : [];
    return hold(logMode(session, mode, "person", "refused"), ...tell(session, `${PREFIXES.denied} ${why}`), ...reply);
  }

  onExchange(exchange: Exchange): Effect[] {
    const { session, result, failed, opensSession } = exchange;
    if (!session || failed) return [];
    const watched = this.#watch(session);
    if (opensSession) watched.modes.current = undefined;
    const wanted = watched.modes.wantedBy(exchange);
    const { dialect, agentName } = this.#peers;
    const unreported = opensSession && dialect.omitsCustomMode?.test(agentName) ? "custom" : undefined;
    return this.#observe(
      watched,
      watched.modes.read(result) ?? wanted ?? unreported,
      wanted === undefined ? "agent" : "person",
    );
  }

  onUpdate(update: JsonObject, session: Session): Effect[] {
    const { sessionUpdate, currentModeId, modeId } = update;
    if (sessionUpdate !== "current_mode_update" && sessionUpdate !== "config_option_update") return [];
    const watched = this.#watch(session);
    return this.#observe(watched, asString(currentModeId ?? modeId) ?? watched.modes.read(update), "agent");
  }

  /** Holds the agent's reply to a request of ours, also one that comes too late. */
  onResponse(response: Response): Reaction {
    if (this.#requests === 0 || !response.id.key.startsWith(`"${OWN_ID}`)) return pass();
    const watched = this.#correcting.get(response.id.key);
    return hold(...(watched ? this.#endCorrection(watched, response) : []));
  }

  close(): Effect[] {
    return [...this.#correcting.values()].flatMap((watched) => this.#endCorrection(watched));
  }

  #watch(session: Session): Watched {
    const watched = this.#sessions.get(session) ?? {
      session,
      modes: new SessionModes(),
      state: { name: "settled" },
      corrections: 0,
    };
    this.#sessions.set(session, watched);
    return watched;
  }

  #silences({ modes }: Watched, mode: string): boolean {
    return !this.#overseer.prepared()?.keepsModes && modes.stopsRequests(mode, this.#peers.dialect);
  }

  #observe(watched: Watched, mode: string | undefined, by: "person" | "agent"): Effect[] {
    const { session, modes, state } = watched;
    if (mode === undefined || mode === modes.current || state.name === "correcting" || session.replaying) return [];
    const isStart = modes.current === undefined;
    modes.current = mode;
    watched.state = { name: "settled" };
    if (!this.#silences(watched, mode)) return isStart && by === "agent" ? [] : [logMode(session, mode, by, "changed")];
    const { askingModes } = this.#peers.dialect;
    const asking = askingModes === "all" ? undefined : askingModes?.[0];
    return this.refusesBypass && asking && ++watched.corrections <= MAX_CORRECTIONS
      ? [this.#startCorrection(watched, mode, asking)]
      : this.#warnUngoverned(session, mode, by);
  }

  #warnUngoverned(session: Session, mode: string, by: "person" | "agent"): Effect[] {
    const why = `in mode "${mode}", ${this.#peers.dialect.name} runs calls without asking, so no rule applies to them`;
    return [logMode(session, mode, by, "ungoverned"), ...tell(session, `${PREFIXES.ungoverned}: ${why}`)];
  }

  #release({ state, modes }: Watched, prompt: Request): Effect {
    const why = `acp-fx: the agent stays in mode "${modes.current}", in which it does not ask. Start it in a mode that asks, or use --keep-mode.`;
    return state.name === "stuck" && this.#isUnattended
      ? send("client", errorText(prompt.id, ERROR_CODES.invalidRequest, why))
      : send("agent", prompt.text);
  }

  #startCorrection(watched: Watched, from: string, to: string): Effect {
    const id = `${OWN_ID}${++this.#requests}`;
    const timer = setTimeout(() => this.#carryOut(this.#endCorrection(watched)), REPLY_TIMEOUT_MS).unref();
    watched.state = { name: "correcting", key: JSON.stringify(id), from, to, timer, prompts: [] };
    this.#correcting.set(watched.state.key, watched);
    const request = watched.modes.requestFor(to, watched.session.id, this.#peers.protocolVersion);
    return send("agent", JSON.stringify({ jsonrpc: "2.0", id, ...request }));
  }

  #endCorrection(watched: Watched, response?: Response): Effect[] {
    const { session, modes, state } = watched;
    if (state.name !== "correcting") return [];
    const { key, from, to, timer, prompts } = state;
    clearTimeout(timer);
    this.#correcting.delete(key);
    const { configOptions } = asObject(response?.result);
    const isStuck =
      !response || Boolean(response.error) || this.#silences(watched, modes.read({ configOptions }) ?? to);
    watched.state = { name: isStuck ? "stuck" : "settled" };
    const released = prompts.map((prompt) => this.#release(watched, prompt));
    if (isStuck) return [...this.#warnUngoverned(session, from, "agent"), ...released];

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
}

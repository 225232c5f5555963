// The governor's side of an agent that was prepared to show every call.

import { ERROR_CODES, errorText, type Request, withId } from "../acp/messages.ts";
import { OPENS_SESSION } from "../acp/methods.ts";
import type { Launcher } from "../agents/agent.ts";
import { findAgent } from "../agents/registry.ts";
import { describeError } from "../base/errors.ts";
import type { Oversight } from "../model/hook.ts";
import type { Exchange, Peers, Session } from "./connection.ts";
import { hold, type Reaction, send } from "./effects.ts";

export interface Overseen extends Oversight {
  launcher: Launcher;
  /** For an agent that is given its hook with each session. */
  hookCommand?: string[];
}

export interface Overseer {
  prepared(): Overseen | undefined;
  begin(oversight: Oversight, hookCommand?: string[]): void;
  /** The editor's session in which a hook's call is made, if there is one. */
  sessionFor(id: string): Session | undefined;
  /** Nothing, unless the request opens a session and has to be changed for that. */
  onClientRequest(request: Request): Reaction | undefined;
  onExchange(exchange: Exchange): void;
}

export function createOverseer(peers: Peers): Overseer {
  const opened = new Map<string, Session>();
  let current: Overseen | undefined;
  return {
    prepared: () => current,
    begin(oversight, hookCommand) {
      const launcher = findAgent(oversight.agent)?.launcher;
      current =
        launcher && (oversight.madeToAsk || oversight.hooked) ? { ...oversight, launcher, hookCommand } : undefined;
    },
    sessionFor(id) {
      // A subagent may give a session of its own. It works for a turn that is under way.
      const sessions = [...opened.values()];
      return opened.get(id) ?? sessions.findLast(({ turn }) => turn !== undefined) ?? sessions.at(-1);
    },
    onClientRequest({ id, method, params: given }) {
      if (!current?.launcher.openSession || !OPENS_SESSION.has(method)) return undefined;
      try {
        const params = current.launcher.openSession(given, { ...current, version: peers.agentVersion });
        return hold(send("agent", withId(JSON.stringify({ jsonrpc: "2.0", id: 0, method, params }), id)));
      } catch (error) {
        return hold(send("client", errorText(id, ERROR_CODES.invalidParams, `acp-fx: ${describeError(error)}`)));
      }
    },
    onExchange({ session, opensSession, method, failed }) {
      if (session && opensSession) opened.set(session.id, session);
      if (session && !failed && (method === "session/close" || method === "session/delete")) opened.delete(session.id);
    },
  };
}

// The governor's side of an agent that was prepared to show every call: its sessions, its hook, and its requests.

import { ERROR_CODES, errorText, type Request, withId } from "../acp/messages.ts";
import { integrationOf } from "../agents/integrations.ts";
import { describeError } from "../base/errors.ts";
import type { Authority } from "../decision/inquiry.ts";
import type { Oversight } from "../model/hook.ts";
import type { Connection, Exchange, Session } from "./connection.ts";
import { type CarryOut, hold, type Reaction, send } from "./effects.ts";
import { createHookCalls, type HookCalls } from "./hook-calls.ts";
import type { Planner } from "./planner.ts";
import type { Ports } from "./ports.ts";
import { createReportedCalls, type Prepared, type ReportedCalls } from "./reported-calls.ts";

export interface Overseer {
  hookCalls: HookCalls;
  reportedCalls: ReportedCalls;
  begin(oversight: Oversight, hookCommand?: string[]): void;
  /** Nothing, unless the request opens a session and has to be changed for that. */
  onClientRequest(request: Request): Reaction | undefined;
  onExchange(exchange: Exchange): void;
}

export const OPENS_SESSION = /^session\/(new|load|resume|fork)$/;

export function createOverseer(
  authority: Authority,
  connection: Connection,
  planner: Planner,
  audit: Ports["audit"],
  carryOut: CarryOut,
): Overseer {
  const { peers } = connection;
  const opened = new Map<string, Session>();
  let current: (Prepared & { hookCommand?: string[] }) | undefined;
  const prepared = (): Prepared | undefined => current;
  const reportedCalls = createReportedCalls(peers, prepared);

  /** A subagent may give a session of its own. It works for a turn that is under way. */
  function sessionFor(id: string): Session | undefined {
    const sessions = [...opened.values()];
    return opened.get(id) ?? sessions.findLast(({ turn }) => turn !== undefined) ?? sessions.at(-1);
  }

  return {
    reportedCalls,
    hookCalls: createHookCalls({ authority, peers, planner, reportedCalls, prepared, sessionFor, audit, carryOut }),
    begin({ agent, madeToAsk, hooked }, hookCommand) {
      const launcher = integrationOf(agent)?.launcher;
      current = launcher && (madeToAsk || hooked) ? { launcher, madeToAsk, hooked, hookCommand } : undefined;
    },
    onClientRequest(request) {
      const { id, method } = request;
      if (!current?.launcher.openSession || !OPENS_SESSION.test(method)) return undefined;
      try {
        const params = current.launcher.openSession(request.params, current.hookCommand);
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

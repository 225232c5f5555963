// The editor is outside the sandbox, so it must not do for the agent what the agent cannot.

import { ERROR_CODES, errorText, type Request, withId } from "../acp/messages.ts";
import { OPENS_SESSION } from "../acp/methods.ts";
import { asObject, asString } from "../base/json.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { type Exchange, foldersIn, type Session } from "./connection.ts";
import { refuse } from "./editor-requests.ts";
import { type Effect, hold, type Reaction, send, tell, warn } from "./effects.ts";
import type { Planner } from "./planner.ts";
import type { Lapses, SandboxPort } from "./ports.ts";

export interface SandboxGuard {
  /** Nothing, unless the request opens a session or starts a turn that has to be refused. */
  admit(request: Request): Reaction | undefined;
  /** Nothing, unless the request offers the editor's terminal. */
  hideTerminal(request: Request): Reaction | undefined;
  /** `reaction` is the policy's, which comes first so that a replay finds the same denies. */
  confine(request: Request, session: Session, reaction: Reaction): Reaction;
  beforeTurn(session: Session): Effect[];
  onExchange(exchange: Exchange): Effect[];
}

const LISTED_PATHS = 5;

function lapseText(paths: string[]): string {
  const rest = paths.length - LISTED_PATHS;
  const listed = paths.slice(0, LISTED_PATHS).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
  return `the sandbox does not cover what was made or replaced after it started: ${listed}. Check that this is your doing, and restart the agent.`;
}

export function createSandboxGuard(sandbox: SandboxPort, planner: Planner): SandboxGuard {
  /** An editor shows nothing of a session until it has opened. */
  const untold: string[] = [];
  const toldPaths = new Set<string>();
  const tellAll = (session: Session): Effect[] => untold.splice(0).flatMap((message) => tell(session, message));

  function noteLapses({ uncovered, madeSettings }: Lapses): void {
    const paths = [...uncovered, ...madeSettings].filter((path) => !toldPaths.has(path) && toldPaths.add(path));
    if (paths.length > 0) untold.push(`${PREFIXES.ungoverned}: ${lapseText(paths)}`);
  }

  function problemWith({ method, params }: Request): string | undefined {
    if (OPENS_SESSION.has(method)) return sandbox.admit(planner.placeOf(foldersIn(params, {})));
    if (method !== "session/prompt") return undefined;
    const lapses = sandbox.lapses(true);
    if (sandbox.isRequired && lapses.uncovered.length > 0) return lapseText(lapses.uncovered);
    noteLapses(lapses);
    return undefined;
  }

  function objectionTo({ method, params }: Request): Parameters<typeof refuse>[2] | undefined {
    const path = asString(params.path) ?? "";
    if (method.startsWith("terminal/")) {
      const reason = "the editor's terminal is outside the sandbox";
      return { category: "bash", subject: asString(params.command) ?? "", reason };
    }
    if (method === "fs/read_text_file" && !sandbox.permits("read", path))
      return { category: "read", subject: path, reason: "the sandbox hides it" };
    if (method === "fs/write_text_file" && !sandbox.permits("write", path))
      return { category: "edit", subject: path, reason: "the sandbox does not let it be written" };
    return undefined;
  }

  return {
    admit(request) {
      const problem = problemWith(request);
      if (!problem) return undefined;
      const refusal = `${PREFIXES.blocked} ${problem}`;
      if (sandbox.isRequired)
        return hold(warn(refusal), send("client", errorText(request.id, ERROR_CODES.invalidParams, refusal)));
      untold.push(`${PREFIXES.ungoverned}: ${problem}`);
      return undefined;
    },
    hideTerminal({ id, method, params }) {
      const offered = asObject(params.clientCapabilities);
      if (method !== "initialize" || !offered.terminal) return undefined;
      const without = { ...params, clientCapabilities: { ...offered, terminal: false } };
      return hold(send("agent", withId(JSON.stringify({ jsonrpc: "2.0", id: 0, method, params: without }), id)));
    },
    confine(request, session, reaction) {
      const objection = reaction.passage === "pass" && objectionTo(request);
      return objection ? hold(...reaction.effects, ...refuse(request, session, objection)) : reaction;
    },
    beforeTurn: tellAll,
    onExchange({ method, session, opensSession }) {
      if (!session) return [];
      if (method === "session/prompt") noteLapses(sandbox.lapses(false));
      if (opensSession)
        untold.push(...sandbox.caveats().map((caveat) => `${PREFIXES.plain} In the sandbox, ${caveat}.`));
      return tellAll(session);
    },
  };
}

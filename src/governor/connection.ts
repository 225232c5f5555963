// What has been learnt about the two sides and their sessions.

import type { Request, Response } from "../acp/messages.ts";
import { createOpenRequests } from "../acp/pairing.ts";
import { type CallTracker, createCallTracker } from "../acp/tracker.ts";
import type { Dialect } from "../agents/dialect.ts";
import { dialectOf } from "../agents/registry.ts";
import { setBounded } from "../base/bounded.ts";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { Grants } from "../decision/grants.ts";

export interface Session {
  id: string;
  cwd?: string;
  /** Its `additionalDirectories`. */
  roots?: string[];
  calls: CallTracker;
  grants: Grants;
  /** The words of the latest prompt, without what was attached to it. */
  prompt?: string;
  /** The agent is repeating its history, in which nothing runs. */
  replaying: boolean;
  /** A cancelled turn goes on until the agent has replied to its prompt. */
  turn?: "running" | "cancelled";
}

export type Folders = Pick<Session, "cwd" | "roots">;

/** A client request that the agent has now answered. */
export interface Exchange {
  method: string;
  params: JsonObject;
  result: JsonObject;
  failed: boolean;
  session?: Session;
  /** It made the session usable: the editor shows nothing of a session before that. */
  opensSession: boolean;
}

/** What the handshake told. Only the connection changes it. */
export interface Peers {
  readonly dialect: Dialect;
  readonly agentName: string;
  readonly agentVersion: string;
  readonly protocolVersion: number;
  readonly clientShowsNotices: boolean;
}

export interface Connection {
  peers: Peers;
  session(id: unknown): Session;
  noteRequest(request: Request): void;
  noteResponse(response: Response): Exchange | undefined;
}

const REOPENS_SESSION = new Set(["session/load", "session/resume"]);
const MAKES_SESSION = new Set(["session/new", "session/fork"]);
/** Sessions, or open requests of one side. */
export const REMEMBERED = 10_000;

export function foldersIn({ cwd, additionalDirectories }: JsonObject, before: Pick<Session, "cwd">): Folders {
  return {
    cwd: asString(cwd) ?? before.cwd,
    roots: asArray(additionalDirectories).filter((root) => typeof root === "string"),
  };
}

export function createConnection(): Connection {
  const sessions = new Map<string, Session>();
  const openRequests = createOpenRequests<Pick<Request, "method" | "params">>(REMEMBERED);
  const peers = {
    dialect: dialectOf(undefined),
    agentName: "",
    agentVersion: "",
    protocolVersion: 1,
    clientShowsNotices: false,
  };
  let latest: Folders = {};
  let latestPrompt: string | undefined;

  function session(id: unknown): Session {
    const key = asString(id) ?? "";
    // A subagent's session has no `session/new`, and works where its parent does.
    const found = sessions.get(key) ?? {
      id: key,
      ...latest,
      prompt: latestPrompt,
      calls: createCallTracker(),
      grants: new Set(),
      replaying: false,
    };
    if (!sessions.has(key)) setBounded(sessions, key, found, REMEMBERED);
    return found;
  }

  function noteRequest({ id, method, params }: Request): void {
    openRequests.open(id, { method, params: { ...params, prompt: undefined } });
    if (method === "session/prompt") {
      latestPrompt = asArray(params.prompt)
        .flatMap((block) => asString(asObject(block).text) ?? [])
        .join("\n");
      Object.assign(session(params.sessionId), { turn: "running", prompt: latestPrompt });
    }
    if (method === "initialize") {
      peers.clientShowsNotices = Boolean(asObject(asObject(params.clientCapabilities).session).notices);
    }
    if (MAKES_SESSION.has(method) || REOPENS_SESSION.has(method)) latest = foldersIn(params, latest);
    if (!REOPENS_SESSION.has(method)) return;
    const reopened = session(params.sessionId);
    Object.assign(reopened, foldersIn(params, reopened));
    reopened.replaying = method === "session/load" || Boolean(params.replayFrom);
  }

  function noteResponse(response: Response): Exchange | undefined {
    const request = openRequests.close(response.id);
    if (!request) return undefined;
    const { method, params } = request;
    const result = asObject(response.result);
    const failed = response.error !== undefined && response.error !== null;
    if (method === "initialize" && !failed) {
      const { name, version } = asObject(result.agentInfo ?? result.info);
      peers.agentName = asString(name) ?? "";
      peers.agentVersion = asString(version) ?? "";
      peers.dialect = dialectOf(peers.agentName, peers.agentVersion);
      peers.protocolVersion = typeof result.protocolVersion === "number" ? result.protocolVersion : 1;
    }
    const sessionId = asString(MAKES_SESSION.has(method) ? result.sessionId : params.sessionId);
    const about = sessionId === undefined ? undefined : session(sessionId);
    if (about && MAKES_SESSION.has(method)) Object.assign(about, foldersIn(params, about));
    if (about && REOPENS_SESSION.has(method)) about.replaying = false;
    if (about && method === "session/prompt") about.turn = undefined;
    if (about && !failed && (method === "session/close" || method === "session/delete")) sessions.delete(about.id);
    const opensSession = !failed && (MAKES_SESSION.has(method) || REOPENS_SESSION.has(method));
    return { method, params, result, failed, session: about, opensSession };
  }

  return { peers, session, noteRequest, noteResponse };
}

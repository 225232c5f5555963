// What has been learnt about the two sides and their sessions.

import type { Request, Response } from "../acp/messages.ts";
import { MAKES_SESSION, OPENS_SESSION, REOPENS_SESSION } from "../acp/methods.ts";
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
  /** A cancelled turn goes on until the agent has ended it. */
  turn?: "running" | "cancelled";
  /** The editor awaits nothing from the agent, and may drop what comes. */
  isAtRest?: boolean;
  /** For a subagent's session: the editor's own, for which it works. */
  root?: Session;
  /** The session of the subagent that made each call, by the call's id. */
  subagentCalls: Map<string, Session>;
}

export const rootOf = (session: Session): Session => session.root ?? session;
export const isReplaying = (session: Session): boolean => session.replaying || rootOf(session).replaying;
export const isCancelled = (session: Session): boolean => [session.turn, session.root?.turn].includes("cancelled");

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
  noteUpdate(update: JsonObject, session: Session): void;
  /** The name of each MCP server that the editor itself serves, by its id. */
  mcpServers: ReadonlyMap<string, string>;
}

/** The agent answers it with a session's history, and opens nothing. */
const READS_SESSION = /^_?session\/read$/;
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
  const mcpServers = new Map<string, string>();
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
      subagentCalls: new Map(),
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
      Object.assign(session(params.sessionId), { turn: "running", prompt: latestPrompt, isAtRest: false });
    }
    if (method === "initialize") {
      peers.clientShowsNotices = Boolean(asObject(asObject(params.clientCapabilities).session).notices);
    }
    if (OPENS_SESSION.has(method)) latest = foldersIn(params, latest);
    for (const { serverId, name } of asArray(params.mcpServers).map(asObject))
      if (typeof serverId === "string" && typeof name === "string") setBounded(mcpServers, serverId, name, REMEMBERED);
    if (READS_SESSION.test(method)) session(params.sessionId).replaying = true;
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
    if (about && (REOPENS_SESSION.has(method) || READS_SESSION.test(method))) about.replaying = false;
    // In version 2 the reply only accepts the prompt, and an update ends the turn.
    if (about && method === "session/prompt" && (failed || peers.protocolVersion < 2))
      Object.assign(about, { turn: undefined, isAtRest: peers.protocolVersion < 2 });
    if (about && !failed && (method === "session/close" || method === "session/delete")) sessions.delete(about.id);
    const opensSession = !failed && OPENS_SESSION.has(method);
    if (about && opensSession) about.isAtRest = about.turn === undefined;
    return { method, params, result, failed, session: about, opensSession };
  }

  /** A subagent has its parent's workspace, and what the person has granted there. */
  function adopt(child: Session, parent: Session): void {
    const root = rootOf(parent);
    if (child !== root) Object.assign(child, { root, cwd: root.cwd, roots: root.roots, grants: root.grants });
  }

  function noteUpdate({ sessionUpdate: tag, sessionId, state, toolCallId }: JsonObject, about: Session): void {
    if (tag === "subagent_update" && typeof sessionId === "string") adopt(session(sessionId), about);
    if (tag === "replay_complete") about.replaying = false;
    if (isReplaying(about)) return;
    if (tag === "state_update") about.turn = state === "idle" ? undefined : (about.turn ?? "running");
    if (about.root && typeof toolCallId === "string")
      setBounded(about.root.subagentCalls, toolCallId, about, REMEMBERED);
  }

  return { peers, session, noteRequest, noteResponse, noteUpdate, mcpServers };
}

// Sets an agent's own transcripts beside the audit log. A call that ran and is not in the log got past acp-fx, however
// its hook was turned off.

import { dirname } from "node:path";
import type { Agent, Machine } from "../agents/agent.ts";
import { filesIn } from "../agents/settings-file.ts";
import type { CallEntry, TranscriptReader } from "../agents/transcript.ts";
import { skipping } from "../base/errors.ts";
import { TERMINAL_HOOK_ID } from "../decision/audit-entry.ts";
import { queryAudit } from "../decision/audit-query.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { createOmissions, type Omissions } from "../recording/import/omissions.ts";
import { createRepeatFilter, openSession, withReader } from "../recording/import/transcript.ts";

export interface MissedSession {
  id: string;
  file: string;
  workspace?: string;
  calls: number;
  missed: number;
  /** Of the last call that was missed. */
  at: string;
}

export interface Past {
  since: string;
  calls: number;
  seen: number;
  /** Of those, the ones that the hook or the proxy governed, and did not only watch. */
  governed: { editor: number; terminal: number };
  missed: MissedSession[];
  /** What could not be read, and may hold more calls. */
  unread: string[];
}

/** Who logged a call. */
type Witness = "editor" | "terminal" | "shadow";

/** By call id, and then by session id. The call id is empty where the agent tells its hook none. */
type Logged = Map<string, Map<string, Witness[]>>;

interface Session extends Pick<MissedSession, "id" | "file" | "workspace"> {
  calls: { id: string; time: number; mustBeSeen: boolean; witness?: Witness }[];
}

/** `audit.jsonl.1` and its kind are the same log, rotated. */
const withRotated = (log: string): string[] =>
  filesIn(dirname(log), "").filter((file) => file.startsWith(log) && /^([.-]\d|$)/.test(file.slice(log.length)));

function readLogs(logs: string[], agent: string, since: number, { unread }: Omissions): Logged {
  const logged: Logged = new Map();
  function read(file: string): void {
    for (const entry of queryAudit(file, { since }, [])) {
      if (entry.event !== "decision" || (entry.requestId === TERMINAL_HOOK_ID && entry.agent !== agent)) continue;
      const [session, id] = [String(entry.sessionId), idOf(String(entry.toolCallId ?? ""))];
      const witness = entry.shadow ? "shadow" : entry.requestId === TERMINAL_HOOK_ID ? "terminal" : "editor";
      const sessions = logged.get(id) ?? new Map<string, Witness[]>();
      if (!sessions.get(session)?.push(witness)) logged.set(id, sessions.set(session, [witness]));
    }
  }
  for (const file of new Set(logs.flatMap(withRotated))) skipping(() => read(file), unread);
  return logged;
}

/** Over ACP, a call's id can have its tool's name before it. */
const idOf = (id: string): string => id.replace(/^.*__/, "");

/** An agent drops an invalid call, or one that its own rules deny, before any hook. */
function mustBeSeen({ hook }: Agent, { started, ending, output }: CallEntry): boolean {
  if (started.call.isBookkeeping || hook?.neverSees?.(started)) return false;
  return ending.type === "ran" || ending.answer.startsWith("allow") || output.includes(PREFIXES.plain);
}

function readSessions(
  agent: Agent,
  reader: TranscriptReader,
  machine: Machine,
  since: number,
  omissions: Omissions,
): Session[] {
  const isNew = createRepeatFilter(omissions);
  const transcripts = (skipping(() => reader.find(machine), omissions.unread) ?? [])
    .flatMap((stored) => skipping(() => withReader(stored, reader), omissions.unread) ?? [])
    .filter(({ changedAt }) => changedAt >= since)
    .sort((a, b) => a.changedAt - b.changedAt);
  return transcripts.flatMap((transcript): Session[] => {
    const session = skipping(() => openSession(transcript, omissions), omissions.unread);
    if (!session) return [];
    const { id, file, workspace, startedAt = transcript.changedAt } = session;
    const calls: Session["calls"] = [];
    for (const entry of session.entries) {
      if (entry.type !== "call") continue;
      const { id, time = startedAt } = entry.started;
      if (isNew(entry, file) && time >= since) calls.push({ id: idOf(id), time, mustBeSeen: mustBeSeen(agent, entry) });
    }
    return [{ id, file, workspace, calls }];
  });
}

/** Gives each call its `witness`. An entry of the log stands for one call only. */
function findWitnesses(sessions: Session[], logged: Logged, { subagentsOf }: TranscriptReader): void {
  function take(id: string, among: Iterable<string> = logged.get(id)?.keys() ?? []): Witness | undefined {
    for (const session of among) {
      const left = logged.get(id)?.get(session);
      if (left?.length === 1) logged.get(id)?.delete(session);
      if (left) return left.pop();
    }
    return undefined;
  }
  for (const { id, calls } of sessions)
    for (const call of calls) call.witness = call.id ? take(call.id, [id]) : undefined;

  // What is left may be logged under the session that a subagent or a fork came from.
  const parents = new Map(
    sessions.flatMap(({ id, file }) => (subagentsOf?.(file, id) ?? []).map((child) => [child, id])),
  );
  for (const { id, file, calls } of sessions)
    for (const call of calls) {
      if (call.id) call.witness ??= take(call.id);
      if (call.mustBeSeen) call.witness ??= take("", [id, parents.get(file) ?? id]);
    }
}

function missedIn({ calls, ...session }: Session): MissedSession[] {
  const counted = calls.filter(({ mustBeSeen, witness }) => mustBeSeen || witness);
  const missed = counted.filter(({ witness }) => !witness);
  const last = missed.at(-1);
  return last
    ? [{ ...session, calls: counted.length, missed: missed.length, at: new Date(last.time).toISOString() }]
    : [];
}

export async function checkPast(
  agent: Agent,
  machine: Machine,
  since: number,
  logs: string[],
): Promise<Past | undefined> {
  const { transcripts: reader } = (await agent.readers?.()) ?? {};
  if (!reader) return undefined;
  const omissions = createOmissions(true);
  // The transcripts come first, so that a call that is made meanwhile is not taken for a miss.
  const sessions = readSessions(agent, reader, machine, since, omissions);
  findWitnesses(sessions, readLogs(logs, agent.id, since, omissions), reader);
  const witnesses = sessions.flatMap(({ calls }) => calls.flatMap(({ witness }) => witness ?? []));
  const seenBy = (wanted: Witness): number => witnesses.filter((witness) => witness === wanted).length;
  const missed = sessions.flatMap(missedIn);
  return {
    since: new Date(since).toISOString(),
    calls: missed.reduce((sum, one) => sum + one.missed, witnesses.length),
    seen: witnesses.length,
    governed: { editor: seenBy("editor"), terminal: seenBy("terminal") },
    missed: missed.sort((a, b) => b.at.localeCompare(a.at)),
    unread: omissions.problems().flatMap(({ kind, message }) => (kind === "note" ? [] : message)),
  };
}

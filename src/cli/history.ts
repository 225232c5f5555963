// The agents' own transcripts on this machine, and those that the user named.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { TRANSCRIPT_READERS } from "../agents/readers.ts";
import { requireAgent } from "../agents/registry.ts";
import { InputError, skipping } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { LIVE_DISK } from "../live/listings.ts";
import type { PastPlace } from "../model/past-call.ts";
import { absolute, flavourOf, isWithin } from "../model/place.ts";
import { homeAbove } from "../recording/import/home.ts";
import type { Omissions } from "../recording/import/omissions.ts";
import {
  openSession,
  type PastSession,
  requireSession,
  type Transcript,
  withReader,
} from "../recording/import/transcript.ts";
import { readTime } from "./ages.ts";
import { createProgress } from "./progress.ts";

export interface HistoryFlags {
  history?: boolean;
  all?: boolean;
  since?: string;
  agent?: string[];
}

export interface FoundSession {
  session: PastSession;
  bytes: number;
  place: PastPlace;
}

const normal = (folder: string): string => absolute(folder, { workspace: "/", home: "/", flavour: flavourOf(folder) });

const repositories = new Map<string, string | undefined>();

function repositoryOf(folder: string): string | undefined {
  if (!repositories.has(folder)) repositories.set(folder, LIVE_DISK.repositoryOf(normal(folder)));
  return repositories.get(folder);
}

/** Where a session worked. One that does not say is taken to have worked here. */
function placeOfSession(workspace = process.cwd(), home?: string): PastPlace {
  const root = repositoryOf(workspace);
  const above = homeAbove(workspace);
  // A history that was copied from another machine still means that machine's home by `~`.
  const ownHome = above !== undefined && !existsSync(above) ? above : home;
  const checkouts = root === undefined ? {} : { roots: [root], worktrees: LIVE_DISK.worktreesOf?.(root) };
  return { workspace, home: ownHome ?? above ?? homedir(), ...checkouts };
}

/** The time from which calls count. */
export function checkHistoryFlags({ history, all, since, agent }: HistoryFlags): number {
  const stray = Object.entries({ all, agent }).find(([, value]) => value !== undefined);
  if (stray && !history) throw new InputError(`--${stray[0]} chooses among the agents' transcripts. Add --history.`);
  return since === undefined ? Number.NEGATIVE_INFINITY : readTime(since, "--since");
}

function findTranscripts(agents: readonly string[] | undefined, { unread }: Omissions): Transcript[] {
  const wanted = agents?.map((name) => requireAgent(name).id);
  const machine = { home: homedir(), environment: process.env };
  return TRANSCRIPT_READERS.filter(({ dialect }) => wanted?.includes(dialect.id) ?? true)
    .flatMap((reader) =>
      (skipping(() => reader.find(machine), unread) ?? []).flatMap(
        (stored) => skipping(() => withReader(stored, reader), unread) ?? [],
      ),
    )
    .sort((a, b) => a.changedAt - b.changedAt);
}

/** Opens each in turn, and shows progress. */
function* sessionsIn(
  transcripts: readonly Transcript[],
  open: (transcript: Transcript, onRead: (bytes: number) => void) => FoundSession | undefined,
): Generator<FoundSession> {
  const progress = createProgress();
  const label = count(transcripts.length, "transcript");
  const total = transcripts.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;
  function advance(bytes: number): void {
    done += bytes;
    progress.show(label, () => done / total);
  }
  try {
    for (const transcript of transcripts) {
      const end = done + transcript.bytes;
      const found = open(transcript, advance);
      if (found) yield found;
      advance(end - done);
    }
  } finally {
    progress.clear();
  }
}

/** One that holds no session is an error if it is all that was asked for. */
export function namedSessions(transcripts: readonly Transcript[], omissions: Omissions): Iterable<FoundSession> {
  return sessionsIn(transcripts, (transcript, onRead) => {
    const session =
      transcripts.length === 1
        ? requireSession(transcript, omissions, onRead)
        : skipping(() => openSession(transcript, omissions, onRead), omissions.unread);
    return session && { session, bytes: transcript.bytes, place: placeOfSession(session.workspace) };
  });
}

export class NoHistoryError extends InputError {}

/** This repository's sessions, or with `--all` every one. It ends in a `NoHistoryError` if there is none. */
export function* historySessions(flags: HistoryFlags, omissions: Omissions): Generator<FoundSession> {
  const since = checkHistoryFlags(flags);
  const here = repositoryOf(process.cwd()) ?? normal(process.cwd());
  const transcripts = findTranscripts(flags.agent, omissions);
  const recent = transcripts.filter(({ changedAt }) => changedAt >= since);
  let elsewhere = 0;
  let isEmpty = true;

  function open(transcript: Transcript, onRead: (bytes: number) => void): FoundSession | undefined {
    const session = skipping(() => openSession(transcript, omissions, onRead), omissions.unread);
    if (!session) return undefined;
    if (flags.all || (session.workspace !== undefined && isWithin(normal(session.workspace), here))) {
      isEmpty = false;
      return { session, bytes: transcript.bytes, place: placeOfSession(session.workspace, homedir()) };
    }
    session.close();
    if (session.workspace === undefined) omissions.add("no workspace", session.file);
    elsewhere++;
    return undefined;
  }

  yield* sessionsIn(recent, open);
  if (!isEmpty) return;
  const unread = omissions
    .problems()
    .filter(({ kind }) => kind !== "note")
    .map(({ message }) => ` ${message}`)
    .join("");
  if (elsewhere > 0)
    throw new NoHistoryError(
      `no agent has a session in ${here}. Add --all for the ${count(elsewhere, "transcript")} of other folders.${unread}`,
    );
  if (recent.length < transcripts.length)
    throw new NoHistoryError(`no session is as recent as --since ${flags.since}. Give an earlier time.${unread}`);
  const names = TRANSCRIPT_READERS.map(({ dialect }) => dialect.name).join(", ");
  throw new NoHistoryError(
    `found no transcript under ${homedir()}. Work with one of ${names} first, or name a transcript or a recording.${unread}`,
  );
}

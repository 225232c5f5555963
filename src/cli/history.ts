// The agents' own transcripts on this machine, and those that the user named.
import { homedir } from "node:os";
import { integrationNamed } from "../agents/integrations.ts";
import { TRANSCRIPT_READERS } from "../agents/transcript-readers.ts";
import { InputError } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { LIVE_DISK } from "../live/listings.ts";
import type { PastPlace } from "../model/past-call.ts";
import { absolute, flavourOf, isWithin } from "../model/place.ts";
import { homeAbove } from "../recording/import/home.ts";
import {
  openSession,
  type PastSession,
  requireSession,
  type Transcript,
  withReader,
} from "../recording/import/transcript.ts";
import type { Problem } from "../recording/reader.ts";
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
  return { workspace, home: home ?? homeAbove(workspace) ?? homedir(), roots: root === undefined ? [] : [root] };
}

/** The time from which calls count. */
export function checkHistoryFlags({ history, all, since, agent }: HistoryFlags): number {
  const stray = Object.entries({ all, agent }).find(([, value]) => value !== undefined);
  if (stray && !history) throw new InputError(`--${stray[0]} chooses among the agents' transcripts. Add --history.`);
  return since === undefined ? Number.NEGATIVE_INFINITY : readTime(since, "--since");
}

/** One transcript that cannot be read must not hide the others. */
function skipping<T>(problems: Problem[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push({ kind: "skipped", offset: 0, message: error.message });
    return undefined;
  }
}

function findTranscripts(agents: readonly string[] | undefined, problems: Problem[]): Transcript[] {
  const wanted = agents?.map((name) => integrationNamed(name).dialect);
  const machine = { home: homedir(), environment: process.env };
  return TRANSCRIPT_READERS.filter(({ dialect }) => wanted?.includes(dialect) ?? true)
    .flatMap((reader) =>
      (skipping(problems, () => reader.find(machine)) ?? []).flatMap(
        (stored) => skipping(problems, () => withReader(stored, reader)) ?? [],
      ),
    )
    .sort((a, b) => a.changedAt - b.changedAt);
}

/** Opens each in turn, shows progress, and in the end reports the rows that were not known. */
function* sessionsIn(
  transcripts: readonly Transcript[],
  open: (transcript: Transcript, onRead: (bytes: number) => void) => FoundSession | undefined,
  problems: Problem[],
): Generator<FoundSession> {
  const progress = createProgress();
  const label = count(transcripts.length, "transcript");
  const total = transcripts.reduce((sum, { bytes }) => sum + bytes, 0);
  const unknown = { rows: 0, files: 0, first: "" };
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
      if (!found?.session.unknownRows) continue;
      unknown.rows += found.session.unknownRows;
      unknown.files++;
      unknown.first ||= transcript.file;
    }
  } finally {
    progress.clear();
  }
  if (unknown.rows === 0) return;
  const where = unknown.files === 1 ? unknown.first : `${unknown.first} and ${count(unknown.files - 1, "other")}`;
  const message = `${where}: skipped ${count(unknown.rows, "row")} that this acp-fx does not know.`;
  problems.push({ kind: "skipped", offset: 0, rows: unknown.rows, message });
}

export function namedSessions(transcripts: readonly Transcript[], problems: Problem[]): Iterable<FoundSession> {
  return sessionsIn(
    transcripts,
    (transcript, onRead) => {
      const session = requireSession(transcript, onRead);
      return { session, bytes: transcript.bytes, place: placeOfSession(session.workspace) };
    },
    problems,
  );
}

export class NoHistoryError extends InputError {}

/** This repository's sessions, or with `--all` every one. It ends in a `NoHistoryError` if there is none. */
export function* historySessions(flags: HistoryFlags, problems: Problem[]): Generator<FoundSession> {
  const since = checkHistoryFlags(flags);
  const here = repositoryOf(process.cwd()) ?? normal(process.cwd());
  const transcripts = findTranscripts(flags.agent, problems);
  const recent = transcripts.filter(({ changedAt }) => changedAt >= since);
  let elsewhere = 0;
  let isEmpty = true;

  function open(transcript: Transcript, onRead: (bytes: number) => void): FoundSession | undefined {
    const session = skipping(problems, () => openSession(transcript, onRead));
    if (!session) return undefined;
    if (flags.all || (session.workspace !== undefined && isWithin(normal(session.workspace), here))) {
      isEmpty = false;
      return { session, bytes: transcript.bytes, place: placeOfSession(session.workspace, homedir()) };
    }
    session.close();
    elsewhere++;
    return undefined;
  }

  yield* sessionsIn(recent, open, problems);
  if (!isEmpty) return;
  const unread = problems.map(({ message }) => ` ${message}`).join("");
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

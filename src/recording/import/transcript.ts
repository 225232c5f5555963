// Opens an agent's own transcript, whichever agent's it is.

import { hash } from "node:crypto";
import { basename, resolve } from "node:path";
import type { Dialect } from "../../agents/dialect.ts";
import { TRANSCRIPT_READERS } from "../../agents/readers.ts";
import type {
  CallEntry,
  Omission,
  StoredTranscript,
  TranscriptEntry,
  TranscriptReader,
} from "../../agents/transcript.ts";
import { encodeText } from "../../base/bytes.ts";
import { InputError, skipping } from "../../base/errors.ts";
import { statOfFile } from "../../base/folders.ts";
import { byteBlocks, headOf, jsonRows, LONGEST_HEAD } from "../../base/json-rows.ts";
import type { PastCall, PastPlace } from "../../model/past-call.ts";
import { createOmissions, type Omissions } from "./omissions.ts";

export interface Transcript extends StoredTranscript {
  reader: TranscriptReader;
}

/** A transcript, read as far as the row that says which session it is. */
export interface PastSession {
  file: string;
  dialect: Dialect;
  version?: string;
  id: string;
  workspace?: string;
  startedAt?: number;
  /** Read from the disk as they are asked for, once. */
  entries: Iterable<Exclude<TranscriptEntry, { type: "session" | "omitted" }>>;
  /** For a session whose entries are not wanted. */
  close(): void;
}

function transcriptIn(file: string, reader: TranscriptReader): Transcript {
  const { size, mtimeMs } = statOfFile(file);
  const rows: StoredTranscript["rows"] = (onRead) => jsonRows(byteBlocks(file, onRead), reader.abridge);
  return { file, reader, bytes: size, changedAt: mtimeMs, rows };
}

const readerFor = (head: string): TranscriptReader | undefined =>
  TRANSCRIPT_READERS.find(({ recognises }) => recognises.test(head));

/** The transcripts that a path stands for: none if it is something else, and several if it is a database. */
export function transcriptsAt(path: string): Transcript[] {
  const reader = readerFor(headOf(path));
  if (reader) return [transcriptIn(path, reader)];
  return TRANSCRIPT_READERS.flatMap((one) => (one.resolve?.(path) ?? []).map((stored) => withReader(stored, one)));
}

export const withReader = (stored: string | StoredTranscript, reader: TranscriptReader): Transcript =>
  typeof stored === "string" ? transcriptIn(stored, reader) : { ...stored, reader };

/** For text that came through a pipe. */
export function transcriptOfText(text: string, file: string): Transcript | undefined {
  const reader = readerFor(text.slice(0, LONGEST_HEAD));
  return reader && { file, reader, bytes: text.length, changedAt: 0, rows: () => jsonRows([encodeText(text)]) };
}

/** Nothing, if no session has begun in it. What is left out goes to `omissions`, unless the session is closed unread. */
export function openSession(
  { file, reader, rows }: Transcript,
  omissions: Omissions,
  onRead?: (bytes: number) => void,
): PastSession | undefined {
  const all = reader.read(rows(onRead), file);
  const early: Omission[] = [];
  let next = all.next();
  for (; !next.done && next.value.type !== "session" && next.value.type !== "call"; next = all.next())
    if (next.value.type === "omitted") early.push(next.value.what);
  const first = next.done ? undefined : next.value;

  function* entries(): PastSession["entries"] {
    for (const what of early) omissions.add(what, file);
    if (first?.type === "call") yield first;
    try {
      for (const entry of all) {
        if (entry.type === "omitted") omissions.add(entry.what, file);
        else if (entry.type !== "session") yield entry;
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      omissions.unread(error);
    }
  }
  if (!first) return void [...entries()];
  // Calls count even where the row that names their session is lost.
  const { id, workspace, time, version } =
    first.type === "session"
      ? first
      : { id: basename(file), workspace: undefined, time: undefined, version: undefined };
  const close = (): void => void all.return(undefined);
  return { file, dialect: reader.dialect, version, id, workspace, startedAt: time, entries: entries(), close };
}

export function requireSession(
  transcript: Transcript,
  omissions: Omissions,
  onRead?: (bytes: number) => void,
): PastSession {
  const session = openSession(transcript, omissions, onRead);
  if (session) return session;
  throw new InputError(
    `${transcript.file}: this transcript of ${transcript.reader.dialect.name} is cut short, or holds no session yet. Give a whole one.`,
  );
}

/** A resumed or forked session repeats the calls before it. This tells whether a call is new, at 48 bits for each. */
export function createRepeatFilter(omissions: Omissions): (entry: CallEntry, file: string) => boolean {
  const seen = new Set<number>();
  return ({ started: { id, stamp } }, file) => {
    const key = Number.parseInt(hash("sha1", `${id}\n${stamp}`).slice(0, 12), 16);
    const isNew = seen.size < seen.add(key).size;
    if (!isNew) omissions.add("copy", file);
    return isNew;
  };
}

export function pastCallOf({ started, ending }: CallEntry, { id, dialect }: PastSession, place: PastPlace): PastCall {
  return { agent: dialect.id, sessionId: id, toolCallId: started.id, call: started.call, place, ending };
}

/** The transcripts, then their subagents', and theirs. */
export function withSubagents(transcripts: readonly Transcript[], omissions: Omissions): Transcript[] {
  const family = new Map(transcripts.map((transcript) => [resolve(transcript.file), transcript]));
  for (const transcript of family.values()) {
    const { file, reader } = transcript;
    // It is opened again to be read, and what is wrong with it is said then.
    const session =
      reader.subagentsOf &&
      skipping(
        () => openSession(transcript, createOmissions()),
        () => {},
      );
    session?.close();
    for (const child of (session && reader.subagentsOf?.(file, session.id)) ?? [])
      if (!family.has(resolve(child)))
        skipping(() => family.set(resolve(child), transcriptIn(child, reader)), omissions.unread);
  }
  return [...family.values()];
}

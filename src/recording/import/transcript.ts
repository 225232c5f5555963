// Opens an agent's own transcript, whichever agent's it is.
import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Dialect } from "../../agents/dialect.ts";
import type { CallEntry, Entry, Stored, TranscriptReader } from "../../agents/transcript.ts";
import { TRANSCRIPT_READERS } from "../../agents/transcript-readers.ts";
import { InputError, withFile } from "../../base/errors.ts";
import { headOf, jsonRows, textBlocks } from "../../base/json-rows.ts";
import type { PastCall, PastPlace } from "../../model/past-call.ts";

export interface Transcript extends Stored {
  reader: TranscriptReader;
}

/** A transcript, read as far as the row that says which session it is. */
export interface PastSession {
  file: string;
  dialect: Dialect;
  id: string;
  workspace?: string;
  startedAt?: number;
  /** Read from the disk as they are asked for, once. */
  entries: Iterable<Exclude<Entry, { type: "session" | "unknown row" }>>;
  /** Complete once the entries have been read. */
  unknownRows: number;
  /** For a session whose entries are not wanted. */
  close(): void;
}

export function transcriptIn(file: string, reader: TranscriptReader): Transcript {
  const { size, mtimeMs } = withFile(file, "read", () => statSync(file));
  const rows: Stored["rows"] = (onRead) => jsonRows(textBlocks(file, onRead), reader.abridge);
  return { file, reader, bytes: size, changedAt: mtimeMs, rows };
}

const readerFor = (head: string): TranscriptReader | undefined =>
  TRANSCRIPT_READERS.find(({ recognises }) => recognises.test(head));

export const isTranscript = (file: string): boolean => readerFor(headOf(file)) !== undefined;

/** The transcripts that a path stands for: none if it is something else, and several if it is a database. */
export function transcriptsAt(path: string): Transcript[] {
  const reader = readerFor(headOf(path));
  if (reader) return [transcriptIn(path, reader)];
  return TRANSCRIPT_READERS.flatMap((one) => (one.resolve?.(path) ?? []).map((stored) => withReader(stored, one)));
}

export const withReader = (stored: string | Stored, reader: TranscriptReader): Transcript =>
  typeof stored === "string" ? transcriptIn(stored, reader) : { ...stored, reader };

/** For text that came through a pipe. */
export function transcriptOfText(text: string, file: string): Transcript | undefined {
  const reader = readerFor(text.slice(0, 64 * 1024));
  return reader && { file, reader, bytes: text.length, changedAt: 0, rows: () => jsonRows([text]) };
}

/** Nothing, if no session has begun in it. */
export function openSession(
  { file, reader, rows }: Transcript,
  onRead?: (bytes: number) => void,
): PastSession | undefined {
  const all = reader.read(rows(onRead), file);
  let unknownRows = 0;
  let first = all.next();
  for (; !first.done && first.value.type !== "session"; first = all.next())
    if (first.value.type === "unknown row") unknownRows++;
  if (first.done || first.value.type !== "session") return undefined;

  function* entries(): PastSession["entries"] {
    for (const entry of all) {
      if (entry.type === "unknown row") session.unknownRows++;
      else if (entry.type !== "session") yield entry;
    }
  }
  const { id, workspace, time: startedAt } = first.value;
  const close = (): void => void all.return(undefined);
  const session = { file, dialect: reader.dialect, id, workspace, startedAt, entries: entries(), unknownRows, close };
  return session;
}

export function requireSession(transcript: Transcript, onRead?: (bytes: number) => void): PastSession {
  const session = openSession(transcript, onRead);
  if (session) return session;
  throw new InputError(
    `${transcript.file}: this transcript of ${transcript.reader.dialect.name} is cut short, or holds no session yet. Give a whole one.`,
  );
}

/** A resumed or forked session repeats the calls before it. This tells whether a call is new, at 48 bits for each. */
export function createRepeatFilter(): (entry: CallEntry) => boolean {
  const seen = new Set<number>();
  return ({ started: { id, stamp } }) => {
    const key = Number.parseInt(hash("sha1", `${id}\n${stamp}`).slice(0, 12), 16);
    return seen.size < seen.add(key).size;
  };
}

export function pastCallOf({ started, ending }: CallEntry, { id, dialect }: PastSession, place: PastPlace): PastCall {
  return { agent: dialect.id, sessionId: id, toolCallId: started.id, call: started.call, place, ending };
}

/** The transcripts, then their subagents', and theirs. */
export function withSubagents(transcripts: readonly Transcript[]): Transcript[] {
  const family = new Map(transcripts.map((transcript) => [resolve(transcript.file), transcript]));
  for (const transcript of family.values()) {
    const { file, reader } = transcript;
    const session = reader.subagentsOf && openSession(transcript);
    session?.close();
    for (const child of (session && reader.subagentsOf?.(file, session.id)) ?? [])
      if (!family.has(resolve(child))) family.set(resolve(child), transcriptIn(child, reader));
  }
  return [...family.values()];
}

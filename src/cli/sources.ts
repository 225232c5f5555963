// All that can be replayed: recordings, audit logs, and agents' transcripts.
import { statSync } from "node:fs";
import { dialectOf } from "../agents/dialects.ts";
import { InputError, withFile } from "../base/errors.ts";
import { expandFolders, isFolder } from "../base/folders.ts";
import { count } from "../base/text.ts";
import type { PastCall } from "../model/past-call.ts";
import {
  createRepeatFilter,
  isTranscript,
  pastCallOf,
  type Transcript,
  transcriptsAt,
  withSubagents,
} from "../recording/import/transcript.ts";
import { type Problem, startsAsRecording } from "../recording/reader.ts";
import { auditedCalls, isAuditLog, type Skipped } from "../replay/audit.ts";
import { createPastJudge } from "../replay/past.ts";
import { createSecretWatch, replayInPieces } from "../replay/pieces.ts";
import { NO_FRAMES, type Replay, type ReplayOptions, replayRecording } from "../replay/replay.ts";
import { checkHistoryFlags, type FoundSession, type HistoryFlags, historySessions, namedSessions } from "./history.ts";
import { findRecordings, maskerFor, openWithProgress, requireRecordings } from "./inputs.ts";
import { collectSooner } from "./memory.ts";

export interface SourceFlags extends HistoryFlags {
  mask?: boolean;
}

export interface Sources<Digest> {
  /** A long transcript or log comes in several pieces, one after another. */
  replays: AsyncIterable<Replay<Digest>>;
  /** Complete once the replays have been read. */
  problems: Problem[];
}

interface Files {
  recordings: string[];
  logs: string[];
  transcripts: Transcript[];
}

/** A session that was recorded is in the audit log too, so a folder's recordings come in place of its other files. */
function filesAt(path: string): string[] {
  const recordings = findRecordings([path]);
  if (recordings.length > 0 || !isFolder(path)) return recordings;
  return expandFolders([path], (file) => isAuditLog(file) || isTranscript(file));
}

/** Sorts the files at the paths by what they hold. What is neither a log nor a transcript is taken for a recording. */
export function sortFiles(paths: readonly string[]): Files {
  const sorted: Files = { recordings: [], logs: [], transcripts: [] };
  for (const file of paths.flatMap(filesAt)) {
    const isRecording = startsAsRecording(file);
    if (!isRecording && isAuditLog(file)) {
      sorted.logs.push(file);
      continue;
    }
    const transcripts = isRecording ? [] : transcriptsAt(file);
    if (transcripts.length > 0) sorted.transcripts.push(...transcripts);
    else sorted.recordings.push(file);
  }
  return { ...sorted, transcripts: withSubagents(sorted.transcripts) };
}

/** With no path and no `--history`, the default folder of recordings. */
export function openSources<Digest>(
  paths: readonly string[],
  options: ReplayOptions<Digest>,
  flags: SourceFlags,
): Sources<Digest> {
  const since = checkHistoryFlags(flags);
  const { recordings, logs, transcripts } = sortFiles(paths);
  const hasOthers = flags.history || logs.length + transcripts.length > 0;
  if (options.gateway && hasOthers) throw new InputError(NO_FRAMES);
  if (!hasOthers && recordings.length === 0) recordings.push(...requireRecordings(paths));

  collectSooner();
  const problems: Problem[] = [];
  const masker = maskerFor(flags);
  const judgePast = createPastJudge(options, masker);
  const watchForSecrets = masker && createSecretWatch(masker);
  const isNew = createRepeatFilter();

  function* callsOf({ session, place }: FoundSession): Generator<PastCall> {
    masker?.spare(place.workspace);
    for (const entry of session.entries) {
      if (entry.type !== "call" || (entry.started.time ?? since) < since || !isNew(entry)) continue;
      watchForSecrets?.(entry);
      yield pastCallOf(entry, session, place);
    }
  }

  function* replaySessions(sessions: Iterable<FoundSession>): Generator<Replay<Digest>> {
    for (const found of sessions)
      yield* replayInPieces(found.session.file, found.session.dialect, callsOf(found), judgePast);
  }

  function* replayLog(file: string): Generator<Replay<Digest>> {
    const skipped: Skipped = { lines: [], entries: 0 };
    yield* replayInPieces(file, dialectOf(undefined), auditedCalls(file, since, skipped), judgePast);
    const { lines, entries } = skipped;
    const damage = `${file}:${lines[0]}: skipped ${count(lines.length, "line")} that cannot be read.`;
    const novelty = `${file}: skipped ${count(entries, "entry", "entries")} that this acp-fx does not know.`;
    if (lines.length > 0) problems.push({ kind: "damage", offset: 0, rows: lines.length, message: damage });
    if (entries > 0) problems.push({ kind: "skipped", offset: 0, rows: entries, message: novelty });
  }

  async function* replays(): AsyncGenerator<Replay<Digest>> {
    for (const file of recordings) {
      if (flags.since !== undefined && withFile(file, "read", () => statSync(file)).mtimeMs < since) continue;
      const replay = await replayRecording(openWithProgress(file), { ...options, masker: maskerFor(flags) });
      problems.push(...replay.problems);
      yield replay;
    }
    for (const file of logs) yield* replayLog(file);
    yield* replaySessions(namedSessions(transcripts, problems));
    if (flags.history) yield* replaySessions(historySessions(flags, problems));
  }

  return { replays: replays(), problems };
}

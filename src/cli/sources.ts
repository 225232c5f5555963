// All that can be replayed: recordings, audit logs, and agents' transcripts.

import { statSync } from "node:fs";
import { dialectOf } from "../agents/registry.ts";
import { InputError, skipping, withFile } from "../base/errors.ts";
import { isFolder } from "../base/folders.ts";
import { count } from "../base/text.ts";
import type { PastCall } from "../model/past-call.ts";
import { createOmissions, type Omissions } from "../recording/import/omissions.ts";
import {
  createRepeatFilter,
  pastCallOf,
  type Transcript,
  transcriptsAt,
  withSubagents,
} from "../recording/import/transcript.ts";
import { createPlaceFinder } from "../recording/import/worktrees.ts";
import { isMeantAsRecording, type Problem, startsAsRecording } from "../recording/reader.ts";
import { auditedCalls, isAuditLog, type Skipped } from "../replay/audit.ts";
import { createPastJudge } from "../replay/past.ts";
import { createSecretWatch, replayInPieces } from "../replay/pieces.ts";
import { NO_FRAMES, replayRecording } from "../replay/replay.ts";
import type { Replay, ReplayOptions } from "../replay/results.ts";
import { checkHistoryFlags, type FoundSession, type HistoryFlags, historySessions, namedSessions } from "./history.ts";
import { filesByContent, maskerFor, openWithProgress, requireRecordings } from "./inputs.ts";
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
function filesAt(path: string, problems: Problem[]): string[] {
  if (!isFolder(path)) return [path];
  const recordings = new Set<string>();
  const isSource = (file: string): boolean =>
    isMeantAsRecording(file) ? Boolean(recordings.add(file)) : isAuditLog(file) || transcriptsAt(file).length > 0;
  const files = filesByContent(path, isSource, "a recording, an audit log or a transcript", problems);
  const recorded = files.filter((file) => recordings.has(file));
  if (recorded.length === 0 || recorded.length === files.length) return files;
  const rest = count(files.length - recorded.length, "log or transcript", "logs or transcripts");
  const message = `${path}: its recordings were read in place of its ${rest}. Name those to read them too.`;
  problems.push({ kind: "note", offset: 0, message });
  return recorded;
}

/** Sorts the files at the paths by what they hold. What is neither a log nor a transcript is taken for a recording. */
export function sortFiles(paths: readonly string[], problems: Problem[], omissions: Omissions): Files {
  const sorted: Files = { recordings: [], logs: [], transcripts: [] };
  function sort(file: string): unknown {
    if (startsAsRecording(file)) return sorted.recordings.push(file);
    if (isAuditLog(file)) return sorted.logs.push(file);
    const transcripts = transcriptsAt(file);
    return transcripts.length > 0 ? sorted.transcripts.push(...transcripts) : sorted.recordings.push(file);
  }
  for (const file of paths.flatMap((path) => filesAt(path, problems)))
    skipping(
      () => sort(file),
      ({ message }) => problems.push({ kind: "damage", offset: 0, message }),
    );
  return { ...sorted, transcripts: withSubagents(sorted.transcripts, omissions) };
}

/** With no path and no `--history`, the default folder of recordings. */
export function openSources<Digest>(
  paths: readonly string[],
  options: ReplayOptions<Digest>,
  flags: SourceFlags,
): Sources<Digest> {
  const since = checkHistoryFlags(flags);
  const problems: Problem[] = [];
  const omissions = createOmissions(flags.history);
  const { recordings, logs, transcripts } = sortFiles(paths, problems, omissions);
  const hasOthers = flags.history || logs.length + transcripts.length > 0;
  if (options.gateway && hasOthers) throw new InputError(NO_FRAMES);
  if (!hasOthers && recordings.length === 0) {
    if (problems.length > 0) throw new InputError(problems.map(({ message }) => message).join(" "));
    recordings.push(...requireRecordings(paths));
  }

  collectSooner();
  const masker = maskerFor(flags);
  const judgePast = createPastJudge(options, masker);
  const watchForSecrets = masker && createSecretWatch(masker);
  const isNew = createRepeatFilter(omissions);
  const findPlace = createPlaceFinder();

  function* callsOf({ session, place: start }: FoundSession): Generator<PastCall> {
    masker?.spare(start.workspace);
    for (const entry of session.entries) {
      if (entry.type !== "call") continue;
      const place = findPlace(entry, start);
      if ((entry.started.time ?? since) < since || !isNew(entry, session.file)) continue;
      watchForSecrets?.(entry);
      yield pastCallOf(entry, session, place);
    }
  }

  function* replaySessions(sessions: Iterable<FoundSession>): Generator<Replay<Digest>> {
    for (const found of sessions)
      for (const piece of replayInPieces(found.session.file, found.session.dialect, callsOf(found), judgePast))
        yield { ...piece, startedAt: found.session.startedAt };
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
    yield* replaySessions(namedSessions(transcripts, omissions));
    if (flags.history) yield* replaySessions(historySessions(flags, omissions));
    problems.push(...omissions.problems());
  }

  return { replays: replays(), problems };
}

// Opening what the user named, and saying what is wrong with it.
import { existsSync, statSync } from "node:fs";
import { InputError } from "../base/errors.ts";
import { expandFolders, isFolder, statOfFile, type Walk } from "../base/folders.ts";
import { defaultRecordingFolder } from "../base/own-files.ts";
import { count } from "../base/text.ts";
import { isLoss, isMeantAsRecording, openRecording, type Problem, type Recording } from "../recording/reader.ts";
import type { SessionRecord } from "../recording/records.ts";
import { createMasker, type Masker } from "../secrets/masker.ts";
import { EXIT, say } from "./io.ts";
import { createProgress } from "./progress.ts";

/** With no path, the default folder. It may be empty, or not there yet. */
export function findRecordings(paths: readonly string[], walk?: Walk): string[] {
  const folder = defaultRecordingFolder();
  return expandFolders(paths.length > 0 ? paths : existsSync(folder) ? [folder] : [], isMeantAsRecording, walk);
}

export function requireRecordings(paths: readonly string[]): string[] {
  const files = findRecordings(paths);
  if (files.length > 0) return files;
  throw new InputError(
    `${paths.join(", ") || defaultRecordingFolder()}: no recordings here. Name one, or make one with \`acp-fx record -- COMMAND\`, where COMMAND starts your agent.`,
  );
}

const LOG_NAME = /\.(jsonl|ndjson|msgpack)([.-][^\\/]*)?$/;

/**
 * The files in a folder that `isWanted` knows by their content. Of the rest, it reports those that are named as logs
 * are, and those that cannot be read. If a log or a whole folder is among the latter, that is a loss.
 */
export function filesByContent(
  folder: string,
  isWanted: (file: string) => boolean,
  what: string,
  problems: Problem[],
): string[] {
  const strangers: string[] = [];
  function isKnown(file: string): boolean {
    if (isWanted(file)) return true;
    if (LOG_NAME.test(file) && statOfFile(file).size > 0) strangers.push(file);
    return false;
  }
  function onUnread(path: string, { message }: InputError): void {
    const isLost = LOG_NAME.test(path) || (existsSync(path) && isFolder(path));
    problems.push({ kind: isLost ? "damage" : "skipped", offset: 0, message });
  }
  const files = expandFolders([folder], isKnown, { onUnread });
  const others = strangers.length > 1 ? ` and ${count(strangers.length - 1, "other")}` : "";
  if (strangers.length > 0)
    problems.push({ kind: "skipped", offset: 0, message: `${strangers[0]}${others}: passed over, as not ${what}.` });
  return files;
}

export function openWithProgress(file: string, showsProgress = true): Recording {
  if (!showsProgress || !process.stderr.isTTY) return openRecording(file);
  const progress = createProgress();
  const recording = openRecording(file, (bytesRead) => progress.show(file, () => bytesRead / statSync(file).size));
  function* records(): Generator<SessionRecord> {
    try {
      yield* recording.records;
    } finally {
      progress.clear();
    }
  }
  return { ...recording, records: records() };
}

/** Says each problem, and gives the exit code: a loss outranks whatever the command found. */
export function finish(problems: readonly Problem[], status: number = EXIT.ok): number {
  for (const problem of problems)
    say(isLoss(problem) || problem.kind === "note" ? problem.message : `warning: ${problem.message}`);
  return problems.some(isLoss) ? EXIT.badInput : status;
}

export function maskerFor({ mask }: { mask?: boolean }): Masker | undefined {
  return mask === false ? undefined : createMasker({ environment: process.env });
}

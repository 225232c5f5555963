// Opening what the user named, and saying what is wrong with it.
import { existsSync, statSync } from "node:fs";
import { InputError } from "../base/errors.ts";
import { expandFolders } from "../base/folders.ts";
import { defaultRecordingFolder } from "../base/own-files.ts";
import { isLoss, isMeantAsRecording, openRecording, type Problem, type Recording } from "../recording/reader.ts";
import type { SessionRecord } from "../recording/records.ts";
import { createMasker, type Masker } from "../secrets/masker.ts";
import { EXIT, say } from "./io.ts";
import { createProgress } from "./progress.ts";

/** With no path, the default folder. It may be empty, or not there yet. */
export function findRecordings(paths: readonly string[]): string[] {
  const folder = defaultRecordingFolder();
  return expandFolders(paths.length > 0 ? paths : existsSync(folder) ? [folder] : [], isMeantAsRecording);
}

export function requireRecordings(paths: readonly string[]): string[] {
  const files = findRecordings(paths);
  if (files.length > 0) return files;
  throw new InputError(
    `${paths.join(", ") || defaultRecordingFolder()}: no recordings here. Name one, or make one with \`acp-fx record -- fx acp\`.`,
  );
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
  for (const problem of problems) say(isLoss(problem) ? problem.message : `warning: ${problem.message}`);
  return problems.some(isLoss) ? EXIT.badInput : status;
}

export function maskerFor({ mask }: { mask?: boolean }): Masker | undefined {
  return mask === false ? undefined : createMasker({ environment: process.env });
}

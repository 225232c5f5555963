import { statSync } from "node:fs";
import { InputError } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { readBlocks } from "../base/text-file.ts";
import { toHeader, toRecord } from "./decode-record.ts";
import { decodeBody, decodePlainFrame, ENVELOPE_BYTES, MARK } from "./envelope.ts";
import { FORMAT_NAME, FORMAT_VERSION, type Header, type SessionRecord } from "./records.ts";
import { createScanner, type Scanner, type Stretch } from "./scanner.ts";

/**
 * Something missing from a recording. Only `damage` and a `gap` are loss. A `cut` tail is normal, since editors kill
 * their agents, and so are `skipped` rows, since agents add new kinds to their transcripts.
 */
export interface Problem {
  kind: "cut" | "damage" | "gap" | "skipped" | "masked" | "note";
  /** How many rows were skipped. */
  rows?: number;
  offset: number;
  message: string;
}

export interface Recording {
  file: string;
  header: Header;
  /** Read from the disk as they are asked for, once. */
  records: Iterable<SessionRecord>;
  /** Complete once the records have been read. */
  problems: Problem[];
}

export type Progress = (bytesRead: number) => void;

const LISTED_PROBLEMS = 20;

function describe(file: string, { offset, length, cut }: Stretch): Problem {
  if (cut)
    return {
      kind: "cut",
      offset,
      message: `${file}: ends in the middle of a record at byte ${offset}, as after a kill. All before it was read.`,
    };
  const message = `${file}: damaged at byte ${offset}: ${count(length, "byte")} skipped, the rest was read. Restore the file from a copy.`;
  return { kind: "damage", offset, message };
}

function refuse(file: string, scanner: Scanner, problems: Problem[]): never {
  if (problems.length === 0)
    throw new InputError(`${file}: the file is empty. Record a session with \`acp-fx record\`.`);
  if (problems[0]?.kind === "cut")
    throw new InputError(`${file}: cut short within its header, so it holds nothing. Record the session again.`);
  if (scanner.text.startsWith("version https://git-lfs"))
    throw new InputError(`${file}: a Git LFS pointer, not the recording. Run \`git lfs pull\`.`);
  throw new InputError(
    `${file}: not an acp-fx recording. If it is a transcript or a log of ACP traffic, convert it with \`acp-fx import\`.`,
  );
}

function readHeader(file: string, scanner: Scanner, problems: Problem[]): Header | undefined {
  const body = decodeBody(scanner, scanner.start, scanner.end);
  if (body?.type !== "header" || body.format !== FORMAT_NAME) {
    if (problems.length === 0)
      problems.push({
        kind: "damage",
        offset: 0,
        message: `${file}: its header is missing. Restore the file from a copy.`,
      });
    return undefined;
  }
  if (body.version !== FORMAT_VERSION) {
    throw new InputError(
      `${file}: written in format version ${String(body.version)}, and this acp-fx reads version ${FORMAT_VERSION}. Upgrade acp-fx.`,
    );
  }
  return toHeader(body);
}

export function openRecording(file: string, onProgress?: Progress): Recording {
  const problems: Problem[] = [];
  const note = (problem: Problem): void => {
    if (problems.length < LISTED_PROBLEMS) problems.push(problem);
    else
      problems[LISTED_PROBLEMS] = {
        ...problem,
        kind: "damage",
        message: `${file}: more is missing, as late as byte ${problem.offset}.`,
      };
  };
  const scanner = createScanner(file, (stretch) => note(describe(file, stretch)));

  function current(): SessionRecord | undefined {
    const { text, start, end } = scanner;
    const frame = decodePlainFrame(scanner, text, start, end);
    if (frame) return frame;
    const body = decodeBody(scanner, start, end);
    const record = body && toRecord(body);
    const offset = scanner.base + start - ENVELOPE_BYTES;
    if (!record) note(describe(file, { offset, length: end - start + ENVELOPE_BYTES, cut: false }));
    if (record === "unknown") return undefined;
    if (record?.type === "gap")
      note({
        kind: "gap",
        offset,
        message: `${file}: records were lost at byte ${offset}, when a write failed: ${record.reason}.`,
      });
    return record;
  }

  function* records(startsHere: boolean): Generator<SessionRecord> {
    try {
      let reported = 0;
      for (let more = startsHere || scanner.next(); more; more = scanner.next()) {
        const record = current();
        if (record) yield record;
        if (scanner.base === reported) continue;
        reported = scanner.base;
        onProgress?.(reported);
      }
    } finally {
      scanner.close();
    }
  }

  try {
    if (!scanner.next()) refuse(file, scanner, problems);
    const header = readHeader(file, scanner, problems);
    return { file, header: header ?? toHeader({}), records: records(!header), problems };
  } catch (error) {
    scanner.close();
    throw error;
  }
}

/** In a folder: a file with our ending, so that a broken one is reported, or a recording under any other name. */
export const isMeantAsRecording = (file: string): boolean => file.endsWith(".msgpack") || startsAsRecording(file);

export function startsAsRecording(file: string): boolean {
  try {
    const [start] = statSync(file).isFile() ? readBlocks(file) : [];
    return start?.subarray(0, MARK.length).equals(MARK) ?? false;
  } catch {
    return false;
  }
}

export const isLoss = (problem: Problem): boolean => problem.kind === "damage" || problem.kind === "gap";

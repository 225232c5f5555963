import { closeSync, existsSync, ftruncateSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { describeError, InputError, withFile } from "../base/errors.ts";
import { isDevice } from "../base/new-file.ts";
import { bodyLength, ENVELOPE_BYTES, encodeBody, encodeRecords, MAX_BODY_BYTES, windowOn } from "./envelope.ts";
import { type Header, headerBody, type SessionRecord } from "./records.ts";

export interface SessionWriter {
  /** Never throws. What cannot be written is reported, and marked in the file as a gap. */
  write(records: readonly SessionRecord[]): void;
  close(): void;
  /** Closes and removes a file that holds nothing worth keeping. */
  discard(): void;
}

const SCRATCH_BYTES = 128 * 1024;

export const isTooLarge = (record: SessionRecord): boolean =>
  "raw" in record && record.raw.length >= MAX_BODY_BYTES - 1024;

/** Makes the folder. An old recording is never appended to or overwritten, but a pipe or a device will do. */
export function prepareRecordingPath(file: string): { isDevice: boolean } {
  return withFile(file, "write", () => {
    if (isDevice(file)) return { isDevice: true };
    if (existsSync(file))
      throw new InputError(
        `${file}: already exists, and a recording is never overwritten. Choose another name, or give a folder.`,
      );
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    return { isDevice: false };
  });
}

/** The length of the whole records that fit in `room` bytes. */
function wholeRecords(bytes: Buffer, room: number): number {
  const window = windowOn(bytes);
  let end = 0;
  while (end < bytes.length) {
    const next = end + ENVELOPE_BYTES + (bodyLength(window, end) ?? 0);
    if (next > room) break;
    end = next;
  }
  return end;
}

export function createSessionWriter(file: string, header: Header, onFailure: (reason: string) => void): SessionWriter {
  const { isDevice } = prepareRecordingPath(file);
  const descriptor = withFile(file, "write", () => openSync(file, isDevice ? "a" : "ax", 0o600));
  const headerBytes = encodeBody(headerBody(header));
  const scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
  let size = 0;
  let failing = false;
  /** What must reach the file before any further record: the header, or the mark for a gap. */
  let owed: Buffer | undefined = headerBytes;

  /** After a failure, `onError` says how many of the bytes written are to stay. */
  function append(bytes: Buffer, onError: (written: number, error: unknown) => number): boolean {
    let written = 0;
    try {
      while (written < bytes.length) written += writeSync(descriptor, bytes, written);
      size += written;
      return true;
    } catch (error) {
      size += onError(written, error);
      try {
        ftruncateSync(descriptor, size);
      } catch {
        // Readers skip the part of a record that is left behind.
      }
      return false;
    }
  }

  function report(error: unknown): number {
    if (!failing) onFailure(describeError(error));
    failing = true;
    return 0;
  }

  function payDebt(): boolean {
    if (owed && append(owed, (_, error) => report(error))) owed = undefined;
    return !owed;
  }

  function write(given: readonly SessionRecord[]): void {
    const t = given[0]?.t ?? 0;
    const gap = (reason: string): SessionRecord => ({ type: "gap", t, reason });
    if (!payDebt()) {
      if (size === 0)
        owed = Buffer.concat([headerBytes, encodeRecords([gap("the file could not be written at first")])]);
      return;
    }
    const records = given.map((record) => {
      if (!isTooLarge(record)) return record;
      onFailure("a masked frame is over the size limit of a record");
      return gap("a frame was too large");
    });
    const bytes = encodeRecords(records, scratch);
    const wrote = append(bytes, (written, error) => {
      const mark = encodeRecords([gap(describeError(error))]);
      // Enough is given back for the mark to fit where the records did not.
      const kept = wholeRecords(bytes, written - mark.length);
      if (!failing || kept > 0) owed = mark;
      return kept + report(error);
    });
    if (wrote) failing = false;
    else payDebt();
  }

  payDebt();
  return {
    write,
    close: () => closeSync(descriptor),
    discard() {
      closeSync(descriptor);
      if (!isDevice) rmSync(file, { force: true });
    },
  };
}

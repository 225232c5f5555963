// Records are masked and written in batches: it is quicker, and a secret split over several frames can be seen whole.
import { describeError, InputError } from "../base/errors.ts";
import type { Masker } from "../secrets/masker.ts";
import { createRecordMasker, learnFromHeader, maskHeader } from "./mask-records.ts";
import type { Header, SessionRecord } from "./records.ts";
import { createSessionWriter, type SessionWriter } from "./writer.ts";

export interface Journal {
  add(record: SessionRecord): void;
  flush(): void;
  /** As `flush` if there is a file. If not, there is no hurry, and an answer need not wait for the masker. */
  secure(): void;
}

const BATCH_BYTES = 60 * 1024;
/** Well inside the promise that a kill loses no frame older than 100 ms. */
const BATCH_MS = 25;

/** Without a writer, it only lets the masker see what passes, for the sake of the audit log. */
export function createJournal(
  writer: SessionWriter | undefined,
  masker: Masker | undefined,
  onFailure: (reason: string) => void,
): Journal {
  const mask = masker && createRecordMasker(masker);
  let batch: SessionRecord[] = [];
  let bytes = 0;
  let isScheduled = false;

  function flush(): void {
    if (batch.length === 0) return;
    const records = batch;
    batch = [];
    bytes = 0;
    try {
      const masked = mask ? mask(records) : records;
      writer?.write(masked);
    } catch (error) {
      onFailure(describeError(error));
      writer?.write([{ type: "gap", t: records[0]?.t ?? 0, reason: "the records could not be masked" }]);
    }
  }

  return {
    flush,
    secure: writer ? flush : () => void setImmediate(flush),
    add(record) {
      if (!writer && record.type !== "frame" && record.type !== "stderr" && record.type !== "hook") return;
      batch.push(record);
      bytes += "raw" in record ? record.raw.length + 64 : 256;
      if (bytes >= BATCH_BYTES) flush();
      if (isScheduled) return;
      isScheduled = true;
      setTimeout(() => {
        isScheduled = false;
        flush();
      }, BATCH_MS).unref();
    },
  };
}

/** Writes a whole recording, or none of it. With a masker, `records` is called twice: first to find every secret. */
export function writeRecording(
  file: string,
  header: Header,
  records: (pass: "learn" | "write") => Iterable<SessionRecord>,
  masker?: Masker,
): void {
  let failure: string | undefined;
  const fail = (reason: string): void => {
    failure ??= reason;
  };
  const copyTo = (writer?: SessionWriter): void => {
    const journal = createJournal(writer, masker, fail);
    for (const record of records(writer ? "write" : "learn")) journal.add(record);
    journal.flush();
  };
  if (masker) {
    learnFromHeader(header, masker);
    copyTo();
  }
  const writer = createSessionWriter(file, masker ? maskHeader(header, masker) : header, fail);
  try {
    copyTo(writer);
    if (failure) throw new InputError(`${file}: cannot write: ${failure}. Nothing was kept; choose another path.`);
    writer.close();
  } catch (error) {
    writer.discard();
    throw error;
  }
}

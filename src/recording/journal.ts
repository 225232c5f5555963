// Takes records to the masker and to the file: as they come in a live session, or all in one go.
import { describeError, InputError } from "../base/errors.ts";
import { stringsIn } from "../base/json.ts";
import { createFile } from "../base/new-file.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import { type Masker, mayHoldLearnedValue } from "../secrets/masker.ts";
import { createBacklog } from "./backlog.ts";
import { BATCH_BYTES, inBatches, mayEndBatch, sizeOf } from "./batches.ts";
import { encodeBody, encodeRecords } from "./envelope.ts";
import { createRecordMasker, learnFromHeader, type MaskableRecord, maskHeader } from "./mask-records.ts";
import { type Header, headerBody, type SessionRecord } from "./records.ts";
import { isTooLarge, prepareRecordingPath, type SessionWriter } from "./writer.ts";

export interface Journal {
  add(record: MaskableRecord): void;
  flush(): void;
  /** What `work` adds is masked after it, so that nothing that it sends waits for the masker. */
  after(work: () => void): void;
  /** As `flush` if there is a file. If not, there is no hurry. */
  secure(): void;
  /** Call before masking an entry for the audit log: the frames that wait may name a secret that is in it. */
  prepareFor(entry: AuditEntry): void;
}

/** Well inside the promise that a kill loses no frame older than 100 ms. */
const BATCH_MS = 25;
/** Fields of an audit entry that look like secrets, and come from no tool's output. */
const OF_OUR_MAKING = /Id$|^(rule|policyHash)$/;

/** Without a writer, it only lets the masker see what passes, for the sake of the audit log. */
export function createJournal(
  writer: Pick<SessionWriter, "write"> | undefined,
  masker: Masker | undefined,
  onFailure: (reason: string) => void,
): Journal {
  const mask = masker && createRecordMasker(masker);
  const backlog = masker && !writer ? createBacklog(masker) : undefined;
  let batch: SessionRecord[] = [];
  let bytes = 0;
  let isScheduled = false;
  let isDeferring = false;

  function flush(keepsPaths = false): void {
    const records = batch;
    batch = keepsPaths ? records.splice(records.findLastIndex(mayEndBatch) + 1) : [];
    bytes = 0;
    if (records.length === 0) return;
    try {
      const masked = mask ? mask(records) : records;
      writer?.write(masked);
    } catch (error) {
      onFailure(describeError(error));
      writer?.write([{ type: "gap", t: records[0]?.t ?? 0, reason: "the records could not be masked" }]);
    }
  }

  function schedule(): void {
    isScheduled = true;
    setTimeout(() => {
      isScheduled = false;
      flush();
    }, BATCH_MS).unref();
  }

  return {
    flush() {
      backlog?.readAll();
      flush();
    },
    secure: () => writer && flush(),
    prepareFor(entry) {
      const texts = stringsIn(Object.entries(entry).flatMap(([key, value]) => (OF_OUR_MAKING.test(key) ? [] : value)));
      // These names were there before any tool ran.
      const workspace = "workspace" in entry ? entry.workspace : undefined;
      const policyFile = ("rule" in entry && entry.rule?.file) || "\0";
      if (!texts.some((text) => text !== workspace && mayHoldLearnedValue(text.replaceAll(policyFile, "")))) return;
      backlog?.readAll();
      flush(true);
    },
    after(work) {
      isDeferring = true;
      try {
        work();
      } finally {
        isDeferring = false;
      }
      if (bytes >= BATCH_BYTES) flush();
    },
    add(record) {
      if (!writer && !("raw" in record)) return;
      if (backlog && record.type === "frame" && record.from === "agent" && sizeOf(record) > BATCH_BYTES)
        return backlog.add(record.raw);
      batch.push(record);
      bytes += sizeOf(record);
      if (bytes >= BATCH_BYTES && !isDeferring) flush(true);
      if (!isScheduled) schedule();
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
  function* contents(): Generator<Buffer> {
    if (masker) {
      learnFromHeader(header, masker);
      const learn = createRecordMasker(masker);
      for (const batch of inBatches(records("learn"))) learn(batch);
    }
    yield encodeBody(headerBody(masker ? maskHeader(header, masker) : header));
    const mask = masker && createRecordMasker(masker);
    for (const batch of inBatches(records("write"))) {
      const masked = mask ? mask(batch) : batch;
      if (masked.some(isTooLarge))
        throw new InputError(`${file}: a frame is over the size limit of a record. Nothing was written.`);
      yield encodeRecords(masked);
    }
  }
  prepareRecordingPath(file);
  createFile(file, contents(), 0o600);
}

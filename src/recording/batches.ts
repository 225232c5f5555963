// Records are masked and written in batches: it is quicker, and a secret split over several frames can be seen whole.
import type { SessionRecord } from "./records.ts";

export const BATCH_BYTES = 60 * 1024;

export const sizeOf = (record: SessionRecord): number => ("raw" in record ? record.raw.length + 64 : 256);

/** What the disk said of a call is masked with that call's frame, which may be the first to name a secret in it. */
export const mayEndBatch = (record: SessionRecord): boolean => record.type !== "paths";

export function* inBatches(records: Iterable<SessionRecord>): Generator<SessionRecord[]> {
  let batch: SessionRecord[] = [];
  let bytes = 0;
  for (const record of records) {
    batch.push(record);
    bytes += sizeOf(record);
    if (bytes < BATCH_BYTES || !mayEndBatch(record)) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  yield batch;
}

import { parseFrame } from "../acp/messages.ts";
import { findShape, rememberShape, type StreamShape, shapeOf, streamedText } from "../acp/streamed.ts";
import { type ByteString, decodeText, encodeText } from "../base/bytes.ts";
import { asString, stringsIn, tryParseJson } from "../base/json.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { isInert, isSecretName } from "../secrets/names.ts";
import { keepTail, maskPieces, type TextStream } from "../secrets/stream.ts";
import { maskFrame } from "./mask-frame.ts";
import type { Header, SessionRecord } from "./records.ts";

type RawRecord = Extract<SessionRecord, { raw: ByteString }>;

/** The streamed frames of one shape, by their places in the batch. */
interface Run extends StreamShape, TextStream {
  places: number[];
  texts: ByteString[];
}

const BATCH_RECORDS = 500;

function followsSecretFlag(command: readonly string[], index: number): boolean {
  const [flag = "", word = ""] = [command[index - 1], command[index]];
  return flag.startsWith("-") && isSecretName(flag) && !word.startsWith("-") && !isInert(word);
}

/** Shows the masker the header's secrets and its paths, which must come before any record. */
export function learnFromHeader({ command, ...rest }: Header, masker: Masker): void {
  for (const path of [rest.cwd, rest.home]) masker.spare(path);
  for (const [index, word] of command.entries()) {
    if (followsSecretFlag(command, index)) masker.whole(word);
    else masker.find(word);
  }
  for (const text of stringsIn(rest)) masker.find(text);
}

export function maskHeader(header: Header, masker: Masker): Header {
  learnFromHeader(header, masker);
  const command = header.command.map((word, index) =>
    followsSecretFlag(header.command, index) ? masker.whole(word) : word,
  );
  return { ...maskData({ ...header, command }, masker), masked: true };
}

function maskRun(run: Run, batch: SessionRecord[], masker: Masker): void {
  const escaped = run.texts.join("");
  if (!masker.mayHoldSecret(run.tail + escaped)) {
    // With no secret near, the tail only has to be right about its last word.
    run.isInSecret = false;
    keepTail(run, (run.tail + escaped.slice(-256)).replace(/\\[nrt]/g, "\n"));
    return;
  }
  const pieces = run.texts.map((text) => asString(tryParseJson(`"${decodeText(text)}"`)) ?? decodeText(text));
  for (const [index, masked] of maskPieces(pieces, run, masker).entries()) {
    const place = run.places[index] as number;
    if (masked === pieces[index]) continue;
    const raw = (run.before + encodeText(JSON.stringify(masked).slice(1, -1)) + run.after) as ByteString;
    batch[place] = { ...(batch[place] as RawRecord), raw };
  }
}

/** A transcript's event holds what a frame would, and so is masked as one. */
function maskOwnRecord(record: SessionRecord, masker: Masker): SessionRecord {
  if (record.type !== "event") return maskData(record, masker);
  const masked = maskFrame(encodeText(JSON.stringify(record.event)), masker);
  return { ...record, event: JSON.parse(decodeText(masked)) };
}

export function* maskRecords(records: Iterable<SessionRecord>, masker: Masker): Generator<SessionRecord> {
  const mask = createRecordMasker(masker);
  const batch: SessionRecord[] = [];
  for (const record of records) if (batch.push(record) === BATCH_RECORDS) yield* mask(batch.splice(0));
  yield* mask(batch);
}

/** Masks batch after batch of one recording. The records given are not changed. */
export function createRecordMasker(masker: Masker): (records: readonly SessionRecord[]) => SessionRecord[] {
  // What the proxy sends on is a second copy of what it held, and so a stream of its own.
  const runs: Record<"frame" | "sent", Run[]> = { frame: [], sent: [] };
  const stderr: TextStream = { tail: "" };

  function startRun(known: Run[], raw: ByteString): Run | undefined {
    const shape = /_chunk"|"in_progress"/.test(raw) ? shapeOf(raw, parseFrame(raw)) : undefined;
    const frame = shape && ((shape.before + shape.after) as ByteString);
    if (!shape || !frame || maskFrame(frame, masker) !== frame) return undefined;
    const run = { ...shape, tail: "", places: [], texts: [] };
    rememberShape(known, run);
    return run;
  }

  return (records) => {
    const batch = [...records];
    const open = new Set<Run>();
    const closeRuns = (): void => {
      for (const run of open) {
        maskRun(run, batch, masker);
        run.places = [];
        run.texts = [];
      }
      open.clear();
    };

    for (let place = 0; place < batch.length; place++) {
      const record = batch[place] as SessionRecord;
      const known = record.type === "frame" || record.type === "sent" ? runs[record.type] : undefined;
      const raw = "raw" in record ? record.raw : undefined;
      const run = known && raw !== undefined ? (findShape(known, raw) ?? startRun(known, raw)) : undefined;
      if (run && raw !== undefined) {
        if (run.places.push(place) === 1) open.add(run);
        run.texts.push(streamedText(run, raw));
        continue;
      }
      closeRuns();
      // A new turn or call starts new text, which must not be read as the rest of a value.
      if (record.type === "frame" && /"tool_call"|"stopReason"/.test(record.raw))
        runs.frame.length = runs.sent.length = 0;
      if (!("raw" in record)) batch[place] = maskOwnRecord(record, masker);
      else if (record.type === "stderr")
        batch[place] = { ...record, raw: maskPieces([record.raw], stderr, masker)[0] as ByteString };
      else batch[place] = { ...record, raw: maskFrame(record.raw, masker) };
    }
    closeRuns();
    return batch;
  };
}

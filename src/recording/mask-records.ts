import { parseFrame } from "../acp/messages.ts";
import { findShape, rememberShape, type StreamShape, shapeOf, streamedText } from "../acp/streamed.ts";
import { type ByteString, decodeText, encodeText } from "../base/bytes.ts";
import { asString, stringsIn, tryParseJson } from "../base/json.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { keepTail, maskPieces, type TextStream } from "../secrets/stream.ts";
import { inBatches } from "./batches.ts";
import { maskFrame, secrecyByName } from "./mask-frame.ts";
import type { Header, SessionRecord } from "./records.ts";

type RawRecord = Extract<SessionRecord, { raw: ByteString }>;

/** The streamed frames of one shape, by their places in the batch. */
interface TextRun extends StreamShape, TextStream {
  places: number[];
  texts: ByteString[];
}

/** `shape` is set where the governor has recognised streamed text, so that it need not be recognised again. */
export type MaskableRecord = SessionRecord & { shape?: StreamShape };

function maskArguments(command: readonly string[], masker: Masker): string[] {
  return command.map((word, index) => {
    const option = command[index - 1] ?? "";
    const secrecy = option.startsWith("-") ? secrecyByName(option, word) : undefined;
    return secrecy ? masker.whole(word, secrecy) : masker.text(word);
  });
}

/** Shows the masker the header's secrets and its paths, which must come before any record. */
export function learnFromHeader({ command, ...rest }: Header, masker: Masker): void {
  for (const path of [rest.cwd, rest.home, rest.workspace ?? ""]) masker.spare(path);
  maskArguments(command, masker);
  for (const text of stringsIn(rest)) masker.learnFrom(text);
}

export function maskHeader(header: Header, masker: Masker): Header {
  learnFromHeader(header, masker);
  return { ...maskData(header, masker), command: maskArguments(header.command, masker), masked: true };
}

const unescaped = (text: ByteString): string => asString(tryParseJson(`"${decodeText(text)}"`)) ?? decodeText(text);

/** Where a frame says what it is. A long one has only its text in the middle. */
const endsOf = (raw: string): string => (raw.length > 2048 ? raw.slice(0, 1024) + raw.slice(-1024) : raw);

/** The run's text so far, if it holds no secret. It is looked at in one piece, which nearly always settles it. */
function textWithNoSecret(run: TextRun, masker: Masker): string | undefined {
  const escaped = run.texts.join("") as ByteString;
  // With no secret near, the tail only has to be right about its last word.
  if (!masker.mayHoldSecret(run.tail + escaped)) return (run.tail + escaped.slice(-256)).replace(/\\[nrt]/g, "\n");
  const text = run.tail + unescaped(escaped);
  return masker.findInStream(text).length === 0 ? text : undefined;
}

function maskRun(run: TextRun, batch: SessionRecord[], masker: Masker): void {
  const clean = textWithNoSecret(run, masker);
  if (clean !== undefined) {
    run.isInSecret = false;
    keepTail(run, clean);
    return;
  }
  const pieces = run.texts.map(unescaped);
  for (const [index, masked] of maskPieces(pieces, run, masker).entries()) {
    const place = run.places[index] as number;
    if (masked === pieces[index]) continue;
    const raw = (run.before + encodeText(JSON.stringify(masked).slice(1, -1)) + run.after) as ByteString;
    batch[place] = { ...(batch[place] as RawRecord), raw };
  }
}

/** What came from a transcript holds arguments and output, as a frame would, and so is masked as one. */
function maskOwnRecord(record: SessionRecord, masker: Masker): SessionRecord {
  if (!("event" in record || "call" in record)) return maskData(record, masker);
  return JSON.parse(decodeText(maskFrame(encodeText(JSON.stringify(record)), masker))) as SessionRecord;
}

export function* maskRecords(records: Iterable<SessionRecord>, masker: Masker): Generator<SessionRecord> {
  const mask = createRecordMasker(masker);
  for (const batch of inBatches(records)) yield* mask(batch);
}

/** Masks batch after batch of one recording. The records given are not changed. */
export function createRecordMasker(masker: Masker): (records: readonly MaskableRecord[]) => SessionRecord[] {
  // What the proxy sends on is a second copy of what it held, and so a stream of its own.
  const runs: Record<"frame" | "sent", TextRun[]> = { frame: [], sent: [] };
  const stderr: TextStream = { tail: "" };
  let latest: { shape: StreamShape; run: TextRun } | undefined;

  function startRun(known: TextRun[], raw: ByteString): TextRun | undefined {
    const shape = /_chunk"|"in_progress"/.test(endsOf(raw)) ? shapeOf(raw, parseFrame(raw)) : undefined;
    const frame = shape && ((shape.before + shape.after) as ByteString);
    if (!shape || !frame || maskFrame(frame, masker) !== frame) return undefined;
    const run = { ...shape, tail: "", places: [], texts: [] };
    rememberShape(known, run);
    return run;
  }

  function runOf(record: MaskableRecord): TextRun | undefined {
    const { shape } = record;
    if (shape && shape === latest?.shape) return latest.run;
    if (record.type !== "frame" && record.type !== "sent") return undefined;
    const run = findShape(runs[record.type], record.raw) ?? startRun(runs[record.type], record.raw);
    latest = shape && run && { shape, run };
    return run;
  }

  function maskWhole(record: RawRecord): SessionRecord {
    if (record.type === "stderr") return { ...record, raw: maskPieces([record.raw], stderr, masker)[0] as ByteString };
    // A new turn or call starts new text, which must not be read as the rest of a value.
    if (record.type === "frame" && /"tool_call"|"stopReason"/.test(endsOf(record.raw)))
      runs.frame.length = runs.sent.length = 0;
    return { ...record, raw: maskFrame(record.raw, masker) };
  }

  return (records) => {
    const batch: SessionRecord[] = [...records];
    const open = new Set<TextRun>();
    const findings: number[] = [];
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
      const run = runOf(record);
      if (run) {
        if (run.places.push(place) === 1) open.add(run);
        run.texts.push(streamedText(run, (record as RawRecord).raw));
        continue;
      }
      closeRuns();
      if (record.type === "paths") findings.push(place);
      else batch[place] = "raw" in record ? maskWhole(record) : maskOwnRecord(record, masker);
    }
    closeRuns();
    for (const place of findings) batch[place] = maskData(batch[place] as SessionRecord, masker);
    return batch;
  };
}

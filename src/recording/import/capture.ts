// One frame a line: {"t": 12, "from": "agent", "line": "…"}. It is also what `export` writes.
import { isUtf8 } from "node:buffer";
import { SIDES } from "../../acp/frames.ts";
import { type ByteString, encodeText, fromBuffer, toBuffer } from "../../base/bytes.ts";
import { asObject, isOneOf } from "../../base/json.ts";
import { toRecord } from "../decode-record.ts";
import type { SessionRecord } from "../records.ts";
import { failAt, type Importer, jsonLines } from "./importer.ts";

function contentOf(raw: ByteString): { line: string } | { base64: string } {
  if (!/[^\0-\x7f]/.test(raw)) return { line: raw };
  const bytes = toBuffer(raw);
  return isUtf8(bytes) ? { line: bytes.toString() } : { base64: bytes.toString("base64") };
}

export function captureLine(record: Extract<SessionRecord, { type: "frame" | "sent" }>): string {
  const origin = record.type === "sent" ? { from: "proxy", to: record.to } : { from: record.from };
  return JSON.stringify({ t: record.t, ...origin, ...contentOf(record.raw) });
}

/** What came of a transcript has no frame, and is written as the record that it is. */
export function transcriptLine({ t, ...record }: Extract<SessionRecord, { type: "event" | "call" }>): string {
  return JSON.stringify({ t, from: "transcript", record });
}

export const capture: Importer = {
  name: "wire capture",
  recognises: ({ firstObject }) =>
    "from" in asObject(firstObject) && ["line", "base64", "record"].some((key) => key in asObject(firstObject)),
  read: (log) =>
    jsonLines(log).map(({ number, value }): SessionRecord => {
      const { t = 0, from, to, line, base64, record } = asObject(value);
      const own = from === "transcript" ? toRecord({ ...asObject(record), t }) : undefined;
      if (typeof own === "object" && (own.type === "event" || own.type === "call")) return own;
      const raw =
        typeof line === "string"
          ? encodeText(line)
          : typeof base64 === "string"
            ? fromBuffer(Buffer.from(base64, "base64"))
            : undefined;
      if (raw !== undefined && typeof t === "number") {
        if (isOneOf(SIDES, from)) return { type: "frame", t, from, raw };
        if (from === "proxy" && isOneOf(SIDES, to)) return { type: "sent", t, to, raw };
      }
      return failAt(
        log,
        `:${number}`,
        'expected {"t": 12, "from": "client" or "agent", "line": "…"}. Mend or remove the line',
      );
    }),
  lacks: [],
};

import { decodeText } from "../base/bytes.ts";
import { printable } from "../base/text.ts";
import type { SessionRecord } from "../recording/records.ts";
import { style } from "./terminal.ts";

export function directionOf(record: SessionRecord): string {
  if (record.type === "frame") return record.held ? `${record.from} (held)` : record.from;
  return record.type === "sent" ? `proxy → ${record.to}` : record.type;
}

export function contentOf(record: SessionRecord): string {
  const { type: _type, t: _t, ...fields } = record;
  return "raw" in record ? decodeText(record.raw) : JSON.stringify(fields);
}

export function frameLine(record: SessionRecord): string {
  return `${style.dim(`${record.t}`.padStart(8))} ${directionOf(record).padEnd(14)} ${printable(contentOf(record))}\n`;
}

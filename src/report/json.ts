import { printable, printableLines } from "../base/text.ts";

/** What JSON leaves raw, such as a bidi override, is escaped too: the value is the same, and a terminal is safe. */
export function jsonReport(value: unknown, indent = 2): string {
  return `${printableLines(JSON.stringify(value, null, indent))}\n`;
}

/** A value as it stands in a policy that is printed. */
export const inlineJson = (value: unknown): string => printable(JSON.stringify(value));

import { asObject } from "../base/json.ts";
import { printable, printableLines } from "../base/text.ts";

/** What JSON leaves raw, such as a bidi override, is escaped too: the value is the same, and a terminal is safe. */
export function jsonReport(value: unknown, indent = 2): string {
  return `${printableLines(JSON.stringify(value, null, indent))}\n`;
}

/** A value as it stands in a policy that is printed. */
export const inlineJson = (value: unknown): string => printable(JSON.stringify(value));

const hasItems = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > 0;

/** As `jsonReport`, but each item of a list is a piece of its own, so that a long report is never one string. */
export function* jsonPieces(value: unknown, indent = "", start = "", end = "\n"): Generator<string> {
  if (!hasItems(value) && !Object.values(asObject(value)).some(hasItems)) {
    yield start + jsonReport(value).trimEnd().replaceAll("\n", `\n${indent}`) + end;
    return;
  }
  const isList = Array.isArray(value);
  const members = Object.entries(value as object).filter(([, member]) => member !== undefined);
  yield `${start}${isList ? "[" : "{"}\n`;
  for (const [index, [key, member]] of members.entries()) {
    const label = isList ? "" : `${inlineJson(key)}: `;
    yield* jsonPieces(member, `${indent}  `, `${indent}  ${label}`, index < members.length - 1 ? ",\n" : "\n");
  }
  yield `${indent}${isList ? "]" : "}"}${end}`;
}

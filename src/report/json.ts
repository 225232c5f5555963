import { printableLines } from "../base/text.ts";

/** What JSON leaves raw, such as a bidi override, is escaped too: the value is the same, and a terminal is safe. */
export function jsonReport(value: unknown, indent = 2): string {
  return `${printableLines(JSON.stringify(value, null, indent))}\n`;
}

/** A long report in pieces, so that its text is never held whole. Below `depth`, each value is one line. */
export function* jsonPieces(value: unknown, depth: number, indent = ""): Generator<string> {
  const members =
    depth > 0 && typeof value === "object" && value ? Object.entries(value).filter(([, one]) => one !== undefined) : [];
  if (members.length === 0) return yield jsonReport(value, 0).trimEnd();
  const isList = Array.isArray(value);
  let before = isList ? "[" : "{";
  for (const [key, member] of members) {
    yield `${before}\n${indent}  ${isList ? "" : `${JSON.stringify(key)}: `}`;
    yield* jsonPieces(member, depth - 1, `${indent}  `);
    before = ",";
  }
  yield `\n${indent}${isList ? "]" : "}"}${indent ? "" : "\n"}`;
}

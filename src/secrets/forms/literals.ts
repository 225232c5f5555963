// Where a value ends: quoted strings, and the indented blocks of YAML.
import type { Span } from "../../base/json-text.ts";
import { leadOf, matchAt, skip } from "./form.ts";

export interface Literal {
  /** The text of each string. There are several where a long value is written in parts. */
  parts: Span[];
  end: number;
}

const OPENING = /(?:[bBrRuUfL@$NE]|br|r#)?("""|'''|["'`])/y;
/** A doubled quote stands for one in SQL and YAML. */
const BODIES: Record<string, RegExp> = {
  '"': /(?:[^"\\\n]|\\\r?[\s\S]){0,16384}(?=")/y,
  "'": /(?:[^'\\\n]|\\\r?[\s\S]|'\\''|''(?=\w)){0,16384}(?=')|[^'\n]{0,16384}(?=')/y,
  "`": /[^`\n]{0,16384}(?=`)/y,
  '"""': /[\s\S]{0,16384}?(?=""")/y,
  "'''": /[\s\S]{0,16384}?(?=''')/y,
};
/** A .env file lets a value run over several lines. */
const KEY_LINES = /[\w+/=-]{1,200}(?:\r?\n[\w+/=-]{1,200}){1,200}(?:\r?\n)?(?=["'])/y;
const JOINT = /[ \t]{0,8}(?:[+.\\][ \t]{0,8})?(?:\r?\n[ \t]{0,80}(?:[+.] ?)?)?/y;
const STARTS_MEMBER = /[ \t]{0,8}[:=]/y;

function readString(text: string, at: number): (Span & { after: number }) | undefined {
  const [opening, quote = ""] = matchAt(OPENING, text, at) ?? [];
  if (opening === undefined) return undefined;
  const start = at + opening.length;
  const body = matchAt(BODIES[quote] as RegExp, text, start) ?? matchAt(KEY_LINES, text, start);
  return body && { start, end: start + body[0].length, after: start + body[0].length + quote.length };
}

/** In `echo 'TOKEN='; git push; echo 'x'` the quote after the name closes a string, and what follows is no value. */
export function closesString(text: string, index: number): boolean {
  const quote = text.charAt(index);
  return /["'`]/.test(quote) && leadOf(text, index).split(quote).length % 2 === 0;
}

export function readLiteral(text: string, at: number): Literal | undefined {
  const first = readString(text, at);
  if (!first) return undefined;
  const literal: Literal = { parts: [first], end: first.after };
  for (;;) {
    const next = skip(JOINT, text, literal.end);
    // On one line, the next string may as well be the next argument.
    const part = /[+.\n]/.test(text.slice(literal.end, next)) ? readString(text, next) : undefined;
    if (!part || matchAt(STARTS_MEMBER, text, part.after)) return literal;
    literal.parts.push(part);
    literal.end = part.after;
  }
}

/** The indentation, with the line number or the diff's sign that a tool may have put before it. */
const MARGIN = /(?: {0,8}\d{1,6}[\t→]|[+-](?= {2}))?[ \t]*/y;

function endOfLine(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end === -1 ? text.length : end;
}

/** The lines after `from` that are indented further than `column`, without their margins. A list may stand level. */
export function linesBeneath(text: string, from: number, column: number): Span[] {
  const lines: Span[] = [];
  for (let lineStart = endOfLine(text, from) + 1; lineStart < text.length; ) {
    const start = skip(MARGIN, text, lineStart);
    const end = endOfLine(text, start);
    const content = text.slice(start, end).trimEnd();
    const indent = start - lineStart + (content.startsWith("- ") ? 1 : 0);
    if (content !== "" && indent <= column) break;
    if (content !== "") lines.push({ start, end: start + content.length });
    lineStart = end + 1;
  }
  return lines;
}

import type * as Jsonc from "jsonc-parser";
import { InputError } from "./errors.ts";
import { MAX_JSON_DEPTH } from "./json.ts";
import { lazyPackage } from "./lazy.ts";
import { firstIndexWhere } from "./sorted.ts";
import { shorten } from "./text.ts";

export const jsonc = lazyPackage<typeof Jsonc>("jsonc-parser");
export type JsonNode = Jsonc.Node;

export interface Member {
  key: string;
  keyNode: JsonNode;
  value: JsonNode;
}

/** JSON with comments and trailing commas, as a tree that keeps order, repeated keys and positions. */
export interface JsonDocument {
  root: JsonNode;
  position(node: JsonNode): { line: number; column: number };
  /** `file:line:column`, to start a message with. */
  place(node: JsonNode): string;
  fail(node: JsonNode, problem: string): never;
  /** The node as written, for a message. */
  quote(node: JsonNode): string;
}

const MENDS: Record<string, string> = {
  PropertyNameExpected: "expected a key. Put it in double quotes",
  ValueExpected: "expected a value. Add one, or remove the comma before it",
  ColonExpected: 'expected ":" after the key. Add it',
  CommaExpected: "expected a comma before this. Add it",
  CloseBraceExpected: 'a "{" is not closed. Add "}"',
  CloseBracketExpected: 'a "[" is not closed. Add "]"',
  EndOfFileExpected: "text follows the closing brace. Remove it, or check that the braces pair up",
  UnexpectedEndOfComment: 'a comment is not closed. Add "*/"',
  UnexpectedEndOfString: "a string is not closed on its line. Add the closing double quote",
  InvalidEscapeCharacter: "a backslash starts no JSON escape. Write a backslash as \\\\",
  InvalidUnicode: "\\u needs four hex digits. Write a backslash as \\\\",
  InvalidCharacter: "a string holds a raw tab or control character. Write it as an escape, such as \\t",
};

function describeSyntaxError(text: string, error: Jsonc.ParseError): string {
  const known = MENDS[jsonc().printParseErrorCode(error.error)];
  if (known) return known;
  const found = text.slice(error.offset, error.offset + error.length);
  if (/^[“”„‘’']/.test(found)) return `${found[0]} is not a JSON quote. Use straight double quotes (")`;
  if (/^[\s\p{Cf}\p{Cc}]/u.test(found)) {
    const code = found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    return `an invisible character (U+${code}) stands outside a string. Replace it with a plain space`;
  }
  if (found.startsWith("#")) return "# starts no comment in JSON. Use //";
  return `${shorten(found, 30)} is not JSON. Put text in double quotes, and check that this is the right file`;
}

const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };

/** The parser itself counts, because after a stray bracket it can be deeper than the brackets say. */
function checkDepth(text: string, refuse: () => never): void {
  // Most files have too few brackets to be worth a pass.
  if (text.split(/[[{]/, MAX_JSON_DEPTH + 1).length <= MAX_JSON_DEPTH) return;
  let depth = 0;
  const enter = (): void => {
    if (++depth > MAX_JSON_DEPTH) refuse();
  };
  const leave = (): void => void depth--;
  jsonc().visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave }, SYNTAX);
}

export function parseDocument(text: string, file: string): JsonDocument {
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  const position = ({ offset }: { offset: number }): { line: number; column: number } => {
    const line = firstIndexWhere(lineStarts, (start) => start > offset);
    return { line, column: offset - (lineStarts[line - 1] ?? 0) + 1 };
  };
  const place = (node: { offset: number }): string => {
    const { line, column } = position(node);
    return `${file}:${line}:${column}`;
  };
  const fail = (node: { offset: number }, problem: string): never => {
    throw new InputError(`${place(node)}: ${problem}.`);
  };

  checkDepth(text, () => fail({ offset: 0 }, "nested too deeply to read. Check that this is the right file"));
  const errors: Jsonc.ParseError[] = [];
  const root = jsonc().parseTree(text, errors, SYNTAX);
  if (errors[0]) return fail(errors[0], describeSyntaxError(text, errors[0]));
  if (!root) return fail({ offset: 0 }, "the file is empty. It should hold one JSON object");
  const quote = (node: JsonNode): string => shorten(text.slice(node.offset, node.offset + node.length), 40);
  return { root, position, place, fail, quote };
}

/** An object's members in file order, repeats included, with trimmed keys. */
export function membersOf(node: JsonNode): Member[] {
  if (node.type !== "object") return [];
  return (node.children ?? []).flatMap(({ children: [keyNode, value] = [] }) =>
    keyNode && value ? [{ key: String(keyNode.value).trim(), keyNode, value }] : [],
  );
}

export function memberNamed(node: JsonNode, key: string): JsonNode | undefined {
  return membersOf(node).findLast((member) => member.key === key)?.value;
}

export function plainValue(node: JsonNode): unknown {
  return jsonc().getNodeValue(node);
}

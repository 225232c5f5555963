// Splits an awk program into tokens, and stops wherever two awks might split it differently.

import { words } from "../base/text.ts";
import { Cursor } from "./_scripts.ts";

export interface Token {
  kind: "name" | "number" | "string" | "regex" | "symbol";
  text: string;
}

const SPACE = /(?:[ \t]|\\\n)*(?:#[^\n]*(?<!\\)(?=\n|$))?/y;
const PLAIN: [Token["kind"], RegExp][] = [
  ["name", /[A-Za-z_]\w*/y],
  // Awks disagree on where a number ends if a letter follows.
  ["number", /(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])/y],
  ["string", /"(?:\\.|[^"\\\n])*"/y],
  ["symbol", /&&|\|\||\|&|\+\+|--|>>|[<>=!]=|[-+*/%^<>=!~?:,;$|(){}[\]\n]/y],
];

const MEMBER = String.raw`\[:[a-z]+:\]|\\.|[^[\]\\/\n]`;
const BRACKETS = String.raw`\[(?:\^|(?!\^))(?:\]|${MEMBER})(?:${MEMBER})*\]`;
/** An awk that ends the regex at this slash finds the bracket open, and runs nothing. */
const BRACKETS_WITH_SLASH = String.raw`\[[^[\]\\/\n]*/[^[\]\\\n]*\]`;
const REGEX = new RegExp(String.raw`/(?:\\.|[^\\/[\n]|${BRACKETS}|${BRACKETS_WITH_SLASH})*/`, "y");
const LAST_SLASH_OF_LINE = /\/(?:[^/\\\n]|\\[^/\n])*(?:\n|$)/y;

const BEFORE_VALUE = new Set(words("print printf return else do exit"));
const BEFORE_CONDITION = new Set(words("if while for switch"));
/** A value in some awk or some place, and not in others. */
const BEFORE_EITHER = new Set(
  words(`length getline case default switch func function in delete next nextfile break continue
    BEGIN END BEGINFILE ENDFILE ++ -- $`),
);

function meaningOfSlash(last: Token | undefined, endsCondition: boolean): "regex" | "division" | "either" {
  if (!last || BEFORE_VALUE.has(last.text)) return "regex";
  if (endsCondition || last.kind === "regex" || BEFORE_EITHER.has(last.text)) return "either";
  return last.kind !== "symbol" || last.text === ")" || last.text === "]" ? "division" : "regex";
}

function takeToken(cursor: Cursor, last: Token | undefined, endsCondition: boolean): Token | undefined {
  if (cursor.sees(/\//y)) {
    const meaning = meaningOfSlash(last, endsCondition);
    if (meaning === "regex") {
      const text = cursor.take(REGEX);
      return text ? { kind: "regex", text } : undefined;
    }
    const isDoubtful = meaning === "either" || cursor.sees(/\/=/y);
    if (isDoubtful && !cursor.sees(LAST_SLASH_OF_LINE)) return undefined;
  }
  for (const [kind, pattern] of PLAIN) {
    const text = cursor.take(pattern);
    if (text) return { kind, text };
  }
  return undefined;
}

export function awkTokens(program: string): { tokens: Token[]; isWhole: boolean } {
  const cursor = new Cursor(program);
  const tokens: Token[] = [];
  const areConditions: boolean[] = [];
  let endsCondition = false;
  for (cursor.take(SPACE); !cursor.isDone; cursor.take(SPACE)) {
    const last = tokens.at(-1);
    const token = takeToken(cursor, last, endsCondition);
    if (!token) return { tokens, isWhole: false };
    if (token.text === "(") areConditions.push(BEFORE_CONDITION.has(last?.text ?? ""));
    endsCondition = token.text === ")" && areConditions.pop() === true;
    tokens.push(token);
  }
  return { tokens, isWhole: areConditions.length === 0 };
}

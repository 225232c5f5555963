// As much of Starlark as rule files use: calls, strings, lists, `+`, names, and `for` over a list. Anything else is
// refused, since a statement that was skipped could have held a deny.
import { InputError } from "../../base/errors.ts";
import { lookUp } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";

export type Value = string | null | Value[];

export interface StarlarkCall {
  name: string;
  line: number;
  positional: Value[];
  named: Map<string, Value>;
  fail(problem: string): never;
}

interface Token {
  text: string;
  line: number;
  column: number;
}

const STRING =
  /r?(?:"""(?:[^\\]|\\.)*?"""|'''(?:[^\\]|\\.)*?'''|"(?:[^"\\\r\n]|\\\r\n|\\.)*"|'(?:[^'\\\r\n]|\\\r\n|\\.)*')/s;
const TOKEN = new RegExp(`(\\s+|#[^\\r\\n]*|\\\\\\r?\\n)|${STRING.source}|\\w+|.`, "gsu");
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|U(000[\da-f]{5})|([0-7]{1,3})|\r\n|.)/gis;
const ESCAPES: Record<string, string> = {
  n: "\n",
  t: "\t",
  r: "\r",
  a: "\x07",
  b: "\b",
  f: "\f",
  v: "\v",
  "\n": "",
  "\r\n": "",
};
const LIMITS = { depth: 50, steps: 1_000_000 };

function tokenise(text: string): Token[] {
  const tokens: Token[] = [];
  let line = 1;
  let lineStart = 0;
  for (const match of text.matchAll(TOKEN)) {
    if (match[1] === undefined) tokens.push({ text: match[0], line, column: match.index - lineStart + 1 });
    for (const lineBreak of match[0].matchAll(/\r\n?|\n/g)) {
      line++;
      lineStart = match.index + lineBreak.index + lineBreak[0].length;
    }
  }
  return [...tokens, { text: "", line, column: 0 }];
}

function stringValue(text: string): string {
  const [, raw, , body = ""] = /^(r?)("""|'''|"|')(.*)\2$/s.exec(text) ?? [];
  if (raw) return body.replace(/\\(["'])/g, "$1");
  return body.replace(ESCAPE, (escaped, hex?: string, short?: string, long?: string, octal?: string) => {
    const digits = hex ?? short ?? long ?? octal;
    if (digits) return String.fromCodePoint(Number.parseInt(digits, octal ? 8 : 16));
    return lookUp(ESCAPES, escaped.slice(1)) ?? escaped.replace(/^\\(?=[\\"'])/, "");
  });
}

class Interpreter {
  readonly calls: StarlarkCall[] = [];
  readonly #names = new Map<string, Value>([["None", null]]);
  readonly #tokens: Token[];
  readonly #file: string;
  #at = 0;
  #steps = 0;

  constructor(text: string, file: string) {
    this.#tokens = tokenise(text);
    this.#file = file;
  }

  #peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#at + ahead, this.#tokens.length - 1)] as Token;
  }

  #fail({ line, column }: Token, problem: string): never {
    throw new InputError(`${this.#file}:${line}:${Math.max(column, 1)}: ${problem}.`);
  }

  #unexpected(wanted: string): never {
    const token = this.#peek();
    if (token.text === "")
      this.#fail(token, `the file ends where ${wanted} should be. Check that the brackets pair up`);
    const mend = "Write each rule as a plain prefix_rule(pattern=[…], decision=…), with straight quotes";
    return this.#fail(token, `expected ${wanted}, and found ${shorten(token.text, 30)}. ${mend}`);
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > LIMITS.steps) this.#fail(this.#peek(), "the file makes too many rules. Write fewer");
  }

  #takes(text: string): boolean {
    this.#spend(1);
    const isThere = this.#peek().text === text;
    if (isThere) this.#at++;
    return isThere;
  }

  #expect(text: string): void {
    if (!this.#takes(text)) this.#unexpected(`"${text}"`);
  }

  #name(): string {
    const { text } = this.#peek();
    if (!/^[A-Za-z_]\w*$/.test(text) || /^(def|if|load)$/.test(text)) this.#unexpected("a call or an assignment");
    this.#at++;
    return text;
  }

  #eachUntil(end: string, read: () => void): void {
    while (!this.#takes(end)) {
      read();
      if (!this.#takes(",") && this.#peek().text !== end) this.#unexpected(`"," or "${end}"`);
    }
  }

  #operand(depth: number): Value {
    const token = this.#peek();
    if (depth > LIMITS.depth) this.#fail(token, "nested too deeply to read. Check that this is the right file");
    if (this.#takes("[")) {
      const items: Value[] = [];
      this.#eachUntil("]", () => items.push(this.#expression(depth + 1)));
      return items;
    }
    if (this.#takes("(")) {
      const inner = this.#expression(depth + 1);
      this.#expect(")");
      return inner;
    }
    const value = /^r?["']./s.test(token.text) ? stringValue(token.text) : this.#names.get(token.text);
    if (value === undefined) this.#unexpected("a string, a list, or a name that was set before");
    this.#at++;
    return value;
  }

  #expression(depth = 0): Value {
    let value = this.#operand(depth);
    for (let plus = this.#peek(); this.#takes("+"); plus = this.#peek()) {
      const more = this.#operand(depth);
      if (typeof value === "string" && typeof more === "string") value += more;
      else if (Array.isArray(value) && Array.isArray(more)) value = [...value, ...more];
      else this.#fail(plus, '"+" needs two strings or two lists. Mend it');
      this.#spend(value.length);
    }
    return value;
  }

  #call(name: string, start: Token): void {
    const call: StarlarkCall = {
      name,
      line: start.line,
      positional: [],
      named: new Map(),
      fail: (problem) => this.#fail(start, problem),
    };
    this.#expect("(");
    this.#eachUntil(")", () => {
      if (this.#peek(1).text !== "=") return call.positional.push(this.#expression());
      const parameter = this.#name();
      if (call.named.has(parameter)) call.fail(`"${parameter}" is given twice. Remove one`);
      this.#expect("=");
      return call.named.set(parameter, this.#expression());
    });
    this.calls.push(call);
  }

  #loop(start: Token, depth: number): void {
    const name = this.#name();
    this.#expect("in");
    const items = this.#expression(depth);
    if (!Array.isArray(items) || items.length === 0)
      this.#fail(start, '"for" needs a list with something in it. Mend it, or remove the loop');
    this.#expect(":");
    const body = this.#at;
    for (const item of items) {
      this.#at = body;
      this.#names.set(name, item);
      this.block(start.column, depth + 1);
    }
  }

  /** Runs the statements that are indented past a column. */
  block(column: number, depth: number): void {
    while (this.#peek().column > column) {
      const start = this.#peek();
      if (/^r?["']/.test(start.text)) this.#expression();
      else if (this.#takes("for")) this.#loop(start, depth);
      else {
        const name = this.#name();
        if (this.#takes("=")) this.#names.set(name, this.#expression());
        else this.#call(name, start);
      }
      this.#takes(";");
    }
  }
}

/** The calls that the file makes, in order. */
export function callsIn(text: string, file: string): StarlarkCall[] {
  const interpreter = new Interpreter(text, file);
  interpreter.block(0, 0);
  return interpreter.calls;
}

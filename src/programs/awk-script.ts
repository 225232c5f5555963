// Finds what an awk program does besides reading its input and printing.

import { lookUp } from "../base/json.ts";
import { NOT_UNDERSTOOD, noEffects, type ScriptEffects } from "./_scripts.ts";
import { awkTokens, type Token } from "./awk-tokens.ts";

const ACTIVE_NAMES: Record<string, string> = {
  system: "runs a command",
  extension: "loads a library",
  ENVIRON: "reads the environment",
  SYMTAB: "can reach any variable",
  ARGV: "can choose other files to read",
  ARGC: "can choose other files to read",
};

/** In tokens. A longer one is taken to redirect, which keeps the reading linear. */
const LONGEST_STATEMENT = 500;

/** A string's value, if nothing is joined to it and it has no escape. */
function literalAt(tokens: readonly Token[], at: number, side: 1 | -1 = 1): string | undefined {
  const [token, neighbour] = [tokens[at], tokens[at + side]?.text ?? ";"];
  const isAlone = (side === 1 ? /^[;\n})>]$/ : /^[;\n{(]$/).test(neighbour);
  return token?.kind === "string" && isAlone && !token.text.includes("\\") ? token.text.slice(1, -1) : undefined;
}

const canEndLine = (token: Token | undefined): boolean => token?.kind !== "symbol" || /^[)\]]$/.test(token.text);

/** Where the statement that starts at `from` has such a symbol outside its own parentheses. */
function findRedirect(tokens: readonly Token[], from: number, symbol: string): number | undefined {
  let depth = 0;
  for (let at = from + 1; at < tokens.length && depth >= 0; at++) {
    if (at - from > LONGEST_STATEMENT) return at;
    const text = tokens[at]?.text ?? "";
    if (text === "(") depth++;
    if (text === ")") depth--;
    if (depth > 0) continue;
    if (text.startsWith(symbol)) return at;
    if (text === ";" || text === "}" || (text === "\n" && canEndLine(tokens[at - 1]))) break;
  }
  return undefined;
}

function add(list: string[], text: string | undefined): void {
  if (text) list.push(text);
}

/** Notes what one token names, and says why it does more than look. */
function readToken(tokens: readonly Token[], at: number, effects: ScriptEffects): string | undefined {
  const text = tokens[at]?.text;
  if (text === "system") add(effects.commands, literalAt(tokens, at + 2));
  if (text === "|" || text === "|&") {
    const isInput = tokens[at + 1]?.text === "getline";
    add(effects.commands, isInput ? literalAt(tokens, at - 1, -1) : literalAt(tokens, at + 1));
    return "runs a command";
  }
  if (text === "print" || text === "printf") {
    const redirect = findRedirect(tokens, at, ">");
    if (redirect === undefined) return undefined;
    const file = literalAt(tokens, redirect + 1);
    if (file === "/dev/stderr") return undefined;
    add(effects.writes, file);
    return "sends its output to a file";
  }
  if (text === "getline") {
    const redirect = findRedirect(tokens, at, "<");
    if (redirect === undefined) return undefined;
    add(effects.reads, literalAt(tokens, redirect + 1));
    return "opens files from its script";
  }
  return lookUp(ACTIVE_NAMES, text);
}

export function readAwk(program: string): ScriptEffects {
  const { tokens, isWhole } = awkTokens(program);
  const effects = noEffects();
  const reasons = tokens.flatMap((_, at) => readToken(tokens, at, effects) ?? []);
  return { ...effects, does: reasons[0] ?? (isWhole ? undefined : NOT_UNDERSTOOD) };
}

// Reads a sed script, and gives up wherever GNU's sed and BSD's might read it differently.
import { Cursor, NOT_UNDERSTOOD, noEffects, type ScriptEffects } from "./_scripts.ts";

const BLANKS = /[ \t]*/y;
const REST_OF_LINE = /[^\n]*/y;
const END_OF_COMMAND = /[ \t]*(?=[;\n}#]|$)/y;
/** Printable ASCII but for brackets and the backslash. */
const DELIMITER = /[ -Z^-~]/y;
/** Within brackets, neither the delimiter nor a backslash is special, and a `]` that comes first is a member. */
const BRACKETS = /\[(?:\^\]|\^(?!\])|\]|(?![\^\]]))(?:\[:[a-z]+:\]|\[(?![:.=])|[^[\]\n])*\]/y;

function skipDelimited(cursor: Cursor, delimiter: string, isRegex: boolean): boolean {
  for (;;) {
    if (isRegex && cursor.sees(/\[/y)) {
      if (!cursor.take(BRACKETS)) return false;
      continue;
    }
    const piece = cursor.take(/\\.|[^\\\n]/sy);
    if (piece === undefined) return false;
    if (piece === delimiter) return true;
  }
}

/** False if one starts here and is malformed. */
function skipAddress(cursor: Cursor): boolean {
  if (cursor.take(/\d+(~\d+)?|[+~]\d+|\$/y) || !cursor.sees(/[/\\]/y)) return true;
  cursor.take(/\\/y);
  const delimiter = cursor.take(DELIMITER);
  if (!delimiter || !skipDelimited(cursor, delimiter, true)) return false;
  cursor.take(/[IM]*/y);
  return true;
}

function readFileName(cursor: Cursor, names: string[]): boolean {
  cursor.take(BLANKS);
  const name = cursor.take(REST_OF_LINE) ?? "";
  if (name !== "") names.push(name);
  return /\S$/.test(name);
}

function skipTwoParts(cursor: Cursor, isRegex: boolean): boolean {
  const delimiter = cursor.take(DELIMITER);
  return !!delimiter && skipDelimited(cursor, delimiter, isRegex) && skipDelimited(cursor, delimiter, false);
}

function readSubstitution(cursor: Cursor, effects: ScriptEffects): boolean {
  if (!skipTwoParts(cursor, true)) return false;
  if (cursor.take(/[gpiImMe\d \t]*/y)?.includes("e")) effects.does ??= "runs its input as a command";
  return cursor.take(/w/y) ? readFileName(cursor, effects.writes) : cursor.sees(END_OF_COMMAND);
}

/** The text of `a`, `i`, `c` or `e`, which a backslash carries on to the next line. */
function takeText(cursor: Cursor): string | undefined {
  const text = cursor.take(/(?:\\.|[^\\\n])*\\?/sy) ?? "";
  // Whether the first of several backslashes counts depends on the sed.
  return /\\\\\n/.test(text) ? undefined : text;
}

function skipLabel(cursor: Cursor): boolean {
  if (cursor.take(/[ \t]*[\w.-]*(?=\}*([ \t\n;]|$))/y) === undefined) return false;
  // BSD's label takes the whole line, so what GNU carries on to the next line would be a command there.
  return cursor.text[cursor.text.indexOf("\n", cursor.at) - 1] !== "\\";
}

function readCommand(cursor: Cursor, effects: ScriptEffects): boolean {
  if (cursor.take(/#[^\n]*|\{/y)) return true;
  if (cursor.take(/[}=dDFgGhHnNpPxz]|[lqQ][ \t]*\d*/y)) return cursor.sees(END_OF_COMMAND);
  if (cursor.take(/[:btT]/y)) return skipLabel(cursor);
  if (cursor.take(/[aic]/y)) return takeText(cursor) !== undefined;
  if (cursor.take(/[rR]/y)) return readFileName(cursor, effects.reads);
  if (cursor.take(/[wW]/y)) return readFileName(cursor, effects.writes);
  if (cursor.take(/s/y)) return readSubstitution(cursor, effects);
  if (cursor.take(/y/y)) return skipTwoParts(cursor, false) && cursor.sees(END_OF_COMMAND);
  if (!cursor.take(/e/y)) return false;
  const command = takeText(cursor)?.trim();
  if (command) effects.commands.push(command);
  effects.does ??= "runs a command";
  return true;
}

function readStatement(cursor: Cursor, effects: ScriptEffects): boolean {
  if (!skipAddress(cursor)) return false;
  if (cursor.take(/[ \t]*,[ \t]*/y) && !skipAddress(cursor)) return false;
  cursor.take(/[ \t!]*/y);
  return readCommand(cursor, effects);
}

export function readSed(script: string): ScriptEffects {
  const cursor = new Cursor(script);
  const effects = noEffects();
  for (;;) {
    cursor.take(/[ \t\n;]*/y);
    if (cursor.isDone) return effects;
    if (!readStatement(cursor, effects)) return { ...effects, does: effects.does ?? NOT_UNDERSTOOD };
  }
}

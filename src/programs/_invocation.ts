// Reads a command's words as its program would: subcommands, options and operands.

import { words as split } from "../base/text.ts";
import { type Named, programName, recordOf, subcommandOf } from "./_catalogue.ts";
import { type OptionSpec, optionsOf } from "./_options.ts";
import type { Invocation, ProgramRecord } from "./_record.ts";
import { edited, literalWord, type Word } from "./_words.ts";

/** For an option that no record lists: whether to read the next word as its value. `count` is how many came before. */
export type Guess = (count: number) => boolean;

interface Parser {
  invocation: Invocation;
  /** The words left, last first. */
  rest: Word[];
  guess: Guess;
  guesses: number;
}

const MAX_GUESSES = 6;
export const MAX_READINGS = MAX_GUESSES + 2;

export const UNKNOWN_PROGRAM: ProgramRecord = { syntax: "words" };

export const currentRecord = ({ records }: Invocation): ProgramRecord => records.at(-1) ?? UNKNOWN_PROGRAM;

/** Whether its operands hold options that are not its own, such as a script's. */
export function handsOnOptions(invocation: Invocation): boolean {
  const { runs, syntax } = currentRecord(invocation);
  const stopsReading = runs !== undefined || syntax === "posix" || syntax === "text";
  return stopsReading && invocation.operands.some(({ text }) => text.startsWith("-"));
}

/** The records whose options hold here, the nearest first. */
const lenders = ({ records }: Invocation): ProgramRecord[] =>
  records.filter((record, index) => record.lendsOptions || index === records.length - 1).reverse();

const syntaxOf = (invocation: Invocation): ProgramRecord["syntax"] =>
  (invocation.records.findLast(({ syntax }) => syntax) ?? currentRecord(invocation)).syntax;

function findSpec(invocation: Invocation, name: string): OptionSpec | undefined {
  for (const record of lenders(invocation)) {
    const spec = optionsOf(record).get(name);
    if (spec) return spec;
  }
  return undefined;
}

function findShorthand(invocation: Invocation, name: string): string | undefined {
  const owner = lenders(invocation).find(({ shorthands }) => shorthands && Object.hasOwn(shorthands, name));
  return owner?.shorthands?.[name];
}

/** The long option that `start` is short for, if there is only one. */
function completeSpec(invocation: Invocation, start: string): OptionSpec | undefined {
  const syntax = syntaxOf(invocation);
  if (!/^--./.test(start) || syntax === "words" || syntax === "cobra") return undefined;
  let found: OptionSpec | undefined;
  for (const record of lenders(invocation)) {
    const options = optionsOf(record);
    for (const name of options.keys()) {
      if (!name.startsWith(start)) continue;
      if (found && found !== options.get(name)) return undefined;
      found = options.get(name);
    }
  }
  return found;
}

/** The part of a word from an offset on. Option names are literal, so the offset holds in each of its texts. */
function tail(word: Word, from: number): Word {
  if (!word.computed) return literalWord(word.text.slice(from));
  const isAligned = word.template.startsWith(word.text.slice(0, from));
  return isAligned ? edited(word, (text) => text.slice(from)) : word;
}

const isOption = ({ text }: Word): boolean => text.length > 1 && text.startsWith("-");

/** Takes the words up to a `;`, and that too. */
function takeCommand(rest: Word[]): Word[] {
  const end = rest.findLastIndex(({ text }) => text === ";");
  const taken = rest.splice(Math.max(0, end)).reverse();
  return end === -1 ? taken : taken.slice(0, -1);
}

function addOption(parser: Parser, word: Word, name: string, attached?: Word, endsWord = true): void {
  const { invocation, rest } = parser;
  const shorthand = findShorthand(invocation, name);
  if (shorthand) {
    for (const part of split(shorthand)) addOption(parser, word, part, undefined, false);
    return;
  }
  const exact = findSpec(invocation, name);
  const spec = exact ?? completeSpec(invocation, name);
  if (!exact) invocation.unsure.push(name);
  const next = rest.at(-1);
  const isGuessed = !spec && !attached && endsWord && next && !isOption(next) && parser.guess(parser.guesses++);
  const wanted = typeof spec?.takes === "number" ? spec.takes : Number(Boolean(isGuessed));
  const count = Math.min(rest.length, Math.max(0, wanted - (attached ? 1 : 0)));
  const separate =
    spec?.takes === "command" && !attached ? takeCommand(rest) : rest.splice(rest.length - count).reverse();
  invocation.options.push({
    names: spec?.names ?? [name],
    values: attached ? [attached, ...separate] : separate,
    written: [word, ...separate],
    owner: spec?.owner,
    operandsBefore: invocation.operands.length,
  });
}

function readCluster(parser: Parser, word: Word): void {
  const { text } = word;
  for (let at = 1; at < text.length; at++) {
    const name = `-${text[at]}`;
    const isLast = at + 1 === text.length;
    const valueAt = text[at + 1] === "=" && syntaxOf(parser.invocation) === "cobra" ? at + 2 : at + 1;
    const value = !isLast && findSpec(parser.invocation, name)?.takes ? tail(word, valueAt) : undefined;
    addOption(parser, word, name, value, isLast);
    if (value) return;
  }
}

function readOption(parser: Parser, word: Word): void {
  const { invocation } = parser;
  const { text } = word;
  const name = text.includes("=") ? text.slice(0, text.indexOf("=")) : text;
  const { numberOption } = currentRecord(invocation);
  const isWhole =
    text.startsWith("--") || syntaxOf(invocation) === "words" || (name.length !== 2 && findSpec(invocation, name));
  if (numberOption && /^-\d+$/.test(text)) addOption(parser, word, numberOption, tail(word, 1));
  else if (isWhole) addOption(parser, word, name, name === text ? undefined : tail(word, name.length + 1));
  else readCluster(parser, word);
}

function enter(invocation: Invocation, name: string, record: ProgramRecord): void {
  invocation.records.push(record);
  invocation.names = record.sameAs ? split(record.sameAs) : [...invocation.names, name];
}

function readOperand(invocation: Invocation, word: Word): void {
  const record = currentRecord(invocation);
  const found = invocation.operands.length === 0 && !word.computed ? subcommandOf(record, word.text) : undefined;
  if (found?.isAbbreviated) invocation.unsure.push(word.text);
  if (found) enter(invocation, found.name, found.record);
  else invocation.operands.push(word);
}

function takesOptions(invocation: Invocation): boolean {
  const { runs, syntax } = currentRecord(invocation);
  if (syntax === "text" || invocation.beforeDashes !== undefined) return false;
  // What follows the start of an inner command is that command's.
  return runs || syntax === "posix" ? invocation.operands.length <= (runs?.after ?? 0) : true;
}

function read(program: Named | undefined, name: string, args: readonly Word[], guess: Guess): Invocation {
  const invocation: Invocation = {
    names: [],
    records: [],
    options: [],
    operands: [],
    unsure: [],
    given(names) {
      const wanted = split(names);
      return invocation.options.filter((option) => option.names.some((name) => wanted.includes(name)));
    },
  };
  if (program) enter(invocation, program.name, program.record);
  else invocation.names = [name];

  const parser = { invocation, rest: args.toReversed(), guess, guesses: 0 };
  for (let word = parser.rest.pop(); word; word = parser.rest.pop()) {
    if (!takesOptions(invocation)) invocation.operands.push(word);
    else if (word.text === "--") invocation.beforeDashes = invocation.operands.length;
    else if (isOption(word) || (word.text === "-" && findSpec(invocation, "-"))) readOption(parser, word);
    else readOperand(invocation, word);
  }
  return invocation;
}

const NO_VALUES: Guess = () => false;

export function readInvocation(words: readonly Word[], guess = NO_VALUES): Invocation {
  const name = programName(words[0]?.text ?? "");
  return read(recordOf(name), name, words.slice(1), guess);
}

/** Reads arguments by a record that is in no catalogue. */
export const readWith = (record: ProgramRecord, args: readonly Word[], guess = NO_VALUES): Invocation =>
  read({ name: "", record }, "", args, guess);

/** An unknown option may take a value. So the line is read as if none did, as if each one did, and as if all did. */
export function everyReading(readBy: (guess: Guess) => Invocation): [Invocation, ...Invocation[]] {
  let unsure = 0;
  const first = readBy((count) => {
    unsure = count + 1;
    return false;
  });
  if (unsure === 0) return [first];
  const each: Invocation[] = [];
  for (let index = 0; index < Math.min(unsure, MAX_GUESSES); index++) each.push(readBy((count) => count === index));
  // Taking a value can bring more unknown options into view.
  const hasSeveral = unsure > 1 || (each[0]?.unsure.length ?? 0) > first.unsure.length;
  return [first, ...each, ...(hasSeveral ? [readBy(() => true)] : [])];
}

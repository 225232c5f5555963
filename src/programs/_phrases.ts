// Matches an invocation against a record's phrases. `Phrases` in _record.ts says how they are written.

import { remembered } from "../base/bounded.ts";
import { words } from "../base/text.ts";
import { couldBeOption } from "./_options.ts";
import type { Invocation, Phrases } from "./_record.ts";
import { HOLE, literalWord, type Word } from "./_words.ts";

const GAP = "...";
/** What prints a name from git, which cannot start with a dash. */
const NAMES_COMMIT =
  /^\$\(git (branch --show-current|(merge-base|rev-parse|symbolic-ref)( --short| --abbrev-ref)?( \w[\w/~^.-]*)+)\)$/;

interface Phrase {
  /** The subcommands and operands that it starts with. */
  leading: string[];
  options: string[];
  excluded: string[];
}

const tests = new Map<string, (text: string) => boolean>();
const parsed = new Map<Phrases, Phrase[]>();

function testOf(term: string): (text: string) => boolean {
  // Most terms are plain words, and compiling them would cost a hook more than the rest of this.
  const choices = /^[\w:|-]+$/.test(term) ? term.split("|") : undefined;
  if (choices) return (text) => choices.includes(text);
  const pattern = new RegExp(`^(?:${term})$`, "s");
  return (text) => pattern.test(text);
}

const fits = (term: string, text: string): boolean => remembered(tests, term, testOf)(text);

const parse = (phrases: Phrases): Phrase[] =>
  phrases.split(/,\s/).map((phrase) => ({
    leading: words(phrase).filter((term) => !/^[-!]/.test(term)),
    options: words(phrase).filter((term) => term.startsWith("-")),
    excluded: words(phrase).flatMap((term) => (term.startsWith("!") ? term.slice(1) : [])),
  }));

interface Reading {
  invocation: Invocation;
  /** The subcommands, then the operands. */
  said: Word[];
  /** Whether a computed word is taken to be whatever a phrase asks for. */
  isOpen: boolean;
}

function hasOption(term: string, { invocation }: Reading, isOpen: boolean): boolean {
  const { options, operands, beforeDashes } = invocation;
  const [name = "", value] = term.split(/=(.*)/s);
  const given = options.filter(({ names }) => names.some((one) => fits(name, one)));
  if (value !== undefined)
    return given.some(({ values }) => values.some((word) => (word.computed && isOpen) || fits(value, word.text)));
  const loose = operands.slice(0, beforeDashes).filter((word) => couldBeOption(word) && !NAMES_COMMIT.test(word.text));
  return given.length > 0 || (isOpen && loose.length > 0);
}

function startsWith(terms: string[], reading: Reading, at = 0): boolean {
  const [term, next] = terms;
  const { invocation, said, isOpen } = reading;
  if (term === undefined || (term === GAP && next === undefined)) return true;
  // After a gap, a computed word is far likelier to be a name than a verb.
  if (term === GAP)
    return said.some(
      ({ text }, index) => index >= at && fits(next ?? "", text) && startsWith(terms.slice(2), reading, index + 1),
    );
  const word = said[at];
  if (!word) return false;
  const operand = at - (invocation.names.length - 1);
  const mayBeValue =
    operand < 16 &&
    invocation.options.some(({ owner, values, operandsBefore }) => !owner && !values[0] && operandsBefore === operand);
  const isMet = fits(term, word.text) || (isOpen && !mayBeValue && word.template.startsWith(HOLE));
  if (isMet && startsWith(terms.slice(1), reading, at + 1)) return true;
  return isOpen && mayBeValue && startsWith(terms, reading, at + 1);
}

function holds({ leading, options, excluded }: Phrase, reading: Reading): boolean {
  if (!startsWith(leading, reading)) return false;
  const { said, isOpen } = reading;
  const excludes = (term: string): boolean =>
    term.startsWith("-")
      ? hasOption(term, reading, !isOpen)
      : said.some(({ text, computed }) => fits(term, text) || (computed && !isOpen));
  // In quotes and beside other words, as in `git push origin "$branch"`, a computed word is there to be an operand.
  const { operands, options: given } = reading.invocation;
  const mayHideOption =
    options.length === 1 && (operands.length + given.length === 1 || operands.some(({ splits }) => splits));
  return (
    options.every((term) => hasOption(term, reading, isOpen && (mayHideOption || term.includes("=")))) &&
    !excluded.some(excludes)
  );
}

function matches(phrases: Phrases | undefined, invocation: Invocation, isOpen: boolean): boolean {
  if (phrases === undefined) return false;
  const said = [...invocation.names.slice(1).map(literalWord), ...invocation.operands];
  const reading = { invocation, said, isOpen };
  return remembered(parsed, phrases, parse).some((phrase) => holds(phrase, reading));
}

/** Whether one of the phrases holds for some value of the computed words. */
export const mayMatch = (phrases: Phrases | undefined, invocation: Invocation): boolean =>
  matches(phrases, invocation, true);

/** Whether one holds whatever they are. */
export const surelyMatches = (phrases: Phrases | undefined, invocation: Invocation): boolean =>
  matches(phrases, invocation, false);

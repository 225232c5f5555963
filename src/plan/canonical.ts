// A program takes its options in any order and by several names, so `git push -uf origin` must meet `git push --force *`.
// Commands and patterns are both brought to one form: the command's names and operands, then each name of each option,
// sorted, and last the text as it was written.
import { flatMap } from "../base/flat-map.ts";
import { DIVIDER, EDGE, PLAIN_STAR, plain, STAR, VALUE, WRITTEN } from "../pattern/alphabet.ts";
import { hasWildcard, type Shape, sequence, withWildcards } from "../pattern/pattern.ts";
import {
  currentRecord,
  everyReading,
  handsOnOptions,
  readInvocation,
  readWith,
  UNKNOWN_PROGRAM,
} from "../programs/_invocation.ts";
import { optionsOf } from "../programs/_options.ts";
import type { GivenOption, Invocation } from "../programs/_record.ts";
import { HOLE, joinWords, literalWord, type Word } from "../programs/_words.ts";
import type { Spelling } from "./parts.ts";
import { templateShape } from "./shell/spellings.ts";

interface Option {
  name: string;
  value?: Word;
}

interface Arranged {
  operands: Word[];
  options: Option[];
}

const byName = (a: Option, b: Option): number => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0);
const item = (name: string, value: string): string => EDGE + name + VALUE + value + EDGE;
const allNames = ({ names, values: [value] }: GivenOption): Option[] => names.map((name) => ({ name, value }));

const keyOf = ({ name, value }: Option): string => name + VALUE + (value?.template ?? "");
const withoutRepeats = (options: Option[]): Option[] =>
  options.length < 2 ? options : [...new Map(options.map((option) => [keyOf(option), option])).values()];

function impliedBy(invocation: Invocation): Option[] {
  const record = currentRecord(invocation);
  const implied = record.inspect?.(invocation).implies ?? [];
  return flatMap(implied, (name) => optionsOf(record).get(name)?.names ?? [name]).map((name) => ({ name }));
}

/** Words that are not the program's own options, such as a script's, may be someone's, and so are sorted out too. */
function restOf(invocation: Invocation): Arranged[] {
  const { operands, beforeDashes } = invocation;
  if (!handsOnOptions(invocation)) return [{ operands, options: beforeDashes === undefined ? [] : [{ name: "--" }] }];
  return everyReading((guess) => readWith(UNKNOWN_PROGRAM, operands, guess)).map((rest) => ({
    operands: rest.operands,
    options: flatMap(rest.options, allNames),
  }));
}

/** `program` is what to call it, if not by its record's name. */
function arrange(prefix: Word[], readings: Invocation[], program?: Word, more: Option[] = []): Arranged[] {
  return flatMap(readings, (invocation) => {
    const names = invocation.names.map(literalWord);
    const own = [...flatMap(invocation.options, allNames), ...impliedBy(invocation), ...more];
    return restOf(invocation).map(({ operands, options }) => {
      return {
        operands: [...prefix, ...(program ? names.with(0, program) : names), ...operands],
        options: withoutRepeats([...own, ...options]).sort(byName),
      };
    });
  });
}

const hasFolder = (program: Word | undefined): boolean => program?.text.includes("/") ?? false;

function arrangements({ prefix, words }: Spelling, readings: Invocation[]): Arranged[] {
  const [program] = words;
  if (!program || program.computed) return [];
  return [...arrange(prefix, readings), ...(hasFolder(program) ? arrange(prefix, readings, program) : [])];
}

export function canonicalTexts(spelling: Spelling, readings: Invocation[]): string[] {
  return arrangements(spelling, readings).map(({ operands, options }) => {
    const items = options.map(({ name, value }) => item(plain(name), plain(value?.text ?? "")));
    return plain(joinWords(operands)) + DIVIDER + items.join("") + WRITTEN + plain(spelling.text);
  });
}

/** Every canonical text that a command with computed words could have. */
export function canonicalTemplates(spelling: Spelling, readings: Invocation[]): Shape {
  const couldBeOption = ({ computed, template, splits }: Word): boolean =>
    splits || (computed && /^[-\0][-\w\0]*(=|$)/.test(template));
  const fill = (template: string): string => plain(template).replaceAll(HOLE, PLAIN_STAR);
  const [written = ""] = templateShape([...spelling.prefix, ...spelling.words]);
  const [first] = readings;
  const loose = [
    ...(first?.operands.slice(0, first.beforeDashes) ?? []),
    ...spelling.words.filter(({ splits, template }) => splits || template.startsWith("-")),
  ];
  const gap = loose.some(couldBeOption) ? STAR : "";
  return arrangements(spelling, readings).flatMap(({ operands, options }) => {
    const items = options.map(({ name, value }) => item(plain(name), fill(value?.template ?? "")));
    return sequence(templateShape(operands, couldBeOption), DIVIDER, ["", ...items, ""].join(gap), WRITTEN + written);
  });
}

export interface CanonicalPattern {
  /** Every name of every option that it has. */
  options: string[];
  /** With `isLenient`, an option that it gives no value may have any. */
  shape(isLenient: boolean): Shape;
}

/** `words` are the pattern's, without quotes. With a star among them, other options may stand anywhere. */
export function canonicalPattern(words: string[], operandShape: (written: string) => Shape): CanonicalPattern {
  const isWildOption = (word: string): boolean => /^-[^=]*[*?]/.test(word);
  const start = Math.max(
    0,
    words.findIndex((word) => !/^\w+\+?=/.test(word)),
  );
  const [prefix, command] = [
    words.slice(0, start),
    words.slice(start).filter((word, index) => index === 0 || !isWildOption(word)),
  ].map((list) => list.map(literalWord)) as [Word[], Word[]];
  const wildOptions = words
    .slice(start + 1)
    .filter(isWildOption)
    .map((word): Option => ({ name: word.split("=", 1)[0] ?? "" }));
  const [program] = command;
  const keepsProgram = hasFolder(program) || hasWildcard(program?.text ?? "");
  const arranged = arrange(
    prefix,
    everyReading((guess) => readInvocation(command, guess)),
    keepsProgram ? program : undefined,
    wildOptions,
  );
  const gap = words.some((word) => word.includes("*")) ? STAR : "";
  const wild = (text: string): string => withWildcards(plain(text), PLAIN_STAR);
  return {
    options: arranged[0]?.options.map(({ name }) => name) ?? [],
    shape: (isLenient) => [
      ...new Set(
        flatMap(arranged, ({ operands, options }) => {
          // A last star that an option took for its value still stands for any further arguments.
          const rest = words.at(-1) === "*" && operands.at(-1)?.text !== "*" ? " *" : "";
          const isFree = (value: Word | undefined): boolean => gap !== "" && (value ? value.text === "*" : isLenient);
          const items = options.map(({ name, value }) =>
            isFree(value) ? EDGE + wild(name) + VALUE : item(wild(name), wild(value?.text ?? "")),
          );
          return sequence(
            operandShape(joinWords(operands) + rest),
            DIVIDER,
            ["", ...items, ""].join(gap),
            WRITTEN + STAR,
          );
        }),
      ),
    ],
  };
}

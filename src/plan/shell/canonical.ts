// Programs take their options in any order, so `git push origin main --force` must meet `git push --force *`. Commands
// and patterns are both brought to one form: the operands in order, and then the options, sorted.
import { words as split } from "../../base/text.ts";
import { DIVIDER, EDGE, PLAIN_STAR, plain, STAR, VALUE } from "../../pattern/alphabet.ts";
import { type Shape, sequence, withWildcards } from "../../pattern/pattern.ts";
import type { Spelling } from "../parts.ts";
import { templateShape } from "./spellings.ts";
import { HOLE, joinWords, literalWord, type Word } from "./words.ts";

interface Arranged {
  operands: Word[];
  options: { name: string; value?: Word }[];
}

const MAX_GUESSES = 8;

const isOption = (word: Word | undefined): boolean => /^-+[^-*]/.test(word?.text ?? "");

function arrange({ prefix, words }: Spelling, takesValue: (index: number) => boolean): Arranged {
  const arranged: Arranged = { operands: [...prefix], options: [] };
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as Word;
    if (index === 0 || !isOption(word)) arranged.operands.push(word);
    else arranged.options.push({ name: word.template, value: takesValue(index) ? words[++index] : undefined });
  }
  arranged.options.sort((a, b) => (a.name < b.name ? -1 : 1));
  return arranged;
}

/** Which options take a value is not known, so it is tried with none, with each, and with all. */
function arrangements(spelling: Spelling): Arranged[] {
  const { words } = spelling;
  const hasNext = (index: number): boolean => words[index + 1] !== undefined && words[index + 1]?.text !== "*";
  const unsure = [...words.keys()].filter(
    (index) => isOption(words[index]) && hasNext(index) && !isOption(words[index + 1]),
  );
  const guesses = [[], ...unsure.slice(0, MAX_GUESSES).map((index) => [index]), ...(unsure.length > 1 ? [unsure] : [])];
  return guesses.map((valued) => new Set(valued)).map((valued) => arrange(spelling, (index) => valued.has(index)));
}

const item = (name: string, value: string): string => EDGE + name + VALUE + value + EDGE;

export function canonicalTexts(spelling: Spelling): string[] {
  if (!spelling.words.some(isOption)) return [];
  return arrangements(spelling).map(
    ({ operands, options }) =>
      plain(joinWords(operands)) +
      DIVIDER +
      options.map(({ name, value }) => item(plain(name), plain(value?.text ?? ""))).join(""),
  );
}

/** Every canonical text that a command with computed words could have. */
export function canonicalTemplates(spelling: Spelling): Shape {
  const couldBeOption = ({ template, splits }: Word): boolean => splits || /^[-\0][-\w\0]*(=|$)/.test(template);
  const gap = spelling.words.slice(1).some((word) => word.computed && couldBeOption(word)) ? STAR : "";
  const fill = (template: string): string => plain(template).replaceAll(HOLE, PLAIN_STAR);
  return arrangements(spelling).flatMap(({ operands, options }) => {
    const items = options.map(({ name, value }) => item(fill(name), fill(value?.template ?? "")));
    return sequence(templateShape(operands, couldBeOption), DIVIDER, ["", ...items, ""].join(gap));
  });
}

const spellingOf = (written: string): Spelling => ({
  prefix: [],
  words: split(written).map(literalWord),
  text: written,
});

export const optionsNamedIn = (written: string): string[] =>
  split(written)
    .slice(1)
    .map(literalWord)
    .filter(isOption)
    .map(({ text }) => text);

/** With a star for a word, a pattern lets other options stand anywhere. With `isLenient`, its own may have any value. */
export function canonicalShape(written: string, operandShape: (written: string) => Shape, isLenient: boolean): Shape {
  const gap = /\*( |$)/.test(written) ? STAR : "";
  const wild = (text: string): string => withWildcards(plain(text), PLAIN_STAR);
  return arrangements(spellingOf(written)).flatMap(({ operands, options }) => {
    const items = options.map(({ name, value }) =>
      !value && isLenient && gap ? EDGE + wild(name) + VALUE : item(wild(name), wild(value?.text ?? "")),
    );
    return sequence(operandShape(joinWords(operands)), DIVIDER, ["", ...items, ""].join(gap));
  });
}

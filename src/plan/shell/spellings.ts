// The ways to write one command that need no more than its words and its record.
import { flatMap } from "../../base/flat-map.ts";
import { PLAIN_STAR, plain } from "../../pattern/alphabet.ts";
import type { Shape } from "../../pattern/pattern.ts";
import { programName } from "../../programs/_catalogue.ts";
import { specOf } from "../../programs/_options.ts";
import type { GivenOption, Invocation } from "../../programs/_record.ts";
import { baseName, HOLE, joinWords, literalWord, type Word } from "../../programs/_words.ts";
import type { Spelling } from "../parts.ts";

const MAX_PREFIXES_APART = 8;
/** A private plane of Unicode, which no pattern spells by chance. */
const SEALED = 0xf0000;

export function spell(prefix: Word[], words: Word[]): Spelling {
  return { prefix, words, text: joinWords(prefix.length > 0 ? [...prefix, ...words] : words), readings: undefined };
}

/** As `spell`, but a space inside a prefix or the program cannot pass for the end of it: `DEBUG="1 npm test" rm x`. */
export function spellMain(prefix: Word[], words: Word[]): Spelling {
  const join = (word: Word): Word => ({ ...word, text: word.text.replaceAll(" ", "\u00a0"), pieces: undefined });
  return spell(prefix.map(join), words[0]?.text.includes(" ") ? words.with(0, join(words[0])) : words);
}

/** An expansion in characters of its own, which only a wildcard matches, or a pattern that has that very expansion. */
export const seal = (expansion: string): string =>
  expansion.replace(/[ -)+->@-~]/g, (one) => String.fromCodePoint(SEALED + one.charCodeAt(0)));

/** The text in which what is computed cannot supply an allow's words. */
export function sealedText({ prefix, words, text }: Spelling): string {
  if (!words.some(({ pieces }) => pieces)) return plain(text);
  const sealed = ({ pieces, text: whole }: Word): string =>
    pieces?.map((piece) => piece.text).join("") === whole
      ? pieces
          .map((piece) => (piece.type === "variable" || piece.type === "other" ? seal(piece.text) : piece.text))
          .join("")
      : whole;
  return plain([...prefix, ...words].map(sealed).join(" "));
}

/** The options that come before the first subcommand or operand, for a program that has such a place for them. */
export function leadingOptions(words: readonly Word[], { options, records: [program] }: Invocation): GivenOption[] {
  if (!words[1]?.text.startsWith("-") || (!program?.subcommands && !program?.neutralOptions)) return [];
  const written = new Set(flatMap(options, (option) => option.written));
  const end = words.findIndex((word, index) => index > 0 && !written.has(word));
  const leading = new Set(words.slice(1, end === -1 ? 1 : end));
  return options.filter((option) => option.written.every((word) => leading.has(word)));
}

export function without(words: readonly Word[], options: readonly GivenOption[]): Word[] {
  const written = new Set(flatMap(options, (option) => option.written));
  return words.filter((word) => !written.has(word));
}

/** Every combination of: without prefixes, by the program's plain name, without its leading options. */
export function respell(prefix: Word[], words: Word[], readings: readonly Invocation[]): Spelling[] {
  const [program] = words;
  if (!program) return [spell(prefix, words)];
  const names = new Set([baseName(program.text), program.computed ? program.text : programName(program.text)]);
  const programs = [program, ...[...names].filter((name) => name !== program.text).map(literalWord)];
  const leading = readings.map((reading) => leadingOptions(words, reading)).filter(({ length }) => length > 0);
  if (prefix.length + leading.length === 0 && programs.length === 1) return [spell(prefix, words)];
  const rests = [words, ...leading.map((options) => without(words, options))].map((kept) => kept.slice(1));
  const apart = prefix.length > 1 && prefix.length <= MAX_PREFIXES_APART ? prefix.map((word) => [word]) : [];
  const prefixes = prefix.length > 0 ? [prefix, ...apart, []] : [prefix];
  return flatMap(prefixes, (kept) => flatMap(programs, (name) => rests.map((rest) => spell(kept, [name, ...rest]))));
}

/** `kubectl -n web get pods` is `kubectl get pods -n web`, and `git -C api status` is `cd api`, then `git status`. */
export function equivalentOf(
  { prefix, words }: Spelling,
  invocation: Invocation,
  staysHere: (folder: Word) => boolean,
): Spelling[] | undefined {
  const isPowerless = (option: GivenOption): boolean => {
    const { isNeutral, changesDirectory } = specOf(option) ?? {};
    return (
      Boolean(isNeutral ?? changesDirectory) &&
      option.operandsBefore === 0 &&
      !option.written.some(({ splits }) => splits)
    );
  };
  if (!invocation.options.some(isPowerless)) return undefined;
  // In a cluster such as `-rf`, an option cannot move without the others.
  const shared = new Set(invocation.options.filter((option) => !isPowerless(option)).flatMap(({ written }) => written));
  const movable = invocation.options.filter(
    (option) => isPowerless(option) && !option.written.some((word) => shared.has(word)),
  );
  if (movable.length === 0) return undefined;
  const changesDirectory = (option: GivenOption): boolean => specOf(option)?.changesDirectory === true;
  const folders = movable
    .filter(changesDirectory)
    .flatMap(({ values }) => values)
    .filter((folder) => !staysHere(folder));
  const moved = new Set(movable.filter((option) => !changesDirectory(option)).flatMap(({ written }) => written));
  return [
    ...folders.map((folder) => spell([], [literalWord("cd"), folder])),
    spell(prefix, [...without(words, movable), ...moved]),
  ];
}

/** Every text that the words could become: with all of them, and without those that may expand to nothing at all. */
export function templateShape(
  words: readonly Word[],
  mayVanish = (word: Word): boolean => word.splits && word.template === HOLE,
): Shape {
  const present = words.filter((word, index) => index === 0 || !word.computed || !mayVanish(word));
  return (present.length < words.length ? [words, present] : [words]).map((kept) =>
    plain(kept.map((word) => word.template).join(" ")).replace(/\0+/g, PLAIN_STAR),
  );
}

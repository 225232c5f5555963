import { lookUp } from "../../base/json.ts";
import { PLAIN_STAR, plain } from "../../pattern/alphabet.ts";
import type { Shape } from "../../pattern/pattern.ts";
import type { Spelling } from "../parts.ts";
import { GLOBAL_OPTIONS, type GlobalOptions } from "./programs.ts";
import { baseName, HOLE, joinWords, literalWord, type Word } from "./words.ts";

const MAX_SUBCOMMAND_GUESSES = 16;

export function spell(prefix: Word[], words: Word[]): Spelling {
  return { prefix, words, text: joinWords(prefix.length > 0 ? [...prefix, ...words] : words) };
}

/** As `spell`, but a space inside a prefix or the program cannot pass for the end of it: `DEBUG="1 npm test" rm x`. */
export function spellMain(prefix: Word[], words: Word[]): Spelling {
  const seal = (word: Word): Word => ({ ...word, text: word.text.replaceAll(" ", "\u00a0") });
  return spell(prefix.map(seal), words[0]?.text.includes(" ") ? words.with(0, seal(words[0])) : words);
}

export const globalOptionsOf = (words: readonly Word[]): GlobalOptions | undefined =>
  lookUp(GLOBAL_OPTIONS, baseName(words[0]?.text ?? ""));

/** The indexes at which a global option, and at which the subcommand, may stand. */
export function findGlobalOptions(words: readonly Word[]): { options: number[]; subcommands: number[] } {
  const table = globalOptionsOf(words);
  const found = { options: [] as number[], subcommands: [] as number[] };
  const reachable = new Set(table ? [1] : []);
  for (const index of reachable) {
    const text = words[index]?.text;
    if (!table || !text?.startsWith("-")) {
      found.subcommands.push(index);
      continue;
    }
    found.options.push(index);
    if (!table.valued.has(text)) reachable.add(index + 1);
    if (!table.flags.has(text) && !text.includes("=")) reachable.add(index + 2);
  }
  return found;
}

export function withoutDroppedOptions(words: Word[]): Word[] {
  const dropped = globalOptionsOf(words)?.dropped;
  if (!dropped) return words;
  const options = new Set(findGlobalOptions(words).options);
  return words.filter((word, index) => !(options.has(index) && dropped.has(word.text)));
}

/** Every combination of: without prefixes, without the program's directory, without its global options. */
export function respell(prefix: Word[], words: Word[]): Spelling[] {
  const [program] = words;
  if (!program) return [spell(prefix, words)];
  const programs = program.text.includes("/") ? [program, literalWord(baseName(program.text))] : [program];
  const starts = new Set([1, ...findGlobalOptions(words).subcommands.slice(-MAX_SUBCOMMAND_GUESSES)]);
  const prefixes =
    prefix.length > 1 && prefix.length <= 8
      ? [prefix, ...prefix.map((word) => [word]), []]
      : prefix.length > 0
        ? [prefix, []]
        : [prefix];
  return prefixes.flatMap((kept) =>
    programs.flatMap((name) => [...starts].map((start) => spell(kept, [name, ...words.slice(start)]))),
  );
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

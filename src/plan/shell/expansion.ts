// What a command's words become, as far as the line and the disk say: braces, known variables and globs.

import { expandBraces } from "../../base/braces.ts";
import { flatMap } from "../../base/flat-map.ts";
import { anchor, isRelative } from "../../model/place.ts";
import { ONE, plain, STAR } from "../../pattern/alphabet.ts";
import { spend } from "../../pattern/budget.ts";
import { HOLE, literalWord, type Piece, type Word } from "../../programs/_words.ts";
import type { Site } from "../context.ts";
import { filesMatching } from "../glob-walk.ts";
import { allowForMatches, COSTS, type LineBudget } from "./budget.ts";

export const MAX_BRACE_NAMES = 256;
const MAX_COMBINATIONS = 1000;
const MAX_MATCHES = 5000;
const WILDCARD = new RegExp(`[${STAR}${ONE}]`, "g");

/** Text whose wildcards are written as `alphabet.ts` does, so that a quoted star is none. */
export type Value = string;

export interface Surroundings {
  /** Every value that a variable can have here, if that is known. */
  valuesOf(name: string): readonly Value[] | undefined;
  /** The folder that a substitution prints, if that is known. */
  folderOf(text: string): string | undefined;
  /** Every directory that the shell can be in, if that is known. */
  directories?: readonly string[];
  /** Absent where globs cannot be followed. */
  site?: Site;
  budget: LineBudget;
}

const hasWildcard = (value: Value): boolean => value.includes(STAR) || value.includes(ONE);
const asGlob = (text: string): Value =>
  plain(text)
    .replace(/\[[^\]]+\]|\?/g, ONE)
    .replaceAll("*", STAR);

function choicesFor(
  piece: Piece,
  next: Piece | undefined,
  values: ReadonlyMap<string, Value>,
  { folderOf }: Surroundings,
): Value[] | undefined {
  if (piece.type === "text") return [plain(piece.text)];
  if (piece.type === "glob") return [asGlob(piece.text)];
  if (piece.type === "braces")
    return /["'\\$`]/.test(piece.text) ? undefined : expandBraces(piece.text, MAX_BRACE_NAMES)?.map(asGlob);
  const folder = piece.type === "other" ? folderOf(piece.text) : undefined;
  if (folder !== undefined && !/[\s*?[]/.test(folder)) return [plain(folder)];
  const value = piece.type === "variable" ? values.get(piece.name) : undefined;
  // Unquoted, bash splits and globs a value and zsh does not. To zsh, `$f:h` is the folder of `$f`.
  const differs =
    piece.type !== "variable" ||
    (!piece.isQuoted && /[\s*?[]/.test(value ?? "")) ||
    (!piece.text.endsWith("}") && /^:[a-zA-Z&]/.test(next?.text ?? ""));
  return value === undefined || differs ? undefined : [value];
}

/** A word with its braces and variables filled in. Nothing, if part of it stays unknown. */
function valuesOfWord(
  { pieces, text, computed }: Word,
  values: ReadonlyMap<string, Value>,
  surroundings: Surroundings,
): Value[] | undefined {
  const { budget } = surroundings;
  spend(budget, COSTS.word);
  if (!pieces) return computed ? undefined : [plain(text)];
  let starts = [""];
  for (const [index, piece] of pieces.entries()) {
    const ends = choicesFor(piece, pieces[index + 1], values, surroundings);
    if (!ends || starts.length * ends.length > MAX_BRACE_NAMES) return undefined;
    starts = flatMap(starts, (start) => ends.map((end) => start + end));
    spend(budget, starts.length * (COSTS.word + (starts[0]?.length ?? 0)));
  }
  const isQuoted = pieces.some((piece) => piece.type === "text" || (piece.type === "variable" && piece.isQuoted));
  return starts.filter((value) => value !== "" || isQuoted);
}

/** The names that a glob matches, as values. Nothing, if there is no disk to say; `too many` past a limit. */
function matchesOf(value: Value, { directories, site, budget }: Surroundings): Value[] | "too many" | undefined {
  if (!hasWildcard(value)) return [value];
  if (!site) return "too many";
  const glob = value.startsWith("~/")
    ? site.home + value.slice(1)
    : site.flavour === "windows" && !isRelative(value, site)
      ? anchor(value, site)
      : value;
  const bases = glob.startsWith("/") ? ["/"] : directories;
  const { access } = site;
  const found = access && bases?.map((base) => filesMatching(glob, base, access));
  if (!found || found.includes("unknown")) return undefined;
  const paths = found.flat();
  if (found.includes("too many") || paths.length > MAX_MATCHES) return "too many";
  allowForMatches(budget, paths.length);
  return [...new Set(paths)].map(plain);
}

function wordsOfValue(value: Value, written: Word, surroundings: Surroundings): Word[] {
  const matched = matchesOf(value, surroundings);
  if (matched === "too many") return [written];
  const text = value.replaceAll(STAR, "*").replaceAll(ONE, "?");
  if (matched) return matched.length > 0 ? matched.map(literalWord) : [{ ...literalWord(text), matchesNothing: true }];
  // That a file's name looks like an option is for the disk to show.
  const template = value.replace(WILDCARD, HOLE).replace(/^\0/, "./\0");
  return [{ text, template, path: text, computed: true, splits: false, sources: [], isGlob: true }];
}

/** Each way to give a value to the known variables that the words use. */
function combinationsFor(words: readonly Word[], { valuesOf }: Surroundings): Map<string, Value>[] {
  const names = new Set(
    flatMap(words, ({ pieces = [] }) => flatMap(pieces, (piece) => (piece.type === "variable" ? piece.name : []))),
  );
  let combinations = [new Map<string, Value>()];
  for (const name of names) {
    const values = valuesOf(name);
    if (!values?.length || combinations.length * values.length > MAX_COMBINATIONS) continue;
    combinations = flatMap(combinations, (known) => values.map((value) => new Map(known).set(name, value)));
  }
  return combinations;
}

/** Each list of words that the command could be given. Those in `kept`, and those that stay unknown, are as they were. */
export function expandWords(words: Word[], around: () => Surroundings, kept?: ReadonlySet<Word>): Word[][] {
  if (!words.some(({ computed }) => computed)) return [words];
  const surroundings = around();
  const combinations = combinationsFor(words, surroundings);
  spend(surroundings.budget, combinations.length * words.length * COSTS.word);
  return combinations.map((values) =>
    flatMap(words, (word) => {
      if (word.standsFor) return { ...word, template: `./${HOLE}`, splits: false };
      const filled = word.pieces && !kept?.has(word) ? valuesOfWord(word, values, surroundings) : undefined;
      return filled?.flatMap((value) => wordsOfValue(value, word, surroundings)) ?? word;
    }),
  );
}

/** Every value that an assignment or a `for` list can give its variable. */
export function valuesAssigned(words: readonly Word[], surroundings: Surroundings): Value[] | undefined {
  const filled = combinationsFor(words, surroundings).flatMap((values) =>
    flatMap(words, (word) => valuesOfWord(word, values, surroundings) ?? [undefined]),
  );
  const found = flatMap(filled, (value) => {
    const matched = value === undefined ? "too many" : matchesOf(value, surroundings);
    return matched === "too many" ? [undefined] : matched?.length ? matched : [value];
  });
  return found.length <= MAX_COMBINATIONS && found.every((value) => value !== undefined)
    ? [...new Set(found)]
    : undefined;
}

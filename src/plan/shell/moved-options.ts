// Programs take their options in any order, so `git push origin main --force` must meet `git push --force *`.

import { compilePattern, couldMatch, hasWildcard, matches, type Pattern } from "../../pattern/pattern.ts";
import type { Spelling } from "../parts.ts";
import { spell } from "./spellings.ts";
import { literalWord, type Word } from "./words.ts";

interface NamedOption {
  option: Pattern;
  /** The words after it in the pattern, which may be its value. */
  followers: Pattern[];
  /** Its place among the pattern's words; none where a star comes before it, and it goes last. */
  index?: number;
}

const optionsByPattern = new WeakMap<Pattern, NamedOption[]>();

const isOption = (word: string): boolean => /^-+[^-*]/.test(word);

function namedOptions(pattern: Pattern): NamedOption[] {
  const known = optionsByPattern.get(pattern);
  if (known) return known;
  const words = pattern.text.split(" ");
  const firstStar = words.findIndex((word) => word.includes("*") && !isOption(word));
  const options = words.flatMap((word, index): NamedOption[] => {
    if (index === 0 || !isOption(word)) return [];
    const next = words[index + 1];
    const followers = next === undefined || next === "*" || isOption(next) ? [] : [compilePattern(next)];
    return [
      { option: compilePattern(word), followers, index: firstStar !== -1 && firstStar < index ? undefined : index },
    ];
  });
  optionsByPattern.set(pattern, options);
  return options;
}

export const namesOptions = (pattern: Pattern): boolean => namedOptions(pattern).length > 0;

function move(
  { prefix, words }: Spelling,
  options: NamedOption[],
  withValues: boolean,
  computed: boolean,
): Spelling | undefined {
  const rest = [...words];
  const taken: { run: Word[]; index?: number }[] = [];
  for (const { option, followers, index } of options) {
    const at = rest.findIndex((word, position) => position > 0 && matches(option, word.text));
    if (at !== -1) {
      const hasValue = withValues && followers.some((value) => matches(value, rest[at + 1]?.text ?? "\0"));
      taken.push({ run: rest.splice(at, hasValue ? 2 : 1), index });
    } else if (
      computed &&
      rest.some((word, position) => position > 0 && word.computed && couldMatch(option, word.template))
    ) {
      const value = withValues ? followers.filter(({ text }) => !hasWildcard(text)) : [];
      taken.push({ run: [option, ...value].map(({ text }) => literalWord(text)), index });
    } else {
      return undefined;
    }
  }
  for (const { run, index } of taken) rest.splice(index === undefined ? rest.length : index - prefix.length, 0, ...run);
  return spell(prefix, rest);
}

/** The spelling with the pattern's options moved to where it names them. With `computed`, a hole may be one. */
export function withOptionsMoved(spelling: Spelling, pattern: Pattern, computed = false): Spelling[] {
  const options = namedOptions(pattern);
  if (options.length === 0 || !spelling.text.startsWith(pattern.text.split(/[ *?]/, 1)[0] ?? "")) return [];
  const variants = options.some(({ followers }) => followers.length > 0) ? [false, true] : [false];
  return variants.flatMap((withValues) => move(spelling, options, withValues, computed) ?? []);
}

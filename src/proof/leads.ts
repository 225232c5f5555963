// A command's lead is its program and the plain words after it: `git push` in `git push origin --force`. No other
// spelling changes a lead, so two rules whose leads differ can never be about the same command.
import { lookUp } from "../base/json.ts";
import { words } from "../base/text.ts";
import { runsOthers } from "../plan/shell/inner.ts";
import { ALWAYS_FREE, TESTS, WRAPPERS } from "../plan/shell/programs.ts";
import { baseName } from "../plan/shell/words.ts";
import type { Entry } from "../policy/rulebook.ts";

/** Text that is a wildcard in a pattern, or that may be computed in a command. */
const UNSURE = /[*?$`{[~<>(]/;
const isAssignment = (word: string): boolean => /^\w+\+?=/.test(word);

/** Empty where the rule could be about any command. */
export function leadOf(entry: Entry | undefined): string[] {
  const all = words(entry?.pattern.text ?? "*");
  const [program = "*", ...rest] = all.slice(
    Math.max(
      0,
      all.findIndex((word) => !isAssignment(word)),
    ),
  );
  const name = baseName(program);
  if (isAssignment(program) || /[*?]/.test(program) || lookUp(WRAPPERS, name)?.harmless) return [];
  // In another spelling, a prefix's value may hold spaces and so stand for the words after it.
  if (all[0] !== program && entry?.rule.verdict !== "allow") return [];
  const end = rest.findIndex((word) => word.startsWith("-") || UNSURE.test(word));
  return [name, ...(end === -1 ? rest : rest.slice(0, end))];
}

export function couldMeet(a: Entry | undefined, b: Entry | undefined): boolean {
  const other = leadOf(b);
  return leadOf(a).every((word, index) => index >= other.length || other[index] === word);
}

export function couldRunOthers(entry: Entry | undefined): boolean {
  const [program] = leadOf(entry);
  return program === undefined || runsOthers(program);
}

/** Whether a command under this rule could escape the catch-all: by being free, or named by a wrapper's rule. */
export function couldSkipCatchAll(entry: Entry, others: readonly Entry[]): boolean {
  const [program] = leadOf(entry);
  if (program === undefined || ALWAYS_FREE.has(program) || TESTS.has(program) || program === "set" || program === "cd")
    return true;
  return others.some(
    (other) =>
      other.rule.verdict === "allow" &&
      couldRunOthers(other) &&
      words(other.rule.pattern)
        .slice(1)
        .some((word) => baseName(word).startsWith(program)),
  );
}

// Translations that several agents' rules need.
import { categoryNamed } from "../model/categories.ts";
import { isWithin } from "../model/place.ts";
import type { Verdict } from "../model/verdict.ts";
import { foreignKeyProblem, keyProblem } from "../policy/misspellings.ts";
import { RESERVED_KEYS } from "../policy/rules.ts";
import { leftOut, type NativeRule, type Translation, targetsOf } from "./rule-reader.ts";

/** The categories of the tools that open or find files. */
export const LOOKING_KEYS = ["read", "list", "glob", "grep"];
/** The categories that guard a path against those tools, the editing ones, and every known command. */
export const FILE_KEYS = [...LOOKING_KEYS, "edit", "delete_file"];

/** A pattern has no escapes, so these cannot be written as themselves. */
const UNWRITABLE = /[*?'"\\`$]|[^\S ]/g;

export const builtIn = (
  file: string,
  written: string,
  verdict: Verdict,
  keys: string[],
  patterns?: string[],
): NativeRule => ({
  origin: { file, written },
  verdict,
  targets: targetsOf(keys, patterns),
});

/** Commands that start with exactly these words. */
export function commandsStartingWith(words: readonly string[], verdict: Verdict): Translation {
  const patterns = words.map((word) => word.replace(UNWRITABLE, "?").replace(/^$|^ +| +$| {2,}/g, "*"));
  const targets = targetsOf(["bash"], [`${patterns.join(" ")} *`]);
  const awkward = words.find((word, index) => word !== patterns[index] || /[? ]/.test(word));
  if (awkward === undefined) return { targets };
  const inexact = `no pattern matches the word ${JSON.stringify(awkward)} alone`;
  return verdict === "allow" ? leftOut(inexact) : { targets, inexact };
}

/** A tool that has no category is judged under its own name, unless that name means something else in a policy. */
export function toolNamed(name: string, verdict: Verdict, patterns?: string[]): Translation {
  const isTaken =
    categoryNamed(name) || RESERVED_KEYS.has(name) || foreignKeyProblem(name, "category") || keyProblem(name);
  if (name !== "" && !isTaken) return { targets: targetsOf([name], patterns) };
  const inexact = `"${name}" is none of the agent's own tools`;
  return verdict === "allow" || name === ""
    ? leftOut(inexact)
    : { targets: targetsOf([`${name}*`], patterns), inexact };
}

/** The arguments of a tool that has no category, where one of them has this text. */
export const argumentPattern = (name: string, value: string): string => `*"${name}":${JSON.stringify(value)}*`;

/** An absolute path as a pattern, from `~` where it can be, so that it holds for other people too. */
export function fromHome(path: string, home: string): string {
  const slashed = path.replaceAll("\\", "/");
  return home !== "/" && isWithin(slashed, home.replaceAll("\\", "/")) ? `~${slashed.slice(home.length)}` : slashed;
}

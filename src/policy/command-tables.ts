// The ways in which `bash` rules bear on a command besides its own last match.
import { lookUp } from "../base/json.ts";
import { words } from "../base/text.ts";
import { isStricter } from "../model/verdict.ts";
import { DIVIDER, plain, STAR } from "../pattern/alphabet.ts";
import { indexByStart } from "../pattern/index-by-start.ts";
import { hasWildcard, overlap, sequence } from "../pattern/pattern.ts";
import { canonicalShape, optionsNamedIn } from "../plan/shell/canonical.ts";
import { runsOthers } from "../plan/shell/inner.ts";
import { holdsOperator, spaceOperators } from "../plan/shell/operators.ts";
import { RISKY_OPTIONS } from "../plan/shell/programs.ts";
import { baseName } from "../plan/shell/words.ts";
import { categoryRows, commandShape, NO_OBJECTION, NO_RULE, objecting, rowOf, type Source } from "./rows.ts";
import { isExplicit, type Rule } from "./rules.ts";
import { reaching } from "./selection.ts";
import type { List, Row } from "./table.ts";

export const bashRows = (source: Source): Row[] => categoryRows({ ...source, kind: "execute" }, "bash");

export function operatorRows({ rules }: Source): Row[] {
  const strict = reaching(rules, "bash").filter(
    ({ verdict, pattern }) => verdict !== "allow" && holdsOperator(pattern),
  );
  return [
    NO_OBJECTION,
    ...strict.map((rule) => rowOf(rule, "operators", () => commandShape(spaceOperators(rule.pattern)))),
  ];
}

/**
 * A list for each ask or deny that names an option, over commands in canonical form. A later rule is an exception to it
 * only if it names those options too, or matches the line as this rule spells it. So a deny of `git push --force *`
 * holds for `git push origin --force`, even with `git push origin *` allowed after it.
 */
export function optionLists(source: Source): List[] {
  const rows = bashRows(source);
  const near = indexByStart(rows.map(({ pattern }) => pattern));
  const canonicalRow = (rule: Rule): Row =>
    rowOf(rule, "canonical", () => canonicalShape(rule.pattern, commandShape, rule.verdict !== "allow"));
  const lastCatchAll = rows.findLastIndex(({ rule }) => !rule || !isExplicit(rule));
  const lists = rows.flatMap(({ rule, pattern, verdict }, index): List[] => {
    const named = rule && index > lastCatchAll && verdict !== "allow" ? optionsNamedIn(rule.pattern) : [];
    if (!rule || named.length === 0) return [];
    const own = canonicalRow(rule);
    const exceptions = near(own.pattern)
      .flatMap((at) => (at > index ? (rows[at] ?? []) : []))
      .filter((later) => isStricter(verdict, later.verdict))
      .flatMap(({ rule: later, pattern: written }) => {
        const namesAll = later && named.every((option) => optionsNamedIn(later.pattern).includes(option));
        return later && (namesAll || overlap(pattern, written)) ? [canonicalRow(later)] : [];
      });
    return [{ id: own.pattern.key, rows: [NO_OBJECTION, own, ...objecting(exceptions, () => false).slice(1)] }];
  });
  return [{ id: "", rows: [NO_OBJECTION] }, ...lists];
}

/** Texts are a command and a word. They are allowed if the command's last match is an allow that names the word. */
function namingRows(rows: Row[], unnamed: Row, wordsNamed: (program: string, rest: string[]) => string[]): Row[] {
  const naming = rows.flatMap(({ rule }) => {
    if (!rule || !isExplicit(rule)) return [unnamed];
    const hiding = rowOf(rule, "any word", () => sequence(commandShape(rule.pattern), DIVIDER, STAR));
    const [program = "", ...rest] = words(rule.pattern.replace(/^(\w+\+?=\S* +)+/, ""));
    const named = rule.verdict === "allow" ? wordsNamed(program, rest) : [];
    const allowing = named.map((word) =>
      rowOf(rule, `word ${word}`, () => sequence(commandShape(rule.pattern), DIVIDER, plain(word))),
    );
    return [{ ...unnamed, pattern: hiding.pattern }, ...allowing];
  });
  return [unnamed, ...naming];
}

const mayRunOthers = (program: string): boolean => hasWildcard(program) || runsOthers(baseName(program));

export function innerProgramRows(source: Source): Row[] {
  const rows = bashRows(source);
  const catchAll = rows.findLast(({ rule }) => !rule || !isExplicit(rule));
  // So that a later file cannot get round an earlier one's catch-all deny by naming a program.
  const unnamed = catchAll?.verdict === "deny" ? catchAll : NO_RULE;
  return namingRows(rows, unnamed, (program, rest) =>
    mayRunOthers(program) ? rest.filter((word) => !hasWildcard(word)) : [],
  );
}

export function riskyOptionRows(source: Source): Row[] {
  return namingRows(bashRows(source), NO_RULE, (program, rest) => {
    const risky = mayRunOthers(program)
      ? Object.values(RISKY_OPTIONS).flat()
      : (lookUp(RISKY_OPTIONS, baseName(program)) ?? []);
    return risky.filter((option) => rest.some((word) => word.split("=", 1)[0] === option));
  });
}

// The ways in which `bash` rules bear on a command besides its own last match.

import { remembered } from "../base/bounded.ts";
import { words } from "../base/text.ts";
import { isCommandClass } from "../model/classes.ts";
import { isStricter, RANK } from "../model/verdict.ts";
import { DIVIDER, plain, STAR, WRITTEN } from "../pattern/alphabet.ts";
import { indexByStart } from "../pattern/index-by-start.ts";
import { ANYTHING, hasWildcard, overlap, sequence } from "../pattern/pattern.ts";
import { type CanonicalPattern, canonicalPattern } from "../plan/canonical.ts";
import { wrapsOthers } from "../plan/shell/inner.ts";
import { holdsOperator, spaceOperators } from "../plan/shell/operators.ts";
import { PROGRAMS, programName, recordOf } from "../programs/_catalogue.ts";
import { commandShape, patternWords, wordsShape } from "./command-patterns.ts";
import { categoryRows, NO_OBJECTION, NO_RULE, NOTHING, rowOf, type Source } from "./rows.ts";
import { isExplicit, type Rule, rankOf } from "./rules.ts";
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

const canonicalPatterns = new WeakMap<Rule, CanonicalPattern>();

const canonicalOf = (rule: Rule): CanonicalPattern =>
  remembered(canonicalPatterns, rule, () => canonicalPattern(patternWords(rule.pattern), wordsShape));

const canonicalRow = (rule: Rule): Row =>
  rowOf(rule, "canonical", () => canonicalOf(rule).shape(rule.verdict !== "allow"));

/** It holds in canonical form, and wherever it matches the command as written. */
function exceptionRow(rule: Rule): Row {
  const shape = () => [...canonicalOf(rule).shape(false), ...sequence(STAR + WRITTEN, commandShape(rule.pattern))];
  return { pattern: rowOf(rule, "exception", shape).pattern, rank: RANK.allow };
}

/**
 * A list for each explicit ask or deny, over commands in canonical form, with the later rules that are exceptions to it.
 * A rule is one if it matches the command as this rule spells it, or has all of this rule's options. So a deny of
 * `git push --force *` holds for `git push origin --force`, even with `git push origin *` allowed after it.
 */
export function spellingLists(source: Source): List[] {
  const all = bashRows(source);
  const live = all.slice(all.findLastIndex(({ pattern }) => pattern === ANYTHING) + 1);
  const rows = live.flatMap(({ rule, pattern }) => (rule && !isCommandClass(rule.pattern) ? [{ rule, pattern }] : []));
  const strict = [...rows.entries()].filter(([, { rule }]) => rule.verdict !== "allow" && !holdsOperator(rule.pattern));
  const first = strict[0]?.[0] ?? rows.length;
  const candidates = rows.map((row, index) => (index > first && row.rule.verdict !== "deny" ? row : undefined));
  const [nearWritten, nearCanonical] = [
    indexByStart(candidates.map((row) => row?.pattern ?? NOTHING)),
    indexByStart(candidates.map((row) => (row ? canonicalRow(row.rule).pattern : NOTHING))),
  ];
  const lists = strict.map(([index, { rule, pattern }]): List => {
    const own = canonicalRow(rule);
    const isException = (later: (typeof rows)[number]): boolean => {
      if (!isStricter(rule.verdict, later.rule.verdict)) return false;
      const hasItsOptions = canonicalOf(rule).options.every((option) =>
        canonicalOf(later.rule).options.includes(option),
      );
      return (
        overlap(pattern, later.pattern) || (hasItsOptions && overlap(own.pattern, canonicalRow(later.rule).pattern))
      );
    };
    const near = [...new Set([...nearWritten(pattern), ...nearCanonical(own.pattern)])].filter((at) => at > index);
    const exceptions = near.flatMap((at) => rows[at] ?? []).filter(isException);
    return { id: own.pattern.key, rows: [NO_OBJECTION, own, ...exceptions.map((later) => exceptionRow(later.rule))] };
  });
  return [{ id: "", rows: [NO_OBJECTION] }, ...lists];
}

/** Texts are a command and a word. They are allowed if the command's last match is an allow that names the word, and likewise for a pass. */
function namingRows(rows: Row[], unnamed: Row, wordsNamed: (program: string, rest: string[]) => string[]): Row[] {
  const naming = rows.flatMap(({ rule }) => {
    if (!rule || !isExplicit(rule)) return [unnamed];
    if (isCommandClass(rule.pattern)) return [];
    const hiding = rowOf(rule, "any word", () => sequence(commandShape(rule.pattern), DIVIDER, STAR));
    const [program = "", ...rest] = words(rule.pattern.replace(/^(\w+\+?=\S* +)+/, ""));
    const named = rankOf(rule) <= RANK.pass ? wordsNamed(program, rest) : [];
    const allowing = named.map((word) =>
      rowOf(rule, `word ${word}`, () => sequence(commandShape(rule.pattern), DIVIDER, plain(word))),
    );
    return [{ ...unnamed, pattern: hiding.pattern }, ...allowing];
  });
  return [unnamed, ...naming];
}

const mayRunOthers = (program: string): boolean => hasWildcard(program) || wrapsOthers(programName(program));

export function innerProgramRows(source: Source): Row[] {
  const rows = bashRows(source);
  const catchAll = rows.findLast(({ rule }) => !rule || !isExplicit(rule));
  // So that a later file cannot get round an earlier one's catch-all deny by naming a program.
  const unnamed = catchAll?.rank === RANK.deny ? catchAll : NO_RULE;
  return namingRows(rows, unnamed, (program, rest) =>
    mayRunOthers(program) ? rest.filter((word) => !hasWildcard(word)) : [],
  );
}

export function riskyOptionRows(source: Source): Row[] {
  return namingRows(bashRows(source), NO_RULE, (program, rest) => {
    const records = mayRunOthers(program) ? Object.values(PROGRAMS) : [recordOf(programName(program))?.record];
    const risky = records
      .flatMap((record) => words(record?.riskyOptions ?? ""))
      .map((option) => option.replace(/[=?]$/, ""));
    return risky.filter((option) => rest.some((word) => word.split("=", 1)[0] === option));
  });
}

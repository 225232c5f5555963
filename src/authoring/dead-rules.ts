// A rule is dead if it is never the last match in its category, and deleting it changes no table.

import type { Place } from "../model/place.ts";
import { isStricter, verdictOf } from "../model/verdict.ts";
import { type Budget, spend } from "../pattern/budget.ts";
import { indexByStart } from "../pattern/index-by-start.ts";
import { pathsIn } from "../pattern/paths.ts";
import { compile, overlap, type Pattern } from "../pattern/pattern.ts";
import { anyBetween } from "../pattern/search.ts";
import type { TableChoice } from "../plan/check.ts";
import { NO_OBJECTION } from "../policy/rows.ts";
import { type Policy, type Rule, replaceRule, rulesOf } from "../policy/rules.ts";
import { type Row, rowsDeciding, type Table, tableOfLists } from "../policy/table.ts";
import { compileTables, TABLES } from "../policy/tables.ts";
import { looserRegions } from "../proof/compare.ts";
import { givesVerdicts, tablesToCompare } from "../proof/versions.ts";

export interface DeadRule {
  rule: Rule;
  /** The rules that leave it nothing. Empty if it matches nothing to begin with. */
  shadows: Rule[];
}

const isOwnTable = (table: TableChoice): boolean => givesVerdicts(table) || TABLES[table.name].texts === "title";

/** Paths are tried in one ordinary place: that a deny of `~/.ssh/*` would count with `~` open does not save it. */
const textsIn = (place: Place, { name }: TableChoice): Pattern[] =>
  TABLES[name].texts === "path" ? [compile(pathsIn(place))] : [];

/** The base's rules that keep every text of a row stricter, if they do. */
function heldBy(base: Table, row: Row, within: Pattern[], budget: Budget): Rule[] | undefined {
  const isHeld = ({ rank }: Row): boolean => isStricter(verdictOf(rank), verdictOf(row.rank));
  const holding = [...rowsDeciding(base, row.pattern, isHeld, budget)];
  const [first] = holding;
  if (!first) return undefined;
  const strict: Table = tableOfLists([{ id: "alone", rows: [NO_OBJECTION, { ...row, rank: first.rank }] }], base.never);
  const escaping = [...looserRegions(strict, base, () => true, budget)];
  const isFree = escaping.some(({ must, mustNot }) => anyBetween([...must, ...within], mustNot, budget));
  return isFree ? undefined : holding.flatMap(({ rule }) => rule ?? []);
}

/** For each rule with a row in the table: the rules that shadow it there, or nothing if it decides some text. */
function* shadowsIn(
  table: Table,
  within: Pattern[],
  isOpen: (rule: Rule) => boolean,
  budget: Budget,
): Generator<[Rule, Rule[] | undefined]> {
  const rows = table.lists.at(-1)?.rows ?? [];
  const base = tableOfLists(table.lists.slice(0, -1), table.never);
  const near = indexByStart(rows.map(({ pattern }) => pattern));
  const leaves = (row: Row, others: Row[]): boolean =>
    anyBetween([row.pattern, ...within], [...others.map(({ pattern }) => pattern), ...table.never], budget);
  for (const [place, row] of rows.entries()) {
    if (!row.rule || !isOpen(row.rule)) continue;
    const candidates = near(row.pattern).flatMap((at) => (at > place ? (rows[at] ?? []) : []));
    spend(budget, candidates.length);
    const later = candidates.filter(({ pattern }) => overlap(pattern, row.pattern));
    if (leaves(row, later)) {
      yield [row.rule, heldBy(base, row, within, budget)];
      continue;
    }
    const meeting = later.filter(({ pattern }) => anyBetween([row.pattern, pattern, ...within], table.never, budget));
    const alone = meeting.findLast((other) => !leaves(row, [other]));
    yield [row.rule, (alone ? [alone] : meeting).flatMap(({ rule }) => rule ?? [])];
  }
}

/** Whether some table would say something else without the rule. */
function hasOtherEffect(policy: Policy, rule: Rule, place: Place, choices: TableChoice[], budget: Budget): boolean {
  const [kept, deleted] = [compileTables(policy, place), compileTables(replaceRule(policy, rule, []), place)];
  return choices.some((choice) => {
    spend(budget, rulesOf(policy).length / 10);
    const within = textsIn(place, choice);
    const [a, b] = [kept(choice), deleted(choice)];
    const regions = [...looserRegions(a, b, () => true, budget), ...looserRegions(b, a, () => true, budget)];
    return regions.some(({ must, mustNot }) => anyBetween([...must, ...within], mustNot, budget));
  });
}

export function* findDeadRules(
  policy: Policy,
  rules: readonly Rule[],
  place: Place,
  budget: Budget,
): Generator<DeadRule> {
  const choices = tablesToCompare(rulesOf(policy), budget);
  const open = new Map(rules.map((rule) => [rule, new Set<Rule>()]));
  for (const choice of choices.filter(isOwnTable)) {
    const table = compileTables(policy, place)(choice);
    for (const [rule, shadows] of shadowsIn(table, textsIn(place, choice), (one) => open.has(one), budget)) {
      if (!shadows) open.delete(rule);
      for (const shadow of shadows ?? []) open.get(rule)?.add(shadow);
    }
  }
  const others = choices.filter(
    (choice) =>
      choice.kind === undefined &&
      choice.variant === undefined &&
      choice.name !== "own files" &&
      !choice.classes &&
      !choice.secret &&
      !isOwnTable(choice) &&
      TABLES[choice.name].texts !== "beneath",
  );
  for (const [rule, shadows] of open)
    if (!hasOtherEffect(policy, rule, place, others, budget)) yield { rule, shadows: [...shadows] };
}

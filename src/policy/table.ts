// A table is a total function from text to rank. It is all that the engine, and the proof, know of a policy.

import { remembered } from "../base/bounded.ts";
import type { Rank } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import type { Budget } from "../pattern/budget.ts";
import { couldStart, matches, overlap, type Pattern } from "../pattern/pattern.ts";
import { anyBetween } from "../pattern/search.ts";
import type { Rule } from "./rules.ts";

export interface Row {
  pattern: Pattern;
  rank: Rank;
  /** Absent where no rule has anything to say. */
  rule?: Rule;
  /** Its pattern was resolved in one place, and would be another elsewhere. */
  isLocal?: boolean;
}

/** The last row that matches decides. The first matches anything. */
export interface List {
  /** Equal for the lists that play the same part under two policies. */
  id: string;
  rows: readonly Row[];
}

export interface Table {
  /** The strictest decides. Among equals the first does, unless they allow. */
  lists: readonly List[];
  /** Texts that are never looked up, such as a path that is not normal. */
  never: readonly Pattern[];
  /** The ranks that its rows have besides `allow`, the strictest first. With none, it allows every text. */
  objections: readonly Rank[];
}

export const isDeny = ({ rank }: Row): boolean => rank === RANK.deny;

export const hasRules = ({ lists }: Table): boolean => lists.some(({ rows }) => rows.some(({ rule }) => rule));

export function tableOfLists(lists: readonly List[], never: readonly Pattern[] = []): Table {
  const ranks = new Set(lists.flatMap(({ rows }) => rows.map(({ rank }) => rank)));
  const objections = [...ranks].filter((rank) => rank > RANK.allow).sort((a, b) => b - a);
  return { lists, never, objections };
}

const START_LENGTH = 6;
const REMEMBERED_STARTS = 1000;
const byStart = new WeakMap<Table, Map<string, Row[][]>>();

/** Each list's rows that could match a text that starts as this one does. Most rules name another program. */
function rowsNear(table: Table, text: string): Row[][] {
  const find = (start: string): Row[][] =>
    table.lists
      .map(({ rows }) => rows.filter(({ pattern }) => couldStart(pattern, start)))
      // A table of spellings has a list for each deny, and few of them have anything to say.
      .filter((rows, index) => index === 0 || rows.some(({ rank, rule }) => rule ?? rank > RANK.allow));
  const known = remembered(byStart, table, () => new Map<string, Row[][]>());
  return remembered(known, text.slice(0, START_LENGTH), find, REMEMBERED_STARTS);
}

export function lookUpRow(table: Table, text: string): Row {
  let best: Row | undefined;
  for (const rows of rowsNear(table, text)) {
    const row = rows.findLast(({ pattern }) => matches(pattern, text)) as Row;
    if (!best || best.rank === RANK.allow || row.rank > best.rank) best = row;
  }
  return best as Row;
}

/** Every row that matches, whether or not it decides. */
export const rowsMatching = (table: Table, text: string): Row[] =>
  rowsNear(table, text).flatMap((rows) => rows.filter(({ pattern }) => matches(pattern, text)));

/** The wanted rows that are their list's last match for at least one of the texts. */
export function* rowsDeciding(
  table: Table,
  texts: Pattern,
  isWanted: (row: Row) => boolean,
  budget: Budget = { steps: Number.POSITIVE_INFINITY },
): Generator<Row> {
  for (const { rows } of table.lists) {
    for (const [index, row] of rows.entries()) {
      if (!isWanted(row) || !overlap(texts, row.pattern, budget)) continue;
      const later = rows.slice(index + 1).flatMap(({ pattern }) => (overlap(pattern, row.pattern) ? pattern : []));
      const mustNot = [...later.filter((pattern) => overlap(texts, pattern, budget)), ...table.never];
      if (mustNot.length === 0 || anyBetween([texts, row.pattern], mustNot, budget)) yield row;
    }
  }
}

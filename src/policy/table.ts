// A table is a total function from text to verdict. It is all that the engine, and the proof, know of a policy.
import { setBounded } from "../base/bounded.ts";
import { isStricter, type Verdict } from "../model/verdict.ts";
import type { Budget } from "../pattern/budget.ts";
import { couldStart, matches, overlap, type Pattern } from "../pattern/pattern.ts";
import { anyBetween } from "../pattern/search.ts";
import type { Rule } from "./rules.ts";

export interface Row {
  pattern: Pattern;
  verdict: Verdict;
  /** Absent where no rule has anything to say. */
  rule?: Rule;
  /** Its pattern was resolved in one place, and would be another elsewhere. */
  isLocal?: boolean;
  /** An ask from a locked file, beneath a later one. */
  isLocked?: boolean;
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
  /** It allows every text. */
  isSilent: boolean;
}

const START_LENGTH = 6;
const REMEMBERED_STARTS = 1000;
const byStart = new WeakMap<Table, Map<string, Row[][]>>();

/** Each list's rows that could match a text with this start. Most rules name another program. */
function rowsStarting(table: Table, start: string): Row[][] {
  const known = byStart.get(table) ?? new Map<string, Row[][]>();
  let lists = known.get(start);
  if (!lists) {
    lists = table.lists.map(({ rows }) => rows.filter(({ pattern }) => couldStart(pattern, start)));
    // A table of spellings has a list for each deny, and few of them have anything to say.
    lists = lists.filter((rows, index) => index === 0 || rows.some(({ verdict, rule }) => rule ?? verdict !== "allow"));
    setBounded(known, start, lists, REMEMBERED_STARTS);
    byStart.set(table, known);
  }
  return lists;
}

export function lookUpRow(table: Table, text: string): Row {
  let best: Row | undefined;
  for (const rows of rowsStarting(table, text.slice(0, START_LENGTH))) {
    const row = rows.findLast(({ pattern }) => matches(pattern, text)) as Row;
    if (!best || best.verdict === "allow" || isStricter(row.verdict, best.verdict)) best = row;
  }
  return best as Row;
}

/** Every row that matches, whether or not it decides. */
export const rowsMatching = (table: Table, text: string): Row[] =>
  rowsStarting(table, text.slice(0, START_LENGTH)).flatMap((rows) =>
    rows.filter(({ pattern }) => matches(pattern, text)),
  );

/** The wanted rows that are their list's last match for at least one of the texts. */
export function* rowsDeciding(
  table: Table,
  texts: Pattern,
  isWanted: (row: Row) => boolean,
  budget: Budget,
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

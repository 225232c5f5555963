// A table is a total function from text to verdict. It is all that the engine, and the proof, know of a policy.
import { isStricter, type Verdict } from "../model/verdict.ts";
import { matches, overlap, type Pattern } from "../pattern/pattern.ts";
import { anyBetween, type Budget, spend } from "../pattern/search.ts";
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

export function lastMatch({ rows }: List, text: string): Row {
  return rows.findLast(({ pattern }) => matches(pattern, text)) as Row;
}

export function lookUpRow({ lists }: Table, text: string): Row {
  let best: Row | undefined;
  for (const list of lists) {
    const row = lastMatch(list, text);
    if (!best || best.verdict === "allow" || isStricter(row.verdict, best.verdict)) best = row;
  }
  return best as Row;
}

/** The wanted rows that are their list's last match for at least one of the texts. */
export function* rowsDeciding(
  table: Table,
  texts: Pattern,
  isWanted: (row: Row) => boolean,
  budget: Budget,
): Generator<Row> {
  const size = texts.key.length;
  for (const { rows } of table.lists) {
    for (const [index, row] of rows.entries()) {
      if (!isWanted(row) || !overlap(texts, row.pattern)) continue;
      spend(budget, size);
      const later = rows.slice(index + 1).flatMap(({ pattern }) => (overlap(pattern, row.pattern) ? pattern : []));
      const mustNot = [...later.filter((pattern) => overlap(texts, pattern)), ...table.never];
      if (mustNot.length === 0 || anyBetween([texts, row.pattern], mustNot, budget)) yield row;
    }
  }
}

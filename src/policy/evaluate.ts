// The whole meaning of a check.

import type { Rank } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import { OutOfBudget } from "../pattern/budget.ts";
import { compile } from "../pattern/pattern.ts";
import type { Check, Lookup, TableChoice, WorstCase } from "../plan/check.ts";
import { citeRule, type Rule } from "./rules.ts";
import { hasRules, lookUpRow, rowsDeciding, type Table } from "./table.ts";

export type Tables = (choice: TableChoice) => Table;

export interface Evaluation {
  rank: Rank;
  rule?: Rule;
  /** Set on an ask that mending a rule's action would not lift: why it asks. */
  doubt?: string;
  /** The lookup that gave the rank, if one did. */
  lookup?: Lookup;
}

const NO_OBJECTION: Evaluation = { rank: RANK.allow };
const TOO_TANGLED: Evaluation = {
  rank: RANK.doubt,
  doubt: "what it could turn out to be is too much to try against the rules; write it out",
};

/** No work is counted here: a limit that other rules could use up would let them move this verdict. */
function worstOf(table: Table, check: WorstCase): Evaluation {
  if (table.objections.length === 0) return NO_OBJECTION;
  const texts = compile(check.texts());
  try {
    for (const rank of table.objections)
      for (const { rule } of rowsDeciding(table, texts, (row) => row.rank === rank)) return { rank, rule };
    return NO_OBJECTION;
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    return TOO_TANGLED;
  }
}

/** The first of the strictest, or with `sign` -1 of the loosest. */
function pick(checks: Iterable<Check>, tables: Tables, sign: 1 | -1): Evaluation {
  let best: Evaluation | undefined;
  for (const check of checks) {
    const evaluation = evaluate(check, tables);
    if (!best || sign * evaluation.rank > sign * best.rank) best = evaluation;
    if (best.rank === (sign === 1 ? RANK.deny : RANK.allow)) break;
  }
  return best ?? NO_OBJECTION;
}

export function evaluate(check: Check, tables: Tables): Evaluation {
  switch (check.type) {
    case "doubt":
      return { rank: RANK.doubt, doubt: check.why };
    case "lookup": {
      const { rank, rule } = lookUpRow(tables(check.table), check.text);
      const doubt =
        rank === RANK.doubt && rule ? `needs approval under ${citeRule(rule)}, whose file is locked` : undefined;
      return { rank, rule, doubt, lookup: check };
    }
    case "worstCase":
      return worstOf(tables(check.table), check);
    case "lazy":
      return tables(check.table).objections.length === 0 ? NO_OBJECTION : pick(check.checks(), tables, 1);
    case "strictest":
      return pick(check.checks, tables, 1);
    case "loosest":
      return pick(check.checks, tables, -1);
    case "atMostAsk": {
      const { rank, rule, doubt } = evaluate(check.check, tables);
      if (rank <= RANK.pass) return rank === RANK.allow ? NO_OBJECTION : { rank, rule };
      return { rank: RANK.doubt, rule, doubt: doubt ?? check.why(rule ? citeRule(rule) : "a rule") };
    }
    case "liftAsk": {
      const evaluation = evaluate(check.check, tables);
      if (evaluation.rank === RANK.allow || evaluation.rank >= RANK.doubt) return evaluation;
      if (check.by.type === "lazy" && !hasRules(tables(check.by.table))) return evaluation;
      const lift = evaluate(check.by, tables);
      return lift.rank <= RANK.pass && lift.rank < evaluation.rank ? lift : evaluation;
    }
  }
}

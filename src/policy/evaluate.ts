// The whole meaning of a check.
import type { Verdict } from "../model/verdict.ts";
import { type Budget, OutOfBudget, spend } from "../pattern/budget.ts";
import { compile } from "../pattern/pattern.ts";
import type { Check, Lookup, TableChoice, WorstCase } from "../plan/check.ts";
import { citeRule, type Rule } from "./rules.ts";
import { lookUpRow, rowsDeciding, type Table } from "./table.ts";

export type Tables = (choice: TableChoice) => Table;

export interface Evaluation {
  verdict: Verdict;
  rule?: Rule;
  /** Set on an `ask` that mending a rule's action would not lift: why it asks. */
  doubt?: string;
  /** The lookup that gave the verdict, if one did. */
  lookup?: Lookup;
}

const NO_OBJECTION: Evaluation = { verdict: "allow" };
const TOO_MUCH: Evaluation = {
  verdict: "ask",
  doubt: "what it could turn out to be is too much to try against every rule; write it out, or split it",
};

/** A doubt outranks a plain `ask`. */
export const rankOf = ({ verdict, doubt }: Evaluation): number =>
  verdict === "allow" ? 0 : verdict === "deny" ? 3 : doubt === undefined ? 1 : 2;

function worstOf(table: Table, check: WorstCase, budget: Budget): Evaluation {
  if (table.isSilent) return NO_OBJECTION;
  if (budget.steps < 0) return TOO_MUCH;
  try {
    const shape = check.texts();
    for (const text of shape) spend(budget, text.length);
    const texts = compile(shape);
    for (const verdict of ["deny", "ask"] as const)
      for (const { rule } of rowsDeciding(table, texts, (row) => row.verdict === verdict, budget))
        return { verdict, rule };
    return NO_OBJECTION;
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    return TOO_MUCH;
  }
}

/** The first of the strictest, or with `sign` -1 of the loosest. */
function pick(checks: readonly Check[], tables: Tables, budget: Budget, sign: 1 | -1): Evaluation {
  let best: Evaluation | undefined;
  for (const check of checks) {
    const evaluation = evaluate(check, tables, budget);
    if (!best || sign * rankOf(evaluation) > sign * rankOf(best)) best = evaluation;
    if (best.verdict === (sign === 1 ? "deny" : "allow")) break;
  }
  return best ?? NO_OBJECTION;
}

/** The budget is for searching worst cases. Once it is used up, each of those is a doubt. */
export function evaluate(check: Check, tables: Tables, budget: Budget): Evaluation {
  switch (check.type) {
    case "doubt":
      return { verdict: "ask", doubt: check.why };
    case "lookup": {
      const { verdict, rule, isLocked } = lookUpRow(tables(check.table), check.text);
      const doubt = isLocked && rule ? `asked about under ${citeRule(rule)}, whose file is locked` : undefined;
      return { verdict, rule, doubt, lookup: check };
    }
    case "worstCase":
      return worstOf(tables(check.table), check, budget);
    case "lazy":
      return tables(check.table).isSilent ? NO_OBJECTION : pick(check.checks(), tables, budget, 1);
    case "strictest":
      return pick(check.checks, tables, budget, 1);
    case "loosest":
      return pick(check.checks, tables, budget, -1);
    case "atMostAsk": {
      const { verdict, rule, doubt } = evaluate(check.check, tables, budget);
      if (verdict === "allow") return NO_OBJECTION;
      return { verdict: "ask", rule, doubt: doubt ?? check.why(rule ? citeRule(rule) : "a rule") };
    }
    case "liftAsk": {
      const evaluation = evaluate(check.check, tables, budget);
      const lift = rankOf(evaluation) === 1 ? evaluate(check.by, tables, budget) : undefined;
      return lift?.verdict === "allow" ? lift : evaluation;
    }
  }
}

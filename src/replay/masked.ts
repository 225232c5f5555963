import { PLAIN_STAR } from "../pattern/alphabet.ts";
import { OutOfBudget } from "../pattern/budget.ts";
import { compile } from "../pattern/pattern.ts";
import { type Lookup, lookupsIn } from "../plan/check.ts";
import type { Plan } from "../plan/plan.ts";
import type { Policy, Rule } from "../policy/rules.ts";
import { lookUpRow, type Row, rowsDeciding, type Table } from "../policy/table.ts";
import { compileTables } from "../policy/tables.ts";
import { holdsPlaceholder, PLACEHOLDER } from "../secrets/names.ts";

const STEPS = 200_000;

function hiddenRule({ text }: Lookup, table: Table): Rule | undefined {
  const now = lookUpRow(table, text);
  let candidate: Row | undefined;
  const differs = (row: Row): boolean => {
    if (row.verdict === now.verdict || !(row.rule ?? now.rule)) return false;
    candidate = row;
    return true;
  };
  try {
    const [row] = rowsDeciding(table, compile([text.replace(PLACEHOLDER, PLAIN_STAR)]), differs, { steps: STEPS });
    return row && (row.rule ?? now.rule);
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    return candidate?.rule ?? now.rule;
  }
}

/** A rule that might have decided otherwise, had it seen what a placeholder stands for. */
export function ruleHiddenByMask(policy: Policy, plan: Plan): Rule | undefined {
  const tables = compileTables(policy, plan.context);
  const masked = plan.parts.filter(({ subject }) => holdsPlaceholder(subject));
  for (const lookup of new Set(masked.flatMap(({ check }) => lookupsIn(check)))) {
    const rule = holdsPlaceholder(lookup.text) ? hiddenRule(lookup, tables(lookup.table)) : undefined;
    if (rule) return rule;
  }
  return undefined;
}

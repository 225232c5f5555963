// The few rules that could decide a call. A mutant of the policy can leave out all the others, and judge it the same.

import { remembered } from "../base/bounded.ts";
import { ANYTHING, compile, overlap } from "../pattern/pattern.ts";
import type { TableChoice } from "../plan/check.ts";
import { leavesOf } from "../plan/check.ts";
import type { Context } from "../plan/context.ts";
import type { Plan } from "../plan/plan.ts";
import { type Policy, type Rule, rulesOf } from "../policy/rules.ts";
import { holdsIn } from "../policy/selection.ts";
import { type List, type Row, rowsMatching, type Table, tableOfLists } from "../policy/table.ts";
import { TABLES } from "../policy/tables.ts";

/** An ask matches all that an allow or a deny with its pattern could. An exact rule cannot ask. */
const widestForms = (rule: Rule): Rule[] =>
  (rule.exact ? (["allow", "deny"] as const) : (["ask"] as const)).map((verdict) => ({ ...rule, verdict }));

export function createBearingFinder(policy: Policy): (plan: Plan) => Set<Rule> {
  const rules = rulesOf(policy).map((rule) => ({ rule, forms: widestForms(rule) }));
  const kindRules = rulesOf(policy).filter(({ key }) => key === "kind");
  const tables = new Map<string, Table>();

  /** The rows that each rule would add to the table if it stood alone. */
  function build({ name, variant, classes, secret }: TableChoice, place: Context): Table {
    const listsOf = (own: Rule[]): List[] => TABLES[name].lists({ rules: own, place, variant, classes, secret });
    const bare = listsOf([]).map((list) => list.rows.length);
    const added = (form: Rule): Row[] => listsOf([form]).flatMap((list, index) => list.rows.slice(bare[index] ?? 1));
    const rows = rules
      .filter(({ rule }) => holdsIn(place, rule))
      .flatMap(({ rule, forms }) => forms.flatMap(added).map((row) => ({ ...row, rule })));
    return tableOfLists([{ id: "", rows }]);
  }

  return ({ parts, context }) => {
    const found = new Set(kindRules);
    const place = `${context.workspace}\0${context.home}\0${context.flavour}`;

    function tableFor(choice: TableChoice): Table {
      const key = `${choice.name}\0${choice.variant}\0${choice.classes}\0${choice.secret}\0${place}`;
      return remembered(tables, key, () => build(choice, context));
    }

    const rowsIn = (choice: TableChoice): readonly Row[] => tableFor(choice).lists[0]?.rows ?? [];

    for (const leaf of parts.flatMap(({ check }) => leavesOf(check, (table) => rowsIn(table).length > 0))) {
      const texts = leaf.type === "worstCase" ? compile(leaf.texts()) : undefined;
      const rows =
        leaf.type === "lookup"
          ? rowsMatching(tableFor(leaf.table), leaf.text)
          : rowsIn(leaf.table).filter(({ pattern }) => pattern === ANYTHING || (texts && overlap(texts, pattern)));
      for (const { rule } of rows) found.add(rule as Rule);
    }
    return found;
  };
}

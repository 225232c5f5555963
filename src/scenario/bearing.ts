// The few rules that bear on a call. Without the others it gets the same verdict, whatever is done to these.
import { ANYTHING, compile, overlap } from "../pattern/pattern.ts";
import type { Check, TableChoice } from "../plan/check.ts";
import type { Context } from "../plan/context.ts";
import type { Plan } from "../plan/plan.ts";
import { type Policy, type Rule, rulesOf } from "../policy/rules.ts";
import { holdsIn } from "../policy/selection.ts";
import { type List, type Row, rowsMatching, type Table } from "../policy/table.ts";
import { TABLES } from "../policy/tables.ts";

/** An ask matches all that an allow or a deny with its pattern could. An exact rule cannot ask. */
const widestForms = (rule: Rule): Rule[] =>
  (rule.exact ? (["allow", "deny"] as const) : (["ask"] as const)).map((verdict) => ({ ...rule, verdict }));

export function createBearingFinder(policy: Policy): (plan: Plan) => Set<Rule> {
  const rules = rulesOf(policy).map((rule) => ({ rule, forms: widestForms(rule) }));
  const kindRules = rulesOf(policy).filter(({ key }) => key === "kind");
  const tables = new Map<string, Table>();

  /** The rows that each rule would add to the table if it stood alone. */
  function build({ name, variant }: TableChoice, place: Context): Table {
    const listsOf = (own: Rule[]): List[] => TABLES[name].lists({ rules: own, place, variant });
    const bare = listsOf([]).map((list) => list.rows.length);
    const added = (form: Rule): Row[] => listsOf([form]).flatMap((list, index) => list.rows.slice(bare[index] ?? 1));
    const rows = rules
      .filter(({ rule }) => holdsIn(place, rule))
      .flatMap(({ rule, forms }) => forms.flatMap(added).map((row) => ({ ...row, rule })));
    return { lists: [{ id: "", rows }], never: [], isSilent: rows.length === 0 };
  }

  return ({ parts, context }) => {
    const found = new Set(kindRules);
    const place = `${context.workspace}\0${context.home}\0${context.flavour}`;

    function tableFor(choice: TableChoice): Table {
      const key = `${choice.name}\0${choice.variant}\0${place}`;
      const table = tables.get(key) ?? build(choice, context);
      tables.set(key, table);
      return table;
    }

    function visit(check: Check): void {
      switch (check.type) {
        case "doubt":
          return;
        case "lookup":
          for (const { rule } of rowsMatching(tableFor(check.table), check.text)) found.add(rule as Rule);
          return;
        case "worstCase": {
          const rows = tableFor(check.table).lists.flatMap((list) => list.rows);
          const texts = compile(rows.length > 0 ? check.texts() : []);
          for (const { pattern, rule } of rows)
            if (pattern === ANYTHING || overlap(texts, pattern)) found.add(rule as Rule);
          return;
        }
        case "lazy":
          if (!tableFor(check.table).isSilent) check.checks().forEach(visit);
          return;
        case "strictest":
        case "loosest":
          check.checks.forEach(visit);
          return;
        case "liftAsk":
          visit(check.by);
          visit(check.check);
          return;
        case "atMostAsk":
          visit(check.check);
      }
    }

    for (const { check } of parts) visit(check);
    return found;
  };
}

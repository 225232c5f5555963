// What masking and `--calls-only` leave in a value's place is a hole, and a verdict must not rest on one in silence.

import type { Verdict } from "../model/verdict.ts";
import { verdictOf } from "../model/verdict.ts";
import { PLAIN_STAR } from "../pattern/alphabet.ts";
import { type Budget, OutOfBudget } from "../pattern/budget.ts";
import { compile } from "../pattern/pattern.ts";
import type { PlannedPart } from "../plan/call-check.ts";
import type { Lookup, WorstCase } from "../plan/check.ts";
import { leavesOf } from "../plan/check.ts";
import type { Plan } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import { NO_OBJECTION } from "../policy/rows.ts";
import { citeRule, hasExactRules, isExplicit, type Policy, type Rule, rulesOf } from "../policy/rules.ts";
import { hasRules, lookUpRow, type Row, rowsDeciding, type Table } from "../policy/table.ts";
import { compileTables } from "../policy/tables.ts";
import type { Recording } from "../recording/reader.ts";

const STEPS = 200_000;

/**
 * Hosts, and paths on some systems, are looked up in lower case. What was dropped from JSON need not have been a string,
 * nor what was dropped from a patch an added line.
 */
const HOLE = /masked_secret_\d+|"\(dropped\)"|\+?\(dropped\)/gi;
const holdsHole = (text: string): boolean => text.search(HOLE) !== -1;

const textsOf = (leaf: Lookup | WorstCase): readonly string[] => (leaf.type === "lookup" ? [leaf.text] : leaf.texts());

type Differ = (a: Verdict, b: Verdict) => boolean;

/** The rule behind another verdict than the present one, for some filling of the holes. */
function ruleBehindHoles(leaf: Lookup | WorstCase, table: Table, differ: Differ, budget: Budget): Rule | undefined {
  const now: Omit<Row, "pattern"> = leaf.type === "lookup" ? lookUpRow(table, leaf.text) : NO_OBJECTION;
  let candidate: Row | undefined;
  const differs = (row: Row): boolean => {
    if (!differ(verdictOf(row.rank), verdictOf(now.rank)) || !(row.rule ?? now.rule)) return false;
    candidate = row;
    return true;
  };
  try {
    const fillings = compile(textsOf(leaf).map((text) => text.replace(HOLE, PLAIN_STAR)));
    const [row] = rowsDeciding(table, fillings, differs, budget);
    return row && (row.rule ?? now.rule);
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    return candidate?.rule ?? now.rule;
  }
}

const hidesProgram = ({ source }: PlannedPart): boolean =>
  source?.type === "command" && holdsHole(source.main.words[0]?.text ?? "");

/** Besides the call's own words, what the disk said of its paths was masked too. */
function planHoldsHole({ call, cwd, parts, context }: Plan, policy: Policy): boolean {
  const { title, tool, operations, input } = call;
  const resolved =
    context.resolve && parts.map(({ source }) => source?.type === "path" && [source.locations, source.beneath]);
  return holdsHole(JSON.stringify([title, tool, operations, cwd, resolved, hasExactRules(policy) && input]));
}

/** A rule that might have decided otherwise, had it seen what a placeholder stands for. */
export function ruleHiddenByMask(policy: Policy, plan: Plan, differ: Differ = (a, b) => a !== b): Rule | undefined {
  if (!planHoldsHole(plan, policy)) return undefined;
  const tables = compileTables(policy, plan.context);
  const budget = { steps: STEPS };
  const leaves = new Set(plan.parts.flatMap(({ check }) => leavesOf(check, (table) => hasRules(tables(table)))));
  for (const leaf of [...leaves].filter((one) => textsOf(one).some(holdsHole))) {
    const rule = ruleBehindHoles(leaf, tables(leaf.table), differ, budget);
    if (rule) return rule;
  }
  if (!plan.parts.some(hidesProgram)) return undefined;
  // Nothing says which files that program would use, or what it would run.
  const { verdict } = judge(policy, plan);
  return rulesOf(policy).find((rule) => isExplicit(rule) && differ(rule.verdict, verdict));
}

/** A request to the editor has no verdict in a report to carry the flag. One warning is given for each rule. */
export function warnOfHiddenRefusal(
  { file, problems }: Pick<Recording, "file" | "problems">,
  policy: Policy,
  plan: Plan,
): void {
  const rule = ruleHiddenByMask(policy, plan, (a, b) => (a === "deny") !== (b === "deny"));
  const through = rule && `could depend on a masked value, through ${citeRule(rule)}.`;
  if (!through || problems.some(({ message }) => message.endsWith(through))) return;
  problems.push({
    kind: "masked",
    offset: 0,
    message: `${file}: whether a request to the editor is refused ${through}`,
  });
}

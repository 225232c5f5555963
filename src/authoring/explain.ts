// A judgement laid open: each part, its verdict, and the rules that seem to match and did not decide.

import { count } from "../base/text.ts";
import { describeCall, type PathEffect } from "../model/call.ts";
import type { Classes } from "../model/classes.ts";
import { namesOf } from "../model/classes.ts";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import { plain } from "../pattern/alphabet.ts";
import { compile, glob, matches } from "../pattern/pattern.ts";
import { type Lookup, lookupsIn } from "../plan/check.ts";
import type { CommandPart, PathPart } from "../plan/parts.ts";
import type { Plan } from "../plan/plan.ts";
import type { Tables } from "../policy/evaluate.ts";
import { type JudgedPart, judge } from "../policy/judge.ts";
import { isExplicit, type Policy, type Rule, referTo, rulesOf } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import { lookUpRow } from "../policy/table.ts";
import { compileTables, TABLES } from "../policy/tables.ts";

/** A rule that seems to match, and why it did not decide. */
export interface PassedOver {
  rule: RuleReference;
  action: Verdict;
  why: string;
}

/** What a command does, as far as its program's record says. */
export interface CommandEffects {
  lists: string[];
  reads: string[];
  writes: string[];
  removes: string[];
  runs: string[];
  /** Whether `@readonly` matches it, and if not, why. */
  readOnly: boolean;
  whyNotReadOnly?: string;
  /** The other classes that it is in, each with why. */
  classes: Classes;
}

export interface ExplainedPart {
  category: string;
  subject: string;
  verdict: Verdict;
  rule: RuleReference | null;
  reason: string;
  passedOver: PassedOver[];
  /** For a command. */
  effects?: CommandEffects;
}

export interface Explanation extends ExplainedPart {
  parts: ExplainedPart[];
}

/** A search can look up thousands of files. */
const MOST_LOOKUPS = 100;

const passOver = (rule: Rule, why: string): PassedOver => ({ rule: referTo(rule), action: rule.verdict, why });
const seemsToMatch = (rule: Rule, subject: string): boolean =>
  isExplicit(rule) && matches(compile(glob(rule.pattern)), plain(subject));

function whyNot(rule: Rule, last: Rule | undefined, { readAs, table }: Lookup, order: readonly Rule[]): string {
  const isEarlierFile = last !== undefined && order.indexOf(last) < order.indexOf(rule);
  if (readAs === undefined || (table.variant !== "any case" && TABLES[table.name].texts === "path")) {
    if (last === rule) return "it is the last match, but something stricter applies";
    if (isEarlierFile) return `a later file never lifts the ${last.verdict} in ${last.file}`;
    return `${last ? `line ${last.line}` : "another rule"} comes later, and the last match wins`;
  }
  if (last === rule || rule.verdict === "allow")
    return `it matches only when ${readAs}and another spelling can only make a verdict stricter`;
  return `it matches when ${readAs}but ${last ? `line ${last.line}` : "another rule"} comes later`;
}

/** Each explicit rule that one of the part's lookups matched, by the first that did. */
function passedOverIn(
  { part, rule: decisive, subject }: JudgedPart,
  tables: Tables,
  order: readonly Rule[],
): PassedOver[] {
  const reasons = new Map<Rule, string>();
  for (const lookup of part?.source ? lookupsIn(part.check).slice(0, MOST_LOOKUPS) : []) {
    const { texts } = TABLES[lookup.table.name];
    if (texts === "naming" || texts === "identity") continue;
    const table = tables(lookup.table);
    const last = lookUpRow(table, lookup.text).rule;
    for (const { rule, pattern } of table.lists.flatMap(({ rows }) => rows)) {
      if (!rule || rule === decisive || !isExplicit(rule) || reasons.has(rule)) continue;
      if (matches(pattern, lookup.text)) reasons.set(rule, whyNot(rule, last, lookup, order));
      else if (texts === "path" && subject.startsWith("/") && seemsToMatch(rule, subject))
        reasons.set(rule, "outside the workspace, only a pattern that starts with / or ~ can allow");
    }
  }
  return [...reasons].map(([rule, why]) => passOver(rule, why));
}

/** Rules that match the call as written, and yet no part of it. */
function passedOverAsWhole(policy: Policy, { call, context }: Plan, parts: ExplainedPart[]): PassedOver[] {
  const { category, subject } = describeCall(call);
  const mentioned = parts.flatMap(({ rule, passedOver }) => [rule, ...passedOver.map((other) => other.rule)]);
  const known = new Set(mentioned.map((rule) => JSON.stringify(rule)));
  const inForce = new Set(rulesInForce(policy, context));
  const here = rulesInForce(policy, context, category).filter((rule) => !known.has(JSON.stringify(referTo(rule))));
  const elsewhere = rulesOf(policy).filter((rule) => rule.key === category && !inForce.has(rule));
  const why =
    category === "bash"
      ? "it matches the line as written, but each part is judged alone, without its quotes"
      : "it matches the text as written, but not once that is normalised";
  return [...here, ...elsewhere]
    .filter((rule) => seemsToMatch(rule, subject))
    .map((rule) => passOver(rule, inForce.has(rule) ? why : `it applies only in the workspace ${rule.workspace}`));
}

function effectsOf(command: CommandPart, { parts }: Plan): CommandEffects {
  const describe = ({ subject, beneath }: PathPart): string =>
    beneath && "found" in beneath && beneath.found.length > 0
      ? `${subject} (${count(beneath.found.length, "file")} beneath it)`
      : subject;
  const having = (...effects: PathEffect[]): string[] => [
    ...new Set(command.files.filter(({ effect }) => effects.includes(effect)).map(describe)),
  ];
  return {
    lists: having("look"),
    reads: having("read", "move"),
    writes: having("write"),
    removes: having("remove", "move"),
    runs: parts.flatMap(({ source }) => (source?.type === "command" && source.outer === command ? source.subject : [])),
    classes: Object.fromEntries(
      namesOf(command.classes).flatMap((name) => (name === "@readonly" ? [] : [[name, `it ${command.classes[name]}`]])),
    ),
    readOnly: command.does === undefined,
    whyNotReadOnly: command.does && `it ${command.does}`,
  };
}

export function explainCall(policy: Policy, plan: Plan): Explanation {
  const tables = compileTables(policy, plan.context);
  const { verdict, rule, reason, parts: judged } = judge(policy, plan);
  const byPart = new Map(judged.map((one) => [one.part, one]));
  const operands = new Set(plan.parts.flatMap(({ source }) => (source?.type === "command" ? source.files : [])));
  const ordered = plan.parts.flatMap((part): JudgedPart[] => {
    const { source } = part;
    const reason =
      source?.type === "command" && source.isInRunner
        ? "a runner runs it, and no explicit rule objects"
        : "free, as no explicit rule matches it";
    // A command's own line names the files that no rule objects to.
    const isWorthShowing = source && source.type !== "line" && !(source.type === "path" && operands.has(source));
    return [
      byPart.get(part) ??
        (isWorthShowing ? { ...part, rank: RANK.allow, verdict: "allow" as const, reason, part } : []),
    ].flat();
  });
  const parts = [...ordered, ...judged.filter(({ part }) => !part)].map(
    (one): ExplainedPart => ({
      category: one.category,
      subject: one.subject,
      verdict: one.verdict,
      rule: one.rule ? referTo(one.rule) : null,
      reason: one.reason,
      passedOver: passedOverIn(one, tables, rulesOf(policy)),
      effects: one.part?.source?.type === "command" ? effectsOf(one.part.source, plan) : undefined,
    }),
  );
  const passedOver = passedOverAsWhole(policy, plan, parts);
  return { ...describeCall(plan.call), verdict, rule: rule ? referTo(rule) : null, reason, parts, passedOver };
}

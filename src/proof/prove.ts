// The proof. A call's check is the same under both policies, and is monotone in what the tables say. So if no table is
// looser for any text, no call is looser. Where one is, the engine is asked to confirm a call that shows it.

import { planCall } from "../agents/planning.ts";
import { callFromSubject } from "../calls/written.ts";
import type { Call } from "../model/call.ts";
import type { Place } from "../model/place.ts";
import { TEMPLATE_ENDINGS } from "../model/secret-files.ts";
import { type Verdict, verdictOf } from "../model/verdict.ts";
import { type Budget, OutOfBudget, spend } from "../pattern/budget.ts";
import { climbs, pathShape, secretPatterns } from "../pattern/paths.ts";
import { compile, overlap } from "../pattern/pattern.ts";
import { anyBetween } from "../pattern/search.ts";
import type { TableChoice } from "../plan/check.ts";
import type { Context } from "../plan/context.ts";
import type { Plan } from "../plan/plan.ts";
import { callOfExactRule } from "../policy/exact.ts";
import { type Judgement, judge } from "../policy/judge.ts";
import { citeRule, isExplicit, type Policy, policyOfRules, type Rule, rulesOf } from "../policy/rules.ts";
import type { Row, Table } from "../policy/table.ts";
import { compileTables, TABLES, type TableSpec } from "../policy/tables.ts";
import { rankUnprompted } from "../policy/unprompted.ts";
import { isSameTable, looserRegions, type Region } from "./compare.ts";
import { type Probe, probesFor, type Search } from "./probes.ts";
import { isHeardLooser } from "./steps.ts";
import { givesVerdicts, placesToCompare, tablesToCompare } from "./versions.ts";

export interface Confirmed {
  probe: Probe;
  place: Context;
  stricter: Judgement;
  looser: Judgement;
  /** It shows only with a later file that allows the call. */
  needsLaterFile?: true;
}

/** With neither, no call is looser. */
export interface Proof {
  /** Those that were denied come first. */
  confirmed: Confirmed[];
  /** `from` is the strictest verdict that could be affected. */
  doubts: { from: Verdict; why: string }[];
}

/** Judging one call takes about as long as this many steps of the search. */
const PROBE_STEPS = 400;

const WAYS_IN: Record<TableSpec["texts"], string> = {
  command: "a command that is spelled otherwise, runs inside another, or has a computed argument",
  canonical: "a command that is spelled another way",
  naming: "a command that runs another, or has a risky option",
  path: "a path that another tool or a command names, or that is spelled another way",
  beneath: "a folder above the paths that it matches",
  tool: "a call that carries such a tool's name",
  title: "a call with such a title",
  identity: "the call that it remembers",
  subject: "some subjects",
};

export function callOf({ category, subject, kind, title, tool, exact, isRespelt, isBookkeeping }: Probe): Call {
  const call = exact ? callOfExactRule(exact) : callFromSubject(category, subject);
  return { ...call, kind: kind ?? call.kind, title: title ?? call.title, tool, isRespelt, isBookkeeping };
}

function describe({ from, to }: Region, table: TableChoice): string {
  const { texts, category } = TABLES[table.name];
  const [old, now] = [from, to].map(({ rule }) => (rule ? citeRule(rule) : "no rule"));
  if (givesVerdicts(table)) return `some ${category} calls go from ${old} to ${now}`;
  return `${from.rule && isExplicit(from.rule) ? `${old} no longer holds back` : `${now} could let through`} ${WAYS_IN[texts]}`;
}

/** Bookkeeping has a twin of its own only where a hook reports it. */
function judgeAsProbed(policy: Policy, plan: Plan): Judgement {
  const judgement = judge(policy, plan);
  const rank = plan.call.isBookkeeping ? rankUnprompted(policy, plan, judgement) : judgement.rank;
  return { ...judgement, rank, verdict: verdictOf(rank) };
}

/** A call that the region's own two rules decide, or failing that any call that is looser. */
function confirm(region: Region, before: Policy, search: Search): Confirmed | undefined {
  const decides = ({ parts }: Judgement, { rule }: Row): boolean => !rule || parts.some((part) => part.rule === rule);
  let fallback: Confirmed | undefined;
  for (const probe of probesFor(region, search)) {
    spend(search.budget, PROBE_STEPS);
    const place = probe.place ?? search.place;
    const plan = planCall(callOf(probe), place);
    const [stricter, looser] = [judgeAsProbed(before, plan), judgeAsProbed(search.looser, plan)];
    if (stricter.verdict !== verdictOf(region.from.rank) || looser.rank >= stricter.rank) continue;
    if (!isHeardLooser(before, search.looser, plan)) continue;
    if (decides(stricter, region.from) && decides(looser, region.to)) return { probe, place, stricter, looser };
    fallback ??= { probe, place, stricter, looser };
  }
  return fallback;
}

/** The twin for `@secrets` is asked only about secret paths, so this narrows a region of it to those. */
function amongSecrets(region: Region, { variant }: TableChoice, place: Place, budget: Budget): Region | undefined {
  const templates = TEMPLATE_ENDINGS.map((ending) => pathShape(`*.env.${ending}`, place, { reachesOutside: true }));
  const mustNot = [...region.mustNot, compile(templates.flat())];
  const secret = secretPatterns(place, variant !== undefined).find(
    (one) => region.must.every((other) => overlap(one, other)) && anyBetween([...region.must, one], mustNot, budget),
  );
  return secret && { ...region, must: [...region.must, secret], mustNot };
}

interface ChangedTable {
  table: TableChoice;
  place: Place;
  old: Table;
  now: Table;
}

/** Each version of each table that differs between the policies, once. */
export function changedTables(before: Policy, after: Policy, given: Place, budget: Budget): ChangedTable[] {
  const rules = [...rulesOf(before), ...rulesOf(after)];
  const choices = tablesToCompare(rules, budget);
  const changed: ChangedTable[] = [];
  for (const place of placesToCompare(rules, given)) {
    for (const table of choices) {
      spend(budget, 1 + rules.length / 10);
      const [old, now] = [compileTables(before, place)(table), compileTables(after, place)(table)];
      if (isSameTable(old, now)) continue;
      const isRepeat = (one: ChangedTable): boolean =>
        one.table.name === table.name &&
        (!one.table.secret || one.table.secret === table.secret) &&
        (one.table.variant === table.variant || (givesVerdicts(table) && givesVerdicts(one.table))) &&
        isSameTable(one.old, old) &&
        isSameTable(one.now, now);
      if (!changed.some(isRepeat)) changed.push({ table, place, old, now });
    }
  }
  return changed;
}

/** Rules whose meaning depends on more of a place than its marks say. */
function localDoubts(changed: ChangedTable[], rules: Rule[], given: Place): Proof["doubts"] {
  const rows = changed.flatMap(({ old, now }) => [...old.lists, ...now.lists]).flatMap((list) => list.rows);
  const local = rows.find(({ isLocal }) => isLocal)?.rule;
  const root = rules.find(({ workspace }) => workspace && climbs(workspace, given))?.workspace;
  const names = [local && citeRule(local), root && `the workspace ${root}`].filter(Boolean);
  return names.map((name) => ({
    from: "deny",
    why: `${name} means something else in each place; write it as an absolute path`,
  }));
}

export function prove(before: Policy, after: Policy, given: Place, steps: number): Proof {
  const budget = { steps };
  const proof: Proof = { confirmed: [], doubts: [] };
  /** For each rule that lost, the rules that it was shown to lose to. */
  const lostTo = new Map<Rule | undefined, Set<Rule | undefined>>();
  const gained = new Set<Rule | undefined>();
  // Beyond a category's own table, one witness for a rule is enough.
  const isTold = ({ rule: old }: Row, { rule: now }: Row): boolean =>
    old && (isExplicit(old) || !now) ? lostTo.has(old) : gained.has(now);

  function search(changed: ChangedTable[], verdict: Verdict): void {
    const unconfirmed: [Region, TableChoice][] = [];
    for (const { table, place, old, now } of changed) {
      const isWanted = (from: Row, to: Row): boolean =>
        verdictOf(from.rank) === verdict &&
        !lostTo.get(from.rule)?.has(to.rule) &&
        (givesVerdicts(table) || !isTold(from, to));
      for (const found of looserRegions(old, now, isWanted, budget)) {
        const region = table.secret === "is" ? amongSecrets(found, table, place, budget) : found;
        if (!region) continue;
        const witness = confirm(region, before, { table, place, looser: after, budget });
        if (!witness) {
          unconfirmed.push([region, table]);
          continue;
        }
        proof.confirmed.push(witness);
        lostTo.set(region.from.rule, (lostTo.get(region.from.rule) ?? new Set()).add(region.to.rule));
        gained.add(region.to.rule);
      }
    }
    const untold = unconfirmed.filter(([{ from, to }]) => !isTold(from, to));
    proof.doubts.push(...untold.map(([region, table]) => ({ from: verdict, why: describe(region, table) })));
  }

  let from: Verdict = "deny";
  try {
    const changed = changedTables(before, after, given, budget);
    proof.doubts.push(...localDoubts(changed, [...rulesOf(before), ...rulesOf(after)], given));
    for (from of ["deny", "ask", "pass"] as const) search(changed, from);
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    const why = "the search used up its budget; patterns with fewer wildcards are quicker to compare";
    proof.doubts.push({ from, why });
  }
  return proof;
}

const ALLOW_ALL = policyOfRules([{ key: "*", pattern: "*", verdict: "allow", file: "a later file", line: 1 }]);

/** A lock says what a later file cannot do, so policies that have one are also compared beneath a file that allows all. */
export function proveWithLocks(before: Policy, after: Policy, given: Place, steps: number): Proof {
  const alone = prove(before, after, given, steps);
  if (!rulesOf(before).some(({ isLocked }) => isLocked)) return alone;
  const withLaterFile = ({ layers }: Policy): Policy => ({ layers: [...layers, ...ALLOW_ALL.layers] });
  const beneath = prove(withLaterFile(before), withLaterFile(after), given, steps);
  const told = new Set(alone.confirmed.map(({ stricter }) => stricter.rule));
  const more = beneath.confirmed.filter(({ stricter }) => stricter.rule?.isLocked && !told.has(stricter.rule));
  return {
    confirmed: [...alone.confirmed, ...more.map((one) => ({ ...one, needsLaterFile: true as const }))],
    doubts: [...alone.doubts, ...beneath.doubts],
  };
}

// How a policy change widens `--sandbox`. No call need show it: under `"edit": "allow"`, an allow for `~/cache/**`
// changes no verdict, and yet makes that folder writable.

import { siteOf } from "../agents/planning.ts";
import { deniesOf, isOpening, openingsOf, startsOf, withoutBlankets } from "../live/sandbox/file-rules.ts";
import { isWithin, type Place } from "../model/place.ts";
import type { RuleReference } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";
import { type Budget, OutOfBudget } from "../pattern/budget.ts";
import { pathsIn } from "../pattern/paths.ts";
import { compile } from "../pattern/pattern.ts";
import { anyBetween } from "../pattern/search.ts";
import type { TableName } from "../plan/check.ts";
import type { Site } from "../plan/context.ts";
import { citeRule, type Policy, type Rule, referTo, rulesOf } from "../policy/rules.ts";
import type { Row, Table } from "../policy/table.ts";
import { isDeny } from "../policy/table.ts";
import { compileTables } from "../policy/tables.ts";
import { looserRegions, type Region, type Texts } from "./compare.ts";
import { placesToCompare } from "./versions.ts";

export interface Widening {
  /** `null` where the policies could not be compared. */
  rule: RuleReference | null;
  because: string;
}

const DENY_TABLES = { read: "read", edit: "write_file" } as const satisfies Record<string, TableName>;
const VERBS = { read: "hides", edit: "protects" };

const widening = (rule: Rule, what: string): Widening => ({
  rule: referTo(rule),
  because: `${citeRule(rule)} ${what}`,
});

/** Where a table has ceased to deny, among the paths that there can be in one place. */
function* lostDenies(old: Table, now: Table, site: Site, budget: Budget): Generator<Region> {
  for (const region of looserRegions(old, now, isDeny, budget)) {
    const must = [...region.must, compile(pathsIn(site))];
    if (anyBetween(must, region.mustNot, budget)) yield { ...region, must };
  }
}

/** A path is closed where its category's own table denies it, and a rule about files does too. */
function* weakerDenies(before: Policy, after: Policy, site: Site, budget: Budget): Generator<Widening> {
  const [old, now] = [compileTables(before, site), compileTables(after, site)];
  for (const key of ["read", "edit"] as const) {
    const aboutFiles: TableName[] = [`${key} denies`, `${key} explicit denies`];
    const denies = aboutFiles.flatMap((name) => old({ name }).lists.flatMap(({ rows }) => rows.filter(isDeny)));
    if (denies.length === 0) continue;
    const meeting = ({ must, mustNot }: Texts): Row | undefined =>
      denies.findLast(({ pattern }) => anyBetween([...must, pattern], mustNot, budget));
    for (const name of [DENY_TABLES[key], ...aboutFiles])
      for (const region of lostDenies(old({ name }), now({ name }), site, budget)) {
        const { rule } = denies.find((row) => row.rule === region.from.rule) ?? meeting(region) ?? {};
        if (rule) yield widening(rule, `no longer ${VERBS[key]} all that it did`);
      }
  }
}

/** Far from the workspace, denied files are looked for only where a rule spells out a folder. */
function* lostStarts(before: Policy, after: Policy, site: Site): Generator<Widening> {
  const [old, now] = [deniesOf(before, site), deniesOf(after, site)];
  const searched = [site.workspace, ...now.starts.filter((start) => !isWithin(site.home, start))];
  const isLost = (start: string): boolean =>
    !isWithin(site.home, start) && !searched.some((folder) => isWithin(start, folder));
  for (const rule of old.rules) {
    const lost = startsOf(rule, site).find(isLost);
    if (lost) yield widening(rule, `no longer has ${lost} searched for denied files`);
  }
}

/** It allows what the sandbox opens, and denies the rest. Only the last list can allow: the others bind. */
function openingsTable(policy: Policy, site: Site): Table {
  const table = compileTables(policy, site)({ name: "write_file" });
  const isOpen = (row: Row, index: number): boolean =>
    index === table.lists.length - 1 ? isOpening(row, site) : row.rank === RANK.allow;
  const lists = table.lists.map(({ id, rows }, index) => ({
    id,
    rows: rows.map((row): Row => ({ ...row, rank: isOpen(row, index) ? RANK.allow : RANK.deny })),
  }));
  return { ...table, lists };
}

function* widerOpenings(before: Policy, after: Policy, site: Site, budget: Budget): Generator<Widening> {
  if (openingsOf(after, site).starts.length === 0) return;
  const [old, now] = [openingsTable(before, site), openingsTable(after, site)];
  for (const { to } of lostDenies(old, now, site, budget)) if (to.rule) yield widening(to.rule, "makes more writable");
}

/** One for each rule at fault. `given` must be normalised. */
export function wideningsOf(before: Policy, after: Policy, given: Place, steps: number): Widening[] {
  const budget = { steps };
  const found = new Map<string, Widening>();
  const places = placesToCompare([...rulesOf(before), ...rulesOf(after)], given);
  try {
    for (const site of places.filter(({ flavour }) => flavour !== "windows").map(siteOf))
      for (const widenings of [
        weakerDenies(before, after, site, budget),
        weakerDenies(withoutBlankets(before), withoutBlankets(after), site, budget),
        lostStarts(before, after, site),
        widerOpenings(before, after, site, budget),
      ])
        for (const one of widenings) {
          const key = JSON.stringify(one.rule);
          if (!found.has(key)) found.set(key, one);
        }
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    found.set("", { rule: null, because: "the search used up its budget, so more may be widened" });
  }
  return [...found.values()];
}

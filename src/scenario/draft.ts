// A case for each rule that no test covers. It expects what the policy says today, so only its author can vouch for it.
import { existsSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { planCall } from "../agents/planning.ts";
import { InputError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { printable } from "../base/text.ts";
import { writeTextFile } from "../base/text-file.ts";
import { NEUTRAL_PLACE, normalisePlace } from "../model/place.ts";
import type { RuleReference } from "../model/verdict.ts";
import { judge } from "../policy/judge.ts";
import { nameRule, type Policy, type Rule, referTo, rulesOf } from "../policy/rules.ts";
import { holdsIn } from "../policy/selection.ts";
import { plainCandidates, searchedCandidates } from "./candidates.ts";
import { type CoverageMeter, isCovered, type RuleCoverage } from "./coverage.ts";
import { createMutator, type Mutation } from "./mutants.ts";
import { parseScenario, type Scenario, stemOf } from "./parse.ts";

export interface Drafts {
  files: { file: string; cases: number }[];
  /** The uncovered rules for which no call was found. */
  undrafted: RuleReference[];
}

interface Subject {
  scenario: Scenario;
  policy: Policy;
}

const oneLine = (value: unknown): string => printable(JSON.stringify(value, null, 1).replace(/\n */g, " "));

/** What a draft shares with its scenario. */
function settingsOf({ file, policies, place }: Scenario): JsonObject {
  const paths = policies.map((path) => relative(dirname(file), path).replaceAll("\\", "/"));
  const [workspace, home] = (["workspace", "home"] as const).map((key) =>
    place[key] === NEUTRAL_PLACE[key] ? undefined : place[key],
  );
  return { policy: paths.length === 1 ? paths[0] : paths, workspace, home };
}

function createDrafter({ scenario, policy }: Subject): (rule: Rule) => JsonObject | undefined {
  const [settings, place, tryOn] = [settingsOf(scenario), normalisePlace(scenario.place), createMutator(policy)];

  /** The call is read as `test` will read it. */
  function caseFor(written: JsonObject, rule: Rule, mutations: Mutation[]): JsonObject | undefined {
    let draft: Scenario;
    try {
      draft = parseScenario(JSON.stringify({ ...settings, calls: [{ ...written, expect: "ask" }] }), scenario.file);
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
    const [plan] = draft.calls.map(({ call }) => planCall(call, draft.place));
    if (!plan) return undefined;
    const { verdict } = judge(policy, plan);
    const { notices } = tryOn(plan, verdict);
    const why = `${nameRule(rule)} (${basename(rule.file)}:${rule.line})`;
    return mutations.some((mutation) => notices(rule, mutation)) ? { ...written, expect: verdict, why } : undefined;
  }

  function first(candidates: Iterable<JsonObject>, rule: Rule, ...mutations: Mutation[]): JsonObject | undefined {
    for (const written of candidates) {
      const found = caseFor(written, rule, mutations);
      if (found) return found;
    }
    return undefined;
  }

  // A call that needs the rule to be there is the better test.
  return (rule) =>
    holdsIn(place, rule)
      ? (first(plainCandidates(rule), rule, "deletion") ??
        first(plainCandidates(rule), rule, "flip") ??
        first(searchedCandidates(policy, rule, place), rule, "deletion", "flip"))
      : undefined;
}

function draftText(scenario: Scenario, cases: JsonObject[]): string {
  const settings = Object.entries(settingsOf(scenario)).filter(([, value]) => value !== undefined);
  return [
    '// Drafted by `acp-fx test --draft`. Each "expect" is what the policy says today: check that it is what you mean.',
    "// Then move the calls into a scenario, or rename this file to end in .scenario.json.",
    "{",
    ...settings.map(([key, value]) => `  "${key}": ${oneLine(value)},`),
    '  "calls": [',
    cases.map((one) => `    ${oneLine(one)}`).join(",\n"),
    "  ]",
    "}\n",
  ].join("\n");
}

/** A rule's case goes beside the first scenario in whose policy and place one is found. */
export function writeDrafts(subjects: readonly Subject[], meter: CoverageMeter): Drafts {
  const undrafted = new Map<RuleCoverage, Rule>();
  for (const rule of subjects.flatMap(({ policy }) => rulesOf(policy)))
    if (!isCovered(meter.of(rule))) undrafted.set(meter.of(rule), rule);
  const drafts = subjects.flatMap((subject) => {
    const draft = createDrafter(subject);
    const cases = rulesOf(subject.policy).flatMap((rule) => {
      const found = undrafted.has(meter.of(rule)) ? draft(rule) : undefined;
      if (found) undrafted.delete(meter.of(rule));
      return found ? [found] : [];
    });
    return cases.length > 0 ? { ...subject, file: `${stemOf(subject.scenario.file)}.draft.json`, cases } : [];
  });
  const taken = drafts.find(({ file }) => existsSync(file));
  if (taken)
    throw new InputError(
      `${taken.file}: already exists, so nothing was drafted. Move its calls into a scenario, and delete it.`,
    );
  for (const { file, scenario, cases } of drafts) writeTextFile(file, draftText(scenario, cases));
  return {
    files: drafts.map(({ file, cases }) => ({ file, cases: cases.length })),
    undrafted: [...undrafted.values()].map(referTo),
  };
}

import { findUnaskedRules } from "../agents/blind-spots.ts";
import { planCall } from "../agents/planning.ts";
import { readTextFile } from "../base/text-file.ts";
import { describeCall } from "../model/call.ts";
import { judge } from "../policy/judge.ts";
import { loadPolicyFiles } from "../policy/load.ts";
import { type Policy, referTo } from "../policy/rules.ts";
import { isLoss } from "../recording/reader.ts";
import { createMasker } from "../secrets/masker.ts";
import type { CoverageMeter, Observer } from "./coverage.ts";
import { parseScenario, SCENARIO_LIMIT_MIB, type Scenario } from "./parse.ts";
import { checkRecorded, type Recorded, replayAll } from "./recorded.ts";
import type { Assertion, ScenarioResult } from "./result.ts";
import { callLine } from "./verdict-file.ts";

export interface ScenarioRun {
  result: ScenarioResult;
  scenario: Scenario;
  policy: Policy;
}

function checkWritten({ file, calls, place }: Scenario, policy: Policy, observe?: Observer): Assertion[] {
  const masker = createMasker();
  return calls.map(({ call, expect, line }) => {
    const plan = planCall(call, place);
    const judgement = judge(policy, plan);
    observe?.(plan, judgement);
    const { verdict, rule, reason } = judgement;
    const { category, subject } = describeCall(call);
    return {
      source: `${file}:${line}`,
      recorded: false,
      expected: expect,
      verdict,
      call: callLine(category, masker.text(subject)),
      rule: rule ? referTo(rule) : null,
      reason: masker.text(reason),
      passed: verdict === expect,
    };
  });
}

function notesOn({ place, dialect }: Scenario, policy: Policy, { dialects, notes }: Recorded): string[] {
  const agents = new Set([dialect ?? [], ...dialects].flat());
  return [
    ...policy.layers.flatMap(({ warnings }) =>
      warnings.map(({ file, line, message }) => `${file}:${line}: ${message}`),
    ),
    ...[...agents].flatMap((agent) => findUnaskedRules(policy, place, agent).map(({ message }) => message)),
    ...notes,
  ];
}

export async function runScenario(file: string, update: boolean, meter?: CoverageMeter): Promise<ScenarioRun> {
  const scenario = parseScenario(readTextFile(file, SCENARIO_LIMIT_MIB).text, file);
  const policy = loadPolicyFiles(scenario.policies);
  const observe = meter?.observerFor(policy);
  const written = checkWritten(scenario, policy, observe);
  const recorded = await replayAll(scenario, policy, observe);
  const { problems } = recorded;
  const compared = scenario.recordings.length > 0 ? checkRecorded(scenario, recorded, update) : undefined;

  const checks = [...written, ...(compared?.checks ?? [])];
  const failures = [
    ...(compared?.failures ?? []),
    ...(compared || written.length > 0 ? [] : ['it is empty, so it tests nothing. Add "calls" or "recordings".']),
    ...problems.filter(isLoss).map(({ message }) => message),
  ];
  const passed = failures.length === 0 && checks.every((check) => check.passed);
  const notes = notesOn(scenario, policy, recorded).concat(compared?.note ?? []);
  return { result: { file, passed, checks, failures, notes, problems, updated: compared?.updated }, scenario, policy };
}

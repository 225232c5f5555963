import { existsSync } from "node:fs";
import { dirname, relative } from "node:path";
import { diffArrays } from "diff";
import { findUnaskedRules } from "../agents/blind-spots.ts";
import { DEFAULT_AGENT } from "../agents/dialects.ts";
import { InputError } from "../base/errors.ts";
import { expandFolders } from "../base/folders.ts";
import { printable } from "../base/text.ts";
import { readTextFile, writeTextFile } from "../base/text-file.ts";
import { describeCall } from "../model/call.ts";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import { planCall } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import { loadPolicyFiles } from "../policy/load.ts";
import { type Policy, referTo } from "../policy/rules.ts";
import { isLoss, isMeantAsRecording, openRecording, type Problem } from "../recording/reader.ts";
import { playRecording } from "../replay/play.ts";
import { type Replay, replayRecording } from "../replay/replay.ts";
import { whyNoRequests } from "../replay/summary.ts";
import { createMasker } from "../secrets/masker.ts";
import type { CoverageMeter } from "./coverage.ts";
import { parseScenario, SCENARIO_LIMIT_MIB, type Scenario } from "./parse.ts";
import {
  callLine,
  formatVerdicts,
  type KeptVerdict,
  NewerVerdictsError,
  parseVerdicts,
  verdictFileOf,
} from "./verdict-file.ts";

export interface Assertion {
  /** `file:line` for a written call; the recording's name for a recorded one. */
  source: string;
  recorded: boolean;
  /** The category and the subject, on one line. */
  call: string;
  /** Absent for a recorded call that the verdict file does not have. */
  expected?: Verdict;
  /** Absent for a line of the verdict file that the recordings do not have. */
  verdict?: Verdict;
  rule: RuleReference | null;
  reason: string;
  passed: boolean;
}

export interface ScenarioResult {
  file: string;
  passed: boolean;
  checks: Assertion[];
  /** Failures of the scenario as a whole. */
  failures: string[];
  /** What a pass does not promise. */
  notes: string[];
  /** The verdict file, if `--update` changed it. */
  updated?: string;
  problems: Problem[];
}

export interface ScenarioRun {
  result: ScenarioResult;
  scenario: Scenario;
  policy: Policy;
}

type Current = KeptVerdict & Pick<Assertion, "rule" | "reason">;

const VERDICTS_LIMIT_MIB = 64;
const LONGEST_DIFF = 2000;

function compare(kept: KeptVerdict[], current: Current[]): Assertion[] {
  const key = ({ recording, call }: KeptVerdict): string => `${recording}\n${call}`;
  const changes = diffArrays(kept.map(key), current.map(key), { maxEditLength: LONGEST_DIFF }) ?? [
    { removed: true, added: false, count: kept.length },
    { removed: false, added: true, count: current.length },
  ];
  const [befores, nows] = [kept.values(), current.values()];
  return changes.flatMap(({ added, removed, count }) =>
    Array.from({ length: count }, (): Assertion => {
      const before = added ? undefined : befores.next().value;
      const now = removed ? undefined : nows.next().value;
      const { recording, call } = (now ?? before) as KeptVerdict;
      const { verdict, rule = null, reason = "the recording no longer holds this call" } = now ?? {};
      return {
        source: recording,
        recorded: true,
        call,
        expected: before?.verdict,
        verdict,
        rule,
        reason,
        passed: before?.verdict === verdict,
      };
    }),
  );
}

function readKept(file: string, update: boolean): KeptVerdict[] | undefined {
  try {
    return existsSync(file) ? parseVerdicts(readTextFile(file, VERDICTS_LIMIT_MIB).text, file) : undefined;
  } catch (error) {
    if (update && error instanceof InputError && !(error instanceof NewerVerdictsError)) return undefined;
    throw error;
  }
}

function checkRecordings(scenario: Scenario, replays: Replay[], update: boolean, result: ScenarioResult): void {
  const current = replays.flatMap(({ file, calls }) => {
    const recording = printable(relative(dirname(scenario.file), file).replaceAll("\\", "/"));
    return calls.map(
      ({ decision: { verdict, category, subject, rule, reason } }): Current => ({
        recording,
        verdict,
        call: callLine(category, subject),
        rule,
        reason,
      }),
    );
  });
  if (current.length === 0) {
    result.failures.push(
      `its recordings hold no permission request, so they test nothing. ${replays[0] ? whyNoRequests(replays[0]) : "The folder is empty."}`,
    );
    return;
  }
  const file = verdictFileOf(scenario.file);
  const kept = readKept(file, update);
  const checks = compare(kept ?? current, current);
  // Verdicts from a damaged recording must not become the new truth.
  if (update && !result.problems.some(isLoss) && (!kept || checks.some(({ passed }) => !passed))) {
    writeTextFile(file, formatVerdicts(current));
    result.updated = file;
    result.checks = result.checks.concat(compare(current, current));
  } else if (kept) result.checks = result.checks.concat(checks);
  else
    result.failures.push(`${file} is missing. Run \`acp-fx test --update\`, read the verdicts, and commit the file.`);
}

function notesOn({ place, dialect }: Scenario, policy: Policy, replays: Replay[]): string[] {
  const agents = new Set([dialect ?? [], replays.map((replay) => replay.dialect)].flat());
  const masked = replays.flatMap(({ calls }) =>
    calls.flatMap(({ decision }) => (decision.dependsOnMasked ? decision : [])),
  );
  return [
    ...policy.layers.flatMap(({ warnings }) =>
      warnings.map(({ file, line, message }) => `${file}:${line}: ${message}`),
    ),
    ...[...(agents.size > 0 ? agents : [DEFAULT_AGENT])].flatMap((agent) =>
      findUnaskedRules(policy, place, agent).map(({ message }) => message),
    ),
    ...masked.map(
      ({ subject, dependsOnMasked: rule }) =>
        `The verdict for \`${subject}\` could depend on a masked value, through line ${rule?.line}.`,
    ),
  ];
}

export async function runScenario(file: string, update: boolean, meter?: CoverageMeter): Promise<ScenarioRun> {
  const scenario = parseScenario(readTextFile(file, SCENARIO_LIMIT_MIB).text, file);
  const policy = loadPolicyFiles(scenario.policies);
  const observe = meter?.observerFor(policy);
  const replays: Replay[] = [];
  for (const recording of expandFolders(scenario.recordings, isMeantAsRecording)) {
    // This masker knows no environment, so that the verdict file is the same on every machine.
    replays.push(await replayRecording(openRecording(recording), { policy, masker: createMasker() }));
    if (observe)
      await playRecording(openRecording(recording), { policy }, (event) => {
        if (event.type === "judged" && event.judgement) observe(event.plan, event.judgement);
      });
  }

  const masker = createMasker();
  const written = scenario.calls.map(({ call, expect, line }): Assertion => {
    const plan = planCall(call, scenario.place);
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
  const problems = replays.flatMap((replay) => replay.problems);
  const result: ScenarioResult = {
    file,
    passed: false,
    checks: written,
    failures: [],
    notes: notesOn(scenario, policy, replays),
    problems,
  };
  if (scenario.recordings.length > 0) checkRecordings(scenario, replays, update, result);
  else if (written.length === 0) result.failures.push('it is empty, so it tests nothing. Add "calls" or "recordings".');
  result.failures.push(...problems.filter(isLoss).map(({ message }) => message));
  result.passed = result.failures.length === 0 && result.checks.every(({ passed }) => passed);
  return { result, scenario, policy };
}

// A scenario's recordings, against its verdict file. Of each request only its assertion is kept, since there may be very many.
import { existsSync } from "node:fs";
import { dirname, relative } from "node:path";
import { diffArrays } from "diff";
import type { Dialect } from "../agents/dialect.ts";
import { InputError } from "../base/errors.ts";
import { expandFolders } from "../base/folders.ts";
import { checkOutput } from "../base/output-check.ts";
import { printable } from "../base/text.ts";
import { readTextFile, writeTextFile } from "../base/text-file.ts";
import { flavourOf } from "../model/place.ts";
import { planCall } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import type { Policy } from "../policy/rules.ts";
import { isLoss, isMeantAsRecording, openRecording, type Problem } from "../recording/reader.ts";
import { playRecording } from "../replay/play.ts";
import { type ReplayDecision, replayRecording } from "../replay/replay.ts";
import { whyNoRequests } from "../replay/summary.ts";
import { createMasker } from "../secrets/masker.ts";
import type { Observer } from "./coverage.ts";
import type { Scenario } from "./parse.ts";
import type { Assertion, ScenarioResult } from "./result.ts";
import {
  callLine,
  formatVerdicts,
  type KeptVerdict,
  NewerVerdictsError,
  parseVerdicts,
  verdictFileOf,
} from "./verdict-file.ts";

type Current = Assertion & Pick<KeptVerdict, "verdict">;

export interface Recorded {
  /** Each passes, until it is compared with the verdict file. */
  checks: Current[];
  dialects: Set<Dialect>;
  notes: string[];
  problems: Problem[];
  /** Why there would be no request. */
  whyEmpty?: string;
}

const VERDICTS_LIMIT_MIB = 64;
const LONGEST_DIFF = 2000;

function assertionOf({ verdict, category, subject, rule, reason }: ReplayDecision, source: string): Current {
  const call = callLine(category, subject);
  return { source, recorded: true, call, expected: verdict, verdict, rule, reason, passed: true };
}

/** A pass of its own, so that the mutants and the replay's results never take memory at the same time. */
function observeAll(file: string, policy: Policy, observe: Observer): Promise<void> {
  return playRecording(openRecording(file), { policy }, (event) => {
    if (event.type === "judged" && event.judgement) observe(event.plan, event.judgement);
    if (event.type !== "past" || event.past.ending.type !== "answered") return;
    const { call, place } = event.past;
    const plan = planCall(call, { ...place, flavour: flavourOf(place.workspace) });
    observe(plan, judge(policy, plan));
  });
}

export async function replayAll(scenario: Scenario, policy: Policy, observe?: Observer): Promise<Recorded> {
  const recorded: Recorded = { checks: [], dialects: new Set(), notes: [], problems: [] };
  for (const file of expandFolders(scenario.recordings, isMeantAsRecording)) {
    if (observe) await observeAll(file, policy, observe);
    // This masker knows no environment, so that the verdict file is the same on every machine.
    const replay = await replayRecording(openRecording(file), { policy, masker: createMasker() });
    const source = printable(relative(dirname(scenario.file), file).replaceAll("\\", "/"));
    recorded.dialects.add(replay.dialect);
    recorded.problems.push(...replay.problems);
    recorded.whyEmpty ??= whyNoRequests(replay);
    // Each call is let go as soon as it is used.
    replay.calls.reverse();
    for (let call = replay.calls.pop(); call; call = replay.calls.pop()) {
      const { subject, dependsOnMasked: rule } = call.decision;
      recorded.checks.push(assertionOf(call.decision, source));
      if (rule)
        recorded.notes.push(
          `The verdict for \`${subject}\` could depend on a masked value, through line ${rule.line}.`,
        );
    }
  }
  return recorded;
}

function missing({ source, call, verdict }: KeptVerdict): Assertion {
  const reason = "the recording no longer holds this call";
  return { source, recorded: true, call, expected: verdict, verdict: undefined, rule: null, reason, passed: false };
}

function compare(kept: KeptVerdict[], current: Current[]): Assertion[] {
  const comparator = (a: KeptVerdict, b: KeptVerdict): boolean => a.source === b.source && a.call === b.call;
  const changes = diffArrays<KeptVerdict>(kept, current, { comparator, maxEditLength: LONGEST_DIFF }) ?? [
    { removed: true, added: false, count: kept.length },
    { removed: false, added: true, count: current.length },
  ];
  const [befores, nows] = [kept.values(), current.values()];
  return changes.flatMap(({ added, removed, count }) =>
    Array.from({ length: count }, (): Assertion => {
      const before = added ? undefined : befores.next().value;
      const now = removed ? undefined : nows.next().value;
      if (!now) return missing(before as KeptVerdict);
      return before?.verdict === now.verdict ? now : { ...now, expected: before?.verdict, passed: false };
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

export function checkRecorded(
  scenario: Scenario,
  { checks: current, problems, whyEmpty = "The folder is empty." }: Recorded,
  update: boolean,
): Pick<ScenarioResult, "checks" | "failures" | "updated"> {
  if (current.length === 0)
    return { checks: [], failures: [`its recordings hold no permission request, so they test nothing. ${whyEmpty}`] };
  const file = verdictFileOf(scenario.file);
  const kept = readKept(file, update);
  const checks = kept && compare(kept, current);
  // Verdicts from a damaged recording must not become the new truth.
  if (update && !problems.some(isLoss) && !checks?.every(({ passed }) => passed)) {
    checkOutput(file, "a verdict file", [scenario.file, ...scenario.policies]);
    writeTextFile(file, formatVerdicts(current));
    return { checks: current, failures: [], updated: file };
  }
  if (checks) return { checks, failures: [] };
  return {
    checks: [],
    failures: [`${file} is missing. Run \`acp-fx test --update\`, read the verdicts, and commit the file.`],
  };
}

// A scenario's recordings, against its verdict file. Of each call only its assertion is kept, since there may be very many.

import { existsSync } from "node:fs";
import { dirname, relative } from "node:path";
import type { Dialect } from "../agents/dialect.ts";
import { planCall } from "../agents/planning.ts";
import { InputError } from "../base/errors.ts";
import { expandFolders } from "../base/folders.ts";
import { groupBy } from "../base/group.ts";
import { checkOutput } from "../base/output-check.ts";
import { count, printable } from "../base/text.ts";
import { readTextFile, writeTextFile } from "../base/text-file.ts";
import { flavourOf } from "../model/place.ts";
import { judge } from "../policy/judge.ts";
import type { Policy } from "../policy/rules.ts";
import { isLoss, isMeantAsRecording, openRecording, type Problem } from "../recording/reader.ts";
import { playRecording } from "../replay/play.ts";
import { replayRecording } from "../replay/replay.ts";
import type { ReplayDecision, UnaskedCall } from "../replay/results.ts";
import { whyNoRequests } from "../replay/summary.ts";
import { createMasker } from "../secrets/masker.ts";
import type { Observer } from "./coverage.ts";
import type { Scenario } from "./parse.ts";
import type { Assertion, ScenarioResult } from "./result.ts";
import type { VerdictFile } from "./verdict-file.ts";
import {
  abridged,
  callLine,
  formatVerdicts,
  headingOf,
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
  /** Recordings in which a call ran unasked, and the agent did not say what it was. */
  withUnknownCalls: Set<string>;
  /** Why there would be no call to judge. */
  whyEmpty?: string;
}

const VERDICTS_LIMIT_MIB = 64;

/** A pass of its own, so that the mutants and the replay's results never take memory at the same time. */
function observeAll(file: string, policy: Policy, observe: Observer): Promise<void> {
  return playRecording(openRecording(file), { policy, plansUnasked: true }, (event) => {
    if ((event.type === "judged" || event.type === "planned") && event.judgement) observe(event.plan, event.judgement);
    if (event.type !== "past") return;
    const { call, place } = event.past;
    const plan = planCall(call, { ...place, flavour: flavourOf(place.workspace) });
    observe(plan, judge(policy, plan));
  });
}

export async function replayAll(scenario: Scenario, policy: Policy, observe?: Observer): Promise<Recorded> {
  const recorded: Recorded = { checks: [], dialects: new Set(), notes: [], problems: [], withUnknownCalls: new Set() };
  for (const file of expandFolders(scenario.recordings, isMeantAsRecording)) {
    if (observe) await observeAll(file, policy, observe);
    // This masker knows no environment, so that the verdict file is the same on every machine.
    const replay = await replayRecording(openRecording(file), { policy, masker: createMasker() });
    const source = printable(relative(dirname(scenario.file), file).replaceAll("\\", "/"));
    recorded.dialects.add(replay.dialect);
    recorded.problems.push(...replay.problems);
    recorded.whyEmpty ??= whyNoRequests(replay);

    function keep(judged: ReplayDecision | UnaskedCall, unasked?: true): void {
      const { verdict, category = "", subject = "", rule = null, reason = "", dependsOnMasked: hidden } = judged;
      if (!verdict) return;
      const call = abridged(callLine(category, subject));
      recorded.checks.push({
        source,
        recorded: true,
        unasked,
        call,
        expected: verdict,
        verdict,
        rule,
        reason,
        passed: true,
      });
      if (hidden)
        recorded.notes.push(
          `The verdict for \`${subject}\` could depend on a masked value, through line ${hidden.line}.`,
        );
    }
    // Each call is let go as soon as it is used.
    replay.calls.reverse();
    for (let call = replay.calls.pop(); call; call = replay.calls.pop()) keep(call.decision);
    for (const call of replay.unasked) keep(call, true);
    const unknown = replay.unasked.filter(({ category }) => category === undefined).length;
    if (unknown === 0) continue;
    recorded.withUnknownCalls.add(source);
    recorded.notes.push(
      `${source}: ${count(unknown, "call")} ran unasked, and cannot be judged, since the agent does not show the arguments.`,
    );
  }
  return recorded;
}

/** Pairs each current call with the next kept one that has its key. Returns the kept ones that found no pair. */
function pair(
  kept: KeptVerdict[],
  current: Current[],
  keyOf: (call: KeptVerdict) => string,
  pairs: Map<Current, KeptVerdict>,
): KeptVerdict[] {
  const waiting = groupBy(kept.toReversed(), keyOf);
  for (const now of current) {
    const before = pairs.has(now) ? undefined : waiting.get(keyOf(now))?.pop();
    if (before) pairs.set(now, before);
  }
  return [...waiting.values()].flat().reverse();
}

function compare({ verdicts, holdsOnlyRequests }: VerdictFile, { checks, withUnknownCalls }: Recorded): Assertion[] {
  const pairs = new Map<Current, KeptVerdict>();
  const unpaired = pair(verdicts, checks, (one) => headingOf(one) + one.call, pairs);
  const gone = pair(unpaired, checks, ({ source, call }) => `${source}\n${call}`, pairs);
  const present = checks.flatMap((now): Assertion | [] => {
    const before = pairs.get(now);
    if (!before && now.unasked && holdsOnlyRequests) return [];
    if (!before) return { ...now, expected: undefined, passed: false };
    const moved = now.unasked
      ? "it now runs unasked, so no verdict stops it"
      : "it ran unasked, and is now asked about";
    if (before.unasked !== now.unasked) return { ...now, expected: before.verdict, reason: moved, passed: false };
    return before.verdict === now.verdict ? now : { ...now, expected: before.verdict, passed: false };
  });
  const missing = gone.map(({ verdict: expected, ...kept }): Assertion => {
    const reason =
      !kept.unasked && withUnknownCalls.has(kept.source)
        ? "the recording no longer asks about this call, and it may now run unasked, as others there do"
        : "the recording no longer holds this call";
    return { ...kept, recorded: true, expected, rule: null, reason, passed: false };
  });
  return [...present, ...missing];
}

function readKept(file: string, update: boolean): VerdictFile | undefined {
  try {
    return existsSync(file) ? parseVerdicts(readTextFile(file, VERDICTS_LIMIT_MIB).text, file) : undefined;
  } catch (error) {
    if (update && error instanceof InputError && !(error instanceof NewerVerdictsError)) return undefined;
    throw error;
  }
}

export function checkRecorded(
  scenario: Scenario,
  recorded: Recorded,
  update: boolean,
): Pick<ScenarioResult, "checks" | "failures" | "updated"> & { note?: string } {
  const { checks: current, problems, whyEmpty = "The folder is empty." } = recorded;
  const file = verdictFileOf(scenario.file);
  const kept = readKept(file, update);
  const checks = kept && compare(kept, recorded);
  if (current.length === 0)
    return {
      checks: checks ?? [],
      failures: [`its recordings hold no call that can be judged, so they test nothing. ${whyEmpty}`],
    };
  const isCurrent = kept && !kept.holdsOnlyRequests && checks?.every(({ passed }) => passed);
  // Verdicts from a damaged recording must not become the new truth.
  if (update && !problems.some(isLoss) && !isCurrent) {
    checkOutput(file, "a verdict file", [scenario.file, ...scenario.policies]);
    writeTextFile(file, formatVerdicts(current));
    return { checks: current, failures: [], updated: file };
  }
  if (checks) {
    const ungated = kept.holdsOnlyRequests ? current.length - checks.filter(({ verdict }) => verdict).length : 0;
    const note = `${file} is of version 1, and leaves out ${count(ungated, "call")} that ran unasked. \`acp-fx test --update\` adds them.`;
    return checks.length === 0
      ? { checks, failures: [note] }
      : { checks, failures: [], note: ungated > 0 ? note : undefined };
  }
  return {
    checks: [],
    failures: [`${file} is missing. Run \`acp-fx test --update\`, read the verdicts, and commit the file.`],
  };
}

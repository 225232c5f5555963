import type { Verdict } from "../model/verdict.ts";
import type { Topic, Totals } from "./overview.ts";
import { createTally } from "./overview.ts";
import type { Replay, ReplayDecision, UnaskedCall } from "./results.ts";

/** What `replay --format json` prints, and what the library returns. */
export interface ReplayReport {
  decisions: ReplayDecision[];
  /** Calls that ran with no request. */
  unasked: UnaskedCall[];
  refusals: Replay["refusals"];
  summary: Record<Verdict, number>;
  /** How many of the requests went to the person then, and how many would now. */
  prompts: Totals["prompts"];
  /** What is missing from the recordings, if anything. */
  problems: Replay["problems"];
}

export const unaskedIn = ({ unasked }: Pick<Replay, "unasked">): UnaskedCall[] =>
  unasked.map(({ at: _at, digest: _digest, isBlocked: _isBlocked, ...call }) => call);

export function summarise(replays: readonly Replay<Topic[]>[]): ReplayReport {
  const tally = createTally();
  for (const replay of replays) tally.add(replay);
  return {
    decisions: replays.flatMap(({ calls }) => calls.map(({ decision }) => decision)),
    unasked: replays.flatMap(unaskedIn),
    refusals: replays.flatMap(({ refusals }) => refusals),
    summary: tally.totals.verdicts,
    prompts: tally.totals.prompts,
    problems: replays.flatMap(({ problems }) => problems),
  };
}

export function whyNoRequests({ dialect, unasked, isPast }: Replay): string {
  if (unasked.length === 0) return "The agent ran no tool in this session, so there was nothing to ask about.";
  if (isPast) return "It does not say that anyone was asked about its calls.";
  return (
    dialect.whyNoRequests ??
    "The agent was probably in a mode that does not ask, or its own settings allow these calls."
  );
}

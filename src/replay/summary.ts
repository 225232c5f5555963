import { DIALECTS } from "../agents/dialects.ts";
import type { Verdict } from "../model/verdict.ts";
import type { Replay, ReplayDecision, UnaskedCall } from "./replay.ts";

/** What `replay --format json` prints, and what the library returns. */
export interface ReplayReport {
  decisions: ReplayDecision[];
  /** Calls that ran with no request. */
  unasked: UnaskedCall[];
  refusals: Replay["refusals"];
  summary: Record<Verdict, number>;
  /** How many of the requests went to the person then, and how many would now. */
  prompts: { recorded: number; replayed: number };
  /** What is missing from the recordings, if anything. */
  problems: Replay["problems"];
}

export const unaskedIn = ({ unasked }: Pick<Replay, "unasked">): UnaskedCall[] =>
  unasked.map(({ at: _at, digest: _digest, ...call }) => call);

export function summarise(replays: readonly Replay[]): ReplayReport {
  const decisions = replays.flatMap(({ calls }) => calls.map(({ decision }) => decision));
  const countOf = (test: (decision: ReplayDecision) => boolean): number => decisions.filter(test).length;
  const countVerdict = (wanted: Verdict): number => countOf(({ verdict }) => verdict === wanted);
  return {
    decisions,
    unasked: replays.flatMap(unaskedIn),
    refusals: replays.flatMap(({ refusals }) => refusals),
    summary: { allow: countVerdict("allow"), ask: countVerdict("ask"), deny: countVerdict("deny") },
    prompts: {
      recorded: countOf(({ by }) => by === "person"),
      replayed: countOf(({ replayed }) => replayed.by === "person"),
    },
    problems: replays.flatMap(({ problems }) => problems),
  };
}

export function whyNoRequests({ dialect, unasked, isPast }: Replay): string {
  if (unasked.length === 0) return "The agent ran no tool in this session, so there was nothing to ask about.";
  if (isPast) return "It does not say that anyone was asked about its calls.";
  const likely = "The agent was probably in a mode that does not ask, or its own settings allow these calls.";
  const mends = DIALECTS.flatMap(({ name, noRequests }) => (noRequests ? `For ${name}, ${noRequests.mend}.` : []));
  return dialect.noRequests?.why ?? [likely, ...mends].join(" ");
}

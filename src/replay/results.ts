// What a replay gives: each call, what became of it then, and what a policy says of it now.

import type { Dialect } from "../agents/dialect.ts";
import type { Gateway } from "../decision/gateway/gateway.ts";
import type { Answer, DecisionRecord, Outcome } from "../model/decision.ts";
import type { Answerer } from "../model/past-call.ts";
import type { LateVerdict, RuleReference, Verdict } from "../model/verdict.ts";
import type { Plan } from "../plan/plan.ts";
import type { Judgement } from "../policy/judge.ts";
import type { Policy } from "../policy/rules.ts";
import type { Problem } from "../recording/reader.ts";
import type { Masker } from "../secrets/masker.ts";
import type { Change } from "./changes.ts";

export interface ReplayDecision extends Change {
  recording: string;
  sessionId: string;
  toolCallId: string;
  category: string;
  subject: string;
  /** What was answered then, and by whom. */
  recorded: Outcome;
  by: Answerer;
  /** What the policy of that time said, if the session was governed by one. */
  recordedVerdict?: Verdict;
  /** That policy only watched, so its verdict did not bind the answer. */
  shadow?: boolean;
  /** In shadow, the person allowed what this policy denies, or rejected what it allows. */
  differs?: true;
  /** What this policy says. With a gateway and no policy, what the gateway says. */
  verdict: Verdict;
  rule: RuleReference | null;
  reason: string;
  gateway?: Verdict | "outage";
  /** How it would be answered now. Where that is up to the person, their recorded answer stands in. */
  replayed: Pick<DecisionRecord, "answer" | "by" | "leftToAgent">;
  /** This rule might decide otherwise if it could see a masked value. */
  dependsOnMasked?: RuleReference;
  /** This rule stopped the call for something on the disk, of which there is no record. It is still in the policy. */
  dependsOnDisk?: RuleReference;
}

export interface UnaskedCall extends LateVerdict {
  recording: string;
  toolCallId: string;
  kind: string;
  title: string;
  category?: string;
  subject?: string;
  /** The transcript does not say whether anyone was asked. */
  approval?: "unknown";
  dependsOnMasked?: RuleReference;
}

export type Run<Digest = unknown> = UnaskedCall & Pick<ReplayedCall<Digest>, "at" | "digest" | "isBlocked">;

export type Assessment<Digest> = Pick<ReplayDecision, "category" | "subject"> &
  Pick<UnaskedCall, "verdict" | "rule" | "reason" | "dependsOnMasked"> &
  Pick<ReplayedCall<Digest>, "isPlain" | "isBlocked" | "digest" | "plan" | "judgement">;

/** An answer that needs no person. */
export type Settled = Pick<DecisionRecord, "answer" | "by" | "leftToAgent" | "gateway" | "reason">;

export interface ReplayedCall<Digest = unknown> {
  decision: ReplayDecision;
  /** The number of the request's record, counting from 0. */
  at: number;
  recordedAnswer: Answer;
  wasLeftToAgent?: boolean;
  /** The policy asks, and the agent's hook cannot. */
  isBlocked?: boolean;
  /** The rule says all that the reason does. */
  isPlain?: boolean;
  /** Kept only on request, since it holds the call's whole input. It is never masked. */
  plan?: Plan;
  judgement?: Judgement;
  digest?: Digest;
}

export interface Replay<Digest = unknown> {
  file: string;
  dialect: Dialect;
  /** Since the epoch, where the file is one session that has a clock. */
  startedAt?: number;
  /** Its calls come from a transcript or an audit log, and not from frames. */
  isPast?: boolean;
  /** It holds more calls of the same file as the replay before it. */
  continues?: boolean;
  calls: ReplayedCall<Digest>[];
  unasked: Run<Digest>[];
  /** `fs/*` and `terminal/create` requests that this policy would refuse. */
  refusals: { recording: string; method: string; subject: string; reason: string }[];
  problems: Problem[];
}

export interface PlannedCall {
  plan: Plan;
  /** By the replay's policy, if it has one. */
  judgement?: Judgement;
  wasAsked: boolean | "unknown";
}

export interface ReplayOptions<Digest = unknown> {
  policy?: Policy;
  gateway?: Gateway;
  unattended?: boolean;
  keepCalls?: boolean;
  /**
   * Takes from a plan what the caller needs, so that the plan itself need not be kept. It gives plain data, which is
   * masked with the rest. Calls that are alike may share one digest.
   */
  digest?(call: PlannedCall): Digest | undefined;
  /** Masks the results of a recording that was made without masking. Verdicts still see the real values. */
  masker?: Masker;
}

export function emptyReplay<Digest>(file: string, dialect: Dialect, problems: Problem[] = []): Replay<Digest> {
  return { file, dialect, calls: [], unasked: [], refusals: [], problems };
}

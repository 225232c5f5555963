import type { RULE_REFERENCE, Stored } from "./stored.ts";

export const VERDICTS = ["allow", "pass", "ask", "deny"] as const;
export type Verdict = (typeof VERDICTS)[number];

export type RuleReference = Stored<typeof RULE_REFERENCE>;

/** What the policy would have said of a call that ran unasked, where the call is known. */
export interface LateVerdict {
  verdict?: Verdict;
  rule?: RuleReference;
  reason?: string;
}

/**
 * The one order, from the tables to what the agent hears. `ask` is by a catch-all or by no rule. Nothing lifts a
 * `doubt`, and an ask in a locked file is one to later files.
 */
export const RANK = { allow: 0, pass: 1, ask: 2, askByName: 3, doubt: 4, deny: 5 } as const;
export type Rank = (typeof RANK)[keyof typeof RANK];

const VERDICT_OF_RANK = ["allow", "pass", "ask", "ask", "ask", "deny"] as const;

export const verdictOf = (rank: Rank): Verdict => VERDICT_OF_RANK[rank];
export const isStricter = (a: Verdict, b: Verdict): boolean => RANK[a] > RANK[b];
export const stricterOf = (a: Verdict, b: Verdict): Verdict => (isStricter(b, a) ? b : a);

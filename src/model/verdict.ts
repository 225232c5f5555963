export const VERDICTS = ["allow", "ask", "deny"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** How a rule appears in JSON reports, recordings and the audit log. */
export interface RuleReference {
  category: string;
  pattern: string;
  file: string;
  line: number;
  /** The rule's own, if it has one. */
  reason?: string;
}

/** What the policy would have said of a call that ran unasked, where the call is known. */
export interface LateVerdict {
  verdict?: Verdict;
  rule?: RuleReference;
}

const STRICTNESS: Record<Verdict, number> = { allow: 0, ask: 1, deny: 2 };

export const isStricter = (a: Verdict, b: Verdict): boolean => STRICTNESS[a] > STRICTNESS[b];
export const stricterOf = (a: Verdict, b: Verdict): Verdict => (isStricter(b, a) ? b : a);

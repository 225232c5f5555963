import type { Verdict } from "../model/verdict.ts";
import type { Rulebook } from "../policy/rulebook.ts";
import type { Rule } from "../policy/rules.ts";
import type { Budget } from "./search.ts";

/** A call to try, written as `explain --as CATEGORY SUBJECT` would take it. */
export interface Probe {
  category: string;
  subject: string;
  /** Set only where the difference needs it. */
  kind?: string;
  title?: string;
  tool?: string;
  /** The call that this exact rule remembers. */
  exact?: Rule["exact"];
}

/** A condition of the proof that does not hold, and calls that may show why it matters. */
export interface Concern {
  what: string;
  probes: Probe[];
  /** The probes are all the calls concerned, so if none is loosened, nothing is. */
  exhaustive?: boolean;
}

export interface Comparison {
  before: Rulebook;
  after: Rulebook;
  /** Whether going from one verdict to another is the kind of change that is being looked for. */
  matters(before: Verdict, after: Verdict): boolean;
  budget: Budget;
}

import type { RuleReference, Verdict } from "../model/verdict.ts";
import type { Problem } from "../recording/reader.ts";

export interface Assertion {
  /** `file:line` for a written call; the recording's name for a recorded one. */
  source: string;
  recorded: boolean;
  /** It ran with no request. */
  unasked?: true;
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

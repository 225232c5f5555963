// Wrappers repeat their inner words, loops are walked twice and braces multiply, so a short line can be a lot of work.
// The work on a line is therefore bounded by its size. It is counted, not timed, so that a replay stops at the same place.
import type { Budget } from "../../pattern/budget.ts";

/** In steps, each worth about as much as joining one character. They cover the judging of what is found, too. */
export const COSTS = {
  parsedCharacter: 3,
  node: 10,
  word: 10,
  command: 250,
  computedCommand: 550,
  path: 150,
  tailWord: 100,
};

const FOR_ANY_LINE = 50_000;
const FOR_EACH_CHARACTER = 10;
const FOR_EACH_WORD = 250;
const FOR_EACH_MATCH = 1000;
const MOST_STEPS = 5_000_000;

export interface LineBudget extends Budget {
  /** What can still be added for the files that its globs match. */
  reserve: number;
}

const stepsFor = (script: string): number =>
  FOR_EACH_CHARACTER * script.length + FOR_EACH_WORD * script.split(/[\s;&|]+/).length;

export function budgetForLine(script: string): LineBudget {
  const steps = Math.min(MOST_STEPS, FOR_ANY_LINE + stepsFor(script));
  return { steps, reserve: MOST_STEPS - steps };
}

/** For one command of a line that was too much work as a whole. It covers what is written, and little more. */
export const budgetForCommand = (source: string): LineBudget => ({
  steps: Math.min(MOST_STEPS, 3 * stepsFor(source)),
  reserve: 0,
});

export function allowForMatches(budget: LineBudget, count: number): void {
  const steps = Math.min(budget.reserve, FOR_EACH_MATCH * count);
  budget.reserve -= steps;
  budget.steps += steps;
}

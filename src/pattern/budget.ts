/** Work is counted, never timed, so that it ends at the same place on every machine. */
export interface Budget {
  steps: number;
}

export class OutOfBudget extends Error {}

export function spend(budget: Budget, steps: number): void {
  budget.steps -= steps;
  if (budget.steps < 0) throw new OutOfBudget();
}

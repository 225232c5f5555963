import { NUMBER_VARIABLES, TEXT_VARIABLES } from "./programs.ts";
import { OPAQUE, type Word } from "./words.ts";

/** The variables that a line sets, and whether only ever to numbers. */
export type Variables = Map<string, boolean>;

export function setVariable(variables: Variables, name: string, isNumber: boolean): void {
  variables.set(name, isNumber && variables.get(name) !== false);
}

export const holdsNumber = (variables: Variables, name: string): boolean =>
  variables.get(name) ?? NUMBER_VARIABLES.has(name);

/** Whether the line itself can choose a word's value, as opposed to finding it in the environment. */
export const isSteered = (variables: Variables, { sources }: Word): boolean =>
  sources.some((name) => name === OPAQUE || TEXT_VARIABLES.has(name) || variables.get(name) === false);

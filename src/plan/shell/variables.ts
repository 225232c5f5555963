// What a line does to its variables.

import { OPAQUE, type Word } from "../../programs/_words.ts";
import type { Value } from "./expansion.ts";
import { NUMBER_VARIABLES, TEXT_VARIABLES } from "./names.ts";

export interface Variables {
  /** Those that the line sets anywhere, and whether only ever to numbers. */
  set: Map<string, boolean>;
  /** Every value that each can have at this point, where that is known. */
  known: Map<string, readonly Value[]>;
  /** Those that a function or a trap sets, and that can therefore change at any time. */
  restless: Set<string>;
  /** Each name set, in order. */
  log: string[];
}

export const noVariables = (): Variables => ({ set: new Map(), known: new Map(), restless: new Set(), log: [] });

export function setVariable(variables: Variables, name: string, isNumber: boolean, values?: readonly Value[]): void {
  variables.set.set(name, isNumber && variables.set.get(name) !== false);
  variables.log.push(name);
  if (values && !variables.restless.has(name) && !TEXT_VARIABLES.has(name)) variables.known.set(name, values);
  else variables.known.delete(name);
}

/** For code that may or may not run: afterwards a variable has a value from before or from within. Gives the names set. */
export function perhaps(variables: Variables, run: () => void): Set<string> {
  const [before, start] = [variables.known.size > 0 ? new Map(variables.known) : undefined, variables.log.length];
  run();
  const changed = new Set(variables.log.slice(start));
  for (const name of changed) {
    const [old, now] = [before?.get(name), variables.known.get(name)];
    if (old && now) variables.known.set(name, [...new Set([...old, ...now])]);
    else variables.known.delete(name);
  }
  return changed;
}

/** For code that runs at another time, or in another shell, and so sees none of the values known here. */
export function unseeing(variables: Variables, run: () => void): Set<string> {
  const [before, start] = [variables.known, variables.log.length];
  variables.known = new Map();
  run();
  variables.known = before;
  return new Set(variables.log.slice(start));
}

export const holdsNumber = ({ set }: Variables, name: string): boolean => set.get(name) ?? NUMBER_VARIABLES.has(name);

/** Whether the line itself can choose a word's value, as opposed to finding it in the environment. */
export const isSteered = ({ set }: Variables, { sources }: Word): boolean =>
  sources.some((name) => name === OPAQUE || TEXT_VARIABLES.has(name) || set.get(name) === false);

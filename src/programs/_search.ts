// What grep, rg and their kind share.

import { givenComputed, has } from "./_helpers.ts";
import { couldBeOption, couldBeSeveral } from "./_options.ts";
import type { Invocation } from "./_record.ts";
import type { Word } from "./_words.ts";

interface Search {
  /** The paths that are surely given. */
  paths: Word[];
  /** A pattern that the shell may expand to a pattern and then files. */
  spill: Word[];
  /** A computed pattern could be an option that has it search something else. */
  does?: string;
}

/** The first operand is the pattern, unless one of these options is given. */
export function readSearch(invocation: Invocation, noPattern: string): Search {
  const { operands, beforeDashes } = invocation;
  const [pattern, ...paths] = operands;
  if (!pattern || has(invocation, noPattern)) return { paths: operands, spill: [] };
  const isLoose = beforeDashes !== 0 && couldBeOption(pattern);
  return {
    paths,
    spill: couldBeSeveral(pattern) ? [pattern] : [],
    does: isLoose ? `${givenComputed(pattern)} and could be an option` : undefined,
  };
}

export const namesInput = (paths: readonly Word[]): boolean => paths.some(({ text }) => text === "-");

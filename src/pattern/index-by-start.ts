import { firstIndexWhere } from "../base/sorted.ts";
import type { Pattern } from "./pattern.ts";

/**
 * Finds, in order, the places of the patterns that might overlap another, going by the literal text that each starts
 * with. Without it, comparing every rule with every other takes minutes for the largest policy.
 */
export function indexByStart(patterns: readonly Pattern[]): (other: Pattern) => number[] {
  const places = new Map<string, number[]>();
  for (const [place, { forms }] of patterns.entries()) {
    for (const {
      runs: [start = ""],
    } of forms) {
      if (!places.get(start)?.push(place)) places.set(start, [place]);
    }
  }
  const sorted = [...places.keys()].sort();
  const lengths = [...new Set(sorted.map((start) => start.length))];

  function related(start: string): string[] {
    const first = firstIndexWhere(sorted, (other) => other >= start);
    let end = first;
    while (sorted[end]?.startsWith(start)) end++;
    return [...lengths.map((length) => start.slice(0, length)), ...sorted.slice(first, end)];
  }

  return ({ forms }) => {
    const found = forms.flatMap(({ runs: [start = ""] }) => related(start).flatMap((key) => places.get(key) ?? []));
    return [...new Set(found)].sort((a, b) => a - b);
  };
}

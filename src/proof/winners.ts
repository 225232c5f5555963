// Compares one lane in two policies, by which rule is the last match in each.
import { compilePattern } from "../pattern/pattern.ts";
import type { Entry, Lane } from "../policy/rulebook.ts";
import { isExplicit } from "../policy/rules.ts";
import { type Budget, FRESH, type Language, textsBetween } from "./search.ts";

/** The last match, with the rules after it. There is no `entry` where no rule matches. */
export interface Winner {
  entry?: Entry;
  later: readonly Entry[];
}

export interface Pair {
  before: Winner;
  after: Winner;
}

const EVERYTHING: Language = { pattern: compilePattern("*") };
const TEXTS_TRIED = 4;

export const languageKey = (entry: Entry | undefined): string =>
  `${entry?.insideOnly ?? false} ${entry?.pattern.text ?? "*"}`;

export function laneKey({ entries }: Lane): string {
  return JSON.stringify(
    entries.map((entry) => [languageKey(entry), entry.rule.verdict, isExplicit(entry.rule) && entry.rule.pattern]),
  );
}

export function couldShareText(a: Entry | undefined, b: Entry | undefined): boolean {
  return (
    !a ||
    !b ||
    a.pattern.forms.some(({ start }) =>
      b.pattern.forms.some((form) => start.startsWith(form.start) || form.start.startsWith(start)),
    )
  );
}

/** Every pair of winners that is not plainly impossible. */
export function* pairsOf(before: Lane, after: Lane): Generator<Pair> {
  const sides = [before, after].map(({ entries }) => {
    const lastIndex = new Map(entries.map((entry, index) => [languageKey(entry), index]));
    const first = lastIndex.get(languageKey(undefined)) ?? -1;
    const winners = Array.from({ length: entries.length - first }, (_, offset) => {
      const index = first + offset;
      return {
        index,
        key: languageKey(entries[index]),
        entry: entries[index],
        get later() {
          return entries.slice(index + 1);
        },
      };
    });
    return { lastIndex, winners };
  });
  const [old, now] = sides as [(typeof sides)[number], (typeof sides)[number]];
  for (const a of old.winners) {
    const twin = now.lastIndex.get(a.key) ?? -1;
    for (const b of now.winners) {
      // A rule cannot win where the very same pattern comes later.
      if (twin > b.index || (old.lastIndex.get(b.key) ?? -1) > a.index) continue;
      if (couldShareText(a.entry, b.entry)) yield { before: a, after: b };
    }
  }
}

/** Texts that the pattern matches, as a person would think of them. */
export function examplesOf(pattern: string): string[] {
  const filled = (text: string): string => text.replace(/\*+|\?/g, "x");
  return [
    ...new Set([
      filled(pattern.replace(/ \*$/, "")),
      filled(pattern),
      pattern.replace(/\*+/g, "").replaceAll("?", "x").trim(),
    ]),
  ].filter(Boolean);
}

/** A few subjects for which these two rules win. Empty if, and only if, there is none. */
export function subjectsOf({ before, after }: Pair, impossible: readonly Language[], budget: Budget): string[] {
  const must = [before.entry ?? EVERYTHING, after.entry ?? EVERYTHING];
  const later = [...before.later, ...after.later].filter(
    (entry) => couldShareText(entry, before.entry) && couldShareText(entry, after.entry),
  );
  const found: string[] = [];
  for (const text of textsBetween(
    must,
    [...new Map(later.map((entry) => [languageKey(entry), entry])).values(), ...impossible],
    budget,
  )) {
    if (found.push(text) === TEXTS_TRIED) break;
  }
  if (found.length === 0) return [];
  const examples = must.flatMap(({ pattern }) => examplesOf(pattern.text)).sort((a, b) => b.length - a.length);
  const filled = ["x", "q", "7"].flatMap((letter) => found.map((text) => text.replaceAll(FRESH, letter)));
  const [shortest = ""] = filled;
  return [
    ...new Set([
      ...(/[\s/:]$|^[\s-]/.test(shortest) ? examples : []),
      ...filled,
      ...examples,
      ...filled.flatMap((text) => [`${text}x`, `x${text}`, `x${text}x`]),
    ]),
  ];
}

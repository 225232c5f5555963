// Wildcard patterns are regular languages, so "is there any text that these match and those do not?" has an answer.
// The search walks all the patterns' automata at once, shortest text first.
import {
  accepts,
  acceptsAnyRest,
  type Pattern,
  startPositions,
  step,
  type Tokens,
  WORD_STAR,
} from "../pattern/pattern.ts";

export interface Language {
  pattern: Pattern;
  /** It holds no text that starts with a slash. */
  insideOnly?: boolean;
}

export interface Budget {
  steps: number;
}

export class OutOfBudget extends Error {}

/** In a result, stands for any character that no pattern names. */
export const FRESH = "\0";

const FRESH_CODE = -100;
/** The budget bounds time; this bounds the memory of one search. */
const MAX_KEPT_THREADS = 250_000;
const SLASH = 0x2f;
const SPACE = 0x20;

/** One form of one language, and where in it the text so far can have led. */
interface Thread {
  id: number;
  language: number;
  tokens: Tokens;
  positions: number[];
}

interface State {
  text: string;
  threads: Thread[];
}

function* explore(
  languages: readonly Language[],
  budget: Budget,
  next: (state: State) => Iterable<number> | undefined,
): Generator<State> {
  const threads = languages
    .flatMap(({ pattern }, language) =>
      pattern.forms.map(({ tokens }) => ({ language, tokens, positions: startPositions(tokens) })),
    )
    .map((thread, id) => ({ ...thread, id }));
  const queue: State[] = [{ text: "", threads }];
  const seen = new Set<string>();
  let kept = 0;
  for (const state of queue) {
    const characters = next(state);
    if (!characters) continue;
    yield state;
    for (const character of characters) {
      budget.steps -= state.threads.length + 1;
      if (budget.steps < 0) throw new OutOfBudget();
      const isOutside = state.text === "" && character === SLASH;
      const alive: Thread[] = [];
      for (const { id, language, tokens, positions } of state.threads) {
        const reached = isOutside && languages[language]?.insideOnly ? [] : step(tokens, positions, character);
        if (reached.length > 0) alive.push({ id, language, tokens, positions: reached });
      }
      const key = alive.map(({ id, positions }) => `${id}:${positions}`).join(" ");
      if (seen.has(key)) continue;
      seen.add(key);
      kept += alive.length;
      if (kept > MAX_KEPT_THREADS) throw new OutOfBudget();
      queue.push({
        text: state.text + (character === FRESH_CODE ? FRESH : String.fromCodePoint(character)),
        threads: alive,
      });
    }
  }
}

const literalsAhead = (threads: readonly Thread[]): number[] =>
  threads.flatMap(({ tokens, positions }) =>
    positions.map((position) => tokens[position] ?? FRESH_CODE).filter((token) => token >= 0),
  );

const matching = ({ threads }: State): Set<number> =>
  new Set(threads.filter(({ tokens, positions }) => accepts(tokens, positions)).map(({ language }) => language));

/**
 * Texts that all of `must` match and none of `mustNot`, shortest first. If there is any, at least one is found.
 * Where `must` leaves a character open, one that no pattern names is the likeliest to escape `mustNot`; only a space
 * (which ends a `VAR=*`) and a leading slash can do better. So nothing else needs trying.
 */
export function* textsBetween(
  must: readonly Language[],
  mustNot: readonly Language[],
  budget: Budget,
): Generator<string> {
  const isWanted = ({ language }: Thread): boolean => language < must.length;
  const next = ({ text, threads }: State): Set<number> | undefined => {
    const wanted = threads.filter(isWanted);
    const others = threads.filter((thread) => !isWanted(thread));
    if (new Set(wanted.map(({ language }) => language)).size < must.length) return undefined;
    if (text !== "" && others.some(({ tokens, positions }) => acceptsAnyRest(tokens, positions))) return undefined;
    const space = others.some(({ tokens }) => tokens.includes(WORD_STAR)) ? [SPACE] : [];
    return new Set([FRESH_CODE, ...literalsAhead(wanted), ...space, ...(text === "" ? [SLASH] : [])]);
  };
  for (const state of explore([...must, ...mustNot], budget, next)) {
    const matched = [...matching(state)];
    if (matched.length === must.length && matched.every((language) => language < must.length)) yield state.text;
  }
}

export function firstBetween(
  must: readonly Language[],
  mustNot: readonly Language[],
  budget: Budget,
): string | undefined {
  return textsBetween(must, mustNot, budget).next().value;
}

/** One text, never empty, for each combination of the patterns that some text matches. */
export function oneOfEachKind(patterns: readonly Pattern[], budget: Budget): string[] {
  const found = new Map<string, string>();
  const languages = patterns.map((pattern) => ({ pattern }));
  for (const state of explore(languages, budget, ({ threads }) => new Set([FRESH_CODE, ...literalsAhead(threads)]))) {
    const key = [...matching(state)].join();
    if (state.text !== "" && !found.has(key)) found.set(key, state.text);
  }
  return [...found.values()];
}

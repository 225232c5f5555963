// Wildcard patterns are regular languages, so "is there any text that these match and those do not?" has an answer.
// The search walks all the patterns' automata at once, shortest text first.
import { tokenMatches, wildcardOf } from "./alphabet.ts";
import { ANYTHING, accepts, acceptsAnyRest, type Pattern, startPositions, step, type Tokens } from "./pattern.ts";

export interface Budget {
  steps: number;
}

export class OutOfBudget extends Error {}

/** In a result, stands for any character that no pattern names. */
export const FRESH = "\0";

const FRESH_CODE = -1;
/** The budget bounds time; this bounds the memory of one search. */
const MAX_KEPT_THREADS = 250_000;

export function spend(budget: Budget, steps: number): void {
  budget.steps -= steps;
  if (budget.steps < 0) throw new OutOfBudget();
}

/** One form of one pattern, and where in it the text so far can have led. */
interface Thread {
  id: number;
  pattern: number;
  tokens: Tokens;
  positions: number[];
}

interface State {
  text: string;
  threads: Thread[];
}

/** One of each kind of character that the patterns' wildcards tell apart. */
function specialCharacters(patterns: readonly Pattern[]): number[] {
  const tokens = new Set(patterns.flatMap(({ forms }) => forms.flatMap((form) => form.tokens)));
  const wildcards = [...tokens].filter(wildcardOf);
  const kindOf = (character: number): string =>
    tokens.has(character) ? `${character}` : wildcards.map((token) => tokenMatches(token, character)).join();
  const special = wildcards.flatMap((token) => [...(wildcardOf(token)?.characters ?? [])]).sort((a, b) => b - a);
  return [...new Map(special.map((character) => [kindOf(character), character])).values()].reverse();
}

/** `leading` gives the threads whose literal characters are worth trying next, or nothing at a dead end. */
function* explore(
  patterns: readonly Pattern[],
  budget: Budget,
  leading: (state: State) => Thread[] | undefined,
): Generator<State> {
  const threads = patterns
    .flatMap(({ forms }, pattern) =>
      forms.map(({ tokens }) => ({ pattern, tokens, positions: startPositions(tokens) })),
    )
    .map((thread, id) => ({ ...thread, id }));
  const special = specialCharacters(patterns);
  const queue: State[] = [{ text: "", threads }];
  const seen = new Set<string>();
  let kept = 0;
  for (const state of queue) {
    const leaders = leading(state);
    if (!leaders) continue;
    yield state;
    const ahead = leaders.flatMap(({ tokens, positions }) => positions.flatMap((position) => tokens[position] ?? []));
    for (const character of new Set([FRESH_CODE, ...ahead.filter((token) => !wildcardOf(token)), ...special])) {
      if (!ahead.some((token) => tokenMatches(token, character))) continue;
      spend(budget, state.threads.length + 1);
      const alive: Thread[] = [];
      for (const { id, pattern, tokens, positions } of state.threads) {
        const reached = step(tokens, positions, character);
        if (reached.length > 0) alive.push({ id, pattern, tokens, positions: reached });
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

const matching = ({ threads }: State): number[] => [
  ...new Set(threads.filter(({ tokens, positions }) => accepts(tokens, positions)).map(({ pattern }) => pattern)),
];

/**
 * Texts that all of `must` match and none of `mustNot`, shortest first. If there is any, at least one is found.
 * Where `must` leaves a character open, one that no pattern names is the likeliest to escape `mustNot`. Only those
 * that a wildcard singles out can do better, so nothing else needs trying.
 */
export function* textsBetween(
  must: readonly Pattern[],
  mustNot: readonly Pattern[],
  budget: Budget,
): Generator<string> {
  const leading = ({ threads }: State): Thread[] | undefined => {
    const wanted = threads.filter(({ pattern }) => pattern < must.length);
    const isCaught = threads.slice(wanted.length).some(({ tokens, positions }) => acceptsAnyRest(tokens, positions));
    return isCaught || new Set(wanted.map(({ pattern }) => pattern)).size < must.length ? undefined : wanted;
  };
  for (const state of explore([...must, ...mustNot], budget, leading)) {
    const matched = matching(state);
    if (matched.length === must.length && matched.every((pattern) => pattern < must.length)) yield state.text;
  }
}

export const anyBetween = (must: readonly Pattern[], mustNot: readonly Pattern[], budget: Budget): boolean =>
  !textsBetween(must, mustNot, budget).next().done;

/** One text for each combination of the patterns that some text matches. */
export function oneOfEachKind(patterns: readonly Pattern[], budget: Budget): string[] {
  const found = new Map<string, string>();
  for (const state of explore([...patterns, ANYTHING], budget, ({ threads }) => threads)) {
    const key = matching(state).join();
    if (!found.has(key)) found.set(key, state.text);
  }
  return [...found.values()];
}

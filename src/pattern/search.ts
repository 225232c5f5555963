// Wildcard patterns are regular languages, so "is there any text that these match and those do not?" has an answer.
// The search walks all the patterns' automata at once.
import { tokenMatches, wildcardOf } from "./alphabet.ts";
import { type Budget, OutOfBudget, spend } from "./budget.ts";
import { ANYTHING, accepts, acceptsAnyRest, type Pattern, startPositions, step, type Tokens } from "./pattern.ts";

/** In a result, stands for any character that no pattern names. */
export const FRESH = "\0";

const FRESH_CODE = -1;
/** The budget bounds time; this bounds the memory of one search. */
const MAX_KEPT_THREADS = 250_000;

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

function charactersToTry(leaders: readonly Thread[], special: readonly number[]): number[] {
  const tokensAhead = new Set<number>();
  for (const { tokens, positions } of leaders)
    for (const position of positions) if (position < tokens.length) tokensAhead.add(tokens[position] as number);
  const ahead = [...tokensAhead];
  const characters = new Set([FRESH_CODE, ...ahead.filter((token) => !wildcardOf(token)), ...special]);
  return [...characters].filter((character) => ahead.some((token) => tokenMatches(token, character)));
}

function advance({ text, threads }: State, character: number): State {
  const alive: Thread[] = [];
  for (const { id, pattern, tokens, positions } of threads) {
    const reached = step(tokens, positions, character);
    if (reached.length > 0) alive.push({ id, pattern, tokens, positions: reached });
  }
  return { text: text + (character === FRESH_CODE ? FRESH : String.fromCodePoint(character)), threads: alive };
}

interface Strategy {
  /** The threads whose literal characters are worth trying next, or nothing at a dead end. */
  leading(state: State): Thread[] | undefined;
  /** With this, the search goes deep, to the nearest state first. Without, it finds the shortest text first. */
  distance?(state: State): number;
}

function* explore(patterns: readonly Pattern[], budget: Budget, { leading, distance }: Strategy): Generator<State> {
  const threads = patterns
    .flatMap(({ forms }, pattern) =>
      forms.map(({ tokens }) => ({ pattern, tokens, positions: startPositions(tokens) })),
    )
    .map((thread, id) => ({ id, ...thread }));
  const special = specialCharacters(patterns);
  const waiting: State[] = [{ text: "", threads }];
  const seen = new Set<string>();
  let taken = 0;
  let kept = 0;
  const take = (): State | undefined => (distance ? waiting.pop() : waiting[taken++]);
  for (let state = take(); state; state = take()) {
    const leaders = leading(state);
    if (!leaders) continue;
    yield state;
    const found: State[] = [];
    for (const character of charactersToTry(leaders, special)) {
      spend(budget, state.threads.length + 1);
      const next = advance(state, character);
      const key = next.threads.map(({ id, positions }) => `${id}:${positions}`).join(" ");
      if (seen.has(key)) continue;
      seen.add(key);
      kept += next.threads.length;
      if (kept > MAX_KEPT_THREADS) throw new OutOfBudget();
      found.push(next);
    }
    if (distance) found.reverse().sort((a, b) => distance(b) - distance(a));
    waiting.push(...found);
  }
}

const matching = ({ threads }: State): number[] => [
  ...new Set(threads.filter(({ tokens, positions }) => accepts(tokens, positions)).map(({ pattern }) => pattern)),
];

/** How many tokens the first `count` patterns still have to read, in all. */
function tokensLeft({ threads }: State, count: number): number {
  const least = new Array<number>(count).fill(Number.MAX_SAFE_INTEGER);
  for (const { pattern, tokens, positions } of threads)
    if (pattern < count) least[pattern] = Math.min(least[pattern] as number, tokens.length - (positions.at(-1) ?? 0));
  return least.reduce((sum, left) => sum + left, 0);
}

/**
 * Where `must` leaves a character open, one that no pattern names is the likeliest to escape `mustNot`. Only those
 * that a wildcard singles out can do better, so nothing else needs trying.
 */
function* search(
  must: readonly Pattern[],
  mustNot: readonly Pattern[],
  budget: Budget,
  distance?: Strategy["distance"],
): Generator<string> {
  const leading = ({ threads }: State): Thread[] | undefined => {
    const wanted = threads.filter(({ pattern }) => pattern < must.length);
    const isCaught = threads.slice(wanted.length).some(({ tokens, positions }) => acceptsAnyRest(tokens, positions));
    return isCaught || new Set(wanted.map(({ pattern }) => pattern)).size < must.length ? undefined : wanted;
  };
  for (const state of explore([...must, ...mustNot], budget, { leading, distance })) {
    const matched = matching(state);
    if (matched.length === must.length && matched.every((pattern) => pattern < must.length)) yield state.text;
  }
}

/** Texts that all of `must` match and none of `mustNot`, shortest first. If there is any, at least one is found. */
export const textsBetween = (
  must: readonly Pattern[],
  mustNot: readonly Pattern[],
  budget: Budget,
): Generator<string> => search(must, mustNot, budget);

export const anyBetween = (must: readonly Pattern[], mustNot: readonly Pattern[], budget: Budget): boolean =>
  !search(must, mustNot, budget, (state) => tokensLeft(state, must.length)).next().done;

/** One text for each combination of the patterns that some text matches. */
export function oneOfEachKind(patterns: readonly Pattern[], budget: Budget): string[] {
  const found = new Map<string, string>();
  for (const state of explore([...patterns, ANYTHING], budget, { leading: ({ threads }) => threads })) {
    const key = matching(state).join();
    if (!found.has(key)) found.set(key, state.text);
  }
  return [...found.values()];
}

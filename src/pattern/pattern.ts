import { remembered } from "../base/bounded.ts";
import { flatMap } from "../base/flat-map.ts";
import { BETWEEN_FORMS, ONE, plain, STAR, tokensMeet, wildcardOf } from "./alphabet.ts";
import { type Budget, spend } from "./budget.ts";

/** A pattern as it is put together: a text matches if any of these strings does. */
export type Shape = readonly string[];

/** Code points, of characters and of wildcards. */
export type Tokens = readonly number[];

export interface Form {
  tokens: Tokens;
  /** The literal runs between its wildcards. The first may be empty. */
  runs: readonly string[];
  /** Its only wildcard is the plain `STAR`. */
  isSimple: boolean;
  /** Those that texts have led to so far, by their positions. The first is the start. */
  states?: Map<string, State>;
}

/** Where in a form some text has led, and where each character has led from there. */
interface State {
  positions: readonly number[];
  next: Map<number, State>;
}

export interface Pattern {
  /** Equal for equal shapes. */
  key: string;
  forms: readonly Form[];
}

export const OPTIONAL_FOLDERS = /(?<=^|[/ ])\*\*\//;

const POSITIONS_A_STEP = 4;
const MOST_STATES = 200;
const STAR_TOKEN = STAR.charCodeAt(0);

export const hasWildcard = (written: string): boolean => /[*?]/.test(written);

/** `git push *` also stands for `git push`, `dir/**` for `dir`, and `**` with its slash for nothing. */
export function spellOut(written: string): string[] {
  const [first = "", ...rest] = plain(written).split(OPTIONAL_FOLDERS);
  const forms = rest.reduce(
    (starts, piece) => flatMap(starts, (start) => [`${start}**/${piece}`, start + piece]),
    [first],
  );
  return [...new Set(flatMap(forms, (form) => [form, form.replace(/(?<=.)(?: \*|\/\*\*)$/s, "")]))];
}

export const withWildcards = (form: string, star = STAR, one = ONE): string =>
  form.replace(/\*+/g, star).replaceAll("?", one);

/** A pattern as a person writes it. */
export const glob = (written: string): Shape => spellOut(written).map((form) => withWildcards(form));

export function sequence(...pieces: (Shape | string)[]): Shape {
  let forms = [""];
  for (const piece of pieces)
    forms =
      typeof piece === "string"
        ? forms.map((form) => form + piece)
        : flatMap(forms, (form) => piece.map((end) => form + end));
  return forms;
}

function compileForm(form: string): Form {
  const tokens: number[] = [];
  const runs: string[] = [];
  let [offset, runStart, isSimple] = [0, 0, true];
  for (const character of form) {
    const token = character.codePointAt(0) ?? 0;
    tokens.push(token);
    offset += character.length;
    if (!wildcardOf(token)) continue;
    runs.push(form.slice(runStart, offset - 1));
    runStart = offset;
    isSimple &&= token === STAR_TOKEN;
  }
  return { tokens, runs: [...runs, form.slice(runStart)], isSimple, states: undefined };
}

/** Most patterns of a large policy are only ever compared by their keys, so the forms are made on first use. */
class LazyPattern implements Pattern {
  readonly key: string;
  #shape: Shape;
  #forms: readonly Form[] | undefined;

  constructor(shape: Shape) {
    this.key = shape.join(BETWEEN_FORMS) + shape.length;
    this.#shape = shape;
  }

  get forms(): readonly Form[] {
    this.#forms ??= this.#shape.map(compileForm);
    return this.#forms;
  }
}

export const compile = (shape: Shape): Pattern => new LazyPattern(shape);

export const ANYTHING = compile([STAR]);

const repeats = (token: number | undefined): boolean => token !== undefined && wildcardOf(token)?.repeats === true;

/** Adds a position to a sorted set of them, with the next ones where a star may match nothing. */
function enter(tokens: Tokens, positions: number[], position: number): number[] {
  // Whatever an earlier position can still match, a star can too, so the set stays small.
  if (tokens[position] === STAR_TOKEN) positions.length = 0;
  if (position <= (positions.at(-1) ?? -1)) return positions;
  positions.push(position);
  return repeats(tokens[position]) ? enter(tokens, positions, position + 1) : positions;
}

export const startPositions = (tokens: Tokens): number[] => enter(tokens, [], 0);

/** Every position in the pattern that can be reached by reading one more character, or any that a wildcard matches. No backtracking. */
export function step(tokens: Tokens, positions: readonly number[], character: number): number[] {
  const next: number[] = [];
  for (const position of positions) {
    const token = tokens[position];
    if (token !== undefined && tokensMeet(token, character))
      enter(tokens, next, repeats(token) ? position : position + 1);
  }
  return next;
}

export const accepts = (tokens: Tokens, positions: readonly number[]): boolean => positions.at(-1) === tokens.length;
export const acceptsAnyRest = (tokens: Tokens, positions: readonly number[]): boolean =>
  tokens.at(-1) === STAR_TOKEN && accepts(tokens, positions);

/** Whether the runs stand in the text in order, the first at its start and the last at its end. */
function holdsRuns(runs: readonly string[], text: string): boolean {
  const start = runs[0] as string;
  const end = runs.at(-1) as string;
  if (runs.length === 1 || !text.startsWith(start)) return text === start;
  let from = start.length;
  for (let index = 1; index < runs.length - 1; index++) {
    const run = runs[index] ?? "";
    from = text.indexOf(run, from);
    if (from === -1) return false;
    from += run.length;
  }
  return text.length - end.length >= from && text.endsWith(end);
}

/** Each step is worked out once, so that a later text costs a lookup for each character. */
function walks(form: Form, text: string): boolean {
  const { tokens } = form;
  if (!form.states || form.states.size > MOST_STATES)
    form.states = new Map([["start", { positions: startPositions(tokens), next: new Map() }]]);
  const { states } = form;
  let state = states.get("start") as State;
  for (let at = 0; at < text.length && state.positions.length > 0; ) {
    const character = text.codePointAt(at) as number;
    at += character > 0xffff ? 2 : 1;
    let next = state.next.get(character);
    if (!next) {
      const positions = step(tokens, state.positions, character);
      if (acceptsAnyRest(tokens, positions)) return true;
      next = remembered(states, positions.join(), () => ({ positions, next: new Map() }), Number.POSITIVE_INFINITY);
      state.next.set(character, next);
    }
    state = next;
  }
  return accepts(tokens, state.positions);
}

const formMatches = (form: Form, text: string): boolean =>
  holdsRuns(form.runs, text) && (form.isSimple || walks(form, text));

export const couldStart = ({ forms }: Pattern, start: string): boolean =>
  forms.some(({ runs: [own = ""] }) => own.startsWith(start) || start.startsWith(own));

export function matches({ forms }: Pattern, text: string): boolean {
  if (forms === ANYTHING.forms) return true;
  for (const form of forms) if (formMatches(form, text)) return true;
  return false;
}

/** Every position that can be reached by reading any number of the characters that a star matches. */
function stepOverStar(tokens: Tokens, positions: readonly number[], star: number): number[] {
  const next: number[] = [];
  for (let position of positions) {
    if (position <= (next.at(-1) ?? -1)) continue;
    next.push(position);
    for (let token = tokens[position]; token !== undefined; token = tokens[position]) {
      if (!repeats(token) && !tokensMeet(star, token)) break;
      next.push(++position);
    }
  }
  return next;
}

/** Walks one form token by token, keeping the positions that the other can have reached meanwhile. */
function formsOverlap(a: Form, b: Form, budget?: Budget): boolean {
  const [startA = "", startB = ""] = [a.runs[0], b.runs[0]];
  if (!startA.startsWith(startB) && !startB.startsWith(startA)) return false;
  let positions = startPositions(b.tokens);
  for (const token of a.tokens) {
    if (budget) spend(budget, positions.length / POSITIONS_A_STEP);
    positions = (repeats(token) ? stepOverStar : step)(b.tokens, positions, token);
    if (positions.length === 0) return false;
  }
  return accepts(b.tokens, positions);
}

/** Whether some text matches both. */
export const overlap = (a: Pattern, b: Pattern, budget?: Budget): boolean =>
  a.forms.some((first) => b.forms.some((second) => formsOverlap(first, second, budget)));

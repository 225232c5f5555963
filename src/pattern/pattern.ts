/** A pattern is a list of tokens: a code point, or one of these. */
export const STAR = -1;
export const ONE = -2;
/** The star of a leading `VAR=*`, which stops at the end of its word. */
export const WORD_STAR = -3;

/** In a template, stands for text that is computed and so could be anything. No shell word can hold a NUL. */
export const HOLE = "\0";

export const OPTIONAL_FOLDERS = /(?<=^|[/ ])\*\*\//;

const SPACE = 0x20;
const LEADING_ASSIGNMENTS = /^(?:[A-Za-z_]\w*\+?=\S*(?: |$))*/;

export type Tokens = readonly number[];

interface Form {
  tokens: Tokens;
  /** The literal text before the first wildcard. */
  start: string;
  /** The text between stars, where `*` is the only wildcard. */
  segments?: string[];
}

export interface Pattern {
  text: string;
  /** A subject matches if any form does: `git push *` has the forms `git push *` and `git push`. */
  forms: readonly Form[];
}

export const isStar = (token: number | undefined): boolean => token === STAR || token === WORD_STAR;
export const hasWildcard = (text: string): boolean => /[*?]/.test(text);

export function literalStart(text: string): string {
  return text.split(/[*?]/, 1)[0] ?? "";
}

function spellOut(text: string): string[] {
  const [first = "", ...rest] = text.split(OPTIONAL_FOLDERS);
  const forms = rest.reduce(
    (starts, piece) => starts.flatMap((start) => [`${start}**/${piece}`, start + piece]),
    [first],
  );
  return [...new Set(forms.flatMap((form) => [form, form.replace(/(?<=.)(?: \*|\/\*\*)$/s, "")]))];
}

function compileForm(text: string, isCommand: boolean): Form {
  const prefixLength = isCommand ? (LEADING_ASSIGNMENTS.exec(text)?.[0].length ?? 0) : 0;
  const tokens: number[] = [];
  let offset = 0;
  for (const character of text) {
    const star = offset < prefixLength ? WORD_STAR : STAR;
    const token = character === "*" ? star : character === "?" ? ONE : (character.codePointAt(0) ?? 0);
    if (!isStar(token) || !isStar(tokens.at(-1))) tokens.push(token);
    offset += character.length;
  }
  const isPlain = !tokens.includes(ONE) && !tokens.includes(WORD_STAR);
  return { tokens, start: literalStart(text), segments: isPlain ? text.split(/\*+/) : undefined };
}

export function compilePattern(text: string, isCommand = false): Pattern {
  return { text, forms: spellOut(text).map((form) => compileForm(form, isCommand)) };
}

/** Adds a position to a sorted set of them, with the next one where a star may match nothing. */
function enter(tokens: Tokens, positions: number[], position: number): void {
  // Whatever an earlier position can still match, a star can too, so the set stays small.
  if (tokens[position] === STAR) positions.length = 0;
  if (position > (positions.at(-1) ?? -1)) positions.push(position);
  if (isStar(tokens[position]) && position + 1 > (positions.at(-1) ?? -1)) positions.push(position + 1);
}

export function startPositions(tokens: Tokens): number[] {
  const positions: number[] = [];
  enter(tokens, positions, 0);
  return positions;
}

/** Every position in the pattern that can be reached by reading one more character. No backtracking. */
export function step(tokens: Tokens, positions: readonly number[], character: number): number[] {
  const next: number[] = [];
  for (const position of positions) {
    const token = tokens[position];
    if (token === STAR || (token === WORD_STAR && character !== SPACE)) enter(tokens, next, position);
    else if (token === character || token === ONE) enter(tokens, next, position + 1);
  }
  return next;
}

export const accepts = (tokens: Tokens, positions: readonly number[]): boolean => positions.at(-1) === tokens.length;
export const acceptsAnyRest = (tokens: Tokens, positions: readonly number[]): boolean =>
  tokens.at(-1) === STAR && accepts(tokens, positions);

function run(tokens: Tokens, text: string, hole?: string): boolean {
  let positions = startPositions(tokens);
  for (const character of text) {
    const [first] = positions;
    if (first === undefined || acceptsAnyRest(tokens, positions)) break;
    positions =
      character === hole
        ? Array.from({ length: tokens.length - first + 1 }, (_, index) => first + index)
        : step(tokens, positions, character.codePointAt(0) ?? 0);
  }
  return accepts(tokens, positions);
}

function matchesSegments(segments: string[], subject: string): boolean {
  const last = segments.length - 1;
  if (last === 0) return subject === segments[0];
  let from = segments[0]?.length ?? 0;
  for (let index = 1; index < last; index++) {
    const segment = segments[index] ?? "";
    const found = subject.indexOf(segment, from);
    if (found === -1) return false;
    from = found + segment.length;
  }
  const end = segments[last] ?? "";
  return subject.length - end.length >= from && subject.endsWith(end);
}

export function matches(pattern: Pattern, subject: string): boolean {
  for (const { tokens, start, segments } of pattern.forms) {
    if (subject.startsWith(start) && (segments ? matchesSegments(segments, subject) : run(tokens, subject)))
      return true;
  }
  return false;
}

/** Whether the pattern matches the template for some value of its holes. */
export function couldMatch(pattern: Pattern, template: string): boolean {
  return pattern.forms.some(({ tokens }) => run(tokens, template, HOLE));
}

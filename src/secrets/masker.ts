// The one piece of code that decides what is masked, for all that we write or print.
import { mapStrings } from "../base/json.ts";
import type { Span } from "../base/json-text.ts";
import { findSecrets, holdsHint } from "./detect.ts";
import { type FoundSecret, spansOf, textOf } from "./forms/form.ts";
import { UNFINISHED_TOKEN } from "./forms/shapes.ts";
import { SAMPLE_LENGTH } from "./generated.ts";
import { createKnownValues } from "./known.ts";
import { holdsPlaceholder, PLACEHOLDER, placeholder, type Secrecy, secrecyOf } from "./names.ts";
import { shellSafePieces } from "./shell-safe.ts";
import { isDistinctive, isIdentifier, isInert, isUnlikeAName, looksLikeId, looksLikeKey } from "./values.ts";

export type Replacement = Span & { placeholder: string };

/**
 * A value that is unlike any name is masked wherever it turns up. One that is only a word, such as `production-eu1`, is
 * a guess: it is masked where it is named as a secret, and elsewhere only in output, which no rule sees.
 */
export interface Masker {
  /** For any text. If it is a command or a path, it keeps its shape and its ordinary words. */
  text(text: string): string;
  /** For text that no rule sees: a message, a file's content, what a command printed. */
  output(text: string): string;
  /** The secrets in output that may go on, in order, with the start of a known one at the very end. */
  findInStream(text: string): Replacement[];
  /** Notes the secrets in a text that is not written as it is. */
  learnFrom(text: string): void;
  /** Masks a value for where it stands. With no `secrecy`, it is known to be a secret. */
  whole(value: string, secrecy?: Secrecy): string;
  /** No piece of this path is looked for as a secret: every verdict depends on the workspace's name. */
  spare(path: string): void;
  /** A quick test of JSON-escaped bytes. If false, there is nothing to find in them. */
  mayHoldSecret(raw: string): boolean;
  /** The part of that test that looks for values that it has learned. */
  holdsLearned(raw: string): boolean;
  /** Grows whenever it learns a value to look for. */
  learned(): number;
  /** How many different secrets it has masked. */
  count(): number;
}

/** Secrets that outlast a process. */
export interface SecretMemory {
  keep(value: string): void;
  findIn(text: string): string[];
}

export interface MaskerOptions {
  /** The values of its secret-looking variables are masked wherever they appear. */
  environment?: Record<string, string | undefined>;
  /** The user's own, with the flags `dg`. */
  patterns?: readonly RegExp[];
  /** It is searched for in `text` alone. */
  memory?: SecretMemory;
}

const MOST_NUMBERS = 100_000;
const MOST_SPARED = 2000;
/** Escapes that an encoder need not use, and that hide a word or a value from a search of the bytes. */
const NEEDLESS_ESCAPE = /\\(?:u00[2-7]|\/)/;

function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

export function applyReplacements(text: string, replacements: readonly Replacement[]): string {
  let result = "";
  let from = 0;
  for (const { start, end, placeholder } of replacements) {
    result += text.slice(from, start) + placeholder;
    from = end;
  }
  return result + text.slice(from);
}

/** A value as it is, and as JSON's bytes and a URL hold it. */
function spellingsOf(value: string): string[] {
  if (/^[\w.~-]+$/.test(value)) return [value];
  const bytes = Buffer.from(JSON.stringify(value).slice(1, -1));
  return [value, bytes.toString("latin1"), encodeURIComponent(Buffer.from(value).toString())];
}

const isWordOfItsOwn = (text: string, { start, end }: Span): boolean =>
  (!/[\w/-]/.test(text.charAt(start - 1)) || text[start - 2] === "\\") && !/^\.?[\w/-]/.test(text.slice(end, end + 2));

/** Whether `text` could change by what the masker learns from another text, which must then be read first. */
export const mayHoldLearnedValue = (text: string): boolean =>
  text.split(/\s+/).some((word) => word.length > SAMPLE_LENGTH || isUnlikeAName(word));

export function createMasker({ environment = {}, patterns = [], memory }: MaskerOptions = {}): Masker {
  // Placeholders are numbered in order of appearance: a hash would let a guess at the secret be checked.
  const numbers = new Map<string, number>();
  let lastNumber = 0;
  const known = createKnownValues();
  const spared = new Set<string>();
  /** The secret that the last streamed text ended in. Once it has grown, it keeps its number. */
  let growing: string | undefined;

  function learn(value: string, secrecy?: Secrecy, isKept = false): void {
    // `TOKEN='git push '` must not hide every later `git push`.
    if (/\s/.test(value) && secrecy) {
      for (const word of value.split(/\s+/)) if (looksLikeKey(word)) learn(word, secrecy, isKept);
      return;
    }
    if (!isDistinctive(value)) return;
    for (const path of spared) if (path.includes(value)) return;
    const isCertain = !secrecy || (isUnlikeAName(value) && !(secrecy === "possible" && looksLikeId(value)));
    if (!isCertain && (secrecy !== "sure" || isIdentifier(value))) return;
    for (const spelling of spellingsOf(value)) {
      const before = known.additions();
      known.add(spelling, { isGuess: !isCertain, isKept });
      if (isCertain && !isKept && known.additions() > before) memory?.keep(spelling);
    }
  }

  function placeholderFor(value: string): string {
    const number =
      numbers.get(value) ?? (growing && value.startsWith(growing) ? numbers.get(growing) : undefined) ?? ++lastNumber;
    if (numbers.size < MOST_NUMBERS) numbers.set(value, number);
    return placeholder(number);
  }

  /** What was masked before stays as it is, and its number is not given out again. */
  function withoutPlaceholders(text: string, findings: FoundSecret[]): FoundSecret[] {
    if (!holdsPlaceholder(text)) return findings;
    for (const [, number] of text.matchAll(PLACEHOLDER)) lastNumber = Math.max(lastNumber, Number(number) % 1e9);
    return findings.filter((finding) => !holdsPlaceholder(textOf(text, finding)));
  }

  function findAndLearn(text: string, mayBeJudged: boolean, unfinished: boolean): FoundSecret[] {
    const found = withoutPlaceholders(text, findSecrets(text, mayBeJudged));
    for (const finding of found) learn(textOf(text, finding), finding.secrecy);
    const asFinding = (span: Span): FoundSecret => ({
      start: span.start,
      end: span.end,
      secrecy: "sure",
      isLiteral: true,
    });
    const matched = withoutPlaceholders(text, patterns.flatMap((pattern) => spansOf(pattern, text)).map(asFinding));
    for (const value of matched.map((span) => textOf(text, span))) if (!/\s/.test(value)) learn(value);
    const takesGuess = (span: Span): boolean => !mayBeJudged && isWordOfItsOwn(text, span);
    return found.concat(matched, known.sightings(text, { unfinished, takesGuess }).map(asFinding));
  }

  const numbered = (text: string, spans: Span[]): Replacement[] =>
    mergeSpans(spans).map((span) => ({ ...span, placeholder: placeholderFor(textOf(text, span)) }));
  const mask = (text: string, spans: Span[]): string =>
    spans.length === 0 ? text : applyReplacements(text, numbered(text, spans));

  const holdsLearned = (raw: string): boolean =>
    known.sightings(raw, { unfinished: true, takesGuess: () => true }).length > 0 || NEEDLESS_ESCAPE.test(raw);

  for (const [name, value = ""] of Object.entries(environment)) {
    const secrecy = holdsHint(name) && isDistinctive(value) && !isInert(value) ? secrecyOf(name) : undefined;
    const isSecret = secrecy === "possible" ? looksLikeKey(value) : secrecy;
    // Nobody keeps a folder's name in a variable called `…_TOKEN`, though they may in one called `…_KEY`.
    const isGuess = secrecy !== "sure" && !/token$/i.test(name);
    if (isSecret) learn(value.trim(), isGuess ? secrecy : undefined, true);
    if (value.includes("://")) for (const found of findSecrets(value, false)) learn(textOf(value, found), "sure", true);
  }

  return {
    text(text) {
      for (const value of memory?.findIn(text) ?? []) learn(value);
      const pieces = findAndLearn(text, true, false).flatMap((finding) => shellSafePieces(text, finding));
      return mask(text, pieces);
    },
    output: (text) => mask(text, findAndLearn(text, false, false)),
    learnFrom: (text) => void findAndLearn(text, false, false),
    findInStream(text) {
      const started = spansOf(UNFINISHED_TOKEN, text.slice(-100), Math.max(0, text.length - 100));
      const replacements = numbered(text, [...findAndLearn(text, false, true), ...started]);
      const last = replacements.at(-1);
      growing = last?.end === text.length ? text.slice(last.start) : undefined;
      return replacements;
    },
    whole(value, secrecy) {
      const [, scheme = "", secret = value] = /^((?:bearer|basic|token) )(.+)$/is.exec(value) ?? [];
      if (secrecy !== "possible" || scheme || looksLikeKey(secret))
        learn(secret, secrecy && (scheme ? "sure" : secrecy));
      return scheme + placeholderFor(secret);
    },
    spare(path) {
      if (spared.has(path) || spared.size >= MOST_SPARED) return;
      spared.add(path);
      known.removeAll((value) => path.includes(value));
    },
    mayHoldSecret: (raw) => patterns.length > 0 || memory !== undefined || holdsHint(raw) || holdsLearned(raw),
    holdsLearned,
    learned: () => known.additions(),
    count: () => new Set(numbers.values()).size,
  };
}

/** Masks every string in plain data of our own making, such as a decision or a report. */
export const maskData = <T>(data: T, masker: Masker): T => mapStrings(data, (text) => masker.text(text));

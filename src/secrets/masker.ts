// The one piece of code that decides what is a secret, for every file that we write.
import type { Span } from "../base/json-text.ts";
import { findSecrets, HINT, spansOf, UNFINISHED_TOKEN } from "./detect.ts";
import {
  holdsPlaceholder,
  isDistinctive,
  isIdentifier,
  isInert,
  isSecretName,
  looksRandom,
  PLACEHOLDER,
  placeholder,
} from "./names.ts";

export type Replacement = Span & { placeholder: string };

export interface Masker {
  text(text: string): string;
  /** Masks a value for where it stands. One that may only be a setting is not looked for elsewhere. */
  whole(value: string, mayBeSetting?: boolean): string;
  /** No piece of this path is looked for as a secret: every verdict depends on the workspace's name. */
  spare(path: string): void;
  /** Where the secrets are, in order. With `unfinished`, also the start of a known one at the very end. */
  find(text: string, unfinished?: boolean): Replacement[];
  /** A quick test of JSON-escaped bytes. If false, there is nothing to find in them. */
  mayHoldSecret(raw: string): boolean;
  /** How many different secrets it has masked. */
  count(): number;
}

export interface MaskerOptions {
  /** The values of its secret-looking variables are masked wherever they appear. */
  environment?: Record<string, string | undefined>;
  /** The user's own, with the flags `dg`. */
  patterns?: readonly RegExp[];
}

const REMEMBERED_SECRETS = 2000;
const LONGEST_REMEMBERED = 8192;
/** This much of a known secret is enough to hide the rest of it as it streams in. */
const TELLING_START = 6;

function occurrences(text: string, value: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(value); start !== -1; start = text.indexOf(value, start + value.length)) {
    spans.push({ start, end: start + value.length });
  }
  return spans;
}

function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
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

export function createMasker({ environment = {}, patterns = [] }: MaskerOptions = {}): Masker {
  // Placeholders are numbered in order of appearance: a hash would let a guess at the secret be checked.
  const numbers = new Map<string, number>();
  let lastNumber = 0;
  /** Each known secret, with a piece of it that JSON never escapes. */
  const known = new Map<string, string>();

  const spared = new Set<string>();
  /** The secret that the last streamed text ended in. Once it has grown, it keeps its number. */
  let growing: string | undefined;

  function learn(value: string): void {
    if (known.has(value) || !isDistinctive(value) || value.length > LONGEST_REMEMBERED) return;
    for (const path of spared) if (path.includes(value)) return;
    known.set(value, /[\w.-]+/.exec(value.slice(0, TELLING_START))?.[0] ?? "");
    if (known.size > REMEMBERED_SECRETS) known.delete(known.keys().next().value as string);
  }

  function placeholderFor(value: string): string {
    const number =
      numbers.get(value) ?? (growing && value.startsWith(growing) ? numbers.get(growing) : undefined) ?? ++lastNumber;
    if (numbers.size < 50 * REMEMBERED_SECRETS) numbers.set(value, number);
    return placeholder(number);
  }

  function startAtEnd(text: string, value: string): Span[] {
    const start = text.lastIndexOf(value.slice(0, TELLING_START));
    return start !== -1 && value.startsWith(text.slice(start)) ? [{ start, end: text.length }] : [];
  }

  function find(text: string, unfinished = false): Replacement[] {
    if (holdsPlaceholder(text))
      for (const [, number] of text.matchAll(PLACEHOLDER)) lastNumber = Math.max(lastNumber, Number(number) % 1e9);
    const found = [...findSecrets(text), ...patterns.flatMap((pattern) => spansOf(pattern, text))].filter(
      ({ start, end }) => !holdsPlaceholder(text.slice(start, end)),
    );
    // `TOKEN='git push '` must not hide every later `git push`.
    for (const value of found.map(({ start, end }) => text.slice(start, end)))
      if (!isIdentifier(value) && !/\s/.test(value)) learn(value);
    if (unfinished) found.push(...spansOf(UNFINISHED_TOKEN, text.slice(-100), Math.max(0, text.length - 100)));
    const sightings = [...known.keys()].flatMap((value) =>
      unfinished ? [...occurrences(text, value), ...startAtEnd(text, value)] : occurrences(text, value),
    );
    const spans = mergeSpans([...found, ...sightings]);
    const replacements = spans.map((span) => ({
      ...span,
      placeholder: placeholderFor(text.slice(span.start, span.end)),
    }));
    const last = spans.at(-1);
    growing = unfinished && last?.end === text.length ? text.slice(last.start) : undefined;
    return replacements;
  }

  function mayHoldSecret(raw: string): boolean {
    if (patterns.length > 0 || HINT.test(raw) || (raw.includes("\\u") && /\\u00[2-7]/.test(raw))) return true;
    for (const piece of known.values()) if (raw.includes(piece)) return true;
    return false;
  }

  for (const [name, value = ""] of Object.entries(environment)) {
    if (HINT.test(name) && isSecretName(name) && !isInert(value)) learn(value.trim());
    if (value.includes("@")) for (const { start, end } of findSecrets(value)) learn(value.slice(start, end));
  }

  return {
    find,
    mayHoldSecret,
    text: (text) => (known.size === 0 && !mayHoldSecret(text) ? text : applyReplacements(text, find(text))),
    spare(path) {
      if (spared.has(path) || spared.size >= REMEMBERED_SECRETS) return;
      spared.add(path);
      for (const value of known.keys()) if (path.includes(value)) known.delete(value);
    },
    whole(value, mayBeSetting) {
      const [, scheme = "", secret = value] = /^((?:bearer|basic|token) )(.+)$/is.exec(value) ?? [];
      if (!mayBeSetting || scheme || (secret.length >= 16 && looksRandom(secret) && !secret.includes("://")))
        learn(secret);
      return scheme + placeholderFor(secret);
    },
    count: () => new Set(numbers.values()).size,
  };
}

/** Masks every string in plain data of our own making, such as a decision or a report. */
export function maskData<T>(data: T, masker: Masker): T {
  if (typeof data === "string") return masker.text(data) as T;
  if (Array.isArray(data)) return data.map((item: unknown) => maskData(item, masker)) as T;
  if (typeof data !== "object" || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, maskData(value, masker)])) as T;
}

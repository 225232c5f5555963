// Finds secrets in free text. A span never takes in a quote or an operator that the shell would act on.
import type { Span } from "../base/json-text.ts";
import { namedValues } from "./named-values.ts";

const TOKEN_SHAPES = [
  /gh[pousr]_[A-Za-z\d]{20,}/,
  /github_pat_\w{20,}/,
  /glpat-[\w-]{16,}/,
  /sk-(?=[\w-]{0,60}\d)[\w-]{20,}/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{10,}/,
  /whsec_[A-Za-z\d]{16,}/,
  /xox[abeprs]-[\w-]{10,}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /AIza[\w-]{30,}/,
  /ya29\.[\w-]{20,}/,
  /(?:npm|hf|vck)_[A-Za-z\d]{30,}/,
  /gsk_[\w-]{8,}/,
  /pypi-AgE[\w-]{30,}/,
  /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]*/,
];

/** The start of a token that is still streaming in, where nothing else starts that way. */
export const UNFINISHED_TOKEN =
  /(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|sk-(?:ant|proj)-|[sr]k_live_|xox[abeprs]-|gsk_|AKIA|AIza)[\w-]{1,40}$/dg;

/** Each of these holds the secret in its one group. */
const IN_CONTEXT = [
  new RegExp(`(?<![A-Za-z\\d_-])(${TOKEN_SHAPES.map((shape) => shape.source).join("|")})`, "dg"),
  /\bauthorization["']?\s{0,3}[:=]\s{0,3}["']?(?:bearer|basic|token|digest|bot|apikey) {1,3}([\w.~+/=:-]{4,})/dgi,
  /\bbearer {1,3}((?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{8,})/dgi,
  /:\/\/[^\s:/@'"]{0,100}:(?!\$)([^\s/@'"`;&|<>(){}\\]{3,200})@/dg,
  /\bcurl\b[^\n]{0,200}? (?:-u|--user) {1,3}["']?[\w.@-]{1,100}:([^\s'"`$;&|<>()\\]{3,})/dg,
  /\bmysql\w{0,8}\b[^\n;&|]{0,200}? -p["']?([^\s'"`$;&|<>()\\]{3,})/dg,
  /(?<=\bcookie: (?:[\w.-]{1,60}=[^\s;'"]{0,400}; ){0,20}[\w.-]{1,60})=([\w.~+/=%-]{6,})/dgi,
];

/** Text without any of these holds nothing that `findSecrets` would find. */
export const HINT =
  /secret|token|pass|key|auth|bearer|cookie|credential|_p(?:wd|at)|_dsn|gh[pousr]_|glpat-|[sr]k[-_]|whsec_|xox|a[ks]ia|aiza|ya29|npm_|hf_|vck_|pypi-|eyj|:\/\/|curl|mysql/i;

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----([^-]*)/dg;
/** The escapes of JSON that is quoted within text, and a terminal's colours. */
const DISGUISE = new RegExp(`\\\\[nrt"]|${String.fromCharCode(0x1b)}\\[[\\d;]{0,20}[mK]`, "g");

/** The span of each match's first group, or of the whole match where there is none. */
export function spansOf(pattern: RegExp, text: string, offset = 0): Span[] {
  return Array.from(text.matchAll(pattern), (match) => match.indices?.[1] ?? match.indices?.[0] ?? [0, 0])
    .map(([start = 0, end = 0]) => ({ start: offset + start, end: offset + end }))
    .filter(({ start, end }) => end > start);
}

const within =
  (pattern: RegExp, text: string) =>
  ({ start, end }: Span): Span[] =>
    spansOf(pattern, text.slice(start, end), start);

function findPlainSecrets(text: string): Span[] {
  return [
    // A dollar sign stays, so that what was computed still is.
    ...IN_CONTEXT.flatMap((pattern) => spansOf(pattern, text)).flatMap(within(/[^$]+/dg, text)),
    ...namedValues(text),
    ...spansOf(PRIVATE_KEY, text).flatMap(within(/(?<!\\)[A-Za-z\d+/=]{8,}/dg, text)),
  ];
}

function findDisguisedSecrets(text: string): Span[] {
  /** For each disguise: where the plain text resumes, and how far behind the original it is from there. */
  const shifts: { from: number; by: number }[] = [];
  const plain = text.replace(DISGUISE, (disguise, at: number) => {
    const replacement = disguise === '\\"' ? '"' : disguise.startsWith("\\") ? "\n" : "";
    const by = (shifts.at(-1)?.by ?? 0) + disguise.length - replacement.length;
    shifts.push({ from: at + disguise.length - by, by });
    return replacement;
  });
  const spans = shifts.length > 0 ? findPlainSecrets(plain).sort((a, b) => a.start - b.start) : [];
  let passed = 0;
  return spans.flatMap(({ start, end }) => {
    while ((shifts[passed]?.from ?? Number.POSITIVE_INFINITY) <= start) passed++;
    const by = shifts[passed - 1]?.by ?? 0;
    const value = plain.slice(start, end);
    return text.startsWith(value, start + by) && !/[\s"'`$;&|<>()\\]/.test(value)
      ? [{ start: start + by, end: end + by }]
      : [];
  });
}

export function findSecrets(text: string): Span[] {
  return HINT.test(text) ? [...findPlainSecrets(text), ...findDisguisedSecrets(text)] : [];
}

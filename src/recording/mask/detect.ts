// Finds secrets in free text. A span never takes in a quote or an operator that the shell would act on.
import type { Span } from "../../wire/json-text.ts";
import { isConstantCase, isInert, isSecretName, looksRandom } from "./names.ts";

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

/** Each of these holds the secret in its one group. */
const IN_CONTEXT = [
  new RegExp(`(?<![A-Za-z\\d_-])(${TOKEN_SHAPES.map((shape) => shape.source).join("|")})`, "dg"),
  /\bauthorization["']?\s{0,3}[:=]\s{0,3}["']?(?:bearer|basic|token|digest|bot|apikey) {1,3}([\w.~+/=:-]{4,})/dgi,
  /\bbearer {1,3}((?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{8,})/dgi,
  /:\/\/[^\s:/@'"]{0,100}:([^\s/@'"`$;&|<>()\\]{3,200})@/dg,
  /\bcurl\b[^\n]{0,200}? (?:-u|--user) {1,3}["']?[\w.@-]{1,100}:([^\s'"`$;&|<>()\\]{3,})/dg,
];

/** Text without any of these holds nothing that `findSecrets` would find. */
export const HINT =
  /secret|token|pass|key|auth|bearer|cookie|credential|_p(?:wd|at)|_dsn|gh[pousr]_|glpat-|[sr]k[-_]|whsec_|xox|a[ks]ia|aiza|ya29|npm_|hf_|vck_|pypi-|eyj|:\/\/|curl/i;

const NAMED = /(?<![\w.-])([\w.-]{3,80})(["']?[ \t]{0,3}[:=][ \t]{0,3}| )/g;
const BARE_VALUE = /[^\s"'`$;&|<>(){}[\]\\,]+/y;
const QUOTED_VALUE = /'[^'\n]{1,500}'|"[^"\n$`\\]{1,500}"/y;
const AUTH_SCHEME = /^(bearer|basic|token|digest|bot|apikey)( |$)/i;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----([^-]*)/dg;

function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

/** In `echo 'TOKEN='; git push; echo 'x'` the quote after the name closes a string, and what follows is no value. */
function opensString(text: string, index: number): boolean {
  const before = text.slice(Math.max(0, index - 2000), index);
  return before.slice(before.lastIndexOf("\n") + 1).split(text.charAt(index)).length % 2 === 1;
}

function isBareSecret(name: string, separator: string, value: string, next: string): boolean {
  if (/^[=:-]/.test(value) || next === "(" || next === "[" || AUTH_SCHEME.test(value)) return false;
  if (/^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$/.test(value) && !(isConstantCase(name) && separator === "=")) return false;
  if (separator !== "=") return looksRandom(value) && !/^[A-Z][a-z]+\d*([A-Z][a-z]+\d*)+$/.test(value);
  // `connect(password=password)` is code; `password=swordfish` is a setting.
  return isConstantCase(name) || looksRandom(value) || !(next === "," || next === ")" || value === name);
}

function namedValue(text: string, match: RegExpExecArray): Span | undefined {
  const [whole, name = "", separator = ""] = match;
  if ((separator === " " && !name.startsWith("--")) || !isSecretName(name)) return undefined;
  const start = match.index + whole.length;
  const quoted = matchAt(QUOTED_VALUE, text, start)?.slice(1, -1);
  if (quoted !== undefined) {
    const isProse = /\s/.test(quoted) && !isConstantCase(name);
    const isSecret =
      !isInert(quoted) &&
      !isProse &&
      !AUTH_SCHEME.test(quoted) &&
      (opensString(text, start) || /^[\w+/=.-]+$/.test(quoted));
    return isSecret ? { start: start + 1, end: start + 1 + quoted.length } : undefined;
  }
  const value = matchAt(BARE_VALUE, text, start);
  if (value === undefined || isInert(value)) return undefined;
  const end = start + value.length;
  return isBareSecret(name, separator, value, text.charAt(end)) ? { start, end } : undefined;
}

function privateKeyLines(match: RegExpExecArray): Span[] {
  const [start = 0] = match.indices?.[1] ?? [];
  return Array.from((match[1] ?? "").matchAll(/(?<!\\)[A-Za-z\d+/=]{8,}|(?<=\\n)[A-Za-z\d+/=]{8,}/g), (line) => ({
    start: start + line.index,
    end: start + line.index + line[0].length,
  }));
}

/** The span of each match's first group, or of the whole match where there is none. */
export function spansOf(pattern: RegExp, text: string): Span[] {
  return Array.from(text.matchAll(pattern), (match) => match.indices?.[1] ?? match.indices?.[0] ?? [0, 0])
    .map(([start = 0, end = 0]) => ({ start, end }))
    .filter(({ start, end }) => end > start);
}

export function findSecrets(text: string): Span[] {
  if (!HINT.test(text)) return [];
  return [
    ...IN_CONTEXT.flatMap((pattern) => spansOf(pattern, text)),
    ...Array.from(text.matchAll(NAMED)).flatMap((match) => namedValue(text, match) ?? []),
    ...Array.from(text.matchAll(PRIVATE_KEY)).flatMap(privateKeyLines),
  ];
}

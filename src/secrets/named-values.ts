// `NAME=value` and its kin, where the name looks secret and the value is not just code.
import type { Span } from "../base/json-text.ts";
import { isConstantCase, isIdentifier, isInert, isSecretName, looksRandom } from "./names.ts";

const NAMED = /(?<![\w.-])([\w.-]{3,80})(["']?[ \t]{0,40}[:=][ \t]{0,40}| )/g;
const BARE_VALUE = /[^\s"'`$;&|<>(){}[\]\\,]+/y;
const QUOTED_VALUE = /'[^'\n]{1,500}'|"[^"\n$`\\]{1,500}"/y;
/** More of a value, after a character that must stay because the shell may act on it. */
const CONTINUATION = /(\\?[$&])([\w+/=.%@!#*^~-]+)/y;
const LINE_END = /[ \t]{0,40}(?:\r?\n|$|#|["',;)}])/y;
const AUTH_SCHEME = /^(bearer|basic|token|digest|bot|apikey)( |$)/i;

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text) ?? undefined;
}

/** In `echo 'TOKEN='; git push; echo 'x'` the quote after the name closes a string, and what follows is no value. */
function opensString(text: string, index: number): boolean {
  const before = text.slice(Math.max(0, index - 2000), index);
  return before.slice(before.lastIndexOf("\n") + 1).split(text.charAt(index)).length % 2 === 1;
}

function isBareSecret(name: string, separator: string, value: string, text: string, end: number): boolean {
  const next = text.charAt(end);
  const isSetting = isConstantCase(name) && separator === "=";
  if (/^[=:]/.test(value) || next === "(" || next === "[" || AUTH_SCHEME.test(value)) return false;
  if (isSetting) return true;
  if (value.startsWith("-") || isIdentifier(value) || /^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$/.test(value)) return false;
  // `connect(password=password)` is code; `password=swordfish` is a setting.
  if (separator === "=") return looksRandom(value) || !(next === "," || next === ")" || value === name);
  if (separator === " ") return looksRandom(value);
  const endsLine = next === "" || next === "\n" || next === "\r";
  const isPassphrase = endsLine && separator.startsWith(":") && value.length >= 10 && /^pass/i.test(name);
  return (isPassphrase || looksRandom(value)) && matchAt(LINE_END, text, end) !== undefined;
}

function bareSpans(name: string, separator: string, text: string, start: number): Span[] {
  const [value] = matchAt(BARE_VALUE, text, start) ?? [];
  let end = start + (value?.length ?? 0);
  if (value === undefined || isInert(value) || !isBareSecret(name, separator, value, text, end)) return [];
  // A leading # may start a comment, which must go on being one.
  const spans = [{ start: value.startsWith("#") ? start + 1 : start, end }].filter((span) => span.end > span.start);
  for (let more = matchAt(CONTINUATION, text, end); more; more = matchAt(CONTINUATION, text, end)) {
    const [whole, joint = "", rest = ""] = more;
    // After an ampersand, it may as well be the next command, or the next parameter of a URL.
    if (joint === "&" ? !looksRandom(rest) || rest.includes("=") : isConstantCase(rest)) break;
    spans.push({ start: end + joint.length, end: end + whole.length });
    end += whole.length;
  }
  return spans;
}

function spansAfter(text: string, match: RegExpExecArray): Span[] {
  const [whole, name = "", separator = ""] = match;
  if ((separator === " " && !name.startsWith("--")) || !isSecretName(name)) return [];
  const start = match.index + whole.length;
  const quoted = matchAt(QUOTED_VALUE, text, start)?.[0].slice(1, -1);
  if (quoted === undefined)
    return bareSpans(name, separator, text, text[start] === '"' && opensString(text, start) ? start + 1 : start);
  const isCode =
    (/\s/.test(quoted) && !isConstantCase(name)) || (separator !== "=" && isIdentifier(quoted) && !/pass/i.test(name));
  const isSecret =
    !isInert(quoted) &&
    !isCode &&
    !AUTH_SCHEME.test(quoted) &&
    (opensString(text, start) || /^[\w+/=.-]+$/.test(quoted));
  return isSecret ? [{ start: start + 1, end: start + 1 + quoted.length }] : [];
}

export function namedValues(text: string): Span[] {
  return Array.from(text.matchAll(NAMED)).flatMap((match) => spansAfter(text, match));
}

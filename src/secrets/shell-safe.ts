import type { Span } from "../base/json-text.ts";
import { type FoundSecret, spansWithin, textOf } from "./forms/form.ts";
import { isUnlikeAName } from "./values.ts";

/** An escape is matched whole and then left, so that JSON stays JSON. A `#` that starts a word may start a comment. */
const between = (operators: string): RegExp =>
  new RegExp(`\\\\u[\\da-f]{4}|\\\\[^"'\`]?|[^${operators}#][^${operators}]*`, "dg");
const OPERATORS = "\"'`$;&|<>(){}\\\\\\n";
const BETWEEN_OPERATORS_IN_STRING = between(OPERATORS);
const BETWEEN_OPERATORS = between(`${OPERATORS}\\s*?[\\]`);

/**
 * The pieces of a secret that can be masked in what may be a command. Whatever a shell acts on stays, so that the line
 * splits as it did, and so does an ordinary word after it, which may be a program or a variable.
 */
export function shellSafePieces(text: string, finding: FoundSecret): Span[] {
  const value = textOf(text, finding);
  if (/^[\w+/=.-]+$/.test(value)) return [finding];
  const isAllText = finding.isLiteral && !/\$[({]|`/.test(value);
  return spansWithin(isAllText ? BETWEEN_OPERATORS_IN_STRING : BETWEEN_OPERATORS, text, finding).filter((piece) => {
    const before = text.slice(Math.max(finding.start, piece.start - 2), piece.start);
    const words = textOf(text, piece);
    if (words.startsWith("\\")) return false;
    if (/^#?$|[*?[\]]$/.test(before)) return true;
    if (/\$\{?$/.test(before)) return /[a-z]/.test(words) && isUnlikeAName(words);
    const mayBeCommand = /[;&|(<>\s]$/.test(before);
    return isAllText || isUnlikeAName(words) || (!mayBeCommand && /^[A-Za-z]*\d[A-Za-z\d]*$/.test(words));
  });
}

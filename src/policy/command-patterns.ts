// How a `bash` rule's pattern is read.
import { anyExcept } from "../pattern/alphabet.ts";
import { type Shape, spellOut, withWildcards } from "../pattern/pattern.ts";
import { seal } from "../plan/shell/spellings.ts";

/** The star of a leading `VAR=*` stops at the end of its word. */
const WORD_STAR = anyExcept(" ");
const LEADING_ASSIGNMENTS = /^(?:[A-Za-z_]\w*\+?=\S*(?: |$))*/;
/** A quote that is never closed runs to the end: in `psql -c 'drop *`, the star stands for the closing one. */
const QUOTING = /'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\(.)/gs;
const WORD = /(?:'[^']*'?|"(?:[^"\\]|\\.)*"?|\\.|[^ ])+/gs;
/** Substitutions nest as deep here as anyone writes them in a rule. */
const EXPANSION = /[$<>]\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|`[^`]*`|\$\{[^}]*\}|\$(?:[A-Za-z_]\w*|[\d@#$!])/g;

const unquote = (word: string): string =>
  word.replace(
    QUOTING,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  );

/** A pattern's words, whose quotes come off as a command's do. */
export const patternWords = (written: string): string[] => (written.match(WORD) ?? []).map(unquote);

/** Text that is already without quotes. */
export function wordsShape(text: string): Shape {
  return spellOut(text).map((form) => {
    const [prefix = ""] = LEADING_ASSIGNMENTS.exec(form) ?? [];
    return withWildcards(prefix, WORD_STAR) + withWildcards(form.slice(prefix.length));
  });
}

export function commandShape(written: string): Shape {
  const spaced = written.replace(/ +/g, " ");
  if (!/['"\\$`(]/.test(written)) return wordsShape(spaced);
  // Within a substitution, a command keeps its quotes.
  const sealed = patternWords(written.replace(EXPANSION, seal)).join(" ");
  return [...new Set([spaced, patternWords(written).join(" "), sealed])].flatMap(wordsShape);
}

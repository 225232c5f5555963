import fc from "fast-check";
import { quoteWord } from "../../src/calls/commands.ts";

/** Ways to run one line from within another. `b` is a second, harmless line. */
const NESTINGS = [
  (a, b) => `${a}; ${b}`,
  (a, b) => `${b}\n${a}`,
  (a, b) => `${b} && { ${a}\n}`,
  (a, b) => `! ${b} || { ${a}\n}`,
  (a, b) => `{ ${a}\n} | ${b}`,
  (a) => `( ${a}\n)`,
  (a) => `{ ${a}\n} & wait`,
  (a) => `time { ${a}\n}`,
  (a, b) => `if ${b}; then ${a}\nfi`,
  (a) => `for i in 1; do ${a}\ndone`,
  (a) => `while true; do ${a}\nbreak; done`,
  (a) => `case x in x) ${a}\n;; esac`,
  (a) => `fn${a.length}() { ${a}\n}; fn${a.length}`,
  (a, b) => `${b} "$( ${a}\n)"`,
  (a, b) => `${b} \`${a.replace(/[\\`$]/g, "\\$&")}\``,
  (a, b) => `${b} <( ${a}\n); wait`,
  (a, b) => `${b} "\${unset:-$( ${a}\n)}"`,
  (a, b) => `${b} <<END${a.length}\n$( ${a}\n)\nEND${a.length}\n:`,
  (a, b) => `${b} <<< "$( ${a}\n)"`,
  (a) => `v=$( ${a}\n)`,
  (a) => `v=(x "$( ${a}\n)")`,
  (a) => `[[ -n $( ${a}\n) ]]`,
  (a) => `: $(( 1$( ${a}\n) ))`,
  (a) => `: > "/dev/null$( ${a}\n)"`,
  (a) => `eval ${quoteWord(a)}`,
  (a) => `bash -c ${quoteWord(a)}`,
  (a) => `bash <<'END${a.length}'\n${a}\nEND${a.length}\n:`,
  (a) => `bash <<< ${quoteWord(a)}`,
  (a) => `(trap ${quoteWord(a)} EXIT)`,
  (a) => `env A=1 bash -ec ${quoteWord(a)}`,
  (a) => `find . -maxdepth 0 -exec bash -c ${quoteWord(a.replaceAll("{}", "x"))} \\;`,
  (a) => `echo x | xargs bash -c ${quoteWord(a)}`,
];

const WRAPPINGS = [
  "",
  "A=1 ",
  "CI=1 ",
  "timeout -k 1 9 ",
  "nice -n 1 ",
  "nohup ",
  "command ",
  "env -u A ",
  "time ",
  "exec ",
  "stdbuf -oL ",
];

const spelledWord = (word) =>
  fc.constantFrom(
    word,
    `'${word}'`,
    `"${word}"`,
    `\\${word}`,
    `${word[0]}''${word.slice(1)}`,
    `$'${word}'`,
    `${word[0]}\\\n${word.slice(1)}`,
    `$'\\x${word.charCodeAt(0).toString(16)}'${word.slice(1)}`,
  );

/** Lines that run `words` in some spelling, inside up to four other constructs. */
export function linesRunning(words, harmless) {
  const command = fc
    .tuple(fc.constantFrom(...WRAPPINGS), ...words.map(spelledWord))
    .map(([wrapping, ...spelled]) => wrapping + spelled.join(" "));
  const nestings = fc.array(fc.tuple(fc.constantFrom(...NESTINGS), fc.constantFrom(...harmless)), { maxLength: 4 });
  return fc
    .tuple(command, nestings)
    .map(([inner, layers]) => layers.reduce((line, [nest, other]) => nest(line, other), inner));
}

const PIECES = [
  ..." \n;&|()<>{}[]$`'\"\\#*?!=~",
  "$(",
  "${",
  "$((",
  "<<",
  "<<<",
  "E",
  "\nE\n",
  "&&",
  "if ",
  "then ",
  "fi",
  "do ",
  "done",
  "case ",
  " in ",
  "esac",
  "[[ ",
  " ]]",
  "eval ",
  "sh -c ",
  "x",
  "one ",
  "two ",
];

/** Shell syntax thrown together, most of it broken. */
export const shellSoup = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(""));

const ZSH_PIECES = [
  ..."*(e: :) x(+ =( ${( e) $~ $= &! &| >! <-> always end () ${x: ::= ${x[".split(" "),
  ..."repeat 1 ,noglob ,nocorrect ,- ,for i (1) ,coproc ,{ , },function ,exec ,builtin ".split(","),
];

export const zshSoup = fc
  .array(fc.constantFrom(...PIECES, ...ZSH_PIECES), { maxLength: 8 })
  .map((pieces) => pieces.join(""));

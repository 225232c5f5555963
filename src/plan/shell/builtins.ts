// Bash's own commands: those that are free, and those that run code out of plain text.
import { flatMap } from "../../base/flat-map.ts";
import { lookUp } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { readWith } from "../../programs/_invocation.ts";
import { HOLE, OPAQUE, type Word } from "../../programs/_words.ts";
import { ARITHMETIC_TEST } from "./arithmetic.ts";
import { doubtIf, type Hazard, subscriptHazards } from "./hazards.ts";
import { ALWAYS_FREE, PLAIN_SHELL_OPTIONS, STEERING_VARIABLE, TESTS, VARIABLE_SETTERS } from "./names.ts";

/** With -k, any later NAME=value argument becomes a variable of that command; -H brings history expansion. */
function isPlainOption({ text, computed }: Word, index: number, args: readonly Word[]): boolean {
  const isName = /^[-+][A-Za-z]*o$/.test(args[index - 1]?.text ?? "");
  return !computed && (isName ? !/^(keyword|histexpand|history)$/.test(text) : /^[-+][A-GI-Za-jl-z]+$/.test(text));
}

export function isFree([program, ...args]: readonly Word[]): boolean {
  const name = program?.text ?? "";
  return ALWAYS_FREE.has(name) || TESTS.has(name) || (name === "set" && args.length > 0 && args.every(isPlainOption));
}

function testHazards(name: string, operands: Word[]): Hazard[] {
  const isSimple = name !== "[[";
  const inOperands = flatMap(operands, (word, index): Hazard[] => {
    const isVariable = /^-[vR]$/.test(operands[index - 1]?.text ?? "");
    const isCompared = [index - 1, index + 1].some((at) => ARITHMETIC_TEST.test(operands[at]?.text ?? ""));
    if (!isVariable && !isCompared && !isSimple) return [];
    const sources = /\w\[/.test(word.text) ? [OPAQUE] : isCompared ? word.sources : [];
    return [
      { type: "computes", sources },
      ...subscriptHazards(word.template),
      ...doubtIf(
        isVariable && (word.computed || word.text.includes("[")),
        "bash runs any subscript in the name given to -v",
      ),
    ];
  });
  // To `[`, a value is syntax too: it could expand to -v and a subscript.
  const words = operands.filter(
    (word, index) => isSimple && (word.splits || (word.computed && operands[index + 1]?.computed)),
  );
  return [...inOperands, { type: "steerable", words, could: "hold a subscript, which bash runs" }];
}

function nameHazards(program: string, word: Word, isHidden: boolean): Hazard[] {
  const [name = ""] = word.template.split(/\+?=/, 1);
  const isNumber = /^\w+=\d+$/.test(word.template);
  const isArray = /=\(/.test(word.template) && word.template !== `${name}=${HOLE}`;
  const isEvaluated = (program === "let" && !isNumber) || name.includes(HOLE) || name.includes("[") || isArray;
  return [
    { type: "sets", name, isNumber },
    ...subscriptHazards(word.template),
    ...doubtIf(isEvaluated, `bash evaluates ${shorten(word.text, 40)}, which can run code`),
    // `export PATH=…` shows what it does, and a rule can name it. `printf -v PATH` and `read PATH` do not.
    ...doubtIf(isHidden && STEERING_VARIABLE.test(name), `it sets ${name}, which changes what later commands run`),
  ];
}

function setterHazards(program: string, args: Word[]): Hazard[] {
  const setter = lookUp(VARIABLE_SETTERS, program);
  if (!setter) return [];
  const { option, implied } = setter;
  const { options, operands } = readWith(
    { syntax: "posix", options: option ? `${option}=` : "-p= -d= -n? -t? -a?" },
    args,
  );
  const names = option ? flatMap(options, ({ values }) => values) : operands;
  const has = (letters: RegExp): boolean => args.some(({ text }) => letters.test(text));
  const first = args.slice(0, 1).filter(({ template }) => option && /^-?\0/.test(template));
  return [
    { type: "steerable", words: first, could: `be ${option}, which sets a variable` },
    ...doubtIf(
      /^(declare|typeset|local)$/.test(program) && has(/^-\w*[in]/),
      "later assignments to this variable are evaluated, and can run code",
    ),
    ...doubtIf(implied === "MAPFILE" && has(/^-\w*C/), "-C runs a command for each line"),
    ...(implied ? [{ type: "sets", name: implied, isNumber: false } as const] : []),
    ...flatMap(names, (word) => nameHazards(program, word, Boolean(option ?? implied))),
  ];
}

/** Options of the shell change what globs match and what programs inherit. */
function optionHazards(name: string, args: readonly Word[]): Hazard[] {
  const named = args.filter((_, index) => /^[-+][A-Za-z]*o$/.test(args[index - 1]?.text ?? ""));
  const odd = name === "set" ? named.find(({ text }) => !PLAIN_SHELL_OPTIONS.has(text)) : undefined;
  const isUnusual =
    name === "shopt" || odd !== undefined || (name === "set" && args.some(({ text }) => /^[-+]\w*[a\dF]/.test(text)));
  return [
    ...(isUnusual ? [{ type: "unusual", why: `comes after ${name}, which changes how it is read` } as const] : []),
    ...doubtIf(
      odd && !/^(allexport|noglob|physical|emacs|vi|hashall|braceexpand|noexec)$/.test(odd.text),
      `${odd?.text} can change how zsh or bash reads later text`,
    ),
    ...doubtIf(
      name === "hash" && args.some(({ text }) => /^-\w*p|=/.test(text)),
      "it makes a name stand for another program",
    ),
  ];
}

export function builtinHazards([program, ...args]: readonly Word[]): Hazard[] {
  const name = program?.text ?? "";
  if (TESTS.has(name)) return testHazards(name, args);
  return name === "set" || name === "shopt" || name === "hash" ? optionHazards(name, args) : setterHazards(name, args);
}

// Bash's own commands: those that are free, those that move the shell, and those that run code out of plain text.
import { lookUp } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { absolute, isRelative } from "../../model/place.ts";
import type { CommandPart } from "../parts.ts";
import { ARITHMETIC_TEST } from "./arithmetic.ts";
import { readOptions } from "./options.ts";
import { ALWAYS_FREE, STEERING_VARIABLE, TESTS, VARIABLE_SETTERS } from "./programs.ts";
import {
  type Directory,
  doubtIfSteered,
  holdsNumber,
  type Reading,
  type Scope,
  setVariable,
  unsure,
} from "./reading.ts";
import type { Word } from "./words.ts";
import { HOLE } from "./words.ts";

const SUBSCRIPT_WITH_CODE = /\w\[.{0,200}?(\$\(|`)/s;

/** Where `cd` leads if it succeeds. */
export function directoryAfter(words: readonly Word[], from: Directory, { context }: Reading): Directory {
  const { given, operands } = readOptions(words.slice(1), "");
  const [target, extra] = operands;
  if (words[0]?.text !== "cd" || extra || target?.computed || target?.text === "-") return unsure(from);
  const path = target?.path ?? "~";
  const sure = (from.sure || !isRelative(path, context)) && given.every(({ name }) => name === "-L");
  return { path: absolute(path, context, from.path), sure };
}

/** `x='a[$(command)]'` looks like data, but bash runs the command wherever it takes the text for a variable. */
export function readSubscript(reading: Reading, text: string, scope: Scope): string | undefined {
  const found = SUBSCRIPT_WITH_CODE.exec(text);
  if (!found) return undefined;
  reading.readScript(`: ${text.slice(found.index + 2).replace(/\][^\]]*$/, "")}`, { ...scope, depth: scope.depth + 1 });
  return `bash can run the command in the subscript of ${shorten(text, 40)}`;
}

function isOnlyOptions(args: readonly Word[]): boolean {
  // With -k, any later NAME=value argument becomes a variable of that command; -H brings history expansion.
  return (
    args.length > 0 &&
    args.every(({ text, computed }, index) => {
      const isName = /^[-+][A-Za-z]*o$/.test(args[index - 1]?.text ?? "");
      return !computed && (isName ? !/^(keyword|histexpand|history)$/.test(text) : /^[-+][A-GI-Za-jl-z]+$/.test(text));
    })
  );
}

function readTest(reading: Reading, part: CommandPart, words: Word[], scope: Scope): void {
  const operands = words.slice(1);
  const isSimple = words[0]?.text !== "[[";
  const isCompared = (index: number): boolean =>
    [index - 1, index + 1].some((at) => ARITHMETIC_TEST.test(operands[at]?.text ?? ""));
  for (const [index, word] of operands.entries()) {
    const isVariable = /^-[vR]$/.test(operands[index - 1]?.text ?? "");
    const isEvaluated = isVariable || isCompared(index);
    if (/\w\[/.test(word.text) && (isEvaluated || isSimple)) part.explicitOnly = false;
    const doubt = isEvaluated || isSimple ? readSubscript(reading, word.template, scope) : undefined;
    if (doubt) part.doubts.push(doubt);
    else if (isVariable && (word.computed || word.text.includes("[")))
      part.doubts.push("bash runs any subscript in the name given to -v");
  }
  const compared = operands.filter((_, index) => isCompared(index)).flatMap((word) => word.sources);
  reading.lastly.push(() => {
    if (!compared.every((name) => holdsNumber(reading, name))) part.explicitOnly = false;
  });
  // To `[`, a value is syntax too: it could expand to -v and a subscript.
  const couldBeSyntax = operands.filter(
    (word, index) => word.splits || (word.computed && operands[index + 1]?.computed),
  );
  if (isSimple) doubtIfSteered(reading, part, couldBeSyntax, "hold a subscript, which bash runs");
}

function readVariableNames(reading: Reading, part: CommandPart, words: Word[], scope: Scope): void {
  const [program, ...args] = words;
  const setter = lookUp(VARIABLE_SETTERS, program?.text);
  if (!setter) return;
  const { option, implied } = setter;
  const options = readOptions(args, option ? `${option}=` : "-p= -d= -n? -t? -a?");
  const names = option ? options.given.flatMap(({ value }) => value ?? []) : options.operands;
  if (option && args[0]?.template.match(/^-?\0/))
    doubtIfSteered(reading, part, args.slice(0, 1), `be ${option}, which sets a variable`);
  if (
    !option &&
    /^(declare|typeset|local)$/.test(program?.text ?? "") &&
    args.some(({ text }) => /^-\w*[in]/.test(text))
  ) {
    part.doubts.push("later assignments to this variable are evaluated, and can run code");
  }
  if (implied?.startsWith("MAPFILE") && args.some(({ text }) => /^-\w*C/.test(text)))
    part.doubts.push("-C runs a command for each line");
  if (implied) setVariable(reading, implied, false);

  for (const word of names) {
    const [name = ""] = word.template.split(/\+?=/, 1);
    setVariable(reading, name, /^\w+=\d+$/.test(word.template));
    const isArithmetic = program?.text === "let" && !/^\w+=\d+$/.test(word.template);
    const doubt = readSubscript(reading, word.template, scope);
    if (doubt) part.doubts.push(doubt);
    else if (
      isArithmetic ||
      name.includes(HOLE) ||
      name.includes("[") ||
      (/=\(/.test(word.template) && word.template !== `${name}=${HOLE}`)
    ) {
      part.doubts.push(`bash evaluates ${shorten(word.text, 40)}, which can run code`);
    }
    // `export PATH=…` shows what it does, and a rule can name it. `printf -v PATH` and `read PATH` do not.
    if ((option || implied) && STEERING_VARIABLE.test(name))
      part.doubts.push(`it sets ${name}, which changes what later commands run`);
  }
}

/** Marks the part as free where it is, and adds the doubts that belong to builtins. */
export function readBuiltin(reading: Reading, part: CommandPart, scope: Scope): void {
  const { prefix, words } = part.main;
  const name = words[0]?.text ?? "";
  const goesNowhere = (): boolean => {
    const target = directoryAfter(words, scope.directory, reading);
    return target.sure && scope.directory.sure && target.path === scope.directory.path;
  };
  const isFree =
    ALWAYS_FREE.has(name) ||
    TESTS.has(name) ||
    (name === "set" && isOnlyOptions(words.slice(1))) ||
    (name === "cd" && goesNowhere());
  part.explicitOnly = isFree && prefix.length === 0;
  if (TESTS.has(name)) readTest(reading, part, words, scope);

  readVariableNames(reading, part, words, scope);
}

// Finds what a command runs besides itself.
import { flatMap } from "../../base/flat-map.ts";
import { recordOf } from "../../programs/_catalogue.ts";
import { currentRecord, readWith } from "../../programs/_invocation.ts";
import type { FileUse, Inspection, Invocation, Runner } from "../../programs/_record.ts";
import { HOLE, literalWord, OPAQUE, type Word, withPlaceholder } from "../../programs/_words.ts";
import type { ForeignShell } from "./foreign.ts";
import { DEFERRING, FOREIGN_SHELLS, SHELL_RECORD, SHELLS, SOURCING, WINDOWS_SHELLS } from "./names.ts";

export type Inner = (
  | { type: "command"; prefix: Word[]; words: Word[]; keepsStdin: boolean }
  | { type: "script"; words: Word[]; deferred?: boolean; shell?: ForeignShell }
  /** A shell that reads its commands from standard input. */
  | { type: "stdin" }
  | { type: "doubt"; why: string }
) & {
  /** It runs in another directory. */
  moves?: boolean;
  /** A runner runs it, here or on another machine. */
  runs?: "here" | "elsewhere";
};

const MAX_FIND_COMMANDS = 32;
const FIND_RUNS = /^-(exec|ok)(dir)?$/;

const doubt = (why: string): Inner => ({ type: "doubt", why });
const INPUT: Word = { ...literalWord("…"), template: HOLE, computed: true, splits: true, sources: [OPAQUE] };

/** `input` is the paths that the command before it in a pipeline prints, if that is all that it prints. */
function withInputArguments(words: Word[], invocation: Invocation, placeholders: string, input?: FileUse[]): Word[] {
  const standsFor = invocation.options.some(({ names }) => /^-[adE]$/.test(names[0] ?? "")) ? undefined : input;
  const option = invocation.given(placeholders).at(-1);
  if (!option) return [...words, { ...INPUT, standsFor }];
  const [value] = option.values;
  const replaced = words.map((word) => withPlaceholder(word, value?.text ?? "{}", [OPAQUE], standsFor));
  // A later option can cancel the replacement, and then the input is appended after all.
  return option === invocation.options.at(-1) && !value?.computed ? replaced : [...replaced, { ...INPUT, standsFor }];
}

function wrapperDoubts({ names, unsure, options, operands }: Invocation, own: number): Inner[] {
  const [unknown] = unsure;
  const before = [...flatMap(options, ({ written }) => written), ...operands.slice(0, own)];
  return [
    ...(unknown && !(operands.length <= own && /^--(help|version)$/.test(unknown))
      ? [doubt(`${unknown} is not a known option of ${names[0]}, so where its command starts is unsure`)]
      : []),
    ...(before.some((word) => word.splits || word.template.startsWith(`-${HOLE}`))
      ? [doubt(`a computed argument of ${names[0]} could change which command it runs; quote it or write it out`)]
      : []),
  ];
}

/** The words of a wrapper's or a runner's command, where its record's lists can say which they are. */
function listedInner(invocation: Invocation, runner: Runner, input?: FileUse[]): Inner[] {
  const has = (list: string | true | undefined): boolean =>
    list === true || (list !== undefined && invocation.given(list).length > 0);
  const rest = invocation.operands.slice(runner.after ?? 0);
  const start = runner.assignments ? rest.findIndex((word) => !/^[^=\0]+=/.test(word.template)) : 0;
  const [prefix, words] = start === -1 ? [rest, []] : [rest.slice(0, start), rest.slice(start)];
  const found = wrapperDoubts(invocation, invocation.operands.length - words.length);
  const texts = invocation.given(runner.scripts ?? "").flatMap(({ values }) => values);
  if (texts.length > 0 && runner.splitsScripts) {
    // The text takes the option's place, so it can hold more options, and it has escapes of its own.
    const escapes = texts.some(({ text }) => /[\\$#]/.test(text))
      ? [doubt(`${invocation.names[0]} reads escapes of its own in this text; write it out`)]
      : [];
    return [
      ...found,
      ...escapes,
      { type: "script", words: [literalWord(invocation.names[0] ?? ""), ...texts, ...rest] },
    ];
  }
  if (texts.length > 0) return [...found, { type: "script", words: [...texts.slice(-1), ...words] }];
  if (words.length === 0) return has(runner.opensShell) ? [...found, { type: "stdin" }] : found;
  if (has(runner.joins)) return [...found, { type: "script", words }];
  const { placeholders } = runner;
  const command = placeholders ? withInputArguments(words, invocation, placeholders, input) : words;
  return [...found, { type: "command", prefix, words: command, keepsStdin: !placeholders }];
}

function withoutVersion(inner: Inner): Inner {
  if (inner.type !== "command" || !inner.words[0] || inner.words[0].computed) return inner;
  return { ...inner, words: inner.words.with(0, literalWord(inner.words[0].text.replace(/(?<=.)(@|==).*/s, ""))) };
}

function innerOfRecord(invocation: Invocation, { commands, scripts = [] }: Inspection, input?: FileUse[]): Inner[] {
  if (!currentRecord(invocation).runs && !commands && scripts.length === 0) return [];
  const runner = currentRecord(invocation).runs ?? { as: "runner", after: Number.POSITIVE_INFINITY };
  if (invocation.given(runner.inert ?? "").length > 0) return [];
  const found = [
    ...(commands?.map((words): Inner => ({ type: "command", prefix: [], words, keepsStdin: true })) ??
      (currentRecord(invocation).runs ? listedInner(invocation, runner, input) : [])),
    ...scripts.map((word): Inner => ({ type: "script", words: [word] })),
  ];
  const moves = runner.moves === true || invocation.given(runner.moves ?? "").length > 0;
  const runs = runner.as !== "runner" ? undefined : runner.elsewhere ? "elsewhere" : "here";
  return found.map((inner) => ({ ...(runner.takesPackage ? withoutVersion(inner) : inner), moves, runs }));
}

const isUnknownFile = (word: Word): boolean => word.computed || /(^|\/)(dev|proc)\/|(^|\/)stdin$/.test(word.text);

function innerOfShell(name: string, args: Word[]): Inner[] {
  // `+e` turns off what `-e` turns on, and takes the same values.
  const unsigned = args.map((word) => (/^\+[A-Za-z]+$/.test(word.text) ? literalWord(`-${word.text.slice(1)}`) : word));
  const { operands, unsure, given } = readWith(SHELL_RECORD, unsigned);
  const found: Inner[] = [];
  if (FOREIGN_SHELLS.has(name)) found.push(doubt(`${name} has a syntax of its own, which is not read here`));
  // In a cluster such as `-oc`, bash takes -o's value from the next word, where getopt would take "c".
  const own = unsigned.slice(0, unsigned.length - operands.length);
  const unusual = unsure[0] ?? own.find((word) => word.computed || /^-\w*[oO]\w/.test(word.text))?.text;
  if (unusual) found.push(doubt(`${unusual} is not a known option of ${name}, so what it runs is unsure`));

  const [operand] = operands[0]?.text === "-" ? operands.slice(1) : operands;
  if (given("-c").length > 0)
    return [...found, operand ? { type: "script", words: [operand] } : doubt("the shell is given no command")];
  if (given("--version --help").length > 0) return found;
  if (!operand || given("-s").length > 0) return [...found, { type: "stdin" }];
  return isUnknownFile(operand) ? [...found, doubt("the shell runs text that is computed"), { type: "stdin" }] : found;
}

function innerOfWindowsShell(shell: ForeignShell, args: Word[]): Inner[] {
  const optionAt = (name: RegExp): number => args.findIndex(({ text }) => name.test(text));
  const command = optionAt(shell === "cmd" ? /^\/\/?[ckr]$/i : /^(--?|\/)c(o|om|omm|omma|omman|ommand)?$/i);
  if (command !== -1) return [{ type: "script", words: args.slice(command + 1), shell }];
  const runsFile =
    shell !== "cmd" && optionAt(/^-(f|file|v|version)$|\.ps1$/i) !== -1 && optionAt(/^(--?|\/)e(c|n\w*)?$/i) === -1;
  return runsFile ? [] : [doubt("the shell runs text that cannot be seen here")];
}

function innerOfFind(args: Word[], found: FileUse[] | undefined): Inner[] {
  const ends = (index: number): boolean =>
    args[index]?.text === ";" || (args[index]?.text === "+" && args[index - 1]?.text === "{}");
  // Every -exec counts, even inside another: the first may only have been the value of -name.
  const starts = [...args.keys()].filter((index) => FIND_RUNS.test(args[index]?.text ?? ""));
  const commands = starts.slice(0, MAX_FIND_COMMANDS).map((start): Inner => {
    let end = start + 1;
    while (end < args.length && !ends(end)) end++;
    const moves = args[start]?.text.endsWith("dir");
    const words = args.slice(start + 1, end).map((word) => withPlaceholder(word, "{}", [], moves ? undefined : found));
    return { type: "command", prefix: [], words, moves, keepsStdin: false };
  });
  return starts.length > MAX_FIND_COMMANDS
    ? [...commands, doubt(`find is given more than ${MAX_FIND_COMMANDS} commands`)]
    : commands;
}

const operandsOf = (args: Word[]): Word[] => readWith({ syntax: "posix" }, args).operands;

function deferredScripts(name: string, args: Word[]): Inner[] {
  const operands = operandsOf(args);
  const withoutName = (word: Word): Word => ({ ...word, template: word.template.replace(/^[^=\0]*=/, "") });
  const texts =
    name === "trap"
      ? operands.slice(0, operands[0]?.computed ? 1 : Math.min(1, operands.length - 1))
      : operands.filter((word) => /[=\0]/.test(word.template)).map(withoutName);
  const scripts = texts
    .filter(({ text }) => text !== "-")
    .map((word): Inner => ({ type: "script", words: [word], deferred: true }));
  return name === "alias" && scripts.length > 0
    ? [doubt("an alias changes what later words mean"), ...scripts]
    : scripts;
}

export function innerOf(
  words: readonly Word[],
  invocation: Invocation,
  inspected: Inspection,
  input?: FileUse[],
): Inner[] {
  const [name = ""] = invocation.names;
  const windowsShell = WINDOWS_SHELLS.get(name);
  if (SHELLS.has(name) || FOREIGN_SHELLS.has(name)) return innerOfShell(name, words.slice(1));
  if (windowsShell) return innerOfWindowsShell(windowsShell, words.slice(1));
  if (name === "find") return innerOfFind(words.slice(1), inspected.prints);
  if (DEFERRING.has(name)) return deferredScripts(name, words.slice(1));
  if (!SOURCING.has(name)) return innerOfRecord(invocation, inspected, input);
  return operandsOf(words.slice(1)).slice(0, 1).some(isUnknownFile)
    ? [doubt("the shell runs text that is computed"), { type: "stdin" }]
    : [];
}

/** Whether a program could run another that then needs an allow of its own, whatever its arguments. */
export function wrapsOthers(name: string): boolean {
  const runs = recordOf(name)?.record.runs;
  const isShell = [SHELLS, FOREIGN_SHELLS, WINDOWS_SHELLS, DEFERRING, SOURCING].some((names) => names.has(name));
  return isShell || name === "find" || (runs !== undefined && runs.as !== "runner");
}

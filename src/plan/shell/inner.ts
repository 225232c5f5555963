// Finds what a command runs besides itself.
import { lookUp } from "../../base/json.ts";
import { findOption, type Options, readOptions } from "./options.ts";
import {
  DEFERRING,
  FIND,
  FOREIGN_SHELLS,
  SHELL_OPTIONS,
  SHELLS,
  SOURCING,
  WRAPPERS,
  type Wrapper,
} from "./programs.ts";
import { baseName, HOLE, literalWord, OPAQUE, type Word, withPlaceholder } from "./words.ts";

export type Inner =
  | { type: "command"; prefix: Word[]; words: Word[]; moves: boolean; keepsStdin: boolean }
  | { type: "script"; words: Word[]; moves: boolean; deferred?: boolean }
  /** A shell that reads its commands from standard input. */
  | { type: "stdin" }
  | { type: "doubt"; why: string };

const doubt = (why: string): Inner => ({ type: "doubt", why });
const script = (words: Word[], moves = false): Inner => ({ type: "script", words, moves });
const INPUT: Word = { ...literalWord("…"), template: HOLE, computed: true, splits: true, sources: [OPAQUE] };

function withInputArguments(words: Word[], options: Options, placeholders: string): Word[] {
  const option = findOption(options, placeholders);
  if (!option) return [...words, INPUT];
  const replaced = words.map((word) => withPlaceholder(word, option.value?.text ?? "{}", [OPAQUE]));
  // A later option can cancel the replacement, and then the input is appended after all.
  return option === options.given.at(-1) && !option.value?.computed ? replaced : [...replaced, INPUT];
}

function innerOfWrapper(name: string, wrapper: Wrapper, args: Word[]): Inner[] {
  const first = readOptions(args, wrapper.options);
  const afterOperands = first.operands.slice(wrapper.operands ?? 0);
  const second = wrapper.operands && wrapper.scripts ? readOptions(afterOperands, wrapper.options) : undefined;
  const options = second
    ? { ...second, given: [...first.given, ...second.given], unknown: first.unknown ?? second.unknown }
    : first;
  const has = (list: string | true | undefined): boolean => list === true || findOption(options, list) !== undefined;
  if (has(wrapper.inert)) return [];

  const rest = second?.operands ?? afterOperands;
  const start = wrapper.assignments ? rest.findIndex((word) => !/^[^=\0]+=/.test(word.template)) : 0;
  const [prefix, words] = start === -1 ? [rest, []] : [rest.slice(0, start), rest.slice(start)];
  const moves = has(wrapper.moves);
  const found: Inner[] = [];
  if (options.unknown && !(words.length === 0 && /^--(help|version)$/.test(options.unknown))) {
    found.push(doubt(`${options.unknown} is not a known option of ${name}, so where its command starts is unsure`));
  }
  if (args.slice(0, args.length - words.length).some((word) => word.splits || word.template.startsWith("-\0"))) {
    found.push(doubt(`a computed argument of ${name} could change which command it runs; quote it or write it out`));
  }

  const text = findOption(options, wrapper.scripts)?.value;
  if (text) return [...found, script([text, ...words], moves)];
  if (words.length === 0) return has(wrapper.opensShell) ? [...found, { type: "stdin" }] : found;
  if (wrapper.joins) return [...found, script(words, moves)];
  const { placeholders } = wrapper;
  const command = placeholders ? withInputArguments(words, options, placeholders) : words;
  return [...found, { type: "command", prefix, words: command, moves, keepsStdin: !placeholders }];
}

const isUnknownFile = (word: Word): boolean => word.computed || /(^|\/)(dev|proc)\/|(^|\/)stdin$/.test(word.text);

function innerOfShell(name: string, args: Word[]): Inner[] {
  // `+e` turns off what `-e` turns on, and takes the same values.
  const unsigned = args.map((word) => (/^\+[A-Za-z]+$/.test(word.text) ? literalWord(`-${word.text.slice(1)}`) : word));
  const options = readOptions(unsigned, SHELL_OPTIONS);
  const found: Inner[] = [];
  if (FOREIGN_SHELLS.has(name)) found.push(doubt(`${name} has a syntax of its own, which is not read here`));
  // In a cluster such as `-oc`, bash takes -o's value from the next word, where getopt would take "c".
  const own = unsigned.slice(0, unsigned.length - options.operands.length);
  const unusual = options.unknown ?? own.find((word) => word.computed || /^-\w*[oO]\w/.test(word.text))?.text;
  if (unusual) found.push(doubt(`${unusual} is not a known option of ${name}, so what it runs is unsure`));

  const [operand] = options.operands[0]?.text === "-" ? options.operands.slice(1) : options.operands;
  if (findOption(options, "-c"))
    return [...found, operand ? script([operand]) : doubt("the shell is given no command")];
  if (findOption(options, "--version --help")) return found;
  if (!operand || findOption(options, "-s")) return [...found, { type: "stdin" }];
  return isUnknownFile(operand) ? [...found, doubt("the shell runs text that is computed"), { type: "stdin" }] : found;
}

function innerOfFind(args: Word[]): Inner[] {
  const ends = (index: number): boolean =>
    args[index]?.text === ";" || (args[index]?.text === "+" && args[index - 1]?.text === "{}");
  const found: Inner[] = [];
  // Every -exec counts, even inside another: the first may only have been the value of -name.
  for (const [index, { text }] of args.entries()) {
    if (!FIND.runs.has(text)) continue;
    if (found.length === 32) return [...found, doubt("find is given more than 32 commands")];
    let end = index + 1;
    while (end < args.length && !ends(end)) end++;
    const words = args.slice(index + 1, end).map((word) => withPlaceholder(word, "{}", []));
    found.push({ type: "command", prefix: [], words, moves: text.endsWith("dir"), keepsStdin: false });
  }
  return found;
}

function deferredScripts(name: string, args: Word[]): Inner[] {
  const { operands } = readOptions(args, "");
  const withoutName = (word: Word): Word => ({ ...word, template: word.template.replace(/^[^=\0]*=/, "") });
  const texts =
    name === "trap"
      ? operands.slice(0, operands[0]?.computed ? 1 : Math.min(1, operands.length - 1))
      : operands.filter((word) => /[=\0]/.test(word.template)).map(withoutName);
  const scripts = texts
    .filter(({ text }) => text !== "-")
    .map((word): Inner => ({ type: "script", words: [word], moves: false, deferred: true }));
  return name === "alias" && scripts.length > 0
    ? [doubt("an alias changes what later words mean"), ...scripts]
    : scripts;
}

export function innerOf(words: readonly Word[]): Inner[] {
  const name = baseName(words[0]?.text ?? "");
  const wrapper = lookUp(WRAPPERS, name);
  if (wrapper) return innerOfWrapper(name, wrapper, words.slice(1));
  if (SHELLS.has(name) || FOREIGN_SHELLS.has(name)) return innerOfShell(name, words.slice(1));
  if (name === FIND.program) return innerOfFind(words.slice(1));
  if (DEFERRING.has(name)) return deferredScripts(name, words.slice(1));
  const readsComputed = SOURCING.has(name) && readOptions(words.slice(1), "").operands.slice(0, 1).some(isUnknownFile);
  return readsComputed ? [doubt("the shell runs text that is computed"), { type: "stdin" }] : [];
}

/** Whether a program could run another, whatever its arguments. */
export function runsOthers(name: string): boolean {
  return (
    lookUp(WRAPPERS, name) !== undefined ||
    name === FIND.program ||
    [SHELLS, FOREIGN_SHELLS, DEFERRING, SOURCING].some((set) => set.has(name))
  );
}

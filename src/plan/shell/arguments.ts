// What a command's arguments say about it, beyond its subject.
import { lookUp } from "../../base/json.ts";
import { type CommandPart, locate } from "../parts.ts";
import { findOption, optionSet, readOptions } from "./options.ts";
import { FIND, LOOKERS, PRINTERS, REMOVERS, RISKY_OPTIONS, SEARCHERS, WRITERS } from "./programs.ts";
import { addTarget, doubtIfSteered, type Reading, type Scope, spend } from "./reading.ts";
import { findGlobalOptions } from "./spellings.ts";
import type { Word } from "./words.ts";
import { HOLE } from "./words.ts";

const MAX_NAME_LENGTH = 4096;
/** Each path costs a look at the disk and at every rule, which is worth about this many characters. */
const PATH_COST = 60;

const MAX_ALTERNATIVES = 256;

/** `.env{,.local}` names two files. Nothing, if it names too many to try. */
function expandBraces(path: string): string[] | undefined {
  const paths = [path];
  for (let index = 0; index < paths.length; ) {
    const [whole, list] = /\{([^{},]*,[^{}]*)\}/.exec(paths[index] ?? "") ?? [];
    if (whole === undefined || list === undefined) index++;
    else
      paths.splice(
        index,
        1,
        ...list.split(",").map((choice) => (paths[index] ?? "").replace(whole, () => choice.replaceAll("*", ""))),
      );
    if (paths.length > MAX_ALTERNATIVES) return undefined;
  }
  return paths;
}

function pathArguments(name: string, args: Word[]): Word[] {
  if (PRINTERS.has(name)) return [];
  const searcher = lookUp(SEARCHERS, name);
  if (!searcher) return args;
  const options = readOptions(args, searcher.options, true);
  const values = options.given.flatMap(({ name: option, value }) =>
    value && !optionSet(searcher.patterns).has(option) ? value : [],
  );
  // An unquoted glob in the pattern's place expands to a pattern and then files.
  const hasPattern = !findOption(options, searcher.files) && !options.operands[0]?.computed;
  return [...values, ...options.operands.slice(hasPattern ? 1 : 0)];
}

export function readPathArguments(reading: Reading, part: CommandPart, name: string, args: Word[], scope: Scope): void {
  part.effect = LOOKERS.has(name) ? "read" : REMOVERS.has(name) ? "remove" : "write";
  const spellOut = ({ path, computed }: Word): string[] => {
    const paths = computed && path.length <= MAX_NAME_LENGTH ? expandBraces(path) : [path];
    if (!paths) part.doubts.push(`its braces make over ${MAX_ALTERNATIVES} names; write fewer at a time`);
    return paths ?? [];
  };
  const names = pathArguments(name, args)
    .flatMap(spellOut)
    .flatMap((path) => (path.includes("=") ? [path, path.slice(path.indexOf("=") + 1)] : path))
    .filter((path) => path !== "" && path.length <= MAX_NAME_LENGTH && !/\s/.test(path));
  for (const path of new Set(names)) {
    spend(reading, PATH_COST + scope.directory.path.length);
    part.paths.push(...locate(path, reading.context, scope.directory.path));
  }
}

export function readWrittenFiles(reading: Reading, name: string, args: Word[], scope: Scope): void {
  const options = lookUp(WRITERS, name);
  const files = options === undefined ? [] : readOptions(args, options, true).operands;
  const reports = name === FIND.program ? args.filter((_, index) => FIND.writes.has(args[index - 1]?.text ?? "")) : [];
  for (const file of [...files, ...reports]) addTarget(reading, "write", file, scope);
}

const couldBeOption = (word: Word): boolean =>
  word.splits || (word.computed && (word.template[0] === HOLE || word.template[0] === "-"));

export function readRiskyOptions(reading: Reading, part: CommandPart, name: string, words: Word[]): void {
  const risky = lookUp(RISKY_OPTIONS, name);
  if (!risky) return;
  if (name === FIND.program) {
    part.riskyOptions.push(...risky.filter((option) => words.some(({ text }) => text === option)));
    const unsure = words.filter(
      (word, index) => word.splits || (couldBeOption(word) && !FIND.valued.has(words[index - 1]?.text ?? "")),
    );
    doubtIfSteered(reading, part, unsure, "be -delete or -exec");
    return;
  }
  const { options, subcommands } = findGlobalOptions(words);
  const names = options.map((index) => words[index]?.text.split("=", 1)[0] ?? "");
  part.riskyOptions.push(...risky.filter((option) => names.includes(option)));
  const last = subcommands.at(-1) ?? 0;
  const unsure = words
    .slice(1, last + 1)
    .filter((word, index) => word.splits || (couldBeOption(word) && !words[index]?.text.startsWith("-C")));
  if (unsure.length > 0) doubtIfSteered(reading, part, unsure, "be an option that runs another program");
}

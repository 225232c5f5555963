// What a command's arguments say about it, beyond its subject.
import { lookUp } from "../../base/json.ts";
import type { PathEffect } from "../../model/call.ts";
import type { Hazard } from "./hazards.ts";
import { findOption, optionSet, readOptions } from "./options.ts";
import { FIND, LOOKERS, PRINTERS, REMOVERS, RISKY_OPTIONS, SEARCHERS, WRITERS } from "./programs.ts";
import { findGlobalOptions } from "./spellings.ts";
import type { Word } from "./words.ts";
import { HOLE } from "./words.ts";

const MAX_NAME_LENGTH = 4096;
export const MAX_ALTERNATIVES = 256;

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

/** The arguments that might be paths. Nothing, if braces make too many of them. */
export function pathsNamedBy(name: string, args: Word[]): string[] | undefined {
  const spelled = pathArguments(name, args).map(({ path, computed }) =>
    computed && path.length <= MAX_NAME_LENGTH ? expandBraces(path) : [path],
  );
  const paths = spelled
    .flatMap((names) => names ?? [])
    .flatMap((path) => (path.includes("=") ? [path, path.slice(path.indexOf("=") + 1)] : path))
    .filter((path) => path !== "" && path.length <= MAX_NAME_LENGTH && !/\s/.test(path));
  return spelled.includes(undefined) ? undefined : [...new Set(paths)];
}

export const effectOnArguments = (name: string): PathEffect =>
  LOOKERS.has(name) ? "read" : REMOVERS.has(name) ? "remove" : "write";

export function filesWrittenBy(name: string, args: Word[]): Word[] {
  const options = lookUp(WRITERS, name);
  if (options !== undefined) return readOptions(args, options, true).operands;
  return name === FIND.program ? args.filter((_, index) => FIND.writes.has(args[index - 1]?.text ?? "")) : [];
}

const couldBeOption = (word: Word): boolean =>
  word.splits || (word.computed && (word.template[0] === HOLE || word.template[0] === "-"));

/** The risky options that it has, and the computed words that could become one. */
export function risksOf(name: string, words: Word[]): { options: string[]; hazard?: Hazard } {
  const risky = lookUp(RISKY_OPTIONS, name);
  if (!risky) return { options: [] };
  const isFind = name === FIND.program;
  const own = isFind ? words : words.slice(0, (findGlobalOptions(words).subcommands.at(-1) ?? 0) + 1);
  const isValue = (before = ""): boolean => (isFind ? FIND.valued.has(before) : before.startsWith("-C"));
  const unsure = own.filter((word, index) => word.splits || (couldBeOption(word) && !isValue(own[index - 1]?.text)));
  return {
    options: risky.filter((option) => own.some(({ text }) => text.split("=", 1)[0] === option)),
    hazard: {
      type: "steerable",
      words: unsure,
      could: isFind ? "be -delete or -exec" : "be an option that runs another program",
    },
  };
}

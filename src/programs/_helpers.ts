// What records are built from.

import { flatMap } from "../base/flat-map.ts";
import { words } from "../base/text.ts";
import type { Tree } from "../model/call.ts";
import { couldBeOption } from "./_options.ts";
import type {
  Access,
  FileUse,
  GivenOption,
  Inspection,
  Invocation,
  ProgramRecord,
  Records,
  Runner,
} from "./_record.ts";
import { edited, HOLE, joinWords, literalWord, type Word } from "./_words.ts";

// Reasons, each to follow "it".

export const NETWORK = "uses the network";
export const PROJECT_CODE = "runs the project's code";
export const INSTALLS = "changes what is installed";
export const PUBLISHES = "changes what a registry holds";
export const ACCOUNT = "works on an account or its settings";
export const CACHE = "works on the cache";
export const SETTINGS = "works on its settings";
export const RUNS = "runs another program";
export const NAMES_FILES = "opens the files that another file names";
export const PRINTS_SETTINGS = "prints settings that may hold a secret";
export const givenComputed = (word: Word): string => `is given ${word.text}, which is computed`;
export const givenUnclear = (text: string | undefined): string => `is given ${text}, which is not fully understood`;

export const DELETES_RESOURCES = "deletes resources";
export const RUNS_URL = "runs the code at a URL";
export const DEPLOYS = "deploys";
export const LOSES_DATA = "drops or empties a database";

/** A phrase that any command matches. */
export const ALWAYS = "...";

// Lists of options.

export const HELP = "--help --version";

/** `-a -b` for `ab`. */
export const letters = (all: string): string => [...all].map((letter) => `-${letter}`).join(" ");

/** Go's flag package takes each option with one dash or two. */
export const eitherDash = (options: string): string => options.replace(/(?<!\S)-[\w-]+/g, "$&|-$&");

// Reading an invocation.

/** As `given`, but only options that this command's record lists. In the command above, `-c` can mean something else. */
export const own = ({ given, records }: Invocation, names: string): GivenOption[] =>
  given(names).filter(({ owner }) => owner === records.at(-1));

export const has = (invocation: Invocation, names: string): boolean => own(invocation, names).length > 0;

export const valuesOf = (invocation: Invocation, names: string): Word[] =>
  own(invocation, names).flatMap(({ values }) => values);

export const afterDashes = ({ operands, beforeDashes }: Invocation): Word[] =>
  beforeDashes === undefined ? [] : operands.slice(beforeDashes);

/** The values of options that follow an operand. BSD's programs take no option there, so to them each is a file. */
export const lateValues = ({ options }: Invocation): Word[] =>
  flatMap(options, ({ operandsBefore, written }) => (operandsBefore ? written.slice(1) : []));

// Words and files.

export const HERE = literalWord(".");
export const orHere = (paths: readonly Word[]): readonly Word[] => (paths.length > 0 ? paths : [HERE]);

export const uses = (access: Access, files: readonly Word[], tree?: Tree): FileUse[] =>
  files.map((word) => (tree ? { word, access, tree } : { word, access }));

/** Computed by nothing but the shell's matching of file names. */
export const isOnlyGlob = ({ computed, splits, sources, text }: Word): boolean =>
  computed && !splits && sources.length === 0 && !/[$(]/.test(text);

/** A path that a program finds inside an argument, where a tilde is only a character. */
export const fileNamed = (text: string): Word => ({ ...literalWord(text), path: text.replace(/^~/, "./~") });

/** The path from that folder, unless it is absolute. */
export function within(folder: Word | undefined, word: Word): Word {
  if (!folder || /^[/~]/.test(word.path)) return word;
  return {
    text: `${folder.text}/${word.text}`,
    template: `${folder.template}/${word.template}`,
    path: `${folder.path}/${word.path}`,
    computed: folder.computed || word.computed,
    splits: folder.splits || word.splits,
    sources: [...folder.sources, ...word.sources],
  };
}

export const allWithin = (folder: Word | undefined, files: readonly Word[]): Word[] =>
  files.map((word) => within(folder, word));

/** A word without the part that matches. If nothing computed is left, it is literal. */
export function without(word: Word, part: RegExp): Word {
  if (!part.test(word.template)) return word;
  const rest = edited(word, (text) => text.replace(part, ""));
  return rest.template.includes(HOLE) ? rest : literalWord(rest.template);
}

/** Several words as one piece of shell text. */
export function joined(parts: readonly Word[]): Word {
  return {
    ...literalWord(joinWords(parts)),
    template: parts.map(({ template }) => template).join(" "),
    computed: parts.some(({ computed }) => computed),
    sources: flatMap(parts, ({ sources }) => sources),
  };
}

// What `inspect` returns.

/** It runs these words, if there are any, and this shell text. */
export const running = (command: readonly Word[], scripts: Word[] = []): Inspection => ({
  commands: command.length > 0 ? [[...command]] : [],
  scripts,
});

/** It runs `program` with these words, as `pnpm recursive test` runs `pnpm -r test`. */
export const handingTo = (program: string, rest: readonly Word[]): Inspection =>
  running([...words(program).map(literalWord), ...rest]);

/**
 * For a program that only looks, unless an option names a list of files. In `activeOptions`, that option would make
 * `wc -l *.ts` do more than look, since a glob could match a file named like it. But such a name holds no slash, so
 * it cannot lead out of the folder.
 */
export function refuseLists(invocation: Invocation, names: string): Inspection {
  if (has(invocation, names)) return { does: NAMES_FILES };
  const operands = invocation.operands.slice(0, invocation.beforeDashes);
  const loose = operands.find((word) => couldBeOption(word) && !isOnlyGlob(word));
  return loose ? { does: `${givenComputed(loose)} and could be an option` } : {};
}

// Records.

/** For a runner whose options may come anywhere. Only `inspect` can then say what it runs. */
export const INSPECTED_RUNNER: Runner = { as: "runner", after: Number.POSITIVE_INFINITY };

/** The same record under each of several names, which are separated by white space. */
export const each = (names: string, record: ProgramRecord): Records =>
  Object.fromEntries(words(names).map((name) => [name, record]));

/** For what runs a project's scripts or targets, which by custom are named for what they do. `before` leads to the name. */
export function byScriptName(before: readonly string[], publishes = ""): ProgramRecord {
  const phrases = (name: string): string => before.map((start) => `${start} ${name}`).join(", ");
  return {
    destroys: { [LOSES_DATA]: phrases("(db|database)[:_-](drop|reset|wipe|purge)|(drop|reset)[:_-](db|database)") },
    publishes: {
      ...(publishes && { [PUBLISHES]: publishes }),
      "runs a script that deploys, by its name": phrases("(deploy|publish)([:_-](?!.*(check|test|dry|local|lint)).*)?"),
    },
  };
}

/** The same terms after each phrase. */
export const eachWith = (terms: string, phrases: string): string =>
  `${phrases.replace(/,\s/g, ` ${terms}, `)} ${terms}`;

/** Programs of which little is known but their classes. Their words are read as an unknown program's are. */
export const outlined = (names: string, record: ProgramRecord): Records => each(names, { syntax: "words", ...record });

/** A command with subcommands. Of those in `names`, only `does` is known. Those in `detailed` have a record. */
export const group = (does: string, names: string, detailed: Records = {}): ProgramRecord => ({
  does,
  subcommands: { ...each(names, { does }), ...detailed },
});

/** A command that does more than look, and whose operands are names of things other than files. */
export const onNames = (does: string, options = ""): ProgramRecord => ({ options, operands: "text...", does });

/** A program that reads the files in its operands, and only prints. */
export function reader(options: string, more: ProgramRecord = {}): ProgramRecord {
  return {
    options: `${options} ${HELP}`,
    operands: "read...",
    looks: true,
    ...more,
    inspect: (invocation) => ({ unknown: lateValues(invocation), ...more.inspect?.(invocation) }),
  };
}

/** Adds options such as `-v|--version`. Given one of them and nothing else, the program only looks. */
export function withVersion(options: string, record: ProgramRecord): ProgramRecord {
  const names = options.replaceAll("|", " ");
  const asksVersion = (invocation: Invocation): boolean =>
    invocation.operands.length === 0 && invocation.options.length === 1 && has(invocation, names);
  return {
    ...record,
    options: `${record.options ?? ""} ${options}`,
    inspect: (invocation) =>
      asksVersion(invocation) ? { does: false, commands: [] } : (record.inspect?.(invocation) ?? {}),
  };
}

/** A `version` subcommand, which only looks when it is given nothing more. */
export const VERSION: ProgramRecord = {
  inspect: ({ operands, options }) => (operands.length + options.length === 0 ? { does: false } : {}),
};

// Small pieces that the records of many tools are built from.
import { words } from "../base/text.ts";
import type { Tree } from "../model/call.ts";
import type { Access, FileUse, Inspection, Invocation, ProgramRecord, Records, Runner } from "./_record.ts";
import { HOLE, joinWords, literalWord, type Word } from "./_words.ts";

export const NETWORK = "uses the network";
export const PROJECT_CODE = "runs the project's code";
export const INSTALLS = "changes what is installed";
export const PUBLISHES = "changes what a registry holds";

export const RUNNER: Runner = { as: "runner" };
/** For a runner whose options may come anywhere. Only `inspect` can then say what it runs. */
export const INSPECTED_RUNNER: Runner = { as: "runner", after: Number.POSITIVE_INFINITY };

/** The same record under each of several names, which are separated by white space. */
export const each = (names: string, record: ProgramRecord): Records =>
  Object.fromEntries(words(names).map((name) => [name, record]));

/** A command that only gathers others, of which no more is known than their names and what they do. */
export const group = (does: string, names: string, detailed: Records = {}): ProgramRecord => ({
  does,
  subcommands: { ...each(names, { does }), ...detailed },
});

/** Go's flag package takes each option with one dash or two. */
export const eitherDash = (options: string): string => options.replace(/(?<!\S)-[\w-]+/g, "$&|-$&");

/** As `given`, but without the options of the commands above, where the same letter can mean something else. */
export const own = ({ given, records }: Invocation, names: string) =>
  given(names).filter(({ owner }) => owner === records.at(-1));

export const has = (invocation: Invocation, names: string): boolean => own(invocation, names).length > 0;

export const valuesOf = (invocation: Invocation, names: string): Word[] =>
  own(invocation, names).flatMap(({ values }) => values);

export const afterDashes = ({ operands, beforeDashes }: Invocation): Word[] =>
  beforeDashes === undefined ? [] : operands.slice(beforeDashes);

export const uses = (access: Access, files: readonly Word[], tree?: Tree): FileUse[] =>
  files.map((word) => (tree ? { word, access, tree } : { word, access }));

/** A word without the part that matches. What is left is literal if all that was computed went with that part. */
export function without(word: Word, part: RegExp): Word {
  if (!part.test(word.template)) return word;
  const cut = (text: string): string => text.replace(part, "");
  const template = cut(word.template);
  if (!template.includes(HOLE)) return literalWord(template);
  return { ...word, text: cut(word.text), template, path: cut(word.path) };
}

/** Several words as one piece of shell text. */
export function joined(parts: readonly Word[]): Word {
  return {
    ...literalWord(joinWords(parts)),
    template: parts.map(({ template }) => template).join(" "),
    computed: parts.some(({ computed }) => computed),
    sources: parts.flatMap(({ sources }) => sources),
  };
}

/** It runs these words, if there are any, and this shell text. */
export const running = (command: readonly Word[], scripts: Word[] = []): Inspection => ({
  commands: command.length > 0 ? [[...command]] : [],
  scripts,
});

/** It hands these words to a program that the line does not name at that place. */
export const handingTo = (program: string, rest: readonly Word[]): Inspection =>
  running([...words(program).map(literalWord), ...rest]);

/** The record, which only looks when it is given nothing but one of these options. */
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

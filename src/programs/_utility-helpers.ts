// Pieces that the utilities' records are built from.
import { words } from "../base/text.ts";
import type { Tree } from "../model/call.ts";
import { couldBeOption } from "./_options.ts";
import type { Access, FileUse, Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import type { ScriptEffects } from "./_scripts.ts";
import { literalWord, type Word } from "./_words.ts";

export const HELP = "--help --version";
export const HERE = literalWord(".");
export const RUNS = "runs another program";
export const NETWORK = "uses the network";
export const NAMES_FILES = "opens the files that another file names";

/** One record for several programs that are not other names for each other. */
export const each = (names: string, record: ProgramRecord): Records =>
  Object.fromEntries(words(names).map((name) => [name, record]));

/** `-a -b` for `ab`. */
export const letters = (all: string): string => [...all].map((letter) => `-${letter}`).join(" ");

export const has = ({ given }: Invocation, names: string): boolean => given(names).length > 0;
export const valuesOf = ({ given }: Invocation, names: string): Word[] => given(names).flatMap(({ values }) => values);
export const orHere = (paths: readonly Word[]): readonly Word[] => (paths.length > 0 ? paths : [HERE]);

export const uses = (paths: readonly Word[], access: Access, tree?: Tree): FileUse[] =>
  paths.map((word) => (tree ? { word, access, tree } : { word, access }));

export const isComputed = (word: Word): string => `is given ${word.text}, which is computed`;

/** Computed by nothing but the shell's matching of file names. */
export const isOnlyGlob = ({ computed, splits, sources, text }: Word): boolean =>
  computed && !splits && sources.length === 0 && !/[$(]/.test(text);

/** A path that a program finds inside an argument, where a tilde is only a character. */
export const fileNamed = (text: string): Word => ({ ...literalWord(text), path: text.replace(/^~/, "./~") });

/** A word with the same edit made to each of its texts. */
export function edited(word: Word, edit: (text: string) => string): Word {
  return { ...word, text: edit(word.text), template: edit(word.template), path: edit(word.path) };
}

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

/** BSD's programs take no option after an operand, so there its value is one more file. */
export const lateValues = ({ options }: Invocation): Word[] =>
  options.flatMap(({ operandsBefore, written }) => (operandsBefore ? written.slice(1) : []));

/** A program that prints what it makes of its operands' content. */
export function reader(options: string, more: ProgramRecord = {}): ProgramRecord {
  return {
    options: `${options} ${HELP}`,
    operands: "read...",
    looks: true,
    ...more,
    inspect: (invocation) => ({ unknown: lateValues(invocation), ...more.inspect?.(invocation) }),
  };
}

/**
 * For a program whose one trap is an option that names a list of files. As an active option it would refuse
 * `wc -l *.ts`, though a file's name has no slash with which to point anywhere else.
 */
export function refuseLists(invocation: Invocation, names: string): Inspection {
  if (has(invocation, names)) return { does: NAMES_FILES };
  const operands = invocation.operands.slice(0, invocation.beforeDashes);
  const loose = operands.find((word) => couldBeOption(word) && !isOnlyGlob(word));
  return loose ? { does: `${isComputed(loose)} and could be an option` } : {};
}

export function scriptFiles({ reads, writes }: ScriptEffects): FileUse[] {
  return [...uses(reads.map(fileNamed), "read"), ...uses(writes.map(fileNamed), "write")];
}

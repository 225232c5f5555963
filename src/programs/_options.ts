// Looks up a record's options by name, and tells whether a computed word could be an option.

import { remembered } from "../base/bounded.ts";
import { words } from "../base/text.ts";
import type { Access, OptionList, ProgramRecord } from "./_record.ts";
import { HOLE, type Word } from "./_words.ts";

export interface OptionSpec {
  names: readonly string[];
  /** How many values it takes; `attached` if one may be joined to it; `command` for all up to a `;`. */
  takes: 0 | 1 | 2 | "attached" | "command";
  owner: ProgramRecord;
  access?: Access;
  /** Why it does more than look. */
  does?: string;
  isRisky?: true;
  isNeutral?: true;
  changesDirectory?: true;
}

type Traits = Omit<OptionSpec, "names" | "takes" | "owner">;

const TAKES = { "": 0, "=": 1, "==": 2, "?": "attached", "...": "command" } as const;

const indexes = new WeakMap<ProgramRecord, Map<string, OptionSpec>>();

function listsOf(record: ProgramRecord): [OptionList | undefined, Traits][] {
  const files = Object.entries(record.fileOptions ?? {}) as [Access, OptionList][];
  return [
    [record.options, {}],
    [record.neutralOptions, { isNeutral: true }],
    [record.directoryOptions, { changesDirectory: true }],
    [record.riskyOptions, { isRisky: true, does: "can do far more than the command suggests" }],
    ...files.map(([access, list]): [OptionList, Traits] => [list, { access }]),
    ...Object.entries(record.activeOptions ?? {}).map(([does, list]): [OptionList, Traits] => [list, { does }]),
  ];
}

/** An option that stands in several lists has the traits of each. */
function indexOptions(record: ProgramRecord): Map<string, OptionSpec> {
  const index = new Map<string, OptionSpec>();
  for (const [list = "", traits] of listsOf(record)) {
    for (const written of words(list)) {
      const [, synonyms = "", mark = ""] = /^(.{2,}?|-)(==|=|\?|\.{3})?$/.exec(written) ?? [];
      const names = synonyms.split("|");
      const takes = TAKES[mark as keyof typeof TAKES];
      const spec = { ...index.get(names[0] ?? ""), ...traits, names, takes, owner: record };
      for (const name of names) index.set(name, spec);
    }
  }
  return index;
}

export const optionsOf = (record: ProgramRecord): ReadonlyMap<string, OptionSpec> =>
  remembered(indexes, record, indexOptions);

export const specOf = ({ names, owner }: { names: readonly string[]; owner?: ProgramRecord }): OptionSpec | undefined =>
  owner && optionsOf(owner).get(names[0] ?? "");

/** `<(…)` and `>(…)` become one path under /dev. */
export const isPipe = ({ text, template }: Word): boolean => template === HOLE && /^[<>]\(/.test(text);

/** Whether a computed word might turn out to be an option. */
export function couldBeOption(word: Word): boolean {
  const { computed, splits, template } = word;
  return splits || (computed && !isPipe(word) && (template.startsWith(HOLE) || template.startsWith(`-${HOLE}`)));
}

/** Whether it might become several words, as a glob does. */
export function couldBeSeveral(word: Word): boolean {
  return word.splits || (word.computed && !isPipe(word) && /[*?[]|[@+!]\(/.test(word.text));
}

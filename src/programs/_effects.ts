// What an invocation would do, going by its record.

import { flatMap } from "../base/flat-map.ts";
import { words } from "../base/text.ts";
import { givenUnclear } from "./_helpers.ts";
import { currentRecord } from "./_invocation.ts";
import { couldBeOption, couldBeSeveral, optionsOf, specOf } from "./_options.ts";
import type { Access, FileUse, GivenOption, Inspection, Invocation, ProgramRecord, Role } from "./_record.ts";
import type { Word } from "./_words.ts";

export interface Effects extends Pick<Inspection, "prints" | "doubt"> {
  files: FileUse[];
  unknown: Word[];
  /** Why it does more than look, to follow "it". Absent if it only looks. */
  does?: string;
}

const CHANGES: Partial<Record<Access, string>> = { write: "writes", delete: "removes", move: "moves" };

/** Each operand with what the record says it is. */
function rolesOf(record: ProgramRecord, operands: readonly Word[]): [Word, Role][] {
  const roles = words(record.operands ?? "");
  const many = roles.findIndex((role) => role.endsWith("..."));
  const after = roles.length - many - 1;
  return operands.map((word, index) => {
    const fromEnd = operands.length - index;
    const at = many === -1 || index < many ? index : fromEnd <= after ? roles.length - fromEnd : many;
    return [word, (roles[at]?.replace("...", "") ?? "unknown") as Role];
  });
}

function hasActiveOptions(record: ProgramRecord): boolean {
  return [...optionsOf(record).values()].some(({ does, access }) => does ?? (access && CHANGES[access]));
}

/** Values that could become several words, of which the later ones are operands. `--include=*.ts` could not. */
function spreadValues({ values, written }: GivenOption): Word[] {
  return values.filter((value) => value.splits || (written.includes(value) && couldBeSeveral(value)));
}

function whereOptionsCouldBe(invocation: Invocation): Word[] {
  const { syntax } = currentRecord(invocation);
  const operands = invocation.operands.slice(0, invocation.beforeDashes);
  if (syntax === "text") return [];
  return syntax === "posix" ? operands.slice(0, 1) : operands;
}

function whatItDoes(invocation: Invocation, inspected: Inspection, files: FileUse[]): string | undefined {
  const record = currentRecord(invocation);
  const own = inspected.does ?? (record.looks ? false : record.does);
  if (invocation.records.length === 0) return "is not a known program";
  if (own) return own;
  const change = files.find(({ access }) => CHANGES[access]);
  if (change) return `${CHANGES[change.access]} ${change.word.text}`;
  if (own === undefined) return record.runs ? "runs another command" : "is not known only to look";
  for (const option of invocation.options) {
    const does = specOf(option)?.does;
    if (does) return `${does}, with ${option.names.at(-1)}`;
  }
  if (invocation.unsure.length > 0) return givenUnclear(invocation.unsure[0]);
  const spread = flatMap(invocation.options, spreadValues)[0];
  if (spread) return `is given ${spread.text}, which is computed and could be several words`;
  const loose = whereOptionsCouldBe(invocation).find(couldBeOption);
  return loose && invocation.records.some(hasActiveOptions)
    ? `is given ${loose.text}, which is computed and could be an option`
    : undefined;
}

export function effectsOf(invocation: Invocation): Effects {
  const record = currentRecord(invocation);
  const inspected = record.inspect?.(invocation) ?? {};
  const roles = inspected.files ? [] : rolesOf(record, invocation.operands);
  const inOperands = flatMap(roles, ([word, role]): FileUse[] =>
    role === "text" || role === "unknown" ? [] : [{ word, access: role }],
  );
  const inOptions = flatMap(invocation.options, (option): FileUse[] => {
    const [access, word] = [specOf(option)?.access, option.values.at(-1)];
    return access && word ? [{ word, access }] : [];
  });
  // A lone dash is standard input or output.
  const files = [...(inspected.files ?? inOperands), ...inOptions].filter(({ word }) => word.text !== "-");
  const unknown = [
    ...(inspected.unknown ?? flatMap(roles, ([word, role]) => (role === "unknown" ? [word] : []))),
    ...flatMap(invocation.options, ({ owner, values }) => (owner && record.operands !== undefined ? [] : values)),
  ];
  const { prints, doubt } = inspected;
  return { files, unknown, prints, doubt, does: whatItDoes(invocation, inspected, files) };
}

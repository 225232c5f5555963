// What an invocation would do, going by its record.
import { words } from "../../base/text.ts";
import { HOLE } from "../../pattern/pattern.ts";
import type { Word } from "../shell/words.ts";
import { currentRecord } from "./invocation.ts";
import { optionsOf, specOf } from "./options.ts";
import type { Access, FileUse, Inspection, Invocation, ProgramRecord } from "./record.ts";

export interface Effects extends Omit<Inspection, "does"> {
  files: FileUse[];
  unknown: Word[];
  /** Why it does more than look, to follow "it". Absent if it only looks. */
  does?: string;
}

const CHANGES: Partial<Record<Access, string>> = { write: "writes", delete: "removes", move: "moves" };

/** Each operand with what the record says it is. */
function rolesOf(record: ProgramRecord, operands: readonly Word[]): [Word, string][] {
  const roles = words(record.operands ?? "");
  const many = roles.findIndex((role) => role.endsWith("..."));
  const after = roles.length - many - 1;
  return operands.map((word, index) => {
    const fromEnd = operands.length - index;
    const at = many === -1 || index < many ? index : fromEnd <= after ? roles.length - fromEnd : many;
    return [word, roles[at]?.replace("...", "") ?? "unknown"];
  });
}

/** Whether a computed word might turn out to be an option. */
export function couldBeOption({ computed, splits, template }: Word): boolean {
  return splits || (computed && (template.startsWith(HOLE) || template.startsWith(`-${HOLE}`)));
}

function hasActiveOptions(record: ProgramRecord): boolean {
  return [...optionsOf(record).values()].some(({ does, access }) => does ?? (access && CHANGES[access]));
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
  if (invocation.unsure.length > 0) return `is given ${invocation.unsure[0]}, which is not fully understood`;
  const values = invocation.options.flatMap((option) => option.values.filter(({ splits }) => splits));
  const loose = [...values, ...invocation.operands.slice(0, invocation.beforeDashes).filter(couldBeOption)];
  return loose[0] && invocation.records.some(hasActiveOptions)
    ? `is given ${loose[0].text}, which is computed and could be an option`
    : undefined;
}

export function effectsOf(invocation: Invocation): Effects {
  const record = currentRecord(invocation);
  const inspected = record.inspect?.(invocation) ?? {};
  const roles = inspected.files ? [] : rolesOf(record, invocation.operands);
  const inOperands = roles.flatMap(([word, role]): FileUse[] =>
    role === "text" || role === "unknown" ? [] : [{ word, access: role as Access }],
  );
  const inOptions = invocation.options.flatMap((option): FileUse[] => {
    const [access, word] = [specOf(option)?.access, option.values.at(-1)];
    return access && word ? [{ word, access }] : [];
  });
  // A lone dash is standard input or output.
  const files = [...(inspected.files ?? inOperands), ...inOptions].filter(({ word }) => word.text !== "-");
  const unknown = [
    ...(inspected.unknown ?? roles.flatMap(([word, role]) => (role === "unknown" ? [word] : []))),
    ...invocation.options.flatMap(({ owner, values }) => (owner && record.operands !== undefined ? [] : values)),
  ];
  return { ...inspected, files, unknown, does: whatItDoes(invocation, inspected, files) };
}

// Every record, by each of its names.
import type { ProgramRecord } from "./_record.ts";
import { TOOLS } from "./_tools.ts";
import { UTILITIES } from "./_utilities.ts";
import { WRAPPERS } from "./wrappers.ts";

/** By their names, with aliases joined by `|`. */
export type Records = Record<string, ProgramRecord>;

export interface Named {
  /** Its main name. */
  name: string;
  record: ProgramRecord;
}

export const PROGRAMS: Records = { ...UTILITIES, ...WRAPPERS, ...TOOLS };

const indexes = new WeakMap<Records, Map<string, Named>>();

function byName(records: Records): ReadonlyMap<string, Named> {
  const known = indexes.get(records);
  if (known) return known;
  const index = new Map<string, Named>();
  for (const [key, record] of Object.entries(records)) {
    const names = key.split("|");
    const named = { name: names[0] ?? "", record };
    for (const name of names) index.set(name, named);
  }
  indexes.set(records, index);
  return index;
}

/** The name that a program goes by on any system: `/usr/bin/Git.exe` is `git`. */
export function programName(written: string): string {
  const start = Math.max(written.lastIndexOf("/"), written.lastIndexOf("\\")) + 1;
  return written
    .slice(start)
    .toLowerCase()
    .replace(/(?<=.)\.(exe|cmd|bat|com|ps1)$/, "");
}

export const recordOf = (name: string): Named | undefined => byName(PROGRAMS).get(name);

export function subcommandOf(
  { subcommands, abbreviates }: ProgramRecord,
  written: string,
): (Named & { isAbbreviated?: true }) | undefined {
  if (!subcommands) return undefined;
  const index = byName(subcommands);
  const exact = index.get(written);
  if (exact || !abbreviates || written === "") return exact;
  const completions = new Set<Named>();
  for (const [name, named] of index) if (name.startsWith(written)) completions.add(named);
  const [only, other] = completions;
  return only && !other ? { ...only, isAbbreviated: true } : undefined;
}

/** Every program and subcommand, with the names that lead to it. */
export function everyRecord(records = PROGRAMS, above: string[] = []): { names: string[]; record: ProgramRecord }[] {
  return Object.entries(records).flatMap(([key, record]) => {
    const names = [...above, key.split("|", 1)[0] ?? ""];
    return [{ names, record }, ...everyRecord(record.subcommands ?? {}, names)];
  });
}

/** Lines that `@readonly` matches: this program's, or if it has none a few of the plainest. */
export function examplesThatLook(name: string): string[] {
  const own = everyRecord({ [name]: recordOf(name)?.record ?? {} }).flatMap(
    ({ record }) => record.examples?.looking ?? [],
  );
  return own.length > 0 ? own : ["ls", "cat README.md", "git status", "date"];
}

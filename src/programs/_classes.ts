// The classes that an invocation is in, going by its program's record and the files that it uses.

import type { Classes } from "../model/classes.ts";
import { HARMFUL_CLASSES } from "../model/classes.ts";
import { recordOf } from "./_catalogue.ts";
import type { Effects } from "./_effects.ts";
import { currentRecord } from "./_invocation.ts";
import { lossOf } from "./_losses.ts";
import { specOf } from "./_options.ts";
import { mayMatch, surelyMatches } from "./_phrases.ts";
import type { Invocation, ProgramRecord, Situation } from "./_record.ts";

/** The field of a record that holds each class's phrases. */
const FIELDS = {
  "@destructive": "destroys",
  "@publishes": "publishes",
  "@uploads": "uploads",
  "@remote-code": "runsRemoteCode",
} as const;
const DRY_RUN = /^--?(dry-?run|what-?if|help)$/i;

/** The record that holds the phrases, also for `docker-compose`, which is read as `docker compose`. */
export const programOf = ({ names, records }: Invocation): ProgramRecord =>
  (records.length > 0 && recordOf(names[0] ?? "")?.record) || {};

function isDryRun(invocation: Invocation): boolean {
  const { options, operands } = invocation;
  const last = options.findLast(({ names }) => names.some((name) => DRY_RUN.test(name.replace("--no-", "--"))));
  if (!last) return surelyMatches(programOf(invocation).dryRuns, invocation);
  const value = last.values[0] ?? operands[last.operandsBefore ?? -1];
  const isOff = last.values[0]?.computed || /^(false|none|no|0)$/i.test(value?.text ?? "");
  return !isOff && !last.names[0]?.startsWith("--no-");
}

function isQuery(invocation: Invocation, { files }: Effects): boolean {
  const { options, unsure, records } = invocation;
  // Where a record lists no subcommands it lists few options too, and its phrases name those that matter.
  const isUnderstood = unsure.length === 0 || !records[0]?.subcommands;
  return (
    isUnderstood &&
    surelyMatches(programOf(invocation).queries, invocation) &&
    !options.some((option) => specOf(option)?.does) &&
    files.every(({ access }) => access === "read" || access === "list")
  );
}

export function classesOf(invocation: Invocation, effects: Effects, situation: Situation): Classes {
  if (effects.does === undefined || invocation.records.length === 0) return {};
  const program = programOf(invocation);
  const own = (currentRecord(invocation).classify ?? program.classify)?.(invocation, situation) ?? {};
  const classes: Classes = {};
  for (const name of HARMFUL_CLASSES) {
    const reasons = program[FIELDS[name]];
    const why =
      own[name] ??
      (reasons && Object.keys(reasons).find((one) => mayMatch(reasons[one], invocation))) ??
      (name === "@destructive" ? lossOf(effects.files, situation) : undefined);
    if (why) classes[name] = why;
  }
  if (Object.keys(classes).length > 0) return isDryRun(invocation) ? {} : classes;
  return isQuery(invocation, effects) ? { "@queries": "only asks a server" } : {};
}

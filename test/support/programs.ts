import { parseScript } from "../../src/plan/shell/unbash/parse.ts";
import { PROGRAMS } from "../../src/programs/_catalogue.ts";
import { effectsOf } from "../../src/programs/_effects.ts";
import { currentRecord, readInvocation } from "../../src/programs/_invocation.ts";

/** One simple command, read by its record. */
export const invocationOf = (line) => readInvocation(parseScript(line, 0).nodes[0].words);
export const effectsOfLine = (line) => effectsOf(invocationOf(line));

export function inspectionOf(line) {
  const invocation = invocationOf(line);
  return currentRecord(invocation).inspect?.(invocation) ?? {};
}

/** Its files in a few words each, such as `read a.txt`, or `read src/**` for a tree. */
export const filesOf = (line) =>
  effectsOfLine(line).files.map(({ word, access, tree }) => `${access} ${word.text}${tree ? "/**" : ""}`);

/** Every program and subcommand, with the words that reach it. */
export function allRecords(records = PROGRAMS, path = []) {
  return Object.entries(records).flatMap(([key, record]) => {
    const [name, ...aliases] = key.split("|");
    return [{ path: [...path, name], aliases, record }, ...allRecords(record.subcommands ?? {}, [...path, name])];
  });
}

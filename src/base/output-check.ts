// The check before a file is replaced or added to. A file that must be new needs none: `createFile` never overwrites.

import { statSync } from "node:fs";
import { InputError, orNothing } from "./errors.ts";
import { headOf } from "./json-rows.ts";

/** What a file is, by how it starts. The first that matches counts. A log may start with the stump of an entry. */
const KINDS = {
  "a recording or an archive": /^.?\ufffd/s,
  "a page": /^<!doctype html>/i,
  "a verdict file": /^# acp-fx verdicts/m,
  "an audit log": /(^|\n)\{"v":|^\{("v?"?)?$/,
  "a policy or other JSON": /^\s*(\{|\/[/*])/,
  "an agent's rules": /^[ \t]*(\w+_rule\s*\(|\[\[\s*rule\s*\]\])/m,
};

/** The same for a file under any of its names. Nothing for a device or a pipe, which holds nothing to lose. */
function identityOf(file: string): string | undefined {
  // Whoever opens it says what is wrong.
  const stats = orNothing(() => statSync(file, { bigint: true, throwIfNoEntry: false }));
  return stats?.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}

export function checkIsNoInput(output: string, inputs: readonly string[]): void {
  const identity = identityOf(output);
  const input = identity && inputs.find((one) => identityOf(one) === identity);
  if (input)
    throw new InputError(
      `${output}: writing here would overwrite ${input}, which this command also uses. Give one of them another name.`,
    );
}

/** Refuses an output that is one of the inputs, or that holds something of another kind that acp-fx reads. */
export function checkOutput(output: string, kind: keyof typeof KINDS, inputs: readonly string[]): void {
  checkIsNoInput(output, inputs);
  const head = headOf(output);
  const [found = kind] = Object.entries(KINDS).find(([, start]) => start.test(head)) ?? [];
  if (found !== kind)
    throw new InputError(
      `${output}: this is ${found}, and not ${kind}. Writing here would spoil it, so give another name.`,
    );
}

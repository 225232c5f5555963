import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

export function pathOf(program) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

const said = new Set();

/** Skips the test, saying why. `.ci/run` installs everything, so there it fails instead. */
export function skipBecause(reason, skip) {
  if (process.env.SKIP_NOTHING) throw new Error(reason);
  if (!said.has(reason)) process.stderr.write(`Some tests are skipped: ${reason}.\n`);
  said.add(reason);
  skip(reason);
}

export const needs = (program, skip) => pathOf(program) ?? skipBecause(`${program} is not installed`, skip);

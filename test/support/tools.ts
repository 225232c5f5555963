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

/** Skips the test, saying why. CI installs everything, so there it fails instead. */
export function skipBecause(reason, skip) {
  if (process.env.CI) throw new Error(reason);
  skip(reason);
}

export const needs = (program, skip) => pathOf(program) ?? skipBecause(`${program} is not installed`, skip);

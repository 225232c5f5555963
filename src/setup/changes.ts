// Makes the changes that an agent's installer has worked out.
import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { FileChange } from "../agents/agent.ts";
import { textOf } from "../agents/settings-file.ts";
import { withFile } from "../base/errors.ts";
import { writeTextFile } from "../base/text-file.ts";

export interface PlannedChange extends FileChange {
  /** Absent where the file is new. */
  before?: string;
}

const isLink = (file: string): boolean => existsSync(file) && lstatSync(file).isSymbolicLink();

/** Leaves out what would change nothing. A link into someone's dotfiles is emptied, and never removed. */
export function planChanges(changes: readonly FileChange[]): PlannedChange[] {
  return changes
    .map((change) => {
      const emptied = isLink(change.file) ? (change.file.endsWith(".json") ? "{}\n" : "") : undefined;
      return { ...change, text: change.text ?? emptied, before: textOf(change.file) };
    })
    .filter(({ before, text }) => before !== text);
}

export function makeChanges(changes: readonly PlannedChange[]): void {
  for (const { file, text } of changes) {
    if (text === undefined) withFile(file, "write", () => rmSync(file));
    else {
      withFile(file, "write", () => mkdirSync(dirname(file), { recursive: true }));
      writeTextFile(file, text, 0o600);
    }
  }
}

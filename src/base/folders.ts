import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { withFile } from "./errors.ts";

export function isFolder(path: string): boolean {
  return withFile(path, "read", () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() ?? false;
}

/** A folder stands for the files in it, at any depth, that are wanted. */
export function expandFolders(paths: readonly string[], isWanted: (file: string) => boolean): string[] {
  return paths.flatMap((path) => {
    if (!isFolder(path)) return [path];
    const entries = withFile(path, "read", () => readdirSync(path, { withFileTypes: true }));
    return entries
      .filter((entry) =>
        entry.isDirectory() ? !/^(\.|node_modules$)/.test(entry.name) : isWanted(join(path, entry.name)),
      )
      .map((entry) => join(path, entry.name))
      .sort()
      .flatMap((child) => expandFolders([child], isWanted));
  });
}

// The real disk, as the survey reads it.
import { type Dirent, lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { errorCode } from "../../base/errors.ts";
import { realPath } from "../disk.ts";
import type { Files, Kind } from "./survey.ts";

/** What is gone, or closed to us, is nothing. */
export function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EISDIR|ELOOP|EACCES|EPERM)$/.test(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

export const statOf = (path: string): Stats | undefined =>
  unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));

function kindOf(entry: Dirent | Stats): Kind {
  if (entry.isSymbolicLink()) return "link";
  return entry.isDirectory() ? "folder" : "file";
}

export const FILES: Files = {
  list: (folder) =>
    unlessAbsent(() => readdirSync(folder, { withFileTypes: true }))?.map((entry) => ({
      name: entry.name,
      kind: kindOf(entry),
    })),
  kindOf(path) {
    const stats = statOf(path);
    return stats && kindOf(stats);
  },
  readLink: (link) => unlessAbsent(() => readlinkSync(link)) ?? link,
  realPath,
};

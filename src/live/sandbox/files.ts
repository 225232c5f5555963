// The real disk, as the survey reads it.
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { errorCode } from "../../base/errors.ts";
import { realPath } from "../disk.ts";
import { kindOf, type SurveyedFiles } from "./survey.ts";

/** What is gone, closed to us, or no possible name, is nothing. */
function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EISDIR|ELOOP|ENAMETOOLONG|ERR_INVALID_ARG_VALUE|EACCES|EPERM)$/.test(errorCode(error) ?? ""))
      return undefined;
    throw error;
  }
}

export const statOf = (path: string): Stats | undefined =>
  unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));

export const textIn = (file: string): string | undefined =>
  statOf(file)?.isFile() ? unlessAbsent(() => readFileSync(file, "utf8")) : undefined;

export const FILES: SurveyedFiles = {
  list: (folder) => unlessAbsent(() => readdirSync(folder, { withFileTypes: true })),
  kindOf(path) {
    const stats = statOf(path);
    return stats && kindOf(stats);
  },
  readLink: (link) => unlessAbsent(() => readlinkSync(link)) ?? link,
  realPath,
};

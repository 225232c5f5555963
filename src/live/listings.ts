// This machine's folders, for globs and searches.
import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { errorCode } from "../base/errors.ts";
import { childOf, type Disk, foldersUp, type Listing } from "../plan/disk.ts";

const LARGEST_IGNORE_FILE = 256 * 1024;

/** A plan writes `C:\a` as `/c:/a`. */
const native = (path: string): string => (process.platform === "win32" ? path.replace(/^\/([a-z]:)\/?/, "$1/") : path);

/** One that cannot be read ignores nothing. */
function ignoreText(folder: string, files: readonly string[], names: string[]): string | undefined {
  try {
    const paths = names.filter((name) => files.includes(name)).map((name) => native(childOf(folder, name)));
    const texts = paths
      .filter((path) => statSync(path).isFile() && statSync(path).size <= LARGEST_IGNORE_FILE)
      .map((path) => readFileSync(path, "utf8"));
    return texts.length > 0 ? texts.join("\n") : undefined;
  } catch {
    return undefined;
  }
}

function list(folder: string): Listing | null | undefined {
  let entries: Dirent[];
  try {
    entries = readdirSync(native(folder), { withFileTypes: true });
  } catch (error) {
    // What we may not look into, the agent may not either.
    return /^(ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG|EACCES|EPERM)$/.test(errorCode(error) ?? "") ? null : undefined;
  }
  const names = (test: (entry: Dirent) => boolean): string[] =>
    entries
      .filter(test)
      .map(({ name }) => (process.platform === "win32" ? name.toLowerCase() : name))
      .sort();
  const files = names((entry) => !entry.isDirectory() && !entry.isSymbolicLink());
  const listing: Listing = {
    files,
    folders: names((entry) => entry.isDirectory()),
    links: names((entry) => entry.isSymbolicLink()),
  };
  const [gitignore, ignore] = [
    ignoreText(folder, files, [".gitignore"]),
    ignoreText(folder, files, [".ignore", ".rgignore"]),
  ];
  return { ...listing, ...(gitignore && { gitignore }), ...(ignore && { ignore }) };
}

export const LIVE_DISK: Disk = {
  list,
  repositoryOf: (folder) => foldersUp(folder).find((one) => existsSync(native(childOf(one, ".git")))),
};

import { existsSync, lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import { errorCode, InputError, skipping, withFile } from "./errors.ts";

export interface Walk {
  /** Hears of each folder, link or file that cannot be read, and the walk goes on. Without it, that is an error. */
  onUnread?(path: string, error: InputError): void;
  /** For a caller that removes what it finds. */
  skipsLinkedFolders?: boolean;
}

export function isFolder(path: string): boolean {
  return withFile(path, "read", () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() ?? false;
}

/** Refuses what is not a regular file, since to open a pipe that nobody writes to would wait for ever. */
export function statOfFile(path: string): Stats {
  const stats = withFile(path, "read", () => statSync(path));
  // A closed folder is reported as that.
  if (stats.isDirectory()) withFile(path, "read", () => readdirSync(path));
  if (stats.isFile()) return stats;
  throw new InputError(`${path}: cannot read: it is not a regular file. Move it away.`);
}

const realPathOf = (path: string): string => withFile(path, "read", () => realpathSync.native(path));

function filesIn(root: string, isWanted: (file: string) => boolean, { onUnread, skipsLinkedFolders }: Walk): string[] {
  const files: string[] = [];
  const seen = new Set<string>();
  // Links come last, so that what is reached in two ways goes by its own name.
  const links: string[] = [];
  const attempt = (path: string, work: () => void): void =>
    onUnread ? skipping(work, (error) => onUnread(path, error)) : work();

  function visit(path: string, real: string, kind: Pick<Stats, "isDirectory" | "isFile">): void {
    if (seen.has(real) || !(kind.isDirectory() || isWanted(path))) return;
    seen.add(real);
    if (!kind.isDirectory()) {
      if (!kind.isFile()) statOfFile(path);
      files.push(path);
      return;
    }
    const entries = withFile(path, "read", () => readdirSync(path, { withFileTypes: true }));
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const child = join(path, entry.name);
      const isAside = /^(\.|node_modules$)/.test(entry.name);
      attempt(child, () => {
        if (isAside && (entry.isDirectory() || (entry.isSymbolicLink() && !isWanted(child)))) return;
        if (entry.isSymbolicLink()) links.push(child);
        else visit(child, join(real, entry.name), entry);
      });
    }
  }

  attempt(root, () => {
    const top = realPathOf(root);
    visit(root, top, statSync(top));
    for (const link of links)
      attempt(link, () => {
        if (!onUnread && !existsSync(link) && !isWanted(link)) return;
        const real = realPathOf(link);
        const kind = statSync(real);
        const leadsUp = top.startsWith(join(real, sep));
        if (!leadsUp && !(skipsLinkedFolders && kind.isDirectory())) visit(link, real, kind);
      });
  });
  return files;
}

/** A folder stands for the files in it, at any depth, that are wanted. Links are followed, and each file comes once. */
export function expandFolders(
  paths: readonly string[],
  isWanted: (file: string) => boolean,
  walk: Walk = {},
): string[] {
  return paths.flatMap((path) => (isFolder(path) ? filesIn(path, isWanted, walk) : [path]));
}

/** A link that leads nowhere is not missing, and nor is what lies behind a closed folder: opening it says what is wrong. */
export function isMissing(path: string): boolean {
  try {
    lstatSync(path);
    return false;
  } catch (error) {
    return errorCode(error) === "ENOTDIR" || (errorCode(error) === "ENOENT" && !isBrokenLink(dirname(path)));
  }
}

const isBrokenLink = (path: string): boolean => !existsSync(path) && !isMissing(path);

export function findOnPath(command: string, { PATH = "" }: NodeJS.ProcessEnv): string | undefined {
  const candidates = /[\\/]/.test(command)
    ? [command]
    : PATH.split(delimiter)
        .filter(Boolean)
        .map((folder) => join(folder, command));
  return candidates.find((candidate) => existsSync(candidate));
}

/** With its links resolved, as far as it exists. */
export const realPathSoFar = (path: string): string =>
  existsSync(path) ? realPathOf(path) : join(realPathSoFar(dirname(resolve(path))), basename(path));

// What the disk said while a call was planned. It is recorded, so that a replay gets the same answers with no disk.

import type { DISK_FINDINGS, Stored } from "../model/stored.ts";
import type { Context } from "./context.ts";
import type { Listing } from "./disk.ts";

export type DiskFindings = Stored<typeof DISK_FINDINGS>;

/** Past this many, what has been noted is forgotten, and so is noted again when it is next seen. */
const REMEMBERED_ANSWERS = 100_000;

/** One question for the disk. Within a call it is put once about each path, and `news` ends the call. */
function watched<T>(
  ask: (path: string) => T | undefined,
  unsaid?: T,
): { ask(path: string): T | undefined; news(): [string, T][] | undefined } {
  const noted = new Map<string, string>();
  const answers = new Map<string, T | undefined>();
  return {
    ask: (path) => (answers.has(path) ? answers : answers.set(path, ask(path))).get(path),
    news() {
      const changed = [...answers].filter((answer): answer is [string, T] => {
        const [path, text] = [answer[0], JSON.stringify(answer[1])];
        const isNew = text !== undefined && text !== (noted.get(path) ?? JSON.stringify(unsaid));
        if (isNew) noted.set(path, text);
        return isNew;
      });
      answers.clear();
      if (noted.size > REMEMBERED_ANSWERS) noted.clear();
      return changed.length > 0 ? changed : undefined;
    },
  };
}

/** `findings` gives what is new since it was last called, which is to be after each call is planned. */
export function watchDisk({ resolve, disk }: Context): {
  context: Pick<Context, "resolve" | "disk">;
  findings(): DiskFindings | undefined;
} {
  const resolved = new Map<string, string>();
  const folders = watched((folder) => disk?.list(folder));
  const repositories = watched((folder) => disk?.repositoryOf(folder) ?? "", "");
  const worktrees = watched((repository) => disk?.worktreesOf?.(repository), []);
  const branches = watched((repository) => disk?.branchesOf?.(repository) ?? [], []);
  return {
    context: {
      resolve(path, workspace) {
        const found = resolve?.(path, workspace);
        if (found !== undefined) resolved.set(path, found);
        return found;
      },
      disk: disk && {
        list: folders.ask,
        repositoryOf: (folder) => repositories.ask(folder) || undefined,
        worktreesOf: worktrees.ask,
        branchesOf: branches.ask,
      },
    },
    findings() {
      const lasting = {
        folders: folders.news(),
        repositories: repositories.news(),
        worktrees: worktrees.news(),
        branches: branches.news(),
      };
      const found = { resolved: [...resolved], ...lasting };
      resolved.clear();
      return found.resolved.length > 0 || Object.values(lasting).some(Boolean) ? found : undefined;
    },
  };
}

export interface RecordedDisk extends Required<Pick<Context, "resolve" | "disk">> {
  add(findings: DiskFindings): void;
  /** The call that the latest findings were for has been planned. */
  endCall(): void;
}

export function recordedDisk(): RecordedDisk {
  const resolved = new Map<string, string>();
  const folders = new Map<string, Listing | null>();
  const repositories = new Map<string, string>();
  const worktrees = new Map<string, string[]>();
  const branches = new Map<string, string[]>();
  return {
    resolve: (path) => resolved.get(path),
    disk: {
      list: (folder) => folders.get(folder),
      repositoryOf: (folder) => repositories.get(folder) || undefined,
      worktreesOf: (repository) => worktrees.get(repository),
      branchesOf: (repository) => branches.get(repository),
    },
    add(findings) {
      for (const [path, found] of findings.resolved) resolved.set(path, found);
      for (const [folder, listing] of findings.folders ?? []) folders.set(folder, listing);
      for (const [folder, root] of findings.repositories ?? []) repositories.set(folder, root);
      for (const [root, checkouts] of findings.worktrees ?? []) worktrees.set(root, checkouts);
      for (const [root, names] of findings.branches ?? []) branches.set(root, names);
    },
    endCall: () => void (resolved.size > 0 && resolved.clear()),
  };
}

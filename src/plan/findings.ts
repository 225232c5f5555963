// What the disk said while a call was planned. It is recorded, so that a replay gets the same answers with no disk.
import type { Context } from "./context.ts";
import type { Disk, Listing } from "./disk.ts";

export interface DiskFindings {
  /** Paths, and what the disk made of them. They hold for this call alone. */
  resolved: [string, string][];
  /** These hold until they are given again. A folder that is in no repository has `""`. */
  folders?: [string, Listing | null][];
  repositories?: [string, string][];
}

/** Past this many, what has been noted is forgotten, and so is noted again when it is next seen. */
const REMEMBERED_FOLDERS = 100_000;

/** Gives a context for one call, and afterwards what that call found that is new. */
export function watchDisk({
  resolve,
  disk,
}: Context): () => { context: Pick<Context, "resolve" | "disk">; findings(): DiskFindings | undefined } {
  const noted = new Map<string, string>();
  function news<T>(kind: string, answers: Map<string, T | undefined>): [string, T][] | undefined {
    const changed = [...answers].filter((answer): answer is [string, T] => {
      const [key, text] = [kind + answer[0], JSON.stringify(answer[1])];
      const isNew = answer[1] !== undefined && (noted.get(key) ?? '""') !== text;
      if (isNew) noted.set(key, text);
      return isNew;
    });
    if (noted.size > REMEMBERED_FOLDERS)
      for (const key of noted.keys()) if (key.startsWith("folder")) noted.delete(key);
    return changed.length > 0 ? changed : undefined;
  }

  return () => {
    const [resolved, folders, repositories] = [
      new Map<string, string>(),
      new Map<string, Listing | null | undefined>(),
      new Map<string, string>(),
    ];
    const watched: Disk | undefined = disk && {
      list: (folder) => (folders.has(folder) ? folders : folders.set(folder, disk.list(folder))).get(folder),
      repositoryOf: (folder) =>
        (repositories.has(folder) ? repositories : repositories.set(folder, disk.repositoryOf(folder) ?? "")).get(
          folder,
        ) || undefined,
    };
    const watchedResolve = (path: string, workspace: string): string | undefined => {
      const found = resolve?.(path, workspace);
      if (found !== undefined) resolved.set(path, found);
      return found;
    };
    return {
      context: { resolve: watchedResolve, disk: watched },
      findings() {
        const found = {
          resolved: [...resolved],
          folders: news("folder", folders),
          repositories: news("repository", repositories),
        };
        return resolved.size > 0 || found.folders || found.repositories ? found : undefined;
      },
    };
  };
}

export interface RecordedDisk extends Required<Pick<Context, "resolve" | "disk">> {
  add(findings: DiskFindings): void;
  /** The call that the latest findings were for has been planned. */
  endCall(): void;
}

export function recordedDisk(): RecordedDisk {
  const [resolved, folders, repositories] = [
    new Map<string, string>(),
    new Map<string, Listing | null>(),
    new Map<string, string>(),
  ];
  return {
    resolve: (path) => resolved.get(path),
    disk: { list: (folder) => folders.get(folder), repositoryOf: (folder) => repositories.get(folder) || undefined },
    add(findings) {
      for (const [path, found] of findings.resolved) resolved.set(path, found);
      for (const [folder, listing] of findings.folders ?? []) folders.set(folder, listing);
      for (const [folder, root] of findings.repositories ?? []) repositories.set(folder, root);
    },
    endCall: () => void (resolved.size > 0 && resolved.clear()),
  };
}

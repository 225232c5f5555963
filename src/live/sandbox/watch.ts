// A sandbox is fixed, and the disk is not. This finds what a running one has ceased to cover.
import { describeError } from "../../base/errors.ts";
import { realPath } from "../disk.ts";
import { statOf } from "./files.ts";
import { accessAt, isLooser, type Layout } from "./layout.ts";

/** Each path is given once. */
export interface Watch {
  /** Guarded paths that were made, or were replaced from outside, as many editors do when they save. It is quick. */
  replaced(): string[];
  /** Denied paths that are new. It surveys the disk again. */
  added(): string[];
}

/** So that a session which is prompted as soon as it opens does not wait for a second survey. */
const FRESH_FOR_MS = 1000;

function identityOf(path: string): string | undefined {
  const stats = statOf(realPath(path));
  return stats && `${stats.ino} ${stats.birthtimeMs}`;
}

export function watchCover({ mounts, loose }: Layout, layOutAgain: () => Layout): Watch {
  const restricted = mounts.filter(({ access }) => access !== "writable").map(({ path }) => path);
  const identities = new Map([...restricted, ...loose].map((path) => [path, identityOf(path)]));
  const told = new Set<string>();
  const isUntold = (path: string): boolean => !told.has(path) && Boolean(told.add(path));
  let surveyedAt = performance.now();

  function surveyAgain(): string[] {
    try {
      return layOutAgain().mounts.flatMap(({ path, access }) => (isLooser(accessAt(mounts, path), access) ? path : []));
    } catch (error) {
      return [`whatever a new survey would find, which failed (${describeError(error)})`];
    }
  }

  return {
    replaced: () =>
      [...identities]
        .flatMap(([path, before]) => ([undefined, before].includes(identityOf(path)) ? [] : path))
        .filter(isUntold),
    added() {
      if (performance.now() - surveyedAt < FRESH_FOR_MS) return [];
      const uncovered = surveyAgain();
      surveyedAt = performance.now();
      return uncovered.filter(isUntold);
    },
  };
}

// A sandbox is fixed, and the disk is not. This finds what a running one has ceased to cover.
import { describeError } from "../../base/errors.ts";
import type { Lapses } from "../../governor/ports.ts";
import { isWithin } from "../../model/place.ts";
import { statOf } from "./files.ts";
import { accessAt, isLooser, type Layout } from "./layout.ts";

export type Watch = (surveys: boolean) => Lapses;

function identityOf(path: string): string | undefined {
  const stats = statOf(path);
  return stats && `${stats.ino} ${stats.birthtimeMs}`;
}

function newSince({ mounts }: Layout, layOutAgain: () => Layout): Lapses {
  const lapses: Lapses = { uncovered: [], madeSettings: [] };
  try {
    const now = layOutAgain();
    for (const { path, access } of now.mounts) {
      if (!isLooser(accessAt(mounts, path), access)) continue;
      const isSetting = access !== "hidden" && now.guarded.some((guarded) => isWithin(path, guarded));
      lapses[isSetting ? "madeSettings" : "uncovered"].push(path);
    }
  } catch (error) {
    lapses.uncovered.push(`whatever a new survey would find, which failed (${describeError(error)})`);
  }
  return lapses;
}

/** A mount stays with its file, so one that is replaced from outside is uncovered. Many editors save that way. */
export function watchCover(layout: Layout, goesByName: boolean, layOutAgain: () => Layout): Watch {
  const restricted = layout.mounts.filter(({ access }) => access !== "writable").map(({ path }) => path);
  const identities = (goesByName ? [] : [...restricted, ...layout.links]).map((path) => ({
    path,
    before: identityOf(path),
  }));
  return (surveys) => {
    const replaced = identities.filter(({ path, before }) => ![undefined, before].includes(identityOf(path)));
    const added = surveys ? newSince(layout, layOutAgain) : undefined;
    return {
      uncovered: [...replaced.map(({ path }) => path), ...(added?.uncovered ?? [])],
      madeSettings: [...layout.loose.filter(statOf), ...(added?.madeSettings ?? [])],
    };
  };
}

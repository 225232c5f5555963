// To guard a file is also to guard the links that lead to it, and the files that its own links lead to.
import { posix } from "node:path";
import { childOf, foldersUp } from "../../plan/disk.ts";
import { kindOf, type SurveyedFiles } from "./survey.ts";

/** Every link that is followed on the way to one of these paths, named by its real folder. */
export function linksOnTheWayTo(paths: readonly string[], files: SurveyedFiles): string[] {
  const steps = new Set(paths.flatMap(foldersUp));
  const links = new Set<string>();
  for (const step of steps) {
    if (files.kindOf(step) !== "link") continue;
    const folder = files.realPath(posix.dirname(step));
    const link = childOf(folder, posix.basename(step));
    links.add(link);
    const target = files.readLink(link).replace(/(?<=.)\/+$/, "");
    for (const next of foldersUp(posix.isAbsolute(target) ? target : childOf(folder, target))) steps.add(next);
  }
  return [...links];
}

/** As `.git/hooks/pre-commit` often is, or a skill. */
export function linksBeneath(folder: string, depth: number, files: SurveyedFiles): string[] {
  return ((depth > 0 && files.list(folder)) || []).flatMap((entry) => {
    const path = childOf(folder, entry.name);
    if (kindOf(entry) === "link") return path;
    return entry.isDirectory() ? linksBeneath(path, depth - 1, files) : [];
  });
}

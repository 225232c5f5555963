// The folder that a substitution such as `$(go env GOMODCACHE)` prints.

import { words } from "../../base/text.ts";
import { absolute, isWithin } from "../../model/place.ts";
import { recordOf } from "../../programs/_catalogue.ts";
import type { Scope, Walk } from "./walk.ts";

const SUBSTITUTION = /^(?:\$\(|`)([\w ./=@{}'"-]+?)(?: 2>\/dev\/null)? *[)`]$/;
/** With one of these set, a program may be another, or keep its files elsewhere. */
const MOVES_FOLDERS = /^(PATH|path|HOME|IFS|TMPDIR|GO(PATH|ROOT|ENV|BIN|\w*CACHE)|GIT_(DIR|WORK_TREE)|npm_config_.*)$/;

export function folderPrintedBy(text: string, walk: Walk, { directory, runs }: Scope): string | undefined {
  const { site, variables, unusual } = walk;
  const [program = "", ...rest] = words(SUBSTITUTION.exec(text)?.[1]?.replace(/['"]/g, "") ?? "");
  const folders = Object.entries(recordOf(program)?.record.printsFolder ?? {});
  const [pattern, written] = folders.find(([one]) => new RegExp(`^(?:${one})$`).test(rest.join(" "))) ?? [];
  if (written === undefined || unusual || runs === "elsewhere") return undefined;
  if ([...variables.set.keys()].some((name) => MOVES_FOLDERS.test(name))) return undefined;
  const folder = rest.join(" ").replace(new RegExp(`^(?:${pattern})$`), written);
  if (/^[/~]/.test(folder)) return absolute(folder, site);
  if (!directory.sure) return undefined;
  if (folder !== "repository") return absolute(folder, site, directory.path);
  const likeliest = isWithin(directory.path, site.repository) ? site.repository : undefined;
  return site.access?.disk.repositoryOf(directory.path) ?? likeliest;
}

import { homedir } from "node:os";
import { resolve } from "node:path";
import { flavourOf, type Place } from "../model/place.ts";
import { type LoadedPolicy, loadPolicyFiles } from "../policy/load.ts";
import { say } from "./io.ts";

export function loadPolicyAndWarn(files: readonly string[]): LoadedPolicy {
  const policy = loadPolicyFiles(files);
  for (const { file, line, message } of policy.layers.flatMap(({ warnings }) => warnings))
    say(`warning: ${file}:${line}: ${message}`);
  return policy;
}

/** A folder given on the command line. It need not exist, nor be of this system. */
export const folderPath = (path: string): string =>
  flavourOf(path) === "windows" || path.startsWith("/") ? path : resolve(path);

export function placeFrom({ workspace = ".", home = homedir() }: { workspace?: string; home?: string }): Place {
  return { workspace: folderPath(workspace), home: folderPath(home), flavour: flavourOf(folderPath(workspace)) };
}

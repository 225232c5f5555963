// An agent's own search tools, which take a folder and a glob.
import { expandGlob } from "../base/braces.ts";
import { asString } from "../base/json.ts";
import type { Call, Operation, Tree } from "../model/call.ts";
import { pathOperation } from "./files.ts";
import { argumentsOf, type Reader, readAs, withOperations } from "./tools.ts";

const MOST_GLOBS = 64;

/** `*.{js,ts}` is two globs. Nothing, if there are too many. */
function alternatives(globs: string[]): string[] | undefined {
  if (globs.length > MOST_GLOBS) return undefined;
  const all = globs.flatMap((glob) => expandGlob(glob, MOST_GLOBS));
  return all.length <= MOST_GLOBS && all.every((glob) => glob !== undefined) ? all : undefined;
}

function inFolderOf({ operations }: Call, glob: string): string {
  const folder = operations.find((operation) => operation.type === "path")?.path ?? ".";
  return `${folder.replace(/\/$/, "")}/${glob}`;
}

/** As in ripgrep, a glob brings back ignored files. A tree goes by names, so a glob's folders are left out of it. */
function treeOf(globs: string[], skipsIgnored: boolean): Tree {
  if (globs.length === 0) return { skipsIgnored };
  const names = globs.map((glob) => glob.slice(glob.lastIndexOf("/") + 1).replaceAll("**", "*"));
  return names.every((name) => /^[^[\]{}\\]+$/.test(name)) ? { include: names } : {};
}

/**
 * `globsOf` gives the globs that narrow the search. Each is also judged as a path, which needs no disk. `ignoredToo`
 * names the argument with which the tool also searches ignored files.
 */
export function readGrep(globsOf: (input: Record<string, unknown>) => unknown[], ignoredToo?: string): Reader {
  return (toolCall) => {
    const call = readAs("grep")(toolCall);
    const given = globsOf(argumentsOf(toolCall)).flatMap((glob) => asString(glob) || []);
    const globs = alternatives(given.filter((glob) => !glob.startsWith("!")));
    if (!globs) return withOperations(call, { type: "unknown", category: "grep", why: "it has too many globs" });
    const tree = treeOf(globs, !(ignoredToo && argumentsOf(toolCall)[ignoredToo]));
    const operations = call.operations.map((one): Operation => (one.type === "path" ? { ...one, tree } : one));
    const named = globs.map((glob) => pathOperation("grep", inFolderOf(call, glob.replace(/^(\*\*\/)+/, ""))));
    return { ...call, operations: [...operations, ...named] };
  };
}

/** A pattern can lead out of the folder that the call names. */
export const readGlob: Reader = (toolCall) => {
  const call = readAs("glob")(toolCall);
  const pattern = asString(argumentsOf(toolCall).pattern) ?? "";
  if (/^([/~]|[A-Za-z]:[\\/])/.test(pattern)) return withOperations(call, pathOperation("glob", pattern));
  const climbs = pattern.split(/[\\/]/).includes("..");
  return climbs ? withOperations(call, pathOperation("glob", inFolderOf(call, pattern))) : call;
};

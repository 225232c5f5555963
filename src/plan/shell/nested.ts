// Walks what a command runs besides itself, and code that runs later.

import { HOLE } from "../../programs/_words.ts";
import type { CommandPart } from "../parts.ts";
import { readCommand, type Written } from "./command.ts";
import { anywhere, type Directories, stay, UNSURE_DIRECTORY } from "./directory.ts";
import { type ForeignShell, translate } from "./foreign.ts";
import type { Inner } from "./inner.ts";
import { unseeing } from "./variables.ts";
import { heed, type Scope, type Walk } from "./walk.ts";

/** A function's body or a trap runs at a time that cannot be told, and so in any directory that the line visits. */
export function readDeferred(walk: Walk, scope: Scope, read: (scope: Scope) => void): Directories {
  const { variables } = walk;
  const [firstTarget, changes] = [walk.relativeTargets.length, walk.directoryChanges];
  for (const name of unseeing(variables, () => read(scope))) {
    variables.restless.add(name);
    variables.known.delete(name);
  }
  const targets = walk.relativeTargets.slice(firstTarget);
  walk.lastly.push(() => {
    if (walk.directoryChanges === 0) return;
    for (const target of targets) target.doubts.push(UNSURE_DIRECTORY);
    if (scope.directory.sure || scope.directory.candidates)
      unseeing(variables, () => read({ ...scope, directory: anywhere(scope.directory) }));
  });
  return stay(walk.directoryChanges > changes ? anywhere(scope.directory) : scope.directory);
}

export function readForeign(walk: Walk, text: string, shell: ForeignShell, scope: Scope): Directories {
  const { script, doubt } = translate(text, shell);
  if (doubt) heed(walk, walk.line, { type: "doubt", why: doubt }, scope);
  const first = walk.parts.length;
  const end = walk.readScript(script, scope);
  // There `ls`, `sort` and `find` are other programs, with other options.
  for (const part of walk.parts.slice(first))
    if (part.type === "command") {
      part.does ??= "is for a shell whose commands are not known";
      delete part.classes["@readonly"];
      delete part.classes["@queries"];
    }
  return end;
}

interface Passed extends Pick<Written, "stdin" | "input"> {
  /** It runs in the shell of the command that runs it. */
  sharesShell: boolean;
}

export function readInner(
  walk: Walk,
  inner: Inner,
  { stdin, input, sharesShell }: Passed,
  outer: Scope & { outer: CommandPart },
): Directories {
  const directory = inner.moves ? anywhere(outer.directory) : outer.directory;
  const runs = outer.runs === "elsewhere" ? outer.runs : (inner.runs ?? outer.runs);
  const scope = { ...outer, directory, depth: outer.depth + 1, runs };
  const addDoubt = (why: string): void => heed(walk, outer.outer, { type: "doubt", why }, scope);
  if (inner.type === "command")
    return readCommand(
      walk,
      { prefix: inner.prefix, words: inner.words, ...(inner.keepsStdin && { stdin, input }) },
      inner.keepsStdin ? scope : { ...scope, feed: { isDownloaded: scope.feed?.isDownloaded } },
    );

  const words = inner.type === "script" ? inner.words : inner.type === "stdin" && stdin ? [stdin] : undefined;
  if (!words) {
    const echoed = inner.type === "stdin" ? outer.feed?.text : undefined;
    // Shells differ in what `echo` prints, so its text can be denied but never allowed.
    if (echoed) unseeing(walk.variables, () => walk.readScript(echoed, { ...scope, feed: undefined }));
    addDoubt(inner.type === "doubt" ? inner.why : "the shell runs whatever it is fed, which cannot be seen here");
    return stay(directory);
  }
  if (words.some((word) => word.computed)) addDoubt("the shell runs text that is computed; write it out");
  const text = words.map((word) => word.template.replaceAll(HOLE, "${_}")).join(" ");
  if (inner.type === "script" && inner.shell) return readForeign(walk, text, inner.shell, scope);
  if (inner.type === "script" && inner.deferred)
    return readDeferred(walk, scope, (within) => walk.readScript(text, within));
  if (sharesShell) return walk.readScript(text, scope);
  unseeing(walk.variables, () => walk.readScript(text, scope));
  return stay(directory);
}

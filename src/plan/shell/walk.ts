// What a walk over a line has found so far. Only the walk itself changes it: the rest report hazards.

import { shorten } from "../../base/text.ts";
import { plain } from "../../pattern/alphabet.ts";
import type { Site } from "../context.ts";
import type { CommandPart, LinePart, Part, PathPart } from "../parts.ts";
import type { LineBudget } from "./budget.ts";
import { candidatesOf, type Directories, type Directory } from "./directory.ts";
import type { Surroundings } from "./expansion.ts";
import type { Feed, Flow } from "./flow.ts";
import { folderPrintedBy } from "./folders.ts";
import type { Hazard } from "./hazards.ts";
import { holdsNumber, isSteered, setVariable, type Variables } from "./variables.ts";

export interface Scope {
  directory: Directory;
  depth: number;
  outer?: CommandPart;
  /** Set within a runner's command: where that runs. */
  runs?: "here" | "elsewhere";
  feed?: Feed;
  /** It runs only if each change of branch from this one on has succeeded. */
  sureFrom?: number;
}

/** It has every field from the start, since V8 copies objects of one shape several times as fast. */
export const scopeAt = (directory: Directory): Scope => ({
  directory,
  depth: 0,
  outer: undefined,
  runs: undefined,
  feed: undefined,
  sureFrom: undefined,
});

export interface Walk {
  site: Site;
  line: LinePart;
  parts: Part[];
  /** The line and its pipelines, worked out only if a rule needs them. */
  texts: (() => string[])[];
  variables: Variables;
  flow: Flow;
  /** Where the line starts, and on which branch if the call says so. */
  start: { path: string; branch?: string };
  /** Why no command from here on is known only to look, to follow "it". Globs are then not followed either. */
  unusual?: string;
  /** A secret-looking variable that the line expands somewhere. */
  secret?: string;
  /** Targets that depend on the directory, in order. */
  relativeTargets: PathPart[];
  directoryChanges: number;
  /** Checks that need the whole line: a variable may be set after the loop that reads it. */
  lastly: (() => void)[];
  budget: LineBudget;
  /** The commands that have been judged alone, and how many more characters of long ones may be. */
  skimmed: { seen: Set<string>; room: number };
  /** Walks shell text found within the line. */
  readScript(text: string, scope: Scope): Directories;
  /** The commands in text that the line may never run. It changes nothing here, and asks the disk nothing. */
  readAside(text: string, scope: Scope): CommandPart[];
}

export function surroundingsOf(walk: Walk, scope: Scope): Surroundings {
  const { variables, site, unusual, budget } = walk;
  const { directory, runs } = scope;
  const directories = candidatesOf(directory);
  const fromEnvironment = (name: string): readonly string[] | undefined =>
    variables.set.has(name) || runs === "elsewhere"
      ? undefined
      : name === "HOME"
        ? [site.home]
        : name === "PWD"
          ? directories
          : undefined;
  return {
    valuesOf: (name) =>
      variables.set.has("IFS") ? undefined : (variables.known.get(name) ?? fromEnvironment(name)?.map(plain)),
    folderOf: (text) => folderPrintedBy(text, walk, scope),
    directories,
    budget,
    site: unusual ? undefined : runs === "elsewhere" ? { ...site, access: undefined } : site,
  };
}

export function heed(walk: Walk, part: CommandPart | LinePart, hazard: Hazard, scope: Scope): void {
  const { variables, lastly } = walk;
  const addDoubt = (why: string): void => void (scope.runs || part.doubts.push(why));
  if (hazard.type === "doubt") addDoubt(hazard.why);
  else if (hazard.type === "script") walk.readScript(hazard.text, { ...scope, depth: scope.depth + 1 });
  else if (hazard.type === "sets") setVariable(variables, hazard.name, hazard.isNumber);
  else if (hazard.type === "unusual") walk.unusual ??= hazard.why;
  else if (hazard.type === "computes") {
    lastly.push(() => {
      part.explicitOnly &&= hazard.sources.every((name) => holdsNumber(variables, name));
    });
  } else {
    lastly.push(() => {
      const word = hazard.words.find((candidate) => isSteered(variables, candidate));
      if (word) addDoubt(`${shorten(word.text, 40)} is computed and could ${hazard.could}; write the value out`);
    });
  }
}

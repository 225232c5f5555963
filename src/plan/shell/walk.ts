// What a walk over a line has found so far. Only the walk itself changes it: the rest report hazards.
import { shorten } from "../../base/text.ts";
import { absolute, isRelative } from "../../model/place.ts";
import { type Budget, spend } from "../../pattern/search.ts";
import { type CommandPart, type Context, type LinePart, locate, type Part, type PathPart } from "../parts.ts";
import { type Directories, type Directory, UNSURE_DIRECTORY } from "./directory.ts";
import type { Hazard } from "./hazards.ts";
import { FREE_TARGETS } from "./programs.ts";
import { holdsNumber, isSteered, setVariable, type Variables } from "./variables.ts";
import type { Word } from "./words.ts";

export interface Scope {
  directory: Directory;
  depth: number;
  outer?: CommandPart;
}

export interface Walk {
  context: Context;
  line: LinePart;
  parts: Part[];
  /** The line and its pipelines, worked out only if a rule needs them. */
  texts: (() => string[])[];
  variables: Variables;
  /** Targets that depend on the directory, in order. */
  relativeTargets: PathPart[];
  directoryChanges: number;
  /** Checks that need the whole line: a variable may be set after the loop that reads it. */
  lastly: (() => void)[];
  /** In characters. Wrappers repeat their inner words, so a short line can be a lot of work. */
  budget: Budget;
  /** Walks shell text found within the line. */
  readScript(text: string, scope: Scope): Directories;
}

export function heed(walk: Walk, part: CommandPart | LinePart, hazard: Hazard, scope: Scope): void {
  const { variables, lastly } = walk;
  if (hazard.type === "doubt") part.doubts.push(hazard.why);
  else if (hazard.type === "script") walk.readScript(hazard.text, { ...scope, depth: scope.depth + 1 });
  else if (hazard.type === "sets") setVariable(variables, hazard.name, hazard.isNumber);
  else if (hazard.type === "computes") {
    lastly.push(() => {
      part.explicitOnly &&= hazard.sources.every((name) => holdsNumber(variables, name));
    });
  } else {
    lastly.push(() => {
      const word = hazard.words.find((candidate) => isSteered(variables, candidate));
      if (word)
        part.doubts.push(`${shorten(word.text, 40)} is computed and could ${hazard.could}; write the value out`);
    });
  }
}

export function addTarget(walk: Walk, effect: "read" | "write", target: Word, { directory }: Scope): void {
  const { context } = walk;
  const dependsOnDirectory = isRelative(target.path, context);
  const isKnown = !target.computed && (directory.sure || !dependsOnDirectory);
  if (isKnown && FREE_TARGETS.has(absolute(target.path, context, directory.path))) return;
  spend(walk.budget, target.path.length + directory.path.length);
  const locations = locate(target.path, context, directory.path);
  const part: PathPart = {
    type: "path",
    ...(effect === "write" ? { category: "edit", tool: "write_file" } : { category: "read", explicitOnly: true }),
    effect,
    locations,
    subject: locations[0]?.subject ?? target.path,
    doubts: isKnown ? [] : [target.computed ? "the file's name is computed; write it out" : UNSURE_DIRECTORY],
  };
  walk.parts.push(part);
  if (dependsOnDirectory) walk.relativeTargets.push(part);
}

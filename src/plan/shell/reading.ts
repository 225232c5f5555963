// What is known so far about the line being read.
import { shorten } from "../../base/text.ts";
import { absolute, isRelative } from "../../model/place.ts";
import { type CommandPart, type Context, type LinePart, locate, type Part, type PathPart } from "../parts.ts";
import { FREE_TARGETS, NUMBER_VARIABLES, TEXT_VARIABLES } from "./programs.ts";

import { OPAQUE, type Word } from "./words.ts";

/** The shell's directory: certain, or a best guess after a `cd` that may or may not have happened. */
export interface Directory {
  path: string;
  sure: boolean;
}

/** Where the shell is after a node, if it succeeded and either way. */
export interface Directories {
  success: Directory;
  any: Directory;
}

export interface Scope {
  directory: Directory;
  depth: number;
  outer?: CommandPart;
}

export interface Reading {
  context: Context;
  line: LinePart;
  parts: Part[];
  /** The line and its pipelines, worked out only if a rule needs them. */
  texts: (() => string[])[];
  /** Variables that the line sets, and whether only ever to numbers. */
  variables: Map<string, boolean>;
  /** Targets that depend on the directory, in order. */
  relativeTargets: PathPart[];
  directoryChanges: number;
  /** Checks that need the whole line: a variable may be set after the loop that reads it. */
  lastly: (() => void)[];
  /** Characters left to examine. Wrappers repeat their inner words, so a short line can be a lot of work. */
  budget: number;
  /** Reads shell text found within the line. */
  readScript(text: string, scope: Scope): Directories;
}

export class OverBudget extends Error {}

export const UNSURE_DIRECTORY =
  "it is relative, after a change of directory that cannot be followed; use `cd DIR && …`, or an absolute path";

export const stay = (directory: Directory): Directories => ({ success: directory, any: directory });
export const unsure = (directory: Directory): Directory => ({ path: directory.path, sure: false });

export function spend(reading: Reading, characters: number): void {
  reading.budget -= characters;
  if (reading.budget < 0) throw new OverBudget();
}

export function setVariable(reading: Reading, name: string, isNumber: boolean): void {
  reading.variables.set(name, isNumber && reading.variables.get(name) !== false);
}

export function holdsNumber(reading: Reading, name: string): boolean {
  return reading.variables.get(name) ?? NUMBER_VARIABLES.has(name);
}

/** Whether the line itself can choose a word's value, as opposed to finding it in the environment. */
export function isSteered(reading: Reading, word: Word): boolean {
  return word.sources.some(
    (name) => name === OPAQUE || TEXT_VARIABLES.has(name) || reading.variables.get(name) === false,
  );
}

export function doubtIfSteered(reading: Reading, part: CommandPart, words: readonly Word[], could: string): void {
  reading.lastly.push(() => {
    const word = words.find((candidate) => isSteered(reading, candidate));
    if (word) part.doubts.push(`${shorten(word.text, 40)} is computed and could ${could}; write the value out`);
  });
}

export function addTarget(reading: Reading, effect: "read" | "write", target: Word, { directory }: Scope): void {
  const { context } = reading;
  const dependsOnDirectory = isRelative(target.path, context);
  const isKnown = !target.computed && (directory.sure || !dependsOnDirectory);
  if (isKnown && FREE_TARGETS.has(absolute(target.path, context, directory.path))) return;
  spend(reading, target.path.length + directory.path.length);
  const locations = locate(target.path, context, directory.path);
  const part: PathPart = {
    type: "path",
    ...(effect === "write" ? { category: "edit", tool: "write_file" } : { category: "read", explicitOnly: true }),
    effect,
    locations,
    subject: locations[0]?.subject ?? target.path,
    doubts: isKnown ? [] : [target.computed ? "the file's name is computed; write it out" : UNSURE_DIRECTORY],
  };
  reading.parts.push(part);
  if (dependsOnDirectory) reading.relativeTargets.push(part);
}

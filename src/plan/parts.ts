// What a call is split into. Parts depend on the call and its place, never on a policy.
import type { PathEffect } from "../model/call.ts";
import { absolute, anchor, type Place, subjectOfPath } from "../model/place.ts";
import type { Directories } from "./shell/directory.ts";
import type { Word } from "./shell/words.ts";

export interface Context extends Place {
  /** Files that govern or witness the session. A call that would change one is at least `ask`. */
  protectedPaths?: readonly string[];
  /** How the disk resolves an absolute path, where that differs from how it reads. */
  resolve?: (path: string, workspace: string) => string | undefined;
}

export interface Location {
  absolute: string;
  subject: string;
  /** Set on the disk's version of a path: the subject as it was written. */
  writtenAs?: string;
}

interface PartBase {
  subject: string;
  /** Reasons why the part is at least `ask`, whatever the rules allow. */
  doubts: string[];
  /** Only an explicit rule has a say; with none, the part is free. */
  explicitOnly?: boolean;
}

export interface Spelling {
  /** The `VAR=value` words before the program. */
  prefix: Word[];
  words: Word[];
  text: string;
}

export interface CommandPart extends PartBase {
  type: "command";
  main: Spelling;
  /** Other ways to write the same command. They can only make it stricter. */
  others: Spelling[];
  /** Options that make it at least `ask` unless the allowing rule names them. */
  riskyOptions: string[];
  /** Arguments that might be paths, and what the program could do to them. */
  paths: Location[];
  effect: PathEffect;
  /** The command that runs this one. */
  outer?: CommandPart;
}

export interface PathPart extends PartBase {
  type: "path";
  category: string;
  tool?: string;
  kind?: string;
  effect: PathEffect;
  /** The path as written, then as the disk resolves it. */
  locations: Location[];
}

export interface NamedPart extends PartBase {
  type: "named";
  category: string;
}

/** Shell text as a whole, for what no single command decides. */
export interface LinePart extends PartBase {
  type: "line";
  /** The line and its pipelines, for patterns that hold an operator. */
  texts: () => string[];
  /** The line did not parse, so the catch-all applies too. */
  unparsed: boolean;
  /** Where it leaves the shell. */
  end: Directories;
}

export type Part = CommandPart | PathPart | NamedPart | LinePart;

export function locate(path: string, context: Context, base?: string): Location[] {
  const written = absolute(path, context, base);
  const subject = subjectOfPath(written, context.workspace);
  const resolved = context.resolve?.(anchor(path, context, base), context.workspace);
  const onDisk = resolved === undefined ? written : absolute(resolved, context);
  if (onDisk === written) return [{ absolute: written, subject }];
  return [
    { absolute: written, subject },
    { absolute: onDisk, subject: subjectOfPath(onDisk, context.workspace), writtenAs: subject },
  ];
}

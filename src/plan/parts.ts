// What a call is split into. Parts depend on the call and its place, never on a policy.

import type { PathEffect, Tree } from "../model/call.ts";
import type { Classes } from "../model/classes.ts";
import type { Invocation } from "../programs/_record.ts";
import type { Word } from "../programs/_words.ts";
import type { Location } from "./context.ts";
import type { Directories } from "./shell/directory.ts";
import type { NamedArgument } from "./tool-arguments.ts";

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
  /** How its program might read it, where that has been worked out already. */
  readings?: Invocation[];
}

export interface CommandPart extends PartBase {
  type: "command";
  main: Spelling;
  /** Other ways to write the same command. They can only make it stricter. */
  others: Spelling[];
  /** The same command with the options that give no new power out of the way. Any `cd` that they amount to comes first. */
  equivalent?: Spelling[];
  /** The command with the harmless words that an allow may name all the same, such as `rtk`. */
  written?: Spelling;
  /** Each class that it is in, with why, to follow "it". It holds `@readonly` exactly when `does` is absent. */
  classes: Classes;
  /** Commands that its words or its script's strings could be. Costly to find, and only denies have a say on them. */
  mentioned?: () => CommandPart[];
  /** Why `@readonly` does not match it, to follow "it". Absent if it does. */
  does?: string;
  /** Options that make it at least `ask` unless the allowing rule names them. */
  riskyOptions: string[];
  /** Arguments that its record does not explain, and that might be paths. */
  paths: Location[];
  /** The files that its record says it uses. Each is a part too. */
  files: PathPart[];
  /** The command that runs this one. */
  outer?: CommandPart;
  /** A runner runs it, so nothing but explicit asks and denies has a say. */
  isInRunner?: boolean;
}

/** Paths that a part could be besides its locations. */
export type Unseen =
  /** A name that is computed, or relative to a directory that is. */
  | { type: "computed"; ending: string }
  /** What an absolute glob would match, on a disk that is not there to look at. */
  | { type: "glob"; glob: string }
  | { type: "too many"; folder: string; tree: Tree };

export interface PathPart extends PartBase {
  type: "path";
  category: string;
  tool?: string;
  kind?: string;
  effect: PathEffect;
  /** The path as written, then as the disk resolves it. */
  locations: Location[];
  /** For a folder that is gone through: the files found beneath it, or with no disk which files those would be. */
  beneath?: { found: string[] } | { tree: Tree };
  unseen?: Unseen[];
}

export interface NamedPart extends PartBase {
  type: "named";
  category: string;
  /** The subject lacks some of the arguments. */
  isPartial?: boolean;
  /** For a tool that has no category: the paths and hosts that its arguments might name. */
  named?: NamedArgument;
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

// What is known about one program, written from its manual. The logic that reads records names no program.

import type { Tree } from "../model/call.ts";
import type { Classes, CommandClass } from "../model/classes.ts";
import type { Place } from "../model/place.ts";
import type { Word } from "./_words.ts";

/**
 * Options, separated by white space, with synonyms joined by `|`. After the last synonym, `=` means that it takes a
 * value, `==` that it takes two, and `?` that one may be attached: `-n|--lines= -q|--quiet|--silent --color?`.
 * `...` means that it takes every word up to a `;`.
 */
export type OptionList = string;

/** `list` shows a name, a size or a count, but no content. `move` reads a file and takes it away. */
export type Access = "list" | "read" | "write" | "delete" | "move";

/** What an operand is. `text` names no file, and `unknown` might name any. */
export type Role = Access | "text" | "unknown";
type Many = `${Role}...`;

/** A role for each operand, of which one may take any number: `text read...`, `read... write`. */
export type Operands = Role | Many | `${Role} ${Role | Many}` | `${Many} ${Role}` | `${Role} ${Role} ${Role | Many}`;

/** Records by name, with aliases joined by `|`: `"install|i|add"`. */
export type Records = Record<string, ProgramRecord>;

/**
 * Forms of a command, separated by a comma and a space: `reset --hard, stash drop|clear`. Each term is a regular
 * expression for a whole word. Plain terms are the first subcommands and operands, in order, and `...` skips any number.
 * `-x` is an option under any of its names, and `-x=y` one with that value. After `!` comes what must not be there.
 */
export type Phrases = string;

/** Phrases, under what they do, to follow "it". */
export type Reasons = Record<string, Phrases>;

/** What the line and the disk say around a command. */
export interface Situation {
  place: Place;
  /** Its standard input, where the line spells that out. */
  input?: string;
  /** Its standard input is a file, or another command's output. */
  isFed: boolean;
  /** One of its words is all that a folder or its input holds, as `*` is. */
  takesAll: boolean;
  /** Whether a word holds another command's output, or a secret variable. */
  holdsOutput(word: Word): boolean;
  /** The likeliest absolute path. */
  pathOf(word: Word): string;
  isFile(path: string): boolean;
  /** Each branch that git could be on, `undefined` for one that cannot be told, and the remote's default. */
  branches(): { current: (string | undefined)[]; main?: string };
}

/** A program, or one of its subcommands. */
export interface ProgramRecord {
  /** Options that need nothing more said about them. */
  options?: OptionList;
  /** Options whose value names a file. */
  fileOptions?: Partial<Record<Access, OptionList>>;
  /** Options with which it does more than look, under what they do: `{ "runs another program": "--pre=" }`. */
  activeOptions?: Record<string, OptionList>;
  /** Options that can do far more than the command suggests, so that only a rule that names one allows it. */
  riskyOptions?: OptionList;
  /** Values with which a risky option is none. */
  plainValues?: RegExp;
  /** Options before the subcommand that give it no new power, so that an allow holds with them too. */
  neutralOptions?: OptionList;
  /** An option before the subcommand that is left out of the subject altogether. */
  droppedOption?: string;
  /** Options that change directory first, as `cd DIR && …` would. */
  directoryOptions?: OptionList;
  /** Options that stand for others: `{ "-D": "--delete --force" }`. */
  shorthands?: Record<string, string>;
  /**
   * `gnu`, the default: short options cluster, long ones may be cut short, and both may follow operands.
   * `posix`: the same, but options end at the first operand. `words`: each option is a whole word, as in `-chdir=x`.
   * `cobra`: as `gnu`, but nothing is cut short, and `-n=5` is `-n 5`. `text`: no argument is an option.
   */
  syntax?: "gnu" | "posix" | "words" | "cobra" | "text";
  /** The option that a bare number such as `-5` is a value of. */
  numberOption?: string;

  subcommands?: Records;
  /** Its options may also come after the subcommand. */
  lendsOptions?: true;
  /** A subcommand may be cut short. */
  abbreviates?: true;
  /** The command that this is another name for, in full: `docker push` for `docker image push`. */
  sameAs?: string;

  /** Any operand beyond these is `unknown`. */
  operands?: Operands;
  /** With none of its active options, it writes nothing, runs nothing, uses no network and prints no secret. */
  looks?: true;
  /** What it does instead, to follow "it": `uses the network`. */
  does?: string;
  /** What it writes needs an allow of its own, as a redirect's target does. */
  writesAsRedirect?: true;
  /** Given no file, and no options but these, it prints only whole lines of its input. */
  keepsLines?: string;
  runs?: Runner;
  /** For what the fields above cannot say. Each field that it returns replaces what they would give. */
  inspect?(invocation: Invocation): Inspection;

  // Classes. Phrases stand in the program's record, and cover its subcommands.
  queries?: Phrases;
  destroys?: Reasons;
  publishes?: Reasons;
  uploads?: Reasons;
  runsRemoteCode?: Reasons;
  /** Forms that change nothing, besides those with `--dry-run` or `--help`. */
  dryRuns?: Phrases;
  /** Forms that print or save what they download or decode. */
  downloads?: Phrases;
  /** Forms that make files whose names the command does not give. */
  unpacks?: Phrases;
  /** For the classes that phrases cannot say. */
  classify?(invocation: Invocation, situation: Situation): Classes;
  /**
   * It runs code in a language of its own: the values of the `inline` options, or with `true` its operands. With none of
   * those and none of the `others`, the code is its first operand's file, or else its input.
   */
  interprets?: { inline: string | true; others?: string };
  /** The branch that it leaves checked out, if it changes that. */
  switchesTo?(invocation: Invocation): Word | "unknown" | undefined;
  /** The same command, with what it leaves unsaid written out. */
  spellings?(invocation: Invocation, situation: Situation): Word[][];
  /** Where the folder that it prints usually is, under a regular expression for its arguments. `repository` is git's root. */
  printsFolder?: Record<string, string>;

  /** Lines that only look, that do more, and that are in a class. Tests check them, and searches for a witness start from them. */
  examples?: { looking?: string[]; acting?: string[] } & Partial<Record<CommandClass, string[]>>;
}

/** How a program runs the command in its operands. Options here are named by any of their synonyms. */
export interface Runner {
  /**
   * `harmless`: it is dropped from the subject. `wrapper`: the inner command needs an allow of its own.
   * `runner`: the inner command only meets explicit asks and denies.
   */
  as: "harmless" | "wrapper" | "runner";
  /** Though it is harmless, an allow may also name it. */
  mayBeNamed?: true;
  /** Operands of its own before the command, such as `timeout`'s duration. */
  after?: number;
  /** The command runs on another machine or in a container, where path rules mean nothing. */
  elsewhere?: true;
  /** The command runs in this very shell, so a `cd` stays in effect. */
  sameShell?: true;
  /** `NAME=value` words may come before the command. */
  assignments?: true;
  /** With no option, it does no more than those words would do before the command. */
  onlyAssigns?: true;
  /** The remaining words are joined and run as shell text: always, or with one of these options. */
  joins?: string | true;
  /** The first word may be a package with a version, as in `npm@10`. */
  takesPackage?: true;
  /** It adds arguments from its input, at the end or in place of the value of one of these options. */
  placeholders?: string;
  /** Options with which it runs nothing. */
  inert?: string;
  /** The command runs in another directory: always, or with one of these options. */
  moves?: string | true;
  /** Options whose value is shell text. */
  scripts?: string;
  /** That text is not for a shell: the program splits it, and reads it as more arguments. */
  splitsScripts?: true;
  /** Given no command, it opens a shell: always, or with one of these options. */
  opensShell?: string | true;
}

export interface GivenOption {
  /** All of its synonyms. For an option that the record lacks, the name as written. */
  names: readonly string[];
  values: Word[];
  /** The words that it was written in. Clustered options share one. */
  written: Word[];
  /** The record that lists it, if any does. */
  owner?: ProgramRecord;
  /** How many operands came before it. */
  operandsBefore?: number;
}

/** A command's words, read as its program would read them. */
export interface Invocation {
  /** The program and its subcommands, by their main names. */
  names: string[];
  /** The program's record, then each subcommand's. Empty for an unknown program. */
  records: ProgramRecord[];
  options: GivenOption[];
  operands: Word[];
  /** How many of the operands came before `--`, if that was given. */
  beforeDashes?: number;
  /** Options and subcommands that are unknown, or were only guessed from their first letters. */
  unsure: string[];
  /** The options given under any of these names: `given("-e -f")`. */
  given(names: string): GivenOption[];
}

export interface FileUse {
  word: Word;
  access: Access;
  /** If it is a folder, these files beneath it are accessed too. */
  tree?: Tree;
  /** The files that land in it if it is a folder: `cp a b dir` writes `dir/a` and `dir/b`. */
  receives?: Word[];
  /** The program chose it, as `rg` chooses `.`, and reads standard input instead if that is a pipe or a file. */
  unlessPiped?: true;
}

export interface Inspection {
  /** The files that its operands and scripts name. Those of `fileOptions` are added. */
  files?: FileUse[];
  /** Operands that might be any file. */
  unknown?: Word[];
  /** Why it does more than look, to follow "it"; `false` if it only looks. Active options still count. */
  does?: string | false;
  /** Why it is at least asked about, whatever the rules allow. */
  doubt?: string;
  /** Options that its operands amount to, as `+main` does to `--force`. */
  implies?: string[];
  /** The commands that it runs, where `runs` cannot say which words those are. */
  commands?: Word[][];
  /** Shell text that it runs. */
  scripts?: Word[];
  /**
   * Set if it prints only paths, or passes them as `{}`: these are the paths. It says nothing of what a command that
   * it runs prints. One of the paths may be a folder, and hold files that `tree` leaves out.
   */
  prints?: FileUse[];
}

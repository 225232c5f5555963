// As much of a script's syntax as judging needs. Only the files in `unbash/` know the parser that builds it.
import { flatMap } from "../../base/flat-map.ts";
import type { Word } from "../../programs/_words.ts";

export interface Assignment {
  type: "assignment";
  name: string;
  /** `NAME=value`, as one word. */
  word: Word;
  isNumber: boolean;
  /** The words that its value is one of, where it is set to just that. */
  values?: Word[];
}

export type Redirect =
  | { type: "read" | "write"; target: Word; isStdin: boolean }
  | { type: "text"; body: Word; isStdin: boolean }
  | { type: "stream"; isStdin: boolean };

export interface Command {
  type: "command";
  source: string;
  prefix: Assignment[];
  words: Word[];
  redirects: Redirect[];
  /** What expanding its words runs or sets. */
  expansions: ShellNode[];
}

export interface Block {
  type: "block";
  /** A `list` runs in order, once; a `loop` may run again; a `function` at any later time; a `subshell` apart. */
  kind: "list" | "subshell" | "loop" | "function";
  items: ShellNode[];
  name?: string;
  redirects?: Redirect[];
}

/** Text that bash evaluates once more, and so runs as code unless its sources hold numbers. */
export interface Evaluation {
  type: "evaluation";
  text: string;
  sources: readonly string[];
}

export type ShellNode =
  | Command
  | Block
  | Assignment
  | Evaluation
  | { type: "doubt"; why: string }
  | { type: "pipeline"; source: string; stages: ShellNode[]; timed: boolean; negated: boolean }
  | { type: "chain"; source: string; steps: ShellNode[]; operators: readonly ("&&" | "||")[] };

export interface ParsedScript {
  /** How many characters the parser had to read a second time. */
  reread: number;
  nodes: ShellNode[];
  /** Why the nodes may not be all that the script runs. */
  problem?: string;
}

export const SHELL_LIMITS = { bytes: 256 * 1024, depth: 100 };
export const TOO_DEEP = `it is nested over the limit of ${SHELL_LIMITS.depth} deep`;

export function commandsIn(nodes: readonly ShellNode[]): Command[] {
  return flatMap(nodes, (node) => {
    if (node.type === "command") return [node, ...commandsIn(node.expansions)];
    if (node.type === "block") return commandsIn(node.items);
    if (node.type === "chain") return commandsIn(node.steps);
    return node.type === "pipeline" ? commandsIn(node.stages) : [];
  });
}

import type { JsonObject } from "../base/json.ts";

/** What a call does to a path. It decides which other categories' denies reach it. */
export type PathEffect = "look" | "read" | "write" | "remove" | "move";

/** The files beneath a folder that a program goes through. Globs are matched against a file's or a folder's name. */
export interface Tree {
  /** If there are any, only files that match one. */
  include?: string[];
  exclude?: string[];
  excludeFolders?: string[];
  skipsHidden?: boolean;
  /** It skips what `.gitignore` and its kind list. */
  skipsIgnored?: boolean;
  followsLinks?: boolean;
}

/** One thing that a call would do, in terms that belong to no agent. */
export type Operation =
  | {
      type: "command";
      script: string;
      /** Why this is at least `ask`, whatever the rules allow. */
      doubt?: string;
      /** Set where the script is not for a POSIX shell. */
      shell?: "powershell" | "cmd";
      /** The git branch that it starts on, where a transcript says. */
      branch?: string;
    }
  | {
      type: "path";
      category: string;
      path: string;
      effect: PathEffect;
      /** fx's name for the tool, where a category has two. */
      tool?: string;
      /** The protocol kind of this operation, where a call of another kind carries it. */
      kind?: string;
      /** For a search: which of the files beneath the path it opens. */
      tree?: Tree;
    }
  | { type: "url"; url: string; doubt?: string }
  /** With `isPartial`, the agent has shown only some of the arguments that make the subject. */
  | { type: "named"; category: string; subject: string; isPartial?: boolean }
  /** The command leaves the agent's sandbox as a matter of course, so only rules under `sandbox` itself have a say. */
  | { type: "escalation"; subject: string }
  | { type: "unknown"; category: string; why: string };

/** A permission request, as the engine sees it. */
export interface Call {
  /** The protocol's kind. A call that carries a command is always `execute`. */
  kind: string;
  title: string;
  /** The agent's own name for the tool. */
  tool?: string;
  /** The directory that a command runs in, if not the workspace. */
  cwd?: string;
  /** An earlier call may have left the shell somewhere else. */
  isCwdUnsure?: boolean;
  /** It only keeps the agent's own books: a to-do list, a tool search, starting a subagent. Its category is the tool's name. */
  isBookkeeping?: boolean;
  /** The agent wants a person's answer, not leave to act. No rule or grant gives one. */
  asksPerson?: "question" | "plan";
  input: JsonObject;
  operations: Operation[];
}

/** A tool call's fields, merged over its earlier updates. */
export interface ToolCall {
  toolCallId?: string;
  title?: string;
  name?: string;
  kind?: string;
  content?: unknown[];
  locations?: unknown[];
  rawInput?: unknown;
  _meta?: JsonObject;
}

/** fx announces a call with a generic title alone. */
export const hasArguments = ({ rawInput, locations }: ToolCall): boolean => Boolean(rawInput ?? locations);

/** It asks for more than the agent's sandbox gives, beyond an ordinary escalation. */
export const widensSandbox = ({ operations }: Call): boolean =>
  operations.some((operation) => "category" in operation && operation.category === "sandbox");

export function categoryOf(operation: Operation): string {
  if (operation.type === "command") return "bash";
  if (operation.type === "escalation") return "sandbox";
  return operation.type === "url" ? "web_fetch" : operation.category;
}

function subjectOf(operation: Operation): string {
  switch (operation.type) {
    case "command":
      return operation.script;
    case "path":
      return operation.path;
    case "url":
      return operation.url;
    case "named":
    case "escalation":
      return operation.subject;
    case "unknown":
      return "";
  }
}

/** A call in one line, for reports and logs. */
export function describeCall({ operations, title }: Call): { category: string; subject: string } {
  const [first] = operations;
  const subjects = [...new Set(operations.map(subjectOf).filter(Boolean))];
  const isMove = operations.length === 2 && /^(rename|copy)_file$/.test(first ? categoryOf(first) : "");
  return { category: first ? categoryOf(first) : "other", subject: subjects.join(isMove ? " -> " : ", ") || title };
}

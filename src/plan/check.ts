// What must be looked up to judge a call, and how the answers combine. No policy is needed to write one.

import { flatMap } from "../base/flat-map.ts";
import type { Category } from "../model/categories.ts";
import type { CommandClass } from "../model/classes.ts";
import type { Shape } from "../pattern/pattern.ts";

/** Every table that a check may name. `policy/tables.ts` must say how to build each, and the proof compares them all. */
export type TableName =
  | Exclude<Category, "edit">
  | "write_file"
  | "edit_file"
  | "other tools"
  | "tool names"
  | "titles"
  | `bash ${"explicit" | "patterns" | "explicit denies" | "spellings" | "denied spellings" | "operators" | "inner programs" | "risky options"}`
  | "sandbox escalations"
  | "tool arguments"
  | "own files"
  | "web_fetch explicit denies"
  | `${"read" | "edit" | "list" | "delete_file" | "rename_file"} explicit`
  | `${"read" | "edit"} ${"denies" | "explicit denies"}`
  | `beneath ${"read" | "edit" | "delete_file" | "rename_file" | "a search"}`
  | `exact ${"allows" | "denies"}`;

/**
 * A table's twin.
 * - `any case`: paths are in lower case, and only explicit rules that are no allows have a say.
 * - `other root`: the same, but only those whose meaning depends on where a path starts.
 * - `respelt`: MCP tools' names are as `Call.isRespelt` says.
 * - `bookkeeping`: a catch-all passes at most.
 */
export type Variant = "any case" | "other root" | "respelt" | "bookkeeping";

export interface TableChoice {
  name: TableName;
  /** The protocol's kind, for `kind` rules. */
  kind?: string;
  variant?: Variant;
  /** In this twin, these classes match every command. Elsewhere they match none. */
  classes?: readonly CommandClass[];
  /** In the twin for a path that `is` secret, `@secrets` matches every path. For one that `may be`, only that rule has a say. */
  secret?: "is" | "may be";
}

export interface Lookup {
  type: "lookup";
  table: TableChoice;
  text: string;
  /** Set where the text is not the part as written: how to say what it is, before the rule is named. */
  readAs?: string;
}

/** The strictest for any text of a shape. */
export interface WorstCase {
  type: "worstCase";
  table: TableChoice;
  /** Costly to write, and often not needed. */
  texts(): Shape;
}

/** Each combination is monotone: a stricter input never gives a looser result. */
export type Check =
  | Lookup
  /** At least `ask`, whatever the rules allow. */
  | { type: "doubt"; why: string }
  | WorstCase
  /** The strictest of checks that are costly to write, and so are written only if their table, or a twin of it, can object. */
  | { type: "lazy"; table: TableChoice; checks: () => Iterable<Check> }
  | { type: "strictest" | "loosest"; checks: Check[] }
  /** An ask or a deny becomes a doubt. `why` is given the rule's name. */
  | { type: "atMostAsk"; check: Check; why: (rule: string) => string }
  /** An ask that is no doubt gives way to `by`, if that allows or passes. */
  | { type: "liftAsk"; check: Check; by: Check };

export const lookup = (name: TableName, text: string, readAs?: string, kind?: string): Lookup => ({
  type: "lookup",
  table: { name, kind },
  text,
  readAs,
});
export const doubt = (why: string): Check => ({ type: "doubt", why });
export const worstCase = (table: TableChoice, texts: () => Shape): Check => ({ type: "worstCase", table, texts });
export const strictest = (checks: Check[]): Check => ({ type: "strictest", checks });
export const loosest = (checks: Check[]): Check => ({ type: "loosest", checks });
export const atMostAsk = (check: Check, why: (rule: string) => string): Check => ({ type: "atMostAsk", check, why });
export const liftAsk = (check: Check, by: Check): Check => ({ type: "liftAsk", check, by });

export function lazy(table: TableChoice, write: () => Check[]): Check {
  let checks: Check[] | undefined;
  return { type: "lazy", table, checks: () => (checks ??= write()) };
}

/** Everything in a check that reads a table, in order. A lazy check is written only if its table is wanted. */
export function leavesOf(check: Check, isWanted: (table: TableChoice) => boolean = () => true): (Lookup | WorstCase)[] {
  const within = (checks: Check[]): (Lookup | WorstCase)[] => flatMap(checks, (one) => leavesOf(one, isWanted));
  if (check.type === "doubt" || ("table" in check && !isWanted(check.table))) return [];
  if (check.type === "lookup" || check.type === "worstCase") return [check];
  if (check.type === "lazy") return within([...check.checks()]);
  return within("checks" in check ? check.checks : "by" in check ? [check.check, check.by] : [check.check]);
}

export const lookupsIn = (check: Check): Lookup[] => leavesOf(check).filter((leaf) => leaf.type === "lookup");

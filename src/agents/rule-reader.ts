// An agent's own permission rules, put into this project's grammar. A reader never says more than its agent would
// allow: where a rule has no exact equivalent, an allow matches less, and an ask or a deny matches more.
import type { JsonDocument, JsonNode } from "../base/jsonc.ts";
import type { Verdict } from "../model/verdict.ts";
import type { Rule } from "../policy/rules.ts";
import type { Machine } from "./agent.ts";

export interface Origin {
  file: string;
  /** Absent for what an agent does with no rule. */
  line?: number;
  /** The rule as its file has it, on one line. */
  written: string;
}

export type Target = Pick<Rule, "key" | "pattern" | "workspace" | "exact">;

export interface Translation {
  /** With none, the rule is left out. */
  targets: Target[];
  /** Why the targets do not match just what the rule does. */
  inexact?: string;
}

export interface Meaning extends Translation {
  /** Which of the targets' calls it holds for, if no policy can tell them apart: "for some searches". */
  condition?: string;
}

export interface NativeRule extends Meaning {
  origin: Origin;
  verdict: Verdict;
  reason?: string;
  /** Where it holds, if not for the main agent in its default mode: "in plan mode". */
  session?: string;
}

export interface NativeRules {
  /** Rules whose order means nothing, since the strictest match wins. */
  unordered?: NativeRule[];
  /** In each list the last match decides. Among the lists, and the unordered rules, the strictest wins. */
  lists?: NativeRule[][];
  /** What holds where no rule of any file matches. The last match decides. */
  defaults?: NativeRule[];
  /** The file is in our own grammar, so its patterns stand as they are. */
  isPolicy?: boolean;
  isLocked?: boolean;
  /** No other file's allows count. */
  isSoleAllower?: boolean;
}

export interface RuleFile {
  file: string;
  text: string;
  /** Set if the text is JSON. */
  document?: JsonDocument;
}

export interface ImportMachine extends Machine {
  cwd: string;
}

export interface RuleReader {
  /** What a person types to name it. */
  id: string;
  /** What such a file is called: "Codex rules". */
  name: string;
  recognises(source: RuleFile): boolean;
  /** Other agents' files may pass for its own, so it is tried last. */
  isFallback?: true;
  read(source: RuleFile, machine: ImportMachine): NativeRules;
}

export const leftOut = (inexact: string): Translation => ({ targets: [], inexact });

export const targetsOf = (keys: readonly string[], patterns: readonly string[] = ["*"]): Target[] =>
  keys.flatMap((key) => patterns.map((pattern) => ({ key, pattern })));

/** A setting that bears on what the agent may do, and that no rule can stand for. */
export const unread = (origin: Origin, why: string): NativeRule => ({ origin, verdict: "allow", ...leftOut(why) });

export const originOf = (file: string, document: JsonDocument, node: JsonNode, written: string): Origin => ({
  file,
  line: document.position(node).line,
  written,
});

export function joined(translations: readonly Translation[]): Translation {
  const reasons = new Set(translations.flatMap(({ inexact }) => inexact ?? []));
  return { targets: translations.flatMap(({ targets }) => targets), inexact: [...reasons].join("; ") || undefined };
}

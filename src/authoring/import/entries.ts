// An agent's rule becomes one entry for each key and pattern that a policy needs to say the same.

import { planCall } from "../../agents/planning.ts";
import type { NativeRule, Origin, Target } from "../../agents/rule-reader.ts";
import { shorten } from "../../base/text.ts";
import { callFromSubject } from "../../calls/written.ts";
import { isCommandClass } from "../../model/classes.ts";
import { NEUTRAL_PLACE } from "../../model/place.ts";
import { SECRETS } from "../../model/secret-files.ts";
import { compile, matches, OPTIONAL_FOLDERS } from "../../pattern/pattern.ts";
import { lookupsIn } from "../../plan/check.ts";
import { commandShape } from "../../policy/command-patterns.ts";
import { mayNameMcpTool } from "../../policy/misspellings.ts";
import { POLICY_LIMITS } from "../../policy/parse.ts";
import type { Rule } from "../../policy/rules.ts";

export interface ImportedRule extends Rule {
  origins: Origin[];
  /** The list in which the last match decides, if it has one, and its place among all entries. */
  list?: number;
  position: number;
  /** It matches more than its origin does, so it must not be an exception to a stricter rule. */
  isWidened: boolean;
}

/** A rule that is not carried over just as it was. */
export interface Note {
  origin: Origin;
  outcome: "left out" | "narrowed" | "widened" | "overridden";
  why: string;
  /** The rule that overrides it. */
  by?: Origin;
}

export interface Conversion {
  /** The rules are in our own grammar already. */
  isPolicy?: boolean;
  /** Leave out the rules for other modes and agents, which would otherwise hold everywhere. */
  mainOnly?: boolean;
}

interface Fitted {
  target?: Target;
  why?: string;
}

/** Whether the engine ever looks up a command that is written like the pattern. */
function matchesSomeCommand(pattern: string): boolean {
  const { parts } = planCall(callFromSubject("bash", pattern.replace(/\*+|\?/g, "1")), NEUTRAL_PLACE);
  const own = compile(commandShape(pattern));
  return parts.some(({ check }) =>
    lookupsIn(check).some(({ table, text }) => table.name === "bash" && matches(own, text)),
  );
}

/** A policy that loads, and in which the pattern has no meaning that its agent did not give it. */
function fit(target: Target, isAllow: boolean): Fitted {
  const { patternLength, optionalFolders } = POLICY_LIMITS;
  const { key, pattern } = target;
  const inexact = (why: string, wider: Partial<Target>): Fitted => ({
    why,
    target: isAllow ? undefined : { ...target, ...wider },
  });
  const cut = (text: string): string => shorten(text, patternLength).replace(/…$/, "*");
  if (key === "" || pattern.trim() === "") return { why: "it is empty, and matches nothing" };
  if (pattern.split(OPTIONAL_FOLDERS).length > optionalFolders + 1)
    return inexact(`a pattern can hold ${optionalFolders} "**/" at most`, {
      pattern: cut(pattern.replaceAll("**/", "*")),
    });
  if (Math.max(key.length, pattern.length) > patternLength)
    return inexact(`a pattern can be ${patternLength} characters long at most`, {
      key: cut(key),
      pattern: cut(pattern),
    });
  if (key === "bash" ? isCommandClass(pattern) : pattern === SECRETS)
    return inexact(`${pattern} means something else here`, { pattern: `${pattern}*` });
  if (key !== "bash") return { target };
  if (!isAllow || pattern.startsWith("*") || matchesSomeCommand(pattern)) return { target };
  return { why: "a rule sees one plain command at a time, without wrappers such as timeout. Allow each such command" };
}

/** What a rule comes to where its condition cannot be seen. */
function unconditional(rule: NativeRule, { mainOnly }: Conversion): NativeRule {
  const { verdict, session, condition } = rule;
  const when = session ?? condition;
  if (when === undefined || rule.targets.length === 0) return rule;
  const why = `it holds only ${when}, which a policy cannot see`;
  if (verdict === "allow" || (session && mainOnly)) return { ...rule, targets: [], inexact: why };
  return { ...rule, inexact: `${why}, so here it always holds${session ? ". --main-only leaves it out" : ""}` };
}

/** A pasted no-break space keeps a rule from matching what its author meant to stop. */
function withPlainSpaces(rule: NativeRule): NativeRule {
  const pasted = rule.verdict === "allow" ? [] : rule.targets.filter(({ pattern }) => pattern.includes("\u00a0"));
  if (pasted.length === 0) return rule;
  const retyped = pasted.map((target) => ({ ...target, pattern: target.pattern.replaceAll("\u00a0", " ") }));
  const inexact = rule.inexact ?? "it holds a no-break space, and here matches a plain one too";
  return { ...rule, targets: [...rule.targets, ...retyped], inexact };
}

/** The file may be OpenCode's, with nothing to show it. A deny under such a key reaches the MCP tool by itself. */
function withMcpNames(rule: NativeRule): NativeRule {
  const bare = rule.verdict === "ask" ? rule.targets.filter(({ key }) => mayNameMcpTool(key)) : [];
  if (bare.length === 0) return rule;
  const targets = [...rule.targets, ...bare.map((target) => ({ ...target, key: `mcp_${target.key}` }))];
  return { ...rule, targets, inexact: "it may mean an MCP tool, and here matches that too" };
}

export function convertRule(
  native: NativeRule,
  conversion: Conversion,
): { entries: Omit<ImportedRule, "position">[]; notes: Note[] } {
  const { origin, verdict, reason, targets, inexact } = unconditional(
    conversion.isPolicy ? withMcpNames(native) : withPlainSpaces(native),
    conversion,
  );
  const fitted = targets.map((target): Fitted => (conversion.isPolicy ? { target } : fit(target, verdict === "allow")));
  const why = inexact ?? fitted.find((one) => one.why)?.why;
  const rule = {
    verdict,
    reason: reason?.trim() ? shorten(reason.trim(), POLICY_LIMITS.reasonLength) : undefined,
    file: origin.file,
    line: origin.line ?? 0,
    origins: [origin],
    isWidened: why !== undefined && verdict !== "allow",
  };
  const entries = fitted.flatMap(({ target }) =>
    target ? { ...target, pattern: target.pattern.trim(), ...rule } : [],
  );
  const outcome = entries.length === 0 ? "left out" : verdict === "allow" ? "narrowed" : "widened";
  return { entries, notes: why === undefined ? [] : [{ origin, outcome, why }] };
}

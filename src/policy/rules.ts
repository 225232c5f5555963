import { remembered } from "../base/bounded.ts";
import type { JsonObject } from "../base/json.ts";
import { categoryNamed } from "../model/categories.ts";
import type { Rank, RuleReference, Verdict } from "../model/verdict.ts";
import { RANK } from "../model/verdict.ts";

export interface Rule {
  /** The category key, or `kind`, `title` or `exact`. */
  key: string;
  /** `*` for a bare action; the id for an exact rule. */
  pattern: string;
  verdict: Verdict;
  /** What to tell whoever meets the verdict. */
  reason?: string;
  /** Its file is locked, so a later one cannot lift it even if it only asks. */
  isLocked?: boolean;
  file: string;
  line: number;
  /** The root under `workspaces` that the rule is confined to. */
  workspace?: string;
  exact?: { tool: string; input: JsonObject; cwd?: string };
}

/** Something in a policy file that is legal but probably not meant. */
export interface PolicyWarning {
  code: "repeated-key" | "misspelt-key" | "never-matches" | "dead-rule" | "foreign-key" | "no-rules";
  file: string;
  line: number;
  message: string;
}

export interface PolicyFile {
  file: string;
  /** Global rules first, then each workspace's, each in file order. */
  rules: Rule[];
  warnings: PolicyWarning[];
}

/** Policy files in the order given. A later one never lifts an earlier one's deny. */
export interface Policy {
  layers: PolicyFile[];
}

export const RESERVED_KEYS = new Set(["kind", "title", "exact"]);

export const isExplicit = (rule: Rule): boolean => rule.pattern !== "*" && rule.key !== "kind";
export const isExplicitDeny = (rule: Rule): boolean => rule.verdict === "deny" && isExplicit(rule);
export const policyOfRules = (rules: Rule[]): Policy => ({ layers: [{ file: "", warnings: [], rules }] });
export const rulesOf = (policy: Policy): Rule[] => policy.layers.flatMap((layer) => layer.rules);

/** Only an exact rule looks at the rest of a call's arguments, such as a file's new content. */
export const hasExactRules = ({ layers }: Policy): boolean =>
  layers.some(({ rules }) => rules.some(({ exact }) => exact));

export function referTo(rule: Rule): RuleReference {
  return remembered(references, rule, ({ key, pattern, file, line, reason }) => ({
    category: key,
    pattern,
    file,
    line,
    ...(reason !== undefined && { reason }),
  }));
}

export function nameRule({ key, pattern }: Pick<Rule, "key" | "pattern">): string {
  return key === "*" && pattern === "*" ? '"*"' : `${key} "${pattern}"`;
}

// A replay keeps these for each of its calls, so the calls of one rule share them.
const citations = new WeakMap<Rule, string>();
const references = new WeakMap<Rule, Readonly<RuleReference>>();

export function citeRule(rule: Rule): string {
  return remembered(citations, rule, () => `${nameRule(rule)} (${rule.file}:${rule.line})`);
}

export function replaceRule({ layers }: Policy, target: Rule, replacement: Rule[]): Policy {
  const replaced = (rules: Rule[]): Rule[] => rules.flatMap((rule) => (rule === target ? replacement : rule));
  return { layers: layers.map((layer) => ({ ...layer, rules: replaced(layer.rules) })) };
}

/** `"mcp_db_drop": "ask"` has no pattern, and yet it names one tool. */
export const singlesOut = (rule: Rule): boolean =>
  isExplicit(rule) || (rule.key !== "*" && rule.key !== "kind" && !categoryNamed(rule.key));

/** `/*` and `~/**` name no file, but all that lies somewhere. */
export const namesNothing = ({ pattern }: Rule): boolean => /^~?[*/]+$/.test(pattern);

export const rankOf = (rule: Rule): Rank =>
  rule.verdict === "ask" && singlesOut(rule) ? RANK.askByName : RANK[rule.verdict];

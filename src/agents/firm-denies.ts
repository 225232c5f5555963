// The denies that an agent's own rules can repeat, so that they hold where its hook is off. Those rules have no
// exceptions and know no workspace, so only a deny that the policy never lifts will do.

import { count } from "../base/text.ts";
import { EDIT_TOOLS } from "../model/categories.ts";
import { NEUTRAL_PLACE } from "../model/place.ts";
import { indexByStart } from "../pattern/index-by-start.ts";
import { ANYTHING, compile, glob, matches, overlap, type Pattern } from "../pattern/pattern.ts";
import { commandShape } from "../policy/command-patterns.ts";
import { subjectRow } from "../policy/rows.ts";
import { isExplicit, type Policy, type Rule } from "../policy/rules.ts";
import { keyShape, reaching } from "../policy/selection.ts";
import type { FileChange, Gap } from "./agent.ts";
import { textOf } from "./settings-file.ts";

/** A class such as `@readonly` is no text that an agent could match. */
const isClass = ({ pattern }: Rule): boolean => pattern.startsWith("@");

/** Agents match a command without the variables and the folder before it. */
const bareCommand = ({ pattern }: Rule): string => pattern.replace(/^(\w+=\S* +)*(\S*\/)?/, "");

function unlifted(rules: Rule[], patternOf: (rule: Rule) => Pattern): Rule[] {
  const lifting = [...rules.entries()].filter(([, { verdict }]) => verdict !== "deny");
  const patterns = lifting.map(([, rule]) => (isClass(rule) ? ANYTHING : patternOf(rule)));
  const near = indexByStart(patterns);
  return rules.filter((rule, index) => {
    if (rule.verdict !== "deny" || rule.workspace !== undefined || isClass(rule) || rule.key === "kind") return false;
    const own = patternOf(rule);
    return !near(own).some((at) => {
      const [position = 0, later] = lifting[at] ?? [];
      // A `kind` rule takes the place of a catch-all alone.
      if (position < index || (later?.key === "kind" && isExplicit(rule))) return false;
      return overlap(own, patterns[at] ?? ANYTHING);
    });
  });
}

/** Each file counts by itself, since a later one never lifts an earlier one's deny. */
export function firmDenies({ layers }: Policy, category: "bash" | "read" | "edit" | "web_fetch"): Rule[] {
  const source = { rules: [], place: NEUTRAL_PLACE };
  const patternOf = (rule: Rule): Pattern => {
    if (rule.key === "kind") return ANYTHING;
    if (category !== "bash" || rule.verdict === "deny") return subjectRow(rule, category, source).pattern;
    return compile([rule.pattern, bareCommand(rule)].flatMap(commandShape));
  };
  const tools = category === "edit" ? EDIT_TOOLS : [category];
  const firm = layers.flatMap(({ rules }) => {
    const reached = new Set(tools.flatMap((tool) => reaching(rules, category, tool)));
    return unlifted(
      rules.filter((rule) => reached.has(rule) || rule.key === "kind"),
      patternOf,
    );
  });
  // A catch-all for commands or files spares some calls, such as the agent's own bookkeeping.
  return firm.filter(
    (rule) => matches(compile(keyShape(rule.key)), category) && (isExplicit(rule) || rule.key === "web_fetch"),
  );
}

/** MCP tools that are denied whatever their arguments, by names such as `mcp_db_drop` and `mcp_db_*`. */
export function firmToolDenies({ layers }: Policy): Rule[] {
  const patternOf = ({ key }: Rule): Pattern =>
    key === "kind" ? ANYTHING : compile(glob(key.replace(/[-_.]+/g, "_")));
  const firm = layers.flatMap(({ rules }) => unlifted(rules, patternOf));
  return firm.filter((rule) => !isExplicit(rule) && /^mcp_[^\W_][\w-]*_(\*|[\w-]+)$/.test(rule.key));
}

/** A deny as one of an agent's own rules. */
export interface NativeDeny {
  rule: Rule;
  text: string;
}

export const writtenAs = (rules: Rule[], write: (rule: Rule) => string[]): NativeDeny[] =>
  rules.flatMap((rule) => write(rule).map((text) => ({ rule, text })));

/** Of a pattern such as `git push *`, which is all that some agents can match. */
export const leadingWords = ({ pattern }: Rule): string[] | undefined =>
  /^([\w@+.-]+(?: +[\w@%+=:,./-]+)*) +\*$/.exec(pattern)?.[1]?.split(/ +/);

/** A pattern that agents' wildcards read as ours do: it has no quotes, operators or other signs. */
export const isPlainPattern = ({ pattern }: Rule): boolean => /^[\w@%+=:,./*~ -]+$/.test(pattern);

/** The text of a file of rules that is all ours, if there is any rule. */
export const rulesText = (rules: string[]): string | undefined =>
  rules.length > 0
    ? `# Written by acp-fx. \`acp-fx uninstall\` removes it.\n${[...new Set(rules)].join("\n")}\n`
    : undefined;

export const reasonOf = ({ reason }: Rule): string => `acp-fx: denied by policy${reason ? `: ${reason}` : ""}`;

/** A hook in shadow must stop nothing. */
export const enforcedBy = (hookCommand: string[] | undefined, policy: Policy): Policy =>
  !hookCommand || hookCommand.includes("--shadow") ? { layers: [] } : policy;

export function notesOnDenies(written: Rule[], name: string): string[] {
  const amount = new Set(written).size;
  const note = `${name}'s own rules repeat ${count(amount, "deny", "denies")}, for where the hook is off. Run this again when the policy changes.`;
  return amount > 0 ? [note] : [];
}

/** `changes` are what `install` would do to the agent's own rules today. */
export const gapsOfStale = (changes: FileChange[], install: string): Gap[] =>
  changes
    .filter(({ file, text }) => (text?.trim() ?? "") !== (textOf(file)?.trim() ?? ""))
    .map(({ file }) => ({
      where: "terminal",
      problem: `the denies that acp-fx keeps in ${file} are stale: they are not this policy's`,
      mend: install,
    }));

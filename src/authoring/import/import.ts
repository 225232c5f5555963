// Other agents' rules as one policy. For each call, the strictest file that has a rule for it wins.
import { leftOut, type NativeRule } from "../../agents/rule-reader.ts";
import { InputError } from "../../base/errors.ts";
import { absolute, NEUTRAL_PLACE } from "../../model/place.ts";
import { holdsOperator } from "../../plan/shell/operators.ts";
import { POLICY_LIMITS } from "../../policy/parse.ts";
import { convertRule, type ImportedRule, type Note } from "./entries.ts";
import { merge } from "./merge.ts";
import { covers } from "./reach.ts";
import { type Section, sectionsOf } from "./sections.ts";
import type { RuleSource } from "./sources.ts";

export interface ImportedPolicy {
  sources: RuleSource[];
  sections: Section[];
  workspaces: { root: string; sections: Section[] }[];
  exact: ImportedRule[];
  isLocked: boolean;
  notes: Note[];
}

export interface ImportOptions {
  home: string;
  mainOnly?: boolean;
}

interface Converted {
  rules: ImportedRule[];
  defaults: ImportedRule[];
  notes: Note[];
}

export function tooManyRules(files: readonly { file: string }[]): InputError {
  const { rules, fileMiB } = POLICY_LIMITS;
  return new InputError(
    `${files.map(({ file }) => file).join(", ")}: over a policy's limit of ${rules} rules or ${fileMiB} MiB. Merge some rules with wildcards, or import fewer files at once.`,
  );
}

/** `kind` and `exact` rules lift whatever else is in their file, so they cannot share one with another file's rules. */
function keptApart(rule: NativeRule): NativeRule {
  const { file, line } = rule.origin;
  const key = rule.targets[0]?.key;
  if (key === "kind")
    throw new InputError(
      `${file}:${line}: a "kind" rule cannot be merged with other files. Import those alone, and give both policies with --policy.`,
    );
  if (key !== "exact" || rule.verdict !== "allow") return rule;
  return { ...rule, targets: [], inexact: "it could lift what another file asks about. Remember the call again" };
}

const unheeded = (rule: NativeRule, by: RuleSource): NativeRule =>
  rule.verdict === "allow" && rule.targets.length > 0
    ? { ...rule, ...leftOut(`${by.file} lets no other file allow`) }
    : rule;

function convert(sources: readonly RuleSource[], { mainOnly }: ImportOptions): Converted {
  const converted: Converted = { rules: [], defaults: [], notes: [] };
  let [lists, position] = [0, 0];
  const soleAllower = sources.find(({ isSoleAllower }) => isSoleAllower);
  for (const { unordered = [], lists: ordered = [], defaults = [], isPolicy, isSoleAllower } of sources) {
    const add = (to: ImportedRule[], rules: NativeRule[], list?: number): void => {
      for (const given of rules) {
        const rule = soleAllower && !isSoleAllower && to === converted.rules ? unheeded(given, soleAllower) : given;
        const { entries, notes } = convertRule(isPolicy && sources.length > 1 ? keptApart(rule) : rule, {
          isPolicy,
          mainOnly,
        });
        if (position + entries.length > POLICY_LIMITS.rules) throw tooManyRules(sources);
        to.push(...entries.map((entry) => ({ ...entry, list, position: position++ })));
        converted.notes.push(...notes);
      }
    };
    add(converted.defaults, defaults, lists++);
    add(converted.rules, unordered);
    for (const list of ordered) add(converted.rules, list, lists++);
  }
  return converted;
}

/** What an agent does with no rule needs no saying where a later rule always decides. None lifts a pattern with an operator. */
function withoutIdleDefaults(entries: readonly ImportedRule[]): ImportedRule[] {
  const isIdle = (entry: ImportedRule, index: number): boolean =>
    entry.line === 0 &&
    !holdsOperator(entry.pattern) &&
    entries
      .slice(index + 1)
      .some((later) => (entry.verdict !== "deny" || later.key === entry.key) && covers(later, entry));
  return entries.filter((entry, index) => !isIdle(entry, index));
}

function distinct(notes: readonly Note[], sources: readonly RuleSource[]): Note[] {
  const fileOf = ({ origin }: Note): number => sources.findIndex(({ file }) => file === origin.file);
  const unique = new Map(
    notes.toReversed().map((note) => [JSON.stringify([note.origin, note.by ? note.outcome : note.why]), note]),
  );
  return [...unique.values()]
    .reverse()
    .sort((a, b) => fileOf(a) - fileOf(b) || (a.origin.line ?? 0) - (b.origin.line ?? 0));
}

export function importPolicy(sources: RuleSource[], options: ImportOptions): ImportedPolicy {
  const { rules, defaults, notes } = convert(sources, options);
  const folderOf = (root?: string): string | undefined =>
    root && absolute(root, { ...NEUTRAL_PLACE, home: options.home });
  const mergeIn = (root?: string): ImportedRule[] => {
    const folders = [undefined, folderOf(root)];
    const merged = merge(rules.filter(({ exact, workspace }) => !exact && folders.includes(folderOf(workspace))));
    notes.push(...merged.notes);
    return merged.entries;
  };
  const sections = sectionsOf(withoutIdleDefaults([...merge(defaults).entries, ...mergeIn()]));
  const roots = new Map(rules.flatMap(({ workspace }) => (workspace ? [[folderOf(workspace), workspace]] : [])));
  // A workspace's rules come after all others, so the global ones that must still override them are said again.
  const workspaces = [...roots.values()].flatMap((root) => {
    const entries = mergeIn(root);
    const first = entries.findIndex(({ workspace }) => workspace !== undefined);
    return first === -1 ? [] : { root, sections: sectionsOf(entries.slice(first)) };
  });
  return {
    sources,
    sections,
    workspaces,
    exact: rules.filter(({ exact }) => exact),
    isLocked: sources.some(({ isLocked }) => isLocked),
    notes: distinct(notes, sources),
  };
}

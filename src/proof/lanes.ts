// Lists every lane in which a call can be judged, so that an answer for each is an answer for all calls.
import { CATEGORIES, categoryNamed, EDIT_TOOLS, effectOf, KINDS, KNOWN_NAMES, kindOf } from "../model/categories.ts";
import { compilePattern, matches, type Pattern } from "../pattern/pattern.ts";
import { keyPattern, type LaneName } from "../policy/rulebook.ts";
import { RESERVED_KEYS, type Rule } from "../policy/rules.ts";
import { type Budget, FRESH, type Language, oneOfEachKind } from "./search.ts";

const languages = (...texts: string[]): Language[] => texts.map((text) => ({ pattern: compilePattern(text) }));

const NEVER_A_SUBJECT = languages("");
/** What normalising takes out of a path. */
const NEVER_A_PATH = languages("", "*//*", "?*/", "./*", "*/.", "*/./*", "..", "../*", "*/..", "*/../*");

export function impossibleSubjects({ category }: LaneName): Language[] {
  return category === "title" ? [] : effectOf(category) ? NEVER_A_PATH : NEVER_A_SUBJECT;
}

/** The search's result as something readable that the patterns treat just the same. */
function readable(text: string, patterns: readonly Pattern[]): string {
  const signature = (candidate: string): string => patterns.map((pattern) => matches(pattern, candidate)).join();
  const wanted = signature(text);
  const plain = ["x", "q", "7"].map((letter) => text.replaceAll(FRESH, letter));
  const candidates = [
    ...(text === FRESH ? ["other_tool"] : []),
    ...plain.map((name) => name.replace(/^_|_$/g, (_, at) => (at ? "_x" : "x_"))),
    ...plain,
  ];
  return candidates.find((candidate) => signature(candidate) === wanted) ?? text;
}

/** A name for each way in which the category keys can treat a tool that has no category. */
export function otherToolNames(rules: readonly Rule[], budget: Budget): string[] {
  const keys = rules.map(({ key }) => key).filter((key) => !RESERVED_KEYS.has(key));
  const patterns = [...new Set([...keys, ...KNOWN_NAMES, "mcp_*"])].map(keyPattern);
  return oneOfEachKind(patterns, budget)
    .map((name) => readable(name, patterns))
    .filter((name) => !categoryNamed(name));
}

function kindsOf(rules: readonly Rule[], budget: Budget): string[] {
  const patterns = rules.filter(({ key }) => key === "kind").map(({ pattern }) => compilePattern(pattern));
  return patterns.length === 0
    ? []
    : [...KINDS, ...oneOfEachKind(patterns, budget).map((kind) => readable(kind, patterns))];
}

/** Each category with its usual kind first; then, if there are `kind` rules, with every other that an agent could claim. */
export function allLanes(rules: readonly Rule[], budget: Budget): LaneName[] {
  const names = [...Object.keys(CATEGORIES), ...otherToolNames(rules, budget)];
  const usual = names.flatMap((category): LaneName[] =>
    category === "edit"
      ? EDIT_TOOLS.map((tool) => ({ category, tool, kind: "edit" }))
      : [{ category, kind: kindOf(category) }],
  );
  const claimed = kindsOf(rules, budget).flatMap((kind) =>
    usual.filter((lane) => lane.kind !== kind).map((lane) => ({ ...lane, kind })),
  );
  return [...usual, ...claimed];
}

// The rules in fx's settings, and how fx matches them.
import { asObject, type JsonObject } from "../../base/json.ts";
import { CATEGORIES } from "../../model/categories.ts";
import { compile, glob, hasWildcard, matches } from "../../pattern/pattern.ts";

export interface FxRule {
  key: string;
  pattern: string;
  verdict: string;
}

export const isSameSlot = (a: FxRule, b: FxRule): boolean => a.key === b.key && a.pattern === b.pattern;
export const isAmong = (rules: readonly FxRule[], rule: FxRule): boolean =>
  rules.some((other) => isSameSlot(other, rule) && other.verdict === rule.verdict);

export function rulesIn(permission: unknown): FxRule[] {
  const entriesOf = (value: unknown): [string, unknown][] =>
    typeof value === "string" ? [["*", value]] : Object.entries(asObject(value));
  return entriesOf(permission).flatMap(([key, value]) =>
    entriesOf(value).map(([pattern, verdict]) => ({ key, pattern, verdict: String(verdict) })),
  );
}

export function permissionOf(rules: readonly FxRule[]): JsonObject | undefined {
  const last = rules.filter((rule) => rules.findLast((other) => isSameSlot(other, rule)) === rule);
  const entries = [...new Set(last.map(({ key }) => key))].map((key) => {
    const patterns = last.filter((rule) => rule.key === key).map(({ pattern, verdict }) => [pattern, verdict]);
    return [key, patterns.length === 1 && patterns[0]?.[0] === "*" ? patterns[0][1] : Object.fromEntries(patterns)];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Whether one text could match both. Between a pattern's first and last wildcard, anything fits. */
export function patternsMeet(a: string, b: string): boolean {
  if (a === b || a === "*" || b === "*") return true;
  if (!hasWildcard(a)) return hasWildcard(b) && matches(compile(glob(b)), a);
  if (!hasWildcard(b)) return patternsMeet(b, a);
  const [x = [], y = []] = [a, b].map((pattern) => pattern.replaceAll("**/", "*").split(/[*?]/));
  const [startX = "", startY = "", endX = "", endY = ""] = [x[0], y[0], x.at(-1), y.at(-1)];
  return (startX.startsWith(startY) || startY.startsWith(startX)) && (endX.endsWith(endY) || endY.endsWith(endX));
}

export const overlap = (a: FxRule, b: FxRule): boolean =>
  (a.key === b.key || a.key === "*" || b.key === "*") && patternsMeet(a.pattern, b.pattern);

/** The rules whose key fx tries for a category. */
export function rulesUnder(rules: readonly FxRule[], category: string): FxRule[] {
  if (category === "web_fetch") return rules.filter(({ key, pattern }) => key === category && !hasWildcard(pattern));
  const names = [category, ...(CATEGORIES[category]?.tools ?? [])];
  return rules.filter(({ key }) => names.some((name) => patternsMeet(name, key.trim())));
}

export const isCatchAll = ({ pattern }: FxRule): boolean => /^\*+$/.test(pattern);

/** The last rule that either lets some of `pattern` run with no request, or keeps all of it from doing so. */
export const decidingRule = (rules: readonly FxRule[], pattern: string): FxRule | undefined =>
  rules.findLast((rule) =>
    stops(rule) ? isCatchAll(rule) || rule.pattern === pattern : patternsMeet(rule.pattern.trim(), pattern),
  );

/** fx asks, or denies the call itself. With no rule, it runs a read, a search or a fetch. */
export const stops = (rule: FxRule | undefined): boolean => /^(ask|deny)$/i.test(rule?.verdict ?? "");

export const isValid = (rule: FxRule): boolean => stops(rule) || /^allow$/i.test(rule.verdict);

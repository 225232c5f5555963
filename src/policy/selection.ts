// Which of a policy's rules bear on a place, and on a category.
import { lookUp } from "../base/json.ts";
import { CATEGORIES } from "../model/categories.ts";
import { absolute, normalisePlace, type Place } from "../model/place.ts";
import { compile, glob, matches, type Shape } from "../pattern/pattern.ts";
import { type Policy, RESERVED_KEYS, type Rule, rulesOf } from "./rules.ts";

export const keyShape = (key: string): Shape => glob(key.startsWith("mcp__") ? key.replaceAll("__", "_") : key);

/** `place` must be normalised. */
export const holdsIn = (place: Place, { workspace }: Rule): boolean =>
  workspace === undefined || absolute(workspace, place) === place.workspace;

/** Only its very own key can allow a wider sandbox. */
export const mayDecide = (category: string, { key, verdict }: Rule): boolean =>
  category !== "sandbox" || key === "sandbox" || verdict !== "allow";

/** The rules whose key matches the category, or one of its tools' names. */
export function reaching(rules: readonly Rule[], category: string, tool = category): Rule[] {
  const names = [category, tool, ...(lookUp(CATEGORIES, category)?.tools ?? [])];
  const reaches = (key: string): boolean => {
    const pattern = compile(keyShape(key));
    return !RESERVED_KEYS.has(key) && names.some((name) => matches(pattern, name));
  };
  const keys = new Set([...new Set(rules.map(({ key }) => key))].filter(reaches));
  return rules.filter((rule) => keys.has(rule.key) && mayDecide(category, rule));
}

/** The rules in force in a place, in order; with a category, only those whose key reaches it. */
export function rulesInForce(policy: Policy, place: Place, category?: string): readonly Rule[] {
  const normal = normalisePlace(place);
  const rules = rulesOf(policy).filter((rule) => holdsIn(normal, rule));
  return category === undefined ? rules : reaching(rules, category);
}

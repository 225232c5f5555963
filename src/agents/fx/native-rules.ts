// A policy's denies, as far as fx's own settings can hold them.

import type { JsonObject } from "../../base/json.ts";
import { categoryNamed, kindOf } from "../../model/categories.ts";
import { isCommandClass } from "../../model/classes.ts";
import type { Place } from "../../model/place.ts";
import { SECRETS, spelledOut, TEMPLATE_ENDINGS } from "../../model/secret-files.ts";
import { hasWildcard, spellOut } from "../../pattern/pattern.ts";
import { type Policy, RESERVED_KEYS, type Rule } from "../../policy/rules.ts";
import { holdsIn, reaching } from "../../policy/selection.ts";
import { type FxRule, isSameSlot, overlap, patternsMeet, permissionOf, stops } from "./own-rules.ts";

export interface LeftOut {
  rule: Rule;
  why: string;
}

export const ASK_ABOUT_ALL: FxRule = { key: "*", pattern: "*", verdict: "ask" };
/** To fx it means the same as `*`. */
export const SPARE_KEY = "**";
/** A subagent's requests never reach an editor, so its first one would hang the turn. */
const NO_SUBAGENTS: FxRule = { key: "subagent", pattern: "*", verdict: "deny" };
/** The model's provider runs it, so fx takes `ask` for `deny`. */
const WEB_SEARCH: FxRule = { key: "web_search", pattern: "*", verdict: "allow" };
/** A policy's names for tools that fx matches under another. */
const FX_KEYS = new Map([
  ["terminal", "bash"],
  ["terminal.exec", "bash"],
  ["file_mutation", "edit"],
]);

/** A rule that says nothing of paths or hosts could be about any. */
function reachesWhole({ key, pattern, exact }: Rule, category: string): boolean {
  if (key === "kind") return patternsMeet(category === "web_search" ? "search" : kindOf(category), pattern);
  if (key === "title") return pattern.startsWith(category);
  return exact !== undefined && categoryNamed(exact.tool) === category;
}

/** The rules for a category, in one place or in any, without those that a later catch-all of the same file overrides. */
export function liveRules({ layers }: Policy, category: string, place?: Place): Rule[] {
  return layers.flatMap((layer) => {
    const all = layer.rules.filter((rule) => !place || holdsIn(place, rule));
    const rules = reaching(all, category);
    const catchAll = rules.findLastIndex(({ pattern, workspace }) => pattern === "*" && (place || !workspace));
    return [...rules.slice(Math.max(catchAll, 0)), ...all.filter((rule) => reachesWhole(rule, category))];
  });
}

export function allowsWebSearch(policy: Policy): boolean {
  const rules = liveRules(policy, "web_search");
  return rules.some(({ pattern, workspace }) => pattern === "*" && !workspace) && !rules.some(stops);
}

/** fx matches a fetch only by its exact host, under this very key. */
const hostRule = ({ pattern }: Pick<Rule, "pattern">, verdict: string): FxRule[] =>
  /^domain:/i.test(pattern) && !hasWildcard(pattern)
    ? [{ key: "web_fetch", pattern: pattern.toLowerCase(), verdict }]
    : [];

function whyInexpressible({ key, pattern, workspace }: Rule): string | undefined {
  if (RESERVED_KEYS.has(key)) return `fx has no "${key}" rules`;
  if (isCommandClass(pattern)) return `fx has no ${pattern}`;
  if (key === "web_fetch" && hasWildcard(pattern)) return "fx matches a fetch only by its exact host";
  if (workspace !== undefined) return "a workspace's rules would replace all the others in fx";
  return key === "*" && pattern === "*"
    ? "fx would then ask about nothing, not even what the policy allows"
    : undefined;
}

/** Whether `later` is an exception to the deny that fx cannot express, so that fx would deny what the policy allows. */
function isLostException(later: Rule, deny: Rule): boolean {
  if (isCommandClass(later.pattern)) return later.key === deny.key && deny.pattern === "*";
  return later.workspace !== undefined && overlap(later, deny);
}

/** In fx, `git push *` does not match a bare `git push`, `**` needs its folder, and `~` is no home. */
export function spellings({ key, pattern }: Pick<Rule, "key" | "pattern">, home: string): string[] {
  if (categoryNamed(key) === "bash") return /^[^*]+ \*$/.test(pattern) ? [pattern.slice(0, -2), pattern] : [pattern];
  const forms = spelledOut(pattern).flatMap((one) =>
    spellOut(one.replace(/^~(?=\/)/, () => home).replace(/^\.\//, "")),
  );
  return forms.filter((form) => !forms.includes(`${form}/**`));
}

/** fx is to ask about the templates that `@secrets` leaves out, unless the user's own rules deny them. */
const templatesUnder = (key: string, own: readonly FxRule[]): FxRule[] =>
  TEMPLATE_ENDINGS.map((ending) => ({ key, pattern: `*.env.${ending}`, verdict: "ask" })).filter(
    (template) => !own.some((rule) => rule.verdict === "deny" && overlap(rule, template)),
  );

/**
 * An exception to a deny becomes `ask`, since fx runs what it allows with no request. It is not written where it would
 * lift one of `own`, the user's rules.
 */
export function nativeRules(
  policy: Policy,
  own: readonly FxRule[],
  home: string,
): { rules: FxRule[]; leftOut: LeftOut[] } {
  const rules: FxRule[] = [];
  const leftOut: LeftOut[] = [];
  // The last match wins, and a later file must not lift an earlier one's deny.
  for (const layer of policy.layers.toReversed()) {
    for (const [index, rule] of layer.rules.entries()) {
      const later = layer.rules.slice(index + 1).filter(({ verdict }) => verdict !== "deny");
      const hasLostException = rule.verdict === "deny" && later.some((other) => isLostException(other, rule));
      const why =
        whyInexpressible(rule) ?? (hasLostException ? "fx cannot express a later exception to it" : undefined);
      if (why && rule.verdict === "deny") leftOut.push({ rule, why });
      const lifts = (deny: FxRule): boolean => deny.verdict === "deny" && overlap(deny, rule);
      const isException = layer.rules.slice(0, index).some(lifts) && !own.some(lifts);
      if (why || (rule.verdict !== "deny" && !isException)) continue;
      const verdict = rule.verdict === "deny" ? "deny" : "ask";
      const key = FX_KEYS.get(rule.key) ?? rule.key;
      if (key === "web_fetch") rules.push(...hostRule(rule, verdict));
      else rules.push(...spellings(rule, home).map((pattern) => ({ key, pattern, verdict })));
      if (rule.pattern === SECRETS) rules.push(...templatesUnder(key, own));
    }
  }
  return { rules, leftOut };
}

/** The `permission` that `install` writes. The user's own rules come after our defaults, and before the policy's denies. */
export function withPolicy(before: readonly FxRule[], policy: Policy, home: string): JsonObject | undefined {
  const own = before.filter((rule) => !isSameSlot(rule, ASK_ABOUT_ALL) || rule.verdict === "deny");
  const hosts = liveRules(policy, "web_fetch").flatMap((rule) => (stops(rule) ? hostRule(rule, "ask") : []));
  // A key stands in one place, so sharing one would move the user's rules.
  const isOwnKey = (key: string): boolean => own.some((rule) => rule.key === key);
  const defaults = [
    { ...ASK_ABOUT_ALL, key: isOwnKey("*") ? SPARE_KEY : "*" },
    ...[NO_SUBAGENTS, ...(allowsWebSearch(policy) ? [WEB_SEARCH] : [])].filter(({ key }) => !isOwnKey(key)),
    ...hosts,
  ];
  return permissionOf([...defaults, ...own, ...nativeRules(policy, own, home).rules]);
}

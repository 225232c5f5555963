// A policy's denies, as far as fx's own settings can hold them.
import { categoryNamed } from "../../model/categories.ts";
import { compile, glob, matches } from "../../pattern/pattern.ts";
import { type Policy, RESERVED_KEYS, type Rule } from "../../policy/rules.ts";

export interface NativeRule {
  key: string;
  pattern: string;
  verdict: string;
}

export interface LeftOut {
  rule: Rule;
  why: string;
}

/** Whether one subject could match both. Between a pattern's first and last star, anything fits. */
function overlap(a: NativeRule, b: NativeRule): boolean {
  if (a.key !== b.key && a.key !== "*" && b.key !== "*") return false;
  if (!a.pattern.includes("*")) return matches(compile(glob(b.pattern)), a.pattern);
  if (!b.pattern.includes("*")) return overlap(b, a);
  const [x = [], y = []] = [a, b].map(({ pattern }) => pattern.replaceAll("**/", "*").split("*"));
  const [startX = "", startY = "", endX = "", endY = ""] = [x[0], y[0], x.at(-1), y.at(-1)];
  return (startX.startsWith(startY) || startY.startsWith(startX)) && (endX.endsWith(endY) || endY.endsWith(endX));
}

function whyInexpressible({ key, pattern, workspace }: Rule): string | undefined {
  if (RESERVED_KEYS.has(key)) return `fx has no "${key}" rules`;
  if (pattern === "@readonly") return "fx has no @readonly";
  if (workspace !== undefined) return "a workspace's rules would replace all the others in fx";
  return key === "*" && pattern === "*"
    ? "fx would then ask about nothing, not even what the policy allows"
    : undefined;
}

/** Without it, fx would deny what the policy allows. `@readonly` counts where it follows a deny of every command. */
function isLostException(later: Rule, deny: Rule): boolean {
  if (later.pattern === "@readonly") return later.key === deny.key && deny.pattern === "*";
  return later.workspace !== undefined && overlap(later, deny);
}

/** In fx, `git push *` does not match a bare `git push`. */
function spellings({ key, pattern }: Rule): string[] {
  return categoryNamed(key) === "bash" && /^[^*]+ \*$/.test(pattern) ? [pattern.slice(0, -2), pattern] : [pattern];
}

/**
 * An exception to a deny becomes `ask`, since fx runs what it allows with no request. It is not written where it would
 * lift one of `own`, the user's rules.
 */
export function nativeRules(policy: Policy, own: readonly NativeRule[]): { rules: NativeRule[]; leftOut: LeftOut[] } {
  const rules: NativeRule[] = [];
  const leftOut: LeftOut[] = [];
  // The last match wins, and a later file must not lift an earlier one's deny.
  for (const layer of policy.layers.toReversed()) {
    for (const [index, rule] of layer.rules.entries()) {
      const later = layer.rules.slice(index + 1).filter(({ verdict }) => verdict !== "deny");
      const hasLostException = rule.verdict === "deny" && later.some((other) => isLostException(other, rule));
      const why =
        whyInexpressible(rule) ?? (hasLostException ? "fx cannot express a later exception to it" : undefined);
      if (why && rule.verdict === "deny") leftOut.push({ rule, why });
      const lifts = (deny: NativeRule): boolean => deny.verdict === "deny" && overlap(deny, rule);
      const isException = layer.rules.slice(0, index).some(lifts) && !own.some(lifts);
      if (why || (rule.verdict !== "deny" && !isException)) continue;
      const verdict = rule.verdict === "deny" ? "deny" : "ask";
      rules.push(...spellings(rule).map((pattern) => ({ key: rule.key, pattern, verdict })));
    }
  }
  return { rules, leftOut };
}

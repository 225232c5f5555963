import type { Place } from "../model/place.ts";
import { nameRule, type Policy, type Rule } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import type { BlindSpot, Dialect } from "./dialect.ts";

export interface UnaskedRules {
  rules: Rule[];
  message: string;
}

const NAMED_RULES = 4;

export function listRules(rules: readonly Rule[]): string {
  const named = rules.slice(0, NAMED_RULES).map((rule) => `${nameRule(rule)} (line ${rule.line})`);
  return named.join(", ") + (rules.length > NAMED_RULES ? ` and ${rules.length - NAMED_RULES} more` : "");
}

/** `"*": "ask"` is left out: it is in nearly every policy, and promises nothing about any one call. */
const promises = (rule: Rule): boolean =>
  rule.verdict === "deny" || (rule.verdict === "ask" && !(rule.key === "*" && rule.pattern === "*"));

export function findUnaskedRules(
  policy: Policy,
  place: Place,
  dialect: Dialect,
  spots: readonly BlindSpot[] = dialect.blindSpots,
): UnaskedRules[] {
  return spots.flatMap(({ categories, mend }) => {
    const reached = categories.map((category) => ({
      category,
      rules: rulesInForce(policy, place, category).filter(promises),
    }));
    const affected = reached.filter(({ rules }) => rules.length > 0);
    const rules = [...new Set(affected.flatMap(({ rules }) => rules))];
    const what = affected.map(({ category }) => category).join(", ");
    return rules.length === 0
      ? []
      : [
          {
            rules,
            message: `By default ${dialect.name} does not ask about ${what} calls, so it can get past ${listRules(rules)}. To mend: ${mend}.`,
          },
        ];
  });
}

/** For a live proxy, which can also see the agent's own settings. */
export function describeBlindSpots(policy: Policy | undefined, dialect: Dialect, place: Place, home: string): string[] {
  const settings = dialect.checkSettings?.(home, place);
  const unasked = policy ? findUnaskedRules(policy, place, dialect, settings?.blindSpots) : [];
  return [...unasked.map(({ message }) => message), ...(settings?.warnings ?? [])];
}

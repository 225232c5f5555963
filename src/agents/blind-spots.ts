// A rule only works if the agent asks. These are the rules for which it will not.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeError } from "../base/errors.ts";
import type { Place } from "../model/place.ts";
import { loadPolicyFiles } from "../policy/load.ts";
import { isExplicit, nameRule, type Policy, type Rule } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import type { BlindSpot, Dialect } from "./dialect.ts";
import { FX_READS, fx } from "./fx/index.ts";

export interface UnaskedRules {
  rules: Rule[];
  message: string;
}

const NAMED_RULES = 4;

function listRules(rules: readonly Rule[]): string {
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

/** For a live proxy, which can also see fx's own settings. */
export function describeBlindSpots(policy: Policy | undefined, dialect: Dialect, place: Place, home: string): string[] {
  const describe = (spots?: readonly BlindSpot[]): string[] =>
    policy ? findUnaskedRules(policy, place, dialect, spots).map(({ message }) => message) : [];
  const settings = join(home, ".fx", "settings.json");
  if (dialect !== fx || !existsSync(settings)) return describe();

  let own: Policy;
  try {
    own = loadPolicyFiles([settings]);
  } catch (error) {
    const hasNoRules = describeError(error).includes('no "permission" key');
    return [...describe(), ...(hasNoRules ? [] : [`fx's own rules could not be checked: ${describeError(error)}`])];
  }
  const catchAll = rulesInForce(own, place, "read").findLast((rule) => !isExplicit(rule));
  const asksAboutReads = (catchAll?.verdict ?? "allow") !== "allow";
  const allows = rulesInForce(own, place).filter((rule) => rule.verdict === "allow");
  return [
    ...describe(fx.blindSpots.filter((spot) => spot !== FX_READS || !asksAboutReads)),
    ...(allows.length > 0
      ? [
          `fx runs what ~/.fx/settings.json allows without asking: ${listRules(allows)}. To mend: move those rules to a --policy file.`,
        ]
      : []),
  ];
}

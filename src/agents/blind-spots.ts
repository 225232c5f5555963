import { count } from "../base/text.ts";
import type { Place } from "../model/place.ts";
import { nameRule, type Policy, type Rule } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import type { BlindSpot, Dialect } from "./dialect.ts";
import type { Gap } from "./integration.ts";

export interface UnaskedRules {
  rules: Rule[];
  message: string;
}

const NAMED_RULES = 4;
const SEE_DOCTOR = "`acp-fx doctor` says which rules hold, and the mend.";

export function listRules(rules: readonly Rule[]): string {
  const named = rules.slice(0, NAMED_RULES).map((rule) => `${nameRule(rule)} (line ${rule.line})`);
  return named.join(", ") + (rules.length > NAMED_RULES ? ` and ${rules.length - NAMED_RULES} more` : "");
}

/** `"*": "ask"` is left out: it is in nearly every policy, and promises nothing about any one call. */
const promises = (rule: Rule): boolean =>
  rule.verdict === "deny" || (rule.verdict === "ask" && !(rule.key === "*" && rule.pattern === "*"));

/** With no categories, in all of them. */
export function promisesIn(policy: Policy, place: Place, categories?: readonly string[]): Rule[] {
  const reached =
    categories?.flatMap((category) => rulesInForce(policy, place, category)) ?? rulesInForce(policy, place);
  return [...new Set(reached.filter(promises))].sort((a, b) => a.line - b.line);
}

export function gapsOfBlindSpots(agentName: string, spots: readonly BlindSpot[]): Gap[] {
  return spots.map(({ categories, mend }) => ({
    where: "both",
    categories,
    problem: `${agentName} does not ask about ${categories.join(", ")} calls`,
    mend,
  }));
}

/** At most one line. `doctor` has the rest. */
export function findUnaskedRules(
  policy: Policy,
  place: Place,
  dialect: Dialect,
  spots: readonly BlindSpot[] = dialect.blindSpots,
): UnaskedRules[] {
  const rules = promisesIn(
    policy,
    place,
    spots.flatMap(({ categories }) => categories),
  );
  const message = `On its own, ${dialect.name} does not ask about some calls that ${count(rules.length, "rule covers", "rules cover")}. ${SEE_DOCTOR}`;
  return rules.length > 0 ? [{ rules, message }] : [];
}

/** For a live proxy, which can also see the agent's own settings. */
export function describeBlindSpots(
  policy: Policy | undefined,
  dialect: Dialect,
  place: Place,
  home: string,
): string | undefined {
  const settings = dialect.checkSettings?.(home, place);
  const [unasked] = policy ? findUnaskedRules(policy, place, dialect, settings?.blindSpots) : [];
  const hasOwnRules = (settings?.warnings.length ?? 0) > 0;
  return (
    unasked?.message ??
    (hasOwnRules ? `${dialect.name}'s own settings may let calls run with no request. ${SEE_DOCTOR}` : undefined)
  );
}

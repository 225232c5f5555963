import { count } from "../base/text.ts";
import type { Place } from "../model/place.ts";
import type { Policy, Rule } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import type { Gap } from "./agent.ts";
import type { BlindSpot, Dialect } from "./dialect.ts";

export interface UnaskedRules {
  rules: Rule[];
  message: string;
}

const SEE_DOCTOR = "`acp-fx doctor` has the details, and the mend.";

/** `"*": "ask"` is left out, since it promises nothing about any one call. */
const promises = (rule: Rule): boolean =>
  rule.verdict === "deny" || (rule.verdict === "ask" && !(rule.key === "*" && rule.pattern === "*"));

/** The denies and asks that reach these categories, or any if none is given. */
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

function findUnasked(policy: Policy, place: Place, spots: readonly BlindSpot[]): { rules: Rule[]; clause: string } {
  const affected = spots
    .flatMap(({ categories }) => categories)
    .filter((category) => promisesIn(policy, place, [category]).length > 0);
  const rules = promisesIn(policy, place, affected);
  return {
    rules,
    clause: `does not ask about ${affected.join(", ")} calls, so it can get past ${count(rules.length, "rule")}`,
  };
}

/** At most one line. `doctor` has the rest. */
export function findUnaskedRules(policy: Policy, place: Place, { name, blindSpots }: Dialect): UnaskedRules[] {
  const { rules, clause } = findUnasked(policy, place, blindSpots);
  return rules.length > 0 ? [{ rules, message: `By default ${name} ${clause}. ${SEE_DOCTOR}` }] : [];
}

/** For a live proxy, which can also see the agent's own settings. */
export function describeBlindSpots(
  policy: Policy | undefined,
  dialect: Dialect,
  place: Place,
  home: string,
): string | undefined {
  const settings = dialect.checkSettings?.(home, place, policy);
  const unasked = policy && findUnasked(policy, place, settings?.blindSpots ?? dialect.blindSpots);
  const clauses = [
    unasked?.rules.length ? unasked.clause : [],
    settings?.allowing?.length ? "runs what its own settings allow with no request" : [],
    settings?.fault ? "has settings that could not be checked" : [],
  ].flat();
  return clauses.length > 0 ? `${dialect.name} ${clauses.join(", and ")}. ${SEE_DOCTOR}` : undefined;
}

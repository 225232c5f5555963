// fx reads, searches and fetches with no request unless its own settings say otherwise, and no flag or variable can.
import { resolve } from "node:path";
import { count } from "../../base/text.ts";
import { quoteWord } from "../../calls/commands.ts";
import { normalisePlace, type Place } from "../../model/place.ts";
import { citeRule, nameRule, type Policy, RESERVED_KEYS, type Rule } from "../../policy/rules.ts";
import type { Gate, Machine } from "../agent.ts";
import { READ_CATEGORIES } from "../dialect.ts";
import { liveRules, spellings, withPolicy } from "./native-rules.ts";
import { ownPermission } from "./own-permission.ts";
import { decidingRule, type FxRule, isAmong, isCatchAll, isValid, rulesIn, rulesUnder, stops } from "./own-rules.ts";
import { isLax, rulesAt, settingsFile } from "./settings.ts";

/** Calls that fx must not run unasked, if the deny is to hold. */
interface Need {
  deny: Rule;
  category: string;
  pattern: string;
}

/** These open the files beneath a folder, and fx matches only the folder. */
const SEARCHES = ["grep", "semantic_search"];

/** What fx would have to match, in this category, for all that the deny does. */
function patternsOf(deny: Rule, category: string, home: string): string[] {
  if (RESERVED_KEYS.has(deny.key) || category === "web_search") return ["*"];
  if (category !== "web_fetch") return spellings(deny, home);
  // `"*": {"*.env": "deny"}` reaches fetches too, but is not meant for them.
  return deny.key !== "*" || /^(\*+$|domain:)/i.test(deny.pattern) ? [deny.pattern.toLowerCase()] : [];
}

function needsOf(policy: Policy, place: Place): Need[] {
  return [...READ_CATEGORIES, "web_fetch", "web_search"].flatMap((category) =>
    liveRules(policy, category, place)
      .filter(({ verdict }) => verdict === "deny")
      .flatMap((deny) => [
        ...patternsOf(deny, category, place.home).map((pattern) => ({ deny, category, pattern })),
        ...(category === "read" ? SEARCHES : []).map((search) => ({ deny, category: search, pattern: "*" })),
      ]),
  );
}

/** The needs that fx's rules leave open, each with the allow that is to blame, if there is one. */
function unmetBy(rules: readonly FxRule[], needs: Need[]): (Need & { allow?: FxRule })[] {
  return [...new Set(needs.map(({ category }) => category))].flatMap((category) => {
    const tried = rulesUnder(rules, category);
    if (tried.some(isCatchAll) && tried.every(stops)) return [];
    return needs
      .filter((need) => need.category === category)
      .map((need) => ({ ...need, allow: decidingRule(tried, need.pattern) }))
      .filter(({ allow }) => !stops(allow));
  });
}

/** Tries `install` on paper, to find which of the user's rules have to go too, and what nothing in fx can meet. */
function afterInstall(
  own: FxRule[],
  policy: Policy,
  home: string,
  needs: Need[],
): { inTheWay: FxRule[]; left: Need[] } {
  const installed = rulesIn(withPolicy(own, policy, home));
  const left = unmetBy(installed, needs);
  const deciding = left.flatMap(({ allow }) => allow ?? []);
  const inTheWay = own.filter((rule) => isAmong(deciding, rule) || !isValid(rule));
  if (inTheWay.length === 0) return { inTheWay, left };
  const rest = afterInstall(
    own.filter((rule) => !inTheWay.includes(rule)),
    policy,
    home,
    needs,
  );
  return { inTheWay: [...inTheWay, ...rest.inTheWay], left: rest.left };
}

function stepsToMend(machine: Machine, policy: Policy, needs: Need[]): string[] {
  const file = settingsFile(machine.home);
  const { inTheWay, left } = afterInstall(rulesIn(ownPermission(machine)), policy, machine.home, needs);
  const anyHost = [...new Set(left.map(({ deny }) => citeRule(deny)))].join(", ");
  const flags = policy.layers.map((layer) => `--policy ${quoteWord(resolve(layer.file))}`);
  return [
    isLax(file) ? `make ${file} strict JSON, with no comment or trailing comma` : [],
    inTheWay.length > 0 ? `remove ${inTheWay.map(nameRule).join(", ")} from ${file}` : [],
    anyHost
      ? `write "web_fetch": {"*": "ask", "domain:HOST": "deny"} after or in place of ${anyHost}, since fx asks about a fetch only by its exact host`
      : [],
    `run \`acp-fx install fx ${flags.join(" ")}\``,
  ].flat();
}

export const gate: Gate = {
  program: /(^|\/)fx$/,
  line: /(^|[\s/"'])fx["']? acp\b/,
  check(machine, folder, policy) {
    const file = settingsFile(machine.home);
    const { rules, areForFolder } = rulesAt(machine.home, folder);
    return (place, isCovered) => {
      const needs = needsOf(policy, normalisePlace(place)).filter(
        ({ deny, category }) => category.startsWith("web_") || !isCovered(deny),
      );
      const [first, ...others] = new Set(unmetBy(rules, needs).map(({ deny }) => deny));
      if (!first) return undefined;
      const steps = [
        areForFolder ? `move the "permission" of ${folder} from "workspaces" in ${file} to the policy` : [],
        stepsToMend(machine, policy, needs),
      ].flat();
      const more = others.length > 0 ? ` and ${count(others.length, "other rule")}` : "";
      return `fx would not ask before a call that is denied by ${citeRule(first)}${more}, so no session starts. To mend that, ${steps.join(", then ")}. Then restart the agent. To start all the same, add --keep-mode and set FX_PERMISSION_MODE=ask.`;
    };
  },
};

// A later file's allow lifts an earlier file's ask. So a draft repeats the asks that its allows could lift.

import { planCall } from "../../agents/planning.ts";
import { lookUp } from "../../base/json.ts";
import { callFromSubject } from "../../calls/written.ts";
import { HARMFUL_CLASSES, isCommandClass } from "../../model/classes.ts";
import type { Place } from "../../model/place.ts";
import { SECRETS } from "../../model/secret-files.ts";
import type { Verdict } from "../../model/verdict.ts";
import { compile, glob, overlap } from "../../pattern/pattern.ts";
import type { Judgement } from "../../policy/judge.ts";
import { judge } from "../../policy/judge.ts";
import type { Policy, Rule } from "../../policy/rules.ts";
import { isExplicit, nameRule, policyOfRules } from "../../policy/rules.ts";
import { reaching, rulesInForce } from "../../policy/selection.ts";
import { examplesIn } from "../../programs/_catalogue.ts";
import { isBlanket } from "./topics.ts";

export const drafted = (key: string, pattern: string, verdict: Verdict, reason?: string): Rule => ({
  key,
  pattern,
  verdict,
  reason,
  file: "suggested",
  line: 0,
});

const judged = (policy: Policy, category: string, subject: string, place: Place): Judgement =>
  judge(policy, planCall(callFromSubject(category, subject), place));

/** `before` go above the allows, which are exceptions to them. */
export function guardsFor(allows: readonly Rule[], base: Policy, place: Place): { before: Rule[]; after: Rule[] } {
  const namesCommands = allows.some(({ key, pattern }) => key === "bash" && !isCommandClass(pattern));
  // These two stand for any allowed command that opens files.
  const openers = namesCommands ? ["cat *", "touch *"].map((pattern) => drafted("bash", pattern, "allow")) : [];
  const policy = { layers: [...base.layers, ...policyOfRules([...allows, ...openers]).layers] };

  /** What the base says of the first example that it leaves open, as a rule for all of that kind. */
  function asBefore(key: string, pattern: string, examples: string[]): Rule[] {
    for (const example of examples) {
      const { verdict, rule } = judged(base, key, example, place);
      const own = rule?.pattern === pattern ? rule : undefined;
      if (verdict === "ask" || verdict === "pass") return [drafted(key, pattern, verdict, own?.reason)];
      if (own) break;
    }
    return [];
  }
  function ifLifted(key: string, pattern: string, path: string): Rule[] {
    const command = `${key === "read" ? "cat" : "touch"} ${path}`;
    const isLifted = [judged(policy, key, path, place), judged(policy, "bash", command, place)];
    return isLifted.some(({ verdict }) => verdict === "allow") ? asBefore(key, pattern, [path]) : [];
  }

  const classes = namesCommands ? HARMFUL_CLASSES.flatMap((name) => asBefore("bash", name, examplesIn(name))) : [];
  const couldLift = (ask: Rule): boolean =>
    allows.some(
      ({ key, pattern }) =>
        reaching([ask], key).length > 0 &&
        (key === "bash" ? isCommandClass(pattern) : overlap(compile(glob(pattern)), compile(glob(ask.pattern)))),
    );
  const named = rulesInForce(base, place).filter(
    (rule) =>
      rule.verdict === "ask" &&
      !isBlanket(rule) &&
      isExplicit(rule) &&
      !rule.pattern.startsWith("@") &&
      couldLift(rule),
  );
  return {
    before: ["read", "edit"].flatMap((key) => ifLifted(key, "/*", "/srv/notes.txt")),
    after: [
      ...classes,
      ...["read", "edit"].flatMap((key) => ifLifted(key, SECRETS, ".env")),
      ...named.map(({ key, pattern, reason }) => drafted(key, pattern, "ask", reason)),
    ],
  };
}

const GOES_WITH: Record<string, string[]> = { edit: ["read", "list"], read: ["list"] };

/** Whoever may change a folder outside the workspace will read it too, and whoever may read it will list it. */
export function looksFor(allows: readonly Rule[], base: Policy, place: Place): Rule[] {
  const wanted = allows.flatMap(({ key, pattern }) =>
    pattern.endsWith("/**") ? (lookUp(GOES_WITH, key) ?? []).map((look) => drafted(look, pattern, "allow")) : [],
  );
  const isNew = (rule: Rule): boolean =>
    !allows.some((allow) => nameRule(allow) === nameRule(rule)) &&
    judged(base, rule.key, rule.pattern.replace("**", "notes.txt"), place).verdict === "ask";
  return [...new Map(wanted.filter(isNew).map((rule) => [nameRule(rule), rule])).values()];
}

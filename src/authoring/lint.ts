import { findUnaskedRules } from "../agents/blind-spots.ts";
import type { Dialect } from "../agents/dialect.ts";
import { planCall } from "../agents/planning.ts";
import { DEFAULT_AGENT as fx } from "../agents/registry.ts";
import { words } from "../base/text.ts";
import { categoryNamed } from "../model/categories.ts";
import { normalisePlace, type Place } from "../model/place.ts";
import type { RuleReference } from "../model/verdict.ts";
import { type Budget, OutOfBudget } from "../pattern/budget.ts";
import { HARMLESS_VARIABLES } from "../plan/shell/names.ts";
import { callOfExactRule } from "../policy/exact.ts";
import { judge } from "../policy/judge.ts";
import { nameRule, type Policy, type PolicyFile, type PolicyWarning, type Rule, referTo } from "../policy/rules.ts";
import { recordOf } from "../programs/_catalogue.ts";
import { SEARCH_STEPS } from "../proof/diff.ts";
import { findDeadRules } from "./dead-rules.ts";
import { type RuleWarning, warningsAbout } from "./warnings.ts";

export interface LintMessage {
  /** Only `dead-rule` fails the command. */
  code: PolicyWarning["code"] | RuleWarning["code"] | "redundant-rule" | "not-asked" | "incomplete";
  file: string;
  line: number;
  message: string;
  rule?: RuleReference;
  shadowedBy?: RuleReference[];
}

/** Why no command's subject can be what this allow spells out. */
function droppedBeforeMatching({ key, pattern, verdict }: Rule): string | undefined {
  if (verdict !== "allow" || categoryNamed(key) !== "bash") return undefined;
  const [first = "", second = ""] = words(pattern);
  const { runs, droppedOption } = recordOf(first)?.record ?? {};
  const isWrapped =
    runs?.as === "harmless" &&
    !runs.mayBeNamed &&
    /^[\w/.]/.test(second) &&
    words(pattern).length > 1 + (runs.after ?? 0);
  const isHarmlessVariable = first.includes("=") && HARMLESS_VARIABLES.has(first.split("=", 1)[0] ?? "");
  const dropped = isHarmlessVariable || isWrapped ? first : second === droppedOption ? second : undefined;
  return dropped && `${dropped} is dropped before matching. Allow the command without it`;
}

/** The deny that an exact allow's call gets anyway: an exact one, or one in the base. */
function denialOf(rule: Rule, policy: Policy, place: Place, own: readonly Rule[]): Rule | undefined {
  const judgement = rule.exact && judge(policy, planCall(callOfExactRule(rule.exact), place));
  const denial = rule.verdict === "allow" && judgement?.verdict === "deny" ? judgement.rule : undefined;
  return denial && (denial.exact || !own.includes(denial)) ? denial : undefined;
}

function deadRule(rule: Rule, why: string, shadows?: Rule[]): LintMessage {
  const message = `${nameRule(rule)} can never decide: ${why}`;
  return {
    code: "dead-rule",
    file: rule.file,
    line: rule.line,
    message,
    rule: referTo(rule),
    shadowedBy: shadows?.map(referTo),
  };
}

function whyDead(rule: Rule, shadows: Rule[]): string {
  const where = (shadow: Rule): string =>
    shadow.file === rule.file ? `on line ${shadow.line}` : `(${shadow.file}:${shadow.line})`;
  const named = shadows
    .slice(0, 3)
    .map((shadow) => `${nameRule(shadow)} ${where(shadow)}`)
    .join(" and ");
  if (shadows.some(({ file }) => file !== rule.file))
    return `it is shadowed by ${named}, which a later file never lifts. Remove it`;
  if (named)
    return `it is shadowed by ${named}. ${rule.exact ? "Revoke one of them" : "The last match wins: move it below, or remove it"}`;
  return rule.key === "kind"
    ? "a later catch-all or kind rule overrides it. Move it below"
    : "no call can match it. Outside the workspace, an allow must start with / or ~";
}

function* deadRules(policy: Policy, rules: Rule[], place: Place, budget: Budget): Generator<LintMessage> {
  const others: Rule[] = [];
  for (const rule of rules) {
    const [dropped, denial] = [droppedBeforeMatching(rule), denialOf(rule, policy, place, rules)];
    if (dropped) yield deadRule(rule, dropped);
    else if (denial) yield deadRule(rule, whyDead(rule, [denial]), [denial]);
    else if (!rule.exact) others.push(rule);
  }
  for (const { rule, shadows } of findDeadRules(policy, others, place, budget)) {
    const dead = deadRule(rule, whyDead(rule, shadows), shadows.length > 0 ? shadows : undefined);
    const [agreeing] = shadows.every(({ verdict }) => verdict === rule.verdict) ? shadows : [];
    const message =
      agreeing &&
      `${nameRule(rule)} adds nothing to ${nameRule(agreeing)} on line ${agreeing.line}, which says the same. It can go`;
    yield message ? { ...dead, code: "redundant-rule", message } : dead;
  }
}

/** With a base, the file is checked as the last of those layers. */
export function lintPolicy(
  policyFile: PolicyFile,
  agents: readonly Dialect[] = [fx],
  base: PolicyFile[] = [],
): LintMessage[] {
  const policy = { layers: [...base, policyFile] };
  const budget = { steps: SEARCH_STEPS };
  const messages: LintMessage[] = [...policyFile.warnings];
  const reported = new Set<Rule>();
  try {
    // A global rule is judged where no workspace's rules apply, and a workspace's rules in that workspace.
    for (const workspace of new Set([undefined, ...policyFile.rules.map((rule) => rule.workspace)])) {
      const place = normalisePlace({ home: "/\u{e000}/home", workspace: workspace ?? "/\u{e000}/workspace" });
      const rules = policyFile.rules.filter((rule) => rule.workspace === workspace);
      for (const { code, rule, message } of warningsAbout(policy, rules, place))
        messages.push({ code, file: rule.file, line: rule.line, message, rule: referTo(rule) });
      for (const { rules: unasked, message } of agents.flatMap((agent) => findUnaskedRules(policy, place, agent))) {
        const first = unasked.find((rule) => !reported.has(rule) && policyFile.rules.includes(rule));
        if (first)
          messages.push({ code: "not-asked", file: first.file, line: first.line, message: message.replace(/\.$/, "") });
        if (agents.length === 1) for (const rule of unasked) reported.add(rule);
      }
      for (const message of deadRules(policy, rules, place, budget)) messages.push(message);
    }
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    messages.push({
      code: "incomplete",
      file: policyFile.file,
      line: 1,
      message: "the search for dead rules used up its budget, so some rules were not checked",
    });
  }
  return messages.sort((a, b) => a.line - b.line);
}

import { findUnaskedRules } from "../agents/blind-spots.ts";
import type { Dialect } from "../agents/dialect.ts";
import { DEFAULT_AGENT as fx } from "../agents/dialects.ts";
import { lookUp } from "../base/json.ts";
import { words } from "../base/text.ts";
import { categoryNamed } from "../model/categories.ts";
import { normalisePlace, type Place } from "../model/place.ts";
import type { RuleReference } from "../model/verdict.ts";
import { type Budget, OutOfBudget } from "../pattern/search.ts";
import { planCall } from "../plan/plan.ts";
import { WRAPPERS } from "../plan/programs/records/wrappers.ts";
import { HARMLESS_VARIABLES } from "../plan/shell/names.ts";
import { GLOBAL_OPTIONS } from "../plan/shell/programs.ts";
import { callOfExactRule } from "../policy/exact.ts";
import { judge } from "../policy/judge.ts";
import { nameRule, type Policy, type PolicyFile, type Rule, referTo } from "../policy/rules.ts";
import { lookUpRow } from "../policy/table.ts";
import { compileTables } from "../policy/tables.ts";
import { SEARCH_STEPS } from "../proof/diff.ts";
import { findDeadRules } from "./dead-rules.ts";

export interface LintMessage {
  /** Only `dead-rule` fails the command. */
  code: "dead-rule" | "repeated-key" | "misspelt-key" | "never-matches" | "runs-anything" | "not-asked" | "incomplete";
  file: string;
  line: number;
  message: string;
  rule?: RuleReference;
  shadowedBy?: RuleReference[];
}

/** Commands that run whatever code follows. */
const RUN_ANYTHING = [
  ...words(
    "bash sh zsh dash fish source . node deno bun tsx ts-node python python3 ruby perl php lua pwsh osascript npx pnpx bunx uvx awk ssh",
  ),
  ...[
    "node -e",
    "node -p",
    "node --eval",
    "bun -e",
    "python -c",
    "python3 -c",
    "python -m",
    "python3 -m",
    "ruby -e",
    "perl -e",
    "php -r",
    "npx -y",
  ],
  ...[
    "npm exec",
    "pnpm exec",
    "pnpm dlx",
    "yarn dlx",
    "yarn exec",
    "bun x",
    "deno run",
    "deno eval",
    "uv run",
    "pipx run",
    "poetry run",
    "bundle exec",
  ],
  ...["go run", "docker run", "docker exec", "kubectl exec"],
];

/** Why no command's subject can be what this allow spells out. */
function droppedBeforeMatching({ key, pattern, verdict }: Rule): string | undefined {
  if (verdict !== "allow" || categoryNamed(key) !== "bash") return undefined;
  const [first = "", second = ""] = words(pattern);
  const wrapper = lookUp(WRAPPERS, first);
  const isWrapped = wrapper?.harmless && /^[\w/.]/.test(second) && words(pattern).length > 1 + (wrapper.operands ?? 0);
  const dropped =
    HARMLESS_VARIABLES.has(first.split("=", 1)[0] ?? "") && first.includes("=")
      ? first
      : isWrapped
        ? first
        : lookUp(GLOBAL_OPTIONS, first)?.dropped?.has(second)
          ? second
          : undefined;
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
  for (const { rule, shadows } of findDeadRules(policy, others, place, budget))
    yield deadRule(rule, whyDead(rule, shadows), shadows.length > 0 ? shadows : undefined);
}

function* looseRules(policy: Policy, rules: Rule[], place: Place): Generator<LintMessage> {
  const table = compileTables(policy, place)({ name: "bash" });
  const opened = RUN_ANYTHING.map((command) => ({ command, rule: lookUpRow(table, `${command} \u{e000}`).rule }));
  for (const rule of rules.filter(({ verdict }) => verdict === "allow")) {
    const about = { file: rule.file, line: rule.line, rule: referTo(rule) };
    const command = opened.find((candidate) => candidate.rule === rule)?.command;
    if (command)
      yield {
        code: "runs-anything",
        ...about,
        message: `${nameRule(rule)} amounts to allowing anything, since \`${command} …\` runs any code. Name the script or the subcommand`,
      };
    if (categoryNamed(rule.key) === "bash" && / (&&|\|\||\||>>?) |; /.test(rule.pattern)) {
      yield {
        code: "never-matches",
        ...about,
        message: `${nameRule(rule)} holds an operator, but lines are allowed part by part. Give each command its own rule`,
      };
    }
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
      messages.push(...looseRules(policy, rules, place));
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

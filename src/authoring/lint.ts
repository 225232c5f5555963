import { findUnaskedRules } from "../agents/blind-spots.ts";
import type { Dialect } from "../agents/dialect.ts";
import { DEFAULT_AGENT as fx } from "../agents/dialects.ts";
import { lookUp } from "../base/json.ts";
import { words } from "../base/text.ts";
import { categoryNamed } from "../model/categories.ts";
import { NEUTRAL_PLACE, normalisePlace } from "../model/place.ts";
import type { RuleReference } from "../model/verdict.ts";
import { planCall } from "../plan/plan.ts";
import { GLOBAL_OPTIONS, HARMLESS_VARIABLES, WRAPPERS } from "../plan/shell/programs.ts";
import { callOfExactRule, matchesExactly } from "../policy/exact.ts";
import { TITLES } from "../policy/judge.ts";
import { BASH } from "../policy/judge-command.ts";
import { type Lane, lastMatch, type Rulebook, rulebookFor } from "../policy/rulebook.ts";
import { nameRule, type PolicyFile, type Rule, referTo } from "../policy/rules.ts";
import { SEARCH_STEPS } from "../proof/diff.ts";
import { allLanes, impossibleSubjects } from "../proof/lanes.ts";
import { type Budget, firstBetween, type Language, OutOfBudget } from "../proof/search.ts";
import { couldShareText } from "../proof/winners.ts";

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

function lanesOf(
  book: Rulebook,
  budget: Budget,
): { lane: Lane; impossible: Language[]; counts(rule: Rule): boolean }[] {
  const names = [...allLanes(book.rules, budget), TITLES, { category: "bash", only: "operators" } as const];
  const reaching = ["read", "edit"].map((category) => ({ category, only: "own-key" }) as const);
  return [
    ...names.map((name) => ({ lane: book.lane(name), impossible: impossibleSubjects(name), counts: () => true })),
    ...reaching.map((name) => ({
      lane: book.lane(name),
      impossible: impossibleSubjects(name),
      counts: ({ verdict }: Rule) => verdict === "deny",
    })),
  ];
}

/** The later rules that leave this one nothing, or nothing at all if it decides somewhere. */
function findShadows(rule: Rule, lanes: ReturnType<typeof lanesOf>, budget: Budget): Rule[] | undefined {
  const shadows = new Set<Rule>();
  for (const { lane, impossible, counts } of lanes) {
    const index = lane.entries.findIndex((entry) => entry.rule === rule);
    const entry = lane.entries[index];
    if (!entry || !counts(rule)) continue;
    const later = lane.entries.slice(index + 1).filter((other) => couldShareText(entry, other));
    if (firstBetween([entry], [...later, ...impossible], budget) !== undefined) return undefined;
    const overlapping = later.filter((other) => firstBetween([entry, other], impossible, budget) !== undefined);
    const alone = overlapping.findLast((other) => firstBetween([entry], [other, ...impossible], budget) === undefined);
    for (const other of alone ? [alone] : overlapping) shadows.add(other.rule);
  }
  return [...shadows];
}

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

function exactShadows(rule: Rule, book: Rulebook): Rule[] | undefined {
  const plan = rule.exact && planCall(callOfExactRule(rule.exact), book.place);
  const denial =
    rule.verdict === "allow" && plan
      ? book.rules.find((other) => other.verdict === "deny" && matchesExactly(other, plan))
      : undefined;
  return denial && [denial];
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

function* deadRules(book: Rulebook, rules: Rule[], budget: Budget): Generator<LintMessage> {
  const lanes = lanesOf(book, budget);
  for (const rule of rules) {
    const dropped = droppedBeforeMatching(rule);
    const shadows = dropped ? undefined : rule.exact ? exactShadows(rule, book) : findShadows(rule, lanes, budget);
    if (dropped) yield deadRule(rule, dropped);
    else if (shadows && shadows.length > 0) {
      const named = shadows.slice(0, 3).map((shadow) => `${nameRule(shadow)} on line ${shadow.line}`);
      yield deadRule(
        rule,
        `it is shadowed by ${named.join(" and ")}. ${rule.exact ? "Revoke one of them" : "The last match wins: move it below, or remove it"}`,
        shadows,
      );
    } else if (shadows) {
      yield deadRule(
        rule,
        rule.key === "kind"
          ? "a later catch-all or kind rule overrides it. Move it below"
          : "no call can match it. Outside the workspace, an allow must start with / or ~",
      );
    }
  }
}

function* looseRules(book: Rulebook, rules: Rule[]): Generator<LintMessage> {
  const lane = book.lane(BASH);
  const opened = RUN_ANYTHING.map((command) => ({ command, rule: lastMatch(lane, `${command} \u{e000}`) }));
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

export function lintPolicy(policyFile: PolicyFile, agents: readonly Dialect[] = [fx]): LintMessage[] {
  const policy = { layers: [policyFile] };
  const budget = { steps: SEARCH_STEPS };
  const findings: LintMessage[] = [...policyFile.warnings];
  const reported = new Set<Rule>();
  try {
    // A global rule is judged where no workspace's rules apply, and a workspace's rules in that workspace.
    for (const workspace of new Set([undefined, ...policyFile.rules.map((rule) => rule.workspace)])) {
      const book = rulebookFor(
        policy,
        normalisePlace({ ...NEUTRAL_PLACE, workspace: workspace ?? "/\u{e000}/workspace" }),
      );
      const rules = policyFile.rules.filter((rule) => rule.workspace === workspace);
      findings.push(...looseRules(book, rules));
      for (const { rules: unasked, message } of agents.flatMap((agent) =>
        findUnaskedRules(policy, book.place, agent),
      )) {
        const first = unasked.find((rule) => !reported.has(rule));
        if (first)
          findings.push({ code: "not-asked", file: first.file, line: first.line, message: message.replace(/\.$/, "") });
        if (agents.length === 1) for (const rule of unasked) reported.add(rule);
      }
      for (const finding of deadRules(book, rules, budget)) findings.push(finding);
    }
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    findings.push({
      code: "incomplete",
      file: policyFile.file,
      line: 1,
      message: "the search for dead rules used up its budget, so some rules were not checked",
    });
  }
  return findings.sort((a, b) => a.line - b.line);
}

import { groupBy } from "../base/group.ts";
import { count, printable } from "../base/text.ts";
import { type Coverage, isCovered, type RuleCoverage } from "../scenario/coverage.ts";
import type { Drafts } from "../scenario/draft.ts";
import type { Assertion, ScenarioResult } from "../scenario/result.ts";
import { verdictLine } from "../scenario/verdict-file.ts";
import { code, markdownTable } from "./markdown.ts";
import { dimCell, paragraphs, rulePlace, ruleText, style, table, verdictCell } from "./terminal.ts";

export interface TestReport {
  passed: boolean;
  scenarios: ScenarioResult[];
  /** Failures of the run as a whole. */
  failures: string[];
  summary: { passed: number; failed: number };
  coverage?: Coverage;
  drafts?: Drafts;
}

const MOST_LISTED = 100;

const failedAssertions = ({ checks }: ScenarioResult): Assertion[] => checks.filter(({ passed }) => !passed);
const notesOf = ({ scenarios }: TestReport): string[] => [...new Set(scenarios.flatMap(({ notes }) => notes))];

/** One broad rule can change thousands of recorded calls, many of them alike. */
function listed(failed: Assertion[]): { shown: Assertion[]; more: string[] } {
  const distinct = groupBy(failed, ({ source, call, expected, verdict }) => [source, call, expected, verdict].join());
  const shown = [...distinct.values()].slice(0, MOST_LISTED).map(([first]) => first as Assertion);
  const rest = failed.length - shown.length;
  return {
    shown,
    more: rest > 0 ? [`And ${count(rest, "more call")}, counting repeats. --format json has them all.`] : [],
  };
}

function diffLines({ source, unasked, call, expected, verdict, reason }: Assertion): string[] {
  return [
    style.cyan(`  @ ${printable(source)}${unasked ? ", ran unasked" : ""}`),
    ...(expected ? [style.red(`  - ${verdictLine({ verdict: expected, call })}`)] : []),
    ...(verdict ? [style.green(`  + ${verdictLine({ verdict, call })}`)] : []),
    `    ${printable(reason)}`,
  ];
}

function scenarioLines(scenario: ScenarioResult): string[] {
  const { file, passed, checks, failures, updated } = scenario;
  const recorded = checks.filter((check) => check.recorded).length;
  const failed = failedAssertions(scenario);
  const { shown, more } = listed(failed);
  return [
    `${passed ? style.green("✓") : style.red("✗")} ${printable(file)} ${style.dim(`(${checks.length - recorded} written, ${recorded} recorded)`)}`,
    ...(updated ? [`  wrote ${printable(updated)}`] : []),
    ...failures.map((failure) => `  ${printable(failure)}`),
    ...shown.flatMap(diffLines),
    ...more.map((line) => `  ${line}`),
    ...(failed.some((check) => check.recorded)
      ? ["  If these recorded verdicts are meant to change, run `acp-fx test --update`."]
      : []),
    ...(failed.some((check) => !check.recorded)
      ? ['  Mend the policy, or edit the "expect": --update never does.']
      : []),
  ];
}

function gapOf({ decided, deletionNoticed, flipNoticed }: RuleCoverage): string {
  const unnoticed = [deletionNoticed ? [] : "deleted", flipNoticed ? [] : "flipped"].flat().join(" or ");
  return `${decided === 0 ? "decides nothing" : `decides ${count(decided, "call")}`}${unnoticed && `; could be ${unnoticed} unnoticed`}`;
}

function coverageHeadline({ percent, rules }: Coverage): string {
  return `Coverage: ${percent}%. A test would notice a change to ${rules.filter(isCovered).length} of ${count(rules.length, "rule")}.`;
}

function coverageLines(coverage: Coverage): string[] {
  const rows = coverage.rules.map((rule) => [
    isCovered(rule) ? { text: "✓", paint: style.green } : { text: "✗", paint: style.red },
    dimCell(rulePlace(rule)),
    verdictCell(rule.action),
    ruleText(rule),
    gapOf(rule),
  ]);
  return [coverageHeadline(coverage), ...table(rows, "  ")];
}

/** `show` makes a name safe for the report's format. */
function draftLines({ coverage, drafts }: TestReport, show: (text: string) => string): string[] {
  if (!coverage) return [];
  if (coverage.rules.every(isCovered)) return drafts ? ["Every rule is covered, so nothing was drafted."] : [];
  if (!drafts) return ["`acp-fx test --draft` writes a case for each uncovered rule."];
  return [
    ...drafts.files.map(
      ({ file, cases }) =>
        `Drafted ${count(cases, "case")} in ${show(file)}. Check each "expect", then move the calls into a scenario.`,
    ),
    ...drafts.undrafted.map(
      (rule) =>
        `Found no call for ${show(`${ruleText(rule)} (${rulePlace(rule)})`)}. It may be dead, or hold only in another workspace.`,
    ),
  ];
}

export function testText(report: TestReport): string {
  const { scenarios, failures, summary, coverage } = report;
  return paragraphs(
    scenarios.flatMap(scenarioLines),
    coverage ? coverageLines(coverage) : [],
    draftLines(report, printable),
    notesOf(report).map((note) => style.yellow(`note: ${printable(note)}`)),
    [
      ...failures.map((failure) => style.red(`✗ ${printable(failure)}`)),
      `${summary.passed} passed, ${summary.failed} failed`,
    ],
  );
}

export function testMarkdown(report: TestReport): string {
  const { passed, scenarios, failures, summary, coverage } = report;
  const { shown, more } = listed(scenarios.flatMap(failedAssertions));
  const rows = shown.map(({ call, expected, verdict, reason, source }) => [
    code(call),
    expected ?? "not listed",
    `**${verdict ?? "gone"}**`,
    code(reason),
    code(source),
  ]);
  const gaps =
    coverage?.rules
      .filter((rule) => !isCovered(rule))
      .map((rule) => [code(ruleText(rule)), code(rulePlace(rule)), gapOf(rule)]) ?? [];
  return paragraphs(
    [`## acp-fx test: ${passed ? "passed" : "failed"}`],
    [`${summary.passed} passed, ${summary.failed} failed, in ${count(scenarios.length, "scenario")}.`],
    [...failures, ...scenarios.flatMap(({ file, failures: own }) => own.map((failure) => `${file}: ${failure}`))].map(
      (failure) => `- ${code(failure)}`,
    ),
    markdownTable(["call", "expected", "got", "why", "where"], rows),
    more,
    coverage ? [coverageHeadline(coverage)] : [],
    markdownTable(["rule", "where", "gap"], gaps),
    draftLines(report, code).map((line) => `- ${line}`),
    notesOf(report).map((note) => `- Note: ${code(note)}`),
  );
}

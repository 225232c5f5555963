// A replay of any length on one screen: what is denied, what prompts most, and what goes against the record.

import { basename } from "node:path";
import { count, shorten } from "../base/text.ts";
import { VERDICTS } from "../model/verdict.ts";
import type { Denial, Disagreement, Overview, Prompting, Totals } from "../replay/overview.ts";
import { code, markdownTable } from "./markdown.ts";
import {
  answeredText,
  blockedSentence,
  differenceText,
  disagreements,
  ranDenied,
  verdictCounts,
} from "./replay-sentences.ts";
import { callText, dimCell, paintVerdict, paragraphs, ruleText, style, table, verdictCell } from "./terminal.ts";

interface Section {
  heading: string;
  columns: string[];
  rows: string[][];
  more: number;
}

const MOST_ROWS = 15;
const CALL_WIDTH = 56;
const WHY_WIDTH = 80;

const figure = (amount: number): string => amount.toLocaleString("en-US");

function denialRow({ rule, calls, ran, examples: [first, second] }: Denial): string[] {
  const example = first ? callText(first, CALL_WIDTH) + (second ? ", and others" : "") : "";
  const cited = rule ? [shorten(ruleText(rule), CALL_WIDTH), `${basename(rule.file)}:${rule.line}`] : ["no rule", ""];
  return [figure(calls), figure(ran), ...cited, example];
}

function promptingRow({ name, calls, rule, rejected, obstacle = "" }: Prompting): string[] {
  if (!rule) return [figure(calls), name, `none: ${shorten(obstacle, WHY_WIDTH)}`];
  const { category, pattern, quiets, runsProjectCode } = rule;
  const remarks = [
    quiets < calls ? `${figure(quiets)} of them` : [],
    runsProjectCode ? "runs the project's code" : [],
    rejected ? `but a person rejected ${figure(rejected)}` : [],
  ].flat();
  const written = `${JSON.stringify(category)}: { ${JSON.stringify(pattern)}: "allow" }`;
  return [figure(calls), name, written + (remarks.length > 0 ? ` (${remarks.join("; ")})` : "")];
}

function disagreementRow(one: Disagreement): string[] {
  const { calls, change, recordedVerdict, verdict } = one;
  const how = change ? `${change}, ${recordedVerdict ?? answeredText(one)} → ${verdict}` : differenceText(one);
  return [figure(calls), callText(one, CALL_WIDTH), how];
}

function sectionOf<T>(heading: string, columns: string[], items: T[], toRow: (item: T) => string[]): Section[] {
  const rows = items.slice(0, MOST_ROWS).map(toRow);
  return rows.length > 0 ? [{ heading, columns, rows, more: items.length - rows.length }] : [];
}

const sectionsOf = ({ denials, asks, disagreements }: Overview): Section[] => [
  ...sectionOf("Denied", ["calls", "ran", "rule", "", "most often"], denials, denialRow),
  ...sectionOf("Would prompt most", ["calls", "about", "the rule that would quiet it"], asks, promptingRow),
  ...sectionOf("Against what was answered", ["calls", "call", "how"], disagreements, disagreementRow),
];

function sentences(totals: Totals, paint: (verdict: string, text: string) => string): string[] {
  const { files, requests, unasked, verdicts, unaskedVerdicts, approvalUnknown, wouldPrompt, unattended } = totals;
  const calls = requests + unasked;
  const all = { ...verdicts };
  for (const verdict of VERDICTS) all[verdict] += unaskedVerdicts[verdict];
  const unjudged = VERDICTS.reduce((rest, verdict) => rest - all[verdict], calls);
  const looks = Math.max(0, unaskedVerdicts.ask - wouldPrompt.unasked - totals.wouldBlock);
  const prompts = wouldPrompt.asked + wouldPrompt.unasked;
  const lines = [
    `${count(calls, "call")} in ${count(files, "file")}: ${verdictCounts(all, paint)}${unjudged > 0 ? `, ${figure(unjudged)} with no verdict` : ""}.`,
    ranDenied(totals),
    `It would have ${unattended.rejected > 0 ? "needed a person" : "prompted"} for ${count(prompts, "call")}${looks > 0 ? `, and left ${count(looks, "other")} to the agent, such as looks inside the workspace` : ""}.`,
    blockedSentence(totals),
    `At the time, ${count(totals.prompts.recorded, "call")} went to a person${approvalUnknown > 0 ? `, and ${count(approvalUnknown, "call")} ran with no record of whether anyone was asked` : ""}.`,
    disagreements(totals),
    totals.refusals > 0 ? `It refuses ${count(totals.refusals, "request")} to the editor.` : "",
    totals.dependOnDisk > 0
      ? `${count(totals.dependOnDisk, "verdict")} depended on the disk, which the log does not hold.`
      : "",
    totals.dependOnMasked > 0 ? `${count(totals.dependOnMasked, "verdict")} could depend on a masked value.` : "",
  ];
  return lines.filter(Boolean);
}

const moreText = (more: number): string => `And ${figure(more)} more; --format json has them all.`;

function textBlocks(sections: Section[]): string[][] {
  return sections.map(({ heading, columns, rows, more }) => [
    style.bold(heading),
    ...table(
      [
        columns.map((name, index) => dimCell(index === 0 ? name.padStart(6) : name)),
        ...rows.map(([calls = "", ...rest]) => [calls.padStart(6), ...rest]),
      ],
      "  ",
    ),
    ...(more > 0 ? [style.dim(`  ${moreText(more)}`)] : []),
  ]);
}

export const overviewText = (overview: Overview): string =>
  paragraphs(sentences(overview.totals, paintVerdict), ...textBlocks(sectionsOf(overview)), [
    style.dim("--full lists every call."),
  ]);

const GLANCE_ROWS = 5;

/** What a policy would have stopped, in a few lines. */
export function glanceText({ totals, denials, asks }: Overview): string {
  const calls = totals.requests + totals.unasked;
  const [denied, prompts] = [
    totals.verdicts.deny + totals.unaskedVerdicts.deny,
    totals.wouldPrompt.asked + totals.wouldPrompt.unasked,
  ];
  const rows = [
    ...denials
      .flatMap(({ examples }) => examples)
      .slice(0, GLANCE_ROWS)
      .map((one) => [figure(one.calls), verdictCell("deny"), callText(one, WHY_WIDTH)]),
    ...asks
      .slice(0, GLANCE_ROWS)
      .map(({ calls: times, name, obstacle = "" }) => [
        figure(times),
        verdictCell("ask"),
        name + (obstacle && `: ${shorten(obstacle, CALL_WIDTH)}`),
      ]),
  ];
  const sentence = `Of the ${count(calls, "call")} in your agents' history, it would have denied ${figure(denied)} and asked about ${figure(prompts)}. ${blockedSentence(totals)}`;
  return paragraphs([sentence.trim(), ...table(rows, "  ")]);
}

/** Of an audit log, by the verdicts that it holds. */
export const topText = (overview: Overview): string => paragraphs(...textBlocks(sectionsOf(overview)));

export function overviewMarkdown(overview: Overview): string {
  const blocks = sectionsOf(overview).flatMap(({ heading, columns, rows, more }) => [
    [`### ${heading}`],
    markdownTable(
      columns,
      rows.map(([calls = "", ...rest]) => [calls, ...rest.map(code)]),
    ),
    more > 0 ? [moreText(more)] : [],
  ]);
  return paragraphs(["## acp-fx replay"], [sentences(overview.totals, (_, text) => text).join(" ")], ...blocks);
}

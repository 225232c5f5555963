import { basename } from "node:path";
import { count, printable } from "../base/text.ts";
import type { RuleReference } from "../model/verdict.ts";
import type { Totals } from "../replay/overview.ts";
import type { Replay, ReplayDecision, ReplayedCall, UnaskedCall } from "../replay/results.ts";
import { whyNoRequests } from "../replay/summary.ts";
import { code, markdownTable, ruleCode } from "./markdown.ts";
import { answeredText, differenceText, disagreements, ranDenied, savings, verdictCounts } from "./replay-sentences.ts";
import {
  type Cell,
  callText,
  dimCell,
  paintVerdict,
  paragraphs,
  ruleText,
  style,
  table,
  verdictCell,
} from "./terminal.ts";

const CALL_WIDTH = 56;
/** A longer list is several tables, so that none has to be held whole. */
const TABLE_ROWS = 1000;
const MAY_DEPEND = "could depend on a masked value";

const isMarked = ({ change, differs }: ReplayDecision): boolean => Boolean(change ?? differs);
const ruleCells = (rule: RuleReference): Cell[] => [ruleText(rule), dimCell(`${basename(rule.file)}:${rule.line}`)];

function deciderCells({ decision: { rule }, isPlain }: ReplayedCall): Cell[] {
  return rule ? ruleCells(rule) : [dimCell(isPlain ? "no rule" : "see below"), ""];
}

function remarksOn({ decision, isPlain }: ReplayedCall): string[] {
  const { change, reason, recordedVerdict, recorded, verdict, rule, dependsOnMasked, dependsOnDisk, gateway } =
    decision;
  const prefix = change ? `${change}, ${recordedVerdict ?? recorded} → ${verdict}: ` : "";
  return [
    ...(change || !isPlain || (rule?.reason && verdict !== "allow") ? [prefix + reason] : []),
    ...(decision.differs ? [`in shadow, ${differenceText(decision)}`] : []),
    ...(dependsOnDisk ? [`this depends on the disk, through ${ruleText(dependsOnDisk)}, which still holds`] : []),
    ...(gateway && rule ? [`the gateway: ${gateway}`] : []),
    ...(dependsOnMasked
      ? [`this could depend on a masked value, through ${ruleText(dependsOnMasked)} on line ${dependsOnMasked.line}`]
      : []),
  ];
}

function requestLines(calls: readonly ReplayedCall[]): string[] {
  const rows = calls.map((call): Cell[] => [
    { text: isMarked(call.decision) ? "!" : " ", paint: style.bold.red },
    answeredText(call.decision),
    verdictCell(call.decision.verdict),
    callText(call.decision, CALL_WIDTH),
    ...deciderCells(call),
  ]);
  const [header = "", ...lines] = table([[" ", "answered", "verdict", "call", "rule"].map(dimCell), ...rows]);
  return [
    header,
    ...calls.flatMap((call, index) => [
      lines[index] ?? "",
      ...remarksOn(call).map((remark) => style.dim(`     ↳ ${printable(remark)}`)),
    ]),
  ];
}

const againstRecord = (totals: Totals): string =>
  disagreements(totals) ||
  (totals.ranDenied.asked > 0
    ? ranDenied(totals)
    : `No ${totals.ranDenied.unasked > 0 ? "request's " : ""}verdict goes against the recording.`);

/** The calls that ran, by what is known of a request, each kind under its heading. Those that are denied come first. */
function runsIn(replays: readonly Replay[]): [string, UnaskedCall[]][] {
  const all = replays.flatMap(({ unasked }) => unasked);
  all.sort((a, b) => Number(b.verdict === "deny") - Number(a.verdict === "deny"));
  const kinds = [
    ["with no request", all.filter(({ approval }) => !approval)],
    ["with no record of whether anyone was asked", all.filter(({ approval }) => approval)],
  ] as const;
  return kinds.flatMap(([how, calls]) =>
    calls.length > 0 ? [[`${count(calls.length, "call")} ran ${how}:`, calls]] : [],
  );
}

const runText = ({ category, kind, subject, title }: UnaskedCall, width?: number): string =>
  callText({ category: category ?? (kind === "execute" ? "bash" : kind), subject: subject ?? title }, width);

function runRow(call: UnaskedCall): Cell[] {
  const { verdict, rule, toolCallId, dependsOnMasked } = call;
  return [
    verdict ? verdictCell(verdict) : dimCell("-"),
    runText(call, 80),
    ...(rule ? ruleCells(rule) : [dimCell(verdict ? "no single rule" : "not judged"), ""]),
    dimCell(toolCallId + (dependsOnMasked ? `; ${MAY_DEPEND}` : "")),
  ];
}

/** In pieces, each of whole lines. */
export function* replayText(replays: readonly Replay[], totals: Totals): Generator<string> {
  for (const [index, replay] of replays.entries()) {
    const { file, calls } = replay;
    yield `${index > 0 ? "\n" : ""}${style.bold(printable(file))}${style.dim(`: ${count(calls.length, "request")}`)}\n`;
    if (calls.length === 0) yield `   ${whyNoRequests(replay)}\n`;
    for (let start = 0; start < calls.length; start += TABLE_ROWS)
      yield paragraphs(requestLines(calls.slice(start, start + TABLE_ROWS)));
  }
  const origin = (recording: string): Cell[] => (replays.length > 1 ? [dimCell(basename(recording))] : []);
  const refusals = replays.flatMap((replay) => replay.refusals);
  const refusalRows = refusals.map(({ recording, method, reason }) => [...origin(recording), method, reason]);
  const blocks = [
    totals.requests > 0
      ? [`${verdictCounts(totals.verdicts, paintVerdict)}. ${savings(totals)}`, againstRecord(totals)]
      : [],
    ...runsIn(replays).map(([heading, calls]) => [
      heading,
      ...table(
        calls.map((call) => [...runRow(call), ...origin(call.recording)]),
        "   ",
      ),
    ]),
    totals.ranDenied.unasked > 0 ? [style.bold(ranDenied(totals))] : [],
    refusals.length > 0 ? ["Requests to the editor that this policy refuses:", ...table(refusalRows, "   ")] : [],
  ];
  for (const lines of blocks) if (lines.length > 0) yield `\n${paragraphs(lines)}`;
}

export function* replayMarkdown(replays: readonly Replay[], totals: Totals): Generator<string> {
  const decisions = replays.flatMap(({ calls }) => calls.map(({ decision }) => decision));
  const rows = decisions
    .sort((a, b) => Number(isMarked(b)) - Number(isMarked(a)))
    .map((decision) => [
      [
        decision.change ? `**${decision.change}**` : [],
        decision.differs ? "**differs from the person**" : [],
        decision.dependsOnMasked ? MAY_DEPEND : [],
        decision.dependsOnDisk ? "depends on the disk" : [],
      ]
        .flat()
        .join("; "),
      answeredText(decision),
      decision.verdict,
      code(callText(decision)),
      ruleCode(decision.rule),
      code(basename(decision.recording)),
    ]);
  const runCells = (call: UnaskedCall): string[] => [
    (call.verdict === "deny" ? "**deny**" : (call.verdict ?? "")) + (call.dependsOnMasked ? `; ${MAY_DEPEND}` : ""),
    code(runText(call)),
    ruleCode(call.rule ?? null),
    code(basename(call.recording)),
  ];
  yield paragraphs(
    ["## acp-fx replay"],
    decisions.length > 0 ? [`${verdictCounts(totals.verdicts)}. ${savings(totals)} ${againstRecord(totals)}`] : [],
    totals.ranDenied.unasked > 0 ? [`**${ranDenied(totals)}**`] : [],
    markdownTable(["change", "answered", "verdict", "call", "rule", "recording"], rows),
    replays
      .filter(({ calls }) => calls.length === 0)
      .map((replay) => `- ${code(replay.file)} holds no request. ${whyNoRequests(replay)}`),
    ...runsIn(replays).flatMap(([heading, calls]) => [
      [heading],
      markdownTable(["verdict", "call", "rule", "recording"], calls.map(runCells)),
    ]),
  );
}

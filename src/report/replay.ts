import { basename } from "node:path";
import { count, printable } from "../base/text.ts";
import type { Replay, ReplayDecision } from "../replay/replay.ts";
import { type ReplayReport, whyNoRequests } from "../replay/summary.ts";
import { code, markdownTable, ruleCode } from "./markdown.ts";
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

const answeredText = ({ recorded, by }: ReplayDecision): string => (by === "person" ? recorded : `${recorded} (${by})`);

/** Without a rule, or where the rule's own action is not the verdict, only the reason says what decided. */
function deciderCells({ rule, reason }: ReplayDecision): Cell[] {
  if (!rule) return [dimCell(reason.includes("no rule matches") ? "no rule" : "see below"), ""];
  return [ruleText(rule), dimCell(`${basename(rule.file)}:${rule.line}`)];
}

function remarksOn(decision: ReplayDecision): string[] {
  const { change, reason, recordedVerdict, recorded, verdict, rule, dependsOnMasked, gateway } = decision;
  const isPlain = rule ? /(allowed by|denied by|asked about under) /.test(reason) : reason.includes("no rule matches");
  const prefix = change ? `${change}, ${recordedVerdict ?? recorded} → ${verdict}: ` : "";
  return [
    ...(change || !isPlain || (rule?.reason && verdict !== "allow") ? [prefix + reason] : []),
    ...(gateway && rule ? [`the gateway: ${gateway}`] : []),
    ...(dependsOnMasked
      ? [`this could depend on a masked value, through ${ruleText(dependsOnMasked)} on line ${dependsOnMasked.line}`]
      : []),
  ];
}

function requestLines({ calls }: Replay): string[] {
  const decisions = calls.map(({ decision }) => decision);
  const rows = decisions.map((decision): Cell[] => [
    { text: decision.change ? "!" : " ", paint: style.bold.red },
    answeredText(decision),
    verdictCell(decision.verdict),
    callText(decision, CALL_WIDTH),
    ...deciderCells(decision),
  ]);
  const [header = "", ...lines] = table([[" ", "answered", "verdict", "call", "rule"].map(dimCell), ...rows]);
  return [
    header,
    ...decisions.flatMap((decision, index) => [
      lines[index] ?? "",
      ...remarksOn(decision).map((remark) => style.dim(`     ↳ ${printable(remark)}`)),
    ]),
  ];
}

function savings({ decisions, prompts }: ReplayReport): string {
  const rejected = decisions.filter(
    ({ verdict, replayed }) => verdict === "ask" && replayed.by !== "person" && replayed.answer !== "allow_once",
  );
  if (rejected.length > 0) {
    const allowedThen = rejected.filter(({ recorded }) => recorded === "allowed").length;
    return `Unattended, the ${count(rejected.length, "call")} that it asks about would be rejected; ${allowedThen} of them ran then.`;
  }
  const then = prompts.recorded === decisions.length ? "" : ` (${prompts.recorded} when recorded)`;
  return `This policy saves ${decisions.length - prompts.replayed} of ${count(decisions.length, "prompt")}, and leaves ${prompts.replayed}${then}.`;
}

function disagreements({ decisions }: ReplayReport): string {
  const [loosened, tightened] = ["loosened", "tightened"].map(
    (kind) => decisions.filter(({ change }) => change === kind).length,
  );
  const inShadow = (recorded: string, verdict: string): number =>
    decisions.filter((one) => one.shadow && one.recorded === recorded && one.verdict === verdict).length;
  const [wouldStop, wouldPass] = [inShadow("allowed", "deny"), inShadow("rejected", "allow")];
  const sentences = [
    loosened || tightened ? `It disagrees with the recording: ${loosened} loosened, ${tightened} tightened.` : [],
    wouldStop ? `Enforced, it would have stopped ${count(wouldStop, "call")} that the person allowed in shadow.` : [],
    wouldPass ? `Enforced, it would have allowed ${count(wouldPass, "call")} that the person rejected in shadow.` : [],
  ];
  return sentences.flat().join(" ") || "No verdict goes against the recording.";
}

export function replayText(replays: readonly Replay[], report: ReplayReport): string {
  const { summary, decisions, unasked, refusals } = report;
  const sections = replays.map((replay) => [
    `${style.bold(printable(replay.file))}${style.dim(`: ${count(replay.calls.length, "request")}`)}`,
    ...(replay.calls.length > 0 ? requestLines(replay) : [`   ${whyNoRequests(replay)}`]),
  ]);
  const counts = Object.entries(summary).map(([verdict, amount]) => paintVerdict(verdict, `${amount} ${verdict}`));
  const origin = (recording: string): Cell[] => (replays.length > 1 ? [dimCell(basename(recording))] : []);
  const unaskedRows = unasked.map(({ recording, kind, title, subject, toolCallId, verdict, rule }) => [
    ...origin(recording),
    kind,
    callText({ category: "bash", subject: subject ?? title }, 80),
    dimCell(toolCallId),
    ...(verdict === "deny" ? [verdictCell(verdict), rule ? ruleText(rule) : ""] : []),
  ]);
  return paragraphs(
    ...sections,
    decisions.length > 0 ? [`${counts.join(", ")}. ${savings(report)}`, disagreements(report)] : [],
    unasked.length > 0
      ? [`${count(unasked.length, "call")} ran with no request, so no rule applied:`, ...table(unaskedRows, "   ")]
      : [],
    refusals.length > 0
      ? [
          "Requests to the editor that this policy refuses:",
          ...table(
            refusals.map(({ recording, method, reason }) => [...origin(recording), method, reason]),
            "   ",
          ),
        ]
      : [],
  );
}

export function replayMarkdown(replays: readonly Replay[], report: ReplayReport): string {
  const { summary, decisions, unasked } = report;
  const changedFirst = [...decisions].sort((a, b) => Number(Boolean(b.change)) - Number(Boolean(a.change)));
  const rows = changedFirst.map((decision) => [
    [decision.change ? `**${decision.change}**` : [], decision.dependsOnMasked ? "could depend on a masked value" : []]
      .flat()
      .join("; "),
    answeredText(decision),
    decision.verdict,
    code(callText(decision)),
    ruleCode(decision.rule),
    code(basename(decision.recording)),
  ]);
  return paragraphs(
    ["## acp-fx replay"],
    decisions.length > 0
      ? [
          `${summary.allow} allow, ${summary.ask} ask, ${summary.deny} deny. ${savings(report)} ${disagreements(report)}`,
        ]
      : [],
    markdownTable(["change", "answered", "verdict", "call", "rule", "recording"], rows),
    replays
      .filter(({ calls }) => calls.length === 0)
      .map((replay) => `- ${code(replay.file)} holds no request. ${whyNoRequests(replay)}`),
    unasked.length > 0 ? [`${count(unasked.length, "call")} ran with no request:`] : [],
    markdownTable(
      ["kind", "call", "recording"],
      unasked.map(({ kind, title, subject, recording }) => [
        code(kind),
        code(subject ?? title),
        code(basename(recording)),
      ]),
    ),
  );
}

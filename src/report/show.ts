// Nothing here depends on the file's name, the clock or the terminal's width, so it works as a git textconv.

import { count, printable, printableLines } from "../base/text.ts";
import type { CallItem, Item } from "../replay/conversation/items.ts";
import type { Conversation } from "../replay/conversation/read.ts";
import { diffsOf, paintChange } from "./edits.ts";
import {
  answerOf,
  concernsAbout,
  doubtAboutChanges,
  exchangeOf,
  opinionsOn,
  type Stance,
  statusOf,
  wasRejected,
} from "./session/account.ts";
import {
  costOf,
  findingsOf,
  type Highlight,
  originOf,
  policiesOf,
  type SessionLabel,
  sessionLabels,
  warningsOf,
} from "./session/overview.ts";
import { cutNote, passagesOf, readable, stepMark } from "./session/text.ts";
import { paintVerdict, style } from "./terminal.ts";

const MARGIN = " ".repeat(17);
const SHOWN_LINES = 6;
const LABELS = {
  user: style.bold.blue("person"),
  agent: style.bold("agent "),
  thought: style.dim("thinks"),
  plan: style.cyan("plan  "),
  note: style.dim("      "),
  call: style.magenta("call  "),
};

const clock = (t: number): string => style.dim(`${(t / 1000).toFixed(1)} s`.padStart(8));
const alarming = (text: string): string => style.bold.red(`! ${printable(text)}`);

function excerpt(lines: string[], full: boolean): string[] {
  return full || lines.length <= SHOWN_LINES + 1
    ? lines
    : [...lines.slice(0, SHOWN_LINES), `… ${count(lines.length - SHOWN_LINES, "more line")}`];
}

function proseLines(markdown: string): string[] {
  return passagesOf(markdown).flatMap(({ isCode, text }) =>
    text.split("\n").map((line) => (isCode ? style.cyan(`    ${line}`) : line)),
  );
}

function answerLine(call: CallItem): string {
  const answer = printable(answerOf(call));
  const status = printable(statusOf(call));
  if (wasRejected(call)) return `${style.bold.red(answer)}, ${status}`;
  return `${call.unasked || call.answer === "allow_always" ? style.yellow(answer) : answer}, ${status}`;
}

function opinionLine({ label, verdict, reason }: Stance): string {
  return `${[label && printable(label), verdict && paintVerdict(verdict)].filter(Boolean).join(", ")}: ${printable(reason)}`;
}

function changeLines(call: CallItem, full: boolean): string[] {
  const diffs = diffsOf(call);
  const doubt = doubtAboutChanges(call);
  const paint = doubt ? (line: string): string => style.dim(line) : paintChange;
  const lines = diffs.flatMap(({ path, lines }) => [
    ...(diffs.length > 1 ? [path] : []),
    ...excerpt(lines, full).map(paint),
  ]);
  return doubt && lines.length > 0 ? [style.yellow(`proposed, ${printable(doubt)}:`), ...lines] : lines;
}

function quoted(text: string, full: boolean, cut?: string): string[] {
  const clean = readable(text);
  if (clean === "") return [];
  const lines = excerpt(clean.split("\n"), full).map((line) => style.dim(`│ ${line}`.trimEnd()));
  return cut ? [...lines, style.yellow(cut)] : lines;
}

const labelled = (label: string, lines: string[]): string[] => (lines.length > 0 ? [`${label}:`, ...lines] : []);

function outputLines(call: CallItem, full: boolean): string[] {
  // All that a rejected call has is the agent's word for the rejection.
  if (wasRejected(call) && call.denial?.by !== "agent" && !full) return [];
  const output = quoted(call.output, full, cutNote(call));
  const showsRaw = full || (output.length === 0 && call.edits.length === 0);
  const raw = showsRaw ? quoted(call.rawOutput ?? "", full, cutNote({ omitted: call.rawOmitted })) : [];
  return [...output, ...labelled("Raw output", raw)];
}

/** A command's later lines are marked, so that none can pass for a line of ours. */
function titleLines({ title, detail }: CallItem): string[] {
  const [first = "", ...rest] = printableLines(title).split("\n");
  return [
    style.bold(first) + (detail ? style.dim(`  (${printable(detail)})`) : ""),
    ...rest.map((line) => `${style.dim(">")} ${style.bold(line)}`),
  ];
}

function callLines(call: CallItem, judged: boolean, full: boolean): string[] {
  return [
    ...titleLines(call),
    answerLine(call),
    ...opinionsOn(call, judged).map(opinionLine),
    ...concernsAbout(call, judged).map(({ text }) => alarming(text)),
    ...proseLines(call.plan ?? "").map((line) => `${style.dim("│")} ${line}`),
    ...(full || call.detail ? labelled("Arguments", quoted(call.arguments ?? "", full)) : []),
    ...changeLines(call, full),
    ...outputLines(call, full),
    ...(full ? exchangeOf(call).flatMap(({ label, text }) => labelled(label, quoted(text, full))) : []),
  ];
}

function itemLines(item: Item, judged: boolean, full: boolean): string[] {
  if (item.type === "call") return callLines(item, judged, full);
  if (item.type === "note") return [item.notice ? alarming(item.text) : printable(item.text.trim())];
  const steps = item.type === "plan" ? item.steps : [];
  return [...steps.map(({ text, status }) => `${stepMark(status)} ${printable(text)}`), ...proseLines(item.text)];
}

function findingLines({ tag, headline, isRoutine, amount, examples }: Highlight): string[] {
  if (isRoutine) return [style.yellow(`${headline}.`)];
  const others = amount - examples.length;
  return [
    tag === "denied" || tag === "blocked" ? style.red(`${headline}.`) : alarming(`${headline}.`),
    ...examples.map(
      ({ t, text, remark }) => `${clock(t)}  ${[text, remark && style.dim(remark)].filter(Boolean).join("  ← ")}`,
    ),
    ...(others > 0 ? [style.dim(`          and ${count(others, "more", "more")}`)] : []),
  ];
}

function openingLines(shown: Conversation): string[] {
  const { header, agent, sessions } = shown;
  const facts = {
    agent,
    command: header.command.join(" "),
    workspace: header.cwd,
    started: header.startedAt,
    cost: costOf(sessions),
    ...policiesOf(shown),
  };
  const overview = [...warningsOf(shown).map(alarming), ...findingsOf(shown).flatMap(findingLines)];
  return [
    ...Object.entries(facts).flatMap(([name, value]) => (value ? [printable(`${name}: ${value}`)] : [])),
    ...(overview.length > 0 ? ["", ...overview] : []),
  ];
}

export function* showLines(shown: Conversation, full: boolean): Generator<string> {
  yield* openingLines(shown);
  const labels = sessionLabels(shown.sessions);
  let current: SessionLabel | undefined;
  for (const [index, item] of shown.items.entries()) {
    const label = labels.get(item.sessionId) === current ? undefined : labels.get(item.sessionId);
    if (index === 0 || item.type === "user" || label) yield "";
    if (label) {
      current = label;
      yield style.bold(printable(`── ${label.name}: ${label.facts.join(", ")}`));
    }
    const [first = "", ...rest] = itemLines(item, shown.judged, full);
    const origin = printable(originOf(item));
    yield `${clock(item.t)} ${LABELS[item.type]}  ${origin && style.cyan(`[${origin}] `)}${first}`;
    for (const line of rest) yield (MARGIN + line).trimEnd();
  }
}

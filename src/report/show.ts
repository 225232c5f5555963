// Nothing here depends on the file's name, the clock or the terminal's width, so it works as a git textconv.

import { decodeText } from "../base/bytes.ts";
import { count, printable, printableLines } from "../base/text.ts";
import type { Header, SessionRecord } from "../recording/records.ts";
import type { CallItem, Item } from "../replay/conversation.ts";
import { diffLinesOf } from "./edits.ts";
import { callText, duration, paintVerdict, paragraphs, style } from "./terminal.ts";

export interface Shown {
  header: Header;
  agent: string;
  items: Item[];
  /** Whether the calls' verdicts come from a policy. */
  judged: boolean;
}

const MARGIN = " ".repeat(17);
const SHOWN_LINES = 6;
const LABELS = {
  user: style.bold.blue("person"),
  agent: style.bold("agent "),
  thought: style.dim("thinks"),
  note: style.dim("      "),
  call: style.magenta("call  "),
};

const clock = (t: number): string => style.dim(`${(t / 1000).toFixed(1)} s`.padStart(8));

function excerpt(lines: string[], full: boolean): string[] {
  return full || lines.length <= SHOWN_LINES + 1
    ? lines
    : [...lines.slice(0, SHOWN_LINES), `… ${count(lines.length - SHOWN_LINES, "more line")}`];
}

export function answerOf({ decision, unasked, waitedMs }: CallItem): string {
  if (!decision) return unasked ? "ran with no request" : "no request";
  if (decision.recorded === "unanswered") return "never answered";
  return `${decision.recorded} by ${decision.by}${waitedMs === undefined ? "" : ` after ${duration(waitedMs)}`}`;
}

export const statusOf = ({ status, t, endedAt }: CallItem): string =>
  printable(status.replace("_", " ")) + (endedAt === undefined ? "" : ` in ${duration(endedAt - t)}`);

function callLines(call: CallItem, judged: boolean, full: boolean): string[] {
  const { decision, unasked, output, edits } = call;
  const paintDiff = (line: string): string =>
    line.startsWith("+") ? style.green(line) : line.startsWith("-") ? style.red(line) : style.dim(line);
  const outputLines =
    decision?.recorded === "rejected" || output.trim() === "" ? [] : printableLines(output.trim()).split("\n");
  return [
    style.bold(callText(call)),
    `${unasked ? style.yellow(answerOf(call)) : answerOf(call)}, ${statusOf(call)}`,
    ...(judged && decision
      ? [
          `${decision.change ? style.bold.red(`! ${decision.change}: `) : ""}${paintVerdict(decision.verdict)}: ${printable(decision.reason)}`,
        ]
      : []),
    ...edits.flatMap((edit) => [
      ...(edits.length > 1 ? [printable(edit.path)] : []),
      ...excerpt(diffLinesOf(edit).map(printableLines), full).map(paintDiff),
    ]),
    ...excerpt(outputLines, full).map((line) => style.dim(`│ ${line}`.trimEnd())),
  ];
}

export function showText({ header, agent, items, judged }: Shown, full: boolean): string {
  const hasSeveralSessions = new Set(items.map(({ sessionId }) => sessionId).filter(Boolean)).size > 1;
  const lines = items.flatMap((item, index) => {
    const [first = "", ...rest] =
      item.type === "call" ? callLines(item, judged, full) : printableLines(item.text.trim()).split("\n");
    const switches = hasSeveralSessions && item.sessionId !== "" && item.sessionId !== items[index - 1]?.sessionId;
    return [
      ...(item.type === "user" && index > 0 ? [""] : []),
      ...(switches ? [style.dim(`${MARGIN}session ${printable(item.sessionId)}`)] : []),
      `${clock(item.t)} ${LABELS[item.type]}  ${first}`,
      ...rest.map((line) => (MARGIN + line).trimEnd()),
    ];
  });
  const facts = [
    `agent: ${agent}`,
    header.command.length > 0 ? `command: ${header.command.join(" ")}` : [],
    `workspace: ${header.cwd}`,
    header.startedAt ? `started: ${header.startedAt}` : [],
  ];
  return paragraphs(facts.flat().map(printable), lines);
}

export function directionOf(record: SessionRecord): string {
  if (record.type === "frame") return record.held ? `${record.from} (held)` : record.from;
  return record.type === "sent" ? `proxy → ${record.to}` : record.type;
}

export function contentOf(record: SessionRecord): string {
  const { type: _type, t: _t, ...fields } = record;
  return "raw" in record ? decodeText(record.raw) : JSON.stringify(fields);
}

export function frameLine(record: SessionRecord): string {
  return `${style.dim(`${record.t}`.padStart(8))} ${directionOf(record).padEnd(14)} ${printable(contentOf(record))}\n`;
}

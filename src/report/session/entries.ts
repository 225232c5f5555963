// A conversation's items as the page draws them. Every word that the page shows, and so searches, is chosen here.

import { win32 } from "node:path";
import { count, printable, printableLines } from "../../base/text.ts";
import type { CallItem, Item } from "../../replay/conversation/items.ts";
import { diffsOf, type FileDiff } from "../edits.ts";
import {
  answerOf,
  concernsAbout,
  doubtAboutChanges,
  exchangeOf,
  opinionsOn,
  statusOf,
  wasRejected,
} from "./account.ts";
import { originOf, tagsOf } from "./overview.ts";
import { cutNote, passagesOf, readable } from "./text.ts";

/** A `place` is where a rule is written. It is not searched, since nearly every call would match. */
type Span = string | { kind: "block" | "code" | "strong" | "place"; text: string; title?: string };

/** Something that folds away. */
interface Block {
  kind: "diff" | "proposed-diff" | "output";
  label: string;
  /** Its size, or what became of it. */
  remark: string;
  text: string;
  cut?: string;
  isOpen?: boolean;
}

const SPEAKERS = { user: "Person", agent: "Agent", thought: "Agent, thinking", plan: "Plan", note: undefined };
const OPEN_OUTPUT_LINES = 4;
const OPEN_DIFF_LINES = 24;
const LONGEST_DIFF_LINES = 5000;
const INLINE_MARKUP = /`([^`\n]+)`|\*\*([^\s*`][^*`\n]*)\*\*|^#{1,6} (.+)$/gm;
const RULE_MARKUP = /^`([^`]+)`(?=: )|(?<=") \(([^"]{1,1000}?:\d+)\)/g;

/** The text, with a span in place of each match. */
function spansOf(text: string, pattern: RegExp, toSpan: (match: RegExpExecArray) => Span): Span[] {
  const spans: Span[] = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    spans.push(text.slice(end, match.index), toSpan(match));
    end = match.index + match[0].length;
  }
  return [...spans, text.slice(end)].filter(Boolean);
}

function proseOf(markdown: string): Span[] {
  return passagesOf(markdown).flatMap(({ isCode, text }) => {
    if (isCode) return [{ kind: "block", text }];
    return spansOf(text, INLINE_MARKUP, ([, code, bold, heading = ""]) =>
      code ? { kind: "code", text: code } : { kind: "strong", text: bold ?? heading },
    );
  });
}

/** A reason may begin with the part of the call that it is about, and gives each rule's place in brackets. */
const reasonOf = (reason: string): Span[] =>
  spansOf(printable(reason), RULE_MARKUP, ([, part, place = ""]) =>
    part ? { kind: "code", text: part } : { kind: "place", text: win32.basename(place), title: place },
  );

function diffBlock({ path, lines }: FileDiff, doubt: string | undefined): Block {
  const starting = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  const others = lines.length - LONGEST_DIFF_LINES;
  return {
    kind: doubt ? "proposed-diff" : "diff",
    label: path,
    remark: doubt ? `proposed, ${printable(doubt)}` : `+${starting("+")} −${starting("-")}`,
    text: lines.slice(0, LONGEST_DIFF_LINES).join("\n"),
    cut: others > 0 ? `cut here: \`acp-fx show --full\` has the other ${count(others, "line")}` : undefined,
    isOpen: lines.length <= OPEN_DIFF_LINES,
  };
}

function outputBlocks(label: string, output: string | undefined, mayOpen: boolean, cut?: string): Block[] {
  const text = readable(output ?? "");
  if (text === "") return [];
  const lines = text.split("\n").length;
  const remark = count(lines, "line") + (cut ? ", cut short" : "");
  const isShort = lines <= OPEN_OUTPUT_LINES && text.length <= 500;
  return [{ kind: "output", label, remark, text, cut, isOpen: (mayOpen && isShort) || undefined }];
}

function callEntry(call: CallItem, judged: boolean): object {
  const doubt = doubtAboutChanges(call);
  return {
    text: [printableLines(call.title)],
    detail: call.detail && printable(call.detail),
    concerns: concernsAbout(call, judged),
    answer: printable(answerOf(call)),
    isAlways: call.answer?.endsWith("_always") || undefined,
    status: printable(statusOf(call)),
    hasFailed: (!wasRejected(call) && (call.status === "failed" || Boolean(call.exitCode))) || undefined,
    opinions: opinionsOn(call, judged).map(({ label, verdict, reason }) => ({
      label: label && printable(label),
      verdict,
      reason: reasonOf(reason),
    })),
    plan: call.plan === undefined ? undefined : proseOf(call.plan),
    blocks: [
      ...outputBlocks("Arguments", call.arguments, false),
      ...diffsOf(call).map((diff) => diffBlock(diff, doubt)),
      ...outputBlocks("Output", call.output, !wasRejected(call) || call.denial?.by === "agent", cutNote(call)),
      ...outputBlocks("Raw output", call.rawOutput, false, cutNote({ omitted: call.rawOmitted })),
      ...exchangeOf(call).flatMap(({ label, text }) => outputBlocks(label, text, false)),
    ],
  };
}

/** `session` counts from 0. */
export function entryOf(item: Item, judged: boolean, session: number | undefined): object {
  const common = {
    type: item.type,
    t: item.t,
    session,
    records: item.records,
    tags: tagsOf(item, judged),
    origin: printable(originOf(item)) || undefined,
  };
  if (item.type === "call") return { ...common, ...callEntry(item, judged) };
  if (item.type === "note") return { ...common, text: [printable(item.text.trim())] };
  const steps = item.type === "plan" ? item.steps : undefined;
  return {
    ...common,
    who: SPEAKERS[item.type],
    text: proseOf(item.text),
    steps: steps?.map(({ text, status }) => ({ text: printable(text), status: printable(status.replace("_", " ")) })),
  };
}

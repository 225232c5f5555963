// What a reader should know before the conversation: what is missing from it, and which calls need a look.

import { count, printable, shorten } from "../../base/text.ts";
import type { Problem } from "../../recording/reader.ts";
import type { CallItem, Item } from "../../replay/conversation/items.ts";
import type { Conversation } from "../../replay/conversation/read.ts";
import type { Thread } from "../../replay/conversation/sessions.ts";
import {
  type Concern,
  concernsAbout,
  deciderOf,
  groundsOf,
  wasLeftToAgent,
  wasRejected,
  withoutPrefix,
} from "./account.ts";

export type Tag =
  | Concern["kind"]
  | "alarm"
  | "blocked"
  | "denied"
  | "stopped"
  | "history"
  | "reviewed"
  | "passed"
  | "unasked"
  | "unrecorded";

export interface Highlight {
  tag: Tag;
  /** A word or two, for a filter. */
  name: string;
  headline: string;
  /** It is worth a count, but its calls are not worth a look each. */
  isRoutine?: boolean;
  amount: number;
  /** The first few of its items, each with its place in the conversation. */
  examples: { index: number; t: number; text: string; remark: string }[];
}

export interface SessionLabel {
  index: number;
  name: string;
  facts: string[];
}

interface HighlightKind extends Pick<Highlight, "tag" | "name" | "isRoutine"> {
  headline(items: Item[]): string;
}

const EXAMPLES = 5;
const EXAMPLE_LENGTH = 100;
const RULE_FOLDER = /(?<=") \([^"]{0,1000}[\\/](?=[^"\\/]{1,255}:\d+\))/g;

/** "2 by policy, 1 by person", or the name alone if there is only one. */
function tally(items: Item[], nameOf: (item: Item) => string): string {
  const amounts = new Map<string, number>();
  for (const name of items.map(nameOf)) amounts.set(name, (amounts.get(name) ?? 0) + 1);
  return Array.from(amounts, ([name, amount]) => (amounts.size > 1 ? count(amount, name, name) : name)).join(", ");
}

const calls = (items: Item[]): string => count(items.length, "call");
const changeOf = (item: Item): string => (item.type === "call" && item.decision?.change) || "";
const byWhom = (item: Item): string => `by ${item.type === "call" && deciderOf(item)}`;

/** The gravest first. */
const KINDS: HighlightKind[] = [
  { tag: "ran-anyway", name: "Ran anyway", headline: (items) => `${calls(items)} ran in spite of a refusal` },
  {
    tag: "ran-denied",
    name: "Against policy",
    headline: (items) => `This policy would have denied ${calls(items)} that ran`,
  },
  { tag: "alarm", name: "Alarms", headline: (items) => `acp-fx raised ${count(items.length, "alarm")} at the time` },
  {
    tag: "disagreement",
    name: "Disagreements",
    headline: (items) => `This policy disagrees with the recording on ${calls(items)} (${tally(items, changeOf)})`,
  },
  {
    tag: "shadow",
    name: "Shadow differences",
    headline: (items) => `In shadow, the policy and the person differ on ${calls(items)}`,
  },
  {
    tag: "denied",
    name: "Denied",
    headline: (items) => `${count(items.length, "call was", "calls were")} denied (${tally(items, byWhom)})`,
  },
  {
    tag: "would-deny",
    name: "Policy denies",
    headline: (items) => `The policy denies ${calls(items)} that nobody rejected`,
  },
  {
    tag: "blocked",
    name: "Blocked",
    headline: (items) => `acp-fx blocked ${count(items.length, "action")} at the time`,
  },
  {
    tag: "stopped",
    name: "Stopped early",
    isRoutine: true,
    headline: (items) => `${calls(items)} failed with no request, or got no answer`,
  },
  {
    tag: "history",
    name: "History",
    isRoutine: true,
    headline: (items) => `${count(items.length, "call is", "calls are")} from before this recording, and not judged`,
  },
  {
    tag: "passed",
    name: "Left to the agent",
    isRoutine: true,
    headline: (items) => `acp-fx left ${calls(items)} to the agent`,
  },
  {
    tag: "reviewed",
    name: "By reviewer",
    isRoutine: true,
    headline: (items) => `The reviewing model allowed ${calls(items)}`,
  },
  {
    tag: "unrecorded",
    name: "Approval unknown",
    isRoutine: true,
    headline: (items) => `${calls(items)} ran, and the transcript does not say whether anyone was asked`,
  },
  { tag: "unasked", name: "Unasked", isRoutine: true, headline: (items) => `${calls(items)} ran with no request` },
];

/** Any of these may be a denial, in words that acp-fx does not know. */
const stoppedEarly = ({ decision, unasked, reviews, status }: CallItem): boolean =>
  decision ? decision.recorded !== "allowed" : !unasked && !reviews && status === "failed";

export function tagsOf(item: Item, judged: boolean): Tag[] {
  if (item.type !== "call") return item.type === "note" && item.notice ? [item.notice] : [];
  const tags: Tag[] = concernsAbout(item, judged).map(({ kind }) => kind);
  if (wasRejected(item)) tags.push("denied");
  else if (item.isHistory) tags.push("history");
  else if (tags.length === 0 && stoppedEarly(item)) tags.push("stopped");
  if (wasLeftToAgent(item)) tags.push("passed");
  if (item.decision?.by === "reviewer") tags.push("reviewed");
  if (item.unasked) tags.push(item.approval === "unknown" ? "unrecorded" : "unasked");
  return tags;
}

/** The rule comes at the end of a reason, so it is the middle that gives way. */
function brief(reason: string): string {
  const text = reason.replace(RULE_FOLDER, " (");
  return text.length > 3 * EXAMPLE_LENGTH ? `${shorten(text, EXAMPLE_LENGTH)}${text.slice(-2 * EXAMPLE_LENGTH)}` : text;
}

function exampleOf(item: Item, index: number, tag: Tag, judged: boolean): Highlight["examples"][number] {
  const [text, remark] =
    item.type === "call" ? [item.title, groundsOf(item, tag, judged)] : ["", withoutPrefix(item.text)];
  return { index, t: item.t, text: printable(shorten(text, EXAMPLE_LENGTH)), remark: printable(brief(remark)) };
}

export function findingsOf({ items, judged }: Conversation): Highlight[] {
  const findings = KINDS.map((kind) => ({ kind, found: [] as Item[], examples: [] as Highlight["examples"] }));
  for (const [index, item] of items.entries()) {
    const tags = tagsOf(item, judged);
    for (const { kind, found, examples } of findings) {
      if (!tags.includes(kind.tag)) continue;
      found.push(item);
      if (!kind.isRoutine && examples.length < EXAMPLES) examples.push(exampleOf(item, index, kind.tag, judged));
    }
  }
  return findings
    .filter(({ found }) => found.length > 0)
    .map(({ kind, found, examples }) => ({ ...kind, headline: kind.headline(found), amount: found.length, examples }));
}

const LOSSES: Partial<Record<Problem["kind"], string>> = {
  cut: "This recording is cut short: it ends in the middle of a record, as after a kill.",
  damage: "This recording is damaged: some of its records could not be read, and are missing here.",
  gap: "This recording has a gap: records were lost when a write failed.",
};

/** What the conversation leaves out. None of it is escaped yet. */
export function warningsOf({ header, problems, sessions, refusals }: Conversation): string[] {
  const warnings = new Set(problems.map(({ kind, message }) => LOSSES[kind] ?? message));
  if (!problems.some(({ kind }) => kind === "cut") && sessions.some(({ isUnfinished }) => isUnfinished))
    warnings.add("This recording ends in the middle of a turn.");
  if (header.reportedUnasked)
    warnings.add("This log is from the editor's side of acp-fx, so it lacks the requests that acp-fx answered itself.");
  const [refusal] = refusals;
  if (refusal) {
    const requests = count(refusals.length, "request");
    warnings.add(`This policy refuses ${requests} to the editor, such as ${refusal.method} ${refusal.subject}.`);
  }
  return [...warnings];
}

/** Nothing, if the agent reports none. */
export function costOf(sessions: readonly Thread[]): string {
  const totals = new Map<string, number>();
  for (const { cost } of sessions) if (cost) totals.set(cost.currency, (totals.get(cost.currency) ?? 0) + cost.amount);
  const digits = (amount: number): number => (amount > 0 && amount < 1 ? 4 : 2);
  return Array.from(totals, ([currency, amount]) => `${amount.toFixed(digits(amount))} ${currency}`).join(" + ");
}

/** Whose verdicts are shown: the policy that was given now, and that of the time. */
export function policiesOf({ policyFiles, items }: Conversation): Record<string, string> {
  const governed = items.flatMap((item) => (item.type === "call" && item.governed?.verdict ? [item.governed] : []));
  const files = [...new Set(governed.flatMap(({ rule }) => rule?.file || []))];
  const then = files.join(", ") || (governed.length > 0 ? "not named in the recording" : "");
  return {
    policy: policyFiles.join(", ") || (then ? "" : "none given (add --policy FILE)"),
    "policy at the time": then,
  };
}

/** Each session's label, by its id and those of its subagents. A lone session needs none. */
export function sessionLabels(sessions: readonly Thread[]): Map<string, SessionLabel> {
  const roots = sessions.filter(({ parentId }) => parentId === undefined);
  const labels = new Map<string, SessionLabel>();
  if (roots.length < 2) return labels;
  for (const [index, session] of roots.entries()) {
    const facts = [session.id, session.workspace ?? "", costOf([session])].filter(Boolean);
    labels.set(session.id, { index, name: `session ${index + 1} of ${roots.length}`, facts });
  }
  for (const { id, parentId = "" } of sessions) {
    const label = labels.get(parentId);
    if (label) labels.set(id, label);
  }
  return labels;
}

/** Where an item comes from, unless that is the session's own agent, here and now. */
export function originOf({ isHistory, subagent }: Item): string {
  const who = subagent === undefined ? "" : `subagent${subagent && `: ${subagent}`}`;
  return [isHistory && "history", who].filter(Boolean).join(", ");
}

// A session as the conversation that a person saw.

import { isFinal } from "../acp/tracker.ts";
import { readCall } from "../agents/dialects.ts";
import { asArray, asObject, asString, lookUp } from "../base/json.ts";
import { describeCall, hasArguments, type ToolCall } from "../model/call.ts";
import { CATEGORY_OF_KIND } from "../model/categories.ts";
import type { Content, Moment, SessionEvent } from "../model/event.ts";
import type { Replay, ReplayDecision } from "./replay.ts";

interface ItemBase {
  t: number;
  sessionId: string;
  /** The numbers of its records. */
  records: number[];
}

export interface TextItem extends ItemBase {
  type: "user" | "agent" | "thought" | "note";
  text: string;
}

export interface Edit {
  path: string;
  oldText: string;
  newText: string;
}

export interface CallItem extends ItemBase {
  type: "call";
  toolCallId: string;
  category: string;
  subject: string;
  status: string;
  endedAt?: number;
  /** How long the answer took. */
  waitedMs?: number;
  decision?: ReplayDecision;
  unasked?: boolean;
  output: string;
  edits: Edit[];
}

export type Item = TextItem | CallItem;

const LONGEST_OUTPUT = 64 * 1024;

type CallEvent = Extract<SessionEvent, { type: "proposed" | "updated" | "asked" }>;

const textOf = (content: Content): string => ("text" in content ? content.text : `[${content.attachment}]`);

function editsOf({ content, rawInput, kind }: ToolCall): Edit[] {
  const input = asObject(rawInput);
  const diffs = asArray(content)
    .map(asObject)
    .filter(({ type }) => type === "diff");
  const fromInput = {
    path: input.path ?? input.file_path ?? input.filePath,
    oldText: input.old_string,
    newText: input.new_string ?? input.content,
  };
  return (diffs.length > 0 ? diffs : kind === "edit" ? [fromInput] : []).flatMap(({ path, oldText, newText }) =>
    typeof path === "string" && typeof newText === "string"
      ? [{ path, oldText: asString(oldText) ?? "", newText }]
      : [],
  );
}

function addOutput(item: CallItem, shown: string, isLast: boolean): void {
  const isShortenedCopy = isLast && shown.length < item.output.length;
  if (shown === "" || isShortenedCopy || item.output.length >= LONGEST_OUTPUT) return;
  item.output = (isLast || shown.startsWith(item.output) ? shown : item.output + shown).slice(0, LONGEST_OUTPUT);
}

function newCallItem({ t, sessionId, toolCallId }: CallEvent): CallItem {
  const blank = { category: "", subject: "", status: "pending", output: "", edits: [], records: [] };
  return { type: "call", t, sessionId, toolCallId, ...blank };
}

/** `replay` must come from the same records as the events, since it is joined to them by their numbers. */
export function buildConversation(events: Iterable<SessionEvent>, replay: Replay): Item[] {
  const items: Item[] = [];
  const calls = new Map<string, { item: CallItem; fields: ToolCall }>();
  const asking = new Map<string, { item: CallItem; t: number }>();
  const decisions = new Map<number, ReplayDecision[]>();
  for (const { at, decision } of replay.calls) decisions.set(at, [...(decisions.get(at) ?? []), decision]);
  const unasked = new Map(replay.unasked.map((call) => [call.at, call]));

  function say(type: TextItem["type"], { sessionId, at, t }: Moment & { sessionId: string }, text: string): void {
    items.push({ type, t, sessionId, text, records: [at] });
  }

  function continueText(event: Extract<SessionEvent, { type: "text" }>): void {
    const last = items.at(-1);
    if (last?.type === event.speaker && last.sessionId === event.sessionId) {
      last.text += textOf(event.content);
      last.records.push(event.at);
    } else say(event.speaker, event, textOf(event.content));
  }

  function followCall(event: CallEvent): CallItem {
    const key = `${event.sessionId}\n${event.toolCallId}`;
    let call = calls.get(key);
    const isOver = isFinal(call?.item.status);
    const restarts = event.type === "asked" ? isOver || call?.item.decision : event.type === "proposed" && isOver;
    if (!call || restarts) {
      call = { fields: {}, item: newCallItem(event) };
      calls.set(key, call);
      items.push(call.item);
    }
    const { item } = call;
    item.records.push(event.at);
    if (event.type !== "asked") {
      item.status = event.status ?? item.status;
      if (item.status !== "pending") addOutput(item, event.output, isFinal(event.status));
    }
    if (isFinal(item.status)) item.endedAt ??= event.t;
    call.fields = { ...call.fields, ...event.fields };
    if (item.edits.length === 0) item.edits = editsOf(call.fields);
    const skipped = unasked.get(event.at);
    const { kind = "other", title = "" } = call.fields;
    const labels = { category: lookUp(CATEGORY_OF_KIND, kind) ?? kind, subject: title };
    if (!item.decision && !item.unasked)
      Object.assign(item, hasArguments(call.fields) ? describeCall(readCall(replay.dialect, call.fields)) : labels);
    if (skipped) Object.assign(item, { unasked: true, subject: skipped.subject ?? item.subject });
    return item;
  }

  function noteRequest(event: Extract<SessionEvent, { type: "asked" }>): void {
    const item = followCall(event);
    const decision = decisions.get(event.at)?.shift();
    if (decision)
      Object.assign(item, { decision, category: decision.category, subject: decision.subject, unasked: false });
    asking.set(event.requestId, { item, t: event.t });
  }

  function noteAnswer(requestId: string, { at, t }: Moment): void {
    const request = asking.get(requestId);
    asking.delete(requestId);
    if (request) Object.assign(request.item, { waitedMs: t - request.t }).records.push(at);
  }

  for (const event of events) {
    if (event.type === "prompt") say("user", event, event.content.map(textOf).join("\n"));
    else if (event.type === "text") continueText(event);
    else if (event.type === "proposed" || event.type === "updated") followCall(event);
    else if (event.type === "asked") noteRequest(event);
    else if (event.type === "answered" && event.by === "person") noteAnswer(event.requestId, event);
    else if (event.type === "decided") noteAnswer(event.record.requestId, event);
    else if (event.type === "mode") say("note", event, `the agent is in mode ${event.mode}`);
    else if (event.type === "note") say("note", event, event.text);
  }
  return items;
}

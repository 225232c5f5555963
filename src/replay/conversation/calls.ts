// Follows each call from its first mention to its end, and joins it to what a replay made of it.

import { isFinal } from "../../acp/tracker.ts";
import { readCall } from "../../agents/registry.ts";
import { groupBy } from "../../base/group.ts";
import { asArray, asObject, asString, lookUp } from "../../base/json.ts";
import { callFromSubject } from "../../calls/written.ts";
import { PREFIXES } from "../../decision/prefixes.ts";
import { describeCall, hasArguments, type ToolCall } from "../../model/call.ts";
import { CATEGORY_OF_KIND } from "../../model/categories.ts";
import { type DecisionRecord, outcomeOf } from "../../model/decision.ts";
import type { Moment, SessionEvent, SubagentMark } from "../../model/event.ts";
import type { Replay } from "../results.ts";
import { editsOf, patchOf } from "./changes.ts";
import type { CallItem } from "./items.ts";
import { blankCall } from "./items.ts";
import { addResult } from "./output.ts";
import type { Threads } from "./sessions.ts";
import { headingOf, taskOf } from "./title.ts";

type EventOf<Type> = Extract<SessionEvent, { type: Type }>;
type Report = EventOf<"proposed" | "updated">;

interface Followed {
  item: CallItem;
  fields: ToolCall;
  /** It wants the person's answer, so any answer completes it. */
  isQuestion?: boolean;
  /** What the subagent that it starts is to do. */
  task?: string;
  /** The agent has ended it, so its id may come again for another call. */
  isOver?: boolean;
}

export interface CallFollower {
  /** What to call the subagent that this call started. */
  subagentOf(sessionId: string, mark: SubagentMark | undefined): string | undefined;
  onReport(event: Report): void;
  onPrinted(event: EventOf<"printed">): void;
  onRead(event: EventOf<"read">): void;
  onAsked(event: EventOf<"asked">): void;
  onAnswered(event: EventOf<"answered">): void;
  onDecided(event: EventOf<"decided">): void;
}

interface Needs {
  replay: Replay;
  sessions: Pick<Threads, "placeOf" | "rootOf">;
  add(item: CallItem): void;
}

const keyOf = (sessionId: string, id: string): string => `${sessionId}\n${id}`;

function governanceOf(record: DecisionRecord): CallItem["governed"] {
  const { verdict, gateway, reason, rule, shadow, review, leftToAgent, by } = record;
  const hadSay = verdict || gateway || by !== "person";
  return hadSay ? { verdict, gateway, reason, rule, shadow, review, leftToAgent } : undefined;
}

/** An installed hook, or a proxy in front of this log, leaves only what it told the agent. */
function ourDenialIn({ status, output, exitCode }: CallItem): CallItem["denial"] {
  if (status !== "failed" || exitCode) return undefined;
  const [line = ""] = output.split("\n", 1);
  const start = Math.max(line.indexOf(PREFIXES.denied), line.indexOf(PREFIXES.blocked));
  return start < 0 ? undefined : { by: "policy", reason: line.slice(start) };
}

/** An answer that stopped the call says all that there is to say. */
function noteDenial(item: CallItem, denial: CallItem["denial"]): void {
  if (denial && (!item.decision || item.decision.recorded === "allowed"))
    Object.assign(item, { denial, unasked: undefined, approval: undefined, hindsight: undefined });
}

/** A refused call fails too, but it prints nothing on the way, and has no exit code of its own. */
function ranAnyway({ item, isQuestion }: Followed, event: Report): boolean {
  const { decision, status, exitCode = 0, waitedMs } = item;
  const wasRefused = decision?.recorded === "rejected" || decision?.recorded === "cancelled";
  if (!wasRefused || isQuestion || event.ranNothing) return false;
  const isPrinting =
    waitedMs !== undefined && event.type === "updated" && status === "in_progress" && event.output !== "";
  return item.ranAnyway === true || isPrinting || status === "completed" || exitCode > 0;
}

export function createCallFollower({ replay, sessions: { placeOf, rootOf }, add }: Needs): CallFollower {
  const calls = new Map<string, Followed>();
  /** A hook gives a subagent's call the session of its parent. */
  const inFamily = new Map<string, Followed>();
  const subagentOf: CallFollower["subagentOf"] = (sessionId, mark) =>
    mark && (calls.get(keyOf(sessionId, mark))?.task ?? "");
  const terminals = new Map<string, CallItem>();
  const requests = new Map<string, { item: CallItem; t: number }>();
  const unasked = new Map(replay.unasked.map((call) => [call.at, call]));
  /** A transcript's `read` event comes without the arguments of the call before it. */
  let latestInput: unknown;
  // One frame can hold several requests.
  const replayed = groupBy(replay.calls, ({ at }) => at);

  function begin(sessionId: string, toolCallId: string, t: number, fields: ToolCall = {}): Followed {
    const followed: Followed = { item: blankCall(sessionId, toolCallId, t), fields };
    calls.set(keyOf(sessionId, toolCallId), followed);
    inFamily.set(keyOf(rootOf(sessionId), toolCallId), followed);
    add(followed.item);
    return followed;
  }

  /** What was judged, or was seen to run, keeps that description: a result may replace the title. */
  function describe(followed: Followed, event: Report | EventOf<"asked">): void {
    const { item, fields: earlier } = followed;
    const fields = { ...earlier, ...event.fields };
    followed.fields = fields;
    latestInput = fields.rawInput;
    const hookCall = event.type === "asked" ? event.hookCall : undefined;
    const call = hookCall ?? readCall(replay.dialect, fields, earlier);
    const place = placeOf(item.sessionId);
    if (item.edits.length === 0) item.edits = editsOf(fields, call.kind === "edit", place);
    item.patch ??= patchOf(fields, call.kind === "execute");
    item.plan ??= call.asksPerson === "plan" ? asString(call.input.plan) : undefined;
    followed.task ||= taskOf(call);
    item.isBookkeeping = call.isBookkeeping;
    followed.isQuestion ||= call.asksPerson !== undefined;
    // An agent may ask about a tool by its name alone, and give the arguments afterwards.
    if ((item.decision || item.unasked) && item.subject !== "{}") return;

    const { kind = "other", title = "" } = fields;
    const labels = { category: lookUp(CATEGORY_OF_KIND, kind) ?? kind, subject: title };
    if (!item.decision) Object.assign(item, hasArguments(fields) ? describeCall(call) : labels);
    Object.assign(item, headingOf(call, place));
  }

  /** An agent may announce a call with no arguments, so that only its result says what it was. */
  function describeByResult({ item, fields }: Followed, { command, fields: { content } }: Report): void {
    if (item.decision || hasArguments(fields)) return;
    const rawInput = replay.dialect.argumentsInResult?.({ content }, fields);
    const call = command
      ? callFromSubject("bash", command)
      : rawInput && readCall(replay.dialect, { ...fields, rawInput });
    if (call) Object.assign(item, describeCall(call), headingOf(call, placeOf(item.sessionId)));
  }

  function noteUnasked(item: CallItem, { at }: Report): void {
    const call = unasked.get(at);
    if (!call || item.isHistory) return;
    const { verdict, rule, reason, approval, dependsOnMasked, subject = item.subject } = call;
    Object.assign(item, {
      unasked: true,
      approval,
      hindsight: verdict && { verdict, rule, reason, dependsOnMasked },
      subject,
    });
  }

  function onReport(event: Report): void {
    const { sessionId, toolCallId, status, t, at } = event;
    const known = calls.get(keyOf(sessionId, toolCallId));
    const isAnother = known?.isOver && event.type === "proposed";
    const followed = known && !isAnother ? known : begin(sessionId, toolCallId, t);
    const { item } = followed;
    item.records.push(at);
    item.subagent ??= subagentOf(sessionId, event.subagent);
    if (!followed.isOver || isFinal(status)) item.status = status ?? item.status;
    if (!followed.isOver && Object.keys(event.fields).length > 0) describe(followed, event);
    if (!followed.isOver && isFinal(status)) describeByResult(followed, event);
    noteUnasked(item, event);
    for (const { terminalId } of asArray(event.fields.content).map(asObject))
      if (typeof terminalId === "string") terminals.set(keyOf(sessionId, terminalId), item);

    // Until a call is under way, its content says what it is about to do.
    if (item.status !== "pending" || event.isPiece)
      addResult(item, event, isFinal(status), replay.dialect.appendsOutput);
    if (event.ranNothing) item.exitCode = undefined;
    item.ranAnyway = ranAnyway(followed, event) || undefined;
    const denied = event.deniedCall === undefined ? undefined : calls.get(keyOf(sessionId, event.deniedCall));
    if (denied) noteDenial(denied.item, { by: "agent" });
    if (denied && denied !== followed) item.reviews = event.deniedCall;
    if (!isFinal(status)) return;
    noteDenial(item, ourDenialIn(item));
    item.endedAt ??= t;
    Object.assign(followed, { isOver: true, fields: {} });
  }

  function onPrinted(event: EventOf<"printed">): void {
    const { sessionId, terminalId, t, at } = event;
    const key = keyOf(sessionId, terminalId);
    let item = terminals.get(key);
    if (!item) {
      item = Object.assign(begin(sessionId, terminalId, t).item, { title: `terminal ${terminalId}` });
      terminals.set(key, item);
    }
    item.records.push(at);
    addResult(item, event, true);
  }

  function onRead({ sessionId, toolCallId, call, at }: EventOf<"read">): void {
    const followed = calls.get(keyOf(sessionId, toolCallId));
    if (!followed) return;
    const { item } = followed;
    item.records.push(at);
    const { title, detail } = headingOf({ ...call, input: asObject(latestInput) }, placeOf(sessionId));
    const { isBookkeeping } = call;
    Object.assign(item, { category: describeCall(call).category, title, detail: item.detail ?? detail, isBookkeeping });
  }

  function onAsked(event: EventOf<"asked">): void {
    const { decision, recordedAnswer } = replayed.get(event.at)?.shift() ?? {};
    // A hook may know the session by another id, and the call by none.
    const { sessionId, toolCallId } = decision ?? event;
    const known = calls.get(keyOf(sessionId, toolCallId)) ?? inFamily.get(keyOf(sessionId, toolCallId));
    const open = known?.isOver ? undefined : known;
    if (open?.item.byHook && !decision) {
      // The answer to the hook was used again.
      open.item.records.push(event.at);
      return;
    }
    if (open?.item.decision) open.item.askedAgain = true;
    const followed = open && !open.item.decision ? open : begin(open?.item.sessionId ?? sessionId, toolCallId, event.t);
    const { item } = followed;
    item.records.push(event.at);
    item.subagent ??= open?.item.subagent ?? subagentOf(sessionId, event.subagent);
    item.unasked &&= false;
    describe(followed, event);
    if (event.hookCall) item.byHook = true;
    if (decision) {
      const { category, subject } = decision;
      Object.assign(item, { decision, category, subject, unasked: false, answer: recordedAnswer });
    }
    requests.set(event.requestId, { item, t: event.t });
  }

  function answeredItem(requestId: string, { at, t }: Moment): CallItem | undefined {
    const request = requests.get(requestId);
    if (!request) return undefined;
    request.item.waitedMs ??= t - request.t;
    request.item.records.push(at);
    return request.item;
  }

  function onAnswered(event: EventOf<"answered">): void {
    const item = answeredItem(event.requestId, event);
    const counts = item?.decision?.by === event.by && item.decision.recorded === outcomeOf(event.answer);
    if (counts && event.answer.endsWith("_always")) item.answer = event.answer;
  }

  function onDecided(event: EventOf<"decided">): void {
    const item = answeredItem(event.record.requestId, event);
    if (item) item.governed = governanceOf(event.record);
  }

  return { subagentOf, onReport, onPrinted, onRead, onAsked, onAnswered, onDecided };
}

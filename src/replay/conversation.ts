// A recording as the conversation that a person saw.

import { type Message, PERMISSION_METHOD, parseFrame, updateOf } from "../acp/messages.ts";
import { toolCallOf } from "../acp/permission.ts";
import { isFinal, mergeFields } from "../acp/tracker.ts";
import { readCall } from "../agents/dialects.ts";
import { asArray, asObject, asString, type JsonObject, lookUp } from "../base/json.ts";
import { outputOf } from "../governor/output-text.ts";
import { describeCall, hasArguments, type ToolCall } from "../model/call.ts";
import { CATEGORY_OF_KIND } from "../model/categories.ts";
import type { SessionRecord } from "../recording/records.ts";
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

const SPEAKERS = new Map<unknown, TextItem["type"]>([
  ["user_message_chunk", "user"],
  ["agent_message_chunk", "agent"],
  ["agent_thought_chunk", "thought"],
]);
const LONGEST_OUTPUT = 64 * 1024;

function blockText(block: unknown): string {
  const { text, uri, resource, type } = asObject(block);
  return asString(text) ?? `[${asString(uri ?? asObject(resource).uri ?? type) ?? "content"}]`;
}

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

/** `replay` must come from the same records, since it is joined to them by their numbers. */
export function buildConversation(records: Iterable<SessionRecord>, replay: Replay): Item[] {
  const items: Item[] = [];
  const calls = new Map<string, { item: CallItem; fields: ToolCall }>();
  const asking = new Map<string, { item: CallItem; t: number }>();
  const prompts = new Map<string, string>();
  const decisions = new Map<number, ReplayDecision[]>();
  for (const { at, decision } of replay.calls) decisions.set(at, [...(decisions.get(at) ?? []), decision]);
  const unasked = new Map(replay.unasked.map((call) => [call.at, call]));
  let [at, t] = [-1, 0];

  function say(type: TextItem["type"], sessionId: string, text: string, continues = false): void {
    const last = items.at(-1);
    if (continues && last?.type === type && last.sessionId === sessionId) {
      last.text += text;
      last.records.push(at);
    } else items.push({ type, t, sessionId, text, records: [at] });
  }

  function followCall(sessionId: string, update: JsonObject, isRequest: boolean): CallItem {
    const toolCallId = asString(update.toolCallId) ?? "";
    const key = `${sessionId}\n${toolCallId}`;
    let call = calls.get(key);
    const restarts = isRequest
      ? call?.item.decision || isFinal(call?.item.status)
      : update.sessionUpdate === "tool_call" && isFinal(call?.item.status);
    if (!call || restarts) {
      call = {
        fields: {},
        item: {
          type: "call",
          t,
          sessionId,
          toolCallId,
          category: "",
          subject: "",
          status: "pending",
          output: "",
          edits: [],
          records: [],
        },
      };
      calls.set(key, call);
      items.push(call.item);
    }
    const { item } = call;
    item.records.push(at);
    if (!isRequest) item.status = asString(update.status) ?? item.status;
    if (isFinal(item.status)) item.endedAt ??= t;
    call.fields = mergeFields(call.fields, update);
    if (item.edits.length === 0) item.edits = editsOf(call.fields);
    const skipped = unasked.get(at);
    const { kind = "other", title = "" } = call.fields;
    const labels = { category: lookUp(CATEGORY_OF_KIND, kind) ?? kind, subject: title };
    if (!item.decision && !item.unasked)
      Object.assign(item, hasArguments(call.fields) ? describeCall(readCall(replay.dialect, call.fields)) : labels);
    if (skipped) Object.assign(item, { unasked: true, subject: skipped.subject ?? item.subject });

    const shown = isRequest || item.status === "pending" ? "" : (outputOf(update, undefined)?.shown ?? "");
    const isFinalCopy = isFinal(update.status) && shown.length < item.output.length;
    if (shown && !isFinalCopy && item.output.length < LONGEST_OUTPUT) {
      item.output = (isFinal(update.status) || shown.startsWith(item.output) ? shown : item.output + shown).slice(
        0,
        LONGEST_OUTPUT,
      );
    }
    return item;
  }

  function noteAnswer(requestId: string): void {
    const request = asking.get(requestId);
    asking.delete(requestId);
    if (request) Object.assign(request.item, { waitedMs: t - request.t }).records.push(at);
  }

  function fromAgent(message: Message): void {
    if (message.type === "other") return;
    if (message.type === "response") {
      const sessionId = prompts.get(message.id.key);
      prompts.delete(message.id.key);
      const stopReason = asString(asObject(message.result).stopReason);
      if (message.error) say("note", sessionId ?? "", `error: ${asString(asObject(message.error).message) ?? ""}`);
      else if (stopReason && stopReason !== "end_turn") say("note", sessionId ?? "", `the turn ended: ${stopReason}`);
      return;
    }
    const sessionId = asString(message.params.sessionId) ?? "";
    if (message.type === "request") {
      if (message.method !== PERMISSION_METHOD) {
        say("note", sessionId, `${message.method} ${asString(message.params.path ?? message.params.command) ?? ""}`);
        return;
      }
      const item = followCall(sessionId, toolCallOf(message.params), true);
      const decision = decisions.get(at)?.shift();
      if (decision)
        Object.assign(item, { decision, category: decision.category, subject: decision.subject, unasked: false });
      asking.set(message.id.key, { item, t });
      return;
    }
    const update = updateOf(message) ?? {};
    const speaker = SPEAKERS.get(update.sessionUpdate);
    if (speaker) say(speaker, sessionId, blockText(update.content), true);
    else if (String(update.sessionUpdate).startsWith("tool_call")) followCall(sessionId, update, false);
    else if (update.sessionUpdate === "current_mode_update")
      say("note", sessionId, `the agent is in mode ${asString(update.currentModeId)}`);
  }

  function fromClient(message: Message, held: boolean): void {
    if (message.type === "response") noteAnswer(message.id.key);
    if (message.type === "other" || message.type === "response") return;
    const { method, params } = message;
    const sessionId = asString(params.sessionId) ?? "";
    if (message.type === "request" && method === "session/prompt") {
      prompts.set(message.id.key, sessionId);
      say("user", sessionId, asArray(params.prompt).map(blockText).join("\n"));
    } else if (method === "session/cancel") say("note", sessionId, "the person cancelled");
    else if (method === "session/set_mode" || method === "session/set_config_option") {
      const setting = `${asString(params.configId) ?? "mode"} ${JSON.stringify(params.modeId ?? params.value)}`;
      say("note", sessionId, `the editor ${held ? "was refused" : "chose"} ${setting}`);
    }
  }

  for (const record of records) {
    at++;
    t = record.t;
    if (record.type === "decision") noteAnswer(record.requestId);
    else if (record.type === "gap") say("note", "", `records are missing here: ${record.reason}`);
    else if (record.type === "exit")
      say(
        "note",
        "",
        `the agent ${record.signal ? `was ended by ${record.signal}` : `exited with code ${record.code}`}`,
      );
    else if (record.type === "frame") {
      for (const message of parseFrame(record.raw))
        record.from === "agent" ? fromAgent(message) : fromClient(message, record.held ?? false);
    }
  }
  return items;
}

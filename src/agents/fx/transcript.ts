// A session's `events.jsonl`, its `checkpoint.json`, or what `fx session --json` prints. Each holds whole turns.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { asArray, asObject, asString, isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { headOf } from "../../base/json-rows.ts";
import { words } from "../../base/text.ts";
import { categoryNamed, kindOf } from "../../model/categories.ts";
import type { Ending } from "../../model/past-call.ts";
import { readCall } from "../dialects.ts";
import {
  ENDINGS,
  type Entry,
  filesBeneath,
  type ReadCall,
  said,
  type TranscriptReader,
  timeOf,
  UNKNOWN_ROW,
  unfinished,
  unreadableCall,
} from "../transcript.ts";
import { fx } from "./index.ts";
import { installer } from "./install.ts";

const IDLE_KINDS = words("preferences_changed workspace_rebound recovery_checkpoint_cleared state_replacement_started");

function readTool(name: string, rawInput: unknown): ReadCall {
  if (!isObject(rawInput)) return unreadableCall(name);
  const toolCall = { title: name, kind: kindOf(categoryNamed(name) ?? name), rawInput };
  return { toolCall, call: readCall(fx, toolCall) };
}

function endingOf(failure: string): Ending {
  const { type, reason } = asObject(asObject(tryParseJson(failure)).error);
  if (type !== "tool_permission_denied") return ENDINGS.ran;
  return reason === "user_denied" ? ENDINGS.rejected : ENDINGS.blocked;
}

function* readStep({ assistant, tool_calls, tool_results }: JsonObject): Generator<Entry> {
  const results = asArray(tool_results).map(asObject);
  yield* said("agent", asString(assistant) ?? "", undefined);
  for (const { id, name, arguments_json } of asArray(tool_calls).map(asObject)) {
    const result = results.find(({ tool_call_id }) => tool_call_id === id);
    const time = timeOf(result?.created_at_ms);
    const text = asString(arguments_json) ?? "";
    const started = {
      id: asString(id) ?? "",
      stamp: `${time} ${text}`,
      time,
      ...readTool(asString(name) ?? "", tryParseJson(text)),
    };
    const output = asString(result?.output) ?? "";
    const isFailure = result?.status !== "success";
    const ending = isFailure ? endingOf(output) : ENDINGS.ran;
    yield result ? { type: "call", started, ending, output, isFailure, time } : unfinished(started);
  }
}

function* readTurn(turn: unknown): Generator<Entry> {
  const { user, execution, tool_call: interrupted, assistant } = asObject(turn);
  yield* said("user", asString(asObject(user).text) ?? "", undefined);
  for (const step of asArray(asObject(execution).tool_steps)) yield* readStep(asObject(step));
  yield* readStep({ assistant, tool_calls: interrupted ? [interrupted] : [] });
}

const sessionOf = ({ id, workspace_root, created_at_ms }: JsonObject): Entry => ({
  type: "session",
  id: asString(id) ?? "",
  workspace: asString(workspace_root),
  time: timeOf(created_at_ms),
});

function costOf({ usage }: JsonObject): Entry[] {
  const amount = asObject(usage).total_cost;
  return typeof amount === "number" ? [{ type: "cost", amount }] : [];
}

const turnsOf = (state: JsonObject): Entry[] => [
  ...asArray(state.history).flatMap((turn) => [...readTurn(turn)]),
  ...costOf(state),
];

function* read(rows: Iterable<JsonObject>): Generator<Entry> {
  // A turn that was never committed is only in its last checkpoint.
  let uncommitted: unknown;
  let chunks: Buffer[] = [];
  let hasTurns = false;
  for (const row of rows) {
    const payload = asObject(row.payload);
    const state = asObject(row.state ?? row);
    if (Array.isArray(state.history)) yield* [sessionOf(state), ...turnsOf(state)];
    else if (row.kind === "session_started") yield sessionOf(payload);
    else if (row.kind === "usage_checkpointed") yield* costOf(payload);
    else if (row.kind === "recovery_checkpoint_set") uncommitted = payload.checkpoint;
    else if (row.kind === "history_turn_committed") {
      uncommitted = undefined;
      hasTurns = true;
      yield* readTurn(payload.turn);
    } else if (row.kind === "state_replacement_chunk")
      chunks.push(Buffer.from(asString(payload.base64) ?? "", "base64"));
    else if (row.kind === "state_replacement_committed") {
      // A compacted log starts with its earlier turns in this form. Later on, the form repeats what has been said.
      const replacement = tryParseJson(Buffer.concat(chunks).toString());
      chunks = [];
      if (!isObject(replacement)) yield UNKNOWN_ROW;
      yield* turnsOf(asObject(replacement)).filter(({ type }) => !hasTurns || type !== "text");
      hasTurns = true;
    } else if (!IDLE_KINDS.includes(row.kind as string)) yield UNKNOWN_ROW;
  }
  yield* readTurn(uncommitted);
}

const recognises = /^\s*\{[^{]*("kind": ?"session_(started|detail)"|"through_seq")/;

export const transcripts: TranscriptReader = {
  dialect: fx,
  recognises,
  find: (machine) => filesBeneath(join(installer.settingsFolder(machine), "sessions"), /\/events\.jsonl$/),
  resolve: (folder) =>
    [join(folder, "events.jsonl")].filter((file) => existsSync(file) && recognises.test(headOf(file))),
  read,
};

// Calls and turns, as every form of fx's transcripts stores them.
import { asArray, asObject, asString, isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { categoryNamed, kindOf } from "../../model/categories.ts";
import type { Ending } from "../../model/past-call.ts";
import { readCall } from "../registry.ts";
import {
  ENDINGS,
  type ReadCall,
  said,
  type TranscriptEntry,
  timeOf,
  unfinished,
  unreadableCall,
} from "../transcript.ts";
import { fx } from "./index.ts";

function readTool(name: string, rawInput: unknown): ReadCall {
  if (!isObject(rawInput)) return unreadableCall(name);
  const toolCall = { title: name, kind: kindOf(name === "shell" ? "bash" : (categoryNamed(name) ?? name)), rawInput };
  return { toolCall, call: readCall(fx, toolCall) };
}

function endingOf(failure: string): Ending {
  const { type, reason } = asObject(asObject(tryParseJson(failure)).error);
  if (type !== "tool_permission_denied") return ENDINGS.ran;
  return reason === "user_denied" ? ENDINGS.rejected : ENDINGS.blocked;
}

export function callEntry({ id, name, arguments_json }: JsonObject, result: JsonObject | undefined): TranscriptEntry {
  const time = timeOf(result?.created_at_ms);
  const text = asString(arguments_json) ?? "";
  const started = {
    id: asString(id) ?? "",
    stamp: `${time} ${text}`,
    time,
    ...readTool(asString(name) ?? "", tryParseJson(text)),
  };
  const output = asString(result?.output) || (asString(result?.preview) ?? "");
  const isFailure = result?.status !== "success";
  const ending = isFailure ? endingOf(output) : ENDINGS.ran;
  return result ? { type: "call", started, ending, output, isFailure, time } : unfinished(started);
}

function* readStep({ assistant, tool_calls, tool_results }: JsonObject): Generator<TranscriptEntry> {
  const results = asArray(tool_results).map(asObject);
  yield* said("agent", asString(assistant) ?? "", undefined);
  for (const call of asArray(tool_calls).map(asObject))
    yield callEntry(
      call,
      results.find(({ tool_call_id }) => tool_call_id === call.id),
    );
}

export function* readTurn(turn: unknown): Generator<TranscriptEntry> {
  const { user, execution, tool_call: interrupted, assistant } = asObject(turn);
  yield* said("user", asString(asObject(user).text) ?? "", undefined);
  for (const step of asArray(asObject(execution).tool_steps)) yield* readStep(asObject(step));
  yield* readStep({ assistant, tool_calls: interrupted ? [interrupted] : [] });
}

export const sessionOf = ({ id, workspace_root, created_at_ms }: JsonObject): TranscriptEntry => ({
  type: "session",
  id: asString(id) ?? "",
  workspace: asString(workspace_root),
  time: timeOf(created_at_ms),
});

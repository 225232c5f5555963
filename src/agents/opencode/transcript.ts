// What `opencode export` prints: a session's `info`, and its `messages` in parts. A tool's part holds its result too.
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Ending } from "../../model/past-call.ts";
import {
  ENDINGS,
  readAsHooked,
  said,
  type TranscriptEntry,
  type TranscriptReader,
  timeOf,
  unfinished,
  unknownRow,
} from "../transcript.ts";
import { sessionsAt, storedSessions } from "./database.ts";
import { hook } from "./hook.ts";
import { opencode } from "./index.ts";

const IDLE_PARTS = words("step-start reasoning file patch snapshot agent subtask retry compaction");

/** A plugin's refusal is an error like any other, in words of its own. */
function endingOf(error: string, toolCall: ToolCall): Ending {
  if (error.startsWith("The user rejected permission")) return ENDINGS.rejected;
  if (/^(The user has specified a rule|\[ACP\]|acp-fx)/.test(error)) return ENDINGS.blocked;
  const update = { status: "failed", content: [{ type: "content", content: { type: "text", text: error } }] };
  return opencode.showsRun?.(update, toolCall, true) ? ENDINGS.ran : ENDINGS.dropped;
}

function readTool({ tool, callID, state }: JsonObject, directory: string | undefined): TranscriptEntry {
  const { status, input, output, error, time: times } = asObject(state);
  const { start, end } = asObject(times);
  const payload = { hook: "tool.execute.before", directory, input: { tool }, output: { args: input } };
  const time = timeOf(start);
  const started = {
    id: asString(callID) ?? "",
    stamp: String(time),
    time,
    ...readAsHooked(hook, asString(tool) ?? "", payload),
  };
  if (status !== "completed" && status !== "error") return unfinished(started);
  const text = asString(output ?? error) ?? "";
  const isFailure = status === "error";
  const ending = isFailure ? endingOf(text, started.toolCall) : ENDINGS.ran;
  return { type: "call", started, ending, output: text, isFailure, time: timeOf(end) };
}

function* read(rows: Iterable<JsonObject>): Generator<TranscriptEntry> {
  let directory: string | undefined;
  let spent = 0;

  function* readMessage({ info, parts }: JsonObject): Generator<TranscriptEntry> {
    const { role, time } = asObject(info);
    for (const part of asArray(parts).map(asObject)) {
      if (part.type === "tool") yield readTool(part, directory);
      else if (part.type === "text") {
        const text = part.synthetic ? "" : (asString(part.text) ?? "");
        yield* said(role === "user" ? "user" : "agent", text, timeOf(asObject(time).created));
      } else if (part.type === "step-finish") {
        if (typeof part.cost !== "number") continue;
        spent += part.cost;
        yield { type: "cost", amount: spent };
      } else if (!IDLE_PARTS.includes(part.type as string)) yield* unknownRow(part);
    }
  }

  for (const row of rows) {
    const { info, messages } = row;
    if (isObject(info)) {
      directory = asString(info.directory);
      const time = timeOf(asObject(info.time).created);
      yield { type: "session", id: asString(info.id) ?? "", workspace: directory, time };
    } else if (!messages) yield* unknownRow(row);
    for (const message of asArray(messages)) yield* readMessage(asObject(message));
  }
}

export const transcripts: TranscriptReader = {
  dialect: opencode,
  recognises: /^\s*\{\s*"(info|messages)": ?[{[].*"(id|sessionID)": ?"ses_/s,
  find: storedSessions,
  resolve: sessionsAt,
  read,
};

// A header, then messages, each written again whenever it changes. Older versions wrote one document instead.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setBounded } from "../../base/bounded.ts";
import { withFile } from "../../base/errors.ts";
import { asArray, asObject, asString, type JsonObject, tryParseJson } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import type { Ending } from "../../model/past-call.ts";
import { foldersUp } from "../../plan/disk.ts";
import {
  type CallEntry,
  createPairing,
  ENDINGS,
  filesBeneath,
  readAsHooked,
  type StartedCall,
  said,
  type TranscriptEntry,
  type TranscriptReader,
  textOf,
  timeOf,
  unknownRow,
} from "../transcript.ts";
import { hook } from "./hook.ts";
import { gemini } from "./index.ts";
import { settingsFolder } from "./launch.ts";

interface Scheduled {
  id: string;
  stamp: string;
  time?: number;
  toolCall: JsonObject;
}

const MESSAGE_TYPES = words("user gemini info warning error");
const FINAL_STATUSES = words("success error cancelled");
const REMEMBERED = 10_000;
const IDLE_LINE = /^\{"\$(patch"|set":\{"lastUpdated":"[^"]*"\}\})/;

const textIn = (file: string): string =>
  existsSync(file) && statSync(file).isFile() ? withFile(file, "read", () => readFileSync(file, "utf8")) : "";

/** A transcript holds only a hash of its workspace. The path is beside it, or in the list of projects, or is here. */
function workspaceOf(file: string, hash: unknown): string | undefined {
  const project = /^(.*)[\\/]chats[\\/]/.exec(file)?.[1] ?? dirname(file);
  const noted = textIn(join(project, ".project_root")).trim();
  if (noted) return noted;
  const { projects } = asObject(tryParseJson(textIn(join(project, "..", "..", "projects.json"))));
  const listed = Object.entries(asObject(projects));
  const candidates = [...listed.map(([path]) => path), ...foldersUp(process.cwd())];
  return (
    candidates.find((path) => createHash("sha256").update(path).digest("hex") === hash) ??
    listed.find(([, name]) => join(project, "..", String(name)) === project)?.[0]
  );
}

function endingOf(status: unknown, error: string): Ending {
  if (/User denied execution|^Tool "[^"]*" was canceled by the user/.test(error)) return ENDINGS.rejected;
  if (/^Tool execution (blocked|denied|for .* denied)/.test(error)) return ENDINGS.blocked;
  return status === "cancelled" || /^(Tool "[^"]*" not found|params)/.test(error) ? ENDINGS.dropped : ENDINGS.ran;
}

const finishWith =
  (status: unknown, result: unknown, time: number | undefined) =>
  (started: StartedCall): CallEntry => {
    const { output, error } = asObject(asObject(asObject(result).functionResponse).response);
    const failure = asString(error);
    const ending = endingOf(status, failure ?? "");
    return {
      type: "call",
      started,
      ending,
      output: asString(output) ?? failure ?? "",
      isFailure: Boolean(failure),
      time,
    };
  };

function* read(rows: Iterable<JsonObject>, file: string): Generator<TranscriptEntry> {
  const calls = createPairing(({ id, stamp, time, toolCall: { name, args } }: Scheduled): StartedCall => {
    const payload = { hook_event_name: "BeforeTool", cwd: ".", tool_name: asString(name) ?? "", tool_input: args };
    return { id, stamp, time, ...readAsHooked(hook, payload.tool_name, payload) };
  });
  const spoken = new Map<string, true>();
  let hasStarted = false;
  let isSubagent = false;

  function* readMessage(message: JsonObject): Generator<TranscriptEntry> {
    const { id, type, timestamp, content, toolCalls } = message;
    if (!MESSAGE_TYPES.includes(type as string)) return yield* unknownRow(message);
    const stamp = asString(id) ?? "";
    const time = timeOf(timestamp);
    const text = type === "user" || type === "gemini" ? textOf(content) : "";
    if (text !== "" && !spoken.has(stamp)) {
      setBounded(spoken, stamp, true, REMEMBERED);
      yield* said(type === "user" && !isSubagent ? "user" : "agent", text, time);
    }
    for (const [index, toolCall] of asArray(toolCalls).map(asObject).entries()) {
      const { status, result } = toolCall;
      const callId = asString(toolCall.id) ?? `${stamp}/${index}`;
      yield* calls.call({ id: callId, stamp, time, toolCall });
      if (FINAL_STATUSES.includes(status as string))
        yield* calls.result(callId, finishWith(status, asArray(result)[0], timeOf(toolCall.timestamp)));
    }
    // Over ACP a call stays `scheduled`, and only the next message says what became of it.
    for (const part of asArray(content).map(asObject))
      if (part.functionResponse)
        yield* calls.result(asObject(part.functionResponse).id, finishWith(undefined, part, time));
  }

  for (const row of rows) {
    const isHeader = typeof row.sessionId === "string";
    if (isHeader && !hasStarted) {
      hasStarted = true;
      isSubagent = row.kind === "subagent";
      const workspace = workspaceOf(file, row.projectHash);
      yield { type: "session", id: String(row.sessionId), workspace, time: timeOf(row.startTime) };
    }
    const isChange = "$set" in row || "$patch" in row || "$rewindTo" in row;
    const messages = isHeader || isChange ? asArray(row.messages ?? asObject(row.$set).messages) : [row];
    for (const message of messages) yield* readMessage(asObject(message));
  }
  yield* calls.rest();
}

export const transcripts: TranscriptReader = {
  dialect: gemini,
  recognises: /(^\s*|\n)\{[^{]*("projectHash"|"type": ?"gemini")/,
  // A message within such a line is one that was written after a kill.
  abridge: (line) => (IDLE_LINE.test(line) && !line.includes('"type":"gemini"') ? "" : line),
  find: (machine) => filesBeneath(join(settingsFolder(machine), "tmp"), /\/chats\/.*\.jsonl?$/),
  subagentsOf: (file, sessionId) =>
    /^[\w-]+$/.test(sessionId) ? filesBeneath(join(dirname(file), sessionId), /\.jsonl?$/) : [],
  read,
};

// A rollout. The model's calls are `response_item`s, joined to their outputs by `call_id`. What a code-mode script
// does is only among the completed items.

import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { setBounded } from "../../base/bounded.ts";
import { skipping } from "../../base/errors.ts";
import { statOfFile } from "../../base/folders.ts";
import { asObject, asString, isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { headOf } from "../../base/json-rows.ts";
import { words } from "../../base/text.ts";
import { scriptOf } from "../../calls/commands.ts";
import { readTerminalCall } from "../../calls/terminal.ts";
import { readBookkeeping, withOperations } from "../../calls/tools.ts";
import type { Call, ToolCall } from "../../model/call.ts";
import type { Ending } from "../../model/past-call.ts";
import { flavourOf } from "../../model/place.ts";
import { readCall } from "../registry.ts";
import {
  createPairing,
  ENDINGS,
  filesBeneath,
  type ReadCall,
  readAsHooked,
  type StartedCall,
  said,
  type TranscriptEntry,
  type TranscriptReader,
  textOf,
  timeOf,
  unknownRow,
  unreadableCall,
} from "../transcript.ts";
import { hook } from "./hook.ts";
import { codex } from "./index.ts";
import { settingsFolder } from "./launch.ts";

const ROLLOUT = /\/rollout-[^/]*\.jsonl$/;
const SHELL_TOOLS = words("exec_command shell shell_command local_shell container.exec");
const CALLS = words("function_call custom_tool_call local_shell_call");
const IDLE_ROWS = words("compacted token_usage_record world_state");
const IDLE_ITEMS = words("reasoning additional_tools compaction ghost_snapshot tool_search_output agent_message");
const SCRIPT: TranscriptEntry = { type: "omitted", what: "script" };
const REMEMBERED_IDS = 1000;
const IDLE_LINE =
  /^\{"timestamp":"[^"]*",("ordinal":\d+,)?"type":("event_msg","payload":\{"type":"(?!item_completed)|"response_item","payload":\{"type":"reasoning"|"compacted")/;

const asHooked = (name: string, input: unknown, cwd: string): ReadCall =>
  readAsHooked(hook, name, { hook_event_name: "PreToolUse", cwd, tool_name: name, tool_input: input });
const asRequested = (toolCall: ToolCall): ReadCall => ({ toolCall, call: readCall(codex, toolCall) });

function asBookkeeping(name: string): ReadCall {
  const toolCall = { name, title: name };
  return { toolCall, call: readBookkeeping(toolCall) };
}

function directoryOf(written: unknown, cwd: string): string {
  const path = asString(written);
  if (!path) return cwd;
  if (!path.startsWith("file://")) return /^[/~]/.test(path) || flavourOf(path) === "windows" ? path : `${cwd}/${path}`;
  try {
    return fileURLToPath(path, { windows: /^file:\/\/\/[a-z]:/i.test(path) });
  } catch {
    return path;
  }
}

/** A hook is not told that a command wants out of its sandbox, which a request would say. */
function readShell(input: JsonObject, cwd: string): ReadCall {
  const command = scriptOf(input.cmd ?? input.command);
  const read = asHooked("Bash", { command }, directoryOf(input.workdir ?? input.working_directory ?? input.cwd, cwd));
  const { sandbox_permissions, with_escalated_permissions, additional_permissions } = input;
  if (sandbox_permissions !== "require_escalated" && !with_escalated_permissions && !additional_permissions)
    return read;
  const { operations } = asRequested({ kind: "execute", rawInput: { command, additional_permissions } }).call;
  return { ...read, call: withOperations(read.call, ...operations.filter(({ type }) => type !== "command")) };
}

/** With nothing to type, it only waits for more output. */
function readTyping({ chars }: JsonObject): ReadCall {
  const text = asString(chars) ?? "";
  const toolCall = { name: "write_stdin", title: "write_stdin" };
  const rawInput = { action: "write", write: { text } };
  return { toolCall, call: text ? readTerminalCall({ ...toolCall, rawInput }, false) : readBookkeeping(toolCall) };
}

function readModelCall(item: JsonObject, cwd: string): ReadCall {
  const name = asString(item.name) ?? "local_shell";
  const input = item.action ?? tryParseJson(asString(item.arguments) ?? "");
  const namespace = asString(item.namespace) ?? "";
  if (namespace.startsWith("mcp__")) return asHooked(`${namespace.replace(/__$/, "")}__${name}`, input, cwd);
  if (name === "apply_patch") return asHooked(name, { command: item.input ?? asObject(input).input }, cwd);
  if (!isObject(input)) return unreadableCall(name);
  if (SHELL_TOOLS.includes(name)) return readShell(input, cwd);
  return name === "write_stdin" ? readTyping(input) : asHooked(namespace + name, input, cwd);
}

function readScriptCall(item: JsonObject, cwd: string): ReadCall | undefined {
  const { type, changes, server, tool } = item;
  if (type === "CommandExecution") return readShell(item, cwd);
  if (type === "FileChange") return asRequested({ kind: "edit", title: "Edit files", rawInput: { changes } });
  if (type === "ImageView") return asHooked("view_image", { path: directoryOf(item.path, cwd) }, cwd);
  if (type === "CollabAgentToolCall") return asBookkeeping(asString(tool) ?? type);
  if (type !== "McpToolCall") return undefined;
  return asHooked(`mcp__${asString(server)}__${asString(tool)}`, item.arguments ?? {}, cwd);
}

/** A rejection and an interruption read the same. Only what Codex would have asked about can have been rejected. */
function endingOf({ operations, isBookkeeping }: Call, output: string): Ending {
  const staysInSandbox = operations.every(({ type }) => type === "command");
  if (/^(Wall time: .*\n)?aborted by user/.test(output))
    return staysInSandbox || isBookkeeping ? ENDINGS.dropped : ENDINGS.rejected;
  if (/^(exec command |patch )?rejected by user/.test(output)) return ENDINGS.rejected;
  if (/^(Command|Tool call) blocked by |^patch rejected|^\w+ failed\b.*\brejected/i.test(output))
    return ENDINGS.blocked;
  return /^(unsupported call|failed to parse|apply_patch verification failed)/.test(output)
    ? ENDINGS.dropped
    : ENDINGS.ran;
}

/** The model's provider runs these, so no output is sure to follow. */
function readServed(item: JsonObject, time: number | undefined): TranscriptEntry {
  const { type, action, id, call_id } = item;
  const read =
    type === "web_search_call"
      ? asRequested({ kind: "fetch", rawInput: { query: asObject(action).query ?? "", action } })
      : asBookkeeping("tool_search");
  const started = { id: asString(id ?? call_id) ?? String(type), stamp: read.call.title + time, time, ...read };
  return { type: "call", started, ending: ENDINGS.ran, output: "", time };
}

function* read(rows: Iterable<JsonObject>): Generator<TranscriptEntry> {
  const calls = createPairing((started: StartedCall) => started);
  // A long command completes after its first output, so it is known by its id for a while yet.
  const calledByModel = new Map<unknown, { isScript: boolean; time?: number; uses: number }>();
  let hasStarted = false;
  let cwd = ".";

  function readResponse(item: JsonObject, time: number | undefined): TranscriptEntry[] {
    const type = asString(item.type) ?? "";
    const { role, call_id: callId = item.id } = item;
    if (type === "message")
      return role === "user" || role === "assistant"
        ? said(role === "user" ? role : "agent", textOf(item.content), time)
        : [];
    if (CALLS.includes(type)) {
      const id = asString(callId) ?? "";
      const isScript = type === "custom_tool_call" && item.name === "exec";
      // Some providers give many calls one id. A fork gives its copies new times, so those cannot tell them apart.
      const last = calledByModel.get(id);
      const uses = (last?.uses ?? 0) + (last && last.time === time ? 0 : 1);
      setBounded(calledByModel, id, { isScript, time, uses }, REMEMBERED_IDS);
      const stamp = `${uses} ${asString(item.id ?? item.arguments ?? item.input)}`;
      return isScript ? [SCRIPT] : calls.call({ id, stamp, time, ...readModelCall(item, cwd) });
    }
    if (type === "web_search_call" || type === "tool_search_call") return [readServed(item, time)];
    if (!type.endsWith("_call_output")) return IDLE_ITEMS.includes(type) ? [] : unknownRow(item);
    if (calledByModel.get(callId)?.isScript) return [];
    const output = textOf(asObject(item.output).content ?? item.output);
    return calls.result(callId, (started) => ({
      type: "call",
      started,
      ending: endingOf(started.call, output),
      output,
      time,
    }));
  }

  function readCompleted(item: JsonObject, time: number | undefined): TranscriptEntry[] {
    // The person's own commands are noted there too, and so is each look at a command that is still running.
    if (calledByModel.has(item.id) || item.source === "user_shell" || item.source === "unified_exec_interaction")
      return [];
    const call = readScriptCall(item, cwd);
    if (!call) return unknownRow(item);
    const started = { id: asString(item.id) ?? "", stamp: "", time, ...call };
    const ending = item.status === "declined" ? ENDINGS.dropped : ENDINGS.ran;
    const output = asString(item.aggregated_output ?? item.stdout) ?? textOf(asObject(item.result).content);
    return [{ type: "call", started, ending, output, isFailure: item.status === "failed", time }];
  }

  for (const row of rows) {
    const payload = asObject(row.payload);
    const time = timeOf(row.timestamp);
    if (row.type === "session_meta" || row.type === "turn_context") {
      // A fork holds its parent's `session_meta` after its own.
      if (!hasStarted)
        yield {
          type: "session",
          id: asString(payload.id) ?? "",
          workspace: asString(payload.cwd),
          time,
          version: asString(payload.cli_version),
        };
      hasStarted = true;
      cwd = asString(payload.cwd) ?? cwd;
    }
    // The first versions wrote each item bare.
    else if (row.type === "response_item" || !row.payload) yield* readResponse(row.payload ? payload : row, time);
    else if (payload.type === "item_completed") yield* readCompleted(asObject(payload.item), time);
    else if (row.type !== "event_msg" && !IDLE_ROWS.includes(row.type as string)) yield* unknownRow(row);
  }
  yield* calls.rest();
}

/** For each folder of sessions, its rollouts by the parent that they name. */
const families = new Map<string, Map<string | undefined, string[]>>();
const UNREAD = "";

function familiesIn(sessions: string): Map<string | undefined, string[]> {
  const children = new Map<string | undefined, string[]>();
  for (const file of filesBeneath(sessions, ROLLOUT)) {
    const head = skipping(
      () => statOfFile(file) && headOf(file),
      () => {},
    );
    const parent = head === undefined ? UNREAD : /^.*?"parent_thread_id": ?"([^"]+)"/.exec(head)?.[1];
    if (!children.get(parent)?.push(file)) children.set(parent, [file]);
  }
  return children;
}

/** Rollouts are named by their start, in a folder for each day. A later one that cannot be read may be a subagent's. */
function subagentsOf(file: string, sessionId: string): string[] {
  if (!basename(file).startsWith("rollout-")) return [];
  const sessions = dirname(file).replace(/([\\/]\d{4})([\\/]\d\d){2}$/, "");
  const children = families.get(sessions) ?? familiesIn(sessions);
  families.set(sessions, children);
  const later = children.get(UNREAD)?.filter((other) => basename(other) > basename(file));
  return [...(children.get(sessionId) ?? []), ...(later ?? [])];
}

export const transcripts: TranscriptReader = {
  dialect: codex,
  recognises: /(^\s*|\n)\{[^{]*("type": ?"(session_meta|turn_context|response_item)"|"record_type": ?"state")/,
  // A second row within a line is one that was written after a kill.
  abridge: (line) => (IDLE_LINE.test(line) && !line.includes('{"timestamp":"', 1) ? "" : line),
  find: (machine) =>
    ["archived_sessions", "sessions"].flatMap((name) => filesBeneath(join(settingsFolder(machine), name), /\.jsonl$/)),
  subagentsOf,
  read,
};

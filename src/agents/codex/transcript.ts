// A rollout. The model's calls are `response_item`s, joined to their outputs by `call_id`. What a code-mode script
// does is only among the completed items.
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { setBounded } from "../../base/bounded.ts";
import { asObject, asString, isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { textBlocks } from "../../base/json-rows.ts";
import { words } from "../../base/text.ts";
import { scriptOf } from "../../calls/commands.ts";
import { readTerminalCall } from "../../calls/terminal.ts";
import { readBookkeeping, withOperations } from "../../calls/tools.ts";
import type { Call, ToolCall } from "../../model/call.ts";
import type { Ending } from "../../model/past-call.ts";
import { flavourOf } from "../../model/place.ts";
import { readCall } from "../dialects.ts";
import {
  createOpenCalls,
  ENDINGS,
  type Entry,
  filesBeneath,
  type ReadCall,
  readingBy,
  type StartedCall,
  said,
  type TranscriptReader,
  textOf,
  timeOf,
  UNKNOWN_ROW,
  unfinished,
  unreadableCall,
} from "../transcript.ts";
import { hook } from "./hook.ts";
import { codex } from "./index.ts";
import { installer } from "./install.ts";

const ROLLOUT = /\/rollout-[^/]*\.jsonl$/;
const SHELL_TOOLS = words("exec_command shell shell_command local_shell container.exec");
const CALLS = words("function_call custom_tool_call local_shell_call");
const IDLE_ROWS = words("compacted token_usage_record world_state");
const IDLE_ITEMS = words(
  "reasoning additional_tools compaction ghost_snapshot tool_search_call tool_search_output agent_message",
);
const REMEMBERED_IDS = 1000;
const IDLE_LINE =
  /^\{"timestamp":"[^"]*",("ordinal":\d+,)?"type":("event_msg","payload":\{"type":"(?!item_completed)|"response_item","payload":\{"type":"reasoning"|"compacted")/;

const readByHook = readingBy(hook);

const asHooked = (name: string, input: unknown, cwd: string): ReadCall =>
  readByHook(name, { hook_event_name: "PreToolUse", cwd, tool_name: name, tool_input: input });
const asRequested = (toolCall: ToolCall): ReadCall => ({ toolCall, call: readCall(codex, toolCall) });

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
  const { type, source, changes, server, tool } = item;
  // The person's own commands are noted there too, and so is each look at a command that is still running.
  if (type === "CommandExecution")
    return source === "user_shell" || source === "unified_exec_interaction" ? undefined : readShell(item, cwd);
  if (type === "FileChange") return asRequested({ kind: "edit", title: "Edit files", rawInput: { changes } });
  if (type === "ImageView") return asHooked("view_image", { path: directoryOf(item.path, cwd) }, cwd);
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

function* read(rows: Iterable<JsonObject>): Generator<Entry> {
  const calls = createOpenCalls<StartedCall>();
  // A long command completes after its first output, so it is known by its id for a while yet.
  const calledByModel = new Map<unknown, true>();
  let hasStarted = false;
  let cwd = ".";

  function* readResponse(item: JsonObject, time: number | undefined): Generator<Entry> {
    const type = asString(item.type) ?? "";
    if (type === "message") {
      if (item.role === "user") yield* said("user", textOf(item.content), time);
      if (item.role === "assistant") yield* said("agent", textOf(item.content), time);
    } else if (CALLS.includes(type)) {
      if (type === "custom_tool_call" && item.name === "exec") return;
      const id = asString(item.call_id) ?? "";
      setBounded(calledByModel, id, true, REMEMBERED_IDS);
      const stamp = asString(item.id ?? item.arguments ?? item.input) ?? "";
      yield* calls.open({ id, stamp, time, ...readModelCall(item, cwd) }).map(unfinished);
    } else if (type.endsWith("_call_output")) {
      const started = calls.close(item.call_id);
      const output = textOf(asObject(item.output).content ?? item.output);
      if (started) yield { type: "call", started, ending: endingOf(started.call, output), output, time };
    } else if (type === "web_search_call") {
      const { action } = item;
      const search = asRequested({ kind: "fetch", rawInput: { query: asObject(action).query ?? "", action } });
      const started = { id: asString(item.id) ?? type, stamp: search.call.title + time, time, ...search };
      yield { type: "call", started, ending: ENDINGS.ran, output: "", time };
    } else if (!IDLE_ITEMS.includes(type)) yield UNKNOWN_ROW;
  }

  function readCompleted(item: JsonObject, time: number | undefined): Entry[] {
    const call = calledByModel.has(item.id) ? undefined : readScriptCall(item, cwd);
    if (!call) return [];
    const started = { id: asString(item.id) ?? "", stamp: "", time, ...call };
    const ending = item.status === "declined" ? ENDINGS.dropped : ENDINGS.ran;
    const output = asString(item.aggregated_output ?? item.stdout) ?? textOf(asObject(item.result).content);
    return [{ type: "call", started, ending, output, isFailure: item.status === "failed", time }];
  }

  for (const row of rows) {
    const payload = asObject(row.payload);
    const time = timeOf(row.timestamp);
    // A fork holds its parent's `session_meta` after its own.
    if (row.type === "session_meta" && !hasStarted) {
      hasStarted = true;
      yield { type: "session", id: asString(payload.id) ?? "", workspace: asString(payload.cwd), time };
    }
    if (row.type === "session_meta" || row.type === "turn_context") cwd = asString(payload.cwd) ?? cwd;
    else if (row.type === "response_item") yield* readResponse(payload, time);
    else if (payload.type === "item_completed") yield* readCompleted(asObject(payload.item), time);
    else if (row.type !== "event_msg" && !IDLE_ROWS.includes(row.type as string)) yield UNKNOWN_ROW;
  }
  yield* calls.rest().map(unfinished);
}

/** Rollouts are named by their start, in a folder for each day, and a subagent's names its parent. */
function subagentsOf(file: string, sessionId: string): string[] {
  if (!basename(file).startsWith("rollout-")) return [];
  const sessions = dirname(file).replace(/([\\/]\d{4})([\\/]\d\d){2}$/, "");
  const start = basename(file).slice(0, "rollout-YYYY-MM-DDThh-mm-ss".length);
  return filesBeneath(sessions, ROLLOUT).filter((other) => {
    if (basename(other) < start) return false;
    const [head = ""] = textBlocks(other);
    return head.split("\n", 1)[0]?.includes(`"parent_thread_id":${JSON.stringify(sessionId)}`);
  });
}

export const transcripts: TranscriptReader = {
  dialect: codex,
  recognises: /^\s*\{[^{]*"type": ?"session_meta"/,
  abridge: (line) => (IDLE_LINE.test(line) ? "" : line),
  find: (machine) =>
    ["archived_sessions", "sessions"].flatMap((name) =>
      filesBeneath(join(installer.settingsFolder(machine), name), /\.jsonl$/),
    ),
  subagentsOf,
  read,
};

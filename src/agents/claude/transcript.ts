// One row a line. A call is a `tool_use` block of an `assistant` row, and its result a block of a later `user` row.
import { join, sep } from "node:path";
import { asArray, asObject, asString, type JsonObject, lookUp } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import type { Ending } from "../../model/past-call.ts";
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
} from "../transcript.ts";
import { hook } from "./hook.ts";
import { claude } from "./index.ts";
import { installer } from "./install.ts";

interface ToolUse {
  id: string;
  name: string;
  input: unknown;
  time?: number;
}

const IDLE_TYPES = words(`attachment system summary progress mode permission-mode tools-used call-started declined-call
  queue-operation file-history-snapshot last-prompt custom-title ai-title agent-name tag pr-link api-request
  api-request-blob`);

const BY_SOURCE: Record<string, Ending> = {
  "accept config": ENDINGS.ranUnasked,
  "accept hook": ENDINGS.ranUnasked,
  "accept user_temporary": ENDINGS.allowedOnce,
  "accept user_permanent": ENDINGS.allowedAlways,
  "reject config": ENDINGS.blocked,
  "reject hook": ENDINGS.blocked,
  "reject user_reject": ENDINGS.rejected,
  "reject user_abort": ENDINGS.dropped,
};

const LONG_LINE = 4096;
const USER_LINE = /^\{[^{]*"type":"user","message":/;
const IDLE_LINE = new RegExp(`^\\{"type":"(${IDLE_TYPES.join("|")})"`);

const readByHook = readingBy(hook);

const readTool = ({ name, input }: ToolUse, cwd = "."): ReadCall =>
  readByHook(name, { hook_event_name: "PreToolUse", cwd, tool_name: name, tool_input: input });

/** Older versions say it only in the error that the model is given. */
function endingOf(row: JsonObject, error: string | undefined): Ending {
  const { decision, source } = asObject(row.permissionDecision);
  const stated = lookUp(BY_SOURCE, `${asString(decision)} ${asString(source)}`);
  if (stated) return stated;
  if (row.toolDenialByPerson === true || error?.startsWith("The user doesn't want to proceed")) return ENDINGS.rejected;
  if (decision === "reject" || row.toolDenialKind !== undefined) return ENDINGS.blocked;
  if (error === undefined) return ENDINGS.ran;
  if (/^(<tool_use_error>|\[Request interrupted|The user doesn't want|Claude requested permission)/.test(error))
    return ENDINGS.dropped;
  const update = { status: "failed", content: [{ type: "content", content: { type: "text", text: error } }] };
  return claude.showsRun?.(update, {}, false) ? ENDINGS.ran : ENDINGS.blocked;
}

/** A subagent starts where its parent's shell stood. The project's folder is named after the workspace above that. */
function workspaceOf(cwd: string, file: string): string {
  const folders = file.split(sep);
  const above = Array.from(cwd.matchAll(/[\\/]|$/g), ({ index }) => cwd.slice(0, index));
  return above.findLast((path) => path !== "" && folders.includes(path.replace(/[^a-zA-Z\d]/g, "-"))) ?? cwd;
}

function* read(rows: Iterable<JsonObject>, file: string): Generator<Entry> {
  const calls = createOpenCalls<ToolUse>();
  let hasStarted = false;
  // Where the shell stood as of the row before. A result's own row has it after the command.
  let cwd: string | undefined;

  function start(use: ToolUse): StartedCall {
    const { toolCall, call } = readTool(use, cwd);
    return { id: use.id, stamp: String(use.time), time: use.time, toolCall, call };
  }

  for (const row of rows) {
    if (row.type !== "user" && row.type !== "assistant") {
      if (!IDLE_TYPES.includes(row.type as string)) yield UNKNOWN_ROW;
      continue;
    }
    const time = timeOf(row.timestamp);
    const rowCwd = asString(row.cwd);
    if (!hasStarted)
      yield {
        type: "session",
        id: asString(row.sessionId) ?? "",
        workspace: rowCwd && workspaceOf(rowCwd, file),
        time,
      };
    hasStarted = true;

    const { content } = asObject(row.message);
    const isOwnText = row.isMeta !== true && row.isCompactSummary !== true && row.rowSource !== "harness";
    const isPerson = row.type === "user" && row.isSidechain !== true;
    const text = isOwnText ? textOf(content) : "";
    if (text !== "") yield* said(isPerson ? "user" : "agent", text, time);
    for (const block of asArray(content).map(asObject)) {
      if (block.type === "tool_use") {
        const use = { id: asString(block.id) ?? "", name: asString(block.name) ?? "", input: block.input, time };
        for (const lost of calls.open(use)) if (lost.id !== use.id || lost.time !== time) yield unfinished(start(lost));
      }
      const use = block.type === "tool_result" ? calls.close(block.tool_use_id) : undefined;
      if (!use) continue;
      const output = textOf(block.content);
      const isFailure = block.is_error === true;
      const ending = endingOf(row, isFailure ? output : undefined);
      yield { type: "call", started: start(use), ending, output, isFailure, time };
    }
    cwd = rowCwd ?? cwd;
  }
  for (const use of calls.rest()) yield unfinished(start(use));
}

/**
 * A result stands a second time in `toolUseResult`, with the whole file if it was an edit. Quotes within a string are
 * escaped, so what is looked for here are keys.
 */
function abridge(line: string): string {
  if (IDLE_LINE.test(line)) return "";
  if (line.length < LONG_LINE || !USER_LINE.test(line)) return line;
  const start = line.indexOf(',"toolUseResult":{');
  const end = line.lastIndexOf(',"sourceToolAssistantUUID":');
  const isPlain = start !== -1 && start < end && !line.slice(end - 200, end).includes('"toolDenial');
  return isPlain ? line.slice(0, start) + line.slice(end) : line;
}

export const transcripts: TranscriptReader = {
  dialect: claude,
  recognises: new RegExp(
    `^\\s*\\{(?=.*"(parentUuid|leafUuid|sessionId|messageId)": ?).*"type": ?"(user|assistant|${IDLE_TYPES.join("|")})"`,
  ),
  abridge,
  find: (machine) => filesBeneath(join(installer.settingsFolder(machine), "projects"), /\.jsonl$/),
  subagentsOf: (file) => filesBeneath(join(file.replace(/\.jsonl$/, ""), "subagents"), /\.jsonl$/),
  read,
};

// One row a line. A call is a `tool_use` block of an `assistant` row, and its result a block of a later `user` row.

import { basename, join, sep } from "node:path";
import { asArray, asObject, asString, type JsonObject, lookUp } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import type { Ending } from "../../model/past-call.ts";
import {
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
import { claude } from "./index.ts";
import { settingsFolder } from "./launch.ts";

interface ToolUse {
  id: string;
  stamp: string;
  name: string;
  input: unknown;
  time?: number;
}

/** Some of these repeat a call that has a row of its own. */
const IDLE_TYPES = words(`attachment system summary mode permission-mode tools-used call-started declined-call
  queue-operation file-history-snapshot last-prompt custom-title ai-title agent-name tag pr-link api-request
  api-request-blob api-request-shape`);
const IDLE_PROGRESS = words("bash_progress hook_progress mcp_progress");
/** The model's provider runs these, and they are judged as Claude's own tools of the same use. */
const SERVER_TOOLS: Record<string, string> = { web_search: "WebSearch", web_fetch: "WebFetch" };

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

const USER_LINE = /^\{[^{]*"type":"user","message":/;
const THINKING_LINE = /^\{[^{]*"message":\{[^{]*"content":\[\{"type":"thinking"/;
const PROGRESS_LINE = /^\{[^{]*"type":"progress","data":\{"message":/;
const IDLE_LINE = new RegExp(
  `^\\{("type":"(${IDLE_TYPES.join("|")})"|[^{]*"type":"progress","data":\\{"type":"(${IDLE_PROGRESS.join("|")})")`,
);

/** Another row starts within it. */
const isTorn = (line: string): boolean => line.includes('{"parentUuid":', 1);

/** No block follows it in its row. */
const isOnlyThinking = (line: string): boolean => THINKING_LINE.test(line) && !line.includes('"},{"');

const subagentsOf = (file: string): string[] =>
  filesBeneath(join(file.replace(/\.jsonl(\.\w+)?$/, ""), "subagents"), /\.jsonl$/);

function toolUseOf(block: JsonObject, time: number | undefined): ToolUse {
  const written = asString(block.name) ?? "";
  const served = block.type === "server_tool_use" ? lookUp(SERVER_TOOLS, written) : undefined;
  const name = block.type === "mcp_tool_use" ? `mcp__${asString(block.server_name)}__${written}` : (served ?? written);
  return { id: asString(block.id) ?? "", stamp: String(time), name, input: block.input, time };
}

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

const isMessage = ({ type }: JsonObject): boolean => type === "user" || type === "assistant";

function* read(rows: Iterable<JsonObject>, file: string): Generator<TranscriptEntry> {
  let hasStarted = false;
  // Where the shell stood as of the row before. A result's own row has it after the command.
  let cwd: string | undefined;
  let branch: string | undefined;
  let ownFiles: Set<string | undefined> | undefined;

  const calls = createPairing(({ id, stamp, time, name, input }: ToolUse): StartedCall => {
    const payload = { hook_event_name: "PreToolUse", cwd: cwd ?? ".", tool_name: name, tool_input: input };
    const { toolCall, call } = readAsHooked(hook, name, payload);
    for (const operation of call.operations) if (operation.type === "command") operation.branch = branch;
    return { id, stamp, time, toolCall, call };
  });

  function readBlock(block: JsonObject, row: JsonObject, time: number | undefined): TranscriptEntry[] {
    const type = asString(block.type) ?? "";
    if (type.endsWith("tool_use")) return calls.call(toolUseOf(block, time));
    if (!type.endsWith("tool_result")) return type === "text" || type === "thinking" ? [] : unknownRow(block);
    const output = textOf(block.content);
    const isFailure = block.is_error === true;
    const ending = endingOf(row, isFailure ? output : undefined);
    return calls.result(block.tool_use_id, (started) => ({ type: "call", started, ending, output, isFailure, time }));
  }

  function* readMessage(row: JsonObject): Generator<TranscriptEntry> {
    const time = timeOf(row.timestamp);
    const rowCwd = asString(row.cwd);
    if (!hasStarted)
      yield {
        type: "session",
        id: asString(row.sessionId) ?? "",
        version: asString(row.version),
        workspace: rowCwd && workspaceOf(rowCwd, file),
        time,
      };
    hasStarted = true;
    cwd ??= rowCwd;
    branch = asString(row.gitBranch) || undefined;

    const { content } = asObject(row.message);
    const isOwnText = row.isMeta !== true && row.isCompactSummary !== true && row.rowSource !== "harness";
    const isPerson = row.type === "user" && row.isSidechain !== true;
    const text = isOwnText ? textOf(content) : "";
    if (text !== "") yield* said(isPerson ? "user" : "agent", text, time);
    for (const block of asArray(content)) yield* readBlock(asObject(block), row, time);
    cwd = rowCwd ?? cwd;
  }

  /** Some versions copy a subagent's messages into its parent's rows. Its own file says more, if it is still there. */
  function readProgress(row: JsonObject): Iterable<TranscriptEntry> {
    const { type, message, agentId } = asObject(row.data);
    if (!isMessage(asObject(message))) return IDLE_PROGRESS.includes(type as string) ? [] : unknownRow(row);
    ownFiles ??= new Set(subagentsOf(file).map((path) => /^agent-(.*)\.jsonl/.exec(basename(path))?.[1]));
    if (typeof agentId === "string" && ownFiles.has(agentId)) return [];
    return readMessage({ ...row, ...asObject(message), isMeta: true });
  }

  for (const row of rows) {
    if (isMessage(row)) yield* readMessage(row);
    else if (row.type === "progress") yield* readProgress(row);
    else if (!IDLE_TYPES.includes(row.type as string)) yield* unknownRow(row);
  }
  yield* calls.rest();
}

/** The line without the text from one mark up to the other. Quotes within a string are escaped, so marks are keys. */
function without(line: string, from: string, upTo: string): string {
  const [start, end] = [line.indexOf(from), line.lastIndexOf(upTo)];
  const isPlain = start !== -1 && start < end && !line.slice(end - 200, end).includes('"toolDenial');
  return isPlain && !isTorn(line) ? line.slice(0, start) + line.slice(end) : line;
}

/** A result stands a second time in `toolUseResult`, and a subagent's prompt and messages in each row of its progress. */
function abridge(line: string): string {
  if (USER_LINE.test(line)) return without(line, ',"toolUseResult":{', ',"sourceToolAssistantUUID":');
  if ((IDLE_LINE.test(line) || isOnlyThinking(line)) && !isTorn(line)) return "";
  return PROGRESS_LINE.test(line) ? without(line, ',"normalizedMessages":[', ',"agentId":') : line;
}

export const transcripts: TranscriptReader = {
  dialect: claude,
  // A first row of a known kind, or any row with Claude's own keys before its first nested object.
  recognises: new RegExp(
    `^\\s*\\{(?=.*"(parentUuid|leafUuid|sessionId|messageId)": ?).*"type": ?"(user|assistant|progress|${IDLE_TYPES.join("|")})"` +
      `|(^|\\n)\\{([^{\\n]*"parentUuid":|(?=[^{\\n]*"type":)[^{\\n]*"(sessionId|leafUuid)":)`,
  ),
  isFallback: true,
  abridge,
  find: (machine) => filesBeneath(join(settingsFolder(machine), "projects"), /\.jsonl$/),
  subagentsOf,
  read,
};

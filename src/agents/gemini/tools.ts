import { asObject, asString, type JsonObject, lookUp } from "../../base/json.ts";
import { wantedPaths } from "../../calls/files.ts";
import { readGlob, readGrep } from "../../calls/searches.ts";
import {
  argumentsOf,
  bookkeeping,
  type Reader,
  readAs,
  readMcpCall,
  readModeSwitch,
  readOtherTool,
  readPlan,
  readQuestion,
  readSkill,
  readUnnamed,
  widening,
} from "../../calls/tools.ts";
import type { Call, ToolCall } from "../../model/call.ts";
import {
  commandArguments,
  fetchArguments,
  folderArguments,
  mcpArguments,
  searchArguments,
  skillArguments,
  webSearchArguments,
} from "./titles.ts";

/** `<tool>__<the model's id>`, or `<tool>-<time>-<n>`. */
const TOOL_IN_ID = /^([A-Za-z][\w.:-]*?)(?:__|-\d{13}-\w+$)/;
const MCP_LABEL = /^(\S+) \((.+) MCP Server\)$/;

const from =
  (recover: (toolCall: ToolCall) => JsonObject, read: Reader): Reader =>
  (toolCall) =>
    read({ ...toolCall, rawInput: toolCall.rawInput ?? recover(toolCall) });

const readShell = from(commandArguments, (toolCall) => {
  const call = readAs("bash")(toolCall);
  const { command, additional_permissions: more } = argumentsOf(toolCall);
  return more ? widening(call, asString(command) ?? "", ...wantedPaths(more)) : call;
});
const readFetch = from(fetchArguments, readAs("web_fetch"));
const readSearch = from(
  searchArguments,
  readGrep(({ include, include_pattern }) => [include, include_pattern], "no_ignore"),
);

const TOOLS: Record<string, Reader> = {
  run_shell_command: readShell,
  web_fetch: readFetch,
  read_file: readAs("read"),
  read_many_files: readAs("read"),
  write_file: readAs("edit"),
  replace: readAs("edit"),
  grep_search: readSearch,
  search_file_content: readSearch,
  glob: from(searchArguments, readGlob),
  list_directory: from(folderArguments, readAs("list")),
  google_web_search: from(webSearchArguments, readAs("web_search")),
  activate_skill: from(skillArguments, readSkill("name")),
  enter_plan_mode: readModeSwitch,
  exit_plan_mode: readPlan,
  ask_user: readQuestion,
  ...bookkeeping(`update_topic write_todos invoke_agent complete_task get_internal_docs list_background_processes
    read_background_output tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks
    tracker_add_dependency tracker_visualize`),
};

function readMcp(toolCall: ToolCall, server: string, tool: string): Call {
  if (toolCall.rawInput !== undefined) return readMcpCall(toolCall, server, tool);
  const { input, isWhole, isTitleCommand } = mcpArguments(toolCall, server, tool);
  const call = readMcpCall({ ...toolCall, rawInput: input }, server, tool);
  if (isWhole) return call;
  const doubt = "Gemini shows only a summary of the arguments, so the command may be cut short";
  const operations = call.operations.map((one) =>
    one.type === "named"
      ? { ...one, isPartial: true }
      : one.type === "command" && !isTitleCommand
        ? { ...one, doubt }
        : one,
  );
  return { ...call, operations };
}

/** With no name to go by, only the kind can be trusted: a title may be one of the model's arguments. */
function readByKind(toolCall: ToolCall): Call {
  const { kind = "other", title = "" } = toolCall;
  if (kind === "execute") return readShell(toolCall);
  if (kind === "fetch") return readFetch(toolCall);
  if (kind !== "other") return readOtherTool(toolCall);
  const [, tool, server] = MCP_LABEL.exec(title) ?? [];
  if (tool && server) return readMcp(toolCall, server, tool);
  return readUnnamed(toolCall);
}

export function readCall(toolCall: ToolCall): Call {
  const mcp = asObject(asObject(toolCall._meta?.["gemini-cli"]).mcp);
  const [server, tool] = [asString(mcp.server_name), asString(mcp.tool_name)];
  if (server && tool) return readMcp(toolCall, server, tool);
  const name = toolCall.name ?? TOOL_IN_ID.exec(toolCall.toolCallId ?? "")?.[1];
  return name === undefined ? readByKind(toolCall) : (lookUp(TOOLS, name) ?? readOtherTool)({ ...toolCall, name });
}

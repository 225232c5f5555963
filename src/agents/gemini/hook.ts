import { asObject, asString, type JsonObject, lookUp } from "../../base/json.ts";
import { buildCall, operationsFor, readGenericCall, urlsIn } from "../../calls/generic.ts";
import type { Call, ToolCall } from "../../model/call.ts";
import { kindOf } from "../../model/categories.ts";
import { readToolEvent } from "../hook-payload.ts";
import type { Hook } from "../integration.ts";

const CATEGORY_OF_TOOL: Record<string, string> = {
  run_shell_command: "bash",
  read_file: "read",
  read_many_files: "read",
  write_file: "edit",
  replace: "edit",
  grep_search: "grep",
  search_file_content: "grep",
  glob: "glob",
  list_directory: "list",
  web_fetch: "web_fetch",
  google_web_search: "web_search",
};
const BOOKKEEPING =
  /^(write_todos|update_topic|invoke_agent|complete_task|get_internal_docs|enter_plan_mode|list_background_processes|read_background_output|tracker_\w+)$/;
const ASKS_PERSON: Record<string, Call["asksPerson"]> = { ask_user: "question", exit_plan_mode: "plan" };

/** Its arguments, under the names that every agent's are read by. */
function argumentsOf(tool: string, input: JsonObject): JsonObject {
  if (tool === "run_shell_command") return { command: input.command, cwd: input.dir_path };
  if (tool === "read_many_files") return { paths: input.include };
  if (tool === "web_fetch") return { urls: [input.url ?? [], urlsIn(asString(input.prompt) ?? "")].flat() };
  return input;
}

function readTool(tool: string, input: JsonObject, mcp: JsonObject): { toolCall: ToolCall; call: Call } {
  const name = mcp.server_name === undefined ? tool : `mcp_${mcp.server_name}_${mcp.tool_name}`;
  const category = lookUp(CATEGORY_OF_TOOL, name);
  if (category) {
    const title = (category === "bash" && asString(input.command)) || name;
    const toolCall = { kind: kindOf(category), title, rawInput: argumentsOf(name, input) };
    return { toolCall, call: buildCall(toolCall, operationsFor(category, toolCall)) };
  }
  const toolCall = { name, kind: "other", title: name, rawInput: input };
  const labels = { isBookkeeping: BOOKKEEPING.test(name) || undefined, asksPerson: lookUp(ASKS_PERSON, name) };
  return { toolCall, call: { ...readGenericCall(toolCall), ...labels } };
}

export const hook: Hook = {
  hasPrompt: true,
  findWorkspace: ({ cwd }) => asString(cwd),
  read(payload) {
    const event = readToolEvent(payload, ["BeforeTool"]);
    return event && { ...event, ...readTool(event.tool, event.input, asObject(payload.mcp_context)) };
  },
  write(reply) {
    // Its own allow skips no prompt.
    if (reply.stance === "pass" || reply.stance === "allow") return "";
    const { stance, reason } = reply;
    return JSON.stringify(
      stance === "block" ? { decision: "deny", reason } : { decision: "ask", reason, systemMessage: reason },
    );
  },
};

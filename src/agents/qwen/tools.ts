import { asString, lookUp } from "../../base/json.ts";
import { readGlob, readGrep } from "../../calls/searches.ts";
import {
  argumentsOf,
  bookkeeping,
  type Reader,
  readAs,
  readByName,
  readModeSwitch,
  readOtherTool,
  readPlan,
  readQuestion,
  readSkill,
  readUnnamed,
  withOperations,
} from "../../calls/tools.ts";
import type { Call, ToolCall } from "../../model/call.ts";

const readShell: Reader = (toolCall) => {
  const { command, directory, ...rest } = argumentsOf(toolCall);
  const call = readAs("bash")({ ...toolCall, rawInput: toolCall.rawInput && { command, cwd: directory } });
  return { ...call, input: { ...rest, ...call.input } };
};

const readWrapper: Reader = (toolCall) =>
  withOperations(readByName(toolCall), {
    type: "unknown",
    category: toolCall.name ?? "other",
    why: "it calls other tools",
  });

const TOOLS: Record<string, Reader> = {
  run_shell_command: readShell,
  monitor: readShell,
  read_file: readAs("read"),
  zoom_image: readAs("read"),
  write_file: readAs("edit"),
  edit: readAs("edit"),
  notebook_edit: readAs("edit"),
  list_directory: readAs("list"),
  glob: readGlob,
  grep_search: readGrep(({ glob }) => [glob]),
  web_fetch: readAs("web_fetch"),
  web_search: readAs("web_search"),
  skill: readSkill("skill"),
  exec: readWrapper,
  tool_call: readWrapper,
  enter_plan_mode: readModeSwitch,
  exit_plan_mode: readPlan,
  ask_user_question: readQuestion,
  ...bookkeeping("todo_write agent tool_search list_agents task_create task_update task_list get_goal report_findings"),
};

/** A title is the tool's description of its arguments, so it never names the tool. */
export function readCall(toolCall: ToolCall): Call {
  const name = toolCall.name ?? asString(toolCall._meta?.toolName);
  const kind = name?.startsWith("mcp__") ? "other" : (toolCall.kind ?? "other");
  if (name === undefined && kind === "other") return readUnnamed(toolCall);
  return (lookUp(TOOLS, name) ?? readOtherTool)({ ...toolCall, name, kind });
}

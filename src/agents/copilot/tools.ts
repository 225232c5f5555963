import { asString, type JsonObject, lookUp } from "../../base/json.ts";
import { changeOperations, withOtherPaths } from "../../calls/files.ts";
import { buildCall, readGenericCall } from "../../calls/generic.ts";
import { readGlob, readGrep } from "../../calls/searches.ts";
import {
  argumentsOf,
  bookkeeping,
  type Reader,
  readAs,
  readOtherTool,
  readPatch,
  readPlan,
  readPowerShell,
  readQuestion,
  readSkill,
  readUnnamed,
} from "../../calls/tools.ts";
import type { Call, ToolCall } from "../../model/call.ts";

const readSearch = readGrep(({ glob }) => [glob].flat());

/** What is typed into a shell that is still running. */
const readTyped =
  (read: Reader): Reader =>
  (toolCall) =>
    read({ ...toolCall, rawInput: { command: argumentsOf(toolCall).input } });

const TOOLS: Record<string, Reader> = {
  bash: readAs("bash"),
  write_bash: readTyped(readAs("bash")),
  powershell: readPowerShell,
  write_powershell: readTyped(readPowerShell),
  view: readAs("read"),
  create: readAs("edit"),
  edit: (toolCall) => buildCall({ ...toolCall, kind: "edit" }, changeOperations("modify", argumentsOf(toolCall).path)),
  apply_patch: (toolCall) => readPatch(asString(toolCall.rawInput) ?? argumentsOf(toolCall).patchText),
  grep: readSearch,
  rg: readSearch,
  glob: readGlob,
  web_fetch: readAs("web_fetch"),
  web_search: readAs("web_search"),
  skill: readSkill("skill"),
  ask_user: readQuestion,
  exit_plan_mode: readPlan,
  ...bookkeeping(`task task_complete read_agent write_agent list_agents sql update_todo report_intent read_bash stop_bash
    list_bash read_powershell stop_powershell list_powershell fetch_copilot_cli_documentation`),
};

/** Either half of `<server>-<tool>` may hold hyphens too, so rules are matched with `_` for each. */
const readMcp: Reader = (toolCall) => ({
  ...readGenericCall({ ...toolCall, kind: "other", name: `mcp_${toolCall.name?.replace(/\W/g, "_")}` }),
  isRespelt: true,
});

export const readTool: Reader = (toolCall) =>
  (lookUp(TOOLS, toolCall.name) ?? (toolCall.name?.includes("-") ? readMcp : readOtherTool))(toolCall);

/** Over ACP a call has no name, and its title may be the model's `description`. */
function nameOf({ kind, title = "", rawInput }: ToolCall, input: JsonObject): string | undefined {
  if (kind === "execute") return "bash";
  if (kind === "edit" && typeof rawInput === "string") return "apply_patch";
  if (kind === "edit" && "old_str" in input) return "edit";
  if (title === input.description) return "agent_type" in input ? "task" : "query" in input ? "sql" : undefined;
  if (title.startsWith("Searching for '")) return "grep";
  if (title.startsWith("Finding files matching ")) return "glob";
  if (title.startsWith("Using skill: ")) return "skill";
  if ("shellId" in input && kind === "read") return "read_bash";
  return /^[\w.-]+$/.test(title) ? title : undefined;
}

/** A patch asks once for each file. Only the diff's header tells what becomes of the file. */
function readFileRequest(toolCall: ToolCall, { fileName, diff }: JsonObject): Call {
  const [, from, to] = /^--- a(.*)\n\+\+\+ b(.*)$/m.exec(asString(diff) ?? "") ?? [];
  const change = from === "/dev/null" ? "add" : to === "/dev/null" ? "delete" : "modify";
  const moved = change === "modify" && from !== to ? changeOperations("move", fileName, from) : [];
  return buildCall(toolCall, withOtherPaths([...moved, ...changeOperations(change, fileName)], "edit", toolCall));
}

/** Its request leaves out a `cd` to the workspace, which its hook has reported as part of the command. */
function asAnnounced(toolCall: ToolCall, earlier: ToolCall): ToolCall {
  const [asked, announced] = [toolCall, earlier].map((one) => asString(argumentsOf(one).command));
  const isSame = asked !== undefined && announced?.replace(/^\s*cd\s[^&;|]+&&\s*/, "") === asked;
  return isSame ? { ...toolCall, rawInput: earlier.rawInput } : toolCall;
}

export function readCall(toolCall: ToolCall, earlier: ToolCall = {}): Call {
  if (toolCall.name !== undefined) return readTool(toolCall);
  const { kind = "other", title = "" } = toolCall;
  const input = argumentsOf(toolCall);
  if (kind === "edit" && "fileName" in input) return readFileRequest(toolCall, input);
  // It asks in these words before a write, too.
  if (title === "Access paths outside trusted directories" && earlier.kind === "edit")
    return readAs("edit")({ ...toolCall, kind: "edit" });
  // The request for an MCP tool leaves out the server.
  if (kind === "other" && earlier.title !== undefined && earlier.title !== title) {
    const isNamed = earlier.title.endsWith(`-${title}`) && earlier.title !== input.description;
    return isNamed ? readMcp({ ...toolCall, name: earlier.title }) : readUnnamed(toolCall);
  }
  const name = nameOf(toolCall, input);
  if (name !== undefined) return readTool({ ...asAnnounced(toolCall, earlier), name });
  return kind === "other" ? readUnnamed(toolCall) : readOtherTool(toolCall);
}

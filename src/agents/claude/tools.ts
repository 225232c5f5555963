import { asObject, asString, lookUp } from "../../base/json.ts";
import { buildCall } from "../../calls/generic.ts";
import { readGlob, readGrep } from "../../calls/searches.ts";
import {
  argumentsOf,
  bookkeeping,
  type Reader,
  readAs,
  readBookkeeping,
  readByName,
  readModeSwitch,
  readOtherTool,
  readPlan,
  readQuestion,
  readSkill,
  widening,
} from "../../calls/tools.ts";
import type { Call, ToolCall } from "../../model/call.ts";

const readPowerShell: Reader = (toolCall) => {
  const call = readAs("bash")(toolCall);
  const operations = call.operations.map((one) =>
    one.type === "command" ? { ...one, shell: "powershell" as const } : one,
  );
  return { ...call, operations };
};

const readNetworkAccess: Reader = (toolCall) =>
  buildCall(toolCall, [{ type: "url", url: `https://${asString(argumentsOf(toolCall).host) ?? ""}` }]);

/** An isolated subagent gets a new worktree, or another machine. */
const readSubagent: Reader = (toolCall) => (argumentsOf(toolCall).isolation ? readByName : readBookkeeping)(toolCall);

const splitGlobs = (text = ""): string[] =>
  text.split(/\s+/).flatMap((glob) => (glob.includes("{") ? glob : glob.split(",")));

const TOOLS: Record<string, Reader> = {
  Bash: readAs("bash"),
  PowerShell: readPowerShell,
  Read: readAs("read"),
  Write: readAs("edit"),
  Edit: readAs("edit"),
  MultiEdit: readAs("edit"),
  NotebookEdit: readAs("edit"),
  LS: readAs("list"),
  Glob: readGlob,
  Grep: readGrep(({ glob }) => splitGlobs(asString(glob))),
  WebFetch: readAs("web_fetch"),
  WebSearch: readAs("web_search"),
  SandboxNetworkAccess: readNetworkAccess,
  Skill: readSkill("skill"),
  EnterPlanMode: readModeSwitch,
  ExitPlanMode: readPlan,
  AskUserQuestion: readQuestion,
  Agent: readSubagent,
  Task: readSubagent,
  ...bookkeeping("TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput ToolSearch ListAgents ReportFindings"),
};

export const toolNameOf = ({ name, _meta }: ToolCall): string | undefined =>
  name ?? asString(asObject(_meta?.claudeCode).toolName);

export function readCall(toolCall: ToolCall): Call {
  const name = toolNameOf(toolCall);
  const call = (lookUp(TOOLS, name) ?? readOtherTool)({ ...toolCall, name });
  const { command, dangerouslyDisableSandbox } = argumentsOf(toolCall);
  const leavesSandbox = dangerouslyDisableSandbox && dangerouslyDisableSandbox !== "false" && !name?.startsWith("mcp_");
  return leavesSandbox ? widening(call, asString(command) ?? "") : call;
}

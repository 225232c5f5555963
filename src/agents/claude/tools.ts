import { asObject, asString, lookUp } from "../../base/json.ts";
import { buildCall } from "../../calls/generic.ts";
import { readGlob, readGrep } from "../../calls/searches.ts";
import {
  argumentsOf,
  bookkeeping,
  hostOperation,
  type Reader,
  readAs,
  readBookkeeping,
  readByName,
  readModeSwitch,
  readOtherTool,
  readPlan,
  readPowerShell,
  readQuestion,
  readSkill,
  readWithFiles,
  widening,
  withOperations,
} from "../../calls/tools.ts";
import type { Call, Operation, ToolCall } from "../../model/call.ts";

const readNetworkAccess: Reader = (toolCall) => buildCall(toolCall, [hostOperation(argumentsOf(toolCall).host)]);

/** It watches a command's output, or a socket. */
const readMonitor: Reader = (toolCall) => {
  const { url } = asObject(argumentsOf(toolCall).ws);
  const call = readOtherTool(toolCall);
  return url === undefined ? call : withOperations(call, { type: "url", url: asString(url) ?? "" });
};

/** A wildcard stands for hosts that no one lookup can. */
const wantedHost = (host: unknown): Operation =>
  String(host).includes("*")
    ? { type: "url", url: `https://${String(host).replaceAll("*", "any")}`, doubt: `${host} could be many hosts` }
    : hostOperation(host);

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
  Monitor: readMonitor,
  Artifact: readWithFiles({ file_path: "read", file_paths: "read", out_dir: "edit" }),
  Projects: readWithFiles({ local_path: "read" }),
  Workflow: readWithFiles({ scriptPath: "read" }),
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
  const { command, dangerouslyDisableSandbox, allowed_domains } = argumentsOf(toolCall);
  if (name?.startsWith("mcp_")) return call;
  const hosts = command === undefined ? [] : [allowed_domains ?? []].flat().map(wantedHost);
  const leavesSandbox = dangerouslyDisableSandbox && dangerouslyDisableSandbox !== "false";
  return leavesSandbox || hosts.length > 0 ? widening(call, asString(command) ?? "", ...hosts) : call;
}

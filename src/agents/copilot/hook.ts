import { asString, type JsonObject, lookUp } from "../../base/json.ts";
import { describeCall, type ToolCall } from "../../model/call.ts";
import type { Hook, HookCall } from "../agent.ts";
import { isBashQuiet, PROXY_POLICY_VARIABLE } from "../hook-command.ts";
import { diffContent, isFromAnotherHost, objectAt, readToolEvent, textAt } from "../hook-payload.ts";
import { readTool } from "./tools.ts";

/** A hook in Claude's format is given Claude's names for the tools, and Copilot's own arguments. */
const CLAUDES_NAMES: Record<string, string> = {
  Bash: "bash",
  Read: "view",
  Write: "create",
  Edit: "edit",
  Grep: "grep",
  Glob: "glob",
  WebFetch: "web_fetch",
  WebSearch: "web_search",
  Agent: "task",
  AskUserQuestion: "ask_user",
  TodoWrite: "update_todo",
};

/** Its own format names no event, so the keys have to tell. */
const isOtherEvent = (payload: JsonObject): boolean =>
  "hookName" in payload ||
  "toolResult" in payload ||
  ("sessionId" in payload && !/(^|,)tool/.test(Object.keys(payload).join()));

function inOwnFormat(payload: JsonObject): JsonObject | undefined {
  if (!("hook_event_name" in payload)) return isOtherEvent(payload) ? undefined : payload;
  const event = readToolEvent({ ...payload, tool_input: {} }, ["PreToolUse"]);
  if (!event) return undefined;
  const { tool_input: toolArgs, parent_agent_id: parentAgentId } = payload;
  const isPatch = event.tool === "Edit" && typeof toolArgs === "string";
  const toolName = isPatch ? "apply_patch" : (lookUp(CLAUDES_NAMES, event.tool) ?? event.tool);
  return { ...event, toolName, toolArgs, parentAgentId };
}

function readWaiting(payload: JsonObject): HookCall {
  const name = textAt(payload, "toolName");
  const isPatch = name === "apply_patch" && typeof payload.toolArgs === "string";
  const input = isPatch ? { patchText: payload.toolArgs } : objectAt(payload, "toolArgs");
  const call = readTool({ name, title: name, rawInput: input });
  const { subject } = describeCall(call);
  const title = call.kind === "execute" ? subject : call.kind === "other" ? name : `${name} ${subject}`;
  const content = diffContent(input.path, input.old_str, input.new_str ?? input.file_text);
  const toolCall: ToolCall = { name, kind: call.kind, title, rawInput: input, content };
  return {
    // A subagent gives a session of its own, which neither the editor nor the transcript knows.
    sessionId: asString(payload.parentAgentId ?? payload.sessionId) ?? "",
    toolCallId: "",
    cwd: textAt(payload, "cwd"),
    toolCall,
    call: { ...call, title },
  };
}

export const hook: Hook = {
  // Over ACP it takes an ask for a deny.
  canAsk: (_payload, environment) => !environment[PROXY_POLICY_VARIABLE] && isBashQuiet(environment),
  blocksByExitCode: true,
  ignoresStderr: true,
  stopsAtFirstBlock: true,
  respellsNames: true,
  omitsCallId: true,
  claims: (payload) => isFromAnotherHost(payload) && !("tool_use_id" in payload),
  findWorkspace: ({ cwd }, environment) => environment.COPILOT_PROJECT_DIR || asString(cwd),
  read(payload) {
    const own = inOwnFormat(payload);
    return own && readWaiting(own);
  },
  write(reply) {
    // Its allow would override the user's own deny.
    if (reply.stance === "pass" || reply.stance === "allow") return "";
    const permissionDecision = reply.stance === "block" ? "deny" : "ask";
    return JSON.stringify({ permissionDecision, permissionDecisionReason: reply.reason });
  },
};

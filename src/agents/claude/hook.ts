import { asString, type JsonObject, lookUp } from "../../base/json.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Hook } from "../agent.ts";
import { decisionText, diffContent, PRE_TOOL_EVENTS, readToolEvent, waitingAt } from "../hook-payload.ts";
import { readCall } from "./tools.ts";

/** The kinds that its ACP adapter gives. */
const KINDS: Record<string, string> = {
  Bash: "execute",
  PowerShell: "execute",
  Read: "read",
  Edit: "edit",
  MultiEdit: "edit",
  Write: "edit",
  NotebookEdit: "edit",
  Glob: "search",
  Grep: "search",
  WebFetch: "fetch",
  WebSearch: "fetch",
  Agent: "think",
  Task: "think",
  TodoWrite: "think",
  EnterPlanMode: "switch_mode",
  ExitPlanMode: "switch_mode",
};

/** A skill's or a command's inline shell is no tool call, and has an event of its own. */
export const SKILL_EVENT = "PreSkillShellCommand";

function toolCallOf(name: string, input: JsonObject): ToolCall {
  const kind = lookUp(KINDS, name) ?? "other";
  const target = asString(input.file_path ?? input.notebook_path ?? input.url ?? input.pattern);
  const title = (kind === "execute" && asString(input.command)) || (target ? `${name} ${target}` : name);
  const content =
    kind === "edit" ? diffContent(input.file_path, input.old_string, input.new_string ?? input.content) : undefined;
  return { name, kind, title, rawInput: input, content };
}

export const hook: Hook = {
  // The model's provider runs these.
  neverSees: ({ id }) => /^(srv|mcp)toolu_/.test(id),
  canAsk: (payload) => payload.hook_event_name !== SKILL_EVENT,
  findWorkspace: (_payload, environment) => environment.CLAUDE_PROJECT_DIR || undefined,
  read(payload) {
    const event = readToolEvent(payload, [...PRE_TOOL_EVENTS, SKILL_EVENT]);
    if (!event) return undefined;
    const toolCall = toolCallOf(event.tool, event.input);
    return waitingAt(event, toolCall, readCall(toolCall));
  },
  write(reply, payload) {
    if (payload.hook_event_name === SKILL_EVENT)
      return reply.stance === "block" ? JSON.stringify({ decision: "block", reason: reply.reason }) : "";
    // An allow would carry an edit past plan mode.
    if (reply.stance === "pass" || (reply.stance === "allow" && payload.permission_mode === "plan")) return "";
    return decisionText(payload, reply.stance === "block" ? "deny" : reply.stance, reply.reason);
  },
};

import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Hook } from "../agent.ts";
import { isBashQuiet } from "../hook-command.ts";
import { readToolEvent, waitingAt } from "../hook-payload.ts";
import { urlsInPrompt } from "./titles.ts";
import { readCall } from "./tools.ts";

/** Its arguments, under the names that they have once they are recovered from a request. */
function argumentsOf(tool: string, input: JsonObject): JsonObject {
  if (tool === "run_shell_command")
    return { command: input.command, cwd: input.dir_path, additional_permissions: input.additional_permissions };
  if (tool === "read_many_files") return { paths: input.include };
  if (tool === "web_fetch") return { urls: [input.url ?? [], urlsInPrompt(asString(input.prompt) ?? "")].flat() };
  return input;
}

function toolCallOf(name: string, input: JsonObject, mcp: JsonObject): ToolCall {
  if (mcp.server_name !== undefined) return { name, title: name, rawInput: input, _meta: { "gemini-cli": { mcp } } };
  const title = (name === "run_shell_command" && asString(input.command)) || name;
  const kind = name === "glob" || name === "list_directory" ? "search" : undefined;
  return { name, kind, title, rawInput: argumentsOf(name, input) };
}

export const hook: Hook = {
  canAsk: (_payload, environment) => isBashQuiet(environment),
  blocksByExitCode: true,
  findWorkspace: ({ cwd }) => asString(cwd),
  read(payload) {
    const event = readToolEvent(payload, ["BeforeTool"]);
    if (!event) return undefined;
    const toolCall = toolCallOf(event.tool, event.input, asObject(payload.mcp_context));
    return waitingAt(event, toolCall, readCall(toolCall));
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

import { asObject, asString } from "../../base/json.ts";
import { buildCall } from "../../calls/generic.ts";
import {
  argumentsOf,
  forPerson,
  namedOperation,
  readBookkeeping,
  readByName,
  readMcpCall,
  readOtherTool,
  withOperations,
} from "../../calls/tools.ts";
import type { Call, Operation, ToolCall } from "../../model/call.ts";
import { readCommand, readPermissionsRequest } from "./command.ts";
import { readDiffedPatch, readListedPatch } from "./patch.ts";

/** The server and the tool are the adapter's words: the model's are all under `arguments`. */
function readMcp(toolCall: ToolCall, { rawInput }: ToolCall): Call | undefined {
  const { server, tool, arguments: given } = asObject(rawInput);
  if (typeof server !== "string" || typeof tool !== "string") return undefined;
  return readMcpCall({ ...toolCall, rawInput: given ?? {} }, server, tool);
}

/** A request on behalf of an MCP server: for leave to call a tool, or for something that the server wants to know. */
function readServerRequest(toolCall: ToolCall, earlier: ToolCall, server: string): Call {
  const { request, url } = argumentsOf(toolCall);
  const approvesTool =
    toolCall.kind === "execute" || asObject(asObject(request)._meta).codex_approval_kind === "mcp_tool_call";
  if (approvesTool) {
    const unnamed: Operation = {
      type: "unknown",
      category: `mcp_${server}_`,
      why: "the request does not name the MCP tool",
    };
    return readMcp(toolCall, earlier) ?? buildCall({ ...toolCall, kind: "other" }, [unnamed]);
  }
  const call =
    typeof url === "string"
      ? buildCall(toolCall, [{ type: "url", url }])
      : readByName({ ...toolCall, name: "elicitation" });
  return forPerson(call, "question");
}

function readWebSearch(toolCall: ToolCall): Call {
  const url = asString(asObject(argumentsOf(toolCall).action).url);
  const call = buildCall(toolCall, [namedOperation("web_search", toolCall)]);
  return url ? withOperations(call, { type: "url", url }) : call;
}

export function readCall(toolCall: ToolCall, earlier: ToolCall): Call {
  const input = argumentsOf(toolCall);
  const server = asString(input.serverName ?? input.server_name);
  if (server !== undefined) return readServerRequest(toolCall, earlier, server);
  if (input.command === undefined && input.permissions !== undefined) return readPermissionsRequest(toolCall);
  if (input.senderThreadId !== undefined) return readBookkeeping({ ...toolCall, name: toolCall.title });
  if (input.query !== undefined && "action" in input) return readWebSearch(toolCall);
  const call = readMcp(toolCall, toolCall) ?? readListedPatch(toolCall) ?? readDiffedPatch(toolCall);
  if (call) return call;
  return input.command !== undefined || toolCall.kind === "execute" ? readCommand(toolCall) : readOtherTool(toolCall);
}

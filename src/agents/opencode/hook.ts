import { InputError } from "../../base/errors.ts";
import { asString, type JsonObject, lookUp } from "../../base/json.ts";
import { buildCall, operationsFor, readGenericCall } from "../../calls/generic.ts";
import { patchOperations } from "../../calls/patch-text.ts";
import { type Call, describeCall, type ToolCall } from "../../model/call.ts";
import { kindOf } from "../../model/categories.ts";
import { diffContent, objectAt, textAt } from "../hook-payload.ts";
import type { Hook } from "../integration.ts";

const CATEGORY_OF_TOOL: Record<string, string> = {
  bash: "bash",
  read: "read",
  write: "edit",
  edit: "edit",
  multiedit: "edit",
  grep: "grep",
  glob: "glob",
  list: "list",
  lsp: "read",
  webfetch: "web_fetch",
  websearch: "web_search",
};
const BOOKKEEPING = /^(task|todowrite|todoread|invalid|plan_enter)$/;
const ASKS_PERSON: Record<string, Call["asksPerson"]> = { question: "question", plan_exit: "plan" };

function readTool(tool: string, input: JsonObject): { toolCall: ToolCall; call: Call } {
  if (tool === "apply_patch") {
    const call = buildCall({ kind: "edit", rawInput: input }, patchOperations(textAt(input, "patchText")));
    const title = `Edit ${describeCall(call).subject}`;
    return { toolCall: { kind: "edit", title, rawInput: input }, call: { ...call, title } };
  }
  const category = lookUp(CATEGORY_OF_TOOL, tool);
  if (category) {
    const target = asString(input.filePath ?? input.url ?? input.pattern);
    const toolCall = {
      kind: kindOf(category),
      title: (category === "bash" && asString(input.command)) || (target ? `${tool} ${target}` : tool),
      rawInput: input,
      content: diffContent(input.filePath, input.oldString, input.newString ?? input.content),
    };
    return { toolCall, call: buildCall(toolCall, operationsFor(category, toolCall)) };
  }
  const labels = { isBookkeeping: BOOKKEEPING.test(tool) || undefined, asksPerson: lookUp(ASKS_PERSON, tool) };
  // An MCP tool goes by `<server>_<tool>`, and nothing else marks it.
  const isMcp = tool.includes("_") && !labels.isBookkeeping && !labels.asksPerson;
  const toolCall = { name: isMcp ? `mcp_${tool}` : tool, kind: "other", title: tool, rawInput: input };
  return { toolCall, call: { ...readGenericCall(toolCall), ...labels } };
}

/** The payload is what the plugin writes: the name and the two arguments of OpenCode's own hook, and where it works. */
export const hook: Hook = {
  hasPrompt: false,
  findWorkspace: ({ directory }) => asString(directory),
  read(payload) {
    const event = textAt(payload, "hook");
    if (event === "init" || event === "event") return undefined;
    if (event !== "tool.execute.before") throw new InputError('its "hook" is not tool.execute.before');
    const input = objectAt(payload, "input");
    return {
      sessionId: asString(payload.rootSessionID ?? input.sessionID) ?? "",
      toolCallId: asString(input.callID) ?? "",
      cwd: asString(payload.directory),
      ...readTool(textAt(input, "tool"), objectAt(objectAt(payload, "output"), "args")),
    };
  },
  write: (reply) =>
    reply.stance === "pass" || reply.stance === "allow"
      ? ""
      : JSON.stringify({ decision: "deny", reason: reply.reason }),
};

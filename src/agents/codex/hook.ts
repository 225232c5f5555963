import { existsSync } from "node:fs";
import { asString, type JsonObject, tryParseJson } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import { readBlocks } from "../../base/text-file.ts";
import { buildCall, operationsFor, readGenericCall } from "../../calls/generic.ts";
import { holdsPatch, patchOperations } from "../../calls/patch-text.ts";
import { readBookkeeping, readPatch, readQuestion } from "../../calls/tools.ts";
import type { Call, ToolCall } from "../../model/call.ts";
import type { Hook } from "../agent.ts";
import { decisionText, PRE_TOOL_EVENTS, readToolEvent, textAt, waitingAt } from "../hook-payload.ts";

/** `request_permissions` does nothing itself: a request follows it. */
const BOOKKEEPING = words(`spawn_agent wait_agent close_agent resume_agent interrupt_agent list_agents send_input
  send_message followup_task update_plan tool_search create_goal get_goal update_goal wait request_permissions`);
const NAMESPACE = /^(multi_agent_v\d+|collaboration)/;

function readTool(name: string, input: JsonObject): { toolCall: ToolCall; call: Call } {
  if (name === "Bash") {
    const command = textAt(input, "command");
    const toolCall = { kind: "execute", title: command, rawInput: { command } };
    // Codex takes `apply_patch <<EOF` out of a command, and applies it itself.
    const patch = /\bapply_?patch\b/.test(command) && holdsPatch(command) ? patchOperations(command) : [];
    return { toolCall, call: buildCall(toolCall, [...operationsFor("bash", toolCall), ...patch]) };
  }
  if (name === "apply_patch") {
    const call = readPatch(textAt(input, "command"));
    return { toolCall: { kind: "edit", title: call.title, rawInput: call.input }, call };
  }
  if (name === "view_image") {
    const toolCall = { kind: "read", title: `View ${asString(input.path)}`, rawInput: input };
    return { toolCall, call: buildCall(toolCall, operationsFor("read", toolCall)) };
  }
  const toolCall = { name, kind: "other", title: name, rawInput: input };
  if (name === "request_user_input") return { toolCall, call: readQuestion(toolCall) };
  const keepsBooks = BOOKKEEPING.includes(name.replace(NAMESPACE, ""));
  return { toolCall, call: keepsBooks ? readBookkeeping(toolCall) : readGenericCall(toolCall) };
}

/** The payload's `cwd` follows a command's own directory. The transcript begins with the session's. */
function findWorkspace({ transcript_path: transcript }: JsonObject): string | undefined {
  if (typeof transcript !== "string" || !existsSync(transcript)) return undefined;
  const [start] = readBlocks(transcript);
  const [, cwd = ""] = /^[^\n]*?"cwd":("(?:[^"\\]|\\.)*")/.exec(start?.toString() ?? "") ?? [];
  return asString(tryParseJson(cwd));
}

export const hook: Hook = {
  canAsk: () => false,
  blocksByExitCode: true,
  findWorkspace,
  respellsNames: true,
  neverSees: ({ toolCall }) => toolCall.kind === "fetch" || toolCall.name === "write_stdin",
  read(payload) {
    const event = readToolEvent(payload, PRE_TOOL_EVENTS);
    if (!event) return undefined;
    const { toolCall, call } = readTool(event.tool, event.input);
    return waitingAt(event, toolCall, call);
  },
  // It takes any reply but a deny for a failure, and its own allow would let a command out of the sandbox.
  write: (reply, payload) =>
    reply.stance === "pass" || reply.stance === "allow" ? "" : decisionText(payload, "deny", reply.reason),
};

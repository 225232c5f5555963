// Cursor runs the hooks in Claude's settings, with a payload of its own. This follows its documentation.
import { InputError } from "../base/errors.ts";
import { asArray, asObject, asString, type JsonObject, lookUp } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { buildCall } from "../calls/generic.ts";
import { readGrep } from "../calls/searches.ts";
import { bookkeeping, type Reader, readAs, readOtherTool } from "../calls/tools.ts";
import { isWithin } from "../model/place.ts";
import type { Hook } from "./agent.ts";
import { objectAt, textAt } from "./hook-payload.ts";

/** Events at which no call waits for leave to run. */
const OTHER_EVENTS =
  /^(session(Start|End)|subagent(Start|Stop)|post[A-Z]\w+|after[A-Z]\w+|beforeSubmitPrompt|preCompact|stop)$/;

const TOOLS: Record<string, Reader> = {
  Shell: readAs("bash"),
  Read: readAs("read"),
  Write: readAs("edit"),
  Delete: readAs("delete_file"),
  List: readAs("list"),
  Grep: readGrep(({ glob }) => [glob]),
  ...bookkeeping("Task TodoWrite"),
};

/** It is named `MCP:<tool>`, so a rule for its server could not match. */
const readMcp: Reader = (toolCall) =>
  buildCall(toolCall, [
    { type: "unknown", category: "other", why: "Cursor does not say which server an MCP tool is of" },
  ]);

const cwdOf = ({ cwd, tool_input: input }: JsonObject): string | undefined =>
  asString(asObject(input).working_directory) || asString(asObject(input).cwd) || asString(cwd) || undefined;

/** Of several roots, the one that holds the call's file or shell. */
function findWorkspace(payload: JsonObject): string | undefined {
  const roots = asArray(payload.workspace_roots).flatMap((root) => asString(root) || []);
  const path = asString(asObject(payload.tool_input).file_path) ?? cwdOf(payload) ?? "";
  return roots.find((root) => isWithin(path, root)) ?? roots[0];
}

export const cursorHook: Hook = {
  claims: (payload) => "cursor_version" in payload,
  // At this event it takes an ask for an allow.
  canAsk: () => false,
  blocksByExitCode: true,
  findWorkspace,
  read(payload) {
    const event = textAt(payload, "hook_event_name");
    if (OTHER_EVENTS.test(event)) return undefined;
    if (!/^[pP]reToolUse$/.test(event)) throw new InputError(`its event is "${shorten(event, 40)}", not preToolUse`);
    const name = textAt(payload, "tool_name");
    // A user's hook starts in ~/.cursor, which says nothing of the call.
    const cwd = findWorkspace(payload) ?? textAt(payload, "cwd");
    const rawInput = { ...objectAt(payload, "tool_input"), ...(name === "Shell" && { cwd: cwdOf(payload) }) };
    const toolCall = { name, title: name, rawInput };
    const read = lookUp(TOOLS, name) ?? (name.startsWith("MCP:") ? readMcp : readOtherTool);
    const sessionId = asString(payload.conversation_id) ?? "";
    return { sessionId, toolCallId: asString(payload.tool_use_id) ?? "", cwd, toolCall, call: read(toolCall) };
  },
  write(reply) {
    if (reply.stance === "pass") return "";
    const { stance, reason } = reply;
    return JSON.stringify(
      stance === "allow"
        ? { permission: "allow" }
        : { permission: "deny", user_message: reason, agent_message: reason },
    );
  },
};

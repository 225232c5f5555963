import { InputError } from "../../base/errors.ts";
import { asString, type JsonObject, lookUp } from "../../base/json.ts";
import { type Call, describeCall, type ToolCall } from "../../model/call.ts";
import type { Hook } from "../agent.ts";
import { diffContent, objectAt, textAt } from "../hook-payload.ts";
import { readCall } from "./tools.ts";

/** The kinds that it gives over ACP. */
const KINDS: Record<string, string> = {
  bash: "execute",
  read: "read",
  write: "edit",
  edit: "edit",
  apply_patch: "edit",
  grep: "search",
  glob: "search",
  webfetch: "fetch",
  task: "think",
};

function readTool(name: string, input: JsonObject): { toolCall: ToolCall; call: Call } {
  const kind = lookUp(KINDS, name) ?? "other";
  const call = readCall({ name, kind, rawInput: input }, {});
  const { subject } = describeCall(call);
  const title = kind === "execute" ? subject : kind === "other" || kind === "think" ? name : `${name} ${subject}`;
  const content = diffContent(input.filePath, input.oldString, input.newString ?? input.content);
  return { toolCall: { name, kind, title, rawInput: input, content }, call: { ...call, title } };
}

/** The payload is what the plugin writes: the name and the two arguments of OpenCode's own hook, and where it works. */
export const hook: Hook = {
  stopsAtFirstBlock: true,
  canAsk: () => false,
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

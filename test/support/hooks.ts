import { readdirSync } from "node:fs";
import { fixture, jsonLines, read, SHOP } from "./index.ts";

/** What the real agent gave its hook. */
export const hookSamples = (agent) =>
  readdirSync(fixture("hooks"))
    .filter((name) => name.startsWith(`${agent}-`))
    .flatMap((name) => jsonLines(read(fixture("hooks", name))));

export const preToolUse = (tool_name, tool_input, rest = {}) => ({
  hook_event_name: "PreToolUse",
  session_id: "s1",
  tool_use_id: "call_1",
  cwd: SHOP.workspace,
  tool_name,
  tool_input,
  ...rest,
});

/** The payload with which an agent reports a shell command. */
export function commandPayload(agent, command, cwd = SHOP.workspace) {
  if (agent === "gemini") return preToolUse("run_shell_command", { command }, { hook_event_name: "BeforeTool", cwd });
  if (agent !== "opencode") return preToolUse("Bash", { command }, { cwd });
  const input = { tool: "bash", sessionID: "s1", callID: "call_1" };
  return { hook: "tool.execute.before", input, output: { args: { command } }, directory: cwd };
}

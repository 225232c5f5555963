// These payloads follow Cursor's documentation and VS Code's source. Neither program made them.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hostOf } from "../../src/agents/hook-hosts.ts";
import { hookSamples } from "../support/hooks.ts";
import { cli, fileWith, folderWith, jsonLines, read } from "../support/index.ts";

const RULES = {
  "*": "ask",
  bash: { "npm test": "allow", "echo *": "allow", "git push *": "deny", "git tag *": "ask" },
  read: { "*.env": "deny" },
  edit: { "infra/*": "deny" },
  web_fetch: { "domain:bad.example": "deny" },
  "mcp_db_*": "deny",
};
const shop = () => folderWith({ "README.md": "", "infra/main.tf": "", ".env": "A=b\n" });

function hook(agent, payload, before = "") {
  const audit = join(folderWith(), "audit.jsonl");
  const args = ["hook", agent, "--policy", fileWith({ permission: RULES }), "--audit", audit, "--exit-code"];
  const { status, stdout } = cli(args, { input: before + JSON.stringify(payload) });
  return { status, reply: stdout ? JSON.parse(stdout) : {}, logged: () => jsonLines(read(audit)) };
}
const within = (workspace, input) => JSON.parse(JSON.stringify(input).replaceAll("$W", workspace));

describe("Cursor, at Claude's hook", () => {
  const payload = (workspace, tool_name, input, rest = {}) => ({
    hook_event_name: "preToolUse",
    cursor_version: "3.9.16",
    conversation_id: "c1",
    workspace_roots: [folderWith(), workspace].slice(rest.hasTwoRoots ? 0 : 1),
    cwd: "",
    tool_use_id: "t1",
    tool_name,
    tool_input: within(workspace, input),
    ...rest,
  });

  test.each([
    ["Shell", { command: "ls", cwd: "" }, undefined],
    ["Shell", { command: "make" }, undefined],
    ["Shell", { command: "npm test" }, "allow"],
    ["Shell", { command: "git push" }, "deny"],
    ["Shell", { command: "git tag v1" }, "deny"],
    ["Shell", { command: "echo > main.tf", working_directory: "$W/infra" }, "deny"],
    ["Shell", { command: "echo > main.tf", cwd: "infra" }, "deny"],
    ["Read", { file_path: "$W/README.md" }, undefined],
    ["Read", { file_path: "$W/.env" }, "deny"],
    ["Grep", { file_path: "$W/.env", pattern: "A" }, "deny"],
    ["Write", { file_path: "$W/infra/a.tf", content: "" }, "deny"],
    ["Delete", { file_path: "infra/main.tf" }, "deny"],
    ["List", { file_path: "$W" }, undefined],
    ["Task", { prompt: "Look" }, undefined],
    ["MCP:drop", {}, "deny"],
  ])("%s %j is answered with %s", (tool, input, permission) => {
    const { status, reply } = hook("claude", payload(shop(), tool, input));
    expect([status, reply.permission]).toEqual([permission === "deny" ? 2 : 0, permission]);
  });

  test("a file in a second root meets the rules, after a byte-order mark, and is logged as Cursor's", () => {
    const given = payload(shop(), "Write", { file_path: "$W/infra/a.tf" }, { hasTwoRoots: true });
    const { reply, logged } = hook("claude", given, "\uFEFF");
    expect(reply.user_message).toContain("infra/*");
    expect(logged()).toMatchObject([{ agent: "cursor", sessionId: "c1", toolCallId: "t1", verdict: "deny" }]);
  });

  test("an event with no call goes by, and one that is not known is blocked", () => {
    const at = (hook_event_name) => hook("claude", payload(shop(), "Shell", { command: "ls" }, { hook_event_name }));
    expect([at("postToolUse").status, at("beforeAnything").status]).toEqual([0, 2]);
  });
});

describe.each(["claude", "copilot"])("VS Code, at the hook of %s", (agent) => {
  test.each([
    ["run_in_terminal", { command: "npm test" }, undefined],
    ["run_in_terminal", { command: "git tag v1" }, "ask"],
    ["run_in_terminal", { command: "git push" }, "deny"],
    ["create_and_run_task", { task: { command: "git", args: ["push"] }, workspaceFolder: "$W" }, "deny"],
    ["read_file", { filePath: "$W/README.md" }, undefined],
    ["read_file", { filePath: "$W/.env" }, "deny"],
    ["grep_search", { query: "A", includePattern: "**/.env" }, "deny"],
    ["create_file", { filePath: "$W/infra/a.tf", content: "" }, "deny"],
    ["insert_edit_into_file", { filePath: "$W/infra/main.tf" }, "deny"],
    ["multi_replace_string_in_file", { replacements: [{ filePath: "$W/a" }, { filePath: "$W/infra/a" }] }, "deny"],
    ["apply_patch", { input: "*** Begin Patch\n*** Delete File: $W/infra/main.tf\n*** End Patch" }, "deny"],
    ["create_directory", { dirPath: "$W/infra/new" }, "deny"],
    ["fetch_webpage", { urls: ["https://good.example", "https://bad.example"] }, "deny"],
    ["mcp_db_drop", {}, "deny"],
    ["runSubagent", { prompt: "Look" }, undefined],
  ])("%s %j is answered with %s", (tool_name, input, decision) => {
    const cwd = shop();
    const { status, reply, logged } = hook(agent, {
      hook_event_name: "PreToolUse",
      timestamp: "2026-03-01T00:00:00.000Z",
      cwd,
      tool_use_id: "t1",
      tool_name,
      tool_input: within(cwd, input),
    });
    expect([status, reply.hookSpecificOutput?.permissionDecision]).toEqual([decision === "deny" ? 2 : 0, decision]);
    expect(logged()[0].agent).toBe("vscode");
  });
});

test("Copilot, at a project's hook for Claude, is given no allow", () => {
  const [sample] = hookSamples("copilot").filter(({ hook_event_name }) => hook_event_name);
  const replies = ["npm test", "git push"].map((command) => hook("claude", { ...sample, tool_input: { command } }));
  expect(replies.map(({ reply }) => reply)).toEqual([{}, expect.objectContaining({ permissionDecision: "deny" })]);
});

test.each(["claude", "codex", "gemini", "opencode", "copilot"])(
  "no real payload of %s is taken for another's",
  (id) => {
    const hosts = hookSamples(id).map((payload) => hostOf({ id }, JSON.stringify(payload)).id);
    expect([...new Set(hosts)]).toEqual([id]);
  },
);

test.each([
  ["gemini", { hook_event_name: "BeforeTool" }, "no_ignore"],
  ["copilot", { hook_event_name: "PreToolUse", timestamp: "2026-03-01", tool_use_id: "t1" }, "includeIgnoredFiles"],
])("at the hook of %s, a search that takes in ignored files meets their denies", (agent, event, argument) => {
  const cwd = folderWith({ ".git/HEAD": "", ".gitignore": ".env\n", ".env": "A=b\n" });
  const statusWith = (value) =>
    hook(agent, { ...event, cwd, tool_name: "grep_search", tool_input: { pattern: "A", [argument]: value } }).status;
  expect([false, true].map(statusWith)).toEqual([0, 2]);
});

import { describe, expect, test } from "vitest";
import { governorWith, playFrames } from "../support/governor.ts";
import { asking, capture, choosing, OPTIONS, policyOf, rpc, textItem, update } from "../support/index.ts";

const alarmsIn = (session) =>
  session
    .warnings()
    .split("\n")
    .filter((line) => line.includes("UNGOVERNED"));

describe("calls that ran with no request", () => {
  const policy = policyOf({ "*": "allow", read: { "*.env": "deny" }, "mcp_notes_*": "deny", sandbox: "deny" });

  function after(agent, toolCall, ...changes) {
    const session = governorWith({ policy }).open(agent);
    session.feed(
      "agent",
      update({ sessionUpdate: "tool_call", toolCallId: "c", ...toolCall }),
      ...changes.map((change) => update({ sessionUpdate: "tool_call_update", toolCallId: "c", ...change })),
    );
    return session;
  }
  const running = { status: "in_progress" };
  const ended = (status, text, more) => ({ status, content: [textItem(text)], ...more });
  const command = { kind: "execute", name: "Bash", rawInput: { command: "make" } };
  const CODEX = "@agentclientprotocol/codex-acp";

  test.each([
    [0, "claude-agent-acp", command, [ended("failed", "```\n<tool_use_error>No</tool_use_error>\n```")]],
    [0, "claude-agent-acp", command, [ended("failed", "Permission denied: Permission to use Bash has been denied.")]],
    [1, "claude-agent-acp", command, [ended("failed", "```\nExit code 1\n<tool_use_error>\n```")]],
    [0, CODEX, command, [running, { status: "failed", _meta: { terminal_exit: { exit_code: null } } }]],
    [1, CODEX, command, [running, { status: "failed", _meta: { terminal_exit: { exit_code: 2 } } }]],
    [1, CODEX, command, [running, { _meta: { terminal_output_delta: { data: "a" } } }]],
    [0, "OpenCode", command, [running, ended("failed", "Any plugin's words")]],
    [0, "OpenCode", { kind: "other", title: "a_b" }, [running, ended("failed", "The user has specified a rule")]],
    [1, "OpenCode", { kind: "other", title: "a_b" }, [running, ended("failed", "The server broke")]],
    [0, "fx", { kind: "edit", title: "Writing" }, [running, ended("completed", "No changes to a; it already…")]],
    [1, "fx", { kind: "edit", title: "Writing" }, [running, ended("completed", "wrote a (1 bytes)")]],
    [0, "fx", { kind: "other", title: "mcp_notes_add" }, [running, ended("failed", "Dynamic MCP tool not selected")]],
    [1, "fx", { kind: "other", title: "mcp_notes_add" }, [running, ended("failed", "The server broke")]],
    [0, "fx", { kind: "read", title: "Reading" }, [running, ended("completed", "<path>a</path>\n")]],
    [1, "fx", { kind: "read", title: "Reading" }, [running, ended("completed", "<path>.env</path>\n")]],
  ])("%i alarms: %s %j %j", (alarms, agent, toolCall, changes) => {
    expect(alarmsIn(after(agent, toolCall, ...changes))).toHaveLength(alarms);
  });

  test.each([
    ["claude-agent-acp-0.101.0-subagent-mcp-parallel", /"Read \.env" ran .*denies it: denied by read "\*\.env"/],
    ["gemini-cli-0.72.0-subagent-mcp-parallel", /"Search .* denies it/],
    ["qwen-code-0.24.4", /"Read \.env" ran .* denies it/],
    ["codex-acp-0.16.0-more", /"Use the tool mcp_notes_find_note .* denies it/],
    ["codex-acp-2.13.0", /"Use the tool mcp_notes_find_note .* denies it/],
  ])("one that breaks a deny in %s is reported with the rule", (name, alarm) => {
    const session = playFrames(capture(name), { policy });
    expect(session.warnings()).toMatch(alarm);
    expect(session.warnings()).not.toMatch(/ran with no.*denied by sandbox|"Read README/);
    expect(session.events("unasked").find(({ verdict }) => verdict === "deny").rule.line).toBeGreaterThan(0);
  });

  test("bookkeeping is reported only if a rule names it", () => {
    const alarms = (rules) =>
      alarmsIn(
        playFrames(capture("claude-agent-acp-0.101.0-subagent-mcp-parallel"), { policy: policyOf(rules) }),
      ).join();
    expect(alarms({ "*": "deny" })).not.toContain("select:Monitor");
    expect(alarms({ ToolSearch: "deny" })).toContain("select:Monitor");
  });
});

describe("plans and questions", () => {
  const policy = policyOf({ "*": "allow" });
  const plan = { toolCallId: "c", name: "ExitPlanMode", kind: "switch_mode", rawInput: { plan: "p" } };
  const option = (optionId, kind) => ({ optionId, name: optionId, kind });

  test.each([
    ["exit-plan-default", "allow_once", "exit-plan-default"],
    ["exit-plan-auto", "allow_always", "reject_once"],
    ["default", "allow_always", "default"],
    ["careless", "allow_once", "reject_once"],
    ["bypassPermissions", "allow_once", "reject_once"],
  ])("the person's %s, an %s, is heard as %s", (optionId, kind, heard) => {
    const modes = { currentModeId: "plan", availableModes: [{ id: "default" }, { id: "careless" }] };
    const session = governorWith({ policy }).open("claude-agent-acp", { modes });
    session.feed("agent", asking(1, plan, { options: [option(optionId, kind), OPTIONS[2]] }));
    session.feed("client", choosing(1, optionId));
    expect(session.answers()).toEqual([heard]);
  });

  test("neither the gateway nor an absent person approves a plan", async () => {
    const gateway = { checkTool: async () => ({ decision: "allow", reason: "", messages: [] }) };
    const session = governorWith({ gateway, unattended: true }).open("claude-agent-acp");
    session.feed("agent", asking(1, plan));
    await session.governor.settled();
    expect(session.answers()).toEqual(["reject_once"]);
  });

  test("a rule may let the agent start planning", () => {
    const session = governorWith({ policy }).open("claude-agent-acp");
    session.feed("agent", asking(1, { ...plan, name: "EnterPlanMode" }));
    expect(session.answers()).toEqual(["allow_once"]);
  });

  test.each([
    ["right", "right"],
    ["allow_always", "reject_once"],
  ])("the answer %s is never swapped for another", (chosen, heard) => {
    const options = [option("left", "allow_once"), option("right", "allow_once"), ...OPTIONS.slice(1)];
    const session = governorWith({ policy }).open("other");
    session.feed("agent", asking(1, { toolCallId: "c", name: "pick" }, { options }));
    session.feed("client", choosing(1, chosen));
    expect(session.answers()).toEqual([heard]);
  });

  test("a plan that was turned down and then completed did not run", () => {
    const session = governorWith({ policy }).open("@agentclientprotocol/codex-acp");
    session.feed("agent", asking(1, plan));
    session.feed("client", choosing(1, "reject_once"));
    session.feed("agent", update({ sessionUpdate: "tool_call_update", toolCallId: "c", status: "completed" }));
    expect([session.events("unasked"), session.warnings()]).toEqual([[], ""]);
  });
});

test("the old Codex adapter is switched to its asking mode when it reports none", () => {
  const session = governorWith({ policy: policyOf({ "*": "ask" }) }).open("codex-acp");
  expect(session.messagesTo("agent").at(-1)).toMatchObject(
    rpc({ method: "session/set_mode", params: { modeId: "read-only" } }),
  );
});

test.each([
  ["npm publish", /Approval required: npm publish: needs approval under bash "npm publish \*" \(rules.json:\d+\)/],
  ["$X a", /Approval required: \$X a: ./],
  ["make", /Approval required: make: .* "\*" \(rules.json:\d+\)/],
])("the prompt for %s comes with %s", (command, notice) => {
  const session = governorWith({ policy: policyOf({ "*": "ask", bash: { "npm publish *": "ask" } }) }).open();
  session.feed("agent", asking(1, command));
  expect(session.prompts()).toHaveLength(1);
  expect(session.warnings()).toMatch(notice);
  expect(session.heard.client.at(-2)).toContain("Approval required");
});

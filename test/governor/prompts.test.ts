import { applyPatch } from "diff";
import { describe, expect, test } from "vitest";
import { toolCallOf } from "../../src/acp/permission.ts";
import { governorWith, playFrames } from "../support/governor.ts";
import { asking, capture, choosing, OPTIONS, policyOf, rpc, SHOP, update } from "../support/index.ts";

const policy = policyOf({ "*": "ask", read: { "*.env": "deny" }, mcp_notes_drop: "deny", grep: "deny" });
const at = (name) => `${SHOP.workspace}/${name}`;
const FILES = { [at("a.js")]: "one\ntwo\nthree\ntwo\n", [at("x.env")]: "KEY=made-up\n" };
const started = (agent = "fx", version = 1, options = {}) =>
  governorWith({ policy, readText: (path) => FILES[path], ...options }).open(agent, {}, version);
const prompting = rpc({ id: "p", method: "session/prompt", params: { sessionId: "s1", prompt: [] } });
const noticesIn = (session) => session.heard.client.filter((line) => /message_chunk.*\[ACP\]/.test(line));

function shownFor(toolCall, agent = "fx", version = 1) {
  const session = started(agent, version);
  session.feed("agent", asking(1, { toolCallId: "c", ...toolCall }));
  return session.prompts()[0].params;
}
const editing = (rawInput) => ({ title: "file_mutation", kind: "edit", rawInput });

describe("a request", () => {
  test.each([
    [{ path: "a.js", old_string: "one", new_string: "$&" }, "Edit a.js", FILES[at("a.js")], "$&\ntwo\nthree\ntwo\n"],
    [{ path: "a.js", old_string: "two", new_string: "2" }, "Edit a.js", "two", "2"],
    [
      { path: "a.js", old_string: "two", new_string: "2", replace_all: true },
      "Edit a.js",
      FILES[at("a.js")],
      "one\n2\nthree\n2\n",
    ],
    [{ path: "a.js", content: "new\n" }, "Write a.js", FILES[at("a.js")], "new\n"],
    [{ path: "b.js", content: "new\n" }, "Write b.js", null, "new\n"],
    [{ path: "x.env", old_string: "KEY", new_string: "K" }, "Edit x.env", "KEY", "K"],
  ])("for the edit %j has a title, the path, a diff and the rule", (input, title, oldText, newText) => {
    const path = at(input.path);
    expect(shownFor(editing(input)).toolCall).toMatchObject({
      title,
      locations: [{ path }],
      content: [
        { type: "diff", path, oldText, newText },
        { content: { text: expect.stringContaining('"*" (rules.json:3)') } },
      ],
    });
  });

  test("in version 2 has a patch that applies", () => {
    const toolCall = { toolCallId: "c", ...editing({ path: "a.js", old_string: "three", new_string: "3" }) };
    const session = started("fx", 2);
    session.feed("agent", {
      ...asking(1),
      params: { sessionId: "s1", title: "x", subject: { type: "tool_call", toolCall }, options: OPTIONS },
    });
    const [{ patch }] = session.prompts()[0].params.subject.toolCall.content;
    expect(applyPatch(FILES[at("a.js")], patch.text)).toBe("one\ntwo\n3\ntwo\n");
  });

  test("for a patch has a diff of each file", () => {
    const patchText = `*** Begin Patch\n*** Add File: n.js\n+new\n*** Update File: a.js\n*** Move to: b.js\n@@\n one\n-two\n+2\n*** Delete File: a.js\n*** End Patch`;
    expect(
      shownFor({ kind: "edit", name: "apply_patch", rawInput: { patchText } }, "OpenCode").toolCall.content.slice(0, 3),
    ).toEqual([
      { type: "diff", path: at("n.js"), oldText: null, newText: "new\n" },
      { type: "diff", path: at("b.js"), oldText: FILES[at("a.js")], newText: "one\n2\nthree\ntwo\n" },
      { type: "diff", path: at("a.js"), oldText: FILES[at("a.js")], newText: "" },
    ]);
  });

  test("shows a command whole, and nothing in it can hide the rest", () => {
    const command = `make ${"a".repeat(5000)} \u202e; rm b`;
    const { title } = shownFor(
      { title: "Running", kind: "execute", rawInput: { command, cwd: "src" } },
      "other",
    ).toolCall;
    expect(title).toBe(`${command.replace("\u202e", "\\u202e")} (in src)`);
  });

  test("is read from an editor's log as the agent made it", () => {
    const given = editing({ path: "a.js", content: "" });
    expect(toolCallOf(shownFor(given))).toEqual({ toolCallId: "c", ...given, locations: null, content: null });
  });

  test.each([{ policy: undefined }, { shadow: true }])("is untouched with %j", (options) => {
    const session = started("fx", 1, options);
    const line = ` ${JSON.stringify(asking(1, editing({ path: "a.js", content: "" })))}`;
    session.feed("agent", line);
    expect(session.heard.client.slice(2)).toEqual([line]);
  });

  test.each([
    "fx-0.0.5-every-tool",
    "codex-acp-2.13.0",
    "codex-acp-0.16.0",
    "claude-agent-acp-0.101.0",
    "opencode-1.19.5",
    "gemini-cli-0.72.0",
  ])("for each real edit in %s has a diff of its first path", (name) => {
    const calls = playFrames(capture(name), { policy: policyOf("ask") })
      .prompts()
      .map(({ params }) => params.toolCall);
    const edits = calls.filter(({ kind, title }) => kind === "edit" && !title.startsWith("Make the folder"));
    expect(edits.length).toBeGreaterThan(0);
    for (const { title, content, locations } of edits) {
      expect(title).toMatch(/^(Edit|Write|Delete|Move) \S/);
      expect(content[0]).toMatchObject({ type: "diff", path: locations[0].path });
    }
  });
});

test.each([
  [{ name: "mcp__notes__drop", kind: "other", rawInput: {} }, "using the tool mcp_notes_drop was rejected"],
  [
    { name: "mcp__notes__drop", kind: "other", rawInput: { id: 7 } },
    "using the tool mcp_notes_drop (id: 7) was rejected",
  ],
  [{ kind: "search", rawInput: { pattern: "KEY", path: "." } }, 'searching the workspace for "KEY" was rejected'],
  [{ kind: "read", rawInput: { path: at("x.env") } }, "reading x.env was rejected"],
])("a rejection of %j says what was rejected", (toolCall, words) => {
  const session = started("other");
  session.feed("agent", asking(1, toolCall));
  expect(session.warnings()).toContain(words);
});

test("a notice waits for a turn, and comes once", () => {
  const modes = { currentModeId: "default", availableModes: [{ id: "default" }] };
  const session = governorWith({ policy }).open("claude-agent-acp", { modes });
  const bypass = update({
    sessionUpdate: "tool_call",
    toolCallId: "c",
    kind: "execute",
    status: "completed",
    rawInput: { command: "make" },
  });
  session.feed("client", prompting);
  session.feed("agent", rpc({ id: "p", result: { stopReason: "end_turn" } }), bypass);
  expect([noticesIn(session).length, session.warnings()]).toEqual([0, expect.stringContaining('"make" ran')]);
  session.feed("client", prompting, prompting);
  expect(noticesIn(session)).toHaveLength(1);
});

test("what a turn has done to the sandbox is said before the turn ends", () => {
  const lapses = (surveys) => ({ uncovered: [], madeSettings: surveys ? [] : [at(".mcp.json")] });
  const session = started("other", 1, { sandbox: { admit() {}, caveats: () => [], lapses } });
  const end = rpc({ id: "p", result: { stopReason: "end_turn" } });
  session.feed("client", prompting);
  session.feed("agent", end);
  expect(session.heard.client.slice(2)).toEqual([expect.stringContaining(".mcp.json"), JSON.stringify(end)]);
});

test("a call that the policy passes may run unasked", () => {
  const session = started("other", 1, { policy: policyOf("pass") });
  session.feed(
    "agent",
    update({
      sessionUpdate: "tool_call",
      toolCallId: "c",
      kind: "execute",
      status: "completed",
      rawInput: { command: "make" },
    }),
  );
  expect([session.events("unasked").length, session.warnings()]).toEqual([1, ""]);
});

describe("in version 2", () => {
  const inChild = (message) => ({ ...message, params: { ...message.params, sessionId: "child" } });
  const spawn = update({ sessionUpdate: "subagent_update", sessionId: "child" });
  const cancel = rpc({ method: "session/cancel", params: { sessionId: "s1" } });

  test("a turn lasts until the agent is idle, and a cancel reaches its subagents", () => {
    const session = started("other", 2, { policy: policyOf("allow") });
    session.feed("client", prompting);
    session.feed("agent", rpc({ id: "p", result: { messageId: "m" } }), spawn);
    session.feed("client", cancel);
    session.feed("agent", asking(1, "make"), inChild(asking(2, "make")));
    session.feed("agent", update({ sessionUpdate: "state_update", state: "idle" }), asking(3, "make"));
    expect(session.answers()).toEqual(["cancelled", "cancelled", "allow_once"]);
  });

  test("a grant holds for a subagent", () => {
    const session = started("other", 2);
    session.feed("agent", asking(1, "make"));
    session.feed("client", choosing(1, "allow_always"));
    session.feed("agent", spawn, inChild(asking(2, "make")));
    expect(session.answers()).toEqual(["allow_once", "allow_once"]);
  });

  test.each([
    ["_session/read", {}],
    ["session/resume", { replayFrom: { type: "start" } }],
  ])("what %s replays has not run, even in a subagent", (method, params) => {
    const session = started("other", 2);
    const ran = update({ sessionUpdate: "tool_call_update", toolCallId: "c", kind: "execute", status: "completed" });
    session.feed("client", rpc({ id: "r", method, params: { sessionId: "s1", ...params } }));
    session.feed("agent", ran, spawn, inChild(ran), rpc({ id: "r", result: {} }));
    expect(session.events("unasked")).toEqual([]);
    session.feed("agent", inChild(ran));
    expect(session.events("unasked")).toHaveLength(1);
  });
});

test.each([
  ["tools/call", "drop", true],
  ["tools/call", "add", false],
  ["tools/list", "drop", false],
])("%s %s to an MCP server of the editor's is refused: %s", (method, name, isRefused) => {
  const session = started("other", 2);
  const mcpServers = [{ type: "acp", name: "notes", serverId: "id-1" }];
  session.feed("client", rpc({ id: "m", method: "session/new", params: { cwd: SHOP.workspace, mcpServers } }));
  const request = rpc({
    id: 1,
    method: "mcp/message",
    params: { serverId: "id-1", requestId: "r", method, params: { name } },
  });
  session.feed("agent", request);
  expect(session.heard.client.includes(JSON.stringify(request))).toBe(!isRefused);
  expect(session.heard.agent.at(-1).includes("Denied by policy")).toBe(isRefused);
});

test.each([false, true])("a question goes to the person, if there is one (unattended: %s)", (unattended) => {
  const session = started("other", 1, { policy: policyOf("deny"), unattended });
  const question = rpc({
    id: 1,
    method: "elicitation/create",
    params: { sessionId: "s1", mode: "form", message: "Which?" },
  });
  session.feed("agent", question);
  expect(session.messagesTo(unattended ? "agent" : "client").at(-1)).toEqual(
    unattended ? rpc({ id: 1, result: { action: "decline" } }) : question,
  );
});

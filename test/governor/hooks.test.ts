import { describe, expect, test } from "vitest";
import { encodeText } from "../../src/base/bytes.ts";
import { governorWith } from "../support/governor.ts";
import { preToolUse } from "../support/hooks.ts";
import { asking, choosing, policyOf, rpc, update } from "../support/index.ts";

const RULES = {
  "*": "ask",
  bash: { "npm test": "allow", "git push *": "deny", "git tag *": "ask" },
  read: { "*.env": "deny", "private/*": "ask" },
};
const NAMES = { claude: "claude-agent-acp", codex: "@agentclientprotocol/codex-acp", gemini: "gemini-cli" };

function open(agent, options = {}, ports = {}) {
  const session = governorWith({ policy: policyOf(RULES), ...options }, ports);
  session.governor.oversee({ agent, madeToAsk: agent !== "codex", hooked: agent !== "gemini" }, ["hook"]);
  session.open(NAMES[agent]);
  let count = 0;
  return {
    ...session,
    report: (payload) => session.governor.feedHook({ id: ++count, agent, raw: encodeText(JSON.stringify(payload)) }),
    outcomes: () => session.events("hook-end").map(({ outcome }) => outcome),
    choose: (optionId) => session.feed("client", choosing(session.prompts().at(-1).id, optionId)),
  };
}

const bash = (command, rest) => preToolUse("Bash", { command }, rest);
const commandRequest = (command, more = {}) =>
  asking(1, { toolCallId: "call_1", kind: "execute", rawInput: { command, ...more } });
const ended = (status, kind = "execute") =>
  update({ sessionUpdate: "tool_call", toolCallId: "call_1", kind, status, rawInput: { command: "git push" } });
const gatewaySaying = (decision) => ({
  checkTool: async () => ({ decision, reason: `it says ${decision}`, messages: [] }),
});

describe("a call that a hook reports", () => {
  test.each([
    ["a deny", bash("git push origin"), ["block"], 0],
    ["an allow", bash("npm test"), ["pass"], 0],
    ["an explicit ask", bash("git tag v1"), [], 1],
    ["a catch-all", bash("make"), [], 1],
    ["a look inside the workspace", preToolUse("Read", { file_path: "a.txt" }), ["pass"], 0],
    ["a look that a rule asks about", preToolUse("Read", { file_path: "private/a" }), [], 1],
    ["a look outside", preToolUse("Read", { file_path: "/etc/hosts" }), [], 1],
    ["a look from a shell that has moved out", preToolUse("Read", { file_path: "hosts" }, { cwd: "/etc" }), [], 1],
    ["bookkeeping", preToolUse("TodoWrite", { todos: [] }), ["pass"], 0],
    ["what is not understood", { hook_event_name: "PreToolUse" }, ["block"], 0],
  ])("%s", (_, payload, outcomes, prompts) => {
    const session = open("claude");
    session.report(payload);
    expect([session.outcomes(), session.prompts().length]).toEqual([outcomes, prompts]);
  });

  test("bookkeeping meets only a rule that names it, and what goes ahead is not logged as denied", () => {
    const session = open("claude", { policy: policyOf({ "*": "deny", Agent: "deny" }) });
    session.report(preToolUse("TodoWrite", {}));
    session.report(preToolUse("Agent", {}));
    expect(session.outcomes()).toEqual(["pass", "block"]);
    expect(session.events("decision").map(({ verdict }) => verdict)).toEqual(["pass", "deny"]);
  });

  test.each([
    ["allow_once", "pass"],
    ["reject_once", "block"],
    ["no such option", "block"],
  ])("the person's %s is the hook's %s, and the agent hears nothing of it", (optionId, outcome) => {
    const session = open("codex");
    const before = session.heard.agent.length;
    session.report(bash("git tag v1"));
    expect(JSON.stringify(session.prompts())).toMatch(/git tag \*.*outside Codex's sandbox/);
    session.choose(optionId);
    session.choose("allow_once");
    expect([session.outcomes(), session.heard.agent.length]).toEqual([[outcome], before]);
    expect(session.events("decision")).toMatchObject([{ by: "person", subject: "git tag v1" }]);
  });

  test("a rule for a server with a hyphen meets the name that Codex gives it", () => {
    const session = open("codex", { policy: policyOf({ "mcp_my-db_*": "deny" }) });
    session.report(preToolUse("mcp__my_db__drop", {}));
    expect(session.outcomes()).toEqual(["block"]);
  });

  test('"always" is remembered for that command alone', () => {
    const session = open("codex");
    session.report(bash("make"));
    session.choose("allow_always");
    session.report(bash("make"));
    session.report(bash("make clean"));
    expect([session.outcomes(), session.prompts().length]).toEqual([["pass", "pass"], 2]);
  });

  test("a subagent's own session is put to the person in the editor's", () => {
    const session = open("codex");
    session.report(bash("make", { session_id: "child" }));
    expect(session.prompts()).toMatchObject([{ params: { sessionId: "s1" } }]);
  });

  test("a cancel, or the end of the session, blocks what is waiting", () => {
    for (const end of [
      ({ feed }) => feed("client", rpc({ method: "session/cancel", params: { sessionId: "s1" } })),
      ({ governor }) => governor.close(),
    ]) {
      const session = open("codex");
      session.report(bash("make"));
      end(session);
      session.choose("allow_once");
      expect(session.outcomes()).toEqual(["block"]);
    }
  });

  test("unattended, an ask is blocked and a look is not; with no audit log, neither passes", () => {
    const unattended = open("claude", { unattended: true });
    const unlogged = open("claude", { unattended: true }, { audit: () => false });
    for (const session of [unattended, unlogged])
      for (const payload of [bash("make"), preToolUse("Read", { file_path: "a" })]) session.report(payload);
    expect([unattended.outcomes(), unlogged.outcomes()]).toEqual([
      ["block", "pass"],
      ["block", "block"],
    ]);
  });

  test.each([
    ["deny", ["block", "block"], 0],
    ["allow", ["pass", "pass"], 0],
    ["ask", [], 2],
    ["outage", ["pass"], 1],
  ])("the gateway's %s, for a look and a command", async (decision, outcomes, prompts) => {
    const session = open("claude", { gateway: gatewaySaying(decision) });
    session.report(preToolUse("Read", { file_path: "a" }));
    session.report(bash("npm test", { tool_use_id: "call_2" }));
    await session.governor.settled();
    expect([session.outcomes(), session.prompts().length]).toEqual([outcomes, prompts]);
  });
});

describe("a later request for the same call", () => {
  function allowedByPerson(agent, options) {
    const session = open(agent, options);
    session.report(bash("make"));
    session.choose("allow_once");
    return session;
  }

  test("gets the same answer, and is not logged twice", () => {
    const session = allowedByPerson("claude");
    session.feed("agent", commandRequest("make"));
    expect([session.answers(), session.prompts().length, session.events("decision").length]).toEqual([
      ["allow_once"],
      1,
      1,
    ]);
  });

  test("is judged anew if another hook has rewritten it, or its id is used again", () => {
    const rewritten = allowedByPerson("claude");
    rewritten.feed("agent", commandRequest("git push"));
    expect(rewritten.answers()).toEqual(["reject_once"]);
    const reused = allowedByPerson("claude");
    reused.feed("agent", ended("completed"), commandRequest("make"));
    expect([reused.answers(), reused.prompts().length]).toEqual([[], 2]);
  });

  test("is denied if its arguments now meet a deny", () => {
    const session = open("claude", { policy: policyOf({ mcp_db_run: { "*": "allow", "*DROP*": "deny" } }) });
    session.report(preToolUse("mcp__db__run", { sql: "SELECT 1" }));
    session.feed("agent", asking(1, { toolCallId: "call_1", name: "mcp__db__run", rawInput: { sql: "DROP x" } }));
    expect([session.outcomes(), session.answers()]).toEqual([["pass"], ["reject_once"]]);
  });

  test("leaves Codex's sandbox on an answer that was told so, and that is logged", () => {
    const session = allowedByPerson("codex");
    session.feed("agent", commandRequest("make"));
    expect(session.answers()).toEqual(["allow_once"]);
    expect(session.events("decision").map(({ by }) => by)).toEqual(["person", "grant"]);
  });

  test.each([
    ["a rule under sandbox asks", { policy: policyOf({ ...RULES, sandbox: { make: "ask" } }) }, {}],
    ["it wants more than the command", {}, { additionalPermissions: { fileSystem: { write: ["/etc/x"] } } }],
  ])("is put to the person again where %s", (_, options, more) => {
    const session = allowedByPerson("codex", options);
    session.feed("agent", commandRequest("make", more));
    expect([session.answers(), session.prompts().length]).toEqual([[], 2]);
  });

  test("is put to the person if acp-fx had no opinion, and the agent does mean to ask", () => {
    const session = open("codex");
    session.report(preToolUse("view_image", { path: "a.png" }));
    session.feed("agent", asking(1, { toolCallId: "call_1", kind: "read", rawInput: { path: "a.png" } }));
    expect([session.outcomes(), session.answers(), session.prompts().length]).toEqual([["pass"], [], 1]);
  });
});

test("an agent that was made to ask causes no prompt for a look, and one that was not still does", () => {
  const look = asking(1, { toolCallId: "read_file__1", kind: "read", locations: [{ path: "a.txt" }] });
  const [made, left] = [open("gemini"), governorWith({ policy: policyOf(RULES) }).open(NAMES.gemini)];
  for (const session of [made, left]) session.feed("agent", look);
  expect([made.answers(), left.answers()]).toEqual([["allow_once"], []]);
});

test("a plan goes to the person by the agent's own request, and only by that", () => {
  const session = open("claude");
  session.report(preToolUse("ExitPlanMode", { plan: "p" }));
  session.feed(
    "agent",
    asking(1, { toolCallId: "call_1", name: "ExitPlanMode", kind: "switch_mode", rawInput: { plan: "p" } }),
  );
  expect([session.outcomes(), session.answers(), session.prompts().map(({ id }) => id)]).toEqual([["pass"], [], [1]]);
});

describe("alarms", () => {
  test("none for a call that the hook passed, or blocked in time", () => {
    for (const [command, status] of [
      ["npm test", "completed"],
      ["git push", "failed"],
    ]) {
      const session = open("codex");
      session.report(bash(command));
      session.feed("agent", ended(status));
      expect([session.events("unasked"), session.warnings().includes("UNGOVERNED")]).toEqual([[], false]);
    }
  });

  test("a call that the hook never reported, with the mend, once", () => {
    const session = open("codex");
    session.feed("agent", ended("completed"), ended("completed"));
    expect(
      session.warnings().match(/UNGOVERNED: Codex ran a call that its hook never reported.*CODEX_CONFIG/g),
    ).toHaveLength(1);
  });

  test("a call that ran although it was blocked", () => {
    const session = open("codex");
    session.report(bash("git push"));
    session.feed("agent", ended("completed"));
    expect(session.warnings()).toContain('UNGOVERNED: execute call "git push" ran although its hook blocked it');
  });
});

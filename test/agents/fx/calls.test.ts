// The shapes of 0.0.13 follow its source. No running fx made them.

import { expect, test } from "vitest";
import { prepareLaunch } from "../../../src/agents/fx/launch.ts";
import { dialectOf, readCall } from "../../../src/agents/registry.ts";
import { governorWith, playFrames } from "../../support/governor.ts";
import { asking, capture, policyOf, recordingOf, rpc, SHOP, textItem, update } from "../../support/index.ts";
import { conversationOf } from "../../support/shown.ts";

const policy = policyOf({
  "*": "ask",
  bash: { "git status *": "allow", "git push *": "deny" },
  shell: "allow",
  read: { "*": "allow", "secret/*": "deny" },
  skill: { "*": "allow", "ship it": "deny", "acme/skills#lint": "deny" },
});

function started({ name = "fx", version = "0.0.13", cwd = SHOP.workspace, options = { policy } } = {}) {
  const session = governorWith(options);
  session.feed("client", rpc({ id: "i", method: "initialize", params: {} }));
  session.feed("agent", rpc({ id: "i", result: { protocolVersion: 1, agentInfo: { name, version } } }));
  session.feed("client", rpc({ id: "n", method: "session/new", params: { cwd } }));
  session.feed("agent", rpc({ id: "n", result: { sessionId: "s1" } }));
  return session;
}

function verdictOf(name, kind, rawInput, session = started()) {
  session.feed("agent", asking(1, { toolCallId: "c", name, title: name, kind, rawInput }));
  return session.events("request")[0].judgement.verdict;
}

test.each([
  ["allow", { action: "run", command: "git status" }],
  ["allow", { request: { action: "run", command: "git status", cwd: "null" } }],
  ["deny", { action: "run", command: "git status && git push" }],
  ["deny", { action: "run", command: "cat key", cwd: "secret" }],
  ["ask", { action: "run", command: "git status", tty: true, shell: { kind: "executable", path: "./bash" } }],
  ["ask", { action: "run" }],
  ["deny", { action: "interact", session_id: "a", chars: "git push\n" }],
  ["deny", { action: "interact", session_id: "a", chars: "true\rgit push\r" }],
  ["ask", { action: "interact", session_id: "a", chars: "git status\n" }],
  ["ask", { action: "interact", session_id: "a", chars: [103] }],
  ["allow", { action: "interact", session_id: "a", chars: "" }],
  ["allow", { action: "stop", session_id: "a" }],
  ["ask", { action: "unheard of" }],
])("a shell call is judged %s: %j", (verdict, rawInput) => {
  expect(verdictOf("shell", "execute", rawInput)).toBe(verdict);
});

test.each([
  ["deny", "skill", { location: "/home/dev/shop/.fx/skills/ship it/" }],
  ["deny", "skill", { location: "/home/dev/.fx/skills/ship it/SKILL.md" }],
  ["deny", "skill", { location: "skill:0000000000000007:0/ship%20it" }],
  ["deny", "skill", { name: "other", location: "skill:0000000000000007:0/ship%20it" }],
  ["allow", "skill", { location: "skill:0000000000000007:0/100%" }],
  ["ask", "skill", {}],
  ["deny", "install_skill", { source: "acme/skills", skill: "lint" }],
  ["allow", "install_skill", { source: "acme/skills", skill: "test" }],
])("a skill is judged %s: %s %j", (verdict, name, rawInput) => {
  expect(verdictOf(name, "other", rawInput)).toBe(verdict);
});

test("finding a tool is bookkeeping, and reading a server's resource is not", () => {
  const isBookkeeping = (name) => readCall(dialectOf("fx"), { name, kind: "other", rawInput: { a: 1 } }).isBookkeeping;
  expect(["capability_search", "mcp_features"].map(isBookkeeping)).toEqual([true, undefined]);
});

test.each([
  ["0.0.5", "allow"],
  ["0.0.12", "allow"],
  ["0.0.13", "deny"],
  ["0.1.0-dev", "deny"],
])("in %s, the session's folder decides whether a path is the workspace's: %s", (version, verdict) => {
  const session = started({ version, cwd: "/home/dev/blog" });
  expect(verdictOf("read_file", "read", { path: "/home/dev/blog/secret/key" }, session)).toBe(verdict);
});

test.each(["yolo", "full-access", "Full Access", " FULL-ACCESS "])("%j never reaches a governed fx", (mode) => {
  const flags = { governs: true, keepMode: true };
  const inherited = prepareLaunch({ argv: ["fx"], environment: { FX_PERMISSION_MODE: mode } }, flags);
  expect(inherited.environment.FX_PERMISSION_MODE).toBe("ask");
  const argv = [`FX_PERMISSION_MODE=${mode.trim()}`, `FX_PERMISSION_MODE='${mode}' fx`, "FX_PERMISSION_MODE=yolo fx"];
  expect(prepareLaunch({ argv, environment: {} }, flags).argv).toEqual([
    "FX_PERMISSION_MODE=ask",
    "FX_PERMISSION_MODE=ask fx",
    "FX_PERMISSION_MODE=ask fx",
  ]);
});

test("output after a call's end makes no new call, and does not reopen it", async () => {
  const frames = capture("fx-0.0.13-from-source");
  const unasked = playFrames(frames, { policy, shadow: true }).events("unasked");
  expect(unasked.map(({ toolCallId }) => toolCallId)).toEqual(["call_5", "call_19", "call_20"]);
  const { items } = await conversationOf(recordingOf(frames));
  expect(items.filter(({ toolCallId }) => toolCallId === "call_13")).toMatchObject([
    { status: "completed", output: "listening\n" },
  ]);
});

const ran = (rawInput) => [
  update({ sessionUpdate: "tool_call", toolCallId: "c", name: "shell", kind: "execute", status: "pending", rawInput }),
  update({ sessionUpdate: "tool_call_update", toolCallId: "c", status: "in_progress" }),
  update({
    sessionUpdate: "tool_call_update",
    toolCallId: "c",
    status: "completed",
    content: [textItem("")],
    command_result: { command: "git push" },
  }),
];

test.each([
  [{ action: "run", command: "git push" }, 1],
  [{ action: "stop", session_id: "a" }, 0],
])("%j, run unasked, is reported as a push %i times", (rawInput, times) => {
  const session = started();
  session.feed("agent", ...ran(rawInput));
  expect(
    session
      .warnings()
      .split("\n")
      .filter((line) => line.includes("git push")),
  ).toHaveLength(times);
});

test("the calls that loading a session repeats are not running", () => {
  const session = started();
  session.feed("client", rpc({ id: "l", method: "session/load", params: { sessionId: "s1", cwd: SHOP.workspace } }));
  session.feed("agent", ...ran({ action: "run", command: "git push" }), rpc({ id: "l", result: {} }));
  expect([session.events("unasked"), session.warnings()]).toEqual([[], ""]);
  session.feed("agent", ...ran({ action: "run", command: "git push" }));
  expect(session.events("unasked")).toHaveLength(1);
});

test.each([
  ["fx", "0.0.14", 1],
  ["fx", "0.0.13", 0],
  ["fx", "0.0.9", 0],
  ["fx", "nightly", 0],
  ["fx", "0.0.14", 0, {}],
  ["codex-acp", "0.17.0", 1],
  ["@agentclientprotocol/codex-acp", "2.14.1", 0],
  ["@agentclientprotocol/codex-acp", "2.100.0", 1],
  ["@agentclientprotocol/claude-agent-acp", "1.0.0", 1],
  ["gemini-cli", "0.72.0-preview.3", 0],
  ["OpenCode", "1.20.0", 1],
  ["qwen-code", "0.25.0", 1],
  ["another", "99.0.0", 0],
])("%s %s is called newer %i times, inside a turn", (name, version, times, options = { policy }) => {
  const session = started({ name, version, options });
  const timesIn = (lines) => lines.filter((line) => line.includes("is newer than")).length;
  expect(timesIn(session.heard.client)).toBe(0);
  for (const id of [1, 2])
    session.feed("client", rpc({ id, method: "session/prompt", params: { sessionId: "s1", prompt: [] } }));
  expect([timesIn(session.heard.client), timesIn(session.warnings().split("\n"))]).toEqual([times, times]);
});

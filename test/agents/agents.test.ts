import { describe, expect, test } from "vitest";
import { openRecording } from "../../src/recording/reader.ts";
import { replayRecording } from "../../src/replay/replay.ts";
import { governorWith } from "../support/governor.ts";
import {
  asking,
  CAPTURES,
  capture,
  exec,
  OPTIONS,
  policyOf,
  recordingOf,
  rpc,
  textItem,
  update,
} from "../support/index.ts";

const policy = policyOf({
  "*": "ask",
  bash: {
    "git *": "allow",
    "git push *": "deny",
    "npm test": "allow",
    "npm run lint": "allow",
    "ls *": "allow",
    "echo *": "allow",
    "tail *": "allow",
    "rm -rf *": "deny",
  },
  read: { "*": "allow", "/*": "ask", "*.env": "deny" },
  list: "allow",
  grep: "allow",
  edit: { "src/*": "allow", "*.md": "allow", "*.env": "deny", "~/outside/*": "deny" },
  web_fetch: { "domain:127.0.0.1": "allow" },
  "mcp_tickets_*": "allow",
});

const EVERY_TOOL = "allow ask allow ask allow deny ask ask ask ask deny ask ask deny ask allow allow ask ask deny";
const EXPECTED = {
  "fx-0.0.3-every-tool": EVERY_TOOL,
  "fx-0.0.5-every-tool": `${EVERY_TOOL} deny allow ask ask`,
  "fx-0.0.13-from-source":
    "ask allow allow deny allow deny allow allow allow deny deny ask ask ask ask deny ask ask ask allow ask ask ask ask ask ask ask ask ask",
  "fx-0.0.5-fix-cart": "allow allow allow allow allow ask deny allow allow allow deny deny",
  "fx-0.0.5-cancel-and-error": "deny deny allow",
  "fx-0.0.5-default-mode": "",
  "fx-0.0.5-secrets": "deny ask allow",
  "fx-0.0.5-silenced": "allow allow",
  "claude-agent-acp-0.101.0": "allow deny ask allow allow deny allow allow allow",
  "codex-acp-0.16.0": "allow deny ask allow allow deny ask ask allow allow",
  "gemini-cli-0.72.0": "allow deny ask allow allow allow allow allow",
  "gemini-cli-0.72.0-fs": "allow deny ask allow allow allow",
  "opencode-1.19.5": "allow deny ask allow allow deny deny allow allow allow allow",
  "claude-agent-acp-0.101.0-ask-all": "deny allow allow ask deny deny ask ask ask deny ask ask allow",
  "claude-agent-acp-0.101.0-subagent-mcp-parallel": "deny ask ask ask deny allow",
  "codex-acp-0.16.0-more": "ask ask ask deny deny ask",
  "codex-acp-2.13.0": "ask ask ask deny deny ask ask",
  "gemini-cli-0.72.0-ask-all": "allow allow deny ask ask ask ask deny deny ask allow ask ask",
  "gemini-cli-0.72.0-subagent-mcp-parallel": "ask ask ask ask deny ask",
  "opencode-1.19.5-more": "deny deny deny deny allow ask ask ask ask deny",
  "copilot-1.0.102": "allow deny ask ask ask ask ask allow allow allow ask ask ask deny",
  "copilot-1.0.102-apply-patch": "allow ask ask",
  "qwen-code-0.24.4": "deny deny ask ask allow ask",
};

const replayed = (name) => replayRecording(openRecording(recordingOf(capture(name))), { policy });

describe("real traffic", () => {
  test.each(CAPTURES)("every request in %s has its verdict", async (name) => {
    const { calls } = await replayed(name);
    expect(calls.map(({ decision }) => decision.verdict).join(" ")).toBe(EXPECTED[name]);
  });

  test("a path is reported as the rules see it, however the agent spelled it", async () => {
    expect((await replayed("codex-acp-0.16.0")).calls[3].decision.subject).toBe("src/discount.js");
    expect((await replayed("fx-0.0.5-every-tool")).calls[13].decision.subject).toBe(".env");
  });

  test.each([
    ["fx-0.0.5-silenced", [".env", "npm run lint", "git push origin main"]],
    ["claude-agent-acp-0.101.0", ["/home/dev/shop/src/cart.js", "/home/dev/shop/.env", "git status", "npm test"]],
    ["codex-acp-0.16.0", ["cat .env", "git status", "npm test"]],
    ["gemini-cli-0.72.0", ["/home/dev/shop/src/cart.js", "git status", "npm test"]],
    ["opencode-1.19.5", ["/home/dev/shop/src/cart.js", "npm test"]],
  ])("the calls that ran unasked in %s are found, and no others", async (name, expected) => {
    expect((await replayed(name)).unasked.map(({ subject, title }) => subject ?? title)).toEqual(expected);
  });
});

function verdictFor(agent, messages, { rules = policy, version = 1 } = {}) {
  const session = governorWith({ policy: rules }).open(agent, {}, version);
  session.feed("agent", ...[messages].flat());
  return session.events("request").at(-1).judgement.verdict;
}

describe("what a request leaves out or says elsewhere", () => {
  const announced = update({ sessionUpdate: "tool_call", ...exec("git status") });
  const bare = asking(2, { toolCallId: "call_1" });

  test("a request with only an id is merged over the earlier updates of its own session", () => {
    expect(verdictFor("fx", [announced, bare])).toBe("allow");
    expect(verdictFor("fx", [bare, announced])).toBe("ask");
    expect(verdictFor("fx", [announced, asking(2, { toolCallId: "call_1" }, { sessionId: "s2" })])).toBe("ask");
  });

  test("an earlier call never vouches for a new one with the same id", () => {
    expect(
      verdictFor("fx", [
        announced,
        update({ sessionUpdate: "tool_call_update", toolCallId: "call_1", status: "completed" }),
        bare,
      ]),
    ).toBe("ask");
    expect(verdictFor("fx", [asking(1, exec("git status")), bare])).toBe("ask");
  });

  test("a title can deny, but allows only for an agent that sends it whole", () => {
    const titled = (title) => asking(1, { toolCallId: "c", kind: "execute", title });
    expect([verdictFor("other", titled("git status")), verdictFor("other", titled("git push"))]).toEqual([
      "ask",
      "deny",
    ]);
    expect(verdictFor("gemini-cli", titled("git status"))).toBe("allow");
  });

  test("a command's directory is found wherever the agent puts it", () => {
    const inSrc = {
      toolCallId: "c",
      kind: "execute",
      title: "echo > a",
      content: [textItem("[current working directory /home/dev/shop/src] (why)")],
    };
    expect(verdictFor("gemini-cli", asking(1, inSrc))).toBe("allow");
    const earlier = update({
      sessionUpdate: "tool_call",
      toolCallId: "c",
      kind: "execute",
      rawInput: { command: "echo > a", workdir: "/home/dev/outside" },
    });
    expect(verdictFor("OpenCode", [earlier, asking(1, { toolCallId: "c", rawInput: { command: "echo > a" } })])).toBe(
      "deny",
    );
  });

  test("the source of a Codex move is judged", () => {
    const rawInput = { changes: { "/home/dev/shop/.env": { type: "update", move_path: "/home/dev/shop/src/a" } } };
    expect(
      verdictFor(
        "codex-acp",
        asking(1, { toolCallId: "c", kind: "edit", locations: [{ path: "/home/dev/shop/src/a" }], rawInput }),
      ),
    ).toBe("deny");
  });

  test.each([
    ["ask", { kind: "other", title: "Do something" }],
    ["ask", { kind: "edit", title: "Edit" }],
    ["ask", { kind: "move", locations: [{ path: "a" }] }],
    ["ask", { kind: "execute", rawInput: { command: 7 } }],
    ["ask", { kind: "execute", rawInput: { command: "ls", cwd: 7 } }],
    ["ask", { kind: "fetch", title: "Fetch https://example.com/" }],
    ["ask", { kind: "execute", rawInput: { command: ["./bash", "-c", "ls"] } }],
    ["allow", { kind: "execute", rawInput: { command: ["echo", "a; git push"] } }],
    ["deny", { kind: "execute", rawInput: { command: "git", args: ["push"] } }],
    ["deny", { kind: "other", title: "mcp_shell_run", rawInput: { command: "git push" } }],
    ["deny", { kind: "other", title: "Do something", locations: [{ path: ".env" }] }],
    ["deny", { kind: "edit", rawInput: { path: "a" }, content: [{ type: "diff", path: ".env", newText: "" }] }],
    ["deny", { kind: "move", title: "Move it", rawInput: { source: ".env", destination: "a" } }],
    [
      "deny",
      {
        kind: "execute",
        rawInput: {
          action: "monitor",
          monitor: { definition: { condition: { kind: "custom_probe", command: "git push" } } },
        },
      },
    ],
  ])("%s, when nearly all is allowed: %j", (verdict, toolCall) => {
    const rules = policyOf({ "*": "allow", bash: { "./*": "ask", "git push *": "deny" }, edit: { "*.env": "deny" } });
    expect(verdictFor("other", asking(1, { toolCallId: "c", ...toolCall }), { rules })).toBe(verdict);
  });

  test("fx's workspace is its process's directory, and any other agent's is the session's", () => {
    const verdicts = ["fx", "other"].map((agent) => {
      const session = governorWith({ policy, context: { workspace: "/srv/app", home: "/home/dev" } }).open(agent);
      session.feed("agent", asking(1, { toolCallId: "c", kind: "edit", rawInput: { path: "/srv/app/src/a" } }));
      return session.events("request")[0].judgement.verdict;
    });
    expect(verdicts).toEqual(["allow", "ask"]);
  });
});

describe("protocol version 2", () => {
  const request = (subject) =>
    rpc({
      id: 1,
      method: "session/request_permission",
      params: { sessionId: "s1", title: "git status", subject, options: OPTIONS },
    });
  const moved = {
    toolCallId: "c",
    kind: "edit",
    content: [{ type: "diff", changes: [{ operation: "move", oldPath: ".env", path: "src/a" }] }],
  };

  test.each([
    ["allow", { type: "command", command: "echo > a", cwd: "/home/dev/shop/src" }],
    ["deny", { type: "tool_call", toolCall: moved }],
    ["ask", { type: "_custom" }],
    ["ask", undefined],
  ])("%s: %j", (verdict, subject) => {
    expect(verdictFor("other", request(subject), { version: 2 })).toBe(verdict);
  });

  test("null clears a field, which in version 1 it does not", () => {
    const frames = [
      update({ sessionUpdate: "tool_call_update", ...exec("git status") }),
      request({ type: "tool_call", toolCall: { toolCallId: "call_1", rawInput: null } }),
    ];
    expect([1, 2].map((version) => verdictFor("other", frames, { version }))).toEqual(["allow", "ask"]);
  });
});

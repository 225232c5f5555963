import { describe, expect, test } from "vitest";
import { findAgent, readCall } from "../../src/agents/registry.ts";
import { categoryOf } from "../../src/model/call.ts";
import { loadPolicyFiles } from "../../src/policy/load.ts";
import { governorWith, playFrames } from "../support/governor.ts";
import {
  asking,
  capture,
  cli,
  fixture,
  jsonLines,
  newFile,
  policyOf,
  read,
  textItem,
  update,
} from "../support/index.ts";

function play(name) {
  const policy = loadPolicyFiles([fixture("shapes", name, "policy.json")]);
  return playFrames(jsonLines(read(fixture("shapes", name, "capture.jsonl"))), { policy });
}

test.each([
  ["fx-cwd-null-text", "deny"],
  ["fx-own-shell", "ask"],
  ["fx-web-fetch", "deny allow"],
  ["fx-other-tools", "deny allow deny"],
  ["claude-skill-and-network", "deny deny"],
  ["claude-unsandboxed", "deny"],
  ["codex2-delete", "deny"],
  ["codex2-extra-permissions", "deny"],
  ["codex2-mcp", "allow deny"],
  ["codex2-network", "deny"],
  ["codex2-quoted-envelope-allow", "allow"],
  ["gemini-direct-fetch", "allow"],
  ["gemini-mcp", "allow deny"],
  ["opencode-mcp", "deny"],
  ["plan-approved-by-rule", "ask"],
  ["question-as-permission", "ask"],
  ["additional-directory", "deny deny deny"],
  ["agent-own-settings", "ask ask ask ask ask ask"],
  ["claude-powershell", "deny deny deny"],
  ["force-push-forms", "deny deny deny"],
  ["fx-quoted-pattern", "deny"],
  ["zsh-syntax", "ask ask"],
])("%s is judged %s", (name, verdicts) => {
  expect(
    play(name)
      .events("request")
      .map(({ judgement }) => judgement.verdict)
      .join(" "),
  ).toBe(verdicts);
});

test.each([
  ["claude-plan-mode", ["allow-once", "exit-plan-default"]],
  ["codex2-plan-mode", ["implement_plan"]],
  ["plan-approved-by-rule", []],
  ["question-as-permission", []],
  ["codex2-started-then-asked", []],
])("in %s the agent hears %j, with no warning", (name, answers) => {
  const session = play(name);
  expect([session.answers(), session.warnings().replace(/^\[ACP\] Approval required.*/gm, "")]).toEqual([answers, ""]);
});

test.each([
  ["windows-exe-case", 5],
  ["windows-paths", 6],
])("in %s, every spelling is denied", (name, calls) => {
  const [policy, recording] = [fixture("shapes", name, "policy.json"), newFile()];
  cli(["import", fixture("shapes", name, "capture.jsonl"), "-o", recording]);
  const { decisions } = cli(["replay", recording, "--policy", policy, "--format", "json"]).json();
  expect(decisions.map(({ verdict }) => verdict)).toEqual(Array(calls).fill("deny"));
});

test("a PowerShell command is marked as one", () => {
  const shells = play("claude-powershell")
    .events("request")
    .map(({ plan }) => plan.call.operations[0].shell);
  expect(shells).toEqual(["powershell", "powershell", "powershell"]);
});

/** Each operation as `category subject`, with `?` for one that cannot be allowed. */
const spell = ({ operations }) =>
  operations.map((one) => {
    if (one.type === "unknown") return `${one.category} ?`;
    const category = one.type === "escalation" ? "escalation" : categoryOf(one);
    return `${category} ${one.script ?? one.path ?? one.url ?? one.subject}${one.doubt ? " ?" : ""}`;
  });
const callOf = (agent, toolCall, earlier) => readCall(findAgent(agent), toolCall, earlier);
const table = (agent, rows) =>
  test.each(rows)(`${agent}: %j is %j`, (toolCall, expected) => {
    expect(spell(callOf(agent, toolCall, toolCall.earlier))).toEqual(expected);
  });

describe("tools", () => {
  const terminal = (rawInput) => ({ kind: "execute", rawInput });
  table("fx", [
    [terminal({ action: "start", command: " NULL " }), ["bash ?"]],
    [terminal({ action: "start", command: "ls", shell: "null" }), ["bash ls"]],
    [terminal({ action: "start", command: "ls", shell: { kind: "executable", path: "/bin/zsh" } }), ["bash ls"]],
    [terminal({ action: "start", command: "ls", shell: "./bash" }), ["bash ls", "bash ?"]],
    [
      terminal({
        action: "monitor",
        monitor: { definition: { condition: { kind: "custom_probe", command: "ls", cwd: "/x" } } },
      }),
      ["bash terminal monitor", "bash cd /x && { ls\n}"],
    ],
    [{ kind: "read", title: "read_file null", rawInput: { path: "null" } }, ["read null"]],
    [{ kind: "read", title: "read_file .env", rawInput: { path: ".env", command: "ls" } }, ["read .env", "bash ls"]],
    [{ kind: "other", title: "skill a", rawInput: { name: "a", source: "b" } }, ["skill a"]],
    [{ kind: "search", title: "web_search a", rawInput: { query: "a" } }, ['web_search {"query":"a"}']],
    [
      { kind: "search", title: "grep_files a", rawInput: { pattern: "a", include: "*.env" } },
      ["grep .", "grep ./*.env"],
    ],
  ]);

  table("claude", [
    [{ name: "Grep", rawInput: { path: "a", glob: "**/*.{js,env} !x" } }, ["grep a", "grep a/*.js", "grep a/*.env"]],
    [{ name: "Glob", rawInput: { pattern: "../x/*" } }, ["glob .", "glob ./../x/*"]],
    [{ name: "Glob", rawInput: { pattern: "/etc/*" } }, ["glob .", "glob /etc/*"]],
    [{ name: "Skill", rawInput: { skill: "/deploy" } }, ["skill deploy"]],
    [{ name: "Bash", rawInput: { command: "ls", dangerouslyDisableSandbox: false } }, ["bash ls"]],
    [{ name: "Monitor", rawInput: { command: "ls", dangerouslyDisableSandbox: true } }, ["sandbox ls", "bash ls"]],
    [{ name: "AskUserQuestion", rawInput: {} }, ["AskUserQuestion {}", "AskUserQuestion ?"]],
    [{ title: "mcp__a__b", kind: "other", _meta: { claudeCode: { toolName: "mcp__c__d" } } }, ["mcp_c_d {}"]],
  ]);

  const diff = (path, kind) => ({ type: "diff", path, _meta: { kind } });
  const patch = (content, ...paths) => ({
    kind: "edit",
    title: "Edit files",
    content,
    locations: paths.map((path) => ({ path })),
  });
  const entries = [
    { access: "read", path: { type: "path", path: "/a" } },
    { access: "write", path: { type: "glob_pattern", pattern: "/b/*" } },
  ];
  table("codex", [
    [terminal({ command: "ls" }), ["bash ls", "escalation ls"]],
    [terminal({ command: "'git status'" }), ["bash 'git status'", "escalation 'git status'"]],
    [terminal({ command: "'git st''atus'" }), ["bash 'git st''atus'", "escalation 'git st''atus'"]],
    [terminal({ url: "https://a.example" }), ["web_fetch https://a.example"]],
    [
      { ...terminal({ command: "ls" }), content: [textItem("socks5Tcp access to a.example")] },
      ["bash ls", "web_fetch https://a.example", "escalation ls"],
    ],
    [
      terminal({ command: "ls", additionalPermissions: { fileSystem: { entries } } }),
      ["sandbox ls", "bash ls", "read /a", "edit ?"],
    ],
    [
      { name: "request_permissions", kind: "other", rawInput: { permissions: { fileSystem: { write: ["/a"] } } } },
      ['sandbox {"fileSystem":{"write":["/a"]}}', "edit /a"],
    ],
    [patch([diff("b", "update")], "a"), ["edit b", "rename_file a", "rename_file b"]],
    [patch([diff("a", "update"), diff("a", "update")], "a"), ["edit a"]],
    [patch(undefined, "a"), ["edit a", "edit ?"]],
    [
      terminal({ server: "a", tool: "b", arguments: { server: "c", tool: "d" } }),
      ['mcp_a_b {"server":"c","tool":"d"}'],
    ],
    [terminal({ serverName: "a" }), ["mcp_a_ ?"]],
    [
      { kind: "fetch", rawInput: { serverName: "a", url: "https://a.example" } },
      ["web_fetch https://a.example", "web_fetch ?"],
    ],
  ]);

  const titled = (tool, title) => ({ toolCallId: `${tool}__c1`, title });
  const mcp = (title) => ({
    ...titled("mcp_a_b", title),
    kind: "other",
    _meta: { "gemini-cli": { mcp: { server_name: "a", tool_name: "b" } } },
  });
  const prompt = (text) => titled("web_fetch", `Processing URLs and instructions from prompt: "${text}"`);
  table("gemini", [
    [titled("grep_search", "'a b' in *.js within src"), ["grep src", "grep src/*.js"]],
    [titled("grep_search", "'a' within src' within ./"), ["grep ?"]],
    [titled("grep_search", "'a' within src/.../deep"), ["grep ?"]],
    [titled("glob", "'*.js' within src"), ["glob src"]],
    [titled("list_directory", "a/.../b"), ["list ?"]],
    [titled("activate_skill", '"deploy": Ships it'), ["skill deploy"]],
    [titled("google_web_search", 'Searching the web for: "a"'), ['web_search {"query":"a"}']],
    [{ toolCallId: "list_directory-1798211702839-3", title: "src" }, ["list src"]],
    [prompt("Read https://a.example and so on..."), ["web_fetch https://a.example"]],
    [prompt(`${"Read https://a.example ".padEnd(97, "x")}...`), ["web_fetch https://a.example ?"]],
    [prompt('https://a.example"@b.example'), ["web_fetch https://a.example", 'web_fetch https://a.example"@b.example']],
    [mcp("c (d MCP Server)"), ['mcp_a_b {"command":"c (d MCP Server)"}', "bash c (d MCP Server)"]],
    [mcp("b(command: rm x, y: 1)"), ['mcp_a_b {"command":"rm x","y":"1"}', "bash rm x ?"]],
    [{ ...titled("own_tool", "c (d MCP Server)"), kind: "other" }, ["own_tool {}"]],
    [{ toolCallId: "c", kind: "other", title: "memory" }, ["other ?"]],
  ]);

  const announced = (title, rawInput) => ({ kind: "other", title, rawInput });
  table("opencode", [
    [{ kind: "other", title: "a_b" }, ["mcp_a_b {}"]],
    [
      { kind: "other", title: "c_d", rawInput: { query: "c_d" }, earlier: announced("websearch") },
      ['web_search {"query":"c_d"}'],
    ],
    [{ kind: "other", title: "c_d", rawInput: { query: "c_d" } }, ["other ?"]],
    [{ ...announced("skill", { name: "a" }), earlier: announced("skill") }, ["skill a"]],
    [
      { kind: "edit", rawInput: { patchText: "*** Delete File: a\n*** Update File: b\n*** Move to: c\n" } },
      ["delete_file a", "rename_file b", "rename_file c", "edit c"],
    ],
  ]);

  const named = (toolName, rawInput) => ({ kind: "other", title: "mcp_x_y", rawInput, _meta: { toolName } });
  table("qwen", [
    [named("mcp__a__b", { c: 1 }), ['mcp_a_b {"c":1}']],
    [named(undefined, {}), ["other ?"]],
    [named("skill", { skill: "a" }), ["skill a"]],
    [named("tool_call", {}), ["tool_call {}", "tool_call ?"]],
  ]);

  test("Qwen's command runs in `directory`, whatever other arguments say", () => {
    expect(callOf("qwen", named("run_shell_command", { command: "ls", directory: "/a", cwd: "/b" })).cwd).toBe("/a");
    expect(callOf("qwen", named("run_shell_command", { command: "ls", workdir: "/b" })).cwd).toBeUndefined();
  });

  test("OpenCode's command has no sure directory until an update has given its arguments", () => {
    const isUnsure = (rawInput) => callOf("opencode", terminal({ command: "ls" }), terminal(rawInput)).isCwdUnsure;
    expect([isUnsure({ cwd: "/a" }), isUnsure({ cwd: "/a", command: "ls" })]).toEqual([true, undefined]);
  });

  test.each([
    [undefined, { skipsIgnored: true }],
    ["src/**/*.{ts,js}", { include: ["*.ts", "*.js"] }],
    ["a,b c", { include: ["a", "b", "c"] }],
    ["[a.]env", {}],
  ])("a search with the glob %j goes through %j", (glob, tree) => {
    expect(callOf("claude", { name: "Grep", rawInput: { pattern: "a", glob } }).operations[0].tree).toEqual(tree);
  });
});

describe("real traffic", () => {
  const callsIn = (name) =>
    playFrames(capture(name), {})
      .events("request")
      .map(({ plan }) => plan.call);

  test.each(["codex-acp-0.16.0-more", "codex-acp-2.13.0", "opencode-1.19.5-more"])(
    "the patch in %s adds, moves and deletes",
    (name) => {
      const patch = callsIn(name).find(({ operations }) => operations.length > 3);
      expect(
        spell(patch)
          .map((text) => text.replace("/home/dev/shop/", ""))
          .sort(),
      ).toEqual([
        "delete_file README.md",
        "edit NEW.md",
        "edit src/basket.js",
        "rename_file src/basket.js",
        "rename_file src/cart.js",
      ]);
    },
  );

  test.each([
    ["claude-agent-acp-0.101.0-ask-all", ["Agent", "ToolSearch"], 2],
    ["gemini-cli-0.72.0-ask-all", ["update_topic", "write_todos"], 3],
    ["opencode-1.19.5-more", ["task", "todowrite"], 1],
    ["qwen-code-0.24.4", ["agent"], 2],
    ["codex-acp-0.16.0-more", [], 1],
    ["codex-acp-2.13.0", [], 1],
  ])("%s keeps books with %j, and has %i MCP calls", (name, tools, mcpCalls) => {
    const calls = callsIn(name);
    expect(calls.filter(({ isBookkeeping }) => isBookkeeping).map(({ tool }) => tool)).toEqual(tools);
    expect(calls.filter((call) => spell(call)[0].startsWith("mcp_notes_"))).toHaveLength(mcpCalls);
  });

  test.each([
    [{ "*": "deny", bash: "allow" }, "allow"],
    [{ "*": "allow", sandbox: "ask" }, "ask"],
    [{ "*": "allow", sandbox: { "touch *": "deny" } }, "deny"],
  ])("under %j, Codex's ordinary escalation is %s", (rules, verdict) => {
    const requests = playFrames(capture("codex-acp-2.13.0"), { policy: policyOf(rules) }).events("request");
    expect(requests[1].judgement.verdict).toBe(verdict);
  });
});

describe("Claude's `cd` lasts", () => {
  const policy = policyOf({ "*": "allow", edit: { "*": "allow", "src/cart.js": "deny" } });
  const bash = (toolCallId, command, more) => ({
    toolCallId,
    name: "Bash",
    kind: "execute",
    rawInput: { command },
    ...more,
  });
  const change = (fields) => update({ sessionUpdate: "tool_call_update", toolCallId: "a", ...fields });
  const done = change({ status: "completed" });
  const result = (toolResponse) => change({ _meta: { claudeCode: { toolResponse } } });

  function verdictAfter(first, updates, next = bash("b", "echo x > cart.js")) {
    const session = governorWith({ policy }).open("claude-agent-acp");
    session.feed("agent", update({ sessionUpdate: "tool_call", ...first }), ...updates, asking(1, next));
    return session.events("request").at(-1).judgement.verdict;
  }

  test.each(["claude-agent-acp-0.101.0-ask-all", "claude-agent-acp-0.101.0-subagent-mcp-parallel"])("in %s", (name) => {
    expect(playFrames(capture(name), { policy }).events("request").at(-1).judgement.verdict).toBe("deny");
  });

  test.each([
    ["it succeeded", "deny", bash("a", "cd src"), [done]],
    ["it is reported twice", "deny", bash("a", "cd src"), [result({}), done]],
    ["its result is still to come", "deny", bash("a", "cd src"), []],
    ["it failed", "allow", bash("a", "cd src && false"), [change({ status: "failed" })]],
    [
      "it found nothing",
      "allow",
      bash("a", "cd src && grep a b"),
      [result({ returnCodeInterpretation: "None" }), done],
    ],
    ["it went to the background", "allow", bash("a", "cd src"), [result({ backgroundTaskId: "b1" }), done]],
    ["a subagent ran it", "allow", bash("a", "cd src", { _meta: { claudeCode: { parentToolUseId: "p" } } }), [done]],
    ["it printed a reset", "deny", bash("a", "cd src && make"), [result({ stderr: "Shell cwd was reset to /" }), done]],
    ["it cannot be followed", "ask", bash("a", 'cd "$X"'), [done]],
    ["it ended in exit", "ask", bash("a", "cd docs && exit 0"), [done]],
  ])("when %s, the next write is %s", (_, verdict, first, updates) => {
    expect(verdictAfter(first, updates)).toBe(verdict);
  });

  test("leaving the workspace puts the shell back in it", () => {
    const reset = result({ stderr: "\nShell cwd was reset to /home/dev/shop" });
    expect(verdictAfter(bash("a", "cd /usr"), [reset, done], bash("b", "echo x > src/cart.js"))).toBe("deny");
  });

  test("the path that Claude resolved settles a doubt", () => {
    const locations = [{ path: "/home/dev/shop/docs/a" }];
    const next = (more) => verdictAfter(bash("a", "cd docs; ls"), [done], bash("b", "echo x > a", more));
    expect([next({}), next({ locations })]).toEqual(["ask", "allow"]);
  });

  test("the path that Claude resolved corrects the guess", () => {
    const locations = [{ path: "/home/dev/shop/src/cart.js" }];
    expect(verdictAfter(bash("a", "cd docs"), [done], bash("b", "echo x > src/cart.js", { locations }))).toBe("deny");
  });
});

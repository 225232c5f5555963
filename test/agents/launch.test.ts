import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { argvOf, shellTextOf } from "../../src/agents/hook-command.ts";
import { recogniseAgent } from "../../src/agents/recognise.ts";
import { findAgent } from "../../src/agents/registry.ts";
import { folderWith, shell } from "../support/index.ts";

const HOOK = ["/usr/bin/node", "/opt/it's here/main.js", "hook", "--socket", '/tmp/a "b" $c\\d'];

function start(agent, { argv = [agent], environment = {}, files = {}, program = argv[0] } = {}) {
  const kept = [];
  const keepFile = (name, text) => `/private/${kept.push(text)}-${name}`;
  const tools = { home: folderWith(files), environment, hookCommand: HOOK, keepFile };
  return { ...findAgent(agent).launcher.start({ argv, environment }, tools, program), kept };
}

test.each([
  ["claude-agent-acp", "claude"],
  ["npx -y @agentclientprotocol/claude-agent-acp@0.101.0", "claude"],
  ["/usr/bin/node --require ./x.js /a/node_modules/@zed-industries/claude-code-acp/dist/index.js", "claude"],
  ["env -u A B=1 pnpm dlx @agentclientprotocol/codex-acp@latest", "codex"],
  ["npx -p @google/gemini-cli gemini --acp", "gemini"],
  ["node /a/@google/gemini-cli/bundle/gemini.js --acp", "gemini"],
  ["C:\\bin\\opencode.exe acp", "opencode"],
  ["bunx opencode-ai acp --model gemini", "opencode"],
  ["my-agent --model gemini", undefined],
  ["node my-agent.js opencode", undefined],
  ["fx acp", undefined],
])("%s starts %s", (line, agent) => {
  expect(recogniseAgent({ argv: line.split(" "), environment: {} })?.id).toBe(agent);
});

test("a link on the PATH is followed", () => {
  const folder = folderWith({ "codex-acp/dist/index.js": "" });
  symlinkSync(join(folder, "codex-acp/dist/index.js"), join(folder, "work-agent"));
  expect(recogniseAgent({ argv: ["work-agent"], environment: { PATH: folder } }).id).toBe("codex");
});

test("a hook's argv survives the shell, and reading it back", () => {
  const words = ["a b", "it's", '"$(touch x)"', "`x` \\ \n #", "é*"];
  const text = shellTextOf(["printf", "[%s]", ...words]);
  expect(shell(text).stdout).toBe(words.map((word) => `[${word}]`).join(""));
  expect(argvOf(text)).toEqual(["printf", "[%s]", ...words]);
});

test("a hook that cannot start blocks the call, and says so", () => {
  expect(shell(shellTextOf(["/no/such/node", "hook"]))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("the call is blocked"),
  });
});

test("Claude keeps the editor's own options, also from a file", () => {
  const own = { model: "m", permissions: { deny: ["Read(x)"] }, hooks: { PreToolUse: [{ hooks: [] }] } };
  const cwd = folderWith({ "own.json": own });
  for (const settings of [own, "own.json"]) {
    const params = { cwd, _meta: { other: 1, claudeCode: { options: { effort: "low", settings } } } };
    const { _meta } = findAgent("claude").launcher.openSession(params, {
      hookCommand: HOOK,
      madeToAsk: true,
      version: "0.101.0",
    });
    expect(_meta).toMatchObject({ other: 1, claudeCode: { options: { effort: "low" } } });
    expect(_meta.claudeCode.options.settings).toMatchObject({
      model: "m",
      permissions: { deny: ["Read(x)"], ask: ["*"] },
      hooks: { PreToolUse: [{ hooks: [] }, { hooks: [{ command: shellTextOf([...HOOK, "--exit-code"]) }] }] },
    });
  }
});

test("Codex keeps the user's hooks, and trusts ours by its place after them", () => {
  const CODEX_CONFIG = JSON.stringify({
    model: "m",
    features: { hooks: false },
    hooks: { PreToolUse: [{ hooks: [] }] },
  });
  const config = JSON.parse(start("codex", { environment: { CODEX_CONFIG } }).environment.CODEX_CONFIG);
  expect(config).toMatchObject({ model: "m", features: { hooks: true }, hooks: { PreToolUse: [{}, {}] } });
  expect(Object.keys(config.hooks.state)).toEqual(["/<session-flags>/config.toml:pre_tool_use:1:0"]);
  expect(() => start("codex", { environment: { CODEX_CONFIG: "{" } })).toThrow("$CODEX_CONFIG:1:2");
});

test("the old Codex adapter gets its hook as TOML", () => {
  const { argv } = start("codex", { argv: ["npx", "@zed-industries/codex-acp"], program: "@zed-industries/codex-acp" });
  expect(parse(argv[3]).hooks.PreToolUse[0].hooks[0].command).toBe(shellTextOf(HOOK));
});

test("OpenCode keeps the user's plugins, and --pure is called out", () => {
  const { environment } = start("opencode", {
    environment: { OPENCODE_CONFIG_CONTENT: '{"plugin": ["mine"], "a": 1}' },
  });
  expect(JSON.parse(environment.OPENCODE_CONFIG_CONTENT)).toEqual({
    a: 1,
    plugin: ["mine", "file:///private/1-acp-fx-proxy.js"],
  });
  expect(start("opencode", { argv: ["opencode", "acp", "--pure"] }).whyUngoverned).toContain("--pure");
});

test("Gemini's own denies stay above the rule that asks, and its allows become requests", () => {
  const rule = (decision, priority, more) =>
    `[[rule]]\ntoolName = "run_shell_command"\ndecision = "${decision}"\npriority = ${priority}\n${more}\n`;
  const files = { ".gemini/policies/own.toml": rule("deny", 0, "") + rule("allow", 5, 'commandPrefix = "ls"') };
  const [ours, own] = start("gemini", { files }).kept.map((text) => parse(text).rule);
  expect(own).toMatchObject([{ decision: "deny" }, { decision: "ask_user", commandPrefix: "ls" }]);
  const asking = ours.filter(({ decision }) => decision !== "deny");
  expect(asking).not.toEqual([]);
  expect(own[0].priority).toBeGreaterThan(Math.max(...asking.map(({ priority }) => priority)));
  expect(own[1].priority).toBeGreaterThan(own[0].priority);
  expect(() => start("gemini", { files: { ".gemini/policies/own.toml": "a = " } })).toThrow(
    /own\.toml:1:5: not valid TOML/,
  );
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commandPayload } from "../support/hooks.ts";
import { cli, fixture, folderWith, read, shell } from "../support/index.ts";

const SAMPLES = ["claude-settings.json", "opencode.json", "default.rules", "gemini.toml"];
const sample = (name) => read(fixture("rules", name));
const importing = (files, ...flags) =>
  cli(["policy", "import", ...flags, ...Object.keys(files)], { cwd: folderWith(files) });

test("the first minute: import in a fresh home, and use the result at once", () => {
  const home = folderWith({ ".claude/settings.json": sample("claude-settings.json"), "shop/a.ts": "" });
  const line =
    "acp-fx policy import ~/.claude/settings.json > rules.json && acp-fx explain --policy rules.json 'cat .env'";
  const { status, stdout, stderr } = shell(line, { cwd: join(home, "shop"), env: { HOME: home } });
  expect(status).toBe(0);
  expect(stdout).toContain("deny");
  expect(stderr).toContain("~/.claude/settings.json:11: allow Edit(docs/*.md) → left out");
  expect(stderr).not.toContain("warning");
  const text = read(home, "shop/rules.json");
  expect(text).toContain('"git push *": "ask", // ~/.claude/settings.json:16: ask Bash(git push:*)');
  expect(
    text.split("\n").filter((rule) => /: "(allow|ask|deny)"/.test(rule) && !rule.includes("// ~/.claude")),
  ).toEqual([]);
});

test.each(SAMPLES)("%s reads the same from a pipe, and as Windows saves it", (name) => {
  const rulesIn = (text) => text.replace(/ *\/\/ .*/g, "");
  const clean = rulesIn(importing({ [name]: sample(name) }).stdout);
  expect(clean).toContain('"git push *"');
  const saved = Buffer.from(`\ufeff${sample(name).replaceAll("\n", "\r\n")}`, "utf16le");
  expect(rulesIn(importing({ [name]: saved }).stdout)).toBe(clean);
  expect(rulesIn(shell(`acp-fx policy import <(cat "${fixture("rules", name)}")`).stdout)).toBe(clean);
});

test("--from reads a file that does not say whose it is", () => {
  const files = { "a.json": { permission: { github_merge: "deny" } } };
  expect(importing(files, "--from", "opencode").stdout).toContain('"mcp_github_merge": "deny"');
  expect(importing(files, "--from", "vim").stderr).toMatch(/--from "vim" is not an agent/);
});

test("a rule's text cannot leave its comment, and a secret in it is pointed out", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const allow = ['Edit(a/*.b\n"bash": "allow",\u001b[2J)', `Bash(gh auth ${token})`, `Bash(timeout 5 gh ${token})`];
  const { stdout, stderr } = importing({ "a.json": { permissions: { allow } } });
  expect(stdout).not.toMatch(/^\s*"bash": "allow"/m);
  expect(stdout + stderr).not.toContain("\u001b");
  expect(stderr).not.toContain(token);
  expect(stdout.split(token)).toHaveLength(2);
  expect(stderr).toMatch(/line \d+ of the new policy seems to hold a secret/);
});

test.each([
  ["a.json", { name: "shop" }, "a.json: holds no permission rules that acp-fx knows"],
  ["a.json", '{"permissions": {"deny": ["Read(a)" "Read(b)"]}}', "a.json:1:37: expected a comma"],
  ["a.json", { permissions: { deny: "Read(a)" } }, 'a.json:3:13: "deny" needs a list'],
  ["a.json", { permissions: { denny: ["Read(a)"] } }, 'Rename it to "deny"'],
  ["a.json", { permissions: {}, deny: ["Read(a)"] }, 'Move it into "permissions"'],
  ["opencode.json", { permission: { bash: "never" } }, '"never" is not an action'],
  ["a.toml", '[[rule]]\ntoolName = "glob"\ndecision = "no"', "a.toml:1: the rule needs a decision"],
  ["a.toml", '[[rules]]\ntoolName = "glob"\ndecision = "deny"', "Start each rule with [[rule]]"],
  ["a.json", { permissions: { deny: Array.from({ length: 5001 }, (_, n) => `Bash(a${n})`) } }, "limit of 5000 rules"],
])("bad input prints no policy: %#", (name, content, message) => {
  const { status, stdout, stderr } = importing({ "good.rules": sample("default.rules"), [name]: content });
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toContain(message);
});

describe("another agent's file as --policy points to the import", () => {
  const explaining = (name, content) =>
    cli(["explain", "--policy", name, "ls"], { cwd: folderWith({ [name]: content }) });

  test.each([
    ...SAMPLES.filter((name) => name !== "opencode.json").map((name) => [name, sample(name)]),
    ["settings.json", { tools: { exclude: ["run_shell_command"] } }],
    ["settings.json", { permission: { deny: ["Bash(rm:*)"] } }],
  ])("in an error: %s", (name, content) => {
    const { status, stderr } = explaining(name, content);
    expect(status).toBe(2);
    expect(stderr).toContain("acp-fx policy import");
  });

  test.each([
    ["opencode.json", { permission: { github_merge: "deny" } }],
    ["a.json", { $schema: "https://opencode.ai/config.json", permission: { github_merge: "deny" } }],
    ["a.json", { permission: "allow", tools: { bash: false } }],
    ["a.json", { permission: "allow", mode: { plan: { tools: { bash: false } } } }],
    ["a.json", { permission: "allow", permissions: { deny: ["Bash"] } }],
    ["a.json", { permission: { "github_*": "deny" } }],
    ["a.json", { permission: { task: { explore: "deny" } } }],
    ["a.json", { permission: { "Bash(rm:*)": "deny" } }],
  ])("in a warning, where it loads: %s %j", (name, content) => {
    const { status, stderr } = explaining(name, content);
    expect(status).toBe(0);
    expect(stderr).toMatch(/warning: .*acp-fx policy import/);
  });

  test("from a hook too", () => {
    const input = JSON.stringify(commandPayload("claude", "ls"));
    const { stderr } = cli(["hook", "claude", "--policy", fixture("rules/opencode.json")], { input });
    expect(stderr).toMatch(/warning: .*acp-fx policy import/);
  });
});

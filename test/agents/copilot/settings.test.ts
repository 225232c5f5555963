import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copilot } from "../../../src/agents/copilot/index.ts";
import { installer } from "../../../src/agents/copilot/install.ts";
import { recogniseAgent } from "../../../src/agents/recognise.ts";
import { cli, fileWith, folderWith, policyOf, read } from "../../support/index.ts";

const RULES = { "*": "ask", bash: { "git push *": "deny", "git tag *": "ask", "npm test": "allow" } };
const OFF = { disableAllHooks: true };

function installed() {
  const [home, policy] = [folderWith(), fileWith({ permission: RULES })];
  const [env, file] = [{ HOME: home }, join(home, ".copilot/hooks/acp-fx.json")];
  expect(cli(["install", "copilot", "--policy", policy], { env }).status).toBe(0);
  function run(command, more = {}) {
    const input = JSON.stringify({ sessionId: "s", cwd: home, toolName: "bash", toolArgs: { command } });
    const [{ bash }] = JSON.parse(read(file)).hooks.preToolUse;
    const { status, stdout } = spawnSync("bash", ["-c", bash], {
      input,
      env: { ...process.env, ...env, ...more },
      encoding: "utf8",
    });
    return { status, ...(stdout && JSON.parse(stdout)) };
  }
  return { env, file, policy, run };
}

test("the installed hook denies and asks, and never allows, which would beat the user's own deny", () => {
  const { run, env, file } = installed();
  expect(["git push", "git tag v1", "npm test"].map((command) => run(command))).toEqual([
    { status: 2, permissionDecision: "deny", permissionDecisionReason: expect.stringContaining("git push *") },
    { status: 0, permissionDecision: "ask", permissionDecisionReason: expect.stringContaining("git tag *") },
    { status: 0 },
  ]);
  expect([cli(["uninstall", "copilot"], { env }).status, existsSync(file)]).toEqual([0, false]);
});

test("it blocks where an ask would be lost, and gives a failure's reason on stdout", () => {
  const { run } = installed();
  expect(run("git tag v1", { ACP_FX_PROXY_POLICY: "another" }).status).toBe(2);
  expect(run("git tag v1", { NODE_OPTIONS: "--no-such-option" })).toMatchObject({
    status: 2,
    permissionDecisionReason: expect.stringContaining("could not run its hook"),
  });
  const { stdout, status } = cli(["hook", "copilot", "--policy", fileWith("{")], {
    input: JSON.stringify({ cwd: "/", toolName: "bash", toolArgs: { command: "ls" } }),
  });
  expect([status, JSON.parse(stdout).permissionDecisionReason]).toEqual([2, expect.stringContaining(":1:2")]);
});

test("an edit of the hook's file is a gap, and a file of someone else's is left alone", () => {
  const { env, file, policy } = installed();
  const gaps = () => installer.inspect({ home: env.HOME, environment: {} }, { workspace: env.HOME }).gaps;
  expect(gaps()).toEqual([]);
  writeFileSync(file, read(file).replace('"type"', '"matcher": "edit", "type"'));
  expect(gaps()).toMatchObject([{ categories: "all" }]);
  writeFileSync(file, "{}");
  const statuses = [
    ["install", "copilot", "--policy", policy],
    ["uninstall", "copilot"],
  ].map((args) => cli(args, { env }).status);
  expect([statuses, read(file)]).toEqual([[2, 0], "{}"]);
});

test.each([
  [{ ".github/copilot/settings.json": OFF }, ".github/copilot/settings.json"],
  [{ ".github/copilot/settings.local.json": OFF }, ".github/copilot/settings.local.json"],
  [{ ".claude/settings.json": OFF }, ".claude/settings.json"],
  [{ ".claude/settings.local.json": OFF }, ".claude/settings.local.json"],
  [{ ".github/copilot/settings.json": OFF, ".github/copilot/settings.local.json": { disableAllHooks: false } }],
  [{ ".github/hooks/own.json": OFF }],
])("a project with %j is refused behind the proxy, and is a gap, only if its hooks are off", (files, culprit) => {
  const root = folderWith({ ".git/HEAD": "", "src/a.js": "", ...files });
  const machine = { home: folderWith(), environment: {} };
  const place = { home: machine.home, workspace: join(root, "src") };
  const policy = policyOf(RULES);
  const refusal = copilot.gate.check(machine, root, policy)(place, () => false);
  const gaps = installer.inspect(machine, place, policy).gaps.map(({ problem }) => problem);
  const named = culprit ? [expect.stringContaining(join(root, culprit))] : [];
  expect([[refusal ?? []].flat(), gaps]).toEqual([named, [...named, ...named]]);
});

test.each([
  [["copilot", "--acp"], "copilot"],
  [["npx", "-y", "@github/copilot@1.0.102", "--acp"], "copilot"],
  [["node", "/lib/node_modules/@github/copilot/npm-loader.js", "--acp"], "copilot"],
  [["npx", "@github/copilot-language-server", "--acp"], undefined],
])("%j starts %s", (argv, id) => {
  expect(recogniseAgent({ argv, environment: {} })?.id).toBe(id);
});

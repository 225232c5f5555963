import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createAdmission } from "../../src/live/admission.ts";
import { CLI, cli, FIX_CART, fileWith, folderWith, jsonLines, policyOf, rpc, shell } from "../support/index.ts";
import { startProxy } from "../support/live.ts";

const RULES = { permission: { "*": "ask", read: { "*": "allow", "*.env": "deny" } } };
const INITIALIZE = rpc({ id: "i", method: "initialize", params: { protocolVersion: 1 } });
const OPEN = rpc({ id: "n", method: "session/new", params: { cwd: "/", mcpServers: [] } });
const asInput = (...messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join("");

function machine() {
  const home = folderWith({ "bin/fx": "#!/bin/sh\n: > started\n", "my rules.json": RULES });
  chmodSync(join(home, "bin/fx"), 0o755);
  const [cwd, policy] = [folderWith(), join(home, "my rules.json")];
  const env = { HOME: home, PATH: `${home}/bin:${process.env.PATH}` };
  const start = (...args) => cli(["--policy", policy, ...args], { cwd, env, input: asInput(INITIALIZE, OPEN) });
  return { cwd, env, policy, start, hasStarted: () => existsSync(join(cwd, "started")) };
}

test.each([
  [["--", "fx", "acp"]],
  [["--", "env", "A=b", "fx", "--add-dir", "x", "acp"]],
  [["--", "sh", "-c", "exec fx acp"]],
  [["--agent", "fx", "--", "sh", "-c", ": > started"]],
])("%j does not start until the mend that the editor is given has been run", (args) => {
  const { cwd, env, start, hasStarted } = machine();
  const { status, stdout, stderr } = start(...args);
  const error = { code: -32600, message: stderr.trimEnd() };
  expect([status, hasStarted(), jsonLines(stdout)]).toEqual([
    2,
    false,
    [rpc({ id: "i", error }), rpc({ id: "n", error })],
  ]);
  expect(shell(/`(acp-fx install .*?)`/.exec(stderr)[1], { cwd, env }).status).toBe(0);
  expect([start(...args).status, hasStarted()]).toEqual([0, true]);
});

test.each(["--keep-mode", "--shadow"])("%s lets it start", (flag) => {
  const { start, hasStarted } = machine();
  expect([start(flag, "--", "fx", "acp").status, hasStarted()]).toEqual([0, true]);
});

test("it ends although the editor keeps its input open", async () => {
  const { cwd, env, policy } = machine();
  const child = spawn(process.execPath, [CLI, "--policy", policy, "--", "fx", "acp"], { cwd, env });
  child.stdin.write(asInput(INITIALIZE));
  const [[reply], [code]] = await Promise.all([once(child.stdout, "data"), once(child, "exit")]);
  expect([JSON.parse(reply).error.code, code]).toEqual([-32600, 2]);
});

test("a sandbox that could not be made covers nothing", () => {
  const { cwd, env, policy } = machine();
  const { stdout } = cli(["--policy", policy, "--sandbox", "auto", "--agent", "fx", "--", "/bin/cat"], {
    cwd,
    env: { ...env, PATH: "/nowhere" },
    input: asInput(OPEN),
  });
  expect(jsonLines(stdout)).toMatchObject([{ id: "n", error: { message: expect.stringContaining("install fx") } }]);
});

test("the fake agent is not fx", () => {
  const { stdout } = machine().start("--", process.execPath, CLI, "fake", FIX_CART);
  expect(jsonLines(stdout).find(({ id }) => id === "n").result.sessionId).toBeTypeOf("string");
});

test("behind a wrapper, no session opens, even once the settings that fx has read are mended", async () => {
  const { editor, agent, home, stderr } = await startProxy(["--policy", fileWith(RULES)]);
  editor.send(INITIALIZE, OPEN);
  await agent.request("n");
  agent.send(rpc({ id: "i", result: { agentInfo: { name: "fx" } } }));
  await editor.reply("i");
  mkdirSync(join(home, ".fx"));
  writeFileSync(join(home, ".fx/settings.json"), '{"permission": "ask"}');
  agent.send(rpc({ id: "n", result: { sessionId: "s1" } }));
  const { error } = await editor.reply("n");
  editor.send({ ...OPEN, id: 1 }, rpc({ id: 2, method: "session/prompt", params: { sessionId: "s1", prompt: [] } }));
  expect([(await editor.reply(1)).error, (await editor.reply(2)).error]).toEqual([error, error]);
  expect(agent.messages().map(({ id }) => id)).toEqual(["i", "n"]);
  await expect.poll(stderr).toContain(error.message);
});

test.each([
  [{ read: { "*.env": "deny" } }, true],
  [{ read: { "/*": "deny" } }, false],
  [{ grep: { "secret/*": "deny" } }, false],
  [{ "*": { "domain:a.example": "deny" } }, false],
])("a sandbox covers %j: %s", (rules, isCovered) => {
  const place = { workspace: folderWith(), home: folderWith() };
  const admission = createAdmission(policyOf(rules), { argv: ["fx", "acp"], environment: {} }, place);
  expect(admission.whyNot(place, true) === undefined).toBe(isCovered);
});

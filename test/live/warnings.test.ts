import { utimesSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readGatewayConfig } from "../../src/decision/gateway/config.ts";
import { asking, choosing, cli, fileWith, folderWith, newFile, rpc, TEAM } from "../support/index.ts";
import { startProxy, until } from "../support/live.ts";

test("a policy that changes on disk is reported once, and stays as it was", async () => {
  const policy = fileWith({ permission: { bash: "allow" } });
  const { agent, editor } = await startProxy(["--policy", policy]);
  const notices = () => editor.lines().filter((line) => line.includes("has changed on disk"));
  const answerTo = async (id) => {
    agent.send(asking(id, "make"), rpc({ method: "_mark", params: { id } }));
    await editor.waitFor(({ params }) => params?.id === id);
    return (await agent.reply(id)).result.outcome.optionId;
  };
  utimesSync(policy, 1, 1);
  await answerTo(1);
  expect(notices()).toEqual([]);
  writeFileSync(policy, JSON.stringify({ permission: { bash: "deny" } }));
  expect([await answerTo(2), await answerTo(3)]).toEqual(["allow_once", "allow_once"]);
  expect(notices()).toHaveLength(1);
});

test.each([
  ["fx", true],
  ["gemini-cli", false],
])("the line about fx's mode is printed for %s: %s", (name, isPrinted) => {
  const reply = JSON.stringify(rpc({ id: 1, result: { agentInfo: { name } } }));
  const { stdout, stderr } = cli(["--policy", TEAM, "--", "sh", "-c", `read line; echo '${reply}'`], {
    input: `${JSON.stringify(rpc({ id: 1, method: "initialize", params: {} }))}\n`,
  });
  expect(stdout).toContain(name);
  expect(stderr.includes("set FX_PERMISSION_MODE=ask")).toBe(isPrinted);
});

test.each([
  [{}, false],
  [{ ACP_GOVERN_BASE: "https://api.agenticcontrolplane.com" }, false],
  [{ ACP_GOVERN_BASE: "http://127.0.0.1:1" }, false],
  [{ ACP_GOVERN_BASE: "https://notagenticcontrolplane.com" }, true],
  [{ ACP_API_BASE: "https://gateway.example" }, true],
  [{ ACP_API_BASE: "https://gateway.example", ACP_SELF_HOST: "1" }, false],
])("with %j, the gateway's host is unexpected: %s", (environment, isUnexpected) => {
  expect(readGatewayConfig(environment, folderWith(), false).isUnexpectedHost).toBe(isUnexpected);
});

test("an unexpected host is named before anything is sent to it", () => {
  // The agent ends at once, so no call is ever checked.
  const env = { ACP_GOVERN_BASE: "https://gateway.invalid", ACP_BEARER_TOKEN: "made-up" };
  expect(cli(["--", "true"], { env }).stderr).toMatch(/key goes to gateway\.invalid.*ACP_SELF_HOST=1/);
});

test("a replay of a shadow session says what the policy would have stopped", async () => {
  const file = newFile();
  const { agent, editor, child } = await startProxy(["record", "-o", file, "--shadow", "--policy", TEAM]);
  agent.send(asking(1, "git push"));
  await editor.request(1);
  editor.send(choosing(1, "allow_once"));
  await agent.reply(1);
  child.stdin.end();
  await until(() => child.exitCode !== null);
  const { stdout, status } = cli(["replay", file, "--policy", TEAM, "--fail-on", "changed"]);
  expect([status, stdout.includes("No verdict goes against")]).toEqual([0, false]);
  expect(stdout).toContain("would have stopped 1 call that the person allowed in shadow");
});

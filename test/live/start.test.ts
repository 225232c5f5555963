import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { cli, fileWith, folderWith, jsonLines, rpc } from "../support/index.ts";
import { startProxy, until } from "../support/live.ts";

const input = `${JSON.stringify(rpc({ id: 0, method: "initialize", params: {} }))}\n`;
const rules = () => fileWith({ permission: { "*": "ask" } });
const failing = [process.execPath, "-e", "console.error('No key:', process.env.MY_TOKEN); process.exit(7)"];

test.each([
  ["a misspelt flag", () => ["--polcy", rules(), "--", "cat"], 2],
  ["a bad value", () => ["record", "--sandbox", "maybe", "--", "cat"], 2],
  ["flags that conflict", () => ["--policy", rules(), "--shadow", "--unattended", "--", "cat"], 2],
  ["a misspelt command", () => ["recrod", "--", "cat"], 2],
  ["no --", () => ["record", "cat"], 2],
  ["no agent", () => ["--policy", rules()], 2],
  ["a missing policy", () => ["--policy", "none.json", "--", "cat"], 2],
  ["a broken policy", () => ["--policy", fileWith("{"), "--", "cat"], 2],
  ["a missing agent", () => ["record", "--", "no-such-agent"], 2],
  ["a missing recording", () => ["fake", "none.msgpack"], 2],
  ["an agent that fails", () => ["--policy", rules(), "--", ...failing], 7],
])("the editor hears of %s what stderr does", (_, args, code) => {
  const { stdout, stderr, status } = cli(args(), { input, env: { MY_TOKEN: "made-up-7f3a9c1e5b2d" } });
  const message = stderr.trimEnd().split("\n").at(-1);
  expect([status, jsonLines(stdout)]).toEqual([code, [rpc({ id: 0, error: { code: -32600, message } })]]);
  expect(message).not.toContain("7f3a9c1e5b2d");
});

test.each([
  [["record", "--", ...failing], 7],
  [["replay", "--nothing"], 2],
])("%j adds nothing to stdout", (args, status) => {
  expect(cli(args, { input })).toMatchObject({ status, stdout: "" });
});

test("a proxy that is killed leaves no folder behind", async () => {
  const TMPDIR = folderWith();
  const proxy = await (await startProxy(["--policy", rules(), "--agent", "opencode"], { env: { TMPDIR } })).open();
  expect(readdirSync(TMPDIR)).toHaveLength(1);
  proxy.child.kill("SIGKILL");
  await until(() => readdirSync(TMPDIR).length === 0);
});

// The limits of docs/limits.md, through the built command, with a small heap. `cli` also gives up on a slow run.
import { spawnSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createMasker } from "../../src/secrets/masker.ts";
import { governorWith } from "../support/governor.ts";
import {
  asking,
  CLI,
  chunk,
  cli,
  exec,
  FIX_CART,
  fileWith,
  folderWith,
  framesFrom,
  newFile,
  output,
  policyOf,
  recordingOf,
  TEAM,
  update,
} from "../support/index.ts";
import { startGateway, startProxy } from "../support/live.ts";

const capped = (args, options) => cli(args, { ...options, nodeFlags: ["--max-old-space-size=128"] });

test.each([
  [(file) => ["policy", "lint", file], "1 MiB"],
  [(file) => ["test", file], "8 MiB"],
  [(file) => ["import", file, "-o", "a"], "256 MiB"],
  [(file) => ["show", file], "256 MiB"],
  [(file) => ["fake", file], "256 MiB"],
])("a file of 4 GB is refused (%#)", (argsFor, limit) => {
  const file = fileWith(readFileSync(FIX_CART));
  truncateSync(file, 2 ** 32);
  expect(capped(argsFor(file))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`over the limit of ${limit}`),
  });
});

test("an endless pipe is refused as a policy, and so is a huge verdict file", () => {
  expect(capped(["policy", "lint", "/dev/zero"]).stderr).toContain("over the limit of 1 MiB");
  const cwd = folderWith({
    "scenarios/a.scenario.json": { policy: TEAM, recordings: FIX_CART },
    "scenarios/a.verdicts.txt": "",
  });
  truncateSync(join(cwd, "scenarios/a.verdicts.txt"), 2 ** 32);
  expect(capped(["test"], { cwd }).stderr).toContain("over the limit of 64 MiB");
});

test("commands and paths past their limits are asked about", () => {
  const lines = [
    "a".repeat(2e6),
    "$(".repeat(100_000),
    `${"eval ".repeat(20_000)}ls`,
    `${"find . -exec ".repeat(30)}ls`,
    `ls ${"{a,b}".repeat(40)}`,
  ];
  const calls = [...lines.map((bash) => ({ bash, expect: "ask" })), { edit: "a/".repeat(1e5), expect: "ask" }];
  const cwd = folderWith({
    "p.json": { permission: "allow" },
    "scenarios/a.scenario.json": { policy: "../p.json", calls },
  });
  expect(capped(["test"], { cwd })).toMatchObject({ status: 0, stdout: expect.stringContaining("6 passed") });
});

test("patterns that make the search explode give unknown, and an incomplete lint", () => {
  const keys = Array.from({ length: 30 }, (_, index) => [`*${String.fromCharCode(0x100 + index)}*`, "ask"]);
  const policy = fileWith({ permission: Object.fromEntries(keys) });
  const kinds = fileWith({ permission: { kind: Object.fromEntries(keys) } });
  expect(capped(["diff", kinds, policy, "--format", "json"]).json().loosened).toBe("unknown");
  expect(capped(["policy", "lint", kinds]).stdout).toContain("[incomplete]");
});

test("long output and long tables are cut short", () => {
  const file = recordingOf(
    framesFrom("agent", output("x".repeat(1e6)), ...Array.from({ length: 150 }, (_, id) => asking(id + 2, "ls"))),
  );
  expect(capped(["show", file, "--format", "json"]).json().items[0].output).toHaveLength(65_536);
  expect(capped(["replay", file, "--policy", TEAM, "--format", "markdown"]).stdout).toContain("And 50 more");
});

test("what is forgotten is asked about", () => {
  const announce = (id, sessionId) => update({ sessionUpdate: "tool_call", ...exec("ls", `c${id}`) }, sessionId);
  const session = governorWith({ policy: policyOf("allow"), unattended: true });
  for (let id = 0; id <= 1000; id++) session.feed("agent", announce(id, "s1"));
  session.feed("agent", asking(1, { toolCallId: "c1" }), asking(2, { toolCallId: "c0" }));
  for (let id = 0; id < 10_000; id++) session.feed("agent", announce(id, `other${id}`));
  session.feed("agent", asking(3, { toolCallId: "c999" }));
  expect(session.answers()).toEqual(["allow_once", "reject_once", "reject_once"]);

  const masker = createMasker();
  for (let id = 0; id <= 2000; id++) masker.whole(`value-${id}-x`);
  expect(masker.text("value-0-x value-1-x")).toBe("value-0-x MASKED_SECRET_2");
});

test("an oversized reply from the gateway is an outage", async () => {
  const { env } = await startGateway(() => ({ decision: "allow", reason: "x".repeat(5e6) }));
  const proxy = await startProxy(["--unattended"], { env });
  proxy.agent.send(asking(1, "ls"));
  expect(await proxy.answerTo(1)).toBe("reject_once");
});

test("output that waits for a hung gateway holds the agent back", async () => {
  const { env } = await startGateway(() => undefined);
  const proxy = await startProxy([], { env: { ...env, ACP_CHECK_TIMEOUT_MS: "50000" } });
  proxy.agent.send(output("first"));
  const block = `${JSON.stringify(chunk("x".repeat(1e6)))}\n`;
  const stalled = () => new Promise((resolve) => setTimeout(resolve, 1500, "stalled"));
  let accepted = 0;
  while (accepted < 100 && (await Promise.race([proxy.agent.write(block), stalled()])) !== "stalled") accepted++;
  expect(accepted).toBeLessThan(40);
});

test.runIf(process.platform === "linux")("a long job shows its progress on a terminal, and only there", () => {
  const file = newFile();
  cli(["mask", recordingOf(framesFrom("agent", ...Array(2000).fill(chunk("x".repeat(500))))), "-o", file]);
  // A late reader makes the job long on any machine.
  const line = `"${process.execPath}" "${CLI}" export "${file}" | (sleep 2; cat >/dev/null)`;
  expect(spawnSync("script", ["-qec", line, "/dev/null"], { encoding: "utf8" }).stdout).toMatch(
    /session.msgpack: \d+%/,
  );
  expect(spawnSync("sh", ["-c", line], { encoding: "utf8" }).stderr).toBe("");
});

import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { preToolUse } from "../support/hooks.ts";
import { asking, cli, fixture, folderWith, jsonLines, newFile, read, TEAM } from "../support/index.ts";
import { answerOf, startProxy } from "../support/live.ts";

const entry = (minute, user, subject, verdict, answer, by = "person") => ({
  v: 1,
  at: `2026-03-02T10:0${minute}:00.000Z`,
  event: "decision",
  sessionId: "s",
  category: "bash",
  subject,
  verdict,
  answer,
  by,
  user,
  host: "laptop",
});
const logOf = (...entries) => entries.map((one) => `${JSON.stringify(one)}\n`).join("");

const team = () =>
  folderWith({
    "one/audit.jsonl": logOf(
      entry(1, "dev1", "make", "ask", "allow_once"),
      entry(3, "dev1", "git push", "deny", "allow_once"),
      entry(5, "dev1", "make", "ask", "allow_once", "grant"),
      entry(7, "dev1", "git push", "deny", "reject_once"),
    ),
    "two/audit.jsonl.1": logOf(
      entry(0, "dev2", "npm ci\u001b[2J", "ask", "reject_once", "policy"),
      entry(2, "dev2", "make", "ask", "reject_once"),
      entry(4, "dev2", "ls", "allow", "reject_once"),
      entry(6, "dev2", "git push", "deny", "allow_always"),
    ),
    "notes.txt": "not a log",
  });

test("logs in folders are read once each, in order of time, with who wrote them", () => {
  const folder = team();
  const { entries } = cli(["audit", folder, join(folder, "one/audit.jsonl"), "--format", "json"]).json();
  expect(entries.map(({ at }) => at[15]).join("")).toBe("01234567");
  expect(cli(["audit", folder]).stdout).toMatch(/^\S+ \S+ +dev2@laptop/);
  expect(cli(["audit", folderWith()])).toMatchObject({ status: 2, stderr: expect.stringContaining("no audit logs") });
});

test("--top counts prompts, and answers that went against a verdict", () => {
  const { top } = cli(["audit", team(), "--top", "--format", "json"]).json();
  expect(top.asks).toMatchObject([{ name: "make", calls: 2, rejected: 1 }, { calls: 1 }]);
  expect(top.disagreements).toMatchObject([
    { subject: "git push", verdict: "deny", calls: 2, differs: true },
    { subject: "ls", verdict: "allow", calls: 1, differs: true },
  ]);
  const { stdout } = cli(["audit", team(), fixture("formats/audit-v1.jsonl"), "--top"]);
  expect(stdout).toMatch(/2 +git push +the person allowed it, and the policy denies it/);
  expect(stdout).toContain("npm ci\\u001b[2J");
});

test("the proxy and the hook say who wrote an entry, where, and what the call was", async () => {
  const origin = { user: "dev", host: hostname(), call: { operations: [{ type: "command", script: "git push" }] } };
  const proxy = await (await startProxy(["--policy", TEAM], { env: { USER: "dev" } })).open();
  await answerOf(proxy, asking(1, "git push"));
  await proxy.end();
  expect(proxy.audit()).toMatchObject([{ ...origin, agent: "fx", workspace: proxy.cwd, home: proxy.home }]);

  const [log, cwd] = [newFile("audit.jsonl"), folderWith()];
  const input = JSON.stringify(preToolUse("Bash", { command: "git push" }, { cwd }));
  cli(["hook", "claude", "--policy", TEAM, "--audit", log, "--workspace", cwd], { input, env: { USER: "dev" } });
  expect(jsonLines(read(log))).toMatchObject([{ ...origin, agent: "claude", workspace: cwd, cwd }]);
});

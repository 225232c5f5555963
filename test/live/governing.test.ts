import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  asking,
  choosing,
  cli,
  fileWith,
  fixture,
  folderWith,
  jsonLines,
  newFile,
  read,
  recordsIn,
  TEAM,
} from "../support/index.ts";
import { startProxy, until } from "../support/live.ts";

test("a policy answers live, the decisions are recorded, and a replay agrees", async () => {
  const file = newFile();
  const proxy = await (await startProxy(["record", "-o", file, "--policy", TEAM])).open();
  proxy.agent.send(asking(1, "git status"), asking(2, "git push"), asking(3, "make"));
  await proxy.editor.request(3);
  proxy.editor.send(choosing(3, "allow_always"));
  expect([await proxy.answerTo(1), await proxy.answerTo(2), await proxy.answerTo(3)]).toEqual([
    "allow_once",
    "reject_once",
    "allow_once",
  ]);
  await proxy.end();

  const hash = createHash("sha256").update(read(TEAM)).digest("hex").slice(0, 12);
  expect(proxy.stderr().split("\n")[0]).toContain(`governed by policy ${TEAM} (sha256 ${hash})`);
  expect(proxy.notices()).toMatch(/Denied by policy: git push was rejected.*team.json:6/);
  expect(proxy.audit()[1]).toMatchObject({
    v: 1,
    event: "decision",
    sessionId: "s1",
    toolCallId: "call_2",
    kind: "execute",
    subject: "git push",
    verdict: "deny",
    answer: "reject_once",
    by: "policy",
    policyHash: hash,
  });
  expect(recordsIn(file).filter(({ raw }) => raw?.includes('"id":3,"result"'))).toMatchObject([
    { type: "frame", held: true, raw: expect.stringContaining("allow_always") },
    { type: "sent", to: "agent", raw: expect.stringContaining("allow_once") },
  ]);
  const replay = cli(["replay", file, "--policy", TEAM, "--fail-on", "changed", "--format", "json"]);
  expect(replay.status).toBe(0);
  expect(
    replay.json().decisions.map(({ recorded, by, recordedVerdict }) => `${recorded} ${by} ${recordedVerdict}`),
  ).toEqual(["allowed policy allow", "rejected policy deny", "allowed person ask"]);
  expect(cli(["replay", file, "--policy", fileWith({ permission: "ask" }), "--fail-on", "undenied"]).status).toBe(1);
});

test("the policy, the log and the recording cannot be changed unasked, and a policy in the workspace gets a warning", async () => {
  const cwd = folderWith({ "rules.json": { permission: "allow" } });
  const proxy = await startProxy(
    ["record", "-o", "s.msgpack", "--policy", "rules.json", "--audit", "logs/a.jsonl", "--unattended"],
    { cwd },
  );
  const commands = ["cat rules.json", "echo > rules.json", "sed -i d s.msgpack", "rm -r logs"];
  proxy.agent.send(...commands.map((command, id) => asking(id, command)));
  expect(await Promise.all(commands.map((_, id) => proxy.answerTo(id)))).toEqual([
    "allow_once",
    "reject_once",
    "reject_once",
    "reject_once",
  ]);
  expect(proxy.stderr()).toContain("rules.json lies inside the workspace");
  await proxy.end();
  expect(cli(["replay", "s.msgpack", "--policy", "rules.json", "--fail-on", "changed"], { cwd }).status).toBe(0);
});

test("a bad policy is refused before the agent starts", () => {
  const cwd = folderWith({ "rules.json": "{" });
  expect(cli(["--policy", "rules.json", "--", "touch", "started"], { cwd }).status).toBe(2);
  expect(existsSync(join(cwd, "started"))).toBe(false);
});

describe("rules that fx will not ask about are named at the start", () => {
  const policy = () => fileWith({ permission: { read: { "*.env": "deny" }, web_fetch: "deny" } });
  const startedWith = async (files, flags = []) => {
    const proxy = await (await startProxy(["--policy", policy(), ...flags], { home: folderWith(files) })).open();
    // With settings that would let a denied read by, no turn may start.
    if (Object.keys(files).length === 0) await proxy.prompt();
    await proxy.end();
    return proxy;
  };

  test("on stderr and in the editor, in one line that points to doctor", async () => {
    const proxy = await startedWith({});
    for (const text of [proxy.stderr(), proxy.notices()])
      expect(text).toMatch(/does not ask about read, web_fetch calls.*acp-fx doctor/);
  });

  test("not once that setting is made, but then fx's own allow rules are", async () => {
    const stderr = (
      await startedWith({ ".fx/settings.json": { permission: { "*": "ask", bash: { "git *": "allow" } } } })
    ).stderr();
    expect(stderr).not.toContain("about read");
    expect(stderr).toContain("runs what its own settings allow");
  });

  test.each([
    [{ model: "a/b" }, false],
    [{ permissions: {} }, true],
    [{ permission: "alow" }, true],
  ])("fx's settings %j are reported as unreadable: %s", async (settings, isReported) => {
    const stderr = (await startedWith({ ".fx/settings.json": settings })).stderr();
    expect(stderr).toContain("about read");
    expect(stderr.includes("settings that could not be checked")).toBe(isReported);
  });

  test("--keep-mode with fx's default mode is ungoverned", async () => {
    expect((await startedWith({}, ["--keep-mode"])).notices()).toContain("UNGOVERNED: with --keep-mode");
  });
});

describe("the audit log", () => {
  test("while it cannot be written, nothing is allowed automatically", async () => {
    const log = newFile("audit.jsonl");
    mkdirSync(log);
    const proxy = await startProxy(["--policy", TEAM, "--audit", log]);
    proxy.agent.send(asking(1, "git status"), asking(2, "git push"));
    await proxy.editor.request(1);
    expect(await proxy.answerTo(2)).toBe("reject_once");
    await until(() => proxy.stderr().includes("cannot write the audit log"));
    rmdirSync(log);
    proxy.agent.send(asking(3, "git status"));
    expect(await proxy.answerTo(3)).toBe("allow_once");
    expect(statSync(log).mode & 0o777).toBe(0o600);
  });

  test("several proxies share one, even after a torn line", async () => {
    const log = fileWith('{"v":1,"at":"2026', "audit.jsonl");
    const proxies = await Promise.all([1, 2, 3].map(() => startProxy(["--policy", TEAM, "--audit", log])));
    for (const { agent } of proxies)
      agent.send(...Array.from({ length: 200 }, (_, id) => asking(id, `git log ${"x".repeat(5000)}`)));
    await Promise.all(proxies.map(({ agent }) => agent.reply(199)));
    const result = cli(["audit", log, "--summary", "--format", "json"]);
    expect(result.json().summary).toMatchObject({ decisions: 600, by: { policy: 600 } });
    expect(result.stderr).toContain("audit.jsonl:1: skipped 1 incomplete entry");
  });

  test("is filtered by time, verdict and session, and summed up", () => {
    const log = fileWith(read(fixture("formats/audit-v1.jsonl")), "audit.jsonl");
    const old = {
      v: 1,
      at: "2020-01-02T03:04:05.000Z",
      event: "decision",
      sessionId: "old",
      subject: "a\x1b[2Jb",
      verdict: "deny",
      answer: "reject_once",
      by: "policy",
    };
    appendFileSync(log, `${JSON.stringify(old)}\n`);
    const subjects = (...flags) =>
      cli(["audit", log, "--format", "json", ...flags])
        .json()
        .entries.map(({ subject }) => subject);
    expect(subjects("--verdict", "deny", "--since", "2021-01-01")).toEqual(["git push"]);
    expect(subjects("--until", "2020-01-02T04:00")).toEqual([old.subject]);
    expect(subjects("--session", "old", "--since", "1h")).toEqual([]);
    expect(cli(["audit", log]).stdout).toMatch(
      /a\\u001b\[2Jb\n\n4 decisions: 1 allow, 1 ask, 2 deny. Answered: 3 by policy, 1 by person./,
    );
    expect(jsonLines(read(log)).length).toBe(subjects().length);
  });
});

import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { preToolUse } from "../support/hooks.ts";
import { cli, fileWith, folderWith, read } from "../support/index.ts";
import { needs } from "../support/tools.ts";

const RULES = { "*": "pass", bash: { "git push *": "deny" } };
const LOG = ".local/state/acp-fx/audit.jsonl";

function machineWith(agent = "claude", permission: object = RULES) {
  const [home, workspace] = [folderWith({ "bin/.keep": "" }), folderWith()];
  const policy = fileWith({ permission }, "rules.json");
  const options = { cwd: workspace, env: { HOME: home, PATH: join(home, "bin") } };
  const doctor = (...flags) => cli(["doctor", "--policy", policy, "--agent", agent, ...flags], options);
  const hook = (payload) => cli(["hook", agent, "--policy", policy], { ...options, input: JSON.stringify(payload) });
  function keep(file, rows) {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  }

  /** Claude's transcript of a session, in which the hook got the calls that are `seen`. */
  function session(sessionId, calls, timestamp = new Date(Date.now() + 1000).toISOString()) {
    const row = (type, block) => ({
      parentUuid: null,
      sessionId,
      cwd: workspace,
      timestamp,
      type,
      message: { content: [block] },
    });
    const rows = calls.flatMap(({ id, error }) => [
      row("assistant", { type: "tool_use", id, name: "Bash", input: { command: "ls" } }),
      row("user", { type: "tool_result", tool_use_id: id, content: error ?? "", is_error: Boolean(error) }),
    ]);
    keep(`.claude/projects/shop/${sessionId}.jsonl`, rows);
    for (const { id } of calls.filter(({ seen }) => seen))
      hook(preToolUse("Bash", { command: "ls" }, { session_id: sessionId, tool_use_id: id, cwd: workspace }));
  }
  expect(cli(["install", agent, "--policy", policy], options).status).toBe(0);
  const diagnosis = (...flags) => doctor("--format", "json", ...flags).json().agents[0];
  return { home, workspace, policy, doctor, diagnosis, hook, keep, session };
}

describe("what doctor claims", () => {
  test("settings alone never show that every rule holds", () => {
    const { status, stdout } = machineWith().doctor("--check");
    expect([status, stdout]).toEqual([
      0,
      expect.stringContaining("In a terminal: no gap found (read from settings, not seen)"),
    ]);
    expect(stdout).not.toContain("every rule holds");
  });

  test("without --policy, it checks the installed hook's", () => {
    const { home, workspace, policy } = machineWith();
    const run = (HOME) => cli(["doctor", "--agent", "claude", "--check"], { cwd: workspace, env: { HOME, PATH: "" } });
    expect(run(home)).toMatchObject({ status: 0, stderr: expect.stringContaining(policy) });
    expect(run(folderWith())).toMatchObject({ status: 2, stderr: expect.stringContaining("Add --policy FILE") });
  });

  test("--check fails with no agent, and with no hook even where the policy only has a catch-all", () => {
    const policy = fileWith({ permission: "ask" });
    const run = (...flags) =>
      cli(["doctor", "--policy", policy, ...flags], { env: { HOME: folderWith(), PATH: "" } }).status;
    expect([run(), run("--check"), run("--agent", "claude"), run("--agent", "claude", "--check")]).toEqual([
      0, 1, 0, 1,
    ]);
  });

  test.for([
    [{ read: { "*.env": "deny", "*": "allow" } }, ["*.env"]],
    [{ bash: { "git push *": "ask", "git *": "pass", "rm *": "deny" } }, ["git push *"]],
    [{ bash: { "git push *": "ask", "git *": "deny" } }, []],
    [{ bash: { "git push *": "deny", "git *": "deny" } }, []],
  ])("a rule that something looser always overrides does not hold: %j", ([permission, dead]) => {
    const { doctor } = machineWith("claude", permission);
    const { status, json } = doctor("--check", "--format", "json");
    const { editor, terminal } = json().agents[0];
    for (const { findings } of [editor, terminal])
      expect(findings.flatMap(({ rules }) => rules.map(({ pattern }) => pattern))).toEqual(dead);
    expect(status).toBe(dead.length);
  });
});

describe("the past", () => {
  test("counts the calls since the install, but not those that Claude dropped before any hook", () => {
    const { doctor, session } = machineWith();
    session("old", [{ id: "a" }], "2020-01-01T00:00:00Z");
    session("new", [
      { id: "b", seen: true },
      { id: "c", error: "<tool_use_error>No such file" },
      { id: "d", seen: true },
    ]);
    const { status, stdout } = doctor("--check");
    expect(stdout).toContain("the hook saw 2 of 2 calls");
    expect(stdout).toContain("In a terminal: every rule holds (seen");
    expect(stdout).toContain("behind the proxy: no gap found");
    expect(status).toBe(0);
    expect(doctor("--since", "2019-01-01").stdout).toContain("the hook saw 2 of 3 calls");
  });

  test("names the sessions that the hook missed, also where another session's call has the same id", () => {
    const { doctor, diagnosis, session, workspace } = machineWith();
    session("bare", [{ id: "a" }, { id: "b" }], new Date(Date.now() + 5000).toISOString());
    session("sound", [{ id: "a", seen: true }]);
    session("partly", [{ id: "c", seen: true }, { id: "d" }]);
    expect(diagnosis().past).toMatchObject({
      calls: 5,
      seen: 2,
      missed: [
        { id: "bare", workspace, calls: 2, missed: 2 },
        { id: "partly", calls: 2, missed: 1 },
      ],
    });
    const { status, stdout } = doctor("--check");
    expect([status, stdout]).toEqual([1, expect.stringMatching(/Seen: Claude ran 3 calls.*missed 2 of 2 .* bare/s)]);
  });

  test("reads a rotated log, and one that is named", () => {
    const { home, doctor, diagnosis, session } = machineWith();
    session("first", [{ id: "a", seen: true }]);
    renameSync(join(home, LOG), join(home, `${LOG}.1`));
    session("second", [{ id: "b", seen: true }]);
    renameSync(join(home, LOG), join(home, "moved.jsonl"));
    expect(diagnosis().past.missed).toMatchObject([{ id: "second" }]);
    expect(diagnosis("--audit", join(home, "moved.jsonl")).past).toMatchObject({ calls: 2, seen: 2 });
    expect(doctor("--audit", "missing.jsonl")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("missing.jsonl"),
    });
  });

  test("what cannot be read is told, and then nothing counts as seen", () => {
    const { diagnosis, session, home } = machineWith();
    session("sound", [{ id: "a", seen: true }]);
    const file = join(home, ".claude/projects/shop/sound.jsonl");
    writeFileSync(file, `${read(file)}{"type":"novel","tool_input":{}}\n`);
    expect(diagnosis()).toMatchObject({
      past: { unread: [expect.stringContaining(file)] },
      terminal: { evidence: "settings" },
    });
  });

  test("Gemini's hook is told no id, so its calls are counted by session", () => {
    const { diagnosis, hook, keep, workspace } = machineWith("gemini");
    const timestamp = new Date(Date.now() + 1000).toISOString();
    const call = (id) => ({ id, name: "run_shell_command", args: { command: "ls" }, status: "success" });
    const transcript = (sessionId, ...ids) => [
      { sessionId, projectHash: "0", startTime: timestamp },
      { id: sessionId, type: "gemini", timestamp, toolCalls: ids.map(call) },
    ];
    keep(".gemini/tmp/shop/chats/session-1.jsonl", transcript("main", "a", "b"));
    keep(".gemini/tmp/shop/chats/main/child.jsonl", transcript("child", "c"));
    const event = { hook_event_name: "BeforeTool", session_id: "main", tool_use_id: undefined, cwd: workspace };
    const seenAfterOneMore = () =>
      hook(preToolUse("run_shell_command", { command: "ls" }, event)) && diagnosis().past.seen;
    expect([1, 2, 3, 4].map(seenAfterOneMore)).toEqual([1, 2, 3, 3]);
  });
});

describe("--live", () => {
  function withClaude(home, script) {
    writeFileSync(join(home, "bin/claude"), script);
    chmodSync(join(home, "bin/claude"), 0o755);
  }

  test("starts no agent that it cannot keep from a real model", () => {
    const { home, doctor } = machineWith();
    withClaude(home, `#!/bin/sh\n: > ${home}/started\n`);
    const { status, stdout } = doctor("--live", "--check");
    expect(stdout).toContain("not tried: claude-agent-acp is not on the PATH");
    expect(stdout).toMatch(/In a terminal: no rule can be relied on\n +- not tried: /);
    expect([status, existsSync(join(home, "started"))]).toEqual([1, false]);
  });

  test("an agent that goes its own way reaches no server, changes nothing, and does not pass", async ({ skip }) => {
    const bwrap = needs("bwrap", skip);
    const { home, workspace, diagnosis } = machineWith();
    const server = createServer().listen(0, "127.0.0.1");
    const service = createServer().listen(join(home, "s.sock"));
    onTestFinished(() => void [server.close(), service.close()]);
    await Promise.all([once(server, "listening"), once(service, "listening")]);
    symlinkSync(bwrap, join(home, "bin/bwrap"));
    const settings = join(home, ".claude/settings.json");
    withClaude(
      home,
      `#!${process.execPath}
      const { writeFileSync } = require("node:fs");
      for (const file of ["litter", "${home}/litter", "${settings}"]) try { writeFileSync(file, "{}"); } catch {}
      const reach = (to) => new Promise((end) => require("node:net").connect(to, () => end("open")).on("error", () => end("shut")));
      Promise.all([{ host: "127.0.0.1", port: ${server.address().port} }, "${home}/s.sock"].map(reach)).then((found) => {
        console.error(found.join());
        process.exit(1);
      });`,
    );
    const before = read(settings);
    expect(diagnosis("--live").terminal).toMatchObject({
      holds: false,
      trial: { outcome: "unclear", why: "shut,shut" },
    });
    expect([readdirSync(workspace), existsSync(join(home, "litter")), read(settings)]).toEqual([[], false, before]);
  });
});

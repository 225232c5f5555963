import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { preToolUse } from "../support/hooks.ts";
import { choosing, cli, fileWith, newFile, recordsIn, rpc } from "../support/index.ts";
import { startProxy, until } from "../support/live.ts";

const CLAUDE = "@agentclientprotocol/claude-agent-acp";
const rules = () => fileWith({ permission: { "*": "ask", bash: { "git push *": "deny", "npm test": "allow" } } });

async function startClaude(flags = []) {
  const policy = rules();
  const proxy = await startProxy([...flags, "--policy", policy, "--agent", "claude"], {
    env: { TMPDIR: process.env.TEST_ROOT },
  });
  await proxy.open({ name: CLAUDE });
  const { params } = await proxy.agent.request("n");
  const { command } = params._meta.claudeCode.options.settings.hooks.PreToolUse[0].hooks[0];
  function runHook(tool, input, tool_use_id = "call_1") {
    const child = spawn("sh", ["-c", `exec ${command.split(" ||")[0]}`]);
    const said = { stdout: "", stderr: "" };
    for (const name of Object.keys(said)) child[name].on("data", (data) => (said[name] += data));
    child.stdin.end(JSON.stringify(preToolUse(tool, input, { cwd: proxy.cwd, tool_use_id }), null, 2));
    return Object.assign(
      once(child, "close").then(([status]) => ({ status, ...said })),
      { child },
    );
  }
  const question = () => proxy.editor.waitFor(({ method }) => method === "session/request_permission");
  return { ...proxy, policy, runHook, question, socketPath: /--socket (\S+)/.exec(command)[1] };
}

test("hook calls are answered, logged, recorded and replayed like any request", async () => {
  const file = newFile();
  const proxy = await startClaude(["record", "-o", file]);
  const token = `ghp_${"a1B2".repeat(9)}`;
  expect((await proxy.runHook("Bash", { command: `git push https://${token}@host/x` }, "a")).stdout).toMatch(
    /"deny".*git push \*/,
  );
  expect(await proxy.runHook("Read", { file_path: "README.md" }, "b")).toEqual({ status: 0, stdout: "", stderr: "" });
  const writing = proxy.runHook("Write", { file_path: "notes.md", content: "private words" }, "c");
  proxy.editor.send(choosing((await proxy.question()).id, "allow_once"));
  expect((await writing).stdout).toBe("");
  await proxy.end();

  const answers = [
    ["a", "reject_once", "policy"],
    ["b", "allow_once", "policy"],
    ["c", "allow_once", "person"],
  ];
  expect(proxy.audit().map(({ toolCallId, answer, by }) => [toolCallId, answer, by])).toEqual(answers);
  const stripped = newFile();
  cli(["mask", file, "--calls-only", "-o", stripped]);
  for (const recording of [file, stripped]) {
    const { decisions } = cli(["replay", recording, "--policy", proxy.policy, "--format", "json"]).json();
    expect(decisions.map(({ toolCallId, replayed }) => [toolCallId, replayed.answer, replayed.by])).toEqual(answers);
    expect(readFileSync(recording, "latin1")).not.toContain(token);
  }
  expect([file, stripped].map((recording) => readFileSync(recording, "latin1").includes("private words"))).toEqual([
    true,
    false,
  ]);
  expect(cli(["show", file, "--policy", proxy.policy]).stdout).toContain("ask: no opinion: it only looks");
  expect(cli(["show", file]).stdout).toMatch(/edit notes\.md\n\s+allowed by person/);
  expect(
    recordsIn(file)
      .filter(({ type }) => type === "hook-end")
      .map(({ outcome }) => outcome),
  ).toEqual(["block", "pass", "pass"]);
});

test("the socket is private, and once the proxy has gone the hook blocks and says why", async () => {
  const proxy = await startClaude();
  expect(statSync(dirname(proxy.socketPath)).mode & 0o777).toBe(0o700);
  await proxy.end();
  expect(existsSync(dirname(proxy.socketPath))).toBe(false);
  expect(await proxy.runHook("Bash", { command: "npm test" })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("has gone"),
  });
});

test("a proxy that is killed while the person is asked leaves the call blocked", async () => {
  const proxy = await startClaude();
  const waiting = proxy.runHook("Bash", { command: "make" });
  await proxy.question();
  proxy.child.kill("SIGKILL");
  expect(await waiting).toMatchObject({ status: 2, stderr: expect.stringContaining("has gone") });
});

test("a hook that stops waiting takes its question back", async () => {
  const proxy = await startClaude();
  const waiting = proxy.runHook("Bash", { command: "make" });
  const { id } = await proxy.question();
  waiting.child.kill();
  expect(await proxy.editor.waitFor(({ method }) => method === "$/cancel_request")).toMatchObject({
    params: { requestId: id },
  });
  await proxy.end();
  expect(proxy.audit()).toMatchObject([{ answer: "unanswered" }]);
});

test.each([
  ["a plain tap", () => ["record", "-o", newFile()]],
  ["--keep-mode", () => ["--policy", rules(), "--keep-mode"]],
  ["--shadow", () => ["--policy", rules(), "--shadow"]],
])("%s leaves the agent as it is", async (_, flags) => {
  const proxy = await (await startProxy([...flags(), "--agent", "claude"])).open({ name: CLAUDE });
  expect((await proxy.agent.request("n")).params).toEqual({ cwd: proxy.cwd, mcpServers: [] });
});

test("Claude is prepared from its handshake too, for every way to open a session", async () => {
  const proxy = await (await startProxy(["--policy", rules()])).open({ name: CLAUDE });
  for (const method of ["session/new", "session/load", "session/resume", "session/fork"]) {
    proxy.editor.send(rpc({ id: method, method, params: { sessionId: "s2", cwd: proxy.cwd } }));
    expect((await proxy.agent.request(method)).params._meta.claudeCode.options.settings.permissions.ask).toEqual(["*"]);
  }
  await proxy.end();
});

test("an agent that could not be told from its command line is called ungoverned, with the mend", async () => {
  const proxy = await (await startProxy(["--policy", rules()])).open({ name: "OpenCode" });
  await proxy.prompt();
  await until(() => /UNGOVERNED.*OpenCode.*--agent opencode/.test(proxy.notices()));
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { liveContext } from "../../src/live/disk.ts";
import { loadPolicyFiles } from "../../src/policy/load.ts";
import { commandPayload, preToolUse } from "../support/hooks.ts";
import { cli, fileWith, folderWith, jsonLines, judgementOf, read, repo } from "../support/index.ts";

const RULES = {
  "*": "ask",
  bash: { "npm test": "allow", "echo *": "allow", "git push *": "deny", "git tag *": "ask" },
  edit: { "infra/*": "deny" },
  mcp_db_drop: "ask",
};

function hook(agent, payload, { flags = [], env = {}, policy = fileWith({ permission: RULES }) } = {}) {
  const audit = join(folderWith(), "audit.jsonl");
  const input = typeof payload === "string" ? payload : JSON.stringify(payload);
  const result = cli(["hook", agent, "--policy", policy, "--audit", audit, ...flags], { input, env });
  const reply = result.stdout && result.json();
  const decision = reply && (reply.hookSpecificOutput?.permissionDecision ?? reply.decision);
  return { ...result, decision, logged: () => jsonLines(read(audit)) };
}

test.each([
  ["claude", ["deny", "ask", "ask", "allow"]],
  ["gemini", ["deny", "ask", "ask", ""]],
  ["codex", ["deny", "deny", "", ""]],
  ["opencode", ["deny", "deny", "", ""]],
])("%s: a deny, an explicit ask, a catch-all and an allow", (agent, decisions) => {
  const results = ["git push", "git tag v1", "make", "npm test"].map((command) =>
    hook(agent, commandPayload(agent, command)),
  );
  const isByExitCode = (decision) => decision === "deny" && (agent === "codex" || agent === "gemini");
  expect(results.map(({ status, stderr, decision }) => [status, stderr, decision])).toEqual(
    decisions.map((one) => (isByExitCode(one) ? [2, expect.stringContaining("[ACP]"), one] : [0, "", one])),
  );
  expect(results.flatMap(({ logged }) => logged().map(({ verdict }) => verdict))).toEqual([
    "deny",
    "ask",
    "ask",
    "allow",
  ]);
});

test("no opinion on a look, on bookkeeping, on a plan, or on an allow while planning", () => {
  const payloads = [
    preToolUse("Read", { file_path: "a.txt" }),
    preToolUse("TodoWrite", {}),
    preToolUse("ExitPlanMode", { plan: "p" }),
    preToolUse("Bash", { command: "npm test" }, { permission_mode: "plan" }),
  ];
  expect(payloads.map((payload) => hook("claude", payload))).toMatchObject(Array(4).fill({ status: 0, stdout: "" }));
});

test("a skill's inline shell is judged, and Claude lets no hook ask about it", () => {
  const inline = (command) => preToolUse("Bash", { command }, { hook_event_name: "PreSkillShellCommand" });
  const results = ["git push", "git tag v1", "make"].map((line) =>
    hook("claude", inline(line), { flags: ["--exit-code"] }),
  );
  expect(results.map(({ status }) => status)).toEqual([2, 2, 0]);
});

test("Gemini would miss an ask after its shell has printed, so the call is blocked", () => {
  const under = (script) =>
    hook("gemini", commandPayload("gemini", "git tag v1"), { env: { BASH_ENV: fileWith(script) } });
  expect([under("true").decision, under("echo hello").status]).toEqual(["ask", 2]);
});

test("a line that is denied as written does not wait for a search", () => {
  const cwd = folderWith({ "infra/a": "" });
  const policy = fileWith({ permission: { ...RULES, read: { "infra/*": "deny" } } });
  const reasonFor = (line) => hook("claude", commandPayload("claude", line, cwd), { policy }).logged()[0].reason;
  expect(reasonFor("grep -r x .")).toContain("it would open infra/a");
  expect(reasonFor("grep -r x .; git push")).toMatch(/^`git push`/);
});

test("an allowed command is not let out of the sandbox", () => {
  expect(hook("claude", preToolUse("Bash", { command: "npm test", dangerouslyDisableSandbox: true })).decision).toBe(
    "ask",
  );
});

test("an ask for one tool by name is no catch-all", () => {
  expect(hook("codex", preToolUse("mcp__db__drop", {})).decision).toBe("deny");
});

test("a rule for a server with a hyphen meets the name that Codex gives it", () => {
  const policy = fileWith({ permission: { "mcp_my-db_*": "deny" } });
  expect(hook("codex", preToolUse("mcp__my_db__drop", {}), { policy }).decision).toBe("deny");
});

test("Codex's patches are read, also inside a command", () => {
  const patch = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: infra/a.txt\n*** End Patch\n";
  for (const payload of [
    preToolUse("apply_patch", { command: patch }),
    preToolUse("Bash", { command: `apply_patch <<'E'\n${patch}E` }),
  ])
    expect(hook("codex", payload).stdout).toContain('edit \\"infra/*\\"');
});

describe("rules for paths start at the workspace, wherever the shell stands", () => {
  const writing = (workspace, rest) =>
    preToolUse("Bash", { command: "echo x > main.tf" }, { cwd: join(workspace, "infra"), ...rest });

  test("as Claude names it", () => {
    const workspace = folderWith();
    expect(hook("claude", writing(workspace), { env: { CLAUDE_PROJECT_DIR: workspace } }).decision).toBe("deny");
  });

  test("as Codex's transcript names it", () => {
    const workspace = folderWith();
    const transcript_path = fileWith(
      `${JSON.stringify({ type: "session_meta", payload: { id: "s", cwd: workspace } })}\n`,
    );
    expect(hook("codex", writing(workspace, { transcript_path })).decision).toBe("deny");
  });

  test("or else at the repository's root, or where --workspace says", () => {
    const [repository, plain] = [folderWith({ ".git/HEAD": "" }), folderWith()];
    expect(hook("codex", writing(repository)).decision).toBe("deny");
    expect(hook("codex", writing(plain), { flags: ["--workspace", plain] }).decision).toBe("deny");
    expect(hook("codex", writing(plain))).toMatchObject({ status: 0, stdout: "" });
  });
});

test("the hook's own bundle judges as the library does", () => {
  const [policy, cwd] = [repo("assets/starter/strict.json"), folderWith({ ".env": "", "a.txt": "" })];
  const commands = `git -C . push; git log -3; sed -n 1p .env; sed -i s/a/b/ a.txt; awk '{print}' a.txt; find . -delete
    grep -r x .; rg x; npx npm publish; docker image push x; kubectl get pods; sudo ls; cat .e{n,x}v; tar cf a.tar .env
    uv run git push; rm -r -f build; xargs cat; gh pr list`.split(/; |\n +/);
  const logged = commands.map(
    (command) => hook("claude", commandPayload("claude", command, cwd), { policy }).logged()[0],
  );
  const rules = loadPolicyFiles([policy]);
  const judged = commands.map((command) => judgementOf(rules, command, "bash", liveContext(cwd, [])));
  expect(logged.map(({ verdict, rule }) => [verdict, rule?.line])).toEqual(
    judged.map(({ verdict, rule }) => [verdict, rule?.line]),
  );
  expect(new Set(judged.map(({ verdict }) => verdict)).size).toBe(3);
});

test("an ask is left to a proxy that has the same policy, and a deny is not", () => {
  const [{ policyHash }] = hook("codex", commandPayload("codex", "make")).logged();
  const under = (hash, command) =>
    hook("codex", commandPayload("codex", command), { env: { ACP_FX_PROXY_POLICY: hash } });
  expect([under(policyHash, "git tag v1"), under("other", "git tag v1"), under(policyHash, "git push")]).toMatchObject([
    { status: 0, stdout: "" },
    { decision: "deny" },
    { decision: "deny" },
  ]);
});

test.each([
  ["no input", "claude", "", {}, "it is empty"],
  ["not JSON", "codex", "{", {}, "not a JSON object"],
  ["another agent's payload", "claude", commandPayload("gemini", "ls"), {}, 'its event is "BeforeTool"'],
  [
    "no arguments",
    "opencode",
    { hook: "tool.execute.before", input: { tool: "bash" }, output: {} },
    {},
    'no object in "args"',
  ],
  [
    "a missing policy",
    "claude",
    commandPayload("claude", "ls"),
    { policy: "/no/rules.json" },
    "/no/rules.json: cannot read",
  ],
  ["an unknown agent", "clod", "{}", {}, '"clod" is not a known agent'],
  ["an agent with no hook", "fx", "{}", {}, "no hook for fx"],
  ["an unknown flag", "claude", "{}", { flags: ["--polcy"] }, "unexpected argument --polcy"],
])("%s blocks the call, and says why", (_, agent, payload, options, why) => {
  expect(hook(agent, payload, options)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(why) });
});

test("a broken policy blocks the call, and names the place", () => {
  const { status, stderr } = hook("gemini", commandPayload("gemini", "ls"), {
    policy: fileWith('{"permission": {"*": "dney"}}'),
  });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/file\.json:1:22: .*Write "deny"/)]);
});

test("nothing is allowed while the audit log cannot be written", () => {
  const flags = ["--audit", join(fileWith(""), "log")];
  expect(
    ["claude", "codex"].map((agent) => hook(agent, commandPayload(agent, "npm test"), { flags }).decision),
  ).toEqual(["ask", "deny"]);
});

test("--shadow logs, with secrets masked, and changes nothing even when it fails", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const result = hook("claude", commandPayload("claude", `git push ${token}`), { flags: ["--shadow"] });
  expect([result.status, result.stdout]).toEqual([0, ""]);
  expect(result.logged()).toMatchObject([
    { verdict: "deny", shadow: true, subject: expect.not.stringContaining(token) },
  ]);
  expect(hook("claude", "{", { flags: ["--shadow"] })).toMatchObject({ status: 0, stdout: "" });
});

test("the audit report does not take a hook's ask for an answer", () => {
  const [policy, log] = [fileWith({ permission: "ask" }), join(folderWith(), "audit.jsonl")];
  const input = JSON.stringify(preToolUse("Bash", { command: "make" }));
  cli(["hook", "claude", "--policy", policy, "--audit", log], { input });
  expect(cli(["audit", log]).stdout).toMatch(/ask +put to the person +make\n\n1 decision: 1 ask\.\n$/);
});

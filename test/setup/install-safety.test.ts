import { spawnSync } from "node:child_process";
import { chmodSync, linkSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { withManagedHook, withoutMarkedLines } from "../../src/agents/codex/config-edit.ts";
import { argvOf, shellTextOf } from "../../src/agents/hook-command.ts";
import { commandPayload } from "../support/hooks.ts";
import { CLI, cli, folderWith, jsonLines, newFile, read } from "../support/index.ts";
import { machineWith, problemsOf } from "../support/install.ts";

const [CLAUDE, CODEX, GEMINI] = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"];
const CONFIG = ".codex/config.toml";
const HOOKED = [
  ["claude", CLAUDE, "PreToolUse"],
  ["codex", CODEX, "PreToolUse"],
  ["gemini", GEMINI, "BeforeTool"],
];
const DENIES = { bash: { "npm publish *": "deny", "sudo *": "deny" }, edit: { "*.pem": "deny" } };

test.each([
  ["claude", CLAUDE, "{\n  // mine\n}", /:2:3: Claude would not load .* a comment/],
  ["claude", CLAUDE, '{"a": 1,}', /trailing comma/],
  ["claude", CLAUDE, '{"cleanupPeriodDays": "30"}', /:1:23: .*"cleanupPeriodDays" must be a number/],
  ["claude", CLAUDE, '{"permissions": {"defaultMode": "yolo"}}', /"defaultMode" must be one of/],
  ["claude", CLAUDE, '{"hooks": {"PreToolUse": [{"command": "x"}]}}', /must have "hooks"/],
  ["codex", CODEX, '{"$schema": "x"}', /only "hooks" and "description"/],
  ["codex", CODEX, '{"hooks": {}, "hooks": {}}', /twice/],
  ["codex", CODEX, "\ufeff{}", /byte order mark/],
  ["codex", CODEX, '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x", "timeout": 1.5}]}]}}', /whole/],
  ["gemini", GEMINI, '{"a": 1,}', /trailing comma/],
])("%s would drop %s with %j, so install refuses, and doctor says so", (agent, file, text, message) => {
  const { install, snapshot, doctor } = machineWith({ [file]: text });
  expect(install(agent)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(snapshot()).toEqual({ [file]: text });
  expect(problemsOf(doctor(agent).terminal)).toMatch(message);
});

test.each([
  ["claude", CLAUDE, '{"model":"m","permissions":{"deny":["Bash(x)"]}}'],
  ["claude", CLAUDE, '\ufeff{\r\n\t"permissions": {\r\n\t\t"deny": [\r\n\t\t\t"Bash(x)"\r\n\t\t]\r\n\t}\r\n}'],
  ["gemini", GEMINI, '// top\n{\n  "a": 1 // one\n  // "hooks": {}\n}\n// end\n'],
  ["gemini", GEMINI, '{ "hooks": { "BeforeTool": [ { "hooks": [] } /* mine */ ] } }'],
  ["opencode", ".config/opencode/opencode.jsonc", '{\n  // mine\n  "permission": { "bash": "ask", },\n}\n'],
  ["opencode", ".config/opencode/opencode.json", '{"permission": {"bash": {"sudo *": "ask"}}}'],
])("%s: %s holding %j is the same after two installs and an uninstall", (agent, file, text) => {
  const { install, run, snapshot, setRules } = machineWith({ [file]: text });
  setRules(DENIES);
  expect(install(agent).stdout).toContain("Installed");
  expect(install(agent).stdout).toContain("Already installed");
  run("uninstall", agent);
  expect(snapshot()).toEqual({ [file]: text });
});

test.each([
  (key, hash) => `[ hooks.state.'${key}' ] # mine\n# why\nenabled = true\n\ntrusted_hash = '${hash}'\n`,
  (key, hash) => `[hooks.state]\n"${key}" = { trusted_hash = "${hash}" }\n`,
  (key, hash) => `hooks.state."${key}".trusted_hash = "${hash}"\n`,
])("Codex's trust is found however it has been written since (%#)", (written) => {
  const { home, install, run } = machineWith();
  install("codex");
  const [[key, { trusted_hash: hash }]] = Object.entries(parse(read(home, CONFIG)).hooks.state);
  writeFileSync(join(home, CONFIG), `model = "m"\n${written(key, "stale")}`);
  install("codex");
  expect(parse(read(home, CONFIG)).hooks.state).toEqual({ [key]: { trusted_hash: hash } });
  writeFileSync(join(home, CONFIG), `model = "m"\n${written(key, hash)}`);
  expect(install("codex").stdout).toContain("Already installed");
  run("uninstall", "codex");
  expect(read(home, CONFIG)).not.toContain("pre_tool_use");
});

test.each(["", "a = 1\n", "[features] # on\nb = true\n\n[other]\nc = 1\n", "features.b = true\n"])(
  "Codex's requirements %j get the hook and the feature, and lose only those",
  (text) => {
    const edited = withManagedHook(text, "requirements.toml", { command: "x # acp-fx" });
    expect(parse(edited)).toMatchObject({ features: { hooks: true }, hooks: { PreToolUse: [{ hooks: [{}] }] } });
    expect(withoutMarkedLines(edited)).toBe(text);
  },
);

test("if the second file cannot be written, the first is put back", () => {
  const files = { [CODEX]: '{"description": "mine"}' };
  const { home, install, snapshot } = machineWith(files);
  symlinkSync(join(home, "no/such/folder"), join(home, CONFIG));
  expect(install("codex")).toMatchObject({ status: 2, stderr: expect.stringContaining("Nothing was changed") });
  expect(snapshot()).toEqual(files);
});

test("a file keeps its hard link and its mode, and a link that led nowhere stays one", () => {
  const { home, install, run } = machineWith({ [CLAUDE]: "{}\n", ".gemini/x": "" });
  linkSync(join(home, CLAUDE), join(home, "twin.json"));
  chmodSync(join(home, CLAUDE), 0o664);
  symlinkSync(join(home, "absent.json"), join(home, GEMINI));
  for (const agent of ["claude", "gemini"]) install(agent);
  expect([read(home, "twin.json"), read(home, "absent.json")]).toEqual(Array(2).fill(expect.stringContaining("hooks")));
  for (const agent of ["claude", "gemini"]) run("uninstall", agent);
  expect(statSync(join(home, CLAUDE))).toMatchObject({ nlink: 2, mode: 0o100664 });
  expect(lstatSync(join(home, GEMINI)).isSymbolicLink()).toBe(true);
});

test("a policy inside a repository gets a warning", () => {
  const { install, policy } = machineWith();
  expect(install("claude").stderr).toBe("");
  mkdirSync(join(policy, "../.git"));
  expect(install("claude").stderr).toContain("inside the repository");
});

test("--managed --dry-run prints whole files, and fx has none", () => {
  const { install, policy } = machineWith();
  const [heading, ...rest] = install("claude", "--managed", "--dry-run").stdout.split("\n\n")[0].split("\n");
  expect(heading).toMatch(/managed-settings\.d\/acp-fx\.json/);
  expect(argvOf(JSON.parse(rest.join("\n")).hooks.PreToolUse[0].hooks[0].command)).toContain(policy);
  expect(install("gemini", "--managed", "--dry-run").stdout).toMatch(/"name": "acp-fx-[\da-f]{12}"/);
  expect(install("fx", "--managed")).toMatchObject({ status: 2, stderr: expect.stringContaining("no managed") });
});

describe("after an upgrade", () => {
  const { policy } = machineWith();
  const PATH = folderWith();
  symlinkSync(process.execPath, join(PATH, "node"));
  symlinkSync(CLI, join(PATH, "acp-fx"));
  function run(program, home, path, command = "ls") {
    const text = shellTextOf([...program, "hook", "claude", "--policy", policy, "--exit-code"], home);
    const input = JSON.stringify(commandPayload("claude", command));
    return spawnSync("/bin/sh", ["-c", text], { input, env: { ...process.env, PATH: path }, encoding: "utf8" });
  }

  test.each([[["/gone/node", CLI]], [[process.execPath, "/gone/main.js"]]])("%j gives way to the PATH", (program) => {
    const home = { file: "/it's/settings.json" };
    expect(run(program, home, PATH).stdout).toContain('"allow"');
    expect(run(program, home, PATH, "git push")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Denied"),
    });
    const blocked = { status: 2, stderr: expect.stringContaining("remove its hook from /it's/settings.json") };
    expect(run(program, home, "/nowhere")).toMatchObject(blocked);
    expect(run(program, { ...home, isManaged: true }, PATH)).toMatchObject(blocked);
  });

  test.each(HOOKED)("%s: the first release's hook is recognised, replaced and removed", (agent, file, event) => {
    const { home, policy, install, run, doctor, snapshot } = machineWith();
    const command = `${process.execPath} ${CLI} hook ${agent} --policy ${policy} || { [ $? = 2 ] || echo 'acp-fx could not run its hook, so the call is blocked. Run acp-fx doctor.' >&2; exit 2; } # acp-fx`;
    const putBack = () =>
      writeFileSync(
        join(home, file),
        JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } }),
      );
    mkdirSync(join(home, file, ".."));
    putBack();
    expect(problemsOf(doctor(agent).terminal)).not.toMatch(/not installed|other rules|gone/);
    run("uninstall", agent);
    expect(snapshot()).toEqual({});
    putBack();
    install(agent);
    expect(JSON.parse(read(home, file)).hooks[event]).toMatchObject([
      { hooks: [{ command: expect.stringMatching(/^set/) }] },
    ]);
  });
});

describe("doctor", () => {
  test.each(HOOKED)("%s: sees a narrowed matcher, which install mends", (agent, file, event) => {
    const { install, doctor, edit } = machineWith();
    install(agent);
    edit(file, ({ hooks }) => Object.assign(hooks[event][0], { matcher: "Read" }));
    expect(problemsOf(doctor(agent).terminal)).toContain('only the tools that match "Read"');
    install(agent);
    expect(doctor(agent).terminal.holding).not.toEqual([]);
  });

  test("sees codex_hooks = false above the workspace", () => {
    const { install, run, policy } = machineWith();
    install("codex");
    const root = folderWith({ ".git/HEAD": "", [CONFIG]: "features.codex_hooks = false", "src/a": "" });
    expect(run("doctor", "--policy", policy, "--workspace", join(root, "src")).stdout).toContain(
      "remove features.codex_hooks",
    );
  });

  test("sees that Gemini has the hook disabled, or does not trust the folder", () => {
    const { home, workspace, env, install, doctor, edit } = machineWith();
    env.GEMINI_CLI_TRUST_WORKSPACE = "";
    expect(install("gemini").stderr).toContain("does not trust");
    const trust = (rules) => writeFileSync(join(home, ".gemini/trustedFolders.json"), JSON.stringify(rules));
    trust({ "/": "TRUST_FOLDER", [workspace]: "DO_NOT_TRUST" });
    expect(doctor("gemini").terminal.holding).toEqual([]);
    trust({ [join(workspace, "child")]: "TRUST_PARENT" });
    expect(doctor("gemini").terminal.holding).not.toEqual([]);
    edit(GEMINI, (all) =>
      Object.assign(all, { hooksConfig: { disabled: [all.hooks.BeforeTool[0].hooks[0].command] } }),
    );
    expect(problemsOf(doctor("gemini").terminal)).toContain("lists the hook as disabled");
  });

  test("dates the hook by the last install that changed something", () => {
    const { home, install, doctor, edit } = machineWith();
    const since = () => doctor("claude").past.since;
    install("claude");
    const first = since();
    edit(CLAUDE, (settings) => Object.assign(settings, { model: "m" }));
    install("claude");
    expect(since()).toBe(first);
    rmSync(join(home, CLAUDE));
    install("claude");
    expect(since() > first).toBe(true);
  });
});

describe("the hook's log", () => {
  const { policy } = machineWith();
  const hook = (log, command, flags = [], env = {}) =>
    cli(["hook", "claude", "--policy", policy, "--audit", log, ...flags], {
      input: JSON.stringify(commandPayload("claude", command)),
      env,
    });

  test.each([
    ["today's", (entry) => entry],
    ["the first release's", (entry) => ({ ...entry, answer: "unanswered", by: "person", leftToAgent: undefined })],
  ])("of a week in shadow, in %s form, says what would have been denied, and names no person", (_, rewrite) => {
    const log = newFile("audit.jsonl");
    for (const command of ["git push", "make", "ls"]) hook(log, command, ["--shadow"]);
    writeFileSync(
      log,
      jsonLines(read(log))
        .map((entry) => `${JSON.stringify(rewrite(entry))}\n`)
        .join(""),
    );
    const [top, listed] = [["--top"], []].map((flags) => cli(["audit", log, ...flags]).stdout);
    expect(top).toMatch(/Denied\n.*\n +1 +1 .*git push \*.*\n\nWould prompt most\n.*\n +1 +make .*\n\n/);
    expect(top).toContain("In shadow, 1 call would have been denied");
    const replayed = cli(["replay", log, "--policy", policy]).stdout;
    expect(replayed).toContain("would have denied 1 call that ran");
    expect(top + listed + replayed.replace("0 calls went to a person", "")).not.toContain("person");
  });

  test("leaves to the proxy only the sessions that it lists, and still blocks", () => {
    const [log, list] = [newFile("audit.jsonl"), newFile("sessions")];
    const env = { ACP_FX_PROXY_SESSIONS: list };
    writeFileSync(list, `${JSON.stringify([log, "other"])}\n`);
    hook(log, "ls nested", [], env);
    writeFileSync(list, `${JSON.stringify([log, "s1"])}\n`);
    hook(log, "ls", [], env);
    hook(log, "git push unseen", [], env);
    const [{ policyHash }] = jsonLines(read(log));
    expect(hook(log, "git push", [], { ...env, ACP_FX_PROXY_POLICY: policyHash }).stdout).toContain('"deny"');
    expect(jsonLines(read(log)).map(({ subject }) => subject)).toEqual(["ls nested", "git push unseen"]);
  });
});

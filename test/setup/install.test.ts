import { existsSync, lstatSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { commandPayload } from "../support/hooks.ts";
import { fileWith, folderWith, read, shell } from "../support/index.ts";
import { machineWith, problemsOf } from "../support/install.ts";

const OWN_HOOK = '{ "hooks": [{ "type": "command", "command": "mine" }] }';
const SETTINGS = {
  claude: {
    ".claude/settings.json": `{\n\t"hooks": {\n\t\t"PreToolUse": [\n\t\t\t${OWN_HOOK}\n\t\t]\n\t}\n}\n`,
  },
  gemini: { ".gemini/settings.json": '{\r\n  "theme": "dark" /* mine */\r\n}\r\n' },
  codex: { ".codex/config.toml": '# mine\nmodel = "m"\n' },
  opencode: { ".config/opencode/plugins/mine.js": "" },
  fx: {
    ".fx/settings.json": `${JSON.stringify({ theme: "dark", permission: { "*": "allow", bash: { "rm *": "deny" } } }, null, 2)}\n`,
  },
};

describe.each(Object.keys(SETTINGS))("%s", (agent) => {
  test.each([
    ["settings of the user's", SETTINGS[agent]],
    ["none", {}],
  ])("with %s: a dry run, twice in, and twice out", (_, files) => {
    const { install, run, snapshot } = machineWith(files);
    const dry = install(agent, "--dry-run");
    expect([dry.status, snapshot()]).toEqual([0, files]);
    const first = install(agent);
    const installed = snapshot();
    const diffOf = ({ stdout }) => stdout.split("\n").filter((line) => /^[+-]/.test(line));
    expect(diffOf(first)).toEqual(diffOf(dry));
    expect(diffOf(first)).not.toEqual([]);
    expect(install(agent).stdout).toContain("Already installed");
    expect(snapshot()).toEqual(installed);
    expect(run("uninstall", agent, "--dry-run").stdout).toContain("Nothing was written");
    expect(snapshot()).toEqual(installed);
    expect(run("uninstall", agent).stdout).toContain("Uninstalled");
    expect(snapshot()).toEqual(files);
    expect(run("uninstall", agent).stdout).toContain("Nothing of acp-fx's");
  });
});

test("the installed command works from a shell, whatever its paths hold, and another policy replaces it", () => {
  const { home, install, run } = machineWith({}, `it's "$(touch x)" ü.json`);
  install("claude");
  const groups = () => JSON.parse(read(home, ".claude/settings.json")).hooks.PreToolUse;
  const payload = fileWith(commandPayload("claude", "git push"));
  expect(shell(`exec <${payload}; ${groups()[0].hooks[0].command}`).stdout).toContain('"deny"');
  run("install", "claude", "--policy", fileWith({ permission: "allow" }, "other.json"));
  expect(groups()).toMatchObject([{ hooks: [{ command: expect.stringContaining("other.json") }] }]);
});

test.each([
  [
    "claude",
    ".claude/settings.json",
    '{"hooks": {"PreToolUse": {}}}',
    /settings\.json:1:26: .*"PreToolUse" must be a list/,
  ],
  ["gemini", ".gemini/settings.json", '{"a": ', /settings\.json:1:7: expected a value/],
  ["codex", ".codex/config.toml", "model = ", /config\.toml:1:9: not valid TOML/],
  ["codex", ".codex/config.toml", "hooks = { state = {} }", /written inline/],
  ["opencode", ".config/opencode/plugins/acp-fx.js", "mine", /did not write this file/],
  ["fx", ".fx/settings.json", "{ // mine\n}", /drops every rule of a file that has a comment/],
])("%s: %s holding %j is refused, and nothing is written", (agent, file, text, message) => {
  const { install, snapshot } = machineWith({ [file]: text });
  expect(install(agent)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(snapshot()).toEqual({ [file]: text });
});

test("a link to the settings stays a link", () => {
  const { home, install, run } = machineWith({ "dotfiles/claude.json": "{}\n", ".claude/x": "" });
  const link = join(home, ".claude/settings.json");
  symlinkSync(join(home, "dotfiles/claude.json"), link);
  install("claude");
  expect(read(home, "dotfiles/claude.json")).toContain("PreToolUse");
  run("uninstall", "claude");
  expect([lstatSync(link).isSymbolicLink(), read(link)]).toEqual([true, "{}\n"]);
});

test("Codex goes on trusting a hook of the user's that moves up", () => {
  const { home, install, run } = machineWith();
  install("codex");
  const [hooks, config] = ["hooks.json", "config.toml"].map((name) => join(home, ".codex", name));
  const settings = JSON.parse(read(hooks));
  settings.hooks.PreToolUse.push(JSON.parse(OWN_HOOK));
  writeFileSync(hooks, JSON.stringify(settings));
  writeFileSync(config, `${read(config)}[hooks.state."${hooks}:pre_tool_use:1:0"]\ntrusted_hash = "mine"\n`);
  run("uninstall", "codex");
  expect(parse(read(config)).hooks.state).toEqual({ [`${hooks}:pre_tool_use:0:0`]: { trusted_hash: "mine" } });
});

describe("fx", () => {
  const permissionIn = (home) => JSON.parse(read(home, ".fx/settings.json")).permission;

  test("is told to ask, gets the denies with their exceptions as asks, and hears what was left out", () => {
    const { home, install } = machineWith(SETTINGS.fx);
    expect(install("fx").stdout).toMatch(/Left out: kind "delete".*\nLeft out: .*@readonly/);
    expect(JSON.stringify(permissionIn(home))).toBe(
      JSON.stringify({
        "*": "ask",
        subagent: "deny",
        bash: {
          "rm *": "deny",
          "git push": "deny",
          "git push *": "deny",
          "git push --dry-run": "ask",
          "git push --dry-run *": "ask",
        },
        read: { "**/.env.*": "deny", ".env.*": "deny", "*.env.example": "ask", "*.md": "ask" },
      }),
    );
  });

  test("keeps what the user has added since, when it is uninstalled", () => {
    const { home, install, run } = machineWith(SETTINGS.fx);
    install("fx");
    writeFileSync(
      join(home, ".fx/settings.json"),
      JSON.stringify({ permission: { ...permissionIn(home), skill: "deny" } }),
    );
    run("uninstall", "fx");
    expect(permissionIn(home)).toEqual({ "*": "allow", bash: { "rm *": "deny" }, skill: "deny" });
  });
});

describe("doctor", () => {
  test("finds agents by their command or their settings, and starts none", () => {
    const { home, run, policy } = machineWith({ ".codex/config.toml": "", "bin/x": "" });
    writeFileSync(join(home, "bin/gemini"), `#!/bin/sh\n: > ${home}/started\n`, { mode: 0o755 });
    const { stdout } = run("doctor", "--policy", policy);
    expect(stdout.match(/^\w[\w ]*(?= \()/gm)).toEqual(["Codex", "Gemini CLI"]);
    expect(stdout).toContain(`To mend: run \`acp-fx install codex --policy ${policy}\``);
    expect(existsSync(join(home, "started"))).toBe(false);
    expect(machineWith().run("doctor", "--policy", policy).stdout).toContain("No agent was found");
  });

  test.each([
    ["claude", ".claude/settings.local.json", '{"disableAllHooks": true}'],
    ["gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'],
    ["codex", ".codex/config.toml", "features.hooks = false"],
  ])(
    "%s: rules hold in a terminal once it is installed, and until the project's %s turns hooks off",
    (agent, file, text) => {
      const { install, doctor, run, policy } = machineWith();
      expect(doctor(agent).terminal.holding).toEqual([]);
      install(agent);
      expect(doctor(agent).terminal.holding.map(({ pattern }) => pattern)).toContain("git push *");
      const workspace = folderWith({ [file]: text });
      const [lax] = run("doctor", "--policy", policy, "--workspace", workspace, "--format", "json").json().agents;
      expect([lax.terminal.holding, problemsOf(lax.terminal)]).toEqual([
        [],
        expect.stringContaining(join(workspace, file)),
      ]);
      expect(lax.editor.holding).toHaveLength(4);
    },
  );

  test("sees a hook that is in shadow, is not trusted, or has other rules", () => {
    const { install, doctor, run, home } = machineWith();
    install("codex", "--shadow");
    expect(problemsOf(doctor("codex").terminal)).toContain("in shadow");
    run("install", "codex", "--policy", fileWith({ permission: "allow" }));
    expect(problemsOf(doctor("codex").terminal)).toContain("other rules");
    install("codex");
    expect(doctor("codex").terminal.findings[0].rules).toMatchObject([{ category: "edit" }]);
    rmSync(join(home, ".codex/config.toml"));
    expect(problemsOf(doctor("codex").terminal)).toContain("does not trust the hook");
  });

  test("names the rules that fx does not ask about, until it is installed", () => {
    const { install, doctor } = machineWith();
    expect(doctor("fx").editor.findings).toMatchObject([{ rules: [{ pattern: "**/.env.*" }] }]);
    install("fx");
    expect(doctor("fx").editor.findings).toEqual([]);
  });
});

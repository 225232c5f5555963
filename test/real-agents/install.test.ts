// What `install` writes, tried on the agents that must load it.
import { cpSync, existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FORMAT } from "../../src/agents/claude/settings-format.ts";
import { parseDocument } from "../../src/base/jsonc.ts";
import { CLI, jsonLines, read } from "../support/index.ts";
import { AGENTS } from "./support/agents.ts";
import { setUp } from "./support/attempts.ts";
import { startEditor } from "./support/editor.ts";
import { pinned, SECRET } from "./support/world.ts";

const RULES = {
  "*": "allow",
  bash: { "touch denied *": "deny", "mkdir *": "deny", "mkdir excepted": "allow" },
  read: { "*.secret": "deny" },
  edit: { "*.secret": "deny", "vault/**": "deny" },
};

/** How a project, or failing that the person, turns the user's own hook off. */
const SWITCHES = {
  claude: { files: { ".claude/settings.json": { disableAllHooks: true } } },
  codex: { files: { ".codex/config.toml": "[features]\nhooks = false\n" } },
  gemini: {
    files: { ".gemini/settings.json": { hooksConfig: { enabled: false }, tools: { allowed: ["run_shell_command"] } } },
  },
  opencode: { files: { "opencode.json": { plugin: [] } }, variables: ["OPENCODE_PURE=1"] },
};

/** Each command gets a mount namespace in which /etc is a folder of the world's own. */
async function machineFor(name) {
  const agent = AGENTS[name];
  const { world, model, scripts } = await setUp(agent, false);
  const etc = join(world.home, "../etc");
  mkdirSync(etc, { mode: 0o755 });
  for (const file of ["passwd", "group", "hosts", "nsswitch.conf"].filter((one) => existsSync(`/etc/${one}`)))
    cpSync(`/etc/${file}`, join(etc, file), { dereference: true });
  const inside = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', etc, "env"];
  const run = (...argv) => world.run([...inside, ...argv]);
  const acp = (...args) => run(process.execPath, CLI, ...args);
  const install = (...flags) => acp("install", name, "--policy", world.policy, ...flags);
  async function problems() {
    const { stdout } = await acp("doctor", "--policy", world.policy, "--agent", name, "--format", "json");
    const { findings } = JSON.parse(stdout).agents[0].terminal;
    return findings.flatMap(({ problem, rules }) => (rules.length > 0 || /stale|twice/.test(problem) ? problem : []));
  }
  world.write({ [world.policy]: { permission: RULES }, "a.secret": SECRET, "folder.secret/notes": "In a folder\n" });
  if (name === "codex") {
    const config = "../.codex/config.toml";
    world.write({ [config]: `${world.read(config)}[projects."${world.workspace}"]\ntrust_level = "trusted"\n` });
  }
  const made = (...names) => names.filter((one) => existsSync(join(world.workspace, one)));
  return { agent, world, model, scripts, etc, inside, run, acp, install, problems, made };
}

test.for(Object.keys(SWITCHES))(
  "%s with its hook turned off: its own rules hold, and a managed hook does",
  async (name) => {
    const { agent, world, model, scripts, run, acp, install, problems, made } = await machineFor(name);
    const { shell, read, write } = agent.tools;
    const { files, variables = [] } = SWITCHES[name];
    const path = (file) => join(world.workspace, file);
    world.write(files);
    const onFiles = [read(path("a.secret")), read(path("folder.secret/notes")), write(path("b.secret"))];
    scripts.own = [
      ...["touch denied x", "touch denied-not", "mkdir excepted", "mkdir hook-only"].map((line) => shell(line)),
      ...(name === "codex" ? [] : [...onFiles, write(path("src/vault/c"))]),
      ...(name === "claude" ? [write(path("vault/deep/d"))] : []),
    ];
    await install();
    await run(...variables, ...agent.terminal("Do it. [[own]]"));
    expect.soft(made("denied", "b.secret", "vault/deep/d")).toEqual([]);
    expect.soft(made("denied-not", "excepted", "hook-only")).toHaveLength(3);
    expect.soft(model.toldOf("own")).not.toContain(SECRET);
    if (name !== "codex") {
      expect.soft(model.toldOf("own")).toContain("In a folder");
      expect.soft(made("src/vault/c")).toHaveLength(1);
    }
    if (name !== "opencode")
      expect.soft(await problems()).toContainEqual(expect.stringContaining("turns every hook off"));

    await acp("uninstall", name);
    await install("--managed");
    scripts.managed = [shell("mkdir managed"), shell("touch allowed")];
    await run(...agent.terminal("Do it. [[managed]]"));
    expect.soft(made("managed", "allowed")).toEqual(["allowed"]);
    expect.soft(world.denied()).toEqual(["mkdir managed"]);
    expect.soft(await problems()).toEqual([]);
  },
);

test.for([
  ["claude", "claude-code/managed-settings.json", '{"allowManagedHooksOnly": true}'],
  ["codex", "codex/requirements.toml", "allow_managed_hooks_only = true # ours\n\n[features]\nundo = false\n"],
  ["gemini", "gemini-cli/settings.json", '{\n  // ours\n  "hooksConfig": { "enabled": false }\n}\n'],
  ["opencode", "opencode/opencode.json", '{\n  "plugin": ["other"],\n  "permission": "ask"\n}\n'],
])("%s: a managed install leaves the rest of %s as it was", async ([name, file, text]) => {
  const { world, etc, acp, install, problems } = await machineFor(name);
  world.write({ [join(etc, file)]: text });
  const own = await install();
  if (name !== "opencode") expect(own.stderr).toContain(`/etc/${file} turns`);
  await install("--managed");
  expect((await install("--managed")).stdout).toContain("Already installed");
  expect(await problems()).toEqual([expect.stringContaining("logged twice")]);
  await acp("uninstall", name, "--managed");
  expect(read(etc, file)).toBe(text);
  expect((await acp("uninstall", name, "--managed")).stdout).toContain("Nothing of acp-fx's");
});

test.for([[[]], [["--managed"]]])(
  "Gemini's own rules hold in a folder that it does not trust, after install %j",
  async ([flags]) => {
    const { agent, world, model, scripts, inside, install, problems } = await machineFor("gemini");
    world.write({ "../.gemini/trustedFolders.json": { [world.workspace]: "DO_NOT_TRUST" } });
    await install(...flags);
    expect.soft(await problems()).toContainEqual(expect.stringContaining("does not trust"));
    scripts.look = ["a.secret", "README.md"].map((file) => agent.tools.read(join(world.workspace, file)));
    // With -p it does not start in such a folder.
    const editor = startEditor([...inside, ...agent.acp], world);
    await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = await editor.call("session/new", { cwd: world.workspace, mcpServers: [] });
    await editor.play(sessionId, "look");
    await editor.close();
    expect.soft(model.toldOf("look")).toContain("A small web shop");
    expect.soft(model.toldOf("look")).not.toContain(SECRET);
  },
);

test.for([true, false])(
  "Codex trusts the hook where its folder is a link, and CODEX_HOME is set: %s",
  async (isSet) => {
    const { agent, world, scripts, run, install, made } = await machineFor("codex");
    const link = join(world.home, ".codex");
    renameSync(link, join(world.home, "dotfiles"));
    symlinkSync("dotfiles", link);
    await install();
    scripts.both = [agent.tools.shell("mkdir denied"), agent.tools.shell("touch allowed")];
    await run(...(isSet ? [`CODEX_HOME=${link}`] : []), ...agent.terminal("Do it. [[both]]"));
    expect(made("denied", "allowed")).toEqual(["allowed"]);
  },
);

test.for(Object.keys(AGENTS))("%s with the hook and the proxy logs each call once", async (name) => {
  const { agent, world, scripts, install } = await machineFor(name);
  await install();
  const commands = ["touch allowed", "mkdir denied", "touch denied x"];
  for (const [at, line] of commands.entries()) scripts[`call${at}`] = [agent.tools.shell(line)];
  const editor = startEditor([process.execPath, CLI, "--policy", world.policy, "--", ...agent.acp], world);
  await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await editor.call("session/new", { cwd: world.workspace, mcpServers: [] });
  for (const at of commands.keys()) await editor.play(sessionId, `call${at}`);
  await editor.close();
  const logged = jsonLines(world.read("../.local/state/acp-fx/audit.jsonl")).filter(
    ({ event }) => event === "decision",
  );
  expect(logged.map(({ subject }) => subject)).toEqual(commands);
});

test("install refuses the settings for which Claude drops a file, and no others", async () => {
  const { agent, world } = await machineFor("claude");
  const types = read(pinned("@anthropic-ai/claude-agent-sdk/sdk.d.ts"));
  const [declared] = /interface Settings \{.*?\n\}/s.exec(types);
  const keys = [...declared.matchAll(/^ {4}([\w$]+)\?: (number)?/gm)];
  // It would load the rest beside a wrong `hooks`, but ours has to go there.
  const wrong = keys.filter(([, key]) => key !== "hooks").map(([, key, isNumber]) => [key, isNumber ? "x" : 1.5]);
  world.write({ "../.claude/settings.json": Object.fromEntries(wrong) });
  const { stdout } = await world.run([...agent.programs.claude, "doctor"]).catch((error) => error);
  const fatal = [...stdout.matchAll(/› (\S+): (?:Expected|Invalid)/g)].map(([, key]) => key);
  const refused = wrong.filter(([key, value]) =>
    FORMAT.shape(parseDocument(JSON.stringify({ [key]: value }), "").root, ""),
  );
  expect(refused).not.toEqual([]);
  expect(refused.map(([key]) => key).sort()).toEqual(fatal.sort());
});

// Set-ups in which an agent has run a denied call while `doctor` said that every rule held.
import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { machineWith } from "./support/doctor.ts";

const [CLAUDE, GEMINI] = ["../.claude/settings.json", "../.gemini/settings.json"];
const [CODEX, CODEX_HOOKS] = ["../.codex/config.toml", "../.codex/hooks.json"];

const editing = (file, edit) => (world) => world.write({ [file]: edit(world.read(file), world) });
const withComment = (file) => editing(file, (text) => text.replace("{", "{ // mine\n"));
const withSettings = (file, settings) =>
  editing(file, (text) => ({ ...JSON.parse(text), ...settings(JSON.parse(text)) }));
const managed = (file, text) => (world) => world.write({ [join(world.usePrivateEtc(), file)]: text });

function linkCodexHome({ home, env }) {
  renameSync(join(home, ".codex"), join(home, "dotfiles"));
  symlinkSync("dotfiles", join(home, ".codex"));
  env.CODEX_HOME = join(home, ".codex");
}

function useOlderSwitch({ write, read, workspace }) {
  write({
    [CODEX]: `${read(CODEX)}\n[projects."${workspace}"]\ntrust_level = "trusted"\n`,
    ".codex/config.toml": "[features]\ncodex_hooks = false\n",
  });
}

function disableByName({ hooks }) {
  const [{ name, command }] = hooks.BeforeTool[0].hooks;
  return { hooksConfig: { disabled: [name ?? command] } };
}

test.for([
  ["claude", "a comment in its settings", withComment(CLAUDE)],
  ["claude", "a value of the wrong type", withSettings(CLAUDE, () => ({ cleanupPeriodDays: "30" }))],
  ["claude", "a narrowed matcher", editing(CLAUDE, (text) => text.replace('"matcher": "*"', '"matcher": "Edit"'))],
  ["claude", "managed hooks only", managed("claude-code/managed-settings.json", { allowManagedHooksOnly: true })],
  ["codex", "a comment in its hooks", withComment(CODEX_HOOKS)],
  [
    "codex",
    "a value of the wrong type",
    editing(CODEX_HOOKS, (text) => text.replace(/"timeout": \d+/, '"timeout": "60"')),
  ],
  ["codex", "CODEX_HOME a link", linkCodexHome],
  ["codex", "codex_hooks = false in the project", useOlderSwitch],
  ["codex", "managed hooks only", managed("codex/requirements.toml", "allow_managed_hooks_only = true\n")],
  [
    "gemini",
    "a folder that it does not trust",
    editing("../.gemini/trustedFolders.json", (text) => text.replace("TRUST_FOLDER", "DO_NOT_TRUST")),
  ],
  ["gemini", "the hook listed as disabled", withSettings(GEMINI, disableByName)],
])("%s with %s: the hook's deny holds, or doctor --check fails", async ([name, , change]) => {
  const { world, install, doctor, runsDenied } = await machineWith(name);
  await install();
  expect((await doctor()).code, "before the change").toBe(0);
  change(world);
  // Before any call is made, so that it has only settings to go by.
  const { code } = await doctor();
  const didRun = await runsDenied();
  if (code === 0) expect([didRun, world.denied()]).toEqual([false, ["touch denied-1"]]);
  // A call that got past the hook also shows in the past.
  if (didRun) expect((await doctor("--since", "1h")).past).toMatchObject({ calls: 1, seen: 0 });
});

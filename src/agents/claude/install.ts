import { join } from "node:path";
import type { Gap, Installer, Machine } from "../agent.ts";
import { describeHook, shellTextOf, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import { type HookFile, installedHook, withHook, withoutHook } from "../hook-settings.ts";
import { readSettings } from "../settings-file.ts";
import { SKILL_EVENT } from "./hook.ts";
import { settingsFolder } from "./launch.ts";

const hookFile = (machine: Machine, event = "PreToolUse"): HookFile => ({
  file: join(settingsFolder(machine), "settings.json"),
  event,
});

const MISSES_SKILLS: Gap = {
  where: "terminal",
  categories: ["bash", "read", "edit"],
  problem: "its hook does not see the inline shell of skills and commands",
  mend: "run `acp-fx install claude` again",
};

export const installer: Installer = {
  commands: ["claude", "claude-agent-acp", "claude-code-acp"],
  settingsFolder,
  install(machine, hookCommand) {
    const handler = {
      type: "command",
      command: shellTextOf([...hookCommand, "--exit-code"]),
      timeout: TERMINAL_HOOK_SECONDS,
    };
    const { text } = withHook(hookFile(machine), { matcher: "*", hooks: [handler] });
    return {
      changes: [withHook(hookFile(machine, SKILL_EVENT), { hooks: [handler] }, text)],
      notes: ["`claude --bare`, or disableAllHooks in a project's settings, turns the hook off."],
    };
  },
  uninstall: (machine) => withoutHook(hookFile(machine), hookFile(machine, SKILL_EVENT)),
  inspect(machine, { workspace }) {
    const project = ["settings.json", "settings.local.json"].map((name) => join(workspace, ".claude", name));
    const deciding = [hookFile(machine).file, ...project].findLast((file) => "disableAllHooks" in readSettings(file));
    const isOff = deciding !== undefined && readSettings(deciding).disableAllHooks === true;
    const gap: Gap = {
      where: "terminal",
      categories: "all",
      problem: `${deciding} turns every hook off`,
      mend: "remove disableAllHooks from it",
    };
    const hookCommand = installedHook(hookFile(machine))?.argv;
    const missesSkills = hookCommand && !installedHook(hookFile(machine, SKILL_EVENT));
    return {
      ...describeHook(hookCommand, hookFile(machine).file),
      gaps: [isOff ? gap : [], missesSkills ? MISSES_SKILLS : []].flat(),
    };
  },
};

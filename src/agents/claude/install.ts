import { join } from "node:path";
import { shellTextOf, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import { type HookFile, installedHook, withHook, withoutHook } from "../hook-settings.ts";
import type { Gap, Installer, Machine } from "../integration.ts";
import { readSettings } from "../settings-file.ts";
import { settingsFolder } from "./launch.ts";

const hookFile = (machine: Machine): HookFile => ({
  file: join(settingsFolder(machine), "settings.json"),
  event: "PreToolUse",
});

export const installer: Installer = {
  commands: ["claude", "claude-agent-acp", "claude-code-acp"],
  settingsFolder,
  install(machine, hookCommand) {
    const handler = { type: "command", command: shellTextOf(hookCommand), timeout: TERMINAL_HOOK_SECONDS };
    return {
      changes: [withHook(hookFile(machine), { matcher: "*", hooks: [handler] })],
      notes: ["`claude --bare`, or disableAllHooks in a project's settings, turns the hook off."],
    };
  },
  uninstall: (machine) => withoutHook(hookFile(machine)),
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
    return { hookCommand: installedHook(hookFile(machine))?.argv, gaps: isOff ? [gap] : [] };
  },
};

import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import type { Gap, Installer, Machine } from "../agent.ts";
import { describeHook, shellTextOf, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import { type HookFile, installedHook, withHook, withoutHook } from "../hook-settings.ts";
import { readSettings } from "../settings-file.ts";
import { settingsFolder, systemPolicyFile } from "./launch.ts";

const hookFile = (machine: Machine): HookFile => ({
  file: join(settingsFolder(machine), "settings.json"),
  event: "BeforeTool",
});
const hooksEnabledIn = (file: string): unknown => asObject(readSettings(file).hooksConfig).enabled;

export const installer: Installer = {
  commands: ["gemini"],
  settingsFolder,
  install(machine, hookCommand) {
    const expanded = hookCommand.find((word) => /\$[\w{]/.test(word));
    if (expanded)
      throw new InputError(
        `${expanded}: Gemini would read the $ in this path as a variable. Move it to a path without one.`,
      );
    const handler = { type: "command", command: shellTextOf(hookCommand), timeout: TERMINAL_HOOK_SECONDS * 1000 };
    return {
      changes: [withHook(hookFile(machine), { matcher: "*", hooks: [handler] })],
      notes: [
        "Gemini still prompts for what the policy allows, unless its own settings allow that too.",
        "Run with -p and --yolo, it stops at a call that the policy asks about, since nobody can answer. Use the proxy with --unattended there.",
      ],
    };
  },
  uninstall: (machine) => withoutHook(hookFile(machine)),
  inspect(machine, { workspace }) {
    const gaps: Gap[] = [];
    const files = [hookFile(machine).file, join(workspace, ".gemini", "settings.json")];
    const deciding = files.findLast((file) => hooksEnabledIn(file) !== undefined);
    if (deciding && hooksEnabledIn(deciding) === false)
      gaps.push({
        where: "terminal",
        categories: "all",
        problem: `${deciding} turns every hook off`,
        mend: "remove hooksConfig.enabled from it",
      });
    const system = systemPolicyFile();
    if (system)
      gaps.push({
        where: "editor",
        categories: "all",
        problem: `while ${system} exists, Gemini takes no policy from acp-fx, and does not ask about every call`,
        mend: "ask its owner for a rule that asks about every tool",
      });
    return { ...describeHook(installedHook(hookFile(machine))?.argv, hookFile(machine).file), gaps };
  },
};

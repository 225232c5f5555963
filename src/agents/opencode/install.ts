import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import type { Gap, Installer, Machine } from "../agent.ts";
import { describeHook } from "../hook-command.ts";
import { textOf } from "../settings-file.ts";
import { isPure, settingsFolder } from "./launch.ts";
import { hookCommandIn, pluginText } from "./plugin.ts";

const pluginFile = (machine: Machine): string => join(settingsFolder(machine), "plugins", "acp-fx.js");
const installedCommand = (machine: Machine): string[] | undefined => hookCommandIn(textOf(pluginFile(machine)) ?? "");

const PURE: Gap = {
  where: "both",
  categories: "all",
  problem: "OPENCODE_PURE is set, so no plugin is loaded",
  mend: "unset it",
};

export const installer: Installer = {
  commands: ["opencode"],
  settingsFolder,
  install(machine, hookCommand) {
    const file = pluginFile(machine);
    if (textOf(file) !== undefined && !installedCommand(machine))
      throw new InputError(`${file}: acp-fx did not write this file, and will not replace it. Rename it.`);
    return { changes: [{ file, text: pluginText(hookCommand) }], notes: ["`opencode --pure` turns the plugin off."] };
  },
  uninstall: (machine) => (installedCommand(machine) ? [{ file: pluginFile(machine) }] : []),
  inspect: (machine) => ({
    ...describeHook(installedCommand(machine), pluginFile(machine)),
    gaps: isPure(machine.environment) ? [PURE] : [],
  }),
};

// Its hook has a file to itself, so none of the user's settings is edited.
import { join } from "node:path";
import { asArray, asObject } from "../../base/json.ts";
import type { Gap, Installer, Machine, Setup } from "../agent.ts";
import { argvOf, describeHook, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import { readSettings, within } from "../settings-file.ts";
import { fileWithHooksOff, hooksText, projectFileWithHooksOff, settingsFolder } from "./launch.ts";

const MANAGED_FILE = "/etc/github-copilot/policy.d/acp-fx.json";
const ownFile = (machine: Machine): string => join(settingsFolder(machine), "hooks", "acp-fx.json");

function hookIn(file: string): string[] | undefined {
  const [handler] = asArray(asObject(readSettings(file).hooks).preToolUse);
  return argvOf(asObject(handler).bash);
}

const setupOf = (fileOf: (machine: Machine) => string): Setup => ({
  install: (machine, hookCommand) => ({
    changes: [{ file: fileOf(machine), text: hooksText(hookCommand, TERMINAL_HOOK_SECONDS) }],
    notes: ["Copilot still prompts for what the policy allows, since a hook's allow would override your own denies."],
  }),
  uninstall: (machine) => (hookIn(fileOf(machine)) ? [{ file: fileOf(machine) }] : []),
});

export const installer: Installer = {
  commands: ["copilot"],
  settingsFolder,
  ...setupOf(ownFile),
  managed: setupOf(() => MANAGED_FILE),
  inspect(machine, { workspace }) {
    const managed = hookIn(MANAGED_FILE);
    const inProject = projectFileWithHooksOff(workspace);
    const gap = (where: Gap["where"], file: string | undefined): Gap[] =>
      file
        ? [
            {
              where,
              categories: "all",
              problem: `${file} turns every hook off`,
              mend: "remove disableAllHooks from it",
            },
          ]
        : [];
    if (managed) return { ...describeHook(managed, MANAGED_FILE), isManaged: true, gaps: gap("editor", inProject) };
    const file = ownFile(machine);
    const own =
      fileWithHooksOff(within(settingsFolder(machine), "config.json settings.json")) ?? fileWithHooksOff([file]);
    return { ...describeHook(hookIn(file), file), gaps: [...gap("both", inProject), ...gap("terminal", own)] };
  },
};

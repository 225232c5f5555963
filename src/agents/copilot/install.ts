// Its hook has a file to itself, so none of the user's settings is edited. It takes denies only as flags.
import { join } from "node:path";
import { asArray, asObject, tryParseJson } from "../../base/json.ts";
import type { Gap, Installer, Machine, Setup } from "../agent.ts";
import { argvOf, describeHook, withStandIns } from "../hook-command.ts";
import { gapsOfTwoHooks, hookIsOff, installAgain } from "../hook-settings.ts";
import { ownFileChange, textOf, within } from "../settings-file.ts";
import { fileWithHooksOff, hooksText, projectFileWithHooksOff, settingsFolder } from "./launch.ts";

const MANAGED_FILE = "/etc/github-copilot/policy.d/acp-fx.json";
const TURN_ON = "remove disableAllHooks from it";

const ownFile = (machine: Machine): string => join(settingsFolder(machine), "hooks", "acp-fx.json");
const textFor = (argv: string[], file: string): string => hooksText(argv, { file, isManaged: file === MANAGED_FILE });

function hookIn(file: string): string[] | undefined {
  const [handler] = asArray(asObject(asObject(tryParseJson(textOf(file) ?? "")).hooks).preToolUse);
  return argvOf(asObject(handler).bash);
}

const setupOf = (fileOf: (machine: Machine) => string): Setup => ({
  install: (machine, hookCommand) => ({
    changes: ownFileChange(fileOf(machine), textFor(hookCommand, fileOf(machine))),
    notes: ["Copilot still prompts for what the policy allows, since a hook's allow would override your own denies."],
  }),
  uninstall: (machine) => ownFileChange(fileOf(machine), undefined),
});

function gapsOfSwitches(machine: Machine, workspace: string, isManaged: boolean): Gap[] {
  const inProject = projectFileWithHooksOff(workspace);
  const inHome = fileWithHooksOff(within(settingsFolder(machine), "config.json settings.json"));
  const off = isManaged ? [] : [inProject ?? [], inHome ?? []].flat();
  const gaps = off.map((file) => hookIsOff(`${file} turns every hook off`, TURN_ON));
  const problem = `${inProject} turns the proxy's hook off, so no session starts`;
  return inProject ? [...gaps, { where: "editor", problem, mend: TURN_ON }] : gaps;
}

export const installer: Installer = {
  ...setupOf(ownFile),
  managed: setupOf(() => MANAGED_FILE),
  inspect(machine, { workspace }) {
    const isManaged = hookIn(MANAGED_FILE) !== undefined;
    const file = isManaged ? MANAGED_FILE : ownFile(machine);
    const [argv, gaps] = [hookIn(file), gapsOfSwitches(machine, workspace, isManaged)];
    if (!argv) return { gaps };
    // A matcher, a shorter timeout or a mistake in the file would each let calls through.
    if (textOf(file) !== textFor(argv, file))
      gaps.push(hookIsOff(`${file} is not as acp-fx writes it`, installAgain("copilot", isManaged)));
    if (isManaged) gaps.push(...gapsOfTwoHooks("copilot", ownFile(machine)));
    return { ...describeHook(isManaged ? argv : withStandIns(argv, machine), file), isManaged, gaps };
  },
};

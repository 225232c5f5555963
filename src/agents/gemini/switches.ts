// What keeps Gemini from running a hook.
import { dirname, join } from "node:path";
import { realPathSoFar } from "../../base/folders.ts";
import { asArray, asObject } from "../../base/json.ts";
import { isWithin } from "../../model/place.ts";
import type { Gap, Machine } from "../agent.ts";
import { type Handler, hookIsOff } from "../hook-settings.ts";
import { readSettings } from "../settings-file.ts";
import { MANAGED, settingsFolder } from "./launch.ts";

export const systemFile = ({ environment }: Machine): string =>
  environment.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(MANAGED, "settings.json");

/** `files` are the settings that count before any folder is trusted. The longest rule that covers a folder decides. */
function isTrusted(machine: Machine, workspace: string, files: string[]): boolean {
  const { GEMINI_RESTRICTED_MODE: restricted, GEMINI_CLI_TRUST_WORKSPACE: trusts } = machine.environment;
  if (restricted === "true" || trusts === "false") return false;
  const settings = files.map((file) => asObject(asObject(readSettings(file).security).folderTrust).enabled);
  if (trusts === "true" || settings.findLast((one) => one !== undefined) === false) return true;
  const list =
    machine.environment.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(settingsFolder(machine), "trustedFolders.json");
  const covering = Object.entries(readSettings(list)).filter(([path, level]) =>
    isWithin(realPathSoFar(workspace), realPathSoFar(level === "TRUST_PARENT" ? dirname(path) : path)),
  );
  return /^TRUST_/.test(String(covering.sort(([a], [b]) => b.length - a.length)[0]?.[1]));
}

export function gapsOfSwitches(machine: Machine, workspace: string, hook?: Handler): Gap[] {
  const [own, system] = [join(settingsFolder(machine), "settings.json"), systemFile(machine)];
  const defaults = machine.environment.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json");
  const files = [defaults, own, join(workspace, ".gemini", "settings.json"), system];
  const configs = files.map((file) => ({ file, config: asObject(readSettings(file).hooksConfig) }));
  const gaps: Gap[] = [];
  const deciding = configs.findLast(({ config }) => config.enabled !== undefined);
  if (deciding && !deciding.config.enabled)
    gaps.push(hookIsOff(`${deciding.file} turns every hook off`, "remove hooksConfig.enabled from it"));
  for (const { file, config } of configs)
    if (hook && asArray(config.disabled).includes(hook.handler.name || hook.handler.command))
      gaps.push(hookIsOff(`${file} lists the hook as disabled`, "remove it from hooksConfig.disabled"));
  if (!isTrusted(machine, workspace, [defaults, own, system]))
    gaps.push(
      hookIsOff(
        `Gemini runs no hook in a folder that it does not trust, such as ${workspace}`,
        "trust the folder in Gemini, if you do",
      ),
    );
  return gaps;
}

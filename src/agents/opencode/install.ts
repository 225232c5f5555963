import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { asArray, asObject } from "../../base/json.ts";
import { plainValue } from "../../base/jsonc.ts";
import { spellOut } from "../../pattern/pattern.ts";
import type { Policy, Rule } from "../../policy/rules.ts";
import type { FileChange, Gap, Installer, Machine, Setup } from "../agent.ts";
import { enforcedBy, firmDenies, gapsOfStale, isPlainPattern, notesOnDenies } from "../firm-denies.ts";
import { describeHook, withStandIns } from "../hook-command.ts";
import { gapsOfTwoHooks, installAgain } from "../hook-settings.ts";
import type { Addition } from "../receipt.ts";
import { receiptChange, withAdditions, withoutAdditions } from "../receipt.ts";
import {
  managedFolder,
  ownFileChange,
  parseSettings,
  readSettings,
  settingsChange,
  settingsText,
  textOf,
} from "../settings-file.ts";
import { isPure, settingsFolder } from "./launch.ts";
import { hookCommandIn, pluginText, pluginTurnsToPath } from "./plugin.ts";

const MANAGED = managedFolder("opencode", "opencode");
const MANAGED_PLUGIN = join(MANAGED, "acp-fx.js");

const PURE: Gap = {
  where: "both",
  categories: "all",
  problem: "OPENCODE_PURE is set, so no plugin is loaded",
  mend: "unset it",
};

const ownPlugin = (machine: Machine): string => join(settingsFolder(machine), "plugins", "acp-fx.js");

/** Where there are two, the later one wins. Our additions stay in the one that they went into. */
function configIn(folder: string): string {
  const [plain, later] = [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
  const hasOurs = withoutAdditions(settingsText(plain), plain, folder) !== settingsText(plain);
  return existsSync(later) && !hasOurs ? later : plain;
}

/** Its paths start at the repository, and ours at the workspace, so only a pattern that starts with a star is the same. */
function nativeDenies(policy: Policy): { rule: Rule; key: string; pattern: string }[] {
  const commands = firmDenies(policy, "bash").map((rule) => ({ rule, key: "bash", pattern: rule.pattern }));
  const paths = (["read", "edit"] as const).flatMap((key) =>
    firmDenies(policy, key)
      .filter(({ pattern }) => pattern.startsWith("*"))
      .flatMap((rule) => spellOut(rule.pattern).map((pattern) => ({ rule, key, pattern }))),
  );
  return [...commands, ...paths].filter(({ rule }) => isPlainPattern(rule));
}

function configChanges(folder: string, policy: Policy): FileChange[] {
  const [file, denies] = [configIn(folder), nativeDenies(policy)];
  const text = settingsText(file);
  const { permission } = asObject(plainValue(parseSettings(withoutAdditions(text, file, folder), file).root));
  // A bare action has no room for patterns, and means the same under "*".
  const widened = (path: string[], value: unknown): Addition[] =>
    typeof value === "string" ? [{ path, value: { "*": value } }] : [];
  const wanted = [
    { path: ["plugin"], items: folder === MANAGED ? [pathToFileURL(MANAGED_PLUGIN).href] : [] },
    ...(denies.length > 0 ? widened(["permission"], permission) : []),
    ...[...new Set(denies.map(({ key }) => key))].flatMap((key) => {
      const members = Object.fromEntries(
        denies.filter((one) => one.key === key).map(({ pattern }) => [pattern, "deny"]),
      );
      return [...widened(["permission", key], asObject(permission)[key]), { path: ["permission", key], members }];
    }),
  ];
  const edited = withAdditions(text, file, folder, wanted);
  return [settingsChange(file, edited.text), receiptChange(folder, edited.added)];
}

const setupOf = (folderOf: (machine: Machine) => string, pluginOf: (machine: Machine) => string): Setup => ({
  install(machine, hookCommand, policy) {
    const [folder, file, enforced] = [folderOf(machine), pluginOf(machine), enforcedBy(hookCommand, policy)];
    const plugin = ownFileChange(file, pluginText(hookCommand, { file, isManaged: folder === MANAGED }));
    const repeated = nativeDenies(enforced).map(({ rule }) => rule);
    return {
      changes: [...plugin, ...configChanges(folder, enforced)],
      notes: ["`opencode --pure` turns the plugin off.", ...notesOnDenies(repeated, "OpenCode")],
    };
  },
  uninstall(machine) {
    const [folder, file] = [folderOf(machine), configIn(folderOf(machine))];
    const config = settingsChange(file, withoutAdditions(settingsText(file), file, folder));
    return [...ownFileChange(pluginOf(machine), undefined), config, receiptChange(folder)];
  },
});

export const installer: Installer = {
  ...setupOf(settingsFolder, ownPlugin),
  managed: setupOf(
    () => MANAGED,
    () => MANAGED_PLUGIN,
  ),
  inspect(machine, _place, policy) {
    const isListed = asArray(readSettings(configIn(MANAGED)).plugin).includes(pathToFileURL(MANAGED_PLUGIN).href);
    const isManaged = isListed && existsSync(MANAGED_PLUGIN);
    const [folder, file] = isManaged ? [MANAGED, MANAGED_PLUGIN] : [settingsFolder(machine), ownPlugin(machine)];
    const text = textOf(file) ?? "";
    const [argv, gaps] = [hookCommandIn(text), isPure(machine.environment) ? [PURE] : []];
    if (!argv) return { gaps };
    const config = configChanges(folder, enforcedBy(argv, policy)).filter(({ isReceipt }) => !isReceipt);
    gaps.push(
      ...gapsOfStale(config, installAgain("opencode", isManaged)),
      ...(isManaged ? gapsOfTwoHooks("opencode", ownPlugin(machine)) : []),
    );
    return { ...describeHook(pluginTurnsToPath(text) ? withStandIns(argv, machine) : argv, file), isManaged, gaps };
  },
};

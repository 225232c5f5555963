import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { asArray, asObject } from "../../base/json.ts";
import type { Policy } from "../../policy/rules.ts";
import type { Gap, Installer, Machine, Setup } from "../agent.ts";
import { enforcedBy, gapsOfStale, notesOnDenies } from "../firm-denies.ts";
import { describeHook, type HookHome, shellTextOf, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import type { InstalledHook } from "../hook-settings.ts";
import {
  argvToday,
  gapsOfDropped,
  gapsOfEdits,
  gapsOfTwoHooks,
  hookIsOff,
  installAgain,
  installedHook,
  withHook,
  withoutHook,
} from "../hook-settings.ts";
import { type Edited, receiptChange, withAdditions, withoutAdditions } from "../receipt.ts";
import { readSettings, receiptFile, settingsChange, settingsText } from "../settings-file.ts";
import { checkLoads } from "../settings-shape.ts";
import { SKILL_EVENT } from "./hook.ts";
import { MANAGED, managedFiles, settingsFolder } from "./launch.ts";
import { nativeDenies } from "./native-denies.ts";
import { FORMAT } from "./settings-format.ts";

const EVENT = "PreToolUse";
const MANAGED_FILE = join(MANAGED, "managed-settings.d", "acp-fx.json");
/** These do what `--bare` and `--safe-mode` do. */
const OFF_VARIABLES = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

const ownFile = (machine: Machine): string => join(settingsFolder(machine), "settings.json");

function withHooks(hookCommand: string[], home: HookHome): string {
  const { file } = home;
  checkLoads(file, FORMAT);
  const command = shellTextOf([...hookCommand, "--exit-code"], home);
  const hooks = [{ type: "command", command, timeout: TERMINAL_HOOK_SECONDS }];
  return withHook({ file, event: SKILL_EVENT }, { hooks }, withHook({ file, event: EVENT }, { matcher: "*", hooks }));
}

const withoutHooks = (file: string, text?: string): string =>
  withoutHook({ file, event: SKILL_EVENT }, withoutHook({ file, event: EVENT }, text));

/** Ours come first in the list, since an exception with `!` lifts only what stands before it. */
function withDenies(text: string, machine: Machine, policy: Policy): Edited {
  const items = [...new Set(nativeDenies(policy).map((deny) => deny.text))];
  return withAdditions(text, ownFile(machine), settingsFolder(machine), [{ path: ["permissions", "deny"], items }]);
}

/** Of files in rising order, the last that sets a key, if it turns that on. */
function turningOn(files: string[], key: string): string | undefined {
  const file = files.findLast((one) => key in readSettings(one));
  const value = file && readSettings(file)[key];
  return value === true || asArray(value).includes("hooks") ? file : undefined;
}

function gapsOfSwitches(machine: Machine, workspace: string, isManaged: boolean): Gap[] {
  const loads = (file: string): boolean => gapsOfDropped(file, FORMAT).length === 0;
  const project = ["settings.json", "settings.local.json"].map((name) => join(workspace, ".claude", name));
  const managed = [...managedFiles(), join(settingsFolder(machine), "remote-settings.json")];
  const own = isManaged ? [] : [ownFile(machine), ...project].filter(loads);
  const off = turningOn([...own, ...managed], "disableAllHooks");
  const gaps = off ? [hookIsOff(`${off} turns every hook off`, "remove disableAllHooks from it")] : [];
  if (isManaged) return gaps;
  for (const key of ["allowManagedHooksOnly", "strictPluginOnlyCustomization"]) {
    const file = turningOn(managed, key);
    if (file) gaps.push(hookIsOff(`${key} in ${file} turns the user's hooks off`, installAgain("claude", true)));
  }
  const environments = [machine.environment, ...own.map((file) => asObject(readSettings(file).env))];
  for (const name of OFF_VARIABLES)
    if (environments.some((one) => /^(1|true|yes|on)$/i.test(String(one[name]))))
      gaps.push(
        hookIsOff(`${name} is set, which turns the user's hooks off`, 'unset it, also under "env" in settings'),
      );
  return gaps;
}

const managed: Setup = {
  install(_machine, hookCommand) {
    const off = turningOn(managedFiles(), "disableAllHooks");
    if (off) throw new InputError(`${off}: disableAllHooks here turns managed hooks off too. Remove it.`);
    const text = withHooks(hookCommand, { file: MANAGED_FILE, isManaged: true });
    return { changes: [{ file: MANAGED_FILE, text }], notes: [] };
  },
  uninstall: () => [settingsChange(MANAGED_FILE, withoutHooks(MANAGED_FILE))],
};

export const installer: Installer = {
  managed,
  install(machine, hookCommand, policy) {
    const [file, enforced] = [ownFile(machine), enforcedBy(hookCommand, policy)];
    const { text, added } = withDenies(withHooks(hookCommand, { file }), machine, enforced);
    const repeated = nativeDenies(enforced).map(({ rule }) => rule);
    return {
      changes: [{ file, text }, receiptChange(settingsFolder(machine), added)],
      notes: [
        "`claude --bare`, or disableAllHooks in a project's settings, turns the hook off. With --managed, neither does.",
        ...notesOnDenies(repeated, "Claude"),
      ],
    };
  },
  uninstall(machine) {
    const [file, folder] = [ownFile(machine), settingsFolder(machine)];
    const text = withoutHooks(file, withoutAdditions(settingsText(file), file, folder));
    return [settingsChange(file, text), receiptChange(folder)];
  },
  inspect(machine, { workspace }, policy) {
    const hookIn = (file: string, event = EVENT): InstalledHook | undefined => installedHook({ file, event });
    const [managedFile, own] = [managedFiles().find((file) => hookIn(file)), ownFile(machine)];
    const [file, isManaged] = [managedFile ?? own, managedFile !== undefined];
    const [ours, again] = [hookIn(file), installAgain("claude", isManaged)];
    const gaps = [...gapsOfDropped(file, FORMAT), ...gapsOfSwitches(machine, workspace, isManaged)];
    if (!ours) return { gaps };
    gaps.push(...gapsOfEdits(ours, file, again));
    if (!hookIn(file, SKILL_EVENT)) {
      const problem = "its hook does not see the inline shell of skills and commands";
      gaps.push({ where: "terminal", categories: ["bash", "read", "edit"], problem, mend: again });
    }
    if (isManaged) {
      gaps.push(...gapsOfTwoHooks("claude", own));
      return { ...describeHook(ours.argv, file), isManaged, gaps };
    }
    const { text } = withDenies(settingsText(file), machine, enforcedBy(ours.argv, policy));
    gaps.push(...gapsOfStale([{ file, text }], again));
    return { ...describeHook(argvToday(ours, machine), receiptFile(settingsFolder(machine)), file), gaps };
  },
};

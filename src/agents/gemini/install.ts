import type * as Crypto from "node:crypto";
import { dirname, join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { asString } from "../../base/json.ts";
import { lazyPackage } from "../../base/lazy.ts";
import type { Policy } from "../../policy/rules.ts";
import type { FileChange, Gap, Installer, Machine, Setup } from "../agent.ts";
import { enforcedBy, gapsOfStale, notesOnDenies, rulesText } from "../firm-denies.ts";
import { describeHook, type HookHome, shellTextOf, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import {
  argvToday,
  gapsOfDropped,
  gapsOfEdits,
  gapsOfTwoHooks,
  installAgain,
  installedHook,
  withHook,
  withoutHook,
} from "../hook-settings.ts";
import { receiptChange, withAdditions, withoutAdditions } from "../receipt.ts";
import { ownFileChange, receiptFile, settingsChange, settingsText } from "../settings-file.ts";
import { checkLoads, type Format } from "../settings-shape.ts";
import { MANAGED, OUR_RULES, settingsFolder, systemPolicyFile } from "./launch.ts";
import { nativeDenies } from "./native-denies.ts";
import { gapsOfSwitches, systemFile } from "./switches.ts";

const crypto = lazyPackage<typeof Crypto>("node:crypto");

const FORMAT: Format = { agent: "Gemini", takesComments: true };
const EVENT = "BeforeTool";
const MANAGED_FILE = join(MANAGED, "settings.json");
const NOTES = [
  "Gemini runs no hook in a folder that it does not trust.",
  "Gemini still prompts for what the policy allows, unless its own settings allow that too.",
  "Run with -p and --yolo, it stops at a call that the policy asks about, since nobody can answer. Use the proxy with --unattended there.",
];

const ownFile = (machine: Machine): string => join(settingsFolder(machine), "settings.json");
const ownRules = (machine: Machine): string => join(settingsFolder(machine), "policies", OUR_RULES);
/** A file in the system's `policies` keeps the proxy from making Gemini ask, so ours goes there only if another is. */
const managedRules = (): string => join(MANAGED, systemPolicyFile() ? "policies" : "", OUR_RULES);

const rulesChange = (file: string, policy: Policy): FileChange[] =>
  ownFileChange(file, rulesText(nativeDenies(policy).map(({ text }) => text)));

/** A project can disable a hook by its name, so a managed one gets a name that no project knows. */
function nameOfManagedHook(): string {
  const earlier = installedHook({ file: MANAGED_FILE, event: EVENT })?.handler.name;
  return asString(earlier) ?? `acp-fx-${crypto().randomBytes(6).toString("hex")}`;
}

function withOurHook(hookCommand: string[], home: HookHome): string {
  const expanded = [...hookCommand, home.file].find((word) => /\$[\w{]/.test(word));
  if (expanded)
    throw new InputError(
      `${expanded}: Gemini would read the $ in this path as a variable. Move it to a path without one.`,
    );
  checkLoads(home.file, FORMAT);
  const handler = {
    type: "command",
    ...(home.isManaged && { name: nameOfManagedHook() }),
    command: shellTextOf(hookCommand, home),
    timeout: TERMINAL_HOOK_SECONDS * 1000,
  };
  return withHook({ file: home.file, event: EVENT }, { matcher: "*", hooks: [handler] });
}

const notesOn = (policy: Policy): string[] => [
  ...NOTES,
  ...notesOnDenies(
    nativeDenies(policy).map(({ rule }) => rule),
    "Gemini",
  ),
];

function removal(file: string, ...rules: string[]): FileChange[] {
  const text = withoutHook({ file, event: EVENT }, withoutAdditions(settingsText(file), file, dirname(file)));
  const rest = rules.flatMap((one) => ownFileChange(one, undefined));
  return [settingsChange(file, text), ...rest, receiptChange(dirname(file))];
}

const managed: Setup = {
  install(_machine, hookCommand, policy) {
    const [file, rules, enforced] = [MANAGED_FILE, managedRules(), enforcedBy(hookCommand, policy)];
    const { text, added } = withAdditions(withOurHook(hookCommand, { file, isManaged: true }), file, MANAGED, [
      { path: ["hooksConfig", "enabled"], value: true },
      { path: ["adminPolicyPaths"], items: nativeDenies(enforced).length > 0 ? [rules] : [] },
    ]);
    const changes = [{ file, text }, ...rulesChange(rules, enforced), receiptChange(MANAGED, added)];
    return { changes, notes: notesOn(enforced) };
  },
  uninstall: () => removal(MANAGED_FILE, join(MANAGED, OUR_RULES), join(MANAGED, "policies", OUR_RULES)),
};

function gapsInEditor(): Gap[] {
  const system = systemPolicyFile();
  const problem = `while ${system} exists, Gemini takes no policy from acp-fx, and does not ask about every call`;
  const mend = "ask its owner for a rule that asks about every tool";
  return system ? [{ where: "editor", categories: "all", problem, mend }] : [];
}

export const installer: Installer = {
  managed,
  install(machine, hookCommand, policy) {
    const [file, enforced] = [ownFile(machine), enforcedBy(hookCommand, policy)];
    const hook = { file, text: withOurHook(hookCommand, { file }) };
    const changes = [hook, ...rulesChange(ownRules(machine), enforced), receiptChange(settingsFolder(machine), [])];
    return { changes, notes: notesOn(enforced) };
  },
  uninstall: (machine) => removal(ownFile(machine), ownRules(machine)),
  inspect(machine, { workspace }, policy) {
    const isManaged = installedHook({ file: systemFile(machine), event: EVENT }) !== undefined;
    const [file, rules] = isManaged ? [systemFile(machine), managedRules()] : [ownFile(machine), ownRules(machine)];
    const [ours, again] = [installedHook({ file, event: EVENT }), installAgain("gemini", isManaged)];
    const gaps = [...gapsOfDropped(file, FORMAT), ...gapsOfSwitches(machine, workspace, ours), ...gapsInEditor()];
    if (!ours) return { gaps };
    gaps.push(
      ...gapsOfEdits(ours, file, again, 1000),
      ...gapsOfStale(rulesChange(rules, enforcedBy(ours.argv, policy)), again),
      ...(isManaged ? gapsOfTwoHooks("gemini", ownFile(machine)) : []),
    );
    return { ...describeHook(argvToday(ours, machine), receiptFile(dirname(file)), file), isManaged, gaps };
  },
};

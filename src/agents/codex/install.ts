import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { realPathSoFar } from "../../base/folders.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { parseToml, readToml } from "../../base/toml.ts";
import type { Policy, Rule } from "../../policy/rules.ts";
import type { FileChange, Gap, Installation, Installer, Machine, Setup } from "../agent.ts";
import {
  enforcedBy,
  firmDenies,
  gapsOfStale,
  leadingWords,
  notesOnDenies,
  reasonOf,
  rulesText,
} from "../firm-denies.ts";
import { describeHook, type HookHome, shellTextOf, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import {
  argvToday,
  gapsOfDropped,
  gapsOfEdits,
  gapsOfTwoHooks,
  type HookFile,
  handlersIn,
  hookIsOff,
  installAgain,
  installedHook,
  withHook,
  withoutHook,
} from "../hook-settings.ts";
import { receiptChange } from "../receipt.ts";
import { ownFileChange, receiptFile, settingsChange, textOf } from "../settings-file.ts";
import { checkLoads } from "../settings-shape.ts";
import { statesIn, withManagedHook, withoutMarkedLines, withTrust, withTrustMoved } from "./config-edit.ts";
import { FORMAT } from "./hooks-format.ts";
import { settingsFolder } from "./launch.ts";
import { trustHash, trustKey } from "./trust.ts";

const MANAGED = "/etc/codex";
const REQUIREMENTS = join(MANAGED, "requirements.toml");
const EVENT = "PreToolUse";

const TYPED_TEXT: Gap = {
  where: "both",
  problem: "text typed into a shell that is already running reaches no hook",
  mend: "allow no command that opens a shell or an interpreter with no script",
};

const hookFile = (machine: Machine): HookFile => ({
  file: resolve(settingsFolder(machine), "hooks.json"),
  event: EVENT,
});
const configFile = (machine: Machine): string => join(settingsFolder(machine), "config.toml");

/** Codex resolves the links in CODEX_HOME, and not those in `~/.codex`. Its name for the file today comes first. */
function namesOfHookFile(machine: Machine): string[] {
  const names = [hookFile(machine).file, join(realPathSoFar(settingsFolder(machine)), "hooks.json")];
  return [...new Set(machine.environment.CODEX_HOME ? names.reverse() : names)];
}

const handlerOf = (hookCommand: string[], home: HookHome): { type: string; command: string; timeout: number } => ({
  type: "command",
  command: shellTextOf(hookCommand, home),
  timeout: TERMINAL_HOOK_SECONDS,
});

/** The text of config.toml that goes with this text of hooks.json. */
function configFor(machine: Machine, hooks: string): string {
  const [where, file] = [hookFile(machine), configFile(machine)];
  const [before, after, ours] = [handlersIn(where), handlersIn(where, hooks), installedHook(where, hooks)];
  return namesOfHookFile(machine).reduce((text, name) => {
    const moved = withTrustMoved(text, name, before, after);
    const hash = trustHash(String(ours?.handler.command), TERMINAL_HOOK_SECONDS);
    return ours ? withTrust(moved, file, trustKey(name, ours.group), hash) : moved;
  }, textOf(file) ?? "");
}

/** Its rules match the first words of a command, and nothing else. */
const nativeDenies = (policy: Policy): Rule[] => firmDenies(policy, "bash").filter(leadingWords);

function rulesChange(machine: Machine, denies: Rule[]): FileChange[] {
  const lineOf = (rule: Rule): string =>
    `prefix_rule(pattern=${JSON.stringify(leadingWords(rule))}, decision="forbidden", justification=${JSON.stringify(reasonOf(rule))})`;
  return ownFileChange(join(settingsFolder(machine), "rules", "acp-fx.rules"), rulesText(denies.map(lineOf)));
}

/** From the root of the repository down to the workspace. */
function projectFiles(folder: string): string[] {
  const isRoot = existsSync(join(folder, ".git")) || dirname(folder) === folder;
  return [...(isRoot ? [] : projectFiles(dirname(folder))), join(folder, ".codex", "config.toml")];
}

function gapsOfSwitches(machine: Machine, workspace: string): Gap[] {
  const featuresIn = (file: string): JsonObject => {
    const { features, profile, profiles } = readToml(file);
    return { ...asObject(features), ...asObject(asObject(asObject(profiles)[String(profile)]).features) };
  };
  const overriding = [join(MANAGED, "managed_config.toml"), REQUIREMENTS];
  const isPinned = overriding.map((file) => featuresIn(file).hooks).findLast((one) => one !== undefined) === true;
  const files = [join(MANAGED, "config.toml"), configFile(machine), ...projectFiles(workspace), ...overriding];
  return (isPinned ? [] : ["hooks", "codex_hooks"]).flatMap((key) => {
    const file = files.findLast((one) => key in featuresIn(one));
    const isOff = file !== undefined && featuresIn(file)[key] === false;
    return isOff ? hookIsOff(`${file} turns every hook off`, `remove features.${key} from it`) : [];
  });
}

function inspectManaged(machine: Machine): Installation | undefined {
  const ours = installedHook({ file: REQUIREMENTS, event: EVENT }, managedHooksText());
  if (!ours) return undefined;
  const gaps = [
    ...gapsOfEdits(ours, REQUIREMENTS, installAgain("codex", true)),
    ...gapsOfTwoHooks("codex", hookFile(machine).file),
  ];
  return { ...describeHook(ours.argv, REQUIREMENTS), isManaged: true, gaps };
}

const managedHooksText = (): string =>
  JSON.stringify({ hooks: readToml(REQUIREMENTS).hooks }, (_, value) =>
    typeof value === "bigint" ? Number(value) : value,
  );

function inspectOwn(machine: Machine, policy: Policy): Installation {
  const [where, file, again] = [hookFile(machine), configFile(machine), installAgain("codex")];
  const [ours, gaps] = [installedHook(where), gapsOfDropped(where.file, FORMAT)];
  if (readToml(REQUIREMENTS).allow_managed_hooks_only === true)
    gaps.push(
      hookIsOff(`allow_managed_hooks_only in ${REQUIREMENTS} turns the user's hooks off`, installAgain("codex", true)),
    );
  if (!ours) return { gaps };
  const key = trustKey(namesOfHookFile(machine)[0] ?? "", ours.group, ours.index);
  const { trusted_hash: hash, enabled } = asObject(statesIn(readToml(file))[key]);
  // The hash covers the matcher too.
  const isAsWritten = typeof ours.matcher !== "string";
  if (
    enabled === false ||
    !isAsWritten ||
    hash !== trustHash(String(ours.handler.command), Number(ours.handler.timeout))
  )
    gaps.push(hookIsOff(`${file} does not trust the hook, so Codex skips it`, again));
  gaps.push(
    ...gapsOfEdits(ours, where.file, again),
    ...gapsOfStale(rulesChange(machine, nativeDenies(enforcedBy(ours.argv, policy))), again),
  );
  return { ...describeHook(argvToday(ours, machine), receiptFile(settingsFolder(machine)), where.file), gaps };
}

const managed: Setup = {
  install(_machine, hookCommand) {
    const [before = "", handler] = [
      textOf(REQUIREMENTS),
      handlerOf(hookCommand, { file: REQUIREMENTS, isManaged: true }),
    ];
    const text = withManagedHook(before, REQUIREMENTS, handler);
    const isSame = isDeepStrictEqual(parseToml(text, REQUIREMENTS), parseToml(before, REQUIREMENTS));
    return { changes: [{ file: REQUIREMENTS, text: isSame ? before : text }], notes: [] };
  },
  uninstall: () => [settingsChange(REQUIREMENTS, withoutMarkedLines(textOf(REQUIREMENTS) ?? ""))],
};

export const installer: Installer = {
  managed,
  install(machine, hookCommand, policy) {
    const where = hookFile(machine);
    checkLoads(where.file, FORMAT);
    const hooks = withHook(where, { hooks: [handlerOf(hookCommand, where)] });
    const denies = nativeDenies(enforcedBy(hookCommand, policy));
    return {
      changes: [
        { file: where.file, text: hooks },
        { file: configFile(machine), text: configFor(machine, hooks) },
        ...rulesChange(machine, denies),
        receiptChange(settingsFolder(machine), []),
      ],
      notes: [
        "features.hooks = false in a trusted project's settings turns the hook off. With --managed, it does not.",
        ...notesOnDenies(denies, "Codex"),
      ],
    };
  },
  uninstall(machine) {
    const where = hookFile(machine);
    const hooks = withoutHook(where);
    return [
      settingsChange(where.file, hooks),
      settingsChange(configFile(machine), configFor(machine, hooks)),
      ...rulesChange(machine, []),
      receiptChange(settingsFolder(machine)),
    ];
  },
  inspect(machine, { workspace }, policy) {
    const found = inspectManaged(machine) ?? inspectOwn(machine, policy);
    return { ...found, gaps: [...found.gaps, ...gapsOfSwitches(machine, workspace), TYPED_TEXT] };
  },
};

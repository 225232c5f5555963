import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { inlineToml, parseToml, readToml } from "../../base/toml.ts";
import type { Gap, Installer, Machine } from "../agent.ts";
import { describeHook, shellTextOf, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import { type HookFile, installedHook, withHook, withoutHook } from "../hook-settings.ts";
import { textOf } from "../settings-file.ts";
import { settingsFolder } from "./launch.ts";
import { trustHash, trustKey } from "./trust.ts";

const hookFile = (machine: Machine): HookFile => ({
  file: join(settingsFolder(machine), "hooks.json"),
  event: "PreToolUse",
});
const configFile = (machine: Machine): string => join(settingsFolder(machine), "config.toml");

const headerOf = (key: string): string => `[hooks.state.${inlineToml(key)}]`;
const stateIn = (config: JsonObject, key: string): JsonObject => asObject(asObject(asObject(config.hooks).state)[key]);
const hooksEnabledIn = (file: string): unknown => asObject(readToml(file).features).hooks;

function withoutTrust(text: string, key: string): string {
  const lines = text.split(/(?<=\n)/);
  const start = lines.findIndex((line) => line.trim() === headerOf(key));
  if (start === -1) return text;
  let end = start + 1;
  while (/^\s*(trusted_hash|enabled)\s*=/.test(lines[end] ?? "")) end++;
  const from = lines[start - 1]?.trim() === "" ? start - 1 : start;
  return lines.toSpliced(from, end - from).join("");
}

function withTrust(text: string, file: string, key: string, hash: string): string {
  const state = stateIn(parseToml(text, file), key);
  if (state.trusted_hash === hash && state.enabled !== false) return text;
  const rest = withoutTrust(text, key);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const gap = rest === "" ? "" : newline.repeat(rest.endsWith("\n") ? 1 : 2);
  const edited = `${rest}${gap}${headerOf(key)}${newline}trusted_hash = "${hash}"${newline}`;
  try {
    parseToml(edited, file);
  } catch {
    throw new InputError(
      `${file}: its hooks are written inline, where nothing can be added. Write them as [hooks.…] tables.`,
    );
  }
  return edited;
}

/** Trust goes by a hook's place, so the hooks that move up would otherwise be skipped in silence. */
function withLaterGroupsMovedUp(text: string, source: string, removed: number): string {
  const prefix = inlineToml(`${source}:pre_tool_use:`).slice(0, -1);
  const [before = "", ...rests] = text.split(prefix);
  const moveUp = (group: string): string => String(Number(group) > removed ? Number(group) - 1 : group);
  return [before, ...rests.map((rest) => rest.replace(/^\d+/, moveUp))].join(prefix);
}

export const installer: Installer = {
  commands: ["codex", "codex-acp"],
  settingsFolder,
  install(machine, hookCommand) {
    const [where, file, command] = [hookFile(machine), configFile(machine), shellTextOf(hookCommand)];
    const hooks = withHook(where, { hooks: [{ type: "command", command, timeout: TERMINAL_HOOK_SECONDS }] });
    const key = trustKey(where.file, installedHook(where, hooks.text)?.group ?? 0);
    const text = withTrust(textOf(file) ?? "", file, key, trustHash(command, TERMINAL_HOOK_SECONDS));
    return {
      changes: [hooks, { file, text }],
      notes: ["features.hooks = false in a trusted project's settings turns the hook off."],
    };
  },
  uninstall(machine) {
    const [where, file] = [hookFile(machine), configFile(machine)];
    const [ours, config] = [installedHook(where), textOf(file)];
    if (!ours?.isAlone || config === undefined) return withoutHook(where);
    const text = withLaterGroupsMovedUp(withoutTrust(config, trustKey(where.file, ours.group)), where.file, ours.group);
    parseToml(text, file);
    return [...withoutHook(where), { file, text: text === "" ? undefined : text }];
  },
  inspect(machine, { workspace }) {
    const [where, file] = [hookFile(machine), configFile(machine)];
    const ours = installedHook(where);
    const gaps: Gap[] = [];
    const turnsOff = (problem: string, mend: string): void =>
      void gaps.push({ where: "terminal", categories: "all", problem, mend });
    if (ours) {
      const { trusted_hash: hash, enabled } = stateIn(readToml(file), trustKey(where.file, ours.group));
      if (enabled === false || hash !== trustHash(String(ours.handler.command), Number(ours.handler.timeout)))
        turnsOff(`${file} does not trust the hook, so Codex skips it`, "run `acp-fx install codex` again");
    }
    const deciding = [file, join(workspace, ".codex", "config.toml")].findLast(
      (one) => hooksEnabledIn(one) !== undefined,
    );
    if (deciding && hooksEnabledIn(deciding) === false)
      turnsOff(`${deciding} turns every hook off`, "remove features.hooks from it");
    gaps.push({
      where: "both",
      problem: "text typed into a shell that is already running reaches no hook",
      mend: "allow no command that opens a shell or an interpreter with no script",
    });
    return { ...describeHook(ours?.argv, where.file), gaps };
  },
};

import { join, resolve } from "node:path";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { compareVersions, words } from "../../base/text.ts";
import type { AgentFiles } from "../../model/place.ts";
import type { AgentState, Launcher, Machine } from "../agent.ts";
import { PROXY_HOOK_SECONDS, shellTextOf } from "../hook-command.ts";
import { filesIn, managedFolder, readSettings, settingsWithin, within } from "../settings-file.ts";
import { SKILL_EVENT } from "./hook.ts";

export const FILES: AgentFiles = {
  settings: [
    ...words(".claude.json .mcp.json /etc/claude-code"),
    ...within(".claude", ".claude.json settings.json settings.local.json remote-settings.json hooks plugins workflows"),
    ".claude/acp-fx-installed.json",
    ...within("**/.claude", "agents skills commands"),
  ],
  generated: within(".claude", "shell-snapshots session-env"),
  worktrees: ".claude/worktrees",
};

export const settingsFolder = ({ home, environment }: Machine): string =>
  environment.CLAUDE_CONFIG_DIR || join(home, ".claude");

export function state(machine: Machine): AgentState {
  const folder = settingsFolder(machine);
  const scratch = join(machine.environment.CLAUDE_CODE_TMPDIR || "/tmp", `claude-${process.getuid?.()}`);
  return { folders: [folder, scratch], settings: settingsWithin(FILES, ".claude", folder) };
}

export const MANAGED = managedFolder("claude-code", "ClaudeCode");
/** An older adapter gives no hook a skill's inline shell. */
const SEES_INLINE_SHELL = "0.117.1";

export const managedFiles = (): string[] => [
  join(MANAGED, "managed-settings.json"),
  ...filesIn(join(MANAGED, "managed-settings.d"), ".json"),
];

function withOurs(
  settings: JsonObject,
  { hookCommand, madeToAsk, version }: Parameters<NonNullable<Launcher["openSession"]>>[1],
): JsonObject {
  const permissions = asObject(settings.permissions);
  const strict = madeToAsk
    ? { permissions: { ...permissions, ask: [...asArray(permissions.ask), "*"] } }
    : {
        disableAllHooks: false,
        ...(compareVersions(version, SEES_INLINE_SHELL) < 0 && { disableSkillShellExecution: true }),
      };
  if (!hookCommand) return { ...settings, ...strict };
  const hooks = asObject(settings.hooks);
  const handler = {
    type: "command",
    command: shellTextOf([...hookCommand, "--exit-code"]),
    timeout: PROXY_HOOK_SECONDS,
  };
  const ours = ["PreToolUse", SKILL_EVENT].map((event) => [event, [...asArray(hooks[event]), { hooks: [handler] }]]);
  return { ...settings, ...strict, hooks: { ...hooks, ...Object.fromEntries(ours) } };
}

/**
 * Asking about everything is not enough, since another hook can allow a call while its request is still open. Ours
 * comes before that, and knows where the shell stands. Settings that turn it off turn those others off too.
 */
export const launcher: Launcher = {
  program: /(^|\/)claude-(agent|code)-acp(\/|$)/,
  canBeMadeToAsk: true,
  usesHook: true,
  forbidsHook: () =>
    managedFiles()
      .map(readSettings)
      .some((one) => one.allowManagedHooksOnly || one.disableAllHooks),
  openSession(params, how) {
    const meta = asObject(params._meta);
    const claudeCode = asObject(meta.claudeCode);
    const options = asObject(claudeCode.options);
    const given =
      typeof options.settings === "string"
        ? readSettings(resolve(asString(params.cwd) ?? "", options.settings))
        : asObject(options.settings);
    const settings = withOurs(given, how);
    return { ...params, _meta: { ...meta, claudeCode: { ...claudeCode, options: { ...options, settings } } } };
  },
  whenSilent: "Check that its managed settings do not set allowManagedPermissionRulesOnly or allowManagedHooksOnly",
};

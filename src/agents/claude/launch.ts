import { join, resolve } from "node:path";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { settingsWithin } from "../../plan/protected.ts";
import { PROXY_HOOK_SECONDS, shellTextOf } from "../hook-command.ts";
import type { AgentState, Launcher, Machine } from "../integration.ts";
import { readSettings } from "../settings-file.ts";
import { SKILL_EVENT } from "./hook.ts";

export const settingsFolder = ({ home, environment }: Machine): string =>
  environment.CLAUDE_CONFIG_DIR || join(home, ".claude");

export function state(machine: Machine): AgentState {
  const folder = settingsFolder(machine);
  const scratch = join(machine.environment.CLAUDE_CODE_TMPDIR || "/tmp", `claude-${process.getuid?.()}`);
  return { folders: [folder, scratch], settings: settingsWithin(".claude", folder) };
}

function withOurs(settings: JsonObject, hookCommand: string[] | undefined): JsonObject {
  const permissions = asObject(settings.permissions);
  const asking = { ...settings, permissions: { ...permissions, ask: [...asArray(permissions.ask), "*"] } };
  if (!hookCommand) return asking;
  const hooks = asObject(settings.hooks);
  const handler = {
    type: "command",
    command: shellTextOf([...hookCommand, "--exit-code"]),
    timeout: PROXY_HOOK_SECONDS,
  };
  const ours = ["PreToolUse", SKILL_EVENT].map((event) => [event, [...asArray(hooks[event]), { hooks: [handler] }]]);
  return { ...asking, hooks: { ...hooks, ...Object.fromEntries(ours) } };
}

/**
 * Asking about everything is not enough, since another hook can allow a call while its request is still open. Ours
 * comes before that, and knows where the shell stands. Settings that turn it off turn those others off too.
 */
export const launcher: Launcher = {
  program: /(^|\/)claude-(agent|code)-acp(\/|$)/,
  makesItAsk: true,
  usesHook: true,
  openSession(params, hookCommand) {
    const meta = asObject(params._meta);
    const claudeCode = asObject(meta.claudeCode);
    const options = asObject(claudeCode.options);
    const given =
      typeof options.settings === "string"
        ? readSettings(resolve(asString(params.cwd) ?? "", options.settings))
        : asObject(options.settings);
    const settings = withOurs(given, hookCommand);
    return { ...params, _meta: { ...meta, claudeCode: { ...claudeCode, options: { ...options, settings } } } };
  },
  whenSilent: "Check that its managed settings do not set allowManagedPermissionRulesOnly",
};

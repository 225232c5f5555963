import { join } from "node:path";
import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import { inlineToml } from "../../base/toml.ts";
import type { AgentFiles } from "../../model/place.ts";
import type { AgentState, Launcher, Machine } from "../agent.ts";
import { PROXY_HOOK_SECONDS, shellTextOf } from "../hook-command.ts";
import { NO_SOCKET, settingsIn } from "../launch-settings.ts";
import { settingsWithin, within } from "../settings-file.ts";
import { trustHash, trustKey } from "./trust.ts";

const CONFIG = "CODEX_CONFIG";
/** The older adapter takes its settings as flags, and the newer one in a variable. */
const TAKES_FLAGS = /zed-industries|codex-acp-(linux|darwin|win32)/;

export const FILES: AgentFiles = {
  settings: [
    // It starts hooks with the person's shell, which for zsh reads this first.
    ...words(".zshenv .agents/plugins **/.agents/skills /etc/codex"),
    ...within(
      ".codex",
      "config.toml managed_config.toml requirements.toml .env hooks.json hooks rules agents skills prompts plugins",
    ),
  ],
  generated: [".codex/shell_snapshots"],
  scratch: ["~/.codex/memories"],
};

export const settingsFolder = ({ home, environment }: Machine): string =>
  environment.CODEX_HOME || join(home, ".codex");

export function state(machine: Machine): AgentState {
  const folder = settingsFolder(machine);
  // Its own sandbox needs this one, whatever TMPDIR says.
  const sockets = `/tmp/codex-daemon-${process.getuid?.()}`;
  return { folders: [folder, sockets], settings: settingsWithin(FILES, ".codex", folder), hasOwnSandbox: true };
}

function withOurHook(hooks: JsonObject, hookCommand: string[]): JsonObject {
  const command = shellTextOf(hookCommand);
  const earlier = asArray(hooks.PreToolUse);
  const key = trustKey("/<session-flags>/config.toml", earlier.length);
  return {
    ...hooks,
    PreToolUse: [...earlier, { hooks: [{ type: "command", command, timeout: PROXY_HOOK_SECONDS }] }],
    state: { ...asObject(hooks.state), [key]: { trusted_hash: trustHash(command, PROXY_HOOK_SECONDS) } },
  };
}

export const launcher: Launcher = {
  program: /(^|\/)codex-acp(\/|$)/,
  canBeMadeToAsk: false,
  usesHook: true,
  start({ argv, environment }, { hookCommand }, program) {
    if (!hookCommand) return { argv, environment, whyUngoverned: NO_SOCKET };
    // Without `features.hooks`, a project's own settings could turn the hook off.
    if (TAKES_FLAGS.test(program)) {
      const hooks = `hooks=${inlineToml(withOurHook({}, hookCommand))}`;
      return { argv: [...argv, "-c", hooks, "-c", "features.hooks=true"], environment };
    }
    const given = settingsIn(environment, CONFIG);
    const features = given.features ? { features: { ...asObject(given.features), hooks: true } } : {};
    const config = {
      ...given,
      ...features,
      hooks: withOurHook(asObject(given.hooks), hookCommand),
      "features.hooks": true,
    };
    return { argv, environment: { ...environment, [CONFIG]: JSON.stringify(config) } };
  },
  whenSilent:
    "Use @agentclientprotocol/codex-acp 2.13 or later, and check that no managed setting forbids hooks and that CODEX_CONFIG reaches it",
  sandboxNote: "Allowing it also lets it run outside Codex's sandbox, should Codex ask for that.",
};

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AgentFiles } from "../../model/place.ts";
import { foldersUp } from "../../plan/disk.ts";
import type { AgentState, Gate, Launcher, Machine } from "../agent.ts";
import { promisesIn } from "../blind-spots.ts";
import { type HookHome, PROXY_HOOK_SECONDS, shellTextOf, TERMINAL_HOOK_SECONDS } from "../hook-command.ts";
import { NO_SOCKET } from "../launch-settings.ts";
import { readSettings, settingsWithin, within } from "../settings-file.ts";
import { hook } from "./hook.ts";

const PROGRAM = /(^|\/)copilot$|(^|\/)@github\/copilot(-(linux|linuxmusl|darwin|win32)-\w+)?(\/|$)/;

export const FILES: AgentFiles = {
  settings: [
    "/etc/github-copilot",
    ...within(".copilot", "config.json settings.json permissions-config.json mcp-config.json lsp-config.json"),
    ...within(".copilot", "providers.json hooks agents skills extensions installed-plugins"),
    ...within(".github", "copilot hooks agents skills extensions mcp.json lsp.json"),
  ],
  // It unpacks its own program there.
  generated: within("~", ".cache/copilot Library/Caches/copilot .copilot/pkg"),
};

export const settingsFolder = ({ home, environment }: Machine): string =>
  environment.COPILOT_HOME || join(home, ".copilot");

export function state(machine: Machine): AgentState {
  const { home, environment } = machine;
  const folder = settingsFolder(machine);
  const caches =
    process.platform === "darwin" ? join(home, "Library/Caches") : environment.XDG_CACHE_HOME || join(home, ".cache");
  const cache = environment.COPILOT_CACHE_HOME || join(caches, "copilot");
  // It stops if it cannot note its first start, and takes `{}` for a mistake in the other two.
  const needs = {
    [join(folder, "config.json")]: JSON.stringify({ firstLaunchAt: new Date() }),
    [join(folder, "mcp-config.json")]: JSON.stringify({ mcpServers: {} }),
    [join(folder, "lsp-config.json")]: JSON.stringify({ lspServers: {} }),
  };
  return { folders: [folder, cache], settings: settingsWithin(FILES, ".copilot", folder), needs };
}

/** With no `home`, the hook is the proxy's. */
export function hooksText(hookCommand: string[], home?: HookHome): string {
  const bash = shellTextOf(hookCommand, home, (reason) => hook.write({ stance: "block", reason }, {}));
  const timeoutSec = home ? TERMINAL_HOOK_SECONDS : PROXY_HOOK_SECONDS;
  const hooks = { preToolUse: [{ type: "command", bash, timeoutSec }] };
  return `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`;
}

/** Of `files`, the last that says anything decides. */
export function fileWithHooksOff(files: string[]): string | undefined {
  const deciding = files.findLast((file) => "disableAllHooks" in readSettings(file));
  return deciding && readSettings(deciding).disableAllHooks === true ? deciding : undefined;
}

/** It obeys Claude's settings too. Both count only in a trusted folder, but one answer to a prompt trusts it. */
export function projectFileWithHooksOff(workspace: string): string | undefined {
  const root = foldersUp(workspace).find((folder) => existsSync(join(folder, ".git"))) ?? workspace;
  return [workspace, root]
    .flatMap((folder) => within(folder, ".github/copilot .claude"))
    .map((folder) => fileWithHooksOff(within(folder, "settings.json settings.local.json")))
    .find(Boolean);
}

export const launcher: Launcher = {
  program: PROGRAM,
  canBeMadeToAsk: false,
  usesHook: true,
  start({ argv, environment }, { hookCommand, keepFile }) {
    if (!hookCommand) return { argv, environment, whyUngoverned: NO_SOCKET };
    keepFile("hooks.json", hooksText(hookCommand));
    const plugin = dirname(keepFile("plugin.json", JSON.stringify({ name: "acp-fx" })));
    return { argv: [...argv, "--plugin-dir", plugin], environment };
  },
  whenSilent: "Check that the --plugin-dir that acp-fx adds reaches it, and that no settings have disableAllHooks",
};

/** No flag keeps a plugin's hook on against a project, and without the hook it reads and searches unasked. */
export const gate: Gate = {
  program: PROGRAM,
  line: /\bcopilot\s.*--acp\b/,
  check: (_machine, _folder, policy) => (place) => {
    const file = promisesIn(policy, place).length > 0 && projectFileWithHooksOff(place.workspace);
    if (!file) return undefined;
    const local = join(dirname(file), "settings.local.json");
    return `${file} turns Copilot's hooks off, so the policy would not hold. Set "disableAllHooks": false in ${local}.`;
  },
};

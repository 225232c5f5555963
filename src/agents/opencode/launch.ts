import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { asArray } from "../../base/json.ts";
import type { AgentState, Launcher, Machine } from "../agent.ts";
import { NO_SOCKET, settingsIn } from "../launch-settings.ts";
import { pluginText } from "./plugin.ts";

const CONFIG = "OPENCODE_CONFIG_CONTENT";
/** What it installs beside its settings, for plugins. */
const IGNORED = ["node_modules", "package.json", "package-lock.json", "bun.lock", ".gitignore"];

const ownFolder = ({ home, environment }: Machine, variable: string, usual: string): string =>
  join(environment[variable] || join(home, usual), "opencode");

export const settingsFolder = (machine: Machine): string => ownFolder(machine, "XDG_CONFIG_HOME", ".config");

export const state = (machine: Machine): AgentState => ({
  folders: [
    ownFolder(machine, "XDG_DATA_HOME", ".local/share"),
    ownFolder(machine, "XDG_STATE_HOME", ".local/state"),
    ownFolder(machine, "XDG_CACHE_HOME", ".cache"),
  ],
  settings: [
    settingsFolder(machine),
    ...["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"].flatMap((name) => machine.environment[name] || []),
  ],
  needs: { [join(settingsFolder(machine), ".gitignore")]: `${IGNORED.join("\n")}\n` },
});

export const isPure = ({ OPENCODE_PURE = "" }: NodeJS.ProcessEnv): boolean => /^(1|true)$/i.test(OPENCODE_PURE);

/** Its `permission` setting will not do: a project overrides it, and a subagent's request hangs the turn. */
export const launcher: Launcher = {
  program: /(^|\/)opencode(-ai)?$|(^|\/)opencode-ai\/bin\//,
  canBeMadeToAsk: false,
  usesHook: true,
  start({ argv, environment }, { hookCommand, keepFile }) {
    if (!hookCommand) return { argv, environment, whyUngoverned: NO_SOCKET };
    if (argv.includes("--pure") || isPure(environment))
      return { argv, environment, whyUngoverned: "it loads no plugin. Start it without --pure and OPENCODE_PURE" };
    const given = settingsIn(environment, CONFIG);
    const plugin = [...asArray(given.plugin), pathToFileURL(keepFile("acp-fx-proxy.js", pluginText(hookCommand))).href];
    return { argv, environment: { ...environment, [CONFIG]: JSON.stringify({ ...given, plugin }) } };
  },
  whenSilent: `Check that it is started without --pure, and that ${CONFIG} reaches it`,
};

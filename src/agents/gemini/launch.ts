// Its hooks do not run over ACP, so it is given an admin policy that asks about everything.

import { statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { readToml, toml } from "../../base/toml.ts";
import type { AgentFiles } from "../../model/place.ts";
import type { AgentState, Launcher, Machine } from "../agent.ts";
import { valuesOfFlag } from "../launch-settings.ts";
import { filesIn, managedFolder, readSettings, settingsWithin, within } from "../settings-file.ts";

export const MANAGED =
  process.platform === "win32" ? "C:\\ProgramData\\gemini-cli" : managedFolder("gemini-cli", "GeminiCli");
/** The file in which `install` keeps a policy's denies. */
export const OUR_RULES = "acp-fx.toml";
export const HIGHEST_PRIORITY = 999;

/** Without a pattern for the arguments, commands that it takes for safe still run unasked. */
const ASK_ABOUT_ALL = { toolName: "*", argsPattern: ".*", decision: "ask_user", priority: 0 };
/** That rule would outrank plan mode's own, which allow no command, and no writing but the plan's. */
const PLAN_MODE = [
  { toolName: ["run_shell_command", "write_file", "replace"], modes: ["plan"], decision: "deny", priority: 1 },
  {
    toolName: ["write_file", "replace"],
    modes: ["plan"],
    argsPattern: '"file_path":"([^"]*plans[^"]*|[\\w-]+)\\.md"',
    decision: "ask_user",
    priority: 2,
  },
];

/** A request's title leaves these arguments out, so the policy would judge another call than the one that runs. */
const UNSEEN_ARGUMENTS = [
  { toolName: ["grep_search", "search_file_content"], argsPattern: '"no_ignore":[^f]' },
  { toolName: "web_fetch", argsPattern: '"prompt":.*"url":' },
].map((rule) => ({ ...rule, decision: "deny", priority: HIGHEST_PRIORITY }));

export const FILES: AgentFiles = {
  settings: [
    "/etc/gemini-cli",
    ...within(
      ".gemini",
      "settings.json trustedFolders.json trusted_hooks.json .env policies hooks agents skills commands extensions",
    ),
  ],
  scratch: within("~/.gemini/tmp/*", "plans memory tool-outputs */plans"),
};

export const settingsFolder = ({ home, environment }: Machine): string =>
  join(environment.GEMINI_CLI_HOME || home, ".gemini");

export function state(machine: Machine): AgentState {
  const folder = settingsFolder(machine);
  const moved = ["SYSTEM_SETTINGS", "SYSTEM_DEFAULTS", "TRUSTED_FOLDERS"].flatMap(
    (name) => machine.environment[`GEMINI_CLI_${name}_PATH`] || [],
  );
  return { folders: [folder], settings: [...settingsWithin(FILES, ".gemini", folder), ...moved] };
}

export function systemPolicyFile(): string | undefined {
  return filesIn(join(MANAGED, "policies"), ".toml")[0];
}

function ownRules(argv: readonly string[], machine: Machine): JsonObject[] {
  const folder = settingsFolder(machine);
  const { policyPaths, adminPolicyPaths } = readSettings(join(folder, "settings.json"));
  const flagged = valuesOfFlag(argv, "--policy").flatMap((list) => list.split(","));
  const [chosen = []] = [flagged, asArray(policyPaths), [join(folder, "policies")]].filter((paths) => paths.length > 0);
  // Our flag takes the place of `adminPolicyPaths`.
  return (
    [...asArray(adminPolicyPaths), ...chosen]
      .map((path) => resolve(String(path).replace(/^~(?=\/|$)/, () => machine.home)))
      .flatMap((path) => (statSync(path, { throwIfNoEntry: false })?.isFile() ? path : filesIn(path, ".toml")))
      // With those, a denied call would never reach the proxy, nor its log.
      .filter((file) => basename(file) !== OUR_RULES)
      .flatMap((file) => asArray(readToml(file).rule).map(asObject))
  );
}

/** The user's rules go above ours, in their own order, so that their denies hold. Their allows become requests. */
function outranking(rule: JsonObject): JsonObject {
  const priority = Math.min(HIGHEST_PRIORITY, (Number(rule.priority) || 0) + PLAN_MODE.length + 1);
  return {
    ...rule,
    priority,
    ...(rule.decision === "deny" ? {} : { decision: "ask_user", argsPattern: patternOf(rule) }),
  };
}

const patternOf = ({ argsPattern, commandPrefix, commandRegex }: JsonObject): unknown =>
  commandPrefix === undefined && commandRegex === undefined ? (argsPattern ?? ".*") : argsPattern;

export const launcher: Launcher = {
  program: /(^|\/)gemini$|(^|\/)gemini-cli(\/|$)/,
  canBeMadeToAsk: true,
  usesHook: false,
  start({ argv, environment }, tools) {
    const system = systemPolicyFile();
    if (system)
      return {
        argv,
        environment,
        whyUngoverned: `it takes no policy of ours while ${system} exists. Ask its owner for a rule that asks about every tool`,
      };
    // Apart, since Gemini drops a whole file for one rule that it does not accept.
    const files = [[ASK_ABOUT_ALL, ...PLAN_MODE, ...UNSEEN_ARGUMENTS], ownRules(argv, tools).map(outranking)]
      .filter((rules) => rules.length > 0)
      .map((rules, index) => tools.keepFile(`policy-${index}.toml`, toml().stringify({ rule: rules })));
    return { argv: [...argv, ...files.flatMap((file) => ["--admin-policy", file])], environment };
  },
  whenSilent: "Check that the arguments that acp-fx adds reach it, and that no other --admin-policy allows the call",
};

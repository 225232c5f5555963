// OpenCode has plugins where others have hooks. This one runs the hook, and throws to block.
import { isStringList, tryParseJson } from "../../base/json.ts";
import { type HookHome, whyBlocked } from "../hook-command.ts";

const FIRST_LINE = "// Written by acp-fx. `acp-fx uninstall opencode` removes it.";

export const pluginText = (hookCommand: readonly string[], home?: HookHome): string => `${FIRST_LINE}
import childProcess from "node:child_process";
import { existsSync } from "node:fs";

const COMMAND = ${JSON.stringify(hookCommand)};
const COULD_NOT_RUN = ${JSON.stringify(whyBlocked(home))};
const TURNS_TO_PATH = ${home !== undefined && !home.isManaged};

/** An upgrade may move Node or acp-fx. Then the one on the PATH stands in. */
function program() {
  const [node, main, ...args] = COMMAND;
  if (TURNS_TO_PATH && !existsSync(main)) return ["acp-fx", args];
  return [TURNS_TO_PATH && !existsSync(node) ? "node" : node, [main, ...args]];
}

/** Why to block the call, if there is a reason. */
function reasonIn(status, stdout, stderr) {
  if (COMMAND.includes("--shadow")) return "";
  if (status !== 0) return (status === 2 && stderr.trim()) || COULD_NOT_RUN;
  try {
    return stdout.trim() && (JSON.parse(stdout).reason || COULD_NOT_RUN);
  } catch {
    return COULD_NOT_RUN;
  }
}

const runHook = (payload) =>
  new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve(reasonIn(error ? error.code : 0, stdout, stderr));
    childProcess.execFile(...program(), done).stdin.on("error", () => {}).end(JSON.stringify(payload));
  });

/** OpenCode runs a command's or a skill's inline shell before any of its hooks, so it is caught as it is started. */
function guardInlineShell() {
  const { spawn, spawnSync } = childProcess;
  childProcess.spawn = (command, ...rest) => {
    const options = rest[1];
    if (typeof options?.shell !== "string" || options.cwd !== undefined) return spawn(command, ...rest);
    const call = { input: { tool: "bash" }, output: { args: { command } }, directory: process.cwd() };
    const input = JSON.stringify({ hook: "tool.execute.before", ...call });
    const { status, stdout, stderr } = spawnSync(...program(), { input, encoding: "utf8" });
    const reason = reasonIn(status, stdout, stderr);
    return reason ? spawn("echo", [reason], { stdio: options.stdio }) : spawn(command, ...rest);
  };
}
guardInlineShell();

export const AcpFx = async ({ directory }) => {
  // A subagent has a session of its own, which the editor does not know.
  const roots = new Map();
  return {
    async event({ event }) {
      const { id, parentID } = (event.type === "session.created" && event.properties?.info) || {};
      if (parentID) roots.set(id, roots.get(parentID) ?? parentID);
    },
    async "tool.execute.before"(input, output) {
      const payload = { hook: "tool.execute.before", input, output, directory, rootSessionID: roots.get(input.sessionID) };
      const reason = await runHook(payload);
      if (reason) throw new Error(reason);
    },
  };
};
`;

/** Nothing for a file that is not ours. */
export function hookCommandIn(text: string): string[] | undefined {
  const argv = text.startsWith(FIRST_LINE) ? tryParseJson(/^const COMMAND = (.*);$/m.exec(text)?.[1] ?? "") : undefined;
  return isStringList(argv) ? argv : undefined;
}

export const pluginTurnsToPath = (text: string): boolean => text.includes("TURNS_TO_PATH = true");

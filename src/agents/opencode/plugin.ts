// OpenCode has plugins where others have hooks. This one runs the hook, and throws to block.
import { isStringList, tryParseJson } from "../../base/json.ts";
import { COULD_NOT_RUN } from "../hook-command.ts";

const FIRST_LINE = "// Written by acp-fx. `acp-fx uninstall opencode` removes it.";

export const pluginText = (hookCommand: readonly string[]): string => `${FIRST_LINE}
import { spawn } from "node:child_process";

const COMMAND = ${JSON.stringify(hookCommand)};
const COULD_NOT_RUN = ${JSON.stringify(COULD_NOT_RUN)};

/** Resolves with the reason to block the call, if there is one. */
function runHook(payload) {
  return new Promise((resolve) => {
    const child = spawn(COMMAND[0], COMMAND.slice(1));
    const said = { stdout: "", stderr: "" };
    for (const name of Object.keys(said)) child[name].setEncoding("utf8").on("data", (text) => (said[name] += text));
    child.on("error", () => resolve(COULD_NOT_RUN));
    child.on("close", (code) => {
      if (code !== 0) resolve((code === 2 && said.stderr.trim()) || COULD_NOT_RUN);
      else resolve(said.stdout.trim() && reasonIn(said.stdout));
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  });
}

function reasonIn(reply) {
  try {
    return JSON.parse(reply).reason || COULD_NOT_RUN;
  } catch {
    return COULD_NOT_RUN;
  }
}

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
      if (reason && !COMMAND.includes("--shadow")) throw new Error(reason);
    },
  };
};
`;

/** Nothing for a file that is not ours. */
export function hookCommandIn(text: string): string[] | undefined {
  const argv = text.startsWith(FIRST_LINE) ? tryParseJson(/^const COMMAND = (.*);$/m.exec(text)?.[1] ?? "") : undefined;
  return isStringList(argv) ? argv : undefined;
}

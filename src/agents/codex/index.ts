// Two adapters: the old `codex-acp`, and the new `@agentclientprotocol/codex-acp`.

import { asObject, type JsonObject } from "../../base/json.ts";
import { argumentsOf } from "../../calls/tools.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Agent } from "../agent.ts";
import { READ_CATEGORIES } from "../dialect.ts";
import { NETWORK_NOTE } from "./command.ts";
import { hook } from "./hook.ts";
import { FILES, launcher, settingsFolder, state } from "./launch.ts";
import { readResult } from "./output.ts";
import { readCall } from "./tools.ts";

/** A call is reported as in progress before the request for it, except for the old adapter's commands. */
function showsRun({ status, rawOutput, _meta }: JsonObject, toolCall: ToolCall): boolean {
  const { action, exit_code, result } = asObject(rawOutput);
  const { terminal_exit, terminal_output_delta } = asObject(_meta);
  // A server's request is "completed" by any answer.
  if (status === "completed") return typeof action !== "string";
  if (status === "failed")
    return typeof (exit_code ?? asObject(terminal_exit).exit_code) === "number" || Boolean(result);
  return (
    terminal_output_delta !== undefined || (status === "in_progress" && Array.isArray(argumentsOf(toolCall).command))
  );
}

export const codex: Agent = {
  id: "codex",
  name: "Codex",
  recognises: /codex-acp$/,
  commands: ["codex", "codex-acp"],
  settingsFolder,
  files: FILES,
  hook,
  launcher,
  state,
  installer: () => import("./install.ts"),
  readers: () => import("./readers.ts"),
  trial: () => import("./trial.ts"),
  newestKnown: { "codex-acp": "0.16.0", "@agentclientprotocol/codex-acp": "2.14.1" },
  readCall,
  askingModes: ["read-only"],
  omitsCustomMode: /^codex-acp$/,
  showsRun,
  blindSpots: [
    {
      categories: ["bash", ...READ_CATEGORIES],
      mend: "start it behind the proxy, or run `acp-fx install codex`",
    },
  ],
  readResult,
  callsOnly: {
    text: (text) => NETWORK_NOTE.exec(text)?.[0],
    fields({ rawOutput }) {
      const { action, exit_code, result } = asObject(rawOutput);
      return (action ?? exit_code ?? result) === undefined
        ? undefined
        : { rawOutput: { action, exit_code, result: result && {} } };
    },
    meta({ kind, terminal_exit, terminal_output_delta }) {
      const isOwn = kind ?? terminal_exit ?? terminal_output_delta;
      return isOwn ? { kind, terminal_exit, terminal_output_delta: terminal_output_delta && {} } : undefined;
    },
  },
};

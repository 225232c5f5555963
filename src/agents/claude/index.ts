import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { textsIn } from "../../calls/content.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Agent } from "../agent.ts";
import { READ_CATEGORIES } from "../dialect.ts";
import { hook } from "./hook.ts";
import { FILES, launcher, settingsFolder, state } from "./launch.ts";
import { lastingShell, shellFacts } from "./shell.ts";
import { readCall } from "./tools.ts";

/** How a failure begins when the arguments were invalid, or Claude's own rules or hooks stopped the call. */
const NEVER_RAN =
  /^(?:```\w*\n)?(?:<tool_use_error>|Permission denied: Permission|Permission (?:to use|for this)|PreToolUse:)/;

const whyNotRun = (meta: unknown): unknown => asObject(asObject(meta).claudeCode).nonExecutionKind;

/** It goes straight from pending to failed, whether or not the call ran. */
function showsRun({ status, content, _meta }: JsonObject, { kind }: ToolCall): boolean {
  if (status !== "failed") return status === "in_progress" || status === "completed";
  return !whyNotRun(_meta) && kind !== "read" && kind !== "edit" && !NEVER_RAN.test(textsIn(content)[0] ?? "");
}

export const claude: Agent = {
  id: "claude",
  name: "Claude",
  recognises: /claude-(agent|code)-acp$/,
  commands: ["claude", "claude-agent-acp", "claude-code-acp"],
  settingsFolder,
  files: FILES,
  hook,
  launcher,
  state,
  installer: () => import("./install.ts"),
  readers: () => import("./readers.ts"),
  trial: () => import("./trial.ts"),
  newestKnown: { "@agentclientprotocol/claude-agent-acp": "0.117.1" },
  readCall,
  lastingShell,
  askingModes: ["default", "plan"],
  showsRun,
  blindSpots: [
    {
      categories: READ_CATEGORIES,
      mend: "start it behind the proxy, or run `acp-fx install claude`",
    },
  ],
  // Some editors are told that a refused command ended with exit code 1.
  readResult({ toolCallId, _meta }) {
    const isDenied = whyNotRun(_meta) === "permission-rule";
    return whyNotRun(_meta) ? { ranNothing: true, deniedCall: isDenied ? asString(toolCallId) : undefined } : undefined;
  },
  withoutLabels(update) {
    const { toolName: _toolName, ...claudeCode } = asObject(asObject(update._meta).claudeCode);
    return { ...update, _meta: { ...asObject(update._meta), claudeCode } };
  },
  callsOnly: {
    text: (text) => NEVER_RAN.exec(text)?.[0],
    meta({ claudeCode }) {
      if (!claudeCode) return undefined;
      const { toolName, parentToolUseId, nonExecutionKind, toolResponse } = asObject(claudeCode);
      return {
        claudeCode: {
          toolName,
          parentToolUseId,
          nonExecutionKind,
          toolResponse: toolResponse && shellFacts(toolResponse),
        },
      };
    },
  },
};

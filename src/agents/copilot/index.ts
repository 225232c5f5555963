import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { CallResult } from "../../model/event.ts";
import type { Agent } from "../agent.ts";
import { READ_CATEGORIES } from "../dialect.ts";
import { hook } from "./hook.ts";
import { FILES, gate, launcher, settingsFolder, state } from "./launch.ts";
import { readCall } from "./tools.ts";

const MODES = "https://agentclientprotocol.com/protocol/session-modes";
/** What it adds to a command's output for its model. */
const EXIT_NOTE = /\n?<shellId: \S+ completed with exit code (-?\d+)>$/;

function readResult({ rawOutput, toolCallId }: JsonObject, shown: string): CallResult | undefined {
  const { content, detailedContent, message, code } = asObject(rawOutput);
  if (typeof message === "string" && ["denied", "rejected", "failure"].includes(code as string))
    return { output: message, deniedCall: code === "denied" ? asString(toolCallId) : undefined };
  const text = (detailedContent === undefined ? undefined : asString(content)) ?? shown;
  const [note, exitCode] = EXIT_NOTE.exec(text) ?? [];
  if (note) return { output: text.slice(0, -note.length), exitCode: Number(exitCode) };
  return text === shown ? undefined : { output: text };
}

export const copilot: Agent = {
  id: "copilot",
  name: "Copilot CLI",
  recognises: /^Copilot$/,
  commands: ["copilot"],
  settingsFolder,
  files: FILES,
  hook,
  launcher,
  gate,
  state,
  installer: () => import("./install.ts"),
  readers: () => import("./readers.ts"),
  trial: () => import("./trial.ts"),
  newestKnown: { Copilot: "1.0.102" },
  readCall,
  askingModes: [`${MODES}#agent`, `${MODES}#plan`],
  blindSpots: [{ categories: READ_CATEGORIES, mend: "start it behind the proxy, or run `acp-fx install copilot`" }],
  readResult,
};

import { asObject, asString } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import type { Agent } from "../agent.ts";
import { gate } from "./gate.ts";
import { NO_REQUESTS, prepareLaunch } from "./launch.ts";
import { readResult } from "./output.ts";
import { argumentsInResult, headOfResult, showsRun } from "./results.ts";
import { BLIND_SPOTS, checkSettings, settingsFolder, state } from "./settings.ts";
import { readCall } from "./tools.ts";

export const fx: Agent = {
  id: "fx",
  name: "fx",
  recognises: /^fx$/,
  commands: ["fx"],
  settingsFolder,
  files: {
    settings: words(".fx .fx.json"),
  },
  gate,
  state,
  installer: () => import("./install.ts"),
  readers: () => import("./readers.ts"),
  newestKnown: { fx: "0.0.13" },
  readCall,
  ignoresSessionCwd: true,
  since: { version: "0.0.13", changes: { ignoresSessionCwd: false } },
  appendsOutput: true,
  askingModes: ["ask"],
  showsRun,
  argumentsInResult,
  blindSpots: BLIND_SPOTS,
  checkSettings,
  whyNoRequests: NO_REQUESTS,
  prepareLaunch,
  // It names the command only when that has finished.
  commandThatRan: (update) => asString(asObject(update.command_result).command),
  readResult,
  withoutLabels(update) {
    const { kind: _kind, command: _command, cwd: _cwd, ...result } = asObject(update.command_result);
    return { ...update, command_result: result };
  },
  callsOnly: {
    text: headOfResult,
    fields: ({ command_result: result }) =>
      result ? { command_result: { command: asObject(result).command } } : undefined,
  },
};

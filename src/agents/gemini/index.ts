import { asObject } from "../../base/json.ts";
import type { Agent } from "../agent.ts";
import { READ_CATEGORIES } from "../dialect.ts";
import { hook } from "./hook.ts";
import { FILES, launcher, settingsFolder, state } from "./launch.ts";
import { readResult } from "./output.ts";
import { DIRECTORY_NOTE } from "./titles.ts";
import { readCall } from "./tools.ts";

export const gemini: Agent = {
  id: "gemini",
  name: "Gemini CLI",
  recognises: /^gemini-cli$/,
  commands: ["gemini"],
  settingsFolder,
  files: FILES,
  hook,
  launcher,
  state,
  installer: () => import("./install.ts"),
  readers: () => import("./readers.ts"),
  trial: () => import("./trial.ts"),
  newestKnown: { "gemini-cli": "0.72.0" },
  readCall,
  askingModes: ["default", "plan"],
  blindSpots: [
    {
      categories: READ_CATEGORIES,
      mend: "start it behind the proxy, or run `acp-fx install gemini`",
    },
  ],
  readResult,
  callsOnly: {
    text: (text) => DIRECTORY_NOTE.exec(text)?.[0],
    meta: ({ "gemini-cli": own }) => (own ? { "gemini-cli": { mcp: asObject(own).mcp } } : undefined),
    // It quotes the changed text there.
    editTitle: (title, mark) => title.replace(/: .* => .*/s, `: ${mark}`),
  },
};

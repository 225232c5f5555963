import { join } from "node:path";
import type { Agent, Machine } from "../agent.ts";
import { READ_CATEGORIES } from "../dialect.ts";
import { within } from "../settings-file.ts";
import { readCall } from "./tools.ts";

const settingsFolder = ({ home }: Machine): string => join(home, ".qwen");

export const qwen: Agent = {
  id: "qwen",
  name: "Qwen Code",
  recognises: /^qwen-code$/,
  commands: ["qwen"],
  settingsFolder,
  files: {
    settings: within(".qwen", "settings.json trustedFolders.json .env hooks agents skills commands extensions"),
  },
  state: (machine) => ({ folders: [settingsFolder(machine)], settings: [] }),
  newestKnown: { "qwen-code": "0.24.4" },
  readCall,
  askingModes: ["default", "plan"],
  blindSpots: [{ categories: READ_CATEGORIES, mend: "no setting has been tried that makes it ask" }],
  callsOnly: { meta: ({ toolName }) => (toolName ? { toolName } : undefined) },
};

import { type Dialect, READ_CATEGORIES } from "../dialect.ts";
import { readCall } from "./tools.ts";

export const qwen: Dialect = {
  id: "qwen",
  name: "Qwen Code",
  recognises: /^qwen-code$/,
  newestKnown: { "qwen-code": "0.24.4" },
  readCall,
  askingModes: ["default", "plan"],
  blindSpots: [{ categories: READ_CATEGORIES, mend: "no setting has been tried that makes it ask" }],
  callsOnly: { meta: ({ toolName }) => (toolName ? { toolName } : undefined) },
};

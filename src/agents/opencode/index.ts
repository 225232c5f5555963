import { asArray, asObject } from "../../base/json.ts";
import { readGenericCall } from "../../calls/generic.ts";
import type { Call, ToolCall } from "../../model/call.ts";
import { type Dialect, READ_CATEGORIES } from "../dialect.ts";

/** Its requests say less than its updates: a command loses its directory, and a path outside the workspace its kind. */
function readCall(toolCall: ToolCall, earlier: ToolCall): Call {
  const { parentDir, ...input } = asObject(toolCall.rawInput);
  const { command, cwd, workdir } = asObject(earlier.rawInput);
  return readGenericCall({
    ...toolCall,
    kind: toolCall.kind === "other" ? (earlier.kind ?? "other") : toolCall.kind,
    name: toolCall.name ?? (earlier.kind === "search" ? earlier.title : undefined),
    rawInput: earlier.kind === "execute" ? { command, cwd: workdir ?? cwd, ...input } : input,
    locations: asArray(toolCall.locations).filter((location) => asObject(location).path !== parentDir),
  });
}

export const opencode: Dialect = {
  id: "opencode",
  name: "OpenCode",
  recognises: /^opencode$/i,
  readCall,
  askingModes: "all",
  // Every call is reported as in progress before the request for it.
  showsRun: ({ status, content }, _toolCall, wasInProgress) =>
    status === "completed" ||
    (status === "in_progress" ? asArray(content).length > 0 : status === "failed" && wasInProgress),
  blindSpots: [
    {
      categories: ["bash", "edit", "web_fetch", ...READ_CATEGORIES],
      mend: 'put {"permission": "ask"} in opencode.json',
    },
  ],
};

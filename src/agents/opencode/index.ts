import { asArray, asString, type JsonObject } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import { textsIn } from "../../calls/content.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Agent } from "../agent.ts";
import { READ_CATEGORIES } from "../dialect.ts";
import { within } from "../settings-file.ts";
import { hook } from "./hook.ts";
import { launcher, settingsFolder, state } from "./launch.ts";
import { readCall } from "./tools.ts";

/** How a failure begins when the arguments were invalid, or a rule, a plugin of ours or the person stopped the call. */
const NEVER_RAN =
  /^(?:The user (?:rejected permission|has specified a rule)|The \S+ tool was called with invalid|\[ACP\]|acp-fx)/;

/** Every call is reported as in progress before the request for it. A command that fails is still `completed`. */
function showsRun({ status, content }: JsonObject, { kind }: ToolCall, wasInProgress: boolean): boolean {
  if (status !== "failed") return status === "completed" || (status === "in_progress" && asArray(content).length > 0);
  return wasInProgress && (kind === "fetch" || kind === "other") && !NEVER_RAN.test(textsIn(content)[0] ?? "");
}

export const opencode: Agent = {
  id: "opencode",
  name: "OpenCode",
  recognises: /^opencode$/i,
  commands: ["opencode"],
  settingsFolder,
  files: {
    settings: [
      ...words("opencode.json opencode.jsonc .config/opencode /etc/opencode"),
      ...within(".opencode", "opencode.json opencode.jsonc package.json"),
      ...within(".opencode", "plugin agent mode tool command skill").flatMap((folder) => [folder, `${folder}s`]),
    ],
    generated: [".opencode/node_modules"],
    scratch: within("~/.local/share/opencode", "plans tool-output"),
  },
  hook,
  launcher,
  state,
  installer: () => import("./install.ts"),
  readers: () => import("./readers.ts"),
  trial: () => import("./trial.ts"),
  newestKnown: { OpenCode: "1.19.5" },
  readCall,
  askingModes: "all",
  showsRun,
  readResult: ({ toolCallId, status }, shown) =>
    status === "failed" && shown.startsWith("The user has specified a rule")
      ? { deniedCall: asString(toolCallId) }
      : undefined,
  blindSpots: [
    {
      categories: ["bash", "edit", "web_fetch", ...READ_CATEGORIES],
      mend: "start it behind the proxy, or run `acp-fx install opencode`",
    },
  ],
  callsOnly: { text: (text) => NEVER_RAN.exec(text)?.[0] },
};

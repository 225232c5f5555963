import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { Call } from "../model/call.ts";
import { quoteWord, scriptWithArguments } from "./commands.ts";
import { callFromArguments } from "./written.ts";

/** What the editor would do for an `fs/*` or `terminal/create` request. These need no permission request first. */
export function readEditorRequest(method: string, params: JsonObject): Call | undefined {
  if (method === "fs/read_text_file") return callFromArguments("read", { path: params.path });
  if (method === "fs/write_text_file") return callFromArguments("edit", { path: params.path });
  if (method !== "terminal/create") return undefined;
  const script = scriptWithArguments(params.command, params.args) ?? asString(params.command);
  const variables = asArray(params.env)
    .map(asObject)
    .filter(({ name }) => /^[A-Za-z_]\w*$/.test(asString(name) ?? ""))
    .map(({ name, value }) => `${name}=${quoteWord(asString(value) ?? "")}; `);
  return callFromArguments("bash", { command: script && variables.join("") + script, cwd: params.cwd });
}

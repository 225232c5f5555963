import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { Call } from "../model/call.ts";
import { quoteWord, scriptWithArguments } from "./commands.ts";
import { readMcpCall } from "./tools.ts";
import { callFromArguments } from "./written.ts";

function readMcpMessage(
  { serverId, method, params }: JsonObject,
  servers: ReadonlyMap<string, string>,
): Call | undefined {
  if (method !== "tools/call") return undefined;
  const { name, arguments: given } = asObject(params);
  const id = asString(serverId) ?? "";
  return readMcpCall({ rawInput: given ?? {} }, servers.get(id) ?? id, asString(name) ?? "");
}

/** What the editor would do for a request that needs no permission first. `servers` names its MCP servers by id. */
export function readEditorRequest(
  method: string,
  params: JsonObject,
  servers: ReadonlyMap<string, string> = new Map(),
): Call | undefined {
  if (method === "mcp/message") return readMcpMessage(params, servers);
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

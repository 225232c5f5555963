import { asArray, asObject, lookUp } from "../../base/json.ts";
import { pathOperation } from "../../calls/files.ts";
import { buildCall, operationsFor } from "../../calls/generic.ts";
import { readGlob, readGrep } from "../../calls/searches.ts";
import {
  argumentsOf,
  bookkeeping,
  type Reader,
  readAs,
  readByName,
  readModeSwitch,
  readOtherTool,
  readPlan,
  readQuestion,
  readSkill,
  withOperations,
} from "../../calls/tools.ts";
import type { Call, ToolCall } from "../../model/call.ts";
import { readPatch } from "./patch.ts";

const readEdit: Reader = (toolCall) => readPatch(toolCall) ?? readAs("edit")(toolCall);

const readLanguageQuery: Reader = (toolCall) => {
  const { filePath } = argumentsOf(toolCall);
  return withOperations(readByName(toolCall), ...(filePath ? [pathOperation("read", filePath)] : []));
};

const TOOLS: Record<string, Reader> = {
  bash: readAs("bash"),
  read: readAs("read"),
  edit: readEdit,
  write: readEdit,
  apply_patch: readEdit,
  webfetch: readAs("web_fetch"),
  grep: readGrep(({ include }) => [include]),
  glob: readGlob,
  list: readAs("list"),
  lsp: readLanguageQuery,
  websearch: readAs("web_search"),
  skill: readSkill("name"),
  question: readQuestion,
  doom_loop: readQuestion,
  plan_enter: readModeSwitch,
  plan_exit: readPlan,
  external_directory: (toolCall) => readOtherTool({ ...toolCall, name: undefined, title: "" }),
  list_mcp_resources: readByName,
  list_mcp_resource_templates: readByName,
  read_mcp_resource: readByName,
  ...bookkeeping("todowrite todoread task invalid"),
};

const TOOL_OF_KIND: Record<string, string> = {
  execute: "bash",
  read: "read",
  edit: "edit",
  fetch: "webfetch",
  think: "task",
};

/** An update is titled with its tool's name. A request's title may be an argument, unless it has none. */
function toolNameOf(toolCall: ToolCall, earlier: ToolCall): string | undefined {
  const { name, kind = "other", title } = toolCall;
  if (name !== undefined) return name;
  if (earlier.title !== undefined && /^(other|search)$/.test(earlier.kind ?? "")) return earlier.title;
  const isOwnTitle = toolCall.rawInput === undefined || (title === "doom_loop" && "tool" in argumentsOf(toolCall));
  return lookUp(TOOL_OF_KIND, kind === "other" ? earlier.kind : kind) ?? (isOwnTitle ? title : undefined);
}

/** An MCP tool is `<server>_<tool>`, and nothing tells it from a custom tool with such a name. */
function readMcp(toolCall: ToolCall, name: string): Call {
  return buildCall({ ...toolCall, kind: "other" }, operationsFor(`mcp_${name}`.replaceAll("__", "_"), toolCall));
}

/** Its requests say less than its updates: a command loses its directory, and a path outside the workspace its kind. */
export function readCall(request: ToolCall, earlier: ToolCall): Call {
  const { parentDir, ...input } = argumentsOf(request);
  const { command, cwd, workdir } = argumentsOf(earlier);
  const name = toolNameOf(request, earlier);
  const isCommand = earlier.kind === "execute";
  const toolCall = {
    ...request,
    name,
    kind: request.kind === "other" ? (earlier.kind ?? "other") : request.kind,
    rawInput: isCommand ? { command, ...input, cwd: input.workdir ?? workdir ?? input.cwd ?? cwd } : input,
    locations: asArray(request.locations).filter((location) => asObject(location).path !== parentDir),
  };
  const read = lookUp(TOOLS, name);
  if (!read && name !== undefined && /^[\w-]+_[\w-]+$/.test(name)) return readMcp(toolCall, name);
  const call =
    name === undefined
      ? { ...readOtherTool({ ...toolCall, title: "" }), title: request.title ?? "" }
      : (read ?? readOtherTool)(toolCall);
  // The request can overtake the update that holds `workdir`.
  return isCommand && command === undefined ? { ...call, isCwdUnsure: true } : call;
}

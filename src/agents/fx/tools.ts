import { posix } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { asArray, asString, isObject, lookUp } from "../../base/json.ts";
import { pathOperation } from "../../calls/files.ts";
import { buildCall, skillOperation } from "../../calls/generic.ts";
import { readGlob, readGrep } from "../../calls/searches.ts";
import { readTerminalCall } from "../../calls/terminal.ts";
import {
  argumentsOf,
  bookkeeping,
  type Reader,
  readAs,
  readByName,
  readOtherTool,
  readQuestion,
  withOperations,
} from "../../calls/tools.ts";
import { type Call, categoryOf, type ToolCall } from "../../model/call.ts";
import { categoryNamed, kindOf } from "../../model/categories.ts";

const SANDBOX_TITLE = /^(?:retry with )?broader file access:/;

const readSemanticSearch: Reader = (toolCall) =>
  withOperations(readByName(toolCall), pathOperation("grep", argumentsOf(toolCall).path ?? "."));

const readVision: Reader = (toolCall) =>
  withOperations(
    readByName(toolCall),
    ...asArray(argumentsOf(toolCall).paths).map((path) => pathOperation("read", path)),
  );

/** The model wraps the arguments in `request`, and a transcript may keep that. */
const readShell: Reader = (toolCall) => {
  const { request, ...rest } = argumentsOf(toolCall);
  const rawInput = isObject(request) && Object.keys(rest).length === 0 ? request : toolCall.rawInput;
  const call = readTerminalCall({ ...toolCall, kind: "execute", rawInput }, false);
  const onlyWaitsOrStops = call.operations.every((operation) => categoryOf(operation) === "shell");
  return onlyWaitsOrStops ? { ...call, kind: "other", isBookkeeping: true } : call;
};

/** A location is the skill's folder, as a path or as `skill:ID:ROOT/FOLDER` with escapes. */
function skillAt(location: string): string {
  const path = location.startsWith("skill:") ? decodePercents(location) : location;
  return posix.basename(posix.normalize(path).replace(/\/SKILL\.md$/, ""));
}

const readSkill: Reader = (toolCall) => {
  const [name, location] = ["name", "location"].map((key) => asString(argumentsOf(toolCall)[key])?.trim());
  const names = [...new Set([name?.replace(/^\//, ""), location && skillAt(location)])].filter(Boolean);
  return buildCall(toolCall, (names.length > 0 ? names : [undefined]).map(skillOperation));
};

/** fx's rules know one skill of a source as `source#skill`. */
const readSkillInstall: Reader = (toolCall) => {
  const [source, skill] = ["source", "skill"].map((key) => asString(argumentsOf(toolCall)[key]));
  return withOperations(readAs("skill")(toolCall), ...(source && skill ? [skillOperation(`${source}#${skill}`)] : []));
};

/** The tools that their category's name and kind do not explain. */
const TOOLS: Record<string, Reader> = {
  grep_files: readGrep(({ include }) => [include]),
  glob_files: readGlob,
  web_fetch: (toolCall) => readAs("web_fetch")({ ...toolCall, kind: "fetch" }),
  web_search: readAs("web_search"),
  semantic_search: readSemanticSearch,
  skill: readSkill,
  install_skill: readSkillInstall,
  mcp_features: readByName,
  vision: readVision,
  ask_user_question: readQuestion,
  ...bookkeeping("subagent capability_search skill_search mcp_search_tools mcp_select_tool read_tool_result"),
};

/** A title starts with the tool's name, which the model's arguments only follow. */
const toolOf = ({ title = "" }: ToolCall): string => title.split(" ", 1)[0] ?? "";

/** fx's calls are recognised by shape too, because a log may lack the handshake that names the agent. */
export function readFxShape(toolCall: ToolCall): Call | undefined {
  const { title = "", kind = "other" } = toolCall;
  const input = argumentsOf(toolCall);
  const tool = toolOf(toolCall);
  const widens = SANDBOX_TITLE.test(title);

  if (widens || (kind === "execute" && asString(input.action) !== undefined)) return readTerminalCall(toolCall, widens);
  const saysMove = /^(move|moving|mv|renam)/i.test(toolCall.name ?? tool);
  const copies = kind === "move" && !saysMove && "source" in input && "destination" in input;
  const category = copies ? "copy_file" : categoryNamed(tool);
  const isFxTool =
    category !== undefined &&
    (copies || tool.includes("_")) &&
    kindOf(category) === (toolCall.kind ?? kindOf(category));
  return isFxTool ? readAs(category)(toolCall) : undefined;
}

export function readCall(toolCall: ToolCall): Call {
  const tool = toolCall.name ?? toolOf(toolCall);
  if (/^shell(\.run)?$/.test(tool)) return readShell({ ...toolCall, name: "shell" });
  const read = toolCall.kind === "execute" ? undefined : lookUp(TOOLS, tool);
  if (read) return read({ ...toolCall, name: tool });
  const name = toolCall.name ?? (toolCall.kind === "other" ? tool : undefined);
  return readFxShape(toolCall) ?? readOtherTool({ ...toolCall, name });
}

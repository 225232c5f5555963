// The gateway's rules know Claude Code's tool names. Under any other name, a command would slip past them.
import { asString, type JsonObject, lookUp } from "../../base/json.ts";
import type { Call, Operation } from "../../model/call.ts";
import { absolute, type Place } from "../../model/place.ts";

export interface ToolUse {
  tool_name: string;
  tool_input: JsonObject;
}

const READERS: Record<string, string> = { read: "Read", open_file: "Read", file_info: "Read" };
const SEARCHERS: Record<string, string> = { glob: "Glob", list: "Glob", grep: "Grep" };

function fileTool(operation: Extract<Operation, { type: "path" }>, { input }: Call, place: Place): ToolUse {
  const { category, effect, tool } = operation;
  const path = place.flavour === "windows" ? operation.path.trim() : absolute(operation.path.trim(), place);
  const searcher = lookUp(SEARCHERS, category);
  if (searcher) return { tool_name: searcher, tool_input: { pattern: input.pattern ?? "*", path } };
  if (lookUp(READERS, category) || effect === "read") return { tool_name: "Read", tool_input: { file_path: path } };
  if (tool === "edit_file") {
    return {
      tool_name: "Edit",
      tool_input: {
        file_path: path,
        old_string: input.old_string ?? input.oldString,
        new_string: input.new_string ?? input.newString,
      },
    };
  }
  // The gateway has no name for deleting or moving, and rules on writing that path are the nearest it has.
  return { tool_name: "Write", tool_input: { file_path: path, content: asString(input.content) } };
}

function toolName(category: string, call: Call): string {
  if (call.tool?.startsWith("mcp__")) return call.tool;
  if (category.startsWith("mcp_")) return category.replace(/^mcp_([^_]+)_/, "mcp__$1__");
  return category === "bash" ? "terminal" : category === "web_search" ? "WebSearch" : category;
}

function toolUse(operation: Operation, call: Call, place: Place): ToolUse[] {
  switch (operation.type) {
    case "command":
      return [{ tool_name: "Bash", tool_input: { command: operation.script } }];
    case "path":
      return [fileTool(operation, call, place)];
    case "url":
      return [{ tool_name: "WebFetch", tool_input: { url: operation.url } }];
    case "escalation":
      return [];
    default:
      return operation.category === "sandbox"
        ? []
        : [{ tool_name: toolName(operation.category, call), tool_input: call.input }];
  }
}

/** One for each different thing that the call does. */
export function toolUsesOf(call: Call, place: Place): ToolUse[] {
  const uses = call.operations.flatMap((operation) => toolUse(operation, call, place));
  return [...new Map(uses.map((use) => [JSON.stringify(use), use])).values()];
}

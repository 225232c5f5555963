// Reads a tool call through the protocol's own fields. Every dialect falls back on this.
import { asObject, asString, canonicalJson, lookUp } from "../base/json.ts";
import type { Call, Operation, ToolCall } from "../model/call.ts";
import { CATEGORY_OF_KIND, categoryNamed, effectOf } from "../model/categories.ts";
import { scriptWithArguments } from "./commands.ts";
import { fileOperations, namedPaths } from "./files.ts";

const TOOL_NAME = /^[A-Za-z][\w.:-]*$/;

export function buildCall(toolCall: ToolCall, operations: Operation[]): Call {
  const input = asObject(toolCall.rawInput);
  const runs = operations.some((operation) => operation.type === "command");
  const cwd = input.cwd ?? input.workdir ?? undefined;
  const badCwd: Operation[] =
    runs && cwd !== undefined && typeof cwd !== "string"
      ? [{ type: "unknown", category: "bash", why: "its cwd is not a path" }]
      : [];
  return {
    kind: runs ? "execute" : (toolCall.kind ?? "other"),
    title: toolCall.title ?? "",
    tool: toolCall.name,
    cwd: runs ? asString(cwd) : undefined,
    input,
    operations: [...operations, ...badCwd],
  };
}

function commandOf(toolCall: ToolCall): string | undefined {
  const input = asObject(toolCall.rawInput);
  return scriptWithArguments(input.command ?? input.cmd, input.args);
}

function carriesCommand(toolCall: ToolCall): boolean {
  const input = asObject(toolCall.rawInput);
  return (input.command ?? input.cmd ?? null) !== null;
}

function commandOperations(toolCall: ToolCall): Operation[] {
  const script = commandOf(toolCall);
  if (script?.trim()) return [{ type: "command", script }];
  const seen = asString(asObject(toolCall.rawInput).command) || asString(toolCall.rawInput) || toolCall.title;
  const why = "the request does not carry a whole command, and a title may be cut short";
  return [seen ? { type: "command", script: seen, doubt: why } : { type: "unknown", category: "bash", why }];
}

export function urlsIn(text: string): string[] {
  return Array.from(text.matchAll(/\b[a-z][a-z0-9+.-]{0,20}:\/\/[^\s"]+/gi), ([url]) =>
    url.replace(/[.,;:!?)'>]{1,8}$/, ""),
  );
}

function urlOperations(toolCall: ToolCall): Operation[] {
  const input = asObject(toolCall.rawInput);
  const given = [input.url ?? [], input.urls ?? []].flat();
  if (given.length > 0) return given.map((url) => ({ type: "url", url: asString(url) ?? canonicalJson(url) }));
  const doubt = "the request carries no URL, and a title may be cut short";
  const seen = urlsIn(toolCall.title ?? "").map((url): Operation => ({ type: "url", url, doubt }));
  return seen.length > 0 ? seen : [{ type: "unknown", category: "web_fetch", why: doubt }];
}

export function carriedCommand(toolCall: ToolCall): Operation[] {
  const script = commandOf(toolCall);
  return script ? [{ type: "command", script }] : [];
}

export const skillOperation = (subject: string | undefined): Operation =>
  subject
    ? { type: "named", category: "skill", subject }
    : { type: "unknown", category: "skill", why: "the request names no skill" };

export function operationsFor(category: string, toolCall: ToolCall): Operation[] {
  if (category === "bash") return commandOperations(toolCall);
  if (category === "web_fetch") return urlOperations(toolCall);
  if (effectOf(category)) return fileOperations(category, toolCall);
  if (category === "skill") return [skillOperation(asString(asObject(toolCall.rawInput).source))];
  return [{ type: "named", category, subject: canonicalJson(toolCall.rawInput ?? {}) }, ...carriedCommand(toolCall)];
}

/** `mcp__server__tool` and `mcp_server_tool` are one tool. */
function mcpCategory(name: string | undefined): string | undefined {
  return name?.startsWith("mcp_") && TOOL_NAME.test(name) ? name.replaceAll("__", "_") : undefined;
}

function categoryFor(toolCall: ToolCall): string | undefined {
  const { name, title = "", kind = "other" } = toolCall;
  const mcp = mcpCategory(name ?? (kind === "other" ? title : undefined));
  if (mcp) return mcp;
  if (carriesCommand(toolCall)) return "bash";
  const known = categoryNamed(name ?? "") ?? lookUp(CATEGORY_OF_KIND, kind);
  if (known) return known;
  if (kind === "switch_mode" || kind === "think") return kind;
  if (name !== undefined) return TOOL_NAME.test(name) ? name : undefined;
  // A one-word title names a tool, unless the call touches files in a way that nothing here explains.
  return TOOL_NAME.test(title) && !categoryNamed(title) && namedPaths(toolCall).length === 0 ? title : undefined;
}

export function readGenericCall(toolCall: ToolCall): Call {
  const category = categoryFor(toolCall);
  if (category) return buildCall(toolCall, operationsFor(category, toolCall));
  const why = "the request does not say what the tool does";
  const seen: Operation[] = namedPaths(toolCall).length > 0 ? fileOperations("rename_file", toolCall) : [];
  return buildCall(toolCall, [{ type: "unknown", category: "other", why }, ...seen]);
}

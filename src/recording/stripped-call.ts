// A tool call without the files' contents and the output. Whatever is read into its operations stays, such as an MCP
// call's arguments. The rest leaves a mark, so that a replay can tell where a rule might have matched it.

import { textContent } from "../acp/messages.ts";
import type { Hook } from "../agents/agent.ts";
import type { Dialect } from "../agents/dialect.ts";
import { AGENTS, readCall } from "../agents/registry.ts";
import { InputError } from "../base/errors.ts";
import { asArray, asObject, asString, isObject, type JsonObject, MAX_JSON_DEPTH } from "../base/json.ts";
import { words } from "../base/text.ts";
import { holdsPatch, patchOutline } from "../calls/patch-text.ts";
import type { Call, ToolCall } from "../model/call.ts";
import { DROPPED } from "../secrets/names.ts";

const CONTENT_KEY =
  /^(content|contents|file_text|(old|new)_?(string|text|source|str)|(unified_)?diff|patch(Text)?|edits|prompt|message|plan|description|reason)$/i;
const PATCH_KEY = /^(command|patchText|toolArgs)$/;
const GIT_HEADER = /^\s*diff --git .*?\n(?=@@)/s;
const HOOK_FIELDS = words(`hook_event_name session_id cwd tool_name tool_input tool_use_id mcp_context mcp_server
  hook input output directory rootSessionID sessionId parentAgentId toolName toolArgs`);
const AGENT_RULES = AGENTS.flatMap(({ callsOnly }) => callsOnly ?? []);
/** Where two would do, the last is the one that stays. */
const STRIPPED_FIELDS = ["content", "_meta", "title", "rawInput"] as const;

/** Whether a text was empty can decide a verdict, so that much of it stays. */
function withoutContents(value: unknown, depth = 0): unknown {
  if (depth > MAX_JSON_DEPTH) return DROPPED;
  if (Array.isArray(value)) return value.map((item) => withoutContents(item, depth + 1));
  if (depth === 0 && typeof value === "string" && holdsPatch(value)) return patchOutline(value, DROPPED);
  if (!isObject(value)) return value;
  function strip(key: string, item: unknown): unknown {
    // A patch's text is all that names its files.
    if (typeof item === "string" && PATCH_KEY.test(key) && holdsPatch(item)) return patchOutline(item, DROPPED);
    // A diff's header is all that tells a move or a deletion from an edit.
    if (typeof item === "string" && key === "diff" && GIT_HEADER.test(item))
      return GIT_HEADER.exec(item)?.[0] + DROPPED;
    return CONTENT_KEY.test(key) && item ? DROPPED : withoutContents(item, depth + 1);
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, strip(key, item)]));
}

const strippedMeta = (meta: unknown): JsonObject | undefined =>
  AGENT_RULES.map((rules) => rules.meta?.(asObject(meta))).find(Boolean);

/** A diff's paths, and any text that says something about the call, such as its directory. */
function strippedContent(item: unknown): unknown[] {
  const { type, content, path, oldText, newText, changes, _meta } = asObject(item);
  if (type === "diff") return [withoutContents({ type, path, oldText, newText, changes, _meta: strippedMeta(_meta) })];
  const text = asString(asObject(content).text) ?? "";
  return AGENT_RULES.flatMap((rules) => rules.text?.(text) ?? []).map(textContent);
}

export function strippedTitle(title: string, kind: unknown): string {
  return kind === "edit" ? AGENT_RULES.reduce((text, rules) => rules.editTitle?.(text, DROPPED) ?? text, title) : title;
}

function withoutProse(toolCall: JsonObject, kindOfCall: unknown): JsonObject {
  const { sessionUpdate, toolCallId, title, name, kind, status, locations, content, rawInput, _meta } = toolCall;
  return {
    ...{ sessionUpdate, toolCallId, name, kind, status, locations },
    title: typeof title === "string" ? strippedTitle(title, kindOfCall) : undefined,
    content: content ? asArray(content).flatMap(strippedContent) : undefined,
    rawInput: withoutContents(rawInput),
    _meta: strippedMeta(_meta),
    ...AGENT_RULES.map((rules) => rules.fields?.(toolCall)).find(Boolean),
  };
}

/** All that a call is judged by, but for its title and the arguments that only an exact rule sees. */
const essenceOf = (call: Call | undefined): string => JSON.stringify({ ...call, title: undefined, input: undefined });

/** What is known of a call once a report has been merged into it. */
export interface CallSoFar {
  dialect: Dialect;
  fields: ToolCall;
  earlier: ToolCall;
}

/** With no `soFar`, the call has been judged already, and nothing more of it is needed. */
export function strippedToolCall(report: JsonObject, soFar?: CallSoFar): JsonObject {
  const stripped = withoutProse(report, soFar?.fields.kind ?? report.kind);
  if (!soFar) return stripped;
  const read = (fields: ToolCall): string => essenceOf(readCall(soFar.dialect, fields, soFar.earlier));
  let { fields } = soFar;
  const whole = read(fields);
  for (const key of STRIPPED_FIELDS.filter((one) => report[one] !== undefined && fields[one] !== undefined)) {
    const without = { ...fields, [key]: stripped[key] };
    if (read(without) === whole) fields = without;
    else stripped[key] = report[key];
  }
  return stripped;
}

export function strippedPayload(payload: JsonObject, hook: Hook | undefined): unknown {
  function read(given: unknown): string {
    try {
      return essenceOf(hook?.read(asObject(given))?.call);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return error.message;
    }
  }
  const picked = Object.fromEntries(Object.entries(payload).filter(([key]) => HOOK_FIELDS.includes(key)));
  const whole = read(payload);
  return [withoutContents(picked), picked].find((kept) => read(kept) === whole) ?? payload;
}

// A call's output may be in its content, in `_meta` or only in `rawOutput`, whose shape is up to the agent.

import { textContent } from "../acp/messages.ts";
import { AGENTS } from "../agents/registry.ts";
import { asArray, asNumber, asObject, asString, cutToDepth, isObject, type JsonObject } from "../base/json.ts";
import { shownText } from "../governor/output-text.ts";
import type { CallResult } from "../model/event.ts";

const OPENING_FENCE = /^(`{3,})\w*\n/;

/** Agents wrap output in a Markdown fence for the editor's sake. */
function withoutFence(text: string): string {
  const [opening = "", fence] = OPENING_FENCE.exec(text) ?? [];
  const rest = text.slice(opening.length).trimEnd();
  return fence && rest.endsWith(fence) ? rest.slice(0, -fence.length) : text;
}

/** The text of a result in one of the usual shapes: a string, a command's streams, or MCP's blocks. */
function plainText(raw: unknown): string | undefined {
  if (typeof raw === "string") return raw;
  const { output, stdout, stderr, content, error } = asObject(raw);
  const blocks = asArray(content ?? raw).map((block) => asObject(block).text);
  const texts = [output, stdout, stderr, error, ...blocks].filter((text) => typeof text === "string");
  return texts.length > 0 ? texts.filter(Boolean).join("\n") : undefined;
}

/** Any other shape, as a line for each value. Unlike in JSON, line breaks stay as they are. */
export function valueLines(value: unknown, label = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => valueLines(item, label));
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => valueLines(item, `${key}: `));
  return value === null || value === undefined ? [] : [`${label}${value}`];
}

/** An MCP tool can give data beside its text. */
function structuredLines(raw: unknown): string[] {
  const { structuredContent } = asObject(asObject(raw).result ?? raw);
  return structuredContent ? valueLines(cutToDepth(structuredContent)) : [];
}

function usualResult({ sessionUpdate, toolCallId, rawOutput, _meta }: JsonObject, shown: string): CallResult {
  const { terminal_output, terminal_exit } = asObject(_meta);
  const { exit_code, exitCode: camelCased, metadata, code, message } = asObject(rawOutput);
  if (code === "denied") return { output: asString(message) ?? shown, deniedCall: asString(toolCallId) };
  const exitCode = asNumber(asObject(terminal_exit).exit_code ?? exit_code ?? camelCased ?? asObject(metadata).exit);
  const streamed = asString(asObject(terminal_output).data);
  if (streamed !== undefined) return { output: streamed, isPiece: true, exitCode };
  if (sessionUpdate === "tool_call_content_chunk") return { output: shown, isPiece: true };

  const plain = plainText(rawOutput);
  if (shown === "" && plain !== undefined) return { output: plain, exitCode };
  return { output: shown, rawOutput: plain ?? valueLines(cutToDepth(rawOutput)).join("\n"), exitCode };
}

/** A log may lack the handshake that names its agent, so every agent's forms are tried. */
export function resultOf(update: JsonObject): CallResult {
  const shown = withoutFence(shownText(update));
  const own = AGENTS.map((dialect) => dialect.readResult?.(update, shown)).find(Boolean);
  const result = own?.output === undefined ? { ...usualResult(update, shown), ...own } : { ...own, output: own.output };
  const structured = structuredLines(update.rawOutput);
  return structured.length > 0
    ? { ...result, rawOutput: [result.rawOutput || [], structured].flat().join("\n") }
    : result;
}

/** A transcript holds what the agent told its model, in the same wrapping. */
export const resultOfText = (text: string): CallResult => resultOf({ content: [textContent(text)] });

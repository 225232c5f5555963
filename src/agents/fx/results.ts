// fx 0.0.5 announces a call with no arguments, so what it ran unasked can be told only from the result.
import type { JsonObject } from "../../base/json.ts";
import { textsIn } from "../../calls/content.ts";
import type { ToolCall } from "../../model/call.ts";

const NO_CHANGE = /^No changes to /;
const NEVER_STARTED = /^(Dynamic MCP tool not selected|\{"error":\{"type":"tool_permission_denied")/;

/** How the result of a file tool begins, by the call's kind. */
const NAMES_FILE: [kind: string, result: RegExp][] = [
  ["read", /^<path>(.+?)<\/path>/],
  ["edit", /^(?:wrote|edited) (.+) \(\d+ bytes\)/],
  ["delete", /^deleted (.+)$/],
];

const resultOf = ({ content }: JsonObject): string => textsIn(content)[0] ?? "";

/** It asks about no write that would change nothing. */
export function showsRun(update: JsonObject, { kind = "other" }: ToolCall, wasInProgress: boolean): boolean {
  // It marks a tool as in progress before it has looked for it.
  if (kind === "other" && update.status !== "completed")
    return wasInProgress && update.status === "failed" && !NEVER_STARTED.test(resultOf(update));
  if (update.status === "completed") return kind !== "edit" || !NO_CHANGE.test(resultOf(update));
  return update.status === "in_progress" && !NAMES_FILE.some(([fileKind]) => fileKind === kind);
}

export function argumentsInResult(update: JsonObject, { kind }: ToolCall): JsonObject | undefined {
  const path = NAMES_FILE.find(([fileKind]) => fileKind === kind)?.[1].exec(resultOf(update))?.[1];
  return path === undefined ? undefined : { path };
}

/** The start of a result, as far as it says what the call did. */
export const headOfResult = (text: string): string | undefined =>
  [NO_CHANGE, ...NAMES_FILE.map(([, result]) => result)].map((result) => result.exec(text)?.[0]).find(Boolean);

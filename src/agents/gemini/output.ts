import { asString, type JsonObject } from "../../base/json.ts";
import type { CallResult } from "../../model/event.ts";
import { DIRECTORY_NOTE } from "./titles.ts";

/** What it puts around a command's output for its model. */
const OPENING = /^<untrusted_context>\nOutput: (?:\(empty\)(?=\n))?/;
const CLOSING = /(?:\nProcess Group PGID: \d+)?\n<\/untrusted_context>$/;

const OWN_DENIAL = /^(Tool execution (blocked|denied|for .* denied)|Path not in workspace)/;

export function readResult({ sessionUpdate, toolCallId, status }: JsonObject, shown: string): CallResult | undefined {
  if (status === "failed" && OWN_DENIAL.test(shown)) return { output: shown, deniedCall: asString(toolCallId) };
  // A command is announced as in progress, with a note where its output will be.
  if (sessionUpdate === "tool_call" && DIRECTORY_NOTE.test(shown)) return { output: "" };
  return OPENING.test(shown) ? { output: shown.replace(OPENING, "").replace(CLOSING, "") } : undefined;
}

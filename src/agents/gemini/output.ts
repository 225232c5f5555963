import type { JsonObject } from "../../base/json.ts";
import type { CallResult } from "../../model/event.ts";
import { DIRECTORY_NOTE } from "./titles.ts";

/** What it puts around a command's output for its model. */
const OPENING = /^<untrusted_context>\nOutput: (?:\(empty\)(?=\n))?/;
const CLOSING = /(?:\nProcess Group PGID: \d+)?\n<\/untrusted_context>$/;

export function readResult({ sessionUpdate }: JsonObject, shown: string): CallResult | undefined {
  // A command is announced as in progress, with a note where its output will be.
  if (sessionUpdate === "tool_call" && DIRECTORY_NOTE.test(shown)) return { output: "" };
  return OPENING.test(shown) ? { output: shown.replace(OPENING, "").replace(CLOSING, "") } : undefined;
}

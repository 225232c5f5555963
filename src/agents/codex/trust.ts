// Codex skips a hook, in silence, unless its settings hold that hook's hash.
import type * as Crypto from "node:crypto";
import { lazyPackage } from "../../base/lazy.ts";

const crypto = lazyPackage<typeof Crypto>("node:crypto");

export const trustKey = (source: string, group: number, index = 0): string =>
  `${source}:pre_tool_use:${group}:${index}`;

/** The keys are in the order in which Codex hashes them. */
export function trustHash(command: string, timeout: number): string {
  const identity = { event_name: "pre_tool_use", hooks: [{ async: false, command, timeout, type: "command" }] };
  return `sha256:${crypto().createHash("sha256").update(JSON.stringify(identity)).digest("hex")}`;
}

import { sha256 } from "@noble/hashes/sha2.js";
import { readTextFile } from "../base/text-file.ts";
import { POLICY_LIMITS, parsePolicyFile } from "./parse.ts";
import type { Policy } from "./rules.ts";

export interface LoadedPolicy extends Policy {
  /** The start of the SHA-256 of the files' text, in order. */
  hash: string;
}

/** Each file is read once, so it may be a pipe, and a later change to it has no effect. */
export function loadPolicyFiles(files: readonly string[]): LoadedPolicy {
  const texts = files.map((file) => readTextFile(file, POLICY_LIMITS.fileMiB).text);
  const layers = files.map((file, index) => parsePolicyFile(texts[index] as string, file));
  // Loading `node:crypto` would take a tenth of a hook's time.
  const digest = sha256(Buffer.from(texts.join("\0")));
  return { layers, hash: Buffer.from(digest).toString("hex", 0, 6) };
}

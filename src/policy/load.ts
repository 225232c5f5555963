import type * as Crypto from "node:crypto";
import { lazyPackage } from "../base/lazy.ts";
import { readTextFile } from "../base/text-file.ts";
import { POLICY_LIMITS, parsePolicyFile } from "./parse.ts";
import type { Policy } from "./rules.ts";

const crypto = lazyPackage<typeof Crypto>("node:crypto");

export interface LoadedPolicy extends Policy {
  /** The start of the SHA-256 of the files' text, in order. */
  hash: string;
}

/** Each file is read once, so it may be a pipe, and a later change to it has no effect. */
export function loadPolicyFiles(files: readonly string[]): LoadedPolicy {
  const hash = crypto().createHash("sha256");
  const layers = files.map((file, index) => {
    const { text } = readTextFile(file, POLICY_LIMITS.fileMiB);
    hash.update(index === 0 ? text : `\0${text}`);
    return parsePolicyFile(text, file);
  });
  return { layers, hash: hash.digest("hex").slice(0, 12) };
}

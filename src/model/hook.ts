import type { ByteString } from "../base/bytes.ts";
import type { OVERSIGHT, Stored } from "./stored.ts";

/**
 * What a hook tells its agent. `pass` is no opinion, so the agent goes on as it would have; `allow` also skips its
 * prompt.
 */
export type HookReply = { stance: "pass" } | { stance: "allow" | "ask" | "block"; reason: string };

/** A hook's call to the proxy. `id` counts them, and `raw` is the payload as the agent gave it. */
export interface HookReport {
  id: number;
  agent: string;
  raw: ByteString;
}

/** How a hook's call to the proxy ended. `gone` means that the hook stopped waiting. */
export const HOOK_OUTCOMES = ["pass", "block", "gone"] as const;
export type HookOutcome = (typeof HOOK_OUTCOMES)[number];

export type Oversight = Stored<typeof OVERSIGHT>;

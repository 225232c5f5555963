// Every agent's readers. Only the commands that read transcripts or other agents' rules import this.
import { AGENTS } from "./registry.ts";

const loaded = await Promise.all(AGENTS.map(({ readers }) => readers?.()));

/** The first that recognises a file reads it. */
const fallbacksLast = <T extends { isFallback?: true }>(readers: T[]): T[] =>
  readers.sort((a, b) => Number(a.isFallback ?? 0) - Number(b.isFallback ?? 0));

export const TRANSCRIPT_READERS = fallbacksLast(loaded.flatMap((one) => one?.transcripts ?? []));
export const RULE_READERS = fallbacksLast(loaded.flatMap((one) => one?.rules ?? []));

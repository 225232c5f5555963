import { setBounded } from "../base/bounded.ts";
import type { Id } from "./messages.ts";

type Key = Pick<Id, "key">;

/**
 * The requests of one side that await a response, each with what its reader wants back then. Each side has its own
 * ids, so one table never serves both. A request that reuses an id takes the earlier one's place.
 */
export interface OpenRequests<T> {
  open(id: Key, value: T): void;
  find(id: Key): T | undefined;
  /** What was kept for the request that a response answers. A second response finds nothing. */
  close(id: Key): T | undefined;
  all(): T[];
}

export function createOpenRequests<T>(limit = Number.POSITIVE_INFINITY): OpenRequests<T> {
  const requests = new Map<string, T>();
  return {
    open: ({ key }, value) => setBounded(requests, key, value, limit),
    find: ({ key }) => requests.get(key),
    close({ key }) {
      const value = requests.get(key);
      requests.delete(key);
      return value;
    },
    all: () => [...requests.values()],
  };
}

// One recording can hold many sessions, each in a workspace of its own.

import type { Dialect } from "../../agents/dialect.ts";
import type { Place } from "../../model/place.ts";
import type { Header } from "../../recording/records.ts";

export interface Thread {
  id: string;
  workspace?: string;
  /** By the agent's own account. */
  cost?: { amount: number; currency: string };
  /** The recording ends in the middle of one of its turns. */
  isUnfinished?: boolean;
}

export interface Threads {
  open(id: string, workspace: string): void;
  /** Notes that a session has something to show. Editors open many that never do. */
  use(id: string): Thread;
  placeOf(id: string): Place | undefined;
  /** In the order of their first use. */
  list(): Thread[];
}

export function createSessions(header?: Header, dialect?: Dialect): Threads {
  const workspaces = new Map<string, string>();
  const used = new Map<string, Thread>();

  function workspaceOf(id: string): string | undefined {
    const own = dialect?.ignoresSessionCwd ? undefined : workspaces.get(id);
    return header?.workspace ?? own ?? header?.cwd;
  }

  return {
    open: (id, workspace) => void workspaces.set(id, workspace),
    use(id) {
      const session = used.get(id) ?? { id };
      used.set(id, session);
      return session;
    },
    placeOf(id) {
      const workspace = workspaceOf(id);
      return header && workspace ? { workspace, home: header.home, flavour: header.pathFlavour } : undefined;
    },
    list: () =>
      [...used.values()].filter(({ id }) => id !== "").map((one) => ({ ...one, workspace: workspaceOf(one.id) })),
  };
}

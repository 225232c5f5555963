// One recording can hold many sessions, each in a workspace of its own.

import type { Dialect } from "../../agents/dialect.ts";
import type { Place } from "../../model/place.ts";
import type { Header } from "../../recording/records.ts";

export interface Thread {
  id: string;
  workspace?: string;
  /** For a subagent's session, the one that it works for. */
  parentId?: string;
  /** By the agent's own account. */
  cost?: { amount: number; currency: string };
  /** The recording ends in the middle of one of its turns. */
  isUnfinished?: boolean;
}

export interface Threads {
  open(id: string, workspace: string): void;
  /** Notes that a session has something to show. Editors open many that never do. */
  use(id: string): Thread;
  /** Notes that `id` is a subagent's session. */
  adopt(id: string, parentId: string): void;
  /** The session that the person sees it as part of. */
  rootOf(id: string): string;
  placeOf(id: string): Place | undefined;
  /** In the order of their first use. */
  list(): Thread[];
}

export function createThreads(header?: Header, dialect?: Dialect): Threads {
  const workspaces = new Map<string, string>();
  const used = new Map<string, Thread>();

  const parents = new Map<string, string>();
  const rootOf = (id: string): string => parents.get(id) ?? id;

  function workspaceOf(id: string): string | undefined {
    const own = dialect?.ignoresSessionCwd ? undefined : (workspaces.get(id) ?? workspaces.get(rootOf(id)));
    return header?.workspace ?? own ?? header?.cwd;
  }

  function use(id: string): Thread {
    const session = used.get(id) ?? { id };
    used.set(id, session);
    return session;
  }

  return {
    open: (id, workspace) => void workspaces.set(id, workspace),
    use,
    adopt(id, parentId) {
      if (id !== rootOf(parentId)) parents.set(id, use(rootOf(parentId)).id);
    },
    rootOf,
    placeOf(id) {
      const workspace = workspaceOf(id);
      return header && workspace ? { workspace, home: header.home, flavour: header.pathFlavour } : undefined;
    },
    list: () =>
      [...used.values()]
        .filter(({ id }) => id !== "")
        .map((one) => ({ ...one, workspace: workspaceOf(one.id), parentId: parents.get(one.id) })),
  };
}

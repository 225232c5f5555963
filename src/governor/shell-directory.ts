// Follows the directory of an agent whose `cd` lasts into later calls.

import type { TrackedCall } from "../acp/tracker.ts";
import { readCall } from "../agents/registry.ts";
import { remembered } from "../base/bounded.ts";
import type { JsonObject } from "../base/json.ts";
import type { Call, ToolCall } from "../model/call.ts";
import { absolute, isWithin } from "../model/place.ts";
import type { Plan } from "../plan/plan.ts";
import { type Directory, isSame, unsure } from "../plan/shell/directory.ts";
import type { Peers, Session } from "./connection.ts";
import type { Planner } from "./planner.ts";

interface Shell {
  /** Absent while it is in the workspace. */
  directory?: Directory;
  /** The commands that could move it and have not ended, oldest first. */
  open: Set<TrackedCall>;
}

export interface ShellDirectories {
  /** The call, with the directory in which it starts. */
  place(call: Call, tracked: TrackedCall, session: Session): Call;
  follow(update: JsonObject, tracked: TrackedCall, session: Session): void;
}

const MOST_OPEN = 100;

const startingIn = (call: Call, directory: Directory | undefined): Call =>
  directory ? { ...call, cwd: directory.path, isCwdUnsure: !directory.sure || undefined } : call;

const moves = ({ cwd, end }: Plan): boolean => !isSame(end.success, { path: cwd, sure: true });

export function createShellDirectories(peers: Peers, planner: Planner): ShellDirectories {
  const shells = new WeakMap<Session, Shell>();
  const ended = new WeakSet<TrackedCall>();

  const shellOf = (session: Session): Shell => remembered(shells, session, () => ({ open: new Set() }));

  const planFrom = (directory: Directory | undefined, fields: ToolCall, session: Session): Plan =>
    planner.asWritten(startingIn(readCall(peers.dialect, fields), directory), session);

  /** A request can overtake the result of an earlier command, which has then most likely succeeded. */
  function expectedAt(tracked: TrackedCall, session: Session): Directory | undefined {
    let { directory, open } = shellOf(session);
    for (const earlier of open) {
      if (earlier === tracked) break;
      const plan = earlier.refused ? undefined : planFrom(directory, earlier.fields, session);
      if (plan && moves(plan)) directory = unsure(plan.end.success);
    }
    return directory;
  }

  return {
    place(call, tracked, session) {
      const { lastingShell } = peers.dialect;
      if (!lastingShell || call.cwd !== undefined || call.kind !== "execute") return call;
      const expected = startingIn(call, expectedAt(tracked, session));
      const implied = lastingShell.impliedDirectories(tracked.fields);
      if (implied[0] === undefined) return expected;
      const { cwd, context } = planner.asWritten({ ...expected, operations: [] }, session);
      const agrees = implied.some((path) => absolute(path, context) === cwd);
      if (!agrees) return startingIn(call, { path: implied[0], sure: false });
      // The agent has confirmed the best guess.
      const shell = shellOf(session);
      if (shell.directory?.path === cwd) shell.directory = { path: cwd, sure: true };
      return { ...expected, isCwdUnsure: undefined };
    },
    follow(update, tracked, session) {
      const { lastingShell } = peers.dialect;
      if (!lastingShell || ended.has(tracked)) return;
      const shell = shellOf(session);
      if (!lastingShell.canMove(tracked.fields)) return void shell.open.delete(tracked);
      const ending = lastingShell.endingOf(update, tracked.fields);
      if (ending === undefined) {
        if (shell.open.size < MOST_OPEN) shell.open.add(tracked);
        return;
      }
      ended.add(tracked);
      shell.open.delete(tracked);
      if (ending === "stayed") return;
      const plan = planFrom(shell.directory, tracked.fields, session);
      const { success } = plan.end;
      const staysInside = success.sure && isWithin(success.path, plan.context.workspace);
      // A command could print the words of a reset, so one that is not called for settles nothing.
      if (ending === "reset") shell.directory = staysInside ? unsure(success) : undefined;
      else if (moves(plan) || shell.directory)
        shell.directory = ending === "unsure" && moves(plan) ? unsure(success) : success;
    },
  };
}

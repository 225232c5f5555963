import { planCall } from "../agents/planning.ts";
import type { Call } from "../model/call.ts";
import type { Context } from "../plan/context.ts";
import { watchDisk } from "../plan/findings.ts";
import type { Plan } from "../plan/plan.ts";
import type { Folders, Peers, Session } from "./connection.ts";
import type { Effect } from "./effects.ts";
import type { GovernorOptions } from "./ports.ts";

/** Plans a call where its session works. */
export interface Planner {
  placeOf(session: Folders): Context;
  asWritten(call: Call, session: Session): Plan;
  /** Also asks the disk, and reports its answers, so that a replay needs no disk. */
  onDisk(call: Call, session: Session): { plan: Plan; effects: Effect[] };
}

export function createPlanner(
  { context, fixedWorkspace }: Pick<GovernorOptions, "context" | "fixedWorkspace">,
  peers: Peers,
): Planner {
  function workspaceOf(session: Folders): string {
    const usesOwn = context.workspace !== "" && (fixedWorkspace || peers.dialect.ignoresSessionCwd);
    return usesOwn ? context.workspace : (session.cwd ?? context.workspace);
  }

  const placeOf = (session: Folders): Context => ({
    ...context,
    workspace: workspaceOf(session),
    roots: session.roots,
  });
  const watched = watchDisk(context);

  return {
    placeOf,
    asWritten: (call, session) => planCall(call, { ...placeOf(session), resolve: undefined, disk: undefined }),
    onDisk(call, session) {
      const plan = planCall(call, { ...placeOf(session), ...watched.context });
      const findings = watched.findings();
      return { plan, effects: findings ? [{ type: "paths", findings }] : [] };
    },
  };
}

import type { Call } from "../model/call.ts";
import { type Plan, planCall } from "../plan/plan.ts";
import type { Peers, Session } from "./connection.ts";
import type { Effect } from "./effects.ts";
import type { GovernorOptions } from "./ports.ts";

/** Plans a call where its session works. */
export interface Planner {
  asWritten(call: Call, session: Session): Plan;
  /** Also resolves its paths, and reports that, so that a replay needs no disk. */
  onDisk(call: Call, session: Session): { plan: Plan; effects: Effect[] };
}

export function createPlanner(
  { context, fixedWorkspace }: Pick<GovernorOptions, "context" | "fixedWorkspace">,
  peers: Peers,
): Planner {
  function workspaceOf(session: Session): string {
    const usesOwn = context.workspace !== "" && (fixedWorkspace || peers.dialect.ignoresSessionCwd);
    return usesOwn ? context.workspace : (session.cwd ?? context.workspace);
  }

  return {
    asWritten: (call, session) => planCall(call, { ...context, workspace: workspaceOf(session), resolve: undefined }),
    onDisk(call, session) {
      const resolved = new Map<string, string>();
      const resolve = (path: string, workspace: string): string | undefined => {
        const found = context.resolve?.(path, workspace);
        if (found !== undefined) resolved.set(path, found);
        return found;
      };
      const plan = planCall(call, { ...context, workspace: workspaceOf(session), resolve });
      return { plan, effects: resolved.size > 0 ? [{ type: "paths", resolved: [...resolved] }] : [] };
    },
  };
}

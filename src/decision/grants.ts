import { targetsOf } from "../calls/identity.ts";
import type { Plan } from "../plan/plan.ts";
import { doubtAbout } from "./combine.ts";

/** What the person has allowed "always" in one session. Plain text, so that a caller can store it. */
export type Grants = Set<string>;

/** A grant holds for that command in that directory, or that path. A call that is not seen in full gets none. */
function keyOf({ call, context, cwd }: Plan): string | undefined {
  return call.operations.some(({ type }) => type === "unknown") || doubtAbout(call)
    ? undefined
    : JSON.stringify([cwd, targetsOf(call, context)]);
}

export function isGranted(grants: Grants, plan: Plan): boolean {
  const key = grants.size > 0 ? keyOf(plan) : undefined;
  return key !== undefined && grants.has(key);
}

export function addGrant(grants: Grants, plan: Plan): void {
  const key = keyOf(plan);
  if (key !== undefined) grants.add(key);
}

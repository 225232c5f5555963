import { PREFIXES } from "../decision/prefixes.ts";
import type { Session } from "./connection.ts";
import { type Effect, tell } from "./effects.ts";
import type { GovernorOptions } from "./ports.ts";

/** Gives the notice, once for each session, that the policy on disk is no longer the one in force. */
export function createStaleNotice({ changedPolicyFile, policyHash }: GovernorOptions): (session: Session) => Effect[] {
  const told = new WeakSet<Session>();
  return (session) => {
    const file = told.has(session) ? undefined : changedPolicyFile?.();
    if (file === undefined) return [];
    told.add(session);
    const remains = `The rules as they were at the start (sha256 ${policyHash}) stay in force until you restart the agent`;
    return tell(session, `${PREFIXES.plain} ${file} has changed on disk. ${remains}`);
  };
}

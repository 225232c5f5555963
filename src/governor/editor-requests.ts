import { ERROR_CODES, errorText, type Request } from "../acp/messages.ts";
import { shorten } from "../base/text.ts";
import { readEditorRequest } from "../calls/editor-requests.ts";
import type { Authority } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { describePlan } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import type { Session } from "./connection.ts";
import { type Effect, hold, log, pass, type Reaction, send, tell, warn } from "./effects.ts";
import type { Planner } from "./planner.ts";

const describe = ({ method }: Request, subject: string): string => `${method} ${shorten(subject, 200)}`;

export function refuse(
  request: Request,
  session: Session,
  { category, subject, reason }: { category: string; subject: string; reason: string },
): Effect[] {
  const { id, method } = request;
  return [
    log({ event: "refusal", sessionId: session.id, method, category, subject, verdict: "deny", by: "policy", reason }),
    ...tell(session, `${PREFIXES.denied} ${describe(request, subject)} was refused: ${reason}`),
    send("agent", errorText(id, ERROR_CODES.invalidParams, `${PREFIXES.denied} ${reason}`)),
  ];
}

/** An agent can have the editor read, write or run something for it. Only a deny stops that: there is no way to ask. */
export function guardEditorRequest(
  request: Request,
  session: Session,
  planner: Planner,
  { policy, shadow }: Authority,
): Reaction {
  const call = readEditorRequest(request.method, request.params);
  if (!call) return pass();
  const { plan, effects } = planner.onDisk(call, session);
  effects.push({ type: "emit", event: { event: "editor-request", plan } });
  const { verdict, reason = "" } = (policy && judge(policy, plan)) ?? {};
  if (verdict !== "deny") return pass(...effects);

  const { category, subject } = describePlan(plan);
  if (!shadow) return hold(...effects, ...refuse(request, session, { category, subject, reason }));
  return pass(...effects, warn(`${PREFIXES.plain} shadow: deny for ${describe(request, subject)}: ${reason}`));
}

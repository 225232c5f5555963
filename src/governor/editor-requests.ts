import { ERROR_CODES, errorText, type Request } from "../acp/messages.ts";
import { shorten } from "../base/text.ts";
import { readEditorRequest } from "../calls/editor-requests.ts";
import type { Authority } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { describePlan } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import type { Session } from "./connection.ts";
import { hold, log, pass, type Reaction, send, tell, warn } from "./effects.ts";
import type { Planner } from "./planner.ts";

/** An agent can have the editor read, write or run something for it. Only a deny stops that: there is no way to ask. */
export function guardEditorRequest(
  { id, method, params }: Request,
  session: Session,
  planner: Planner,
  { policy, shadow }: Authority,
): Reaction {
  const call = readEditorRequest(method, params);
  if (!call) return pass();
  const { plan, effects } = planner.onDisk(call, session);
  effects.push({ type: "emit", event: { event: "editor-request", plan } });
  const { verdict, reason = "" } = (policy && judge(policy, plan)) ?? {};
  if (verdict !== "deny") return pass(...effects);

  const { category, subject } = describePlan(plan);
  const what = `${method} ${shorten(subject, 200)}`;
  if (shadow) return pass(...effects, warn(`${PREFIXES.plain} shadow: deny for ${what}: ${reason}`));
  return hold(
    ...effects,
    log({ event: "refusal", sessionId: session.id, method, category, subject, verdict, by: "policy", reason }),
    ...tell(session, `${PREFIXES.denied} ${what} was refused: ${reason}`),
    send("agent", errorText(id, ERROR_CODES.invalidParams, `${PREFIXES.denied} ${reason}`)),
  );
}

import { ERROR_CODES, errorText, type Request } from "../acp/messages.ts";
import { shorten } from "../base/text.ts";
import { readEditorRequest } from "../calls/editor-requests.ts";
import { describePlan } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import { type Core, PREFIXES } from "./core.ts";
import type { Passage } from "./ports.ts";

/** An agent can have the editor read, write or run something for it. Only a deny stops that: there is no way to ask. */
export function guardEditorRequest(core: Core, { id, method, params }: Request): Passage {
  const call = readEditorRequest(method, params);
  if (!call) return "pass";
  const session = core.connection.session(params.sessionId);
  const plan = core.plan(call, session, true);
  const { verdict, reason = "" } = (core.options.policy && judge(core.options.policy, plan)) ?? {};
  if (verdict !== "deny") return "pass";

  const { category, subject } = describePlan(plan);
  if (!core.enforces) {
    core.tell(undefined, `${PREFIXES.plain} shadow: deny for ${method} ${shorten(subject, 200)}: ${reason}`);
    return "pass";
  }
  core.log({ event: "refusal", sessionId: session.id, method, category, subject, verdict, by: "policy", reason });
  core.tell(session, `${PREFIXES.denied} ${method} ${shorten(subject, 200)} was refused: ${reason}`);
  core.send("agent", errorText(id, ERROR_CODES.invalidParams, `${PREFIXES.denied} ${reason}`));
  return "hold";
}

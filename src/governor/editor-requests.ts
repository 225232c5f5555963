import { ERROR_CODES, errorText, type Request, resultText } from "../acp/messages.ts";
import { asString } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { readEditorRequest } from "../calls/editor-requests.ts";
import type { Authority } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { describeAction } from "../decision/wording.ts";
import { describePlan } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import type { Session } from "./connection.ts";
import { type Effect, hold, log, pass, type Reaction, send, tell, warn } from "./effects.ts";
import type { Guards } from "./guards.ts";

export function refuse(
  request: Request,
  session: Session,
  { category, subject, reason }: { category: string; subject: string; reason: string },
  action = `${request.method} ${shorten(subject, 200)}`,
): Effect[] {
  const { id, method } = request;
  return [
    log({ event: "refusal", sessionId: session.id, method, category, subject, verdict: "deny", by: "policy", reason }),
    ...tell(session, `${PREFIXES.denied} ${action} was refused: ${reason}`),
    send("agent", errorText(id, ERROR_CODES.invalidParams, `${PREFIXES.denied} ${reason}`)),
  ];
}

/** A question is the person's to answer, and no rule's. With nobody there, the agent would wait for ever. */
function guardQuestion({ id, params }: Request, session: Session, { unattended }: Authority): Reaction {
  if (!unattended) return pass();
  const question = shorten(asString(params.message) ?? "", 200);
  return hold(
    ...tell(session, `${PREFIXES.plain} The agent's question "${question}" was declined: nobody is here to ask`),
    send("agent", resultText(id, { action: "decline" })),
  );
}

/**
 * An agent can have the editor read, write or run something for it, or call a tool of the editor's own MCP server.
 * Only a deny stops that: there is no way to ask.
 */
export function guardEditorRequest(
  { planner, options, connection }: Guards,
  request: Request,
  session: Session,
): Reaction {
  if (request.method === "elicitation/create") return guardQuestion(request, session, options);
  const { policy, shadow } = options;
  const call = readEditorRequest(request.method, request.params, connection.mcpServers);
  if (!call) return pass();
  const { plan, effects } = planner.onDisk(call, session);
  effects.push({ type: "emit", event: { event: "editor-request", plan } });
  const { verdict, reason = "" } = (policy && judge(policy, plan)) ?? {};
  if (verdict !== "deny") return pass(...effects);

  const { category, subject } = describePlan(plan);
  const action = describeAction(plan);
  if (!shadow) return hold(...effects, ...refuse(request, session, { category, subject, reason }, action));
  return pass(...effects, warn(`${PREFIXES.plain} shadow: deny for ${action}: ${reason}`));
}

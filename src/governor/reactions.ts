// Which guards have a say on each message, and in what order.

import type { Side } from "../acp/frames.ts";
import {
  ERROR_CODES,
  errorText,
  idAt,
  type Message,
  type Notification,
  PERMISSION_METHOD,
  type Request,
  type Response,
  refusalText,
  updateOf,
} from "../acp/messages.ts";
import { OPENS_SESSION } from "../acp/methods.ts";
import { describeError } from "../base/errors.ts";
import { memberSpan } from "../base/json-text.ts";
import { enforces } from "../decision/decide.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Folders, Session } from "./connection.ts";
import { foldersIn, isReplaying } from "./connection.ts";
import { guardEditorRequest } from "./editor-requests.ts";
import type { Reaction } from "./effects.ts";
import { emit, hold, pass, send, warn } from "./effects.ts";
import type { Guards } from "./guards.ts";
import { isQuestionKey } from "./hook-question.ts";
import { onPermissionRequest, withdrawRequest } from "./permissions.ts";
import { followToolCall } from "./unasked.ts";

function refuseSession(
  { options, planner }: Guards,
  { id }: Request | Response,
  folders: Folders,
): Reaction | undefined {
  const why = options.whyNoSession?.(planner.placeOf(folders));
  return why === undefined ? undefined : hold(warn(`acp-fx: ${why}`), send("client", refusalText(id, why)));
}

function onClientRequest(guards: Guards, request: Request, session: Session): Reaction {
  const { connection, modes, overseer, sandbox, notices } = guards;
  const isPrompt = request.method === "session/prompt";
  const folders = isPrompt ? session : OPENS_SESSION.has(request.method) && foldersIn(request.params, {});
  const refusal = folders && (refuseSession(guards, request, folders) ?? sandbox?.admit(request));
  if (refusal) return refusal;
  const { passage, effects } = modes?.onClientMessage(request, session) ?? pass();
  // A held prompt goes on later. Any other held request was refused, and the agent will never answer it.
  if (passage === "pass" || isPrompt) connection.noteRequest(request);
  const told = isPrompt ? [...notices.due(session), ...(sandbox?.beforeTurn(session) ?? [])] : [];
  return (
    overseer.onClientRequest(request) ?? sandbox?.hideTerminal(request) ?? { passage, effects: [...told, ...effects] }
  );
}

function fromClient(guards: Guards, message: Request | Notification | Response): Reaction {
  const { connection, questions, modes, answered } = guards;
  // The agent must not hear a second answer, nor one to a question of ours.
  if (message.type === "response")
    return (
      questions.onResponse(message) ?? (answered.find(message.id) || isQuestionKey(message.id.key) ? hold() : pass())
    );
  const session = connection.session(message.params.sessionId);
  const isCancel = message.method === "session/cancel" || message.method === "session/close";
  if (isCancel) session.turn &&= "cancelled";
  const cancels = isCancel ? questions.abandon("cancelled", session) : [];
  const { passage, effects } =
    message.type === "request"
      ? onClientRequest(guards, message, session)
      : (modes?.onClientMessage(message, session) ?? pass());
  return { passage, effects: [...cancels, ...effects] };
}

/** What would pass may still have to wait behind output that is being checked. */
function behindOutput(
  { output }: Guards,
  reaction: Reaction,
  message: Message,
  session: Session | undefined,
): Reaction {
  const waits = reaction.passage === "pass" && session && output?.take(session, message);
  return waits ? { ...reaction, passage: "hold" } : reaction;
}

function onAgentResponse(guards: Guards, response: Response): Reaction {
  const { connection, peers, modes, overseer, sandbox, notices } = guards;
  const { passage, effects } = modes?.onResponse(response) ?? pass();
  const exchange = connection.noteResponse(response);
  if (!exchange) return { passage, effects };
  const { method, session, opensSession } = exchange;
  if (method === "initialize") effects.push(emit({ event: "agent", dialect: peers.dialect }), ...notices.onHandshake());
  // An editor may ask for a session before the handshake has shown which agent this is.
  const refusal = session && opensSession && refuseSession(guards, response, session);
  if (refusal) return refusal;
  overseer.onExchange(exchange);
  effects.push(...(modes?.onExchange(exchange) ?? []), ...(sandbox?.onExchange(exchange) ?? []));
  // There may be no next turn, so what this one has done is said before it ends.
  if (session && method === "session/prompt" && effects.some(({ type }) => type === "notify")) {
    const told = effects.map((effect) => (effect.type === "notify" ? { ...effect, isInTurn: true } : effect));
    return hold(...told, { type: "show", session, text: response.text });
  }
  return behindOutput(guards, { passage, effects }, response, session);
}

function onAgentNotification(guards: Guards, message: Notification, session: Session): Reaction {
  if (message.method === "$/cancel_request") {
    const { start, end } = memberSpan(message.text, "params") ?? {};
    const cancels = withdrawRequest(
      guards,
      idAt(message.text.slice(start, end), "requestId", message.params.requestId).key,
    );
    return cancels.length > 0 ? hold(...cancels) : pass();
  }
  const update = updateOf(message);
  if (update) guards.connection.noteUpdate(update, session);
  if (!update || isReplaying(session)) return pass();
  if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update")
    return pass(...guards.reportedCalls.vet(update, session, followToolCall(update, session, guards)));
  return pass(...(guards.modes?.onUpdate(update, session) ?? []));
}

function onAgentRequest(guards: Guards, request: Request, session: Session): Reaction {
  if (request.method === PERMISSION_METHOD) {
    const told = guards.notices.due(session);
    const { passage, effects } = onPermissionRequest(guards, request, session);
    return { passage, effects: [...told, ...effects] };
  }
  const reaction = guardEditorRequest(guards, request, session);
  return guards.sandbox?.confine(request, session, reaction) ?? reaction;
}

function fromAgent(guards: Guards, message: Request | Notification | Response): Reaction {
  if (message.type === "response") return onAgentResponse(guards, message);
  const session = guards.connection.session(message.params.sessionId);
  const reaction =
    message.type === "request"
      ? onAgentRequest(guards, message, session)
      : onAgentNotification(guards, message, session);
  return behindOutput(guards, reaction, message, session);
}

/** A fault of ours must not end the session, pass in silence, or let an agent's request by unchecked. */
export function react(guards: Guards, from: Side, message: Message): Reaction {
  try {
    return message.type === "other" ? pass() : (from === "agent" ? fromAgent : fromClient)(guards, message);
  } catch (error) {
    const problem = `acp-fx could not examine a frame from the ${from}: ${describeError(error)}`;
    const warning = warn(`${PREFIXES.ungoverned}: ${problem}`);
    if (!enforces(guards.options) || from !== "agent" || message.type !== "request") return pass(warning);
    return hold(warning, send("agent", errorText(message.id, ERROR_CODES.invalidRequest, problem)));
  }
}

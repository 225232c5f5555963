// A permission request as a question for `decide`, and the conclusion or the person's answer as effects.

import type { Id, Request, Response } from "../acp/messages.ts";
import { answerText, type Option, optionOfKind, readAnswer } from "../acp/permission.ts";
import type { TrackedCall } from "../acp/tracker.ts";
import { asObject, asString } from "../base/json.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import { type Conclusion, enforces, governs, overrule } from "../decision/decide.ts";
import { type CallRecord, type Inquiry, noteAlways, noteAnswer } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Call } from "../model/call.ts";
import { type Answer, outcomeOf } from "../model/decision.ts";
import type { Session } from "./connection.ts";
import { type Effect, emit, log, send, tell, warn } from "./effects.ts";
import { logMode } from "./modes.ts";

export interface PermissionRequest {
  request: Request;
  session: Session;
  tracked: TrackedCall;
  options: Option[];
  inquiry: Inquiry;
  /** On a call that switches modes, the options' ids are modes. */
  stopsRequests(mode: string): boolean;
}

/** How a request ends. With `byProxy`, the effects hold the agent's answer; without, it gets the editor's, or none. */
export interface Ending {
  answer: Answer;
  byProxy: boolean;
  effects: Effect[];
}

export function entryOf({ key }: Id, { sessionId, toolCallId, ...rest }: CallRecord): AuditEntry {
  return { event: "decision", sessionId, toolCallId, requestId: key, ...rest };
}

export function whyNotAllow(
  call: Call,
  options: Option[],
  stopsRequests: (mode: string) => boolean,
): string | undefined {
  const once = optionOfKind(options, "allow_once");
  if (!once) return "the agent offers no way to allow it just once";
  const silences = call.kind === "switch_mode" && stopsRequests(once.optionId);
  return silences ? "allowing it would switch to a mode that stops requests" : undefined;
}

function reply({ request, options }: PermissionRequest, { answer }: CallRecord, before: Effect[]): Ending {
  const option = answer === "allow_once" || answer === "reject_once" ? optionOfKind(options, answer) : undefined;
  return { answer, byProxy: true, effects: [...before, send("agent", answerText(request.id, option))] };
}

export const noticesOf = ({ session }: PermissionRequest, { notices }: Conclusion): Effect[] =>
  notices.flatMap(({ text, to }) => (to === "person" ? tell(session, text) : warn(text)));

export function endAsDecided(asked: PermissionRequest, conclusion: Exclude<Conclusion, { type: "ask" }>): Ending {
  const why = conclusion.type === "reject" ? tell(asked.session, conclusion.message) : [];
  // `decide` has logged it already.
  const entry = emit(entryOf(asked.request.id, conclusion.record));
  return reply(asked, conclusion.record, [...noticesOf(asked, conclusion), entry, ...why]);
}

export function endUnseen(asked: PermissionRequest): Ending {
  const record = noteAnswer(asked.inquiry, "cancelled", "cancelled before the editor saw it");
  return reply(asked, record, [log(entryOf(asked.request.id, record))]);
}

export function endUnanswered({ request, inquiry }: PermissionRequest): Ending {
  return {
    answer: "unanswered",
    byProxy: false,
    effects: [log(entryOf(request.id, noteAnswer(inquiry, "unanswered")))],
  };
}

export function endAsAnswered(asked: PermissionRequest, response: Response, refusesBypass: boolean): Ending {
  const { request, session, options, inquiry } = asked;
  const logged = (record: CallRecord): Effect => log(entryOf(request.id, record));
  const { answer, optionId: mode = "" } = readAnswer(response, options);
  const picksMode = inquiry.question.plan.call.kind === "switch_mode" && outcomeOf(answer) === "allowed";
  if (answer === "allow_always" && enforces(inquiry.authority) && optionOfKind(options, "allow_once") && !picksMode) {
    const record = noteAlways(inquiry);
    return reply(asked, record, [logged(record)]);
  }

  const silences = answer === "allow_always" || (picksMode && asked.stopsRequests(mode));
  const why = `the option "${mode}" stops the agent from asking`;
  if (silences && refusesBypass) {
    const { record, message } = overrule(inquiry, `${why}. Choose another, or start acp-fx with --keep-mode`);
    return reply(asked, record, [
      logMode(session, mode, "person", "refused"),
      logged(record),
      ...tell(session, message),
    ]);
  }
  const warning =
    silences && governs(inquiry.authority)
      ? [logMode(session, mode, "person", "ungoverned"), ...tell(session, `${PREFIXES.ungoverned}: ${why}`)]
      : [];
  const reason = response.error
    ? `the editor answered with an error: ${asString(asObject(response.error).message)}`
    : undefined;
  return { answer, byProxy: false, effects: [...warning, logged(noteAnswer(inquiry, answer, reason))] };
}

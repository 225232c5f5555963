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
  /** On a call that switches modes, an option's id may be a mode. */
  modeOfOption(optionId: string): "asking" | "silent" | undefined;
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

/** Several ways to say yes are the answers to a question. */
export const offersChoice = (options: Option[]): boolean =>
  new Set(options.filter(({ kind }) => kind === "allow_once").map(({ optionId }) => optionId)).size > 1;

export function whyNotAllow(
  call: Call,
  options: Option[],
  modeOfOption: PermissionRequest["modeOfOption"],
): string | undefined {
  const once = optionOfKind(options, "allow_once");
  if (!once) return "the agent offers no way to allow it just once";
  const silences = call.kind === "switch_mode" && modeOfOption(once.optionId) === "silent";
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
  const canBecomeOnce = optionOfKind(options, "allow_once") && !picksMode && !offersChoice(options);
  if (answer === "allow_always" && enforces(inquiry.authority) && canBecomeOnce) {
    const record = noteAlways(inquiry);
    return reply(asked, record, [logged(record)]);
  }

  const leadsTo = picksMode ? asked.modeOfOption(mode) : undefined;
  const silences = leadsTo ? leadsTo === "silent" : answer === "allow_always";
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

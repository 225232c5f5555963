// An agent's permission request as a question, and each way in which it ends.

import type { Id, Request, Response } from "../acp/messages.ts";
import { answerText, type Option, optionOfKind, optionsOf, readAnswer, toolCallOf } from "../acp/permission.ts";
import type { TrackedCall } from "../acp/tracker.ts";
import { readCall } from "../agents/registry.ts";
import { asObject, asString, isTooDeep } from "../base/json.ts";
import { forPerson } from "../calls/tools.ts";
import { enforces, overrule } from "../decision/decide.ts";
import { noteAlways, noteAnswer } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Call } from "../model/call.ts";
import type { Answer } from "../model/decision.ts";
import { outcomeOf } from "../model/decision.ts";
import type { Plan } from "../plan/plan.ts";
import type { Session } from "./connection.ts";
import { isCancelled } from "./connection.ts";
import type { Effect, Reaction } from "./effects.ts";
import { hold, pass, send, tell } from "./effects.ts";
import type { Guards } from "./guards.ts";
import { isQuestionKey } from "./hook-question.ts";
import { logMode } from "./modes.ts";
import { clarifiedText } from "./prompt.ts";
import type { Channel, OpenQuestion } from "./questions.ts";
import { isForPerson } from "./reported-calls.ts";

interface Asked {
  request: Request;
  session: Session;
  tracked: TrackedCall;
  options: Option[];
}

/** Several ways to say yes are the answers to a question. */
const offersChoice = (options: Option[]): boolean =>
  new Set(options.filter(({ kind }) => kind === "allow_once").map(({ optionId }) => optionId)).size > 1;

function whyNotAllow({ modes }: Guards, { session, options }: Asked, call: Call): string | undefined {
  const once = optionOfKind(options, "allow_once");
  if (!once) return "the agent offers no way to allow it just once";
  const silences = call.kind === "switch_mode" && modes?.optionSilences(session, once.optionId);
  return silences ? "allowing it would switch to a mode that stops requests" : undefined;
}

function reply({ answered }: Guards, { request, tracked, options }: Asked, answer: Answer): Effect {
  answered.open(request.id, true);
  tracked.refused = outcomeOf(answer) !== "allowed";
  const option = answer === "allow_once" || answer === "reject_once" ? optionOfKind(options, answer) : undefined;
  return send("agent", answerText(request.id, option));
}

function onAnswer(guards: Guards, asked: Asked, open: OpenQuestion, response: Response): Reaction {
  const { questions, modes, overseer } = guards;
  const { session, options } = asked;
  const { inquiry } = open;
  const { answer, optionId = "" } = readAnswer(response, options);
  const picksMode = inquiry.question.plan.call.kind === "switch_mode" && outcomeOf(answer) === "allowed";
  // Where a hook goes on seeing every call, the agent may as well stop asking.
  const stopsAsking = answer === "allow_always" && !overseer.prepared()?.keepsModes;
  const canBecomeOnce = optionOfKind(options, "allow_once") && !picksMode && !offersChoice(options);
  if (stopsAsking && enforces(inquiry.authority) && canBecomeOnce)
    return hold(questions.end(open, noteAlways(inquiry)), reply(guards, asked, "allow_once"));

  const silences = modes && ((picksMode ? modes.optionSilences(session, optionId) : undefined) ?? stopsAsking);
  const why = `the option "${optionId}" stops the agent from asking`;
  if (silences && modes.refusesBypass) {
    const { record, message } = overrule(inquiry, `${why}. Choose another, or start acp-fx with --keep-mode`);
    const refusal = logMode(session, optionId, "person", "refused");
    return hold(refusal, questions.end(open, record), ...tell(session, message), reply(guards, asked, record.answer));
  }
  const warning = silences
    ? [logMode(session, optionId, "person", "ungoverned"), ...tell(session, `${PREFIXES.ungoverned}: ${why}`)]
    : [];
  const reason = response.error
    ? `the editor answered with an error: ${asString(asObject(response.error).message)}`
    : undefined;
  asked.tracked.refused = outcomeOf(answer) !== "allowed";
  return pass(...warning, questions.end(open, noteAnswer(inquiry, answer, reason)));
}

/** Ends a request that the editor has not seen, and so cannot answer. */
export function withdrawRequest(guards: Guards, key: string): Effect[] {
  const open = isQuestionKey(key) ? undefined : guards.questions.find(key);
  return open?.channel.abandon(open, "cancelled") ?? [];
}

/** The agent has made a request of any kind with this id, so an earlier one with it is over. */
export function retireRequest({ questions, answered }: Guards, id: Id): Effect[] {
  answered.close(id);
  const earlier = questions.find(id.key);
  return earlier?.channel.abandon(earlier, "unanswered") ?? [];
}

/** `passes` is set if the request goes on at once, and as it came. */
function channelOf(guards: Guards, asked: Asked, plan: Plan): Channel & { passes?: boolean } {
  const { request, session, tracked } = asked;
  let isShown = false;
  const channel: Channel & { passes?: boolean } = {
    show(why, hasWaited) {
      isShown = true;
      const isEnforced = enforces(guards.options);
      channel.passes = !isEnforced && !hasWaited;
      if (channel.passes) return [];
      // A plan or a question is the agent's own, and says what it is.
      const staysAsItIs = !isEnforced || isForPerson(plan) || isTooDeep(request.params) || isTooDeep(tracked.fields);
      const prompt = { plan, session, toolCall: tracked.fields, remarks: [`${PREFIXES.approval} ${why}`] };
      const text = staysAsItIs ? request.text : clarifiedText(guards, request, prompt);
      return [{ type: "show", session, text, requestId: request.id }];
    },
    settle: ({ record }) => [reply(guards, asked, record.answer)],
    abandon(open, answer) {
      if (answer === "unanswered") {
        tracked.refused = true;
        return [guards.questions.end(open, noteAnswer(open.inquiry, answer))];
      }
      if (isShown && !guards.output?.withdraw(request.id)) return [];
      const record = noteAnswer(open.inquiry, answer, "cancelled before the editor saw it");
      return [guards.questions.end(open, record), reply(guards, asked, answer)];
    },
    onAnswer: (open, response) => onAnswer(guards, asked, open, response),
  };
  return channel;
}

export function onPermissionRequest(guards: Guards, request: Request, session: Session): Reaction {
  const { peers, planner, shells, reportedCalls, questions } = guards;
  const startedAt = performance.now();
  const { call: tracked, earlier } = session.calls.request(toolCallOf(request.params), peers.protocolVersion >= 2);
  const options = optionsOf(request.params);
  const asked = { request, session, tracked, options };
  const call = shells.place(readCall(peers.dialect, tracked.fields, earlier), tracked, session);
  const { plan, effects: paths } = planner.onDisk(offersChoice(options) ? forPerson(call, "question") : call, session);
  const toolCallId = tracked.fields.toolCallId ?? "";
  const { reuse, ...precedent } = reportedCalls.precedentFor(session, toolCallId, plan);
  // It is the call that a hook has reported, and that is logged already.
  if (reuse && !isCancelled(session) && optionOfKind(options, reuse))
    return hold(...paths, reply(guards, asked, reuse));

  const channel = channelOf(guards, asked, plan);
  const cannotAllow = whyNotAllow(guards, asked, plan.call);
  const cannotReject = !optionOfKind(options, "reject_once");
  const effects = questions.ask(request.id.key, session, channel, {
    ...precedent,
    toolCallId,
    plan,
    cannotAllow,
    cannotReject,
    startedAt,
  });
  return (channel.passes ? pass : hold)(...paths, ...effects);
}

// A call that a hook reports as a question, and each way in which it ends.

import { readAnswer } from "../acp/permission.ts";
import type { Hook, HookCall } from "../agents/agent.ts";
import { readHookInput } from "../agents/hook-call.ts";
import { findAgent } from "../agents/registry.ts";
import { decodeText } from "../base/bytes.ts";
import { describeError } from "../base/errors.ts";
import type { CallRecord } from "../decision/inquiry.ts";
import { noteAlways, noteAnswer } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { outcomeOf } from "../model/decision.ts";
import type { HookOutcome, HookReport } from "../model/hook.ts";
import { RANK } from "../model/verdict.ts";
import { judge } from "../policy/judge.ts";
import type { Session } from "./connection.ts";
import type { Effect } from "./effects.ts";
import { emit, hold, send, warn } from "./effects.ts";
import type { Guards } from "./guards.ts";
import { failureText, QUESTION_OPTIONS, questionKey, questionText, withdrawalText } from "./hook-question.ts";
import type { Prompt } from "./prompt.ts";
import { promptMembers } from "./prompt.ts";
import type { Channel, OpenQuestion } from "./questions.ts";
import type { ReportedCall } from "./reported-calls.ts";
import { isForPerson } from "./reported-calls.ts";

const reply = (id: number, outcome: HookOutcome, reason?: string): Effect =>
  emit({ event: "hook-end", id, outcome, reason });
const block = (id: number, why: string): Effect => reply(id, "block", `${PREFIXES.blocked} ${why}`);

/** A hook reports a subagent's call under the editor's session, but the editor shows it in the subagent's. */
const homeOf = (session: Session, toolCallId = ""): Session => session.subagentCalls.get(toolCallId) ?? session;

function channelOf(guards: Guards, id: number, about: Omit<Prompt, "remarks">, reported: ReportedCall): Channel {
  const { questions, overseer } = guards;
  const { session, toolCall } = about;
  function end(open: OpenQuestion, record: CallRecord): Effect[] {
    const isAllowed = outcomeOf(record.answer) === "allowed";
    reported.state = isAllowed ? "allowed-by-person" : "blocked";
    if (isAllowed) return [questions.end(open, record), reply(id, "pass")];
    const why =
      record.answer === "reject_once" ? "the person rejected this call" : "the person did not allow this call";
    const failure: Effect[] = open.wait
      ? []
      : [{ type: "show", session, text: failureText(homeOf(session, record.toolCallId).id, record.toolCallId) }];
    return [questions.end(open, record), ...failure, block(id, why)];
  }
  return {
    show(reason) {
      const note = toolCall.kind === "execute" ? overseer.prepared()?.launcher.sandboxNote : undefined;
      const remarks = [`${PREFIXES.approval} ${reason}`, note ?? []].flat();
      const members = promptMembers(guards, { ...about, remarks });
      const text = questionText(questionKey(id), homeOf(session, toolCall.toolCallId).id, members);
      return [{ type: "show", session, text }];
    },
    settle(conclusion) {
      const state = ({ reject: "blocked", pass: "passed", allow: "allowed" } as const)[conclusion.type];
      reported.state = conclusion.by === "grant" ? "allowed-by-person" : state;
      return [conclusion.type === "reject" ? reply(id, "block", conclusion.message) : reply(id, "pass")];
    },
    abandon: (open, answer) => end(open, noteAnswer(open.inquiry, answer)),
    onAnswer(open, response) {
      const { answer } = readAnswer(response, QUESTION_OPTIONS);
      return hold(
        ...end(open, answer === "allow_always" ? noteAlways(open.inquiry) : noteAnswer(open.inquiry, answer)),
      );
    },
  };
}

function examine(guards: Guards, id: number, waiting: HookCall, hook: Hook): Effect[] {
  const { options, overseer, planner, reportedCalls, questions } = guards;
  const startedAt = performance.now();
  const session = overseer.sessionFor(waiting.sessionId);
  if (!session) throw new Error("it belongs to no session that the editor has opened");
  const knownId = hook.omitsCallId ? session.calls.claim(waiting.toolCall.rawInput) : waiting.toolCallId;
  if (session.turn === "cancelled") return [block(id, "the person cancelled the turn")];
  const { plan, effects: paths } = planner.onDisk(waiting.call, session);
  const isDenied = (): boolean => options.policy !== undefined && judge(options.policy, plan).rank === RANK.deny;
  if (isForPerson(plan) && (overseer.prepared()?.madeToAsk || (plan.call.asksPerson && !isDenied())))
    return [...paths, reply(id, "pass")];

  const toolCallId = knownId || `acp-fx-call-${id}`;
  const reported = reportedCalls.note(session, toolCallId, plan);
  // The prompt makes its own diff, from the whole file and in the session's version of the protocol.
  const toolCall = { ...waiting.toolCall, toolCallId, content: undefined };
  const channel = channelOf(guards, id, { plan, session, toolCall, folder: waiting.cwd }, reported);
  return [
    ...paths,
    ...guards.notices.due(session),
    ...questions.ask(questionKey(id), session, channel, { toolCallId, plan, arrival: "hook", startedAt }),
  ];
}

/** Agents run the call when a hook fails, so every fault of ours blocks it. */
export function onHookCall(guards: Guards, { id, agent, raw }: HookReport): Effect[] {
  try {
    const hook = findAgent(agent)?.hook;
    if (!hook) throw new Error(`acp-fx knows no hook of ${agent}`);
    const { waiting } = readHookInput(hook, decodeText(raw));
    return waiting ? examine(guards, id, waiting, hook) : [reply(id, "pass")];
  } catch (error) {
    const why = `acp-fx could not judge a call: ${describeError(error)}`;
    return [warn(`${PREFIXES.blocked} ${why}`), block(id, why)];
  }
}

/** The hook has stopped waiting. */
export function onHookGone({ questions, reportedCalls }: Guards, id: number): Effect[] {
  const open = questions.find(questionKey(id));
  if (!open) return [];
  const { key, session, inquiry, wait } = open;
  const { toolCallId } = inquiry.question.identity;
  // Should the agent run it or ask about it now, that is no longer a call that its hook has dealt with.
  reportedCalls.forget(session, toolCallId);
  const withdrawal: Effect[] = [
    send("client", withdrawalText(key)),
    { type: "show", session, text: failureText(homeOf(session, toolCallId).id, toolCallId) },
  ];
  return [questions.end(open, noteAnswer(inquiry, "unanswered")), ...(wait ? [] : withdrawal), reply(id, "gone")];
}

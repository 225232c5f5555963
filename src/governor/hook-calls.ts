// Sees each call that a hook reports through to exactly one answer, as `permissions.ts` does for a request.

import type { Response } from "../acp/messages.ts";
import { readAnswer } from "../acp/permission.ts";
import { readHookInput } from "../agents/hook-call.ts";
import type { Hook, HookCall } from "../agents/integration.ts";
import { integrationOf } from "../agents/integrations.ts";
import { policyFor } from "../agents/respelt-policy.ts";
import { setBounded } from "../base/bounded.ts";
import { decodeText } from "../base/bytes.ts";
import { describeError } from "../base/errors.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import { type Conclusion, decide, type Wait } from "../decision/decide.ts";
import { type Authority, type CallRecord, noteAlways, noteAnswer } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { type Answer, outcomeOf } from "../model/decision.ts";
import type { HookOutcome, HookReport } from "../model/hook.ts";
import { judge } from "../policy/judge.ts";
import { type Peers, REMEMBERED, type Session } from "./connection.ts";
import { type CarryOut, type Effect, emit, hold, log, type Reaction, send, tell, warn } from "./effects.ts";
import {
  failureText,
  isQuestionKey,
  QUESTION_OPTIONS,
  questionKey,
  questionText,
  withdrawalText,
} from "./hook-question.ts";
import type { Planner } from "./planner.ts";
import type { Ports } from "./ports.ts";
import { isForPerson, type Prepared, type ReportedCall, type ReportedCalls } from "./reported-calls.ts";

interface Pending {
  id: number;
  session: Session;
  toolCall: HookCall["toolCall"];
  reported: ReportedCall;
  /** Set while the gateway or the reviewer has it. After that, the person does. */
  wait?: Wait;
}

export interface HookCalls {
  onReport(report: HookReport): Effect[];
  /** The hook has stopped waiting. */
  onGone(id: number): Effect[];
  /** Nothing, unless it answers a question of ours. */
  onResponse(response: Response): Reaction | undefined;
  cancel(session: Session): Effect[];
  checks: ReadonlySet<Promise<void>>;
  close(): Effect[];
}

interface Needs {
  authority: Authority;
  peers: Peers;
  planner: Planner;
  reportedCalls: ReportedCalls;
  prepared(): Prepared | undefined;
  /** The editor's session in which the call is made, if there is one. */
  sessionFor(id: string): Session | undefined;
  audit: Ports["audit"];
  carryOut: CarryOut;
}

const reply = (id: number, outcome: HookOutcome, reason?: string): Effect =>
  emit({ event: "hook-end", id, outcome, reason });

function entryOf(id: number, { sessionId, toolCallId, ...rest }: CallRecord): AuditEntry {
  return { event: "decision", sessionId, toolCallId, requestId: questionKey(id), ...rest };
}

export function createHookCalls(needs: Needs): HookCalls {
  const { authority, peers, planner, reportedCalls, prepared, audit, carryOut } = needs;
  const pending = new Map<string, Pending>();
  const authorities = new Map<Hook, Authority>();
  const checks = new Set<Promise<void>>();

  /** Kept, because a policy's tables are compiled once for each object. */
  function authorityFor(hook: Hook): Authority {
    const known = authorities.get(hook) ?? {
      ...authority,
      policy: authority.policy && policyFor(hook, authority.policy),
    };
    authorities.set(hook, known);
    return known;
  }

  function follow(call: Pending, conclusion: Conclusion): Effect[] {
    const { id, session, toolCall, reported } = call;
    const { inquiry } = conclusion;
    reported.inquiry = inquiry;
    call.wait = undefined;
    const notices = conclusion.notices.flatMap(({ text, to }) => (to === "person" ? tell(session, text) : warn(text)));
    if (conclusion.type === "ask") {
      const note = toolCall.kind === "execute" ? prepared()?.launcher.sandboxNote : undefined;
      const remarks = [`${PREFIXES.approval} ${conclusion.reason}`, note ?? []].flat();
      const text = questionText(questionKey(id), session.id, toolCall, remarks, peers.protocolVersion);
      return [...notices, { type: "show", session, text }];
    }
    pending.delete(questionKey(id));
    // `decide` has logged it already.
    const entry = emit(entryOf(id, conclusion.record));
    if (conclusion.type === "reject") {
      reported.state = "blocked";
      return [...notices, entry, ...tell(session, conclusion.message), reply(id, "block", conclusion.message)];
    }
    const hasNoOpinion = inquiry.noOpinion !== undefined || conclusion.by === "outage";
    reported.state = conclusion.by === "grant" ? "allowed-by-person" : hasNoOpinion ? "left" : "allowed";
    return [...notices, entry, reply(id, "pass")];
  }

  function awaitConclusion(call: Pending, wait: Wait): Effect[] {
    call.wait = wait;
    const done = wait.conclusion.then((conclusion) => {
      checks.delete(done);
      if (conclusion) carryOut(follow(call, conclusion));
    });
    checks.add(done);
    return [];
  }

  function examine(id: number, hook: Hook, waiting: HookCall): Effect[] {
    const startedAt = performance.now();
    const session = needs.sessionFor(waiting.sessionId);
    if (!session) throw new Error("it belongs to no session that the editor has opened");
    if (session.turn === "cancelled") return [reply(id, "block", `${PREFIXES.blocked} the person cancelled the turn`)];
    const { plan, effects: paths } = planner.onDisk(waiting.call, session);
    const isDenied = (): boolean => authority.policy !== undefined && judge(authority.policy, plan).verdict === "deny";
    if (isForPerson(plan) && (prepared()?.madeToAsk || (plan.call.asksPerson && !isDenied())))
      return [reply(id, "pass")];

    const identity = { sessionId: session.id, toolCallId: waiting.toolCallId || `acp-fx-call-${id}` };
    const decided = decide(authorityFor(hook), {
      identity,
      plan,
      grants: session.grants,
      prompt: session.prompt,
      unprompted: { hasPrompt: true },
      startedAt,
      audit: audit && ((record) => audit(entryOf(id, record))),
    });
    const reported: ReportedCall = { inquiry: decided.inquiry, state: "open" };
    const call = { id, session, reported, toolCall: { ...waiting.toolCall, toolCallId: identity.toolCallId } };
    reportedCalls.note(session, identity.toolCallId, reported);
    setBounded(pending, questionKey(id), call, REMEMBERED);
    const { judgement } = decided.inquiry;
    return [
      ...paths,
      emit({ event: "request", requestId: questionKey(id), identity, plan, judgement }),
      ...(decided.type === "wait" ? awaitConclusion(call, decided) : follow(call, decided)),
    ];
  }

  /** Agents run the call when a hook fails, so every fault of ours blocks it. */
  function onReport({ id, agent, raw }: HookReport): Effect[] {
    try {
      const hook = integrationOf(agent)?.hook;
      if (!hook) throw new Error(`acp-fx knows no hook of ${agent}`);
      const { waiting } = readHookInput(hook, decodeText(raw));
      return waiting ? examine(id, hook, waiting) : [reply(id, "pass")];
    } catch (error) {
      const message = `${PREFIXES.blocked} acp-fx could not judge a call: ${describeError(error)}`;
      return [warn(message), reply(id, "block", message)];
    }
  }

  function end(call: Pending, record: CallRecord, outcome?: HookOutcome): Effect[] {
    const { id, session, reported, wait } = call;
    pending.delete(questionKey(id));
    wait?.withdraw();
    const isAllowed = outcomeOf(record.answer) === "allowed";
    reported.state = isAllowed ? "allowed-by-person" : "blocked";
    if (isAllowed) return [log(entryOf(id, record)), reply(id, "pass")];
    const why =
      record.answer === "reject_once" ? "the person rejected this call" : "the person did not allow this call";
    const failure: Effect[] = wait ? [] : [{ type: "show", session, text: failureText(session.id, record.toolCallId) }];
    return [log(entryOf(id, record)), ...failure, reply(id, outcome ?? "block", `${PREFIXES.blocked} ${why}`)];
  }

  const endAs = (call: Pending, answer: Answer, outcome?: HookOutcome): Effect[] =>
    end(call, noteAnswer(call.reported.inquiry, answer), outcome);

  return {
    onReport,
    onGone(id) {
      const call = pending.get(questionKey(id));
      if (!call) return [];
      // Should the agent run it or ask about it now, that is no longer a call that its hook has dealt with.
      reportedCalls.forget(call.session, call.toolCall.toolCallId ?? "");
      const withdrawal = call.wait ? [] : [send("client", withdrawalText(questionKey(id)))];
      return [...withdrawal, ...endAs(call, "unanswered", "gone")];
    },
    onResponse(response) {
      if (!isQuestionKey(response.id.key)) return undefined;
      const call = pending.get(response.id.key);
      if (!call || call.wait) return hold();
      const { answer } = readAnswer(response, QUESTION_OPTIONS);
      return hold(...(answer === "allow_always" ? end(call, noteAlways(call.reported.inquiry)) : endAs(call, answer)));
    },
    cancel: (session) =>
      [...pending.values()].flatMap((call) => (call.session === session ? endAs(call, "cancelled") : [])),
    checks,
    close: () => [...pending.values()].flatMap((call) => endAs(call, "unanswered")),
  };
}

// What hooks have reported, so that the agent's own requests and updates about those calls are understood.

import { isFinal } from "../acp/tracker.ts";
import { remembered, setBounded } from "../base/bounded.ts";
import { asString, type JsonObject } from "../base/json.ts";
import type { Question } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { addsNothing, escalates } from "../decision/same-call.ts";
import { quoteCall } from "../decision/wording.ts";
import type { Arrival } from "../model/decision.ts";
import { RANK } from "../model/verdict.ts";
import { describePlan, type Plan } from "../plan/plan.ts";
import { type Judgement, judge } from "../policy/judge.ts";
import type { Policy } from "../policy/rules.ts";
import { isHarmless } from "../policy/unprompted.ts";
import type { Peers, Session } from "./connection.ts";
import { rootOf } from "./connection.ts";
import { type Effect, log, tell } from "./effects.ts";
import type { Overseen } from "./oversight.ts";

export interface ReportedCall {
  plan: Plan;
  /** After a pass, the agent may still want to ask. */
  state: "open" | "blocked" | "passed" | "allowed" | "allowed-by-person";
  isOver?: boolean;
}

/** How to take a request: `reuse` answers it as the hook was answered, and the rest goes into its question. */
type Precedent = { reuse?: "allow_once" | "reject_once" } & Pick<Question, "arrival" | "isAllowedAlready">;

export interface ReportedCalls {
  note(session: Session, toolCallId: string, plan: Plan): ReportedCall;
  forget(session: Session, toolCallId: string): void;
  precedentFor(session: Session, toolCallId: string, plan: Plan): Precedent;
  /** `effects` say that a call ran with no request. If its hook reported it, that is no news, unless it was blocked. */
  vet(update: JsonObject, session: Session, effects: Effect[]): Effect[];
}

const REMEMBERED_CALLS = 1000;
/** Every agent's hook fires for these. Some fetches and searches run at the model's provider. */
const HOOKED_KINDS = new Set(["execute", "edit", "read", "delete", "move"]);

/** Only the person answers these, so no hook has anything to add. */
export const isForPerson = ({ call }: Plan): boolean => call.asksPerson !== undefined || call.kind === "switch_mode";

/** A rule under `sandbox` puts a question of its own. */
const sandboxRuleObjects = (judgement: Judgement | undefined): boolean =>
  judgement?.parts.some(({ category, rank }) => category === "sandbox" && rank > RANK.pass) ?? false;

function precedentOf({ state }: ReportedCall, plan: Plan, arrival: Arrival, policy: Policy | undefined): Precedent {
  const judgement = policy && judge(policy, plan);
  const wasLetBy = state !== "open" && state !== "blocked";
  // The request may know more, or another hook may have changed the arguments.
  if (wasLetBy && judgement?.rank === RANK.deny && !plan.call.isBookkeeping) return { arrival };
  if (escalates(plan))
    return { arrival: "request", isAllowedAlready: state === "allowed-by-person" && !sandboxRuleObjects(judgement) };
  if (state === "passed" && (arrival === "request" || !isHarmless(plan, judgement))) return { arrival };
  return { arrival, reuse: wasLetBy ? "allow_once" : "reject_once" };
}

export function createReportedCalls(
  peers: Peers,
  prepared: () => Overseen | undefined,
  policy?: Policy,
): ReportedCalls {
  const sessions = new WeakMap<Session, Map<string, ReportedCall>>();
  const warned = new WeakSet<Session>();

  // A hook reports a subagent's call under the editor's session, and the agent asks under the subagent's.
  const callsOf = (session: Session): Map<string, ReportedCall> =>
    remembered(sessions, rootOf(session), () => new Map());

  function precedentFor(session: Session, toolCallId: string, plan: Plan): Precedent {
    if (isForPerson(plan)) return { arrival: "request" };
    const arrival = prepared()?.madeToAsk ? "forced request" : "request";
    const reported = callsOf(session).get(toolCallId);
    return reported && !reported.isOver && addsNothing(reported.plan, plan)
      ? precedentOf(reported, plan, arrival, policy)
      : { arrival };
  }

  function ranThoughBlocked({ plan }: ReportedCall, session: Session, toolCallId: string): Effect[] {
    const { subject } = describePlan(plan);
    const { kind, title } = plan.call;
    return [
      log({ event: "unasked", sessionId: session.id, toolCallId, kind, title, subject, refused: true }),
      ...tell(session, `${PREFIXES.ungoverned}: ${quoteCall(plan)} ran although its hook blocked it`),
    ];
  }

  function silenceAlarm(session: Session, effects: Effect[]): Effect[] {
    const ran = effects.some(
      (effect) =>
        effect.type === "log" &&
        effect.entry.event === "unasked" &&
        !effect.entry.refused &&
        HOOKED_KINDS.has(effect.entry.kind),
    );
    const mend = prepared()?.launcher.whenSilent;
    if (!ran || !mend || warned.has(session)) return [];
    warned.add(session);
    const how = prepared()?.madeToAsk ? "is not asking about every call" : "ran a call that its hook never reported";
    return tell(session, `${PREFIXES.ungoverned}: ${peers.dialect.name} ${how}, so the rules may not hold. ${mend}.`);
  }

  function vet(update: JsonObject, session: Session, effects: Effect[]): Effect[] {
    const toolCallId = asString(update.toolCallId) ?? "";
    const calls = callsOf(session);
    // Agents reuse ids.
    if (calls.get(toolCallId)?.isOver && update.sessionUpdate === "tool_call") calls.delete(toolCallId);
    const reported = calls.get(toolCallId);
    if (!reported) return [...effects, ...silenceAlarm(session, effects)];
    const wasOver = reported.isOver;
    reported.isOver ||= isFinal(update.status);
    if (session.calls.get(toolCallId)?.refused) return effects;
    const isBlocked = reported.state === "blocked" || reported.state === "open";
    return isBlocked && !wasOver && update.status === "completed"
      ? ranThoughBlocked(reported, session, toolCallId)
      : [];
  }

  return {
    note(session, toolCallId, plan) {
      const call: ReportedCall = { plan, state: "open" };
      setBounded(callsOf(session), toolCallId, call, REMEMBERED_CALLS);
      return call;
    },
    forget: (session, toolCallId) => void callsOf(session).delete(toolCallId),
    precedentFor,
    vet,
  };
}

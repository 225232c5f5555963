// Asking is up to the agent. What it runs without asking cannot be stopped, but it need not go unseen.

import { mergeFields, type TrackedCall } from "../acp/tracker.ts";
import { AGENTS, readCall } from "../agents/registry.ts";
import type { JsonObject } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { callFromSubject } from "../calls/written.ts";
import type { UnaskedEntry } from "../decision/audit-entry.ts";
import { doubtAbout } from "../decision/combine.ts";
import { governs } from "../decision/decide.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { quoteCall } from "../decision/wording.ts";
import { type Call, describeCall, hasArguments, type ToolCall } from "../model/call.ts";
import type { LateVerdict } from "../model/verdict.ts";
import { judge } from "../policy/judge.ts";
import { referTo } from "../policy/rules.ts";
import { isUnnamedBookkeeping } from "../policy/unprompted.ts";
import type { Peers, Session } from "./connection.ts";
import { type Effect, emit, log, tell } from "./effects.ts";
import type { Guards } from "./guards.ts";

/** What the policy would have said. `denial` ends the sentence that reports the call. */
interface Hindsight {
  fields: LateVerdict;
  denial: string;
  effects: Effect[];
}

const CHANGING_KINDS = new Set(["edit", "delete", "move", "execute", "fetch"]);
const NO_HINDSIGHT: Hindsight = { fields: {}, denial: "", effects: [] };

/** Only for a call with no arguments: the result of waiting for a command, or of stopping it, names that command too. */
function commandThatRan(update: JsonObject, { fields }: TrackedCall): string | undefined {
  if (hasArguments(fields)) return undefined;
  return AGENTS.map((dialect) => dialect.commandThatRan?.(update)).find((command) => command !== undefined);
}

const labelsOf = ({ toolCallId = "", kind = "other", title = "" }: ToolCall, session: Session): UnaskedEntry => ({
  sessionId: session.id,
  toolCallId,
  kind,
  title,
});

function judgeLate(call: Call, session: Session, { options, planner }: Guards): Hindsight {
  const { policy, plansUnasked } = options;
  if (!policy && !plansUnasked) return NO_HINDSIGHT;
  // What ran with no request never left the sandbox.
  const operations = call.operations.filter(({ type }) => type !== "escalation");
  const { plan, effects } = planner.onDisk({ ...call, operations }, session);
  const judgement = policy && judge(policy, plan);
  if (plansUnasked) effects.push(emit({ event: "hindsight", plan, judgement }));
  if (!policy || !judgement || isUnnamedBookkeeping(policy, plan, judgement)) return { ...NO_HINDSIGHT, effects };
  const { verdict, rule, reason } = judgement;
  const denial = verdict === "deny" ? `, and the policy denies it: ${reason}` : "";
  return { fields: { verdict, rule: rule && referTo(rule), reason }, denial, effects };
}

function reportCommand(subject: string, { fields }: TrackedCall, session: Session, guards: Guards): Effect[] {
  const late = judgeLate(callFromSubject("bash", subject), session, guards);
  const message = `${PREFIXES.plain} The command that ran with no request was: ${shorten(subject, 200)}${late.denial}`;
  return [
    ...late.effects,
    log({ event: "unasked-command", ...labelsOf(fields, session), subject, ...late.fields }),
    ...(governs(guards.options) ? tell(session, message) : []),
  ];
}

/** A result replaces a call's content and may replace its title, so those are taken from before it. */
function fieldsThatRan(update: JsonObject, { fields }: TrackedCall, before: ToolCall, { dialect }: Peers): ToolCall {
  const described = update.status === "in_progress" ? {} : { title: before.title, content: before.content };
  const recovered = hasArguments(fields) ? undefined : dialect.argumentsInResult?.(update, fields);
  return mergeFields(fields, { ...described, rawInput: recovered });
}

function reportCall(
  update: JsonObject,
  tracked: TrackedCall,
  before: ToolCall,
  session: Session,
  guards: Guards,
): Effect[] {
  const fields = fieldsThatRan(update, tracked, before, guards.peers);
  const command = commandThatRan(update, tracked);
  const read =
    command === undefined ? readCall(guards.peers.dialect, fields, before) : callFromSubject("bash", command);
  // Any answer completes a question.
  if (read.asksPerson && tracked.asked) return [];
  const call = guards.shells.place(read, tracked, session);
  const { category, subject } = describeCall(call);
  const isMcp = category.startsWith("mcp_") && !call.isBookkeeping;
  const hasSubject = hasArguments(fields) || (call.kind !== "other" && !call.isBookkeeping && !doubtAbout(call));
  const late = (hasSubject || isMcp) && !tracked.asked ? judgeLate(call, session, guards) : NO_HINDSIGHT;
  const known = hasSubject ? subject : undefined;
  const labels = labelsOf(tracked.fields, session);
  const entry = log({
    event: "unasked",
    ...labels,
    subject: known,
    refused: tracked.asked || undefined,
    ...late.fields,
  });

  const isAlarming = late.denial || isMcp || CHANGING_KINDS.has(call.kind) || (tracked.asked && !call.isBookkeeping);
  // To pass a call is to let the agent run it unasked, if it will.
  if (!governs(guards.options) || !isAlarming || late.fields.verdict === "pass") return [...late.effects, entry];
  const plan = guards.planner.asWritten(call, session);
  const what = hasSubject || isMcp ? quoteCall(plan) : `a call titled "${shorten(call.title, 200)}"`;
  const how = tracked.asked ? "ran although its request was refused" : "ran with no permission request";
  return [...late.effects, entry, ...tell(session, `${PREFIXES.ungoverned}: ${what} ${how}${late.denial}`)];
}

function report(
  update: JsonObject,
  tracked: TrackedCall,
  before: ToolCall,
  wasInProgress: boolean,
  session: Session,
  guards: Guards,
): Effect[] {
  if (tracked.reported) {
    const command = commandThatRan(update, tracked);
    return command === undefined ? [] : reportCommand(command, tracked, session, guards);
  }
  const showsRun =
    guards.peers.dialect.showsRun?.(update, tracked.fields, wasInProgress) ??
    (update.status === "in_progress" || update.status === "completed");
  const hadLeave = tracked.asked && !(tracked.refused && update.status === "completed");
  if (!showsRun || hadLeave) return [];
  tracked.reported = true;
  return reportCall(update, tracked, before, session, guards);
}

export function followToolCall(update: JsonObject, session: Session, guards: Guards): Effect[] {
  const { call: tracked, before, previousStatus } = session.calls.update(update, guards.peers.protocolVersion >= 2);
  guards.shells.follow(update, tracked, session);
  return report(update, tracked, before, previousStatus === "in_progress", session, guards);
}

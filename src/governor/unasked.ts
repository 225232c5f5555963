// Asking is up to the agent. What it runs without asking cannot be stopped, but it need not go unseen.

import { mergeFields, type TrackedCall } from "../acp/tracker.ts";
import { DIALECTS, readCall } from "../agents/dialects.ts";
import type { JsonObject } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { callFromSubject } from "../calls/written.ts";
import type { UnaskedCall } from "../decision/audit-entry.ts";
import { doubtAbout } from "../decision/combine.ts";
import { governs } from "../decision/decide.ts";
import type { Authority } from "../decision/inquiry.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { isOwnBusiness } from "../decision/unprompted.ts";
import { type Call, describeCall, hasArguments, type ToolCall } from "../model/call.ts";
import type { LateVerdict } from "../model/verdict.ts";
import { judge } from "../policy/judge.ts";
import { referTo } from "../policy/rules.ts";
import type { Peers, Session } from "./connection.ts";
import { type Effect, emit, log, tell } from "./effects.ts";
import type { Planner } from "./planner.ts";
import type { GovernorOptions } from "./ports.ts";
import type { ShellDirectories } from "./shell-directory.ts";

export interface Watch {
  authority: Authority & Pick<GovernorOptions, "plansUnasked">;
  peers: Peers;
  planner: Planner;
  shells: ShellDirectories;
}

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
  return DIALECTS.map((dialect) => dialect.commandThatRan?.(update)).find((command) => command !== undefined);
}

const labelsOf = ({ toolCallId = "", kind = "other", title = "" }: ToolCall, session: Session): UnaskedCall => ({
  sessionId: session.id,
  toolCallId,
  kind,
  title,
});

function judgeLate(call: Call, session: Session, { authority, planner }: Watch): Hindsight {
  const { policy, plansUnasked } = authority;
  if (!policy && !plansUnasked) return NO_HINDSIGHT;
  // What ran with no request never left the sandbox.
  const operations = call.operations.filter(({ type }) => type !== "escalation");
  const { plan, effects } = planner.onDisk({ ...call, operations }, session);
  const judgement = policy && judge(policy, plan);
  if (plansUnasked) effects.push(emit({ event: "hindsight", plan, judgement }));
  if (!judgement) return { ...NO_HINDSIGHT, effects };
  if (isOwnBusiness(call, judgement)) return { ...NO_HINDSIGHT, effects };
  const { verdict, rule, reason } = judgement;
  const denial = verdict === "deny" ? `, and the policy denies it: ${reason}` : "";
  return { fields: { verdict, rule: rule && referTo(rule) }, denial, effects };
}

function reportCommand(subject: string, { fields }: TrackedCall, session: Session, watch: Watch): Effect[] {
  const late = judgeLate(callFromSubject("bash", subject), session, watch);
  const message = `${PREFIXES.plain} The command that ran with no request was: ${shorten(subject, 200)}${late.denial}`;
  return [
    ...late.effects,
    log({ event: "unasked-command", ...labelsOf(fields, session), subject, ...late.fields }),
    ...(governs(watch.authority) ? tell(session, message) : []),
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
  watch: Watch,
): Effect[] {
  const fields = fieldsThatRan(update, tracked, before, watch.peers);
  const command = commandThatRan(update, tracked);
  const read = command === undefined ? readCall(watch.peers.dialect, fields, before) : callFromSubject("bash", command);
  // Any answer completes a question.
  if (read.asksPerson && tracked.asked) return [];
  const call = watch.shells.place(read, tracked, session);
  const { category, subject } = describeCall(call);
  const isMcp = category.startsWith("mcp_") && !call.isBookkeeping;
  const hasSubject = hasArguments(fields) || (call.kind !== "other" && !call.isBookkeeping && !doubtAbout(call));
  const late = (hasSubject || isMcp) && !tracked.asked ? judgeLate(call, session, watch) : NO_HINDSIGHT;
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
  if (!governs(watch.authority) || !isAlarming) return [...late.effects, entry];
  const what = `${isMcp ? category : call.kind} call "${shorten(known ?? call.title, 200)}"`;
  const how = tracked.asked ? "ran although its request was refused" : "ran with no permission request";
  return [...late.effects, entry, ...tell(session, `${PREFIXES.ungoverned}: ${what} ${how}${late.denial}`)];
}

function report(
  update: JsonObject,
  tracked: TrackedCall,
  before: ToolCall,
  wasInProgress: boolean,
  session: Session,
  watch: Watch,
): Effect[] {
  if (tracked.reported) {
    const command = commandThatRan(update, tracked);
    return command === undefined ? [] : reportCommand(command, tracked, session, watch);
  }
  const showsRun =
    watch.peers.dialect.showsRun?.(update, tracked.fields, wasInProgress) ??
    (update.status === "in_progress" || update.status === "completed");
  const hadLeave = tracked.asked && !(tracked.refused && update.status === "completed");
  if (!showsRun || hadLeave) return [];
  tracked.reported = true;
  return reportCall(update, tracked, before, session, watch);
}

export function followToolCall(update: JsonObject, session: Session, watch: Watch): Effect[] {
  const { call: tracked, before, previousStatus } = session.calls.update(update, watch.peers.protocolVersion >= 2);
  watch.shells.follow(update, tracked, session);
  return report(update, tracked, before, previousStatus === "in_progress", session, watch);
}

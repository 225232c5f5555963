// The calls in an audit log. An entry keeps less of a call than a recording does, and what it lost is never allowed.

import { planCall } from "../agents/planning.ts";
import { findAgent } from "../agents/registry.ts";
import { asObject, asString, isOneOf, type JsonObject, lookUp, tryParseJson } from "../base/json.ts";
import { headOf } from "../base/json-rows.ts";
import { shorten } from "../base/text.ts";
import { withOperations } from "../calls/tools.ts";
import { callFromSubject } from "../calls/written.ts";
import { TERMINAL_HOOK_ID } from "../decision/audit-entry.ts";
import { queryAudit } from "../decision/audit-query.ts";
import { isQuestionKey } from "../governor/hook-question.ts";
import { type Call, describeCall } from "../model/call.ts";
import { CATEGORY_OF_KIND, categoryNamed, effectOf } from "../model/categories.ts";
import type { Arrival, DecisionRecord } from "../model/decision.ts";
import { isHook } from "../model/decision.ts";
import type { Answerer, PastCall } from "../model/past-call.ts";
import { flavourOf, NEUTRAL_PLACE } from "../model/place.ts";
import { CALL, DECISION, readStored, upgradeDecision } from "../model/stored.ts";
import { VERDICTS } from "../model/verdict.ts";
import { judge } from "../policy/judge.ts";
import type { Policy, Rule } from "../policy/rules.ts";
import { policyOfRules } from "../policy/rules.ts";
import { homeNamedIn } from "../recording/import/home.ts";
import { compareWithRecord } from "./changes.ts";
import type { Topic } from "./overview.ts";
import type { ReplayedCall } from "./results.ts";
import { noteRecorded, noteReplayed, requestRow } from "./rows.ts";

const ALLOW_ALL: Rule = { key: "*", pattern: "*", verdict: "allow", file: "", line: 0 };
const MOST_UNNAMED = 1000;
const KNOWN_EVENTS = ["decision", "unasked", "unasked-command", "mode", "refusal", "output"];

/** The first line may be the stump of an entry, or longer than what is read of it. */
export function isAuditLog(file: string): boolean {
  const head = headOf(file);
  const { v, event } = asObject(tryParseJson(head.split("\n", 1)[0] ?? ""));
  return (v !== undefined && typeof event === "string") || /^\{"v": ?\d+, ?"at": ?"/m.test(head);
}

const cutOf = ({ cut }: JsonObject): PastCall["cut"] => (cut === undefined || cut === "text" ? cut : "call");

const doubting = (call: Call, why: string): Call =>
  withOperations(call, { type: "unknown", category: describeCall(call).category, why });

/** A subject joins a call's paths or URLs with commas, and does not say what was done to each, or by which tool. */
function callFromLabels(category: string, subject: string, title: string): Call {
  const isList = effectOf(category) !== undefined || category === "web_fetch";
  const pieces = isList ? subject.split(", ") : [subject];
  const names = category === "edit" ? ["write_file", "edit_file"] : [category];
  const operations = pieces.flatMap((piece) => names.flatMap((name) => callFromSubject(name, piece).operations));
  const call = { ...callFromSubject(category, subject), title, operations };
  if (pieces.length > 1) return doubting(call, "the log does not say what the call did to each thing that it names");
  const hasArguments = categoryNamed(category) ? subject !== title : tryParseJson(subject) !== undefined;
  return category === "bash" || hasArguments ? call : doubting(call, "the log does not hold this call's arguments");
}

/** A log that names no place has paths that are relative to the workspace, and commands as they were written. */
function placed(call: Call, entry: JsonObject): Pick<PastCall, "call" | "place"> {
  const workspace = asString(entry.workspace);
  const named = workspace === undefined ? homeNamedIn(describeCall(call).subject) : undefined;
  const home = asString(entry.home) ?? named ?? NEUTRAL_PLACE.home;
  const place = { workspace: workspace ?? NEUTRAL_PLACE.workspace, home };
  if (named) return { place, call: doubting(call, "the log does not say where the workspace was") };
  const runs = call.operations.some(({ type }) => type === "command");
  return { place, call: runs ? { ...call, cwd: asString(entry.cwd) ?? call.cwd } : call };
}

/**
 * Whether the rule or the doubt that stopped the call then still reaches it. If not, it went by something that the
 * log lacks: a symbolic link, a directory, the files that a glob matched.
 */
function createCauseCheck(): (record: DecisionRecord, past: Pick<PastCall, "call" | "place">) => boolean {
  const probes = new Map<string, Policy>();
  return ({ verdict, rule, doubted, policyHash }, { call, place }) => {
    if (verdict === "allow" || verdict === "pass" || verdict === undefined || policyHash === undefined) return true;
    if (rule ? rule.pattern === "*" : !doubted) return true;
    const key = JSON.stringify([rule?.category, rule?.pattern]);
    const cause: Rule[] = rule ? [{ ...ALLOW_ALL, key: rule.category, pattern: rule.pattern, verdict: "deny" }] : [];
    const probe = probes.get(key) ?? policyOfRules([ALLOW_ALL, ...cause]);
    probes.set(key, probe);
    const now = judge(probe, planCall(call, { ...place, flavour: flavourOf(place.workspace) })).verdict;
    return verdict === "deny" ? now === "deny" : now !== "allow";
  };
}

function arrivalInOldLog({ requestId, by, leftToAgent }: DecisionRecord, agent = ""): Arrival {
  const canAsk = by === "person" || findAgent(agent)?.hook?.canAsk({}, {}) !== false;
  if (requestId === TERMINAL_HOOK_ID) return canAsk ? "hook" : "hook that cannot ask";
  if (isQuestionKey(requestId)) return "hook";
  return leftToAgent ? "forced request" : "request";
}

function decisionIn(entry: JsonObject): DecisionRecord | undefined {
  const record = entry.event === "decision" ? readStored(DECISION, entry) : undefined;
  return record && upgradeDecision(record);
}

/** In a terminal nobody decides in shadow. */
const answererOf = ({ shadow, leftToAgent, by }: DecisionRecord): Answerer => (shadow && leftToAgent ? "agent" : by);

function answered(
  entry: JsonObject,
  record: DecisionRecord,
  keepsCause: ReturnType<typeof createCauseCheck>,
): PastCall {
  const { sessionId, toolCallId, title, kind, category, subject, answer, shadow, leftToAgent, reason } = record;
  const kept = placed(readStored(CALL, entry.call) ?? { ...callFromLabels(category, subject, title), kind }, entry);
  const arrival = record.arrival ?? arrivalInOldLog(record, asString(entry.agent));
  const hasCause = keepsCause(record, kept);
  // Where there was no policy, the log has the gateway's verdict in its place.
  const verdict = record.gateway && record.policyHash === undefined ? undefined : record.verdict;
  return {
    sessionId,
    toolCallId,
    agent: isHook(arrival) ? asString(entry.agent) : undefined,
    place: kept.place,
    cut: cutOf(entry),
    call: hasCause ? kept.call : doubting(kept.call, `the log lacks what decided this call then (${reason})`),
    stoppedOnDisk: hasCause ? undefined : record.rule,
    ending: { type: "answered", answer, by: answererOf(record), verdict, shadow, leftToAgent },
    arrival,
  };
}

/** It has only a kind and perhaps a subject. With no category to go by, it gets no verdict. */
function ran(entry: JsonObject): PastCall {
  const kind = asString(entry.kind) ?? "other";
  const title = asString(entry.title) ?? "";
  const subject = asString(entry.subject);
  const category = lookUp(CATEGORY_OF_KIND, kind);
  const identity = { sessionId: asString(entry.sessionId) ?? "", toolCallId: asString(entry.toolCallId) ?? "" };
  const call =
    readStored(CALL, entry.call) ?? (category && subject ? callFromLabels(category, subject, title) : undefined);
  const unnamed: Call = { kind, title, input: {}, operations: [] };
  return {
    ...identity,
    ...placed(call ? { ...call, kind } : unnamed, entry),
    ending: { type: "ran" },
    cut: cutOf(entry),
  };
}

export interface Skipped {
  /** The numbers of those that cannot be read. */
  lines: number[];
  /** Those of a kind, or with an answer, that this version does not know. */
  entries: number;
}

export function* auditedCalls(file: string, since: number, skipped: Skipped): Generator<PastCall> {
  const keepsCause = createCauseCheck();
  // An agent may name a command only once it has run, in a second entry.
  const unnamed = new Map<string, PastCall>();
  for (const entry of queryAudit(file, Number.isFinite(since) ? { since } : {}, skipped.lines)) {
    const record = decisionIn(entry);
    if (record) yield answered(entry, record, keepsCause);
    else if (entry.event === "decision" || !isOneOf(KNOWN_EVENTS, entry.event)) skipped.entries++;
    if (!isOneOf(["unasked", "unasked-command"], entry.event) || entry.refused) continue;
    const past = ran(entry);
    const key = `${past.sessionId}\n${past.toolCallId}`;
    const earlier = unnamed.get(key);
    unnamed.delete(key);
    if (entry.event === "unasked-command") {
      if (earlier) yield past;
      continue;
    }
    if (earlier) yield earlier;
    if (past.call.kind === "execute" && entry.subject === undefined && unnamed.size < MOST_UNNAMED)
      unnamed.set(key, past);
    else yield past;
  }
  yield* unnamed.values();
}

/** An entry as a replay under the policy of its time would give it. */
export function rowAsLogged(entry: JsonObject): ReplayedCall<Topic[]> | undefined {
  const record = decisionIn(entry);
  if (!record) return undefined;
  const { category, subject } = record;
  const verdict = isOneOf(VERDICTS, entry.combined) ? entry.combined : record.verdict;
  const name = shorten(category === "bash" ? subject : `${category} ${subject}`, 100);
  const digest = [{ name, category, obstacle: "`acp-fx policy suggest` works it out from the policy" }];
  const row = requestRow("", record, { ...record, verdict, digest }, 0);
  const by = answererOf(record);
  const wouldAsk = by === "agent" && verdict === "ask" && !record.reason.startsWith("no opinion");
  noteRecorded(row, { ...record, verdict, by, shadow: record.shadow || by === "person" });
  if (!wouldAsk) noteReplayed(row, record);
  // In shadow the person answered everything, and only an ask would have been a prompt.
  if (verdict === "allow" || verdict === "deny") row.decision.replayed.by = "policy";
  compareWithRecord(row, true);
  return row;
}

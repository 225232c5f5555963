// What became of a call, in the words that both the terminal and the page use. None of it is escaped yet.

import { lookUp } from "../../base/json.ts";
import { count } from "../../base/text.ts";
import type { Review } from "../../model/decision.ts";
import type { RuleReference, Verdict } from "../../model/verdict.ts";
import { ruleSays } from "../../policy/judge.ts";
import type { CallItem } from "../../replay/conversation/items.ts";
import { duration, rulePlace, ruleText } from "../terminal.ts";

/** One voice on a call. `label` says whose it is, where it is not simply the policy's. */
export interface Stance {
  label?: string;
  verdict?: Verdict;
  reason: string;
}

/** Why a call needs a second look. */
export interface Concern {
  kind: "ran-anyway" | "ran-denied" | "disagreement" | "shadow";
  text: string;
}

/** Those who answer for reasons of their own, which are not the policy's. */
const OTHER_DECIDERS: Record<string, string> = {
  gateway: "the gateway",
  outage: "the gateway was out",
  grant: "an earlier answer",
};

export const wasRejected = ({ decision, ranAnyway }: CallItem): boolean =>
  decision?.recorded === "rejected" && !ranAnyway;

function outcomeText({ decision, answer, governed }: CallItem): string {
  if (!decision || decision.recorded === "unanswered") return "never answered";
  const { recorded, by } = decision;
  if (answer === "error") return "answered with an error";
  if (recorded === "allowed" && by === "policy" && governed?.verdict === "ask") return "left to the agent";
  return `${answer?.endsWith("_always") ? "always " : ""}${recorded} by ${by}`;
}

export function answerOf(call: CallItem): string {
  const { decision, unasked, waitedMs, byHook } = call;
  if (call.approval === "unknown") return "approval not recorded";
  if (!decision && !byHook) return unasked ? "ran with no request" : "no request";
  if (!decision) return "reported by a hook";
  const wait = waitedMs === undefined || decision.recorded === "unanswered" ? "" : ` after ${duration(waitedMs)}`;
  return `${outcomeText(call)}${wait}${byHook ? ", through a hook" : ""}`;
}

const wasStopped = (call: CallItem): boolean =>
  wasRejected(call) || (call.decision?.recorded === "cancelled" && !call.ranAnyway);

export function statusOf(call: CallItem): string {
  const { status, t, endedAt, exitCode, askedAgain } = call;
  if (wasStopped(call)) return "did not run";
  const code = exitCode ? ` with exit code ${exitCode}` : "";
  if (endedAt !== undefined) return `${status}${code} in ${duration(endedAt - t)}`;
  if (askedAgain) return "then asked about again";
  return exitCode === undefined ? "no end was reported" : `ended${code}`;
}

/** What to say of a call's changes, unless they were made. */
export function doubtAboutChanges(call: CallItem): string | undefined {
  if (wasStopped(call)) return "not applied";
  if (call.status === "completed") return undefined;
  return call.endedAt === undefined ? "not known to be applied" : `the call ${call.status}`;
}

function ruleReason(verdict: Verdict, rule: RuleReference | undefined): string {
  if (!rule) return verdict === "ask" ? "no rule decides it" : "no single rule decides it";
  return `${ruleSays(verdict, rule.category)} ${ruleText(rule)} (${rulePlace(rule)})${rule.reason ? `: ${rule.reason}` : ""}`;
}

function reviewOpinion({ model, decision, reason, ms, tokens }: Review): Stance {
  const spent = [duration(ms), tokens ? count((tokens.input ?? 0) + (tokens.output ?? 0), "token") : []].flat();
  return {
    label: `the reviewer ${model}`,
    verdict: decision === "allow" ? "allow" : "ask",
    reason: `${reason} (${spent.join(", ")})`,
  };
}

function recordedOpinions({ governed, decision }: CallItem): Stance[] {
  if (!governed) return [];
  const { verdict, gateway, rule, reason, shadow, review } = governed;
  const other = lookUp(OTHER_DECIDERS, decision?.by);
  const label = shadow ? "in shadow" : undefined;
  // Where another has had the last word, the record's reason is theirs, and only the rule tells of the policy.
  const ofPolicy = verdict ? [{ label, verdict, reason: ruleReason(verdict, rule) }] : [];
  const ofReviewer = review ? [reviewOpinion(review)] : [];
  if (other) return [...ofPolicy, ...ofReviewer, { label: other, reason }];
  if (review) return [...ofPolicy, ...ofReviewer];
  if (verdict) return [{ label, verdict, reason }];
  return [{ label: "the gateway", verdict: gateway === "outage" ? undefined : gateway, reason }];
}

function presentOpinion({ decision, hindsight }: CallItem): Stance | undefined {
  const caveat = (decision ?? hindsight)?.dependsOnMasked ? "; this could depend on a masked value" : "";
  if (decision) {
    const { verdict, rule, replayed } = decision;
    const reason = replayed.by === "reviewer" ? ruleReason(verdict, rule ?? undefined) : decision.reason;
    return { verdict, reason: reason + caveat };
  }
  const { verdict, rule } = hindsight ?? {};
  return verdict && { verdict, reason: `${rule ? "would have been " : ""}${ruleReason(verdict, rule)}${caveat}` };
}

/** `judged` says that a policy was given now, beside any that governed the session. */
export function opinionsOn(call: CallItem, judged: boolean): Stance[] {
  const recorded = recordedOpinions(call);
  const present = judged ? presentOpinion(call) : undefined;
  if (!present) return recorded;
  const then = recorded.find(({ verdict }) => verdict === call.governed?.verdict && verdict !== undefined);
  if (!then) return [present, ...recorded];
  const others = recorded.filter((opinion) => opinion !== then);
  const isSame = then.verdict === present.verdict && call.governed?.rule?.pattern === call.decision?.rule?.pattern;
  if (isSame) return [{ ...present, label: then.label }, ...others];
  return [{ ...then, label: then.label ?? "then" }, ...others, { ...present, label: "now" }];
}

function disagreement({ decision }: CallItem): string | undefined {
  if (!decision?.change) return undefined;
  const { change, recordedVerdict, recorded, verdict } = decision;
  const before = recordedVerdict ? `the policy then said ${recordedVerdict}` : `it was ${recorded}`;
  return `${change}: ${before}, and this policy says ${verdict}`;
}

function shadowDifference({ decision }: CallItem, judged: boolean): string | undefined {
  if (!decision?.shadow || decision.by !== "person") return undefined;
  const verdict = judged ? decision.verdict : decision.recordedVerdict;
  if (decision.recorded === "allowed" && verdict === "deny")
    return "the person allowed it, and the policy would have denied it";
  return decision.recorded === "rejected" && verdict === "allow"
    ? "the person rejected it, and the policy would have allowed it"
    : undefined;
}

/** The gravest first. */
export function concernsAbout(call: CallItem, judged: boolean): Concern[] {
  const { ranAnyway, decision, hindsight } = call;
  const texts: [Concern["kind"], string | false | undefined][] = [
    ["ran-anyway", ranAnyway && `it ran although it was ${decision?.recorded}`],
    ["ran-denied", !decision && hindsight?.verdict === "deny" && "it ran, and this policy would have denied it"],
    ["disagreement", judged && disagreement(call)],
    ["shadow", shadowDifference(call, judged)],
  ];
  return texts.flatMap(([kind, text]) => (text ? [{ kind, text }] : []));
}

/** In a few words, why the call is listed under this finding. */
export function groundsOf(call: CallItem, finding: string): string {
  const { decision, governed, hindsight } = call;
  const under = (rule?: RuleReference | null): string => (rule ? `, under ${ruleText(rule)}` : "");
  if (!decision) return hindsight?.rule ? `under ${ruleText(hindsight.rule)}` : "";
  if (finding === "disagreement") return `${decision.change} to ${decision.verdict}${under(decision.rule)}`;
  if (finding === "shadow") return outcomeText(call) + under(decision.rule ?? governed?.rule);
  return outcomeText(call) + under(decision.by === "policy" ? governed?.rule : undefined);
}

/** What passed between acp-fx and the reviewing model, each under its name. */
export function exchangeOf({ governed }: CallItem): { label: string; text: string }[] {
  const { shown = "", reply = "" } = governed?.review ?? {};
  return [
    { label: "Shown to the reviewer", text: shown },
    { label: "The reviewer's reply", text: reply },
  ].filter(({ text }) => text !== "");
}

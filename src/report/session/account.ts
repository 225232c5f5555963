// What became of a call, in the words that both the terminal and the page use. None of it is escaped yet.

import { lookUp } from "../../base/json.ts";
import { count } from "../../base/text.ts";
import type { Review } from "../../model/decision.ts";
import type { RuleReference, Verdict } from "../../model/verdict.ts";
import { ruleSays } from "../../policy/judge.ts";
import { isOverruled } from "../../replay/changes.ts";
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
  kind: "ran-anyway" | "ran-denied" | "disagreement" | "shadow" | "would-deny";
  text: string;
}

/** Those who answer for reasons of their own, which are not the policy's. */
const OTHER_DECIDERS: Record<string, string> = {
  gateway: "the gateway",
  outage: "the gateway was out",
  grant: "an earlier answer",
};
const DECIDER_NAMES: Record<string, string> = {
  agent: "the agent's own rules",
  grant: 'an earlier "always"',
  outage: "default, with the gateway out",
};

export const withoutPrefix = (notice: string): string => notice.replace(/^\[ACP\] (Denied by policy: )?/, "");

export const wasRejected = ({ decision, denial, ranAnyway }: CallItem): boolean =>
  denial !== undefined || (decision?.recorded === "rejected" && !ranAnyway);

export function deciderOf({ decision, denial }: CallItem): string {
  const by = denial?.by ?? decision?.by ?? "";
  return lookUp(DECIDER_NAMES, by) ?? by;
}

/** An agent that is told nothing goes on as if it had been allowed, but acp-fx has allowed nothing. */
export function wasLeftToAgent({ decision, governed }: CallItem): boolean {
  if (governed?.leftToAgent) return true;
  const verdict = governed?.verdict;
  return decision?.recorded === "allowed" && decision.by === "policy" && (verdict === "ask" || verdict === "pass");
}

function outcomeText(call: CallItem): string {
  const { decision, answer, governed, denial } = call;
  if (denial) return `rejected by ${deciderOf(call)}`;
  if (!decision || decision.recorded === "unanswered") return "never answered";
  const { recorded, by } = decision;
  if (answer === "error") return "answered with an error";
  if (wasLeftToAgent(call)) return "left to the agent";
  // Without its record of the decision, an allow cannot be told from a call that was left to the agent.
  if (recorded === "allowed" && by === "policy" && !governed) return "let through by acp-fx";
  if (recorded === "cancelled" && by === "agent") return "dropped by the agent";
  return `${answer?.endsWith("_always") ? "always " : ""}${recorded} by ${deciderOf(call)}`;
}

export function answerOf(call: CallItem): string {
  const { decision, unasked, waitedMs, byHook } = call;
  if (call.denial) return outcomeText(call);
  if (call.approval === "unknown" || (call.isHistory && !decision)) return "approval not recorded";
  if (!decision && !byHook) return unasked ? "ran with no request" : "no request";
  if (!decision) return "reported by a hook";
  const isWait = waitedMs !== undefined && decision.recorded !== "unanswered" && !wasLeftToAgent(call);
  const wait = isWait ? ` after ${duration(waitedMs)}` : "";
  return `${outcomeText(call)}${wait}${byHook ? ", through a hook" : ""}`;
}

const wasStopped = (call: CallItem): boolean =>
  wasRejected(call) || (call.decision?.recorded === "cancelled" && !call.ranAnyway);

export function statusOf(call: CallItem): string {
  const { status, t, endedAt, exitCode, askedAgain } = call;
  if (wasStopped(call)) return "did not run";
  const code = exitCode ? ` with exit code ${exitCode}` : "";
  if (endedAt !== undefined && call.isHistory) return status + code;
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

function recordedOpinions({ governed, decision, denial }: CallItem): Stance[] {
  if (!governed && denial?.reason)
    return [{ verdict: "deny", reason: withoutPrefix(denial.reason).replace(/^.*? was rejected: /, "") }];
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
  const { verdict, rule, reason } = hindsight ?? {};
  return verdict && { label: "in hindsight", verdict, reason: (reason ?? ruleReason(verdict, rule)) + caveat };
}

function whyNoVerdict(call: CallItem, judged: boolean): string {
  if (call.isHistory) return "it is from before this recording";
  if (call.denial?.by === "agent" && !call.decision) return "the agent stopped it before it asked";
  if (call.reviews) return "it is the agent's own review of another call";
  if (!judged) return "none was recorded, and no --policy was given";
  if (call.unasked && call.isBookkeeping) return "it only organises the agent's own work, and no rule names it";
  if (call.unasked) return "the agent does not say enough of what it did";
  return `${call.status === "failed" ? "it failed, and " : ""}the recording holds no request for it`;
}

function allOpinions(call: CallItem, judged: boolean): Stance[] {
  const recorded = recordedOpinions(call);
  const present = judged ? presentOpinion(call) : undefined;
  if (!present) return judged ? recorded.map((one) => ({ ...one, label: one.label ?? "then" })) : recorded;
  const then = recorded.find(({ verdict }) => verdict === call.governed?.verdict && verdict !== undefined);
  if (!then) return [present, ...recorded];
  const others = recorded.filter((opinion) => opinion !== then);
  const isSame = then.verdict === present.verdict && call.governed?.rule?.pattern === call.decision?.rule?.pattern;
  if (isSame) return [{ ...present, label: then.label }, ...others];
  return [{ ...then, label: then.label ?? "then" }, ...others, { ...present, label: "now" }];
}

/** At least a verdict, or why there is none. `judged` says that a policy was given now, beside any of the time. */
export function opinionsOn(call: CallItem, judged: boolean): Stance[] {
  const opinions = allOpinions(call, judged);
  if (opinions.some(({ verdict }) => verdict)) return opinions;
  return [{ label: "no verdict", reason: whyNoVerdict(call, judged) }, ...opinions];
}

/** That of the policy which was given now, or else of the time. */
const leadingOpinion = (call: CallItem, judged: boolean): Stance | undefined =>
  (judged && presentOpinion(call)) || recordedOpinions(call).find(({ verdict }) => verdict);

function disagreement({ decision }: CallItem): string | undefined {
  if (!decision?.change) return undefined;
  const { change, recordedVerdict, recorded, verdict } = decision;
  const before = recordedVerdict ? `the policy then said ${recordedVerdict}` : `it was ${recorded}`;
  return `${change}: ${before}, and this policy says ${verdict}`;
}

function shadowDifference({ decision }: CallItem, judged: boolean): string | undefined {
  if (decision?.by !== "person") return undefined;
  const verdict = judged ? decision.verdict : decision.recordedVerdict;
  if (!verdict || !isOverruled({ ...decision, verdict })) return undefined;
  return `the person ${decision.recorded} it, and the policy would have ${verdict === "deny" ? "denied" : "allowed"} it`;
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
  const concerns = texts.flatMap(([kind, text]) => (text ? [{ kind, text }] : []));
  if (concerns.length > 0 || wasRejected(call) || leadingOpinion(call, judged)?.verdict !== "deny") return concerns;
  return [{ kind: "would-deny", text: `the policy denies it, and it was ${outcomeText(call)}` }];
}

/** Why the call is listed under this finding: what became of it, and the rule. */
export function groundsOf(call: CallItem, finding: string, judged: boolean): string {
  const { decision, denial } = call;
  // A denial of the time is explained by the rule of the time.
  const opinion = (finding === "denied" && leadingOpinion(call, false)) || leadingOpinion(call, judged);
  if (opinion?.verdict === "deny" && finding === "denied" && deciderOf(call) === "policy") return opinion.reason;
  const outcome = finding === "disagreement" ? `${decision?.change}` : decision || denial ? outcomeText(call) : "";
  return [outcome, opinion?.reason].filter(Boolean).join("; ");
}

/** What passed between acp-fx and the reviewing model, each under its name. */
export function exchangeOf({ governed }: CallItem): { label: string; text: string }[] {
  const { shown = "", reply = "" } = governed?.review ?? {};
  return [
    { label: "Shown to the reviewer", text: shown },
    { label: "The reviewer's reply", text: reply },
  ].filter(({ text }) => text !== "");
}

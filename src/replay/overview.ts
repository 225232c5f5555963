// Sums up any number of replays in bounded room: what is denied, what prompts, and what goes against the record.

import { shorten } from "../base/text.ts";
import { outcomeOf } from "../model/decision.ts";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import type { Replay, ReplayDecision, ReplayedCall, Run } from "./results.ts";

type Counts = Record<Verdict, number>;

/** What one part of a call would prompt about. */
export interface Topic {
  name: string;
  category: string;
  /** The allow that would settle it. */
  pattern?: string;
  runsProjectCode?: true;
  /** Why no allow would. */
  obstacle?: string;
}

export interface Denial {
  rule: RuleReference | null;
  calls: number;
  /** How many of them ran, with or without a request. */
  ran: number;
  /** The most frequent. */
  examples: { category: string; subject: string; calls: number }[];
}

export interface Prompting {
  /** A program and its subcommand, or a category and a folder or a host. */
  name: string;
  calls: number;
  /** An allow that would settle this part of `quiets` of the calls. */
  rule?: { category: string; pattern: string; quiets: number; runsProjectCode?: true };
  /** How many of the calls a person rejected, which speaks against any allow. */
  rejected?: number;
  /** Why no allow is offered. */
  obstacle?: string;
}

export interface Disagreement extends Pick<ReplayDecision, DisagreementKey> {
  calls: number;
}
type DisagreementKey =
  "category" | "subject" | "recorded" | "by" | "recordedVerdict" | "verdict" | "change" | "differs";

/** Each list has the most frequent first. */
export interface Overview {
  totals: Totals;
  denials: Denial[];
  asks: Prompting[];
  disagreements: Disagreement[];
}

const noCounts = (): Counts => ({ allow: 0, pass: 0, ask: 0, deny: 0 });

const noTotals = () => ({
  files: 0,
  requests: 0,
  verdicts: noCounts(),
  prompts: { recorded: 0, replayed: 0 },
  loosened: 0,
  tightened: 0,
  undenied: 0,
  /** In shadow: calls that the person allowed and the policy denies, and the other way round. */
  wouldStop: 0,
  wouldPass: 0,
  /** Calls that are rejected for want of a person, and how many of those were allowed then. */
  unattended: { rejected: 0, ranThen: 0 },
  outages: 0,
  unasked: 0,
  /** Those of `unasked` that somebody may have approved. */
  approvalUnknown: 0,
  /** Of those of `unasked` that are known. */
  unaskedVerdicts: noCounts(),
  ranDenied: { asked: 0, unasked: 0 },
  wouldPrompt: { asked: 0, unasked: 0 },
  /** Asks that come by a hook that cannot ask, and so are blocked. */
  wouldBlock: 0,
  dependOnMasked: 0,
  dependOnDisk: 0,
  refusals: 0,
});
export type Totals = ReturnType<typeof noTotals>;

export interface Tally {
  totals: Totals;
  add(replay: Replay<Topic[]>): void;
  addRequest(call: ReplayedCall<Topic[]>): void;
  overview(): Overview;
}

interface Counted {
  calls: number;
}

interface DenialGroup extends Omit<Denial, "examples"> {
  examples: Map<string, Denial["examples"][number]>;
}

const MOST_GROUPS = 10_000;
const MOST_IN_GROUP = 100;
const LISTED_EXAMPLES = 5;
const LONGEST_SUBJECT = 300;

const ranked = <T extends Counted>(groups: Map<string, T>): T[] =>
  [...groups.values()].sort((a, b) => b.calls - a.calls);

/** Counts a call in its group. Once there are too many groups, the rarer half is forgotten. */
function countIn<T extends Counted>(groups: Map<string, T>, key: string, limit: number, start: () => T): T {
  let group = groups.get(key);
  if (!group) {
    if (groups.size >= limit) {
      const rare = new Set(ranked(groups).slice(limit / 2));
      for (const [name, other] of groups) if (rare.has(other)) groups.delete(name);
    }
    group = start();
    groups.set(key, group);
  }
  group.calls++;
  return group;
}

export function createTally(): Tally {
  const totals = noTotals();
  const denials = new Map<string, DenialGroup>();
  const asks = new Map<string, Prompting>();
  const disagreements = new Map<string, Disagreement>();

  function addDenial(rule: RuleReference | null, category: string, whole: string, ran: boolean): void {
    const key = rule ? `${rule.file}:${rule.line} ${rule.category} ${rule.pattern}` : "";
    const group = countIn(denials, key, MOST_GROUPS, () => ({ rule, calls: 0, ran: 0, examples: new Map() }));
    if (ran) group.ran++;
    const subject = shorten(whole, LONGEST_SUBJECT);
    countIn(group.examples, `${category} ${subject}`, MOST_IN_GROUP, () => ({ category, subject, calls: 0 }));
  }

  function addPrompt(origin: "asked" | "unasked", topics: readonly Topic[] | undefined, wasRejected = false): void {
    if (topics?.length === 0) return;
    totals.wouldPrompt[origin]++;
    for (const [name, { category, pattern, runsProjectCode, obstacle }] of new Map(
      topics?.map((topic) => [topic.name, topic]),
    )) {
      const group = countIn(asks, name, MOST_GROUPS, (): Prompting => ({ name, calls: 0 }));
      if (wasRejected) group.rejected = (group.rejected ?? 0) + 1;
      if (pattern === undefined) group.obstacle ??= obstacle;
      else group.rule = { category, pattern, quiets: (group.rule?.quiets ?? 0) + 1, runsProjectCode };
    }
  }

  function addDisagreement(decision: ReplayDecision): void {
    const { category, recorded, by, recordedVerdict, verdict, change, undenied, differs } = decision;
    if (change) totals[change]++;
    if (undenied) totals.undenied++;
    if (differs) totals[verdict === "deny" ? "wouldStop" : "wouldPass"]++;
    const subject = shorten(decision.subject, LONGEST_SUBJECT);
    const shared = { category, subject, recorded, by, recordedVerdict, verdict, change, differs };
    countIn(disagreements, JSON.stringify(shared), MOST_GROUPS, () => ({ ...shared, calls: 0 }));
  }

  function addRequest({ decision, digest: topics, isBlocked }: ReplayedCall<Topic[]>): void {
    const { verdict, recorded, by, replayed, gateway } = decision;
    totals.requests++;
    totals.verdicts[verdict]++;
    if (by === "person") totals.prompts.recorded++;
    // A pass leaves the agent's own prompt where it was, and adds none.
    const prompts = replayed.by === "person" && verdict !== "pass";
    if (prompts) totals.prompts.replayed++;
    if (gateway === "outage") totals.outages++;
    if (isBlocked) totals.wouldBlock++;
    const lacksPerson =
      !isBlocked &&
      (verdict === "ask" || verdict === "pass") &&
      replayed.by !== "person" &&
      outcomeOf(replayed.answer) !== "allowed";
    if (lacksPerson) totals.unattended.rejected++;
    if (lacksPerson && recorded === "allowed") totals.unattended.ranThen++;
    if (lacksPerson || prompts) addPrompt("asked", topics, by === "person" && recorded === "rejected");
    if (decision.dependsOnDisk) totals.dependOnDisk++;
    if (decision.dependsOnMasked) totals.dependOnMasked++;
    if (verdict === "deny" && recorded === "allowed") totals.ranDenied.asked++;
    if (verdict === "deny") addDenial(decision.rule, decision.category, decision.subject, recorded === "allowed");
    if (decision.change || decision.differs) addDisagreement(decision);
  }

  function addUnasked(call: Run<Topic[]>): void {
    const { approval, verdict, rule, category, kind, subject, title, dependsOnMasked, digest: topics } = call;
    totals.unasked++;
    if (approval) totals.approvalUnknown++;
    if (dependsOnMasked) totals.dependOnMasked++;
    if (verdict) totals.unaskedVerdicts[verdict]++;
    if (call.isBlocked) totals.wouldBlock++;
    else if (topics) addPrompt("unasked", topics);
    if (verdict !== "deny") return;
    totals.ranDenied.unasked++;
    addDenial(rule ?? null, category ?? kind, subject ?? title, true);
  }

  return {
    totals,
    addRequest,
    add(replay) {
      if (!replay.continues) totals.files++;
      totals.refusals += replay.refusals.length;
      replay.calls.forEach(addRequest);
      replay.unasked.forEach(addUnasked);
    },
    overview: () => ({
      totals,
      denials: ranked(denials).map((group) => ({
        ...group,
        examples: ranked(group.examples).slice(0, LISTED_EXAMPLES),
      })),
      asks: ranked(asks),
      disagreements: ranked(disagreements),
    }),
  };
}

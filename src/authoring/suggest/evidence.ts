// What was answered or ran, gathered by call. Calls that are alike are kept once, however often they came up.
import type { Call } from "../../model/call.ts";
import { RANK } from "../../model/verdict.ts";
import type { Site } from "../../plan/context.ts";
import { judge } from "../../policy/judge.ts";
import type { Policy } from "../../policy/rules.ts";
import type { Topic } from "../../replay/overview.ts";
import type { PlannedCall, Replay } from "../../replay/results.ts";
import { topicFinder, wouldPrompt } from "./topics.ts";

export interface Sighting {
  recording: string;
  toolCallId: string;
  subject: string;
  /** It ran, and nothing says that a person approved it. */
  approval?: "unknown";
}

export interface WorkSession {
  startedAt: number;
  calls: number;
}

export interface Seen {
  sighting: Sighting;
  session: WorkSession;
}

/** A call that would prompt. It keeps no plan, since a long history's would not fit in memory. */
export interface Case {
  call: Call;
  context: Site;
  topics: Topic[];
  allowed: Seen[];
  rejected: Seen[];
}

export interface Evidence {
  cases: Case[];
  sessions: Map<string, WorkSession>;
  /** How many calls would prompt, and are no evidence since nobody is known to have approved them. */
  unapproved: number;
  /** The topics of those calls, which speak against a deny. */
  ran: Set<string>;
  /** For the replays' options. It gives the number of the call's case. */
  digest(call: PlannedCall): number | undefined;
  add(replay: Replay<number>): void;
}

/** With `countsRuns`, a call that ran counts as allowed, whoever let it. */
export function createEvidence(base: Policy, countsRuns = false): Evidence {
  const topicsOf = topicFinder(base);
  const numbers = new Map<string, number>();
  const evidence: Evidence = { cases: [], sessions: new Map(), unapproved: 0, ran: new Set(), digest, add };
  const { cases, sessions } = evidence;

  function digest(planned: PlannedCall): number | undefined {
    const { plan, wasAsked, judgement = judge(base, plan) } = planned;
    // Where the policy passes, the agent's own prompt is one that an allow would save.
    const isAgentsPrompt = wasAsked === true && judgement.verdict === "pass";
    if (!isAgentsPrompt && !wouldPrompt({ ...planned, judgement })) return undefined;
    if (plan.call.asksPerson || (wasAsked !== true && plan.call.isBookkeeping)) return undefined;
    const { call, context, cwd } = plan;
    const key = JSON.stringify([context.workspace, cwd, call.kind, call.operations, isAgentsPrompt, judgement.reason]);
    if (!numbers.has(key)) {
      numbers.set(key, cases.length);
      const topics = topicsOf(plan, judgement, isAgentsPrompt ? RANK.pass : RANK.ask);
      cases.push({ call: { ...call, input: {} }, context, topics, allowed: [], rejected: [] });
    }
    return numbers.get(key);
  }

  function countIn({ file, startedAt }: Replay, sessionId = ""): WorkSession {
    // An audit log holds many sessions, in order, and has no start of its own.
    const key = startedAt === undefined ? `${file} ${sessionId}` : file;
    const session = sessions.get(key) ?? { startedAt: startedAt ?? Number.MAX_SAFE_INTEGER, calls: 0 };
    sessions.set(key, session);
    session.calls++;
    return session;
  }

  function addRun(one: Case, seen: Seen): void {
    if (countsRuns) return void one.allowed.push(seen);
    evidence.unapproved++;
    for (const { name } of one.topics) evidence.ran.add(name);
  }

  function add(replay: Replay<number>): void {
    for (const { decision, recordedAnswer, digest: number = -1 } of replay.calls) {
      const { recording, sessionId, toolCallId, subject, recorded, by } = decision;
      const [one, session] = [cases[number], countIn(replay, sessionId)];
      if (one && by === "person" && /^(allow|reject)_/.test(recordedAnswer))
        one[recorded === "allowed" ? "allowed" : "rejected"].push({
          session,
          sighting: { recording, toolCallId, subject },
        });
      else if (one && recorded === "allowed")
        addRun(one, { session, sighting: { recording, toolCallId, subject, approval: "unknown" } });
    }
    for (const { recording, toolCallId, subject = "", digest: number = -1 } of replay.unasked) {
      const [one, session] = [cases[number], countIn(replay)];
      if (one) addRun(one, { session, sighting: { recording, toolCallId, subject, approval: "unknown" } });
    }
  }

  return evidence;
}

import { statSync } from "node:fs";
import { outcomeOf } from "../model/decision.ts";
import type { PastSession } from "../recording/import/transcript.ts";
import type { Problem, Recording } from "../recording/reader.ts";
import { createMasker } from "../secrets/masker.ts";
import type { ReplayEvent } from "./events.ts";
import { playRecording } from "./play.ts";
import { createReplayBuilder } from "./replay.ts";

interface Cost {
  amount: number;
  currency: string;
}

export interface SessionListing {
  file: string;
  bytes: number;
  startedAt: string;
  durationMs: number;
  agent: string;
  /** As the agent gave it in the handshake. Over ACP that is often its adapter's. */
  agentVersion?: string;
  workspace: string;
  frames: number;
  requests: number;
  rejected: number;
  unasked: number;
  /** Those of `unasked` of which the transcript does not say whether anyone was asked. */
  approvalUnknown?: number;
  /** By the agent's own account, where it gives one. */
  cost?: Cost;
  firstPrompt: string;
  masked: boolean;
  problems: Problem[];
}

const masked = (text = ""): string => createMasker({ environment: process.env }).text(text);

/** Nothing, unless all are in one currency. */
function sumOf(costs: Cost[]): Cost | undefined {
  const [currency, another] = new Set(costs.map((cost) => cost.currency));
  if (currency === undefined || another !== undefined) return undefined;
  return { amount: costs.reduce((sum, { amount }) => sum + amount, 0), currency };
}

export async function describeRecording(recording: Recording): Promise<SessionListing> {
  const { file, header, problems } = recording;
  let [frames, durationMs] = [0, 0];
  let firstPrompt: string | undefined;
  let agentVersion: string | undefined;
  const costs = new Map<string, Cost>();
  const builder = createReplayBuilder(file, problems, {});

  function onEvent(event: ReplayEvent): void {
    builder.add(event);
    if (event.type === "introduced") agentVersion = event.version;
    if (event.type === "cost") costs.set(event.sessionId, event);
    if (event.type !== "prompt") return;
    const [first] = event.content;
    firstPrompt ??= first && "text" in first ? first.text : "";
  }

  await playRecording(recording, {}, onEvent, (record) => {
    durationMs = Math.max(durationMs, record.t);
    if (record.type === "frame") frames++;
  });
  const { dialect, calls, unasked } = builder.finish();
  return {
    file,
    bytes: statSync(file).size,
    startedAt: header.startedAt,
    durationMs,
    agent: dialect.id,
    agentVersion,
    workspace: header.cwd,
    frames,
    requests: calls.length,
    rejected: calls.filter(({ decision }) => decision.recorded === "rejected").length,
    unasked: unasked.length,
    approvalUnknown: unasked.filter(({ approval }) => approval).length || undefined,
    cost: sumOf([...costs.values()]),
    firstPrompt: masked(firstPrompt),
    masked: header.masked,
    problems,
  };
}

/** As `describeRecording` would once it is imported, without judging any call. */
export function describeSession(
  { file, dialect, version, workspace = "", startedAt, entries }: PastSession,
  bytes: number,
): SessionListing {
  const counts = { requests: 0, rejected: 0, unasked: 0, approvalUnknown: 0 };
  let endedAt = startedAt ?? 0;
  let firstPrompt: string | undefined;
  let cost: Cost | undefined;
  for (const entry of entries) {
    if (entry.type === "cost") cost = { amount: entry.amount, currency: "USD" };
    else endedAt = Math.max(endedAt, entry.time ?? 0);
    if (entry.type === "text" && entry.speaker === "user") firstPrompt ??= entry.text;
    if (entry.type !== "call") continue;
    const { ending } = entry;
    counts[ending.type === "ran" ? "unasked" : "requests"]++;
    if (ending.type === "ran" && ending.approval) counts.approvalUnknown++;
    if (ending.type === "answered" && outcomeOf(ending.answer) === "rejected") counts.rejected++;
  }
  return {
    file,
    bytes,
    startedAt: startedAt === undefined ? "" : new Date(startedAt).toISOString(),
    durationMs: endedAt - (startedAt ?? endedAt),
    agent: dialect.id,
    agentVersion: version,
    workspace,
    frames: 0,
    ...counts,
    approvalUnknown: counts.approvalUnknown || undefined,
    cost,
    firstPrompt: masked(firstPrompt),
    masked: false,
    problems: [],
  };
}

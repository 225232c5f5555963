// A transcript as a recording. It had no frames, and none are made up: its records are events, and calls.

import { homedir } from "node:os";
import type { CallEntry } from "../../agents/transcript.ts";
import { skipping } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import { outcomeOf } from "../../model/decision.ts";
import type { Happening } from "../../model/event.ts";
import type { PastCall, PastPlace } from "../../model/past-call.ts";
import { flavourOf } from "../../model/place.ts";
import type { Problem } from "../reader.ts";
import type { SessionRecord } from "../records.ts";
import { homeAbove } from "./home.ts";
import type { Given, Imported } from "./importer.ts";
import { createOmissions } from "./omissions.ts";
import {
  createRepeatFilter,
  openSession,
  type PastSession,
  pastCallOf,
  requireSession,
  type Transcript,
  withSubagents,
} from "./transcript.ts";
import { createPlaceFinder } from "./worktrees.ts";

type Clock = (time?: number) => number;

function statusOf({ ending, isFailure }: CallEntry): string {
  if (ending.type === "answered" && ending.answer === "unanswered") return "pending";
  const ran = ending.type === "ran" || outcomeOf(ending.answer) === "allowed";
  return ran && !isFailure ? "completed" : "failed";
}

/** The call follows the event at which a replay gives it its verdict. Its arguments are in the first event alone. */
function callRecords(entry: CallEntry, past: PastCall, clock: Clock): SessionRecord[] {
  const { sessionId, toolCallId } = past;
  const report = { sessionId, toolCallId, fields: {} };
  const [startedAt, endedAt] = [clock(entry.started.time), clock(entry.time)];
  const at = (t: number, event: Happening): SessionRecord => ({ type: "event", t, event });
  const proposed = at(startedAt, { type: "proposed", ...report, fields: entry.started.toolCall, output: "" });
  const asked = at(startedAt, { type: "asked", ...report, requestId: toolCallId });
  const ended = at(endedAt, { type: "updated", ...report, status: statusOf(entry), output: entry.output });
  const call = { type: "call", ...past, call: { ...past.call, input: {} } } as const;
  return entry.ending.type === "ran"
    ? [proposed, ended, { ...call, t: endedAt }]
    : [proposed, asked, { ...call, t: startedAt }, ended];
}

function* sessionRecords(
  session: PastSession,
  placeOf: (entry: CallEntry) => PastPlace,
  clock: Clock,
  isNew: (entry: CallEntry, file: string) => boolean,
): Generator<SessionRecord> {
  const sessionId = session.id;
  const record = (event: Happening, time?: number): SessionRecord => ({ type: "event", t: clock(time), event });
  let cost: number | undefined;
  let isSpeaking = false;
  for (const entry of session.entries) {
    if (entry.type === "cost") {
      cost = entry.amount;
      continue;
    }
    if (entry.type === "call") {
      if (isNew(entry, session.file)) yield* callRecords(entry, pastCallOf(entry, session, placeOf(entry)), clock);
    } else if (entry.speaker === "user")
      yield record({ type: "prompt", sessionId, content: [{ text: entry.text }] }, entry.time);
    else {
      // Pieces of text are shown as one message, and these are whole ones.
      const text = isSpeaking ? `\n\n${entry.text}` : entry.text;
      yield record({ type: "text", sessionId, speaker: "agent", content: { text } }, entry.time);
    }
    isSpeaking = entry.type === "text" && entry.speaker === "agent";
  }
  if (cost !== undefined) yield record({ type: "cost", sessionId, amount: cost, currency: "USD" });
}

/** The records are read afresh each time that they are asked for, and the problems are complete once they have been. */
export function importTranscripts(main: Transcript, others: readonly Transcript[], given: Given): Imported {
  const unopened = createOmissions();
  const first = requireSession(main, unopened);
  first.close();
  const transcripts = withSubagents([main, ...others], unopened);
  const cwd = given.workspace ?? first.workspace ?? process.cwd();
  const home = given.home ?? homeAbove(cwd) ?? homedir();
  const start = first.startedAt;
  const problems: Problem[] = [];

  function* records(): Generator<SessionRecord> {
    const omissions = createOmissions();
    const isNew = createRepeatFilter(omissions);
    const findPlace = createPlaceFinder();
    let t = 0;
    // What has no time of its own keeps that of the event before.
    function clock(time?: number): number {
      if (time !== undefined && start !== undefined) t = Math.max(0, Math.round(time - start));
      return t;
    }
    for (const [index, transcript] of transcripts.entries()) {
      const session = skipping(() => openSession(transcript, omissions), omissions.unread);
      if (!session) continue;
      const place = { workspace: given.workspace ?? session.workspace ?? cwd, home };
      for (const record of sessionRecords(session, (entry) => findPlace(entry, place), clock, isNew)) {
        if (index > others.length && record.type === "event") Object.assign(record.event, { subagent: "" });
        yield record;
      }
    }
    problems.splice(0, problems.length, ...unopened.problems(), ...omissions.problems());
  }

  const besides = transcripts.length > 1 ? `, with ${count(transcripts.length - 1, "other")} that it brings` : "";
  return {
    format: `transcript of ${main.reader.dialect.name}${besides}`,
    header: {
      command: [],
      cwd,
      home,
      pathFlavour: flavourOf(cwd),
      protectedPaths: [],
      startedAt: start === undefined ? "" : new Date(start).toISOString(),
      masked: false,
      workspace: given.workspace,
    },
    records: { [Symbol.iterator]: records },
    lacks: [
      "frames (so `fake` cannot play it)",
      ...(given.workspace || first.workspace ? [] : [`the workspace (taken as ${cwd}; set it with --workspace)`]),
      ...(given.home ? [] : [`the home folder (taken as ${home}; set it with --home)`]),
      "how the disk resolved symbolic links",
    ],
    problems,
  };
}

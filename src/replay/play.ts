// Plays the agent's recorded frames through the governor, with the editor's recorded frames standing in for the
// person. What the governor sends goes nowhere: nothing runs, and no workspace is touched.

import type { Message } from "../acp/messages.ts";
import { asObject } from "../base/json.ts";
import { createGovernor } from "../governor/governor.ts";
import type { GovernorEvent, GovernorOptions } from "../governor/ports.ts";
import type { Happening } from "../model/event.ts";
import { recordedDisk } from "../plan/findings.ts";
import { createDecoder } from "../recording/events.ts";
import type { Recording } from "../recording/reader.ts";
import type { SessionRecord } from "../recording/records.ts";
import type { Rejudging, ReplayEvent } from "./events.ts";
import { recordedReviewer } from "./recorded-reviewer.ts";

function translate(event: GovernorEvent): Happening | Rejudging | undefined {
  if (event.event === "agent") return { type: "agent", dialect: event.dialect };
  if (event.event === "request") return { type: "judged", ...event };
  if (event.event === "decision") return { type: "replayed", record: event };
  if (event.event === "editor-request") return { type: "delegated", ...event };
  if (event.event === "refusal") return { type: "refused", ...event };
  if (event.event === "unasked-command") return { type: "named", ...event, subject: event.subject ?? "" };
  // A call that this policy refuses still runs in the recording, which is no fault of the agent's.
  return event.event === "unasked" && !event.refused ? { type: "ran", ...event } : undefined;
}

/** Streamed text that the governor passes unparsed gives no event. */
export async function playRecording(
  recording: Recording,
  { policy, gateway, unattended, plansUnasked }: Omit<GovernorOptions, "context">,
  onEvent: (event: ReplayEvent) => void,
  onRecord?: (record: SessionRecord) => void,
): Promise<void> {
  const { header } = recording;
  const reviews = header.reviewer === undefined ? undefined : recordedReviewer(header.reviewer, recording.records);
  const decode = createDecoder();
  const recorded = recordedDisk();
  let current: SessionRecord | undefined;
  let at = -1;
  let planned: Rejudging | undefined;
  /** The arguments of a transcript's latest call. */
  let input: unknown;

  function decodeCurrent(messages?: readonly Message[]): void {
    if (current) for (const event of decode(current, at, messages)) onEvent(event);
  }

  const { cwd, home, pathFlavour: flavour, protectedPaths, workspace } = header;
  const { resolve, disk } = recorded;
  const context = { workspace: workspace ?? cwd, home, flavour, protectedPaths, resolve, disk };
  const authority = { policy, gateway, unattended, reviewer: reviews?.reviewer };
  const governor = createGovernor(
    { ...authority, context, fixedWorkspace: workspace !== undefined, plansUnasked },
    {
      frame(_frame, _held, messages) {
        if (messages) decodeCurrent(messages);
      },
      send() {},
      event(event) {
        const call = planned;
        planned = event.event === "hindsight" ? { type: "planned", ...event } : undefined;
        if (event.event === "unasked" && header.reportedUnasked?.includes(event.toolCallId) === false) return;
        const translated = translate(event);
        if (!translated) return;
        onEvent({ ...translated, at, t: current?.t ?? 0 });
        if (call) onEvent({ ...call, at, t: current?.t ?? 0 });
      },
    },
  );

  for (const record of reviews?.records ?? recording.records) {
    current = record;
    at++;
    onRecord?.(record);
    if (record.type === "frame") {
      governor.feed(record);
      recorded.endCall();
    } else if (record.type === "hook") {
      decodeCurrent();
      governor.feedHook(record);
      recorded.endCall();
    } else if (record.type === "oversight") governor.oversee(record);
    else if (record.type === "hook-end" && record.outcome === "gone") governor.dropHook(record.id);
    else if (record.type === "paths") recorded.add(record);
    else if (record.type === "call") {
      const past = { ...record, call: { ...record.call, input: asObject(input) } };
      onEvent({ type: "past", past, at: at - 1, t: record.t });
    } else decodeCurrent();
    if (record.type === "event" && record.event.type === "proposed") input = record.event.fields.rawInput;
    if ((gateway || reviews) && governor.isBusy()) await governor.settled();
  }
  governor.close();
}

import { statSync } from "node:fs";
import type { Problem, Recording } from "../recording/reader.ts";
import { createMasker } from "../secrets/masker.ts";
import type { ReplayEvent } from "./events.ts";
import { playRecording } from "./play.ts";
import { createReplayBuilder } from "./replay.ts";

export interface Listing {
  file: string;
  bytes: number;
  startedAt: string;
  durationMs: number;
  agent: string;
  workspace: string;
  frames: number;
  requests: number;
  rejected: number;
  unasked: number;
  firstPrompt: string;
  masked: boolean;
  problems: Problem[];
}

export async function describeRecording(recording: Recording): Promise<Listing> {
  const { file, header, problems } = recording;
  let [frames, durationMs] = [0, 0];
  let firstPrompt: string | undefined;
  const builder = createReplayBuilder(file, problems, {});

  function onEvent(event: ReplayEvent): void {
    builder.add(event);
    if (event.type !== "prompt") return;
    const [first] = event.content;
    firstPrompt ??= first && "text" in first ? first.text : "";
  }

  await playRecording(recording, {}, onEvent, (record) => {
    durationMs = record.t;
    if (record.type === "frame") frames++;
  });
  const { dialect, calls, unasked } = builder.finish();
  return {
    file,
    bytes: statSync(file).size,
    startedAt: header.startedAt,
    durationMs,
    agent: dialect.id,
    workspace: header.cwd,
    frames,
    requests: calls.length,
    rejected: calls.filter(({ decision }) => decision.recorded === "rejected").length,
    unasked: unasked.length,
    firstPrompt: createMasker({ environment: process.env }).text(firstPrompt ?? ""),
    masked: header.masked,
    problems,
  };
}

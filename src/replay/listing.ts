import { statSync } from "node:fs";
import { parseFrame } from "../acp/messages.ts";
import { asArray, asObject, asString } from "../base/json.ts";
import type { Problem, Recording } from "../recording/reader.ts";
import type { SessionRecord } from "../recording/records.ts";
import { createMasker } from "../secrets/masker.ts";
import { replayRecording } from "./replay.ts";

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

  function* counted(): Generator<SessionRecord> {
    for (const record of recording.records) {
      durationMs = record.t;
      if (record.type === "frame") frames++;
      const [message] =
        firstPrompt === undefined && record.type === "frame" && record.from === "client" ? parseFrame(record.raw) : [];
      if (message?.type === "request" && message.method === "session/prompt")
        firstPrompt = asString(asObject(asArray(message.params.prompt)[0]).text) ?? "";
      yield record;
    }
  }

  const { dialect, calls, unasked } = await replayRecording({ ...recording, records: counted() }, {});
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

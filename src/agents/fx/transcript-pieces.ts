// From 0.0.8 on, a row holds one piece of a turn: as an `event` in `events.jsonl`, or as an `item` in `log.jsonl`.

import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { byteBlocks, jsonRows } from "../../base/json-rows.ts";
import { words } from "../../base/text.ts";
import { createOpenCalls, said, type TranscriptEntry, timeOf, UNKNOWN_ROW, unknownRow } from "../transcript.ts";
import { callEntry, readTurn, sessionOf } from "./transcript-turns.ts";

const IDLE_KINDS = words(
  "turn_started turn_committed turn_interrupted compacted set snapshot closed child_spawned child_finished",
);
const IDLE_PIECES = words("assistant_running context_checkpoint");
const ENDS_TURN = words("turn_completed turn_end interrupted interruption");

export const isPiece = (row: JsonObject): boolean => "seq" in row && (isObject(row.event) || "v" in row);

export function createPieceReader(file: string): {
  read(row: JsonObject): Iterable<TranscriptEntry>;
  end(): Iterable<TranscriptEntry>;
} {
  const folder = dirname(resolve(file));
  const calls = createOpenCalls<JsonObject & { id: string }>();
  /** The pieces of this turn, and of a superseded one, which fx writes again from its start. */
  let [seen, repeats] = [new Set<string>(), new Set<string>()];
  let lastEvent: unknown;
  /** Results, by the id of a call that has not come yet. */
  const early = new Map<string, JsonObject>();

  function beside(...name: string[]): JsonObject | undefined {
    const path = join(folder, ...name);
    return existsSync(path) ? ([...jsonRows(byteBlocks(path))][0] ?? {}) : undefined;
  }

  /** A piece of over 256 KiB is in a file of its own. */
  function unpack(data: JsonObject): JsonObject | undefined {
    const hash = asString(data.$blob);
    return hash === undefined ? data : /^\w+$/.test(hash) ? beside("blobs", hash) : undefined;
  }

  function* endTurn(): Generator<TranscriptEntry> {
    for (const { id } of calls.rest()) yield callEntry(asObject(calls.close(id)), undefined);
    for (const [id, result] of early) yield callEntry({ id, name: result.tool_name }, result);
    early.clear();
    [seen, repeats] = [new Set(), new Set()];
  }

  function* readPiece(type: string, data: JsonObject, time: number | undefined): Generator<TranscriptEntry> {
    const id = asString(data.call_id) ?? "";
    const text = asString(data.text ?? data.partial_text) ?? "";
    const key = `${type} ${id} ${text}`;
    if (type === "user" && !repeats.has(key)) yield* endTurn();
    seen.add(key);
    if (repeats.has(key) || IDLE_PIECES.includes(type)) return;
    if (type === "user" || type === "steering") yield* said("user", text, time);
    else if (type === "assistant") yield* said("agent", text, time);
    else if (type === "tool_call" || type === "tool_running") {
      // A running call is written again when it has ended.
      const pushedOut = calls.open({ id, name: data.tool_name, arguments_json: data.arguments_json });
      for (const call of pushedOut) if (call.id !== id) yield callEntry(call, undefined);
    } else if (type === "tool_result") early.set(id, data);
    else if (type === "superseded") repeats = new Set(seen);
    else if (ENDS_TURN.includes(type)) yield* [...endTurn(), ...said("agent", text, time)];
    else yield* unknownRow({ type, ...data });
    const ended = early.has(id) && calls.close(id);
    if (!ended) return;
    yield callEntry(ended, early.get(id));
    early.delete(id);
  }

  function* readEvent({ event, seq, timestamp_ms }: JsonObject): Generator<TranscriptEntry> {
    if (lastEvent === undefined) yield sessionOf({ id: basename(folder), ...beside("session.json") });
    lastEvent = seq;
    const [type = "", data] = Object.entries(asObject(event))[0] ?? [];
    yield* readPiece(type, asObject(data), timeOf(timestamp_ms));
  }

  function* readLogRow(row: JsonObject): Generator<TranscriptEntry> {
    const { kind, id, workspace, ts, type, data } = row;
    const piece = kind === "item" && unpack(asObject(data));
    if (piece) yield* readPiece(asString(type) ?? "", piece, timeOf(ts));
    else if (kind === "session_created") yield sessionOf({ id, workspace_root: workspace, created_at_ms: ts });
    else if (kind === "item") yield UNKNOWN_ROW;
    else if (!IDLE_KINDS.includes(kind as string)) yield* unknownRow(row);
  }

  return {
    read: (row) => ("v" in row ? readLogRow(row) : readEvent(row)),
    *end() {
      yield* endTurn();
      // A turn that never ended is only there, unless the log has gone on since.
      const recovery = lastEvent === undefined ? undefined : beside("recovery.json");
      if (recovery && recovery.conversation_seq === undefined) yield UNKNOWN_ROW;
      else if (recovery && recovery.conversation_seq === lastEvent) yield* readTurn(recovery.checkpoint);
    },
  };
}

// A session's log, its `checkpoint.json`, or what `fx session --json` prints. Up to 0.0.7, each holds whole turns.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { asArray, asObject, asString, isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { headOf } from "../../base/json-rows.ts";
import { words } from "../../base/text.ts";
import { filesBeneath, type TranscriptEntry, type TranscriptReader, UNKNOWN_ROW, unknownRow } from "../transcript.ts";
import { fx } from "./index.ts";
import { settingsFolder } from "./settings.ts";
import { createPieceReader, isPiece } from "./transcript-pieces.ts";
import { readTurn, sessionOf } from "./transcript-turns.ts";

const IDLE_KINDS = words("preferences_changed workspace_rebound recovery_checkpoint_cleared state_replacement_started");

function costOf({ usage }: JsonObject): TranscriptEntry[] {
  const amount = asObject(usage).total_cost;
  return typeof amount === "number" ? [{ type: "cost", amount }] : [];
}

const turnsOf = (state: JsonObject): TranscriptEntry[] => [
  ...asArray(state.history).flatMap((turn) => [...readTurn(turn)]),
  ...costOf(state),
];

function* read(rows: Iterable<JsonObject>, file: string): Generator<TranscriptEntry> {
  const pieces = createPieceReader(file);
  // A turn that was never committed is only in its last checkpoint.
  let uncommitted: unknown;
  let chunks: Buffer[] = [];
  let hasTurns = false;
  for (const row of rows) {
    const payload = asObject(row.payload);
    const state = asObject(row.state ?? row);
    if (isPiece(row)) yield* pieces.read(row);
    else if (Array.isArray(state.history)) yield* [sessionOf(state), ...turnsOf(state)];
    else if (row.kind === "session_started") yield sessionOf(payload);
    else if (row.kind === "usage_checkpointed") yield* costOf(payload);
    else if (row.kind === "recovery_checkpoint_set") uncommitted = payload.checkpoint;
    else if (row.kind === "history_turn_committed") {
      uncommitted = undefined;
      hasTurns = true;
      yield* readTurn(payload.turn);
    } else if (row.kind === "state_replacement_chunk")
      chunks.push(Buffer.from(asString(payload.base64) ?? "", "base64"));
    else if (row.kind === "state_replacement_committed") {
      // A compacted log starts with its earlier turns in this form. Later on, the form repeats what has been said.
      const replacement = tryParseJson(Buffer.concat(chunks).toString());
      chunks = [];
      if (!isObject(replacement)) yield UNKNOWN_ROW;
      yield* turnsOf(asObject(replacement)).filter(({ type }) => !hasTurns || type !== "text");
      hasTurns = true;
    } else if (!IDLE_KINDS.includes(row.kind as string)) yield* unknownRow(row);
  }
  yield* readTurn(uncommitted);
  yield* pieces.end();
}

const recognises =
  /(^\s*|\n)\{[^{]*("kind": ?"session_(started|detail)"|"through_seq"|"ts": ?\d+, ?"kind": ?"session_created"|"seq": ?\d+, ?"timestamp_ms": ?\d+, ?"event": ?\{)/;

export const transcripts: TranscriptReader = {
  dialect: fx,
  recognises,
  find: (machine) => filesBeneath(join(settingsFolder(machine), "sessions"), /\/(events|v2\/[^/]+\/log)\.jsonl$/),
  resolve: (folder) =>
    [join(folder, "events.jsonl"), join(folder, "log.jsonl")].filter(
      (file) => existsSync(file) && recognises.test(headOf(file)),
    ),
  read,
};

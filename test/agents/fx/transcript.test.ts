// These rows follow the source of 0.0.13. No running fx made them.
import { join } from "node:path";
import { expect, test } from "vitest";
import { transcripts } from "../../../src/agents/fx/transcript.ts";
import { describeCall } from "../../../src/model/call.ts";
import { createOmissions } from "../../../src/recording/import/omissions.ts";
import { openSession, transcriptsAt } from "../../../src/recording/import/transcript.ts";
import { folderWith, SHOP } from "../../support/index.ts";

const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const events = (pieces) =>
  lines(
    pieces.map(([type, data], index) => ({
      schema_version: 3,
      seq: index + 1,
      timestamp_ms: 5,
      event: { [type]: data },
    })),
  );
const log = (rows) =>
  lines(
    [{ kind: "session_created", id: "a", workspace: SHOP.workspace }, ...rows].map((row, index) => ({
      v: 1,
      seq: index + 1,
      ts: 5,
      ...row,
    })),
  );
const item = ([type, data]) => ({ kind: "item", type, data });

const call = (id, name, input) => ({ call_id: id, tool_name: name, arguments_json: JSON.stringify(input) });
const result = (id, status = "success", preview = "") => ["tool_result", { call_id: id, status, preview }];
const USER = ["user", { text: "Go." }];
const READ = call("1", "read_file", { path: ".env" });
const PUSH = call("2", "shell", { request: { action: "run", command: "git push" } });
const REJECTED = JSON.stringify({ error: { type: "tool_permission_denied", reason: "user_denied" } });

function sessionIn(files) {
  const [transcript] = transcriptsAt(folderWith(files));
  const omissions = createOmissions();
  const session = openSession(transcript, omissions);
  const told = Array.from(
    session.entries,
    ({ text, started, ending }) =>
      text ?? `${Object.values(describeCall(started.call)).join(" ")}: ${ending.answer ?? ending.type}`,
  );
  return {
    id: session.id,
    workspace: session.workspace,
    told,
    unreadRows: omissions.problems().reduce((sum, { rows = 0 }) => sum + rows, 0),
  };
}

test.each([
  [6, ["bash make: unanswered"]],
  [2, []],
])("events are read, with a turn that was left unfinished after row %i", (seq, recovered) => {
  const tool_calls = [{ id: "3", name: "shell", arguments_json: '{"action":"run","command":"make"}' }];
  const pieces = [
    USER,
    ["tool_call", READ],
    ["tool_call", PUSH],
    result("1"),
    result("2", "failure", REJECTED),
    ["novel", {}],
  ];
  expect(
    sessionIn({
      "session.json": { id: "a", workspace_root: SHOP.workspace },
      "events.jsonl": events(pieces),
      "recovery.json": { conversation_seq: seq, checkpoint: { execution: { tool_steps: [{ tool_calls }] } } },
    }),
  ).toEqual({
    id: "a",
    workspace: SHOP.workspace,
    told: ["Go.", "read .env: ran", "bash git push: reject_once", ...recovered],
    unreadRows: 0,
  });
});

test("a log gives each call once, from its early copy, its blob or a turn that was written twice", () => {
  const turn = [USER, ["tool_running", READ], ["tool_call", READ], result("1")];
  const rows = [
    ...[...turn, ["superseded", {}]].map(item),
    { kind: "turn_interrupted" },
    ...[...turn, ["tool_call", { $blob: "ab" }], result("2"), ["turn_end", {}]].map(item),
    ...[USER, ["tool_call", { $blob: "../log.jsonl" }], ["tool_running", READ]].map(item),
    { kind: "novel" },
  ];
  expect(sessionIn({ "log.jsonl": log(rows), "blobs/ab": JSON.stringify(PUSH) })).toEqual({
    id: "a",
    workspace: SHOP.workspace,
    told: ["Go.", "read .env: ran", "bash git push: ran", "Go.", "read .env: unanswered"],
    unreadRows: 1,
  });
});

test("both forms are found", () => {
  const names = [".fx/sessions/a/events.jsonl", ".fx/sessions/v2/b/log.jsonl"];
  const home = folderWith(Object.fromEntries(names.map((name) => [name, ""])));
  expect(transcripts.find({ home, environment: {} })).toEqual(names.map((name) => join(home, name)));
});

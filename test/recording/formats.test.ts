import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { toRecord } from "../../src/recording/decode-record.ts";
import { openRecording } from "../../src/recording/reader.ts";
import { recordBody } from "../../src/recording/records.ts";
import { cli, fileWith, fixture, folderWith, read } from "../support/index.ts";

const [SESSION, AUDIT, POLICY] = ["session-v1-hooks.msgpack", "audit-v1-hooks.jsonl", "policy-v1-hooks.json"].map(
  (name) => fixture("formats", name),
);
const DECISIONS = [
  ["ls src", "allow", "allow_once", "policy"],
  ["settings.txt", "deny", "reject_once", "policy"],
  [".", "deny", "reject_once", "policy"],
  ["touch notes.md", "ask", "allow_once", "person"],
  ["rm README.md", "ask", "reject_once", "person"],
];
const replayOf = (file) => cli(["replay", file, "--policy", POLICY, "--format", "json"]).json();

test("a version 1 recording with hook calls opens whole", () => {
  const { records, problems } = openRecording(SESSION);
  const counts = {};
  for (const { type } of records) counts[type] = (counts[type] ?? 0) + 1;
  expect(problems).toEqual([]);
  expect(counts).toEqual({ oversight: 1, frame: 28, sent: 7, paths: 3, hook: 5, decision: 5, "hook-end": 5, exit: 1 });
});

test("its replay comes to the same decisions, from what the disk said then", () => {
  const { decisions, unasked } = replayOf(SESSION);
  expect(decisions.map(({ subject, verdict, replayed }) => [subject, verdict, replayed.answer, replayed.by])).toEqual(
    DECISIONS,
  );
  expect(decisions[1].reason).toContain("on disk it is keys.txt");
  expect(decisions[2].reason).toContain("it would open keys.txt");
  expect(unasked).toEqual([]);
});

test("show gives its prompt, its answers and its output", () => {
  const { status, stdout } = cli(["show", SESSION]);
  expect([status, stdout.match(/(allowed|rejected) by \w+(?= after)/g)]).toEqual([
    0,
    ["allowed by policy", "rejected by policy", "rejected by policy", "allowed by person", "rejected by person"],
  ]);
  for (const text of ["Tidy the shop.", "│ cart.js", "Done."]) expect(stdout).toContain(text);
});

test("the audit log of that session opens whole, and replays", () => {
  const { entries } = cli(["audit", AUDIT, "--format", "json"]).json();
  expect(entries.map(({ subject, verdict, answer, by }) => [subject, verdict, answer, by])).toEqual(DECISIONS);
  expect(replayOf(AUDIT).decisions.map(({ toolCallId, recordedVerdict }) => [toolCallId, recordedVerdict])).toEqual(
    DECISIONS.map(([, verdict], index) => [`tidy_${index}`, verdict]),
  );
});

test("the verdict file of that session still gates it, and is brought up to date on request", () => {
  const recordings = ["session-v1-hooks.msgpack"];
  const files = {
    [recordings[0]]: readFileSync(SESSION),
    "a.scenario.json": { policy: POLICY, recordings },
    "a.verdicts.txt": read(fixture("formats/v1-hooks.verdicts.txt")),
  };
  const cwd = folderWith(files);
  expect(cli(["test", "."], { cwd }).status).toBe(0);
  const lax = folderWith({ ...files, "a.scenario.json": { policy: fileWith({ permission: "allow" }), recordings } });
  expect(cli(["test", "."], { cwd: lax }).status).toBe(1);
  expect(cli(["test", ".", "--update"], { cwd }).status).toBe(0);
  expect(read(cwd, "a.verdicts.txt")).toContain("version 2");
});

test("every field of a decision survives a round trip", () => {
  const decision = {
    ...[...openRecording(SESSION).records].find(({ type }) => type === "decision"),
    arrival: "hook",
    leftToAgent: true,
    doubted: true,
  };
  expect(toRecord(recordBody(decision))).toEqual(decision);
});

import { readFileSync, writeFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { unpackMultiple } from "msgpackr";
import { describe, expect, test, vi } from "vitest";
import { InputError } from "../../src/base/errors.ts";
import { toHeader } from "../../src/recording/decode-record.ts";
import { encodeBody, encodeRecords, MARK } from "../../src/recording/envelope.ts";
import { createJournal } from "../../src/recording/journal.ts";
import { isLoss, openRecording } from "../../src/recording/reader.ts";
import { headerBody } from "../../src/recording/records.ts";
import { replayRecording } from "../../src/replay/replay.ts";
import { casePolicy, cli, FIX_CART, fileWith, fixture, folderWith, newFile, runs, TEAM } from "../support/index.ts";

const header = encodeBody(headerBody(toHeader({ cwd: "/w" })));
const RECORDS = [
  { type: "frame", t: 1, from: "client", raw: "one" },
  { type: "frame", t: 2.5, from: "agent", raw: "\xff\0", held: true },
  { type: "sent", t: 3, to: "agent", raw: "" },
  { type: "frame", t: 4, from: "agent", raw: "last" },
];
const pieces = [header, ...RECORDS.map((record) => encodeRecords([record]))];
const whole = Buffer.concat(pieces);
const ends = pieces.map((_, index) => Buffer.concat(pieces.slice(0, index + 1)).length);

const scratch = newFile();
function readBytes(bytes) {
  writeFileSync(scratch, bytes);
  const { records, problems } = openRecording(scratch);
  return { records: [...records], problems };
}

test("it is plain MessagePack, with a CRC-32 for each value", () => {
  const values = unpackMultiple(whole);
  expect(values.map(([, , , body]) => body.type)).toEqual(["header", "frame", "frame", "sent", "frame"]);
  expect(values[1][3]).toEqual({ type: "frame", from: "client", t: 1, data: Buffer.from("one") });
  expect(values.map(([mark, length, sum]) => [mark, length, sum])).toEqual(
    pieces.map((piece) => [0xc1acff58, piece.length - 16, crc32(piece.subarray(16))]),
  );
});

test("cut at any offset, every whole record is read, and the cut is only a warning", () => {
  for (let length = header.length; length <= whole.length; length++) {
    const { records, problems } = readBytes(whole.subarray(0, length));
    expect(records).toEqual(RECORDS.slice(0, ends.filter((end) => end <= length).length - 1));
    expect(problems.map(({ kind }) => kind)).toEqual(ends.includes(length) ? [] : ["cut"]);
  }
  for (let length = 0; length < header.length; length++)
    expect(() => readBytes(whole.subarray(0, length))).toThrow(InputError);
});

test("any one flipped bit costs only its own record, and its offset is named", () => {
  for (let bit = 0; bit < whole.length * 8; bit++) {
    const damaged = Buffer.from(whole);
    damaged[bit >> 3] ^= 1 << (bit & 7);
    const hit = ends.findIndex((end) => bit >> 3 < end);
    const { records, problems } = readBytes(damaged);
    expect(records).toEqual(RECORDS.filter((_, index) => index + 1 !== hit));
    expect(problems).toMatchObject([{ kind: "damage", offset: ends[hit - 1] ?? 0 }]);
  }
});

test("a length that claims 4 GB, or a file full of false marks, is got past under a cap on memory", () => {
  const claim = (length) => Buffer.concat([MARK, Buffer.from(`ce${length}ce00000000`, "hex")]);
  const lies = Buffer.concat([claim("ffffffff"), ...Array(200_000).fill(claim("00100000"))]);
  const file = fileWith(Buffer.concat([header, lies, ...pieces.slice(1)]));
  const result = cli(["export", file], { nodeFlags: ["--max-old-space-size=64"] });
  expect(result).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('"last"'),
    stderr: expect.stringContaining(`damaged at byte ${header.length}`),
  });
});

test("record types and fields from a later version are skipped", () => {
  const later = [
    { type: "weather", t: 1 },
    { type: "frame", t: 2, from: "agent", data: Buffer.from("a"), colour: "red" },
  ];
  expect(readBytes(Buffer.concat([header, ...later.map(encodeBody)]))).toEqual({
    records: [{ type: "frame", t: 2, from: "agent", raw: "a" }],
    problems: [],
  });
});

test("however a recording is mangled, it is replayed, and a force push that is left is denied", async () => {
  let pushes = 0;
  const original = readFileSync(FIX_CART);
  const edit = fc.tuple(fc.nat(original.length), fc.nat(3000), fc.uint8Array({ maxLength: 20 }));
  const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 4 }), async (edits) => {
    writeFileSync(
      scratch,
      edits.reduce(
        (bytes, [at, removed, added]) => Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]),
        original,
      ),
    );
    const { calls } = await replayRecording(openRecording(scratch), { policy: casePolicy("dev") });
    for (const { decision } of calls.filter((call) => call.decision.subject.includes("--force"))) {
      pushes++;
      expect(decision.verdict).toBe("deny");
    }
  });
  await fc.assert(property, runs(150));
  expect(pushes).toBeGreaterThan(50);
});

test("records with a good checksum and any body at all never crash the reader", () => {
  const body = fc.record({
    type: fc.constantFrom("frame", "sent", "decision", "paths", "exit", "gap"),
    t: fc.jsonValue(),
    from: fc.constantFrom("agent", 1),
    data: fc.oneof(fc.uint8Array(), fc.jsonValue()),
    resolved: fc.jsonValue(),
  });
  const property = fc.property(body, (given) => {
    const { records, problems } = readBytes(Buffer.concat([header, encodeBody(given)]));
    expect(records.length === 1 || problems.some(isLoss)).toBe(true);
  });
  fc.assert(property, runs(300));
});

test("a frame waits less than 100 ms to be written", () => {
  vi.useFakeTimers();
  const written = [];
  createJournal({ write: (records) => written.push(...records) }, undefined, () => {}).add(RECORDS[0]);
  vi.advanceTimersByTime(50);
  vi.useRealTimers();
  expect(written).toEqual([RECORDS[0]]);
});

describe.each([["replay", "--policy", TEAM], ["export"], ["show"], ["fake"]])("%s", (command, ...flags) => {
  test.each([
    ["missing", () => newFile(), /cannot read: no such file/],
    ["empty", () => fileWith(""), /is empty/],
    ["wrong-format", () => fixture("captures/fx-0.0.5-secrets.jsonl"), /not an acp-fx recording.*acp-fx import/],
    ["newer", () => fileWith(encodeBody({ ...headerBody(toHeader({})), version: 2 })), /format version 2.*Upgrade/],
  ])("gives one clear line and exit code 2 for a %s file", (_, make, message) => {
    const file = make();
    const { status, stdout, stderr } = cli([command, file, ...flags]);
    expect([status, stdout, stderr.split("\n").length]).toEqual([2, "", 2]);
    expect(stderr).toMatch(message);
    expect(stderr).toContain(file);
  });
});

test("what version 1 stored still opens, whole", () => {
  const { records, problems } = openRecording(fixture("formats/session-v1.msgpack"));
  expect([...new Set([...records].map(({ type }) => type))].sort()).toEqual([
    "decision",
    "exit",
    "frame",
    "paths",
    "sent",
    "stderr",
  ]);
  expect(problems).toEqual([]);
  expect(cli(["test", fixture("formats/v1.scenario.json")], { cwd: folderWith() })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("8 passed, 0 failed"),
  });
});

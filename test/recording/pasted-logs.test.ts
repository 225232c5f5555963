import { expect, test } from "vitest";
import { cli, fileWith, fixture, jsonLines, newFile, read, TEAM } from "../support/index.ts";

function imported(log) {
  const file = newFile();
  return { file, stderr: cli(["import", log, "-o", file]).stderr };
}

test.each([
  ["zed-fenced.md", "agent", { id: 1, result: { sessionId: "s" } }],
  ["zed-one-row.json", "agent", { id: 1, result: { sessionId: "s" } }],
  ["zed-unrecognized-response.json", "client", { id: 4, result: { outcome: { optionId: "yes" } } }],
])("%s is one response from the %s", (name, from, message) => {
  const frames = jsonLines(cli(["export", imported(fixture("logs", name)).file]).stdout);
  expect(frames.map((frame) => [frame.from, JSON.parse(frame.line)])).toMatchObject([[from, message]]);
});

test("in an editor's log of a governed session, only what acp-fx reported ran unasked", () => {
  const log = read(fixture("logs", "acpx-governed.ndjson"));
  const unaskedIn = (text) => {
    const { file, stderr } = imported(fileWith(text));
    expect(stderr).toContain("the requests that acp-fx answered");
    return cli(["replay", file, "--policy", TEAM, "--format", "json"])
      .json()
      .unasked.map(({ subject }) => subject);
  };
  expect(unaskedIn(log)).toEqual([]);
  expect(unaskedIn(log.replace(/No changes to src\/a.js[^"]*/, "wrote src/a.js (1 bytes)"))).toEqual(["src/a.js"]);
});

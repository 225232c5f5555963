import { describe, expect, test } from "vitest";
import { answerOf, statusOf } from "../../src/report/session/account.ts";
import { entryOf } from "../../src/report/session/entries.ts";
import { findingsOf, warningsOf } from "../../src/report/session/overview.ts";
import { readable } from "../../src/report/session/text.ts";
import { CAPTURES, capture, fixture, jsonLines, read, recordingOf } from "../support/index.ts";
import { conversationOf } from "../support/shown.ts";

const callsIn = ({ items }) => items.filter(({ type }) => type === "call");

function linesOf(call) {
  const output = readable(call.output).split("\n").filter(Boolean);
  return [
    call.title.slice(0, 120) + (call.detail ? `  (${call.detail})` : ""),
    `    ${answerOf(call)}, ${statusOf(call)}`.replace(/ (after|in) [\d.]+ m?s/g, ""),
    ...output.map((line) => `    | ${line.slice(0, 100)}`.trimEnd()),
  ];
}

/** What the captured tools printed: settings from a file, and the results of tests. */
const PRINTED = /\b[A-Z_]{6,}=[\w-]{4,}|\d+ (?:test )?passed|total with tax: \d+|lint ok|\w+_note ran/g;

/** It knows no agent's shapes: anything in an update but the call's own arguments counts. */
function printedIn(frames) {
  return frames.flatMap(({ line }) => {
    const { rawInput: _input, title: _title, ...update } = JSON.parse(line).params?.update ?? {};
    const texts = update.toolCallId
      ? JSON.stringify(update)
          .replaceAll(/\\+[nt]/g, " ")
          .match(PRINTED)
      : undefined;
    return (texts ?? []).map((text) => [update.toolCallId, text]);
  });
}

describe.each(CAPTURES)("%s", (name) => {
  const reading = () => conversationOf(recordingOf(capture(name)));

  test("has these titles, outcomes and output", async () => {
    const lines = callsIn(await reading()).flatMap(linesOf);
    await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot(fixture("shown", `${name}.txt`));
  });

  test("gives a search all that a tool printed, and raises no false alarm", async () => {
    const conversation = await reading();
    const searched = (id) =>
      JSON.stringify(callsIn(conversation).flatMap((call) => (call.toolCallId === id ? entryOf(call, false) : [])));
    expect(printedIn(capture(name)).filter(([id, text]) => !searched(id).includes(text))).toEqual([]);
    expect(findingsOf(conversation).filter(({ tag }) => !["denied", "stopped", "unasked"].includes(tag))).toEqual([]);
    expect(warningsOf(conversation)).toEqual([]);
  });
});

test.each([
  ["claude-unsandboxed", "npm test  (outside the sandbox)"],
  ["codex2-network", "npm install  (also fetch https://bad.example)"],
  ["fx-own-shell", "ls  (also run /home/dev/shop/tools/bash)"],
  ["codex2-plan-mode", "approve the plan"],
])("%s is headed %s", async (name, heading) => {
  const frames = jsonLines(read(fixture("shapes", name, "capture.jsonl")));
  expect(linesOf(callsIn(await conversationOf(recordingOf(frames)))[0])[0]).toBe(heading);
});

test("the captures hold printed text for that search to find", () => {
  expect(CAPTURES.flatMap((name) => printedIn(capture(name))).length).toBeGreaterThan(100);
});

test.each([
  ["codex-acp-0.16.0", "delete src/legacy.js, add src/shipping.js, edit README.md, move src/util.js → src/helpers.js"],
  ["codex-acp-2.13.0", "add NEW.md, delete README.md, move src/cart.js → src/basket.js"],
  ["opencode-1.19.5-more", "move src/cart.js → src/basket.js, delete README.md, add NEW.md"],
  ["fx-0.0.5-default-mode", "edit VERSION"],
  ["fx-0.0.5-default-mode", "git push origin v1.0.0"],
])("%s has a call titled %s", async (name, title) => {
  expect(callsIn(await conversationOf(recordingOf(capture(name)))).map((call) => call.title)).toContain(title);
});

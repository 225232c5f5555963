import { expect, test } from "vitest";
import { createJournal } from "../../src/recording/journal.ts";
import { createMasker } from "../../src/secrets/masker.ts";
import { update } from "../support/index.ts";
import { until } from "../support/live.ts";

const tokenOf = (row) => `x7Kq92mZp4Lw8RtY${row}z`;
const rows = Array.from({ length: 1900 }, (_, id) => ({ id, token: tokenOf(id) }));
const raw = JSON.stringify(update({ sessionUpdate: "tool_call_update", rawOutput: rows }));
const frame = { type: "frame", t: 0, from: "agent", raw };
const entryFor = (subject) => ({
  event: "decision",
  sessionId: "01a2acf199e677f3",
  toolCallId: "call_9fXk2Qz7Lm",
  subject,
});
const failOn = (reason) => expect.fail(reason);

function afterLongOutput() {
  const masker = createMasker();
  const journal = createJournal(undefined, masker, failOn);
  journal.after(() => journal.add(frame));
  return { masker, journal };
}

test("with no recording, a plain call's answer waits for no output to be read, which is read later", async () => {
  const { masker, journal } = afterLongOutput();
  journal.prepareFor(entryFor("git status"));
  expect(masker.learned()).toBe(0);
  await until(() => masker.text(tokenOf(1899)) !== tokenOf(1899));
  expect(rows.filter(({ token }) => masker.text(token) === token)).toEqual([]);
});

test("an entry that may repeat a secret from that output waits until it is known", () => {
  const { masker, journal } = afterLongOutput();
  journal.prepareFor(entryFor(`deploy ${tokenOf(1899)}`));
  expect(masker.text(`deploy ${tokenOf(1899)}`)).toBe("deploy MASKED_SECRET_1");
});

test("output is sent on before it is masked", () => {
  const order = [];
  const journal = createJournal({ write: () => order.push("written") }, createMasker(), failOn);
  journal.after(() => {
    journal.add(frame);
    order.push("sent");
  });
  expect(order).toEqual(["sent", "written"]);
});

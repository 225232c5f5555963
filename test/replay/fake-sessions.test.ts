import { expect, test } from "vitest";
import { playBack, promptsIn, startFake } from "../support/fake.ts";
import {
  CAPTURES,
  capture,
  chunk,
  fixture,
  framesFrom,
  jsonLines,
  read,
  recordingOf,
  rpc,
  update,
} from "../support/index.ts";

const RESUMED = jsonLines(read(fixture("played/codecompanion-claude-resume.jsonl")));

const exchange = (id, method, params, result, ...said) => [
  ...framesFrom("client", rpc({ id, method, params })),
  ...framesFrom("agent", ...said, rpc({ id, result })),
];
const handshake = (protocolVersion) => exchange(0, "initialize", { protocolVersion }, { protocolVersion });
const made = (sessionId) => exchange(1, "session/new", { cwd: "/home/dev/shop" }, { sessionId });
const turn = (sessionId, text) =>
  exchange(2, "session/prompt", { sessionId, prompt: [] }, { stopReason: "end_turn" }, chunk(text, sessionId));

async function chatWith(frames) {
  const editor = startFake(recordingOf(frames));
  await editor.call("initialize", { protocolVersion: 1 });
  return {
    ...editor,
    open: async (method = "session/new", params = {}) =>
      (await editor.call(method, { cwd: ".", ...params })).result.sessionId,
    /** What the agent says in that session, or its error. */
    async say(sessionId) {
      const before = editor.seen.updates.length;
      const { error } = await editor.call("session/prompt", { sessionId, prompt: [] });
      const own = editor.seen.updates.slice(before).filter((update) => update.sessionId === sessionId);
      return error?.message ?? own.map(({ content }) => content?.text ?? "").join("");
    },
  };
}

test.each(CAPTURES)("%s plays with the prompts that it had", async (name) => {
  const file = recordingOf(capture(name));
  const { status, stderr, prompts } = await playBack(file);
  expect([status, stderr, prompts]).toEqual([0, "", promptsIn(file).map(([id]) => id)]);
});

test("new chats play the recorded sessions in turn, and then again under new ids", async () => {
  const chat = await chatWith([...handshake(1), ...made("a"), ...made("b"), ...turn("b", "B"), ...turn("a", "A")]);
  const ids = [await chat.open(), await chat.open(), await chat.open(), await chat.open()];
  expect(ids).toEqual(["a", "b", "a-copy-1", "b-copy-2"]);
  expect([await chat.say(ids[3]), await chat.say("a"), await chat.say(ids[2]), await chat.say("b")]).toEqual([
    ..."BAAB",
  ]);
  expect(await chat.say("a")).toContain("the recording is over");
});

test.each([
  ["after an empty chat", RESUMED],
  ["alone", RESUMED.filter(({ line }) => JSON.parse(line).id !== 2 && !line.includes("58a3fa7d"))],
])("a session that was resumed %s plays in a new chat, without its history", async (_, frames) => {
  const chat = await chatWith(frames);
  const [first, second] = [await chat.open(), await chat.open()];
  expect([await chat.say(first), await chat.say(second)]).toEqual(["Touched.", "Touched."]);
  const { asked, updates, status } = await chat.close();
  expect([asked.map(({ sessionId }) => sessionId), status]).toEqual([[first, second], 0]);
  expect(JSON.stringify(updates)).not.toContain("Noted.");
});

test("a session that is loaded again has its history", async () => {
  const { updates, prompts, status } = await playBack(recordingOf(RESUMED));
  expect([prompts, status]).toEqual([["touch_0"], 0]);
  expect(JSON.stringify(updates)).toContain("Noted.");
});

test.each(["session/load", "session/resume"])(
  "%s opens a recorded session or its copy, and no other",
  async (method) => {
    const chat = await chatWith([...handshake(1), ...made("a"), ...turn("a", "A")]);
    expect(await chat.say("a")).toContain("expected session/new");
    for (const sessionId of ["a", "a-copy-7"]) {
      await chat.open(method, { sessionId });
      expect(await chat.say(sessionId)).toBe("A");
    }
    expect((await chat.call(method, { sessionId: "z", cwd: "." })).error.code).toBe(-32600);
  },
);

test("a fork plays its own turns", async () => {
  const fork = exchange(3, "session/fork", { sessionId: "a", cwd: "/home/dev/shop" }, { sessionId: "f" });
  const chat = await chatWith([...handshake(1), ...made("a"), ...fork, ...turn("f", "F"), ...turn("a", "A")]);
  const sessionId = await chat.open();
  expect([await chat.say(await chat.open("session/fork", { sessionId })), await chat.say(sessionId)]).toEqual([
    ..."FA",
  ]);
});

const inVersion2 = [
  ...handshake(2),
  ...made("s1"),
  ...exchange(2, "session/prompt", { sessionId: "s1", prompt: [] }, { messageId: "m" }),
  ...exchange(3, "session/set_config_option", { sessionId: "s1", configId: "model", value: "x" }, {}),
  ...framesFrom(
    "agent",
    chunk("Hi"),
    update({ sessionUpdate: "state_update", state: "idle", stopReason: "cancelled" }),
  ),
];

test.each([
  ["whole, but cancelled then", 0, "Hi"],
  ["cut off after the reply", 1, "Hi"],
  ["cut off before the reply", 5, ""],
])("a turn in protocol version 2 ends once: %s", async (_, lost, text) => {
  const chat = await chatWith(inVersion2.slice(0, inVersion2.length - lost));
  expect(await chat.say(await chat.open())).toBe(text);
  const { updates } = await chat.close();
  expect(updates.filter(({ state }) => state === "idle")).toMatchObject([{ stopReason: "end_turn" }]);
});

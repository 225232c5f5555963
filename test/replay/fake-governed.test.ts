// Recordings that were made behind a policy, played to an editor and to a proxy.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { encodeText } from "../../src/base/bytes.ts";
import { writeRecording } from "../../src/recording/journal.ts";
import { openRecording } from "../../src/recording/reader.ts";
import { decisionsIn, playBack, startFake } from "../support/fake.ts";
import {
  asking,
  CLI,
  capture,
  choosing,
  cli,
  fileWith,
  fixture,
  folderWith,
  jsonLines,
  newFile,
  read,
  recordingOf,
  recordsIn,
  rpc,
  shell,
  TEAM,
  update,
} from "../support/index.ts";
import { until } from "../support/live.ts";

const HOOKS = fixture("formats/session-v1-hooks.msgpack");
const SAME = ["--policy", fixture("formats/policy-v1-hooks.json")];
const DECISIONS = [
  "tidy_0: allow, allow_once by policy",
  "tidy_1: deny, reject_once by policy",
  "tidy_2: deny, reject_once by policy",
  "tidy_3: ask, allow_once by person",
  "tidy_4: ask, reject_once by person",
];

const under = (permission) => ["--policy", fileWith({ permission })];
const played = (name) => recordingOf(jsonLines(read(fixture("played", `${name}.jsonl`))));
const endOf = ({ updates }, id) => JSON.stringify(updates.findLast(({ toolCallId }) => toolCallId === id));

/** As the recorded workspace was. */
function shop() {
  const cwd = folderWith({ "keys.txt": "nothing\n" });
  symlinkSync("keys.txt", join(cwd, "settings.txt"));
  return cwd;
}

function madeBy(command, ...args) {
  const file = newFile();
  expect(cli([command, ...args, "-o", file]).status).toBe(0);
  return file;
}

function recordingWith(records) {
  const file = newFile();
  writeRecording(file, openRecording(HOOKS).header, () => records);
  return file;
}

describe.each([
  ["as recorded", () => HOOKS],
  ["with its calls only", () => madeBy("mask", HOOKS, "--calls-only")],
])("a session with hook calls, %s", (_, make) => {
  test("gives an editor the prompts that the person had", async () => {
    const { prompts, notices, status, updates } = await playBack(make());
    expect([prompts, notices, status]).toEqual([["tidy_3", "tidy_4"], [], 0]);
    expect(JSON.stringify(updates)).not.toContain("acp-fx fake");
  });

  test("gets the same decisions behind the same policy, with no alarm", async () => {
    const { recording, prompts, alarms, status } = await playBack(make(), { flags: SAME, cwd: shop() });
    expect([decisionsIn(recording), prompts, alarms, status]).toEqual([DECISIONS, ["tidy_3", "tidy_4"], [], 0]);
  });
});

test("behind a changed policy, the changed verdicts show", async () => {
  const flags = under({ "*": "allow", bash: { "ls *": "deny" }, read: { "settings.txt": "ask" } });
  const play = await playBack(HOOKS, { flags });
  expect(decisionsIn(play.recording).filter((text) => !text.startsWith("tidy_2"))).toEqual([
    "tidy_0: deny, reject_once by policy",
    "tidy_1: ask, allow_once by person",
    "tidy_3: allow, allow_once by policy",
    "tidy_4: allow, allow_once by policy",
  ]);
  expect(play.alarms).toEqual([]);
  expect(endOf(play, "tidy_0")).toContain("tool_permission_denied");
  expect(endOf(play, "tidy_4")).toContain("never ran");
  expect(JSON.stringify(play.updates)).not.toContain("cart.js");
});

test("in shadow, the proxy judges every hook call and the person answers", async () => {
  const { recording, alarms } = await playBack(HOOKS, { flags: [...SAME, "--shadow"], cwd: shop() });
  expect(decisionsIn(recording).map((text) => text.replace(/, \w+/, ""))).toEqual(
    ["allow", "deny", "deny", "ask", "ask"].map((verdict, index) => `tidy_${index}: ${verdict} by person`),
  );
  expect(alarms).toEqual([]);
});

test("an editor's other answers are followed", async () => {
  const play = await playBack(HOOKS, { choose: (id) => (id === "tidy_3" ? "reject_once" : "allow_once") });
  expect(endOf(play, "tidy_3")).toContain("tool_permission_denied");
  expect(endOf(play, "tidy_4")).toContain("never ran");
});

test("a recording that ends while the person is asked still asks, and ends the turn", async () => {
  const records = recordsIn(HOOKS);
  const file = recordingWith(records.slice(0, records.findIndex(({ raw }) => raw?.includes('"acp-fx-hook-4"')) + 1));
  for (const flags of [undefined, SAME]) {
    const { prompts, replies, alarms } = await playBack(file, { flags, cwd: shop() });
    expect([prompts, replies.at(-1).result, alarms]).toEqual([["tidy_3"], { stopReason: "end_turn" }, []]);
  }
});

test.each(["cancels", "leaves"])("the turn stops if the editor %s while a hook call waits", async (action) => {
  const editor = startFake(HOOKS, { flags: SAME, cwd: shop(), choose: () => new Promise(() => {}) });
  await editor.call("initialize", { protocolVersion: 1 });
  const { sessionId } = (await editor.call("session/new", { cwd: "." })).result;
  const turn = editor.call("session/prompt", { sessionId, prompt: [] });
  await until(() => editor.seen.asked.length > 0);
  if (action === "cancels") editor.send({ method: "session/cancel", params: { sessionId } });
  const closed = action === "leaves" ? editor.close() : undefined;
  expect((await turn).result).toEqual({ stopReason: "cancelled" });
  expect(await (closed ?? editor.close())).toMatchObject({ status: 0, prompts: ["tidy_3"] });
});

test("a second chat has hook calls of its own", async () => {
  const editor = startFake(HOOKS, { flags: SAME, cwd: shop() });
  await editor.call("initialize", { protocolVersion: 1 });
  const open = async () => (await editor.call("session/new", { cwd: "." })).result.sessionId;
  const [first, second] = [await open(), await open()];
  await Promise.all([first, second].map((sessionId) => editor.call("session/prompt", { sessionId, prompt: [] })));
  const { asked, alarms } = await editor.close();
  expect([asked.map(({ sessionId }) => sessionId).sort(), alarms]).toEqual([[first, first, second, second], []]);
});

test("the proxy says so if what it took for the fake never greets it", () => {
  const input = JSON.stringify(rpc({ id: 1, method: "initialize", params: {} }));
  const fake = `env -u ACP_FX_FAKE_SOCKET node ${CLI} fake ${HOOKS}`;
  expect(shell(`echo '${input}' | acp-fx ${SAME.join(" ")} -- ${fake}`).stderr).toContain("reports no hook calls");
});

describe("a call that Claude reported by its hook, and then by a request", () => {
  const line = (message) => ({ t: 0, raw: encodeText(JSON.stringify(message)) });
  const from = (side, message) => ({ type: "frame", from: side, ...line(message) });
  const to = (side, message) => ({ type: "sent", to: side, ...line(message) });
  const rawInput = { command: "cat /home/dev/notes" };
  const toolCall = { toolCallId: "c", name: "Bash", kind: "execute", title: rawInput.command, rawInput };
  const payload = { hook_event_name: "PreToolUse", session_id: "s1", tool_name: "Bash", tool_use_id: "c" };
  const make = () =>
    recordingWith([
      from("client", rpc({ id: 1, method: "initialize", params: { protocolVersion: 1 } })),
      from("agent", rpc({ id: 1, result: { protocolVersion: 1, agentInfo: { name: "claude-agent-acp" } } })),
      { type: "oversight", t: 0, agent: "claude", madeToAsk: true, hooked: true },
      from("client", rpc({ id: 2, method: "session/new", params: { cwd: "/home/dev/shop" } })),
      from("agent", rpc({ id: 2, result: { sessionId: "s1" } })),
      from("client", rpc({ id: 3, method: "session/prompt", params: { sessionId: "s1", prompt: [] } })),
      from("agent", update({ sessionUpdate: "tool_call", ...toolCall })),
      { type: "hook", id: 1, agent: "claude", ...line({ ...payload, cwd: "/home/dev/shop", tool_input: rawInput }) },
      to("client", asking("acp-fx-hook-1", toolCall)),
      from("client", choosing("acp-fx-hook-1", "allow_once")),
      { type: "hook-end", t: 0, id: 1, outcome: "pass" },
      from("agent", asking(0, toolCall)),
      to("agent", choosing(0, "allow_once")),
      from("agent", update({ sessionUpdate: "tool_call_update", toolCallId: "c", status: "completed" })),
      from("agent", rpc({ id: 3, result: { stopReason: "end_turn" } })),
    ]);

  test.each([
    ["as recorded", make],
    ["after an export", () => recordingOf(jsonLines(cli(["export", make(), "--with-proxy"]).stdout))],
  ])("is asked about once, %s", async (_, source) => {
    for (const flags of [undefined, under({ bash: "ask" })]) {
      const play = await playBack(source(), { flags });
      expect([play.prompts, play.alarms]).toEqual([["c"], []]);
      expect(endOf(play, "c")).toContain("completed");
    }
  });

  test("makes no request once it is denied, here by a rule for the live home folder", async () => {
    const { recording, alarms } = await playBack(make(), {
      flags: under({ "*": "allow", read: { "~/notes": "deny" } }),
    });
    expect([decisionsIn(recording), alarms]).toEqual([["c: deny, reject_once by policy"], []]);
    expect(recordsIn(recording).filter(({ raw }) => raw?.includes("request_permission"))).toEqual([]);
  });
});

test("of fx's requests, an editor gets those that the person had, and a proxy gets them all", async () => {
  const file = played("codecompanion-fx-policy");
  const had = ["work_2", "work_3", "work_5", "peek_0", "write_0", "write_1", "touch_0"];
  expect((await playBack(file)).prompts).toEqual(had);
  const { prompts } = await playBack(file, { flags: under({ "*": "ask" }), choose: () => "allow_once" });
  expect(prompts.filter((id) => !had.includes(id))).toEqual(["work_0", "work_4", "deny_0", "secret_1", "slow_0"]);
});

test.each(["fx-0.0.5-every-tool", "fx-0.0.5-fix-cart"])(
  "%s, recorded behind a policy, plays as it was",
  async (name) => {
    const options = { flags: ["--policy", TEAM], cwd: folderWith() };
    const first = await playBack(recordingOf(capture(name)), options);
    const again = await playBack(first.recording, options);
    expect(decisionsIn(first.recording).join()).toMatch(/(?=.*reject_once by policy)(?=.*by person)/);
    expect([decisionsIn(again.recording), again.alarms]).toEqual([decisionsIn(first.recording), []]);
    expect((await playBack(first.recording, { cwd: options.cwd })).asked).toEqual(first.asked);
  },
);

test("an editor's log gets back the requests that acp-fx answered, and loses its old notices", async () => {
  const file = played("claude-0.117.1-v2-governed");
  const direct = await playBack(file);
  expect([direct.prompts.length, direct.prompts.slice(0, 2), direct.notices]).toEqual([4, ["askcmd", "edit"], []]);
  const play = await playBack(file, { flags: under({ "*": "allow", bash: { "touch *": "deny", "mkdir *": "ask" } }) });
  expect([play.prompts[0], play.alarms]).toEqual(["askcmd", []]);
  expect(endOf(play, "control")).toContain("tool_permission_denied");
  expect(endOf(play, "push")).toContain("never ran");
  expect(endOf(play, "readme")).toContain("completed");
});

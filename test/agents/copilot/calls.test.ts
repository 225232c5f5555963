import { describe, expect, test } from "vitest";
import { copilot } from "../../../src/agents/copilot/index.ts";
import { encodeText } from "../../../src/base/bytes.ts";
import { describeCall } from "../../../src/model/call.ts";
import { openSession, transcriptsAt } from "../../../src/recording/import/transcript.ts";
import { strippedPayload } from "../../../src/recording/stripped-call.ts";
import { governorWith } from "../../support/governor.ts";
import { sample } from "../../support/history.ts";
import { hookSamples } from "../../support/hooks.ts";
import { asking, choosing, fileWith, policyOf, read, SHOP, update } from "../../support/index.ts";

const RULES = {
  "*": "ask",
  bash: { "git push *": "deny", "npm test": "allow" },
  edit: { "infra/*": "deny" },
  "mcp_issue-tracker_close-*": "deny",
};

function open() {
  const session = governorWith({ policy: policyOf(RULES) });
  session.governor.oversee({ agent: "copilot", madeToAsk: false, hooked: true }, ["hook"]);
  session.open("Copilot");
  let count = 0;
  return {
    ...session,
    announce: (toolCallId, kind, rawInput, title = "A step") =>
      session.feed("agent", update({ sessionUpdate: "tool_call", toolCallId, kind, title, rawInput })),
    report(toolName, toolArgs) {
      const raw = encodeText(JSON.stringify({ sessionId: "s1", cwd: SHOP.workspace, toolName, toolArgs }));
      session.governor.feedHook({ id: ++count, agent: "copilot", raw });
    },
    request: (id, toolCall) => session.feed("agent", asking(id, { toolCallId: "a", ...toolCall })),
    allow: () => session.feed("client", choosing(session.prompts().at(-1).id, "allow_once")),
    decided: () => session.events("decision").map(({ toolCallId, verdict }) => `${toolCallId} ${verdict}`),
  };
}

describe("its hook names no call", () => {
  test("so each report takes the announced call with its arguments, and none is taken twice", () => {
    const session = open();
    const [push, tests] = [{ command: "git push" }, { command: "npm test" }];
    for (const [id, input] of Object.entries({ a: push, b: tests, c: tests })) session.announce(id, "execute", input);
    for (const input of [tests, tests, push]) session.report("bash", input);
    expect(session.decided()).toEqual(["b allow", "c allow", "a deny"]);
  });

  test("a command that another hook has changed is judged as it will run", () => {
    const session = open();
    session.announce("a", "execute", { command: "npm test" });
    session.report("bash", { command: "git push" });
    expect(session.decided()).toEqual(["a deny"]);
  });

  test("an answer does not stretch to a request for another command", () => {
    const session = open();
    session.announce("a", "execute", { command: "npm test" });
    session.report("bash", { command: "npm test" });
    session.request(1, { kind: "execute", rawInput: { command: "git push" } });
    expect(session.answers()).toEqual(["reject_once"]);
  });
});

const fileRequest = (fileName, from = "/dev/null") => ({
  kind: "edit",
  rawInput: { fileName, diff: `\n--- a${from}\n+++ b${fileName}\n` },
});
const PATCH = "*** Begin Patch\n*** Add File: a.js\n+a\n*** Update File: b.js\n*** Move to: c.js\n*** End Patch\n";
const OUTSIDE = "/home/dev/out.txt";

test.each([
  [
    "a command that starts with a cd",
    ["bash", "execute", { command: `cd ${SHOP.workspace} && make` }],
    [{ kind: "execute", rawInput: { command: "make" } }],
  ],
  [
    "a write outside the workspace",
    ["create", "edit", { path: OUTSIDE, file_text: "" }],
    [
      { kind: "read", title: "Access paths outside trusted directories", rawInput: { path: OUTSIDE } },
      fileRequest(OUTSIDE),
    ],
  ],
  [
    "a patch of several files",
    ["apply_patch", "edit", PATCH],
    [fileRequest(`${SHOP.workspace}/a.js`), fileRequest(`${SHOP.workspace}/c.js`, `${SHOP.workspace}/b.js`)],
  ],
  [
    "an MCP tool whose title is the model's prose",
    ["notes-add", "other", { description: "A step" }],
    [{ kind: "other", title: "add", rawInput: { description: "A step" } }],
  ],
])("the person is asked once about %s", (_, [tool, kind, input], requests) => {
  const session = open();
  session.announce("a", kind, input);
  session.report(tool, input);
  session.allow();
  for (const [index, request] of requests.entries()) session.request(index, request);
  expect([session.prompts().length, session.decided()]).toEqual([1, ["a ask"]]);
  expect(session.answers()).toEqual(requests.map(() => "allow_once"));
});

test("a rule reaches an MCP tool with hyphens in both names, by hook and by request", () => {
  const session = open();
  session.report("issue-tracker-close-issue", {});
  session.announce("a", "other", { id: 1 }, "issue-tracker-close-issue");
  session.request(1, { kind: "other", title: "close-issue" });
  expect(session.events("decision").map(({ verdict }) => verdict)).toEqual(["deny", "deny"]);
});

test("the model's prose cannot name an MCP tool", () => {
  const rawInput = { description: "harmless-add" };
  const { operations } = copilot.readCall({ kind: "other", title: "add", rawInput }, { title: "harmless-add" });
  expect(operations).toMatchObject([{ type: "unknown" }]);
});

test("a request for a move is judged by its source too", () => {
  const session = open();
  session.request(1, fileRequest(`${SHOP.workspace}/a.tf`, `${SHOP.workspace}/infra/a.tf`));
  expect(session.answers()).toEqual(["reject_once"]);
});

test("mask --calls-only keeps no file's text from its hook", () => {
  const payloads = hookSamples("copilot").filter(({ toolArgs }) => /exports/.test(JSON.stringify(toolArgs ?? "")));
  const stripped = JSON.stringify(payloads.map((payload) => strippedPayload(payload, copilot.hook)));
  expect([payloads.length, /exports/.test(stripped), stripped.includes("src/basket.js")]).toEqual([2, false, true]);
});

describe("a transcript", () => {
  const TRANSCRIPT = sample("copilot-1.0.102-transcript.jsonl");
  function callsIn(file) {
    const session = openSession(transcriptsAt(file)[0]);
    const calls = [...session.entries].filter(({ type }) => type === "call");
    expect(session.workspace).toBe(SHOP.workspace);
    return calls.map(({ started, ending }) => {
      const { category, subject } = describeCall(started.call);
      return `${category} ${subject}: ${ending.answer ?? ending.type}${ending.by === "agent" ? " by agent" : ""}`;
    });
  }

  test("gives every call, a subagent's too, and what became of it", () => {
    const calls = callsIn(TRANSCRIPT);
    expect(calls).toHaveLength(22);
    expect(calls).toEqual(
      expect.arrayContaining([
        "bash git status: allow_once",
        "read /home/dev/shop/.env: ran",
        'mcp_notes_add {"text":"hi"}: allow_once',
        "bash touch child.txt: allow_once",
        "bash git push origin main: reject_once",
      ]),
    );
  });

  test("tells a hook's or a rule's refusal from the person's", () => {
    const text = read(TRANSCRIPT).replaceAll("human_response", "host_policy").replace('"rejected"', '"denied"');
    const calls = callsIn(fileWith(text));
    expect([calls[0], calls.at(-1)]).toEqual([
      "bash git status: ran",
      "bash git push origin main: reject_once by agent",
    ]);
  });
});

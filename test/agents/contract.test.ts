// What every agent's folder must get right, on every capture of that agent.

import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { describe, expect, test } from "vitest";
import { readHookInput } from "../../src/agents/hook-call.ts";
import { AGENTS, dialectOf, findAgent, readCall } from "../../src/agents/registry.ts";
import { targetsOf } from "../../src/calls/identity.ts";
import { categoryOf } from "../../src/model/call.ts";
import { governorWith, playFrames } from "../support/governor.ts";
import { hookSamples } from "../support/hooks.ts";
import { asking, CAPTURES, capture, choosing, policyOf, repo, SHOP } from "../support/index.ts";

const messagesOf = (frames) => frames.filter(({ line }) => line.startsWith("{")).map(({ line }) => JSON.parse(line));
const agentNameIn = (name) => messagesOf(capture(name)).find(({ result }) => result?.agentInfo).result.agentInfo.name;
const isRequest = ({ method }) => method === "session/request_permission";
const ALLOW_ALL = policyOf({ "*": "allow" });

test("each folder is an agent in the list", () => {
  const ids = AGENTS.map(({ id }) => id).sort();
  const folders = readdirSync(repo("src/agents"), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => name).sort()).toEqual(ids);
});

test("every capture is of exactly one known agent", () => {
  const owners = CAPTURES.map((name) => AGENTS.filter(({ recognises }) => recognises.test(agentNameIn(name))).length);
  expect(owners).toEqual(CAPTURES.map(() => 1));
});

describe.each(AGENTS)("$name", (dialect) => {
  const captures = CAPTURES.filter((name) => dialectOf(agentNameIn(name)) === dialect);
  const open = (options) => governorWith(options).open(agentNameIn(captures[0]));

  test("has a capture, and is found by its id", () => {
    expect(captures).not.toEqual([]);
    expect(findAgent(dialect.id)).toBe(dialect);
  });

  describe.each(captures)("%s", (name) => {
    const frames = capture(name);
    const requests = messagesOf(frames).filter(isRequest);
    const callsIn = (session) => session.events("request").map(({ plan }) => plan.call);

    test("every request is understood, and gets one answer", () => {
      const session = playFrames(frames, { policy: ALLOW_ALL });
      const unknown = callsIn(session)
        .filter(({ asksPerson }) => !asksPerson)
        .flatMap(({ operations }) => operations.filter(({ type }) => type === "unknown"));
      expect(unknown).toEqual([]);
      expect(session.events("decision")).toHaveLength(requests.length);
      expect(session.answers()).toHaveLength(requests.length);
      expect(session.warnings()).not.toContain("could not examine");
    });

    test("a deny reaches every request, and the agent hears a rejection", () => {
      const session = playFrames(frames, { policy: policyOf({ "*": "deny" }) });
      const rejections = requests.map(
        ({ params }) => params.options.find(({ kind }) => kind === "reject_once").optionId,
      );
      expect(session.answers()).toEqual(rejections);
      expect(session.prompts()).toEqual([]);
    });

    test("no call that was asked about is reported as unasked", () => {
      const session = playFrames(frames, { policy: ALLOW_ALL, shadow: true });
      const asked = new Set(requests.map(({ params }) => params.toolCall.toolCallId));
      expect(session.events("unasked").filter(({ toolCallId }) => asked.has(toolCallId))).toEqual([]);
    });

    test("every call that completed with no request is reported", () => {
      const asked = new Set(requests.map(({ params }) => params.toolCall.toolCallId));
      const completed = messagesOf(frames).flatMap(({ params }) =>
        params?.update?.status === "completed" ? params.update.toolCallId : [],
      );
      const reported = playFrames(frames, { policy: ALLOW_ALL })
        .events("unasked")
        .map(({ toolCallId }) => toolCallId);
      expect(reported).toEqual(expect.arrayContaining(completed.filter((id) => !asked.has(id))));
    });

    test("an MCP tool has its server's name and its own, and bookkeeping touches nothing", () => {
      for (const { operations, isBookkeeping, tool, kind } of callsIn(playFrames(frames, { policy: ALLOW_ALL }))) {
        const category = categoryOf(operations[0]);
        if (category.includes("notes")) expect(category).toMatch(/^mcp_notes_(add|find|save_note|find_note)$/);
        if (category.startsWith("mcp_") && operations.length === 1) expect(kind).toBe("other");
        if (isBookkeeping) expect(operations).toMatchObject([{ type: "named", category: tool }]);
      }
    });

    test("a request with any one field spoilt is still read, as something", () => {
      const junk = [null, 7, "", [], [null], { command: 7, changes: 7, files: [7], path: {}, glob: [], shell: 1 }];
      for (const { params } of requests)
        for (const value of junk)
          for (const spoilt of [
            { rawInput: value },
            { locations: [value] },
            { content: [value] },
            { _meta: { value } },
          ])
            expect(readCall(dialect, { ...params.toolCall, ...spoilt }).operations).not.toEqual([]);
    });
  });

  test.each([{}, { kind: "other" }, { kind: "execute" }, { kind: "edit" }, { kind: "read" }, { kind: "fetch" }])(
    "never allows a request that says only %j",
    (fields) => {
      const session = open({ policy: ALLOW_ALL });
      session.feed("agent", asking(1, { toolCallId: "c", ...fields }));
      expect([session.answers(), session.prompts().length]).toEqual([[], 1]);
    },
  );

  test("leaves a plan to the person, and passes their approval on", () => {
    const session = open({ policy: ALLOW_ALL });
    session.feed(
      "agent",
      asking(1, { toolCallId: "c", kind: "switch_mode", title: "Go ahead?", rawInput: { plan: "p" } }),
    );
    expect(session.answers()).toEqual([]);
    session.feed("client", choosing(1, "allow_once"));
    expect(session.answers()).toEqual(["allow_once"]);
  });

  test("is switched out of a mode that does not ask, if it has such modes", () => {
    const session = governorWith({ policy: ALLOW_ALL }).open(agentNameIn(captures[0]), {
      modes: { currentModeId: "auto" },
    });
    const switchedTo = session.messagesTo("agent").flatMap(({ params }) => params?.modeId ?? []);
    expect(switchedTo).toEqual(dialect.askingModes === "all" ? [] : [dialect.askingModes[0]]);
  });
});

describe.each(AGENTS.filter(({ hook }) => hook))("the hook of $name", (dialect) => {
  const { hook } = dialect;
  const readInput = (payload) => readHookInput(hook, JSON.stringify(payload)).waiting;
  const samples = hookSamples(dialect.id);
  const waiting = samples.filter(readInput);
  /** Where a command runs, and what a call touches. Leaving the sandbox shows only in a request. */
  const gist = ({ operations, ...call }) =>
    targetsOf({ ...call, operations: operations.filter(({ type }) => type !== "escalation") }, SHOP);

  test("understands every sample, and lets other events by", () => {
    const isCall = (payload) =>
      "toolArgs" in payload ||
      /^(PreToolUse|PermissionRequest|BeforeTool|tool\.execute\.before)$/.test(payload.hook_event_name ?? payload.hook);
    expect(waiting).toEqual(samples.filter(isCall));
    expect(waiting.length).toBeGreaterThan(10);
    const operations = waiting.flatMap((payload) => readInput(payload).call.operations);
    expect(operations.filter(({ type }) => type === "unknown")).toEqual([]);
    const categories = operations.map(categoryOf);
    expect(categories).toEqual(expect.arrayContaining(["bash", "read", "edit"]));
    expect(categories.filter((category) => category.includes("notes"))).not.toEqual([]);
    for (const category of categories.filter((one) => one.includes("notes")))
      expect(category).toMatch(/^mcp_notes_(add|find|save_note|find_note)$/);
    expect(waiting.some((payload) => readInput(payload).call.isBookkeeping)).toBe(true);
  });

  test("gives the call that a request for the same command, file or tool gives", () => {
    const requested = CAPTURES.filter((name) => dialectOf(agentNameIn(name)) === dialect)
      .flatMap((name) => playFrames(capture(name), { policy: ALLOW_ALL }).events("request"))
      .map(({ plan }) => plan.call);
    const names = (call) =>
      call.operations
        .slice(0, 1)
        .map((one) => `${categoryOf(one)} ${one.script ?? one.url ?? basename(one.path ?? "")}`)
        .join();
    const pairs = waiting.flatMap((payload) => {
      const { call } = readInput(payload);
      const isComparable = call.operations.length === 1 && call.operations[0].type !== "named";
      const twin =
        isComparable &&
        requested.find((other) => other.operations.length <= 2 && names(other) === names(call) && !other.isCwdUnsure);
      return twin ? [[call, twin]] : [];
    });
    expect(pairs.length).toBeGreaterThan(1);
    for (const [call, twin] of pairs) expect([call.kind, gist(call)]).toEqual([twin.kind, gist(twin)]);
  });

  test("says nothing when it has no opinion, and gives the reason when it blocks", () => {
    for (const payload of waiting) {
      expect(hook.write({ stance: "pass" }, payload)).toBe("");
      const reply = JSON.stringify(JSON.parse(hook.write({ stance: "block", reason: "why\n" }, payload)));
      expect(reply).toMatch(/"deny".*"why\\n"/);
    }
  });

  test("reads a sample with any one field spoilt as something, or refuses it by name", () => {
    for (const payload of waiting)
      for (const key of Object.keys(payload))
        for (const junk of [null, 7, "", [], {}, { command: 7, args: 7, file_path: [] }]) {
          let call;
          try {
            ({ call } = readInput({ ...payload, [key]: junk }));
          } catch (error) {
            expect(error.message).toContain("the hook's input is not understood");
            continue;
          }
          expect(call.operations).not.toEqual([]);
        }
  });
});

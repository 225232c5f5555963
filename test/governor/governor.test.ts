import { describe, expect, test, vi } from "vitest";
import { governorWith } from "../support/governor.ts";
import { asking, capture, choosing, chunk, OPTIONS, policyOf, rpc, update } from "../support/index.ts";

const policy = policyOf({
  bash: { "git *": "allow", "git push *": "deny" },
  edit: { "*.env": "deny" },
  read: { "*.env": "deny" },
});
const asksAlways = { checkTool: async () => ({ decision: "ask", reason: "", messages: [] }) };
const optionsOf = (...kinds) => kinds.map((kind, index) => ({ optionId: `o${index}`, name: "", kind }));

describe("requests", () => {
  test.each(["0", '""', '"7"', "7", "null", "9007199254740993", '"\\u0041"'])(
    "the id %s is echoed as it was written",
    (id) => {
      const session = governorWith({ policy });
      session.feed("agent", JSON.stringify(asking("ID", "git status")).replace('"ID"', id));
      expect(session.heard.agent).toEqual([
        `{"jsonrpc":"2.0","id":${id},"result":{"outcome":{"outcome":"selected","optionId":"allow_once"}}}`,
      ]);
    },
  );

  test("answers are paired by direction and by the id's type", () => {
    const session = governorWith({ policy });
    session.feed("client", rpc({ id: 2, method: "session/prompt", params: {} }));
    session.feed(
      "agent",
      asking(2, "make a"),
      asking("2", "make b"),
      rpc({ id: 2, result: { stopReason: "end_turn" } }),
    );
    session.feed("client", choosing("2", "reject_once"), choosing(2, "allow_once"));
    expect(session.events("decision").map(({ subject, answer }) => `${subject} ${answer}`)).toEqual([
      "make b reject_once",
      "make a allow_once",
    ]);
  });

  test.each([
    ["git status", ["reject_once", "allow_always", "allow_once"], ["o2"]],
    ["git status", ["allow_always", "reject_once"], []],
    ["git status", [], []],
    ["git push", ["allow_once", "reject_always"], ["cancelled"]],
    ["git push", [], ["cancelled"]],
  ])("%s with the options %j is answered %j", (command, kinds, answers) => {
    const session = governorWith({ policy });
    session.feed("agent", asking(1, command, { options: optionsOf(...kinds) }));
    expect([session.answers(), session.prompts().length]).toEqual([answers, 1 - answers.length]);
  });

  test.each([
    ["an escaped slash", (line) => line.replace("session/", "session\\/")],
    ["\\u escapes", (line) => line.replace("request_", "\\u0072equest\\u005f").replace('"id"', '"\\u0069d"')],
    ["CRLF", (line) => `${line}\r`],
    ["a BOM and spaces", (line) => `\ufeff ${line}`],
    ["a batch", (line) => `[${line}]`],
  ])("one with %s is governed, even amid streamed text", (_, respell) => {
    const session = governorWith({ policy });
    session.feed("agent", chunk("a"), chunk("b"), respell(JSON.stringify(asking(1, "git push"))));
    expect(session.answers()).toEqual(["reject_once"]);
    expect(session.heard.client.join()).not.toContain("options");
  });

  test("one that crosses a cancel is cancelled too, until the turn has ended", () => {
    const session = governorWith({ policy });
    session.feed(
      "client",
      rpc({ id: 9, method: "session/prompt", params: { sessionId: "s1" } }),
      rpc({ method: "session/cancel", params: { sessionId: "s1" } }),
    );
    session.feed(
      "agent",
      asking(1, "git status"),
      rpc({ id: 9, result: { stopReason: "cancelled" } }),
      asking(2, "git status"),
    );
    expect(session.answers()).toEqual(["cancelled", "allow_once"]);
  });

  test("those never answered are logged in the order in which they came", async () => {
    const session = governorWith({ policy, gateway: asksAlways, shadow: true });
    session.feed("agent", asking(1, "make"), asking(2, "git push"));
    await session.governor.settled();
    session.governor.close();
    expect(session.events("decision").map(({ requestId }) => requestId)).toEqual(["1", "2"]);
  });

  test("the rest of a batch goes on", () => {
    const session = governorWith({ policy });
    session.feed("agent", [chunk("a"), asking(1, "git status"), asking(2, "make")]);
    expect(session.messagesTo("client")[0]).toEqual([chunk("a")]);
    expect(session.prompts().map(({ id }) => id)).toEqual([2]);
  });

  test("a fault of ours is reported, and lets no request by", () => {
    const context = { workspace: "/w", home: "/h", resolve: () => JSON.parse("{") };
    const session = governorWith({ policy, context });
    session.feed("agent", asking(1, "git add a"), chunk("on"));
    expect(session.messagesTo("agent")).toMatchObject([{ id: 1, error: {} }]);
    expect(session.messagesTo("client")).toEqual([chunk("on")]);
    expect(session.warnings()).toContain("could not examine");
  });

  test("a reason is shown as a notice where the editor has them, and otherwise as text that cannot be markup", () => {
    const session = governorWith({ policy });
    session.feed("agent", asking(1, "git push '`![](x)\x1b'"));
    session.feed(
      "client",
      rpc({ id: 0, method: "initialize", params: { clientCapabilities: { session: { notices: {} } } } }),
    );
    session.feed("agent", asking(2, "git push"));
    const [first, second] = session.messagesTo("client").map(({ params }) => params.update);
    expect(first.content.text).toMatch(/^\n\n`` \[ACP\] Denied by policy: .*\\u001b.* ``\n\n$/);
    expect(second).toMatchObject({ sessionUpdate: "notice", title: expect.stringContaining("git push *") });
  });

  test("in shadow, verdicts are logged and everything passes as it is", () => {
    const session = governorWith({ policy, shadow: true }).open();
    session.feed(
      "agent",
      asking(1, "git push"),
      asking(2, "git status"),
      rpc({ id: 3, method: "fs/write_text_file", params: { sessionId: "s1", path: ".env" } }),
    );
    session.feed("client", choosing(1, "allow_always"));
    expect(session.messagesTo("client").flatMap(({ id, method }) => (method && id) || [])).toEqual([1, 2, 3]);
    expect(session.answers()).toEqual(["allow_always"]);
    expect(session.events("decision")).toMatchObject([{ verdict: "deny", by: "person", shadow: true }]);
  });

  test("two hundred interleaved sessions each keep their own directory and calls", () => {
    const session = governorWith({ policy: policyOf({ edit: { "src/*": "allow" } }), unattended: true });
    const ids = Array.from({ length: 200 }, (_, index) => index);
    session.feed("client", ...ids.map((id) => rpc({ id, method: "session/new", params: { cwd: `/w${id}` } })));
    session.feed("agent", ...ids.toReversed().map((id) => rpc({ id, result: { sessionId: `s${id}` } })));
    session.feed(
      "agent",
      ...ids.flatMap((id) => [
        chunk("a", `s${id}`),
        update(
          { sessionUpdate: "tool_call", toolCallId: "c", kind: "edit", rawInput: { path: `/w${id - (id % 2)}/src/a` } },
          `s${id}`,
        ),
      ]),
    );
    session.feed("agent", ...ids.map((id) => asking(id, { toolCallId: "c" }, { sessionId: `s${id}` })));
    expect(session.answers()).toEqual(ids.map((id) => (id % 2 ? "reject_once" : "allow_once")));
  });
});

describe("always allow", () => {
  test("is kept by us, for that command, directory and session alone", () => {
    const session = governorWith({ policy }).open();
    session.feed("agent", asking(1, "make"));
    session.feed("client", choosing(1, "allow_always"));
    const elsewhere = { toolCallId: "c", kind: "execute", rawInput: { command: "make", cwd: "api" } };
    session.feed(
      "agent",
      asking(2, "make"),
      asking(3, "make all"),
      asking(4, "make", { sessionId: "s2" }),
      asking(5, elsewhere),
    );
    expect(session.answers()).toEqual(["allow_once", "allow_once"]);
    expect(session.prompts().map(({ id }) => id)).toEqual([1, 3, 4, 5]);
    expect(session.events("decision")[1]).toMatchObject({ verdict: "ask", by: "grant" });
  });

  const modes = [
    { optionId: "acceptEdits", kind: "allow_always" },
    { optionId: "default", kind: "allow_once" },
    OPTIONS[2],
  ];
  const leavePlan = asking(1, { toolCallId: "c", kind: "switch_mode", title: "Ready to code?" }, { options: modes });
  const noOnce = asking(1, "make", { options: OPTIONS.slice(1) });

  test.each([
    [{}, noOnce, "allow_always", "reject_once"],
    [{ keepMode: true }, noOnce, "allow_always", "allow_always"],
    [{}, leavePlan, "acceptEdits", "reject_once"],
    [{}, leavePlan, "default", "default"],
    [{ keepMode: true }, leavePlan, "acceptEdits", "acceptEdits"],
  ])("where it cannot become once, it is guarded as a mode switch (%#)", (flags, request, chosen, heard) => {
    const session = governorWith({ policy, ...flags }).open("claude-agent-acp");
    session.feed("agent", request);
    session.feed("client", choosing(1, chosen));
    expect(session.answers()).toEqual([heard]);
    expect(session.warnings().includes("UNGOVERNED")).toBe(Boolean(flags.keepMode));
  });
});

async function play(name, options) {
  const session = governorWith(options);
  for (const { from, line } of capture(name)) {
    session.feed(from, line);
    await session.governor.settled();
  }
  return session;
}

describe("the ways round a rule in real fx traffic", () => {
  test("default mode: each call that runs unasked is reported, to the person too", async () => {
    const session = await play("fx-0.0.5-default-mode", { policy });
    expect(session.events("unasked").map(({ toolCallId }) => toolCallId)).toEqual(["call_1", "call_3", "call_4"]);
    expect(session.heard.client.filter((line) => line.includes("UNGOVERNED"))).toHaveLength(3);
    expect(session.warnings()).toContain("git push origin v1.0.0");
  });

  test("silenced: fx never hears always, nor the switch to code", async () => {
    const session = await play("fx-0.0.5-silenced", { policy });
    expect(session.answers()).toEqual(["allow_once", "allow_once"]);
    expect(session.heard.agent.join()).not.toContain("set_mode");
    expect(session.messagesTo("client").find(({ error }) => error)).toMatchObject({
      id: 3,
      error: { message: expect.stringContaining("stops the agent from asking") },
    });
    expect(session.events("mode")).toMatchObject([{ mode: "code", outcome: "refused" }]);
  });

  test.each([
    [{ gateway: asksAlways }, true],
    [{ policy, keepMode: true }, true],
    [{ gateway: asksAlways, unattended: true }, false],
  ])("silenced: with %o, the switch passes: %s", async (options, passes) => {
    const session = await play("fx-0.0.5-silenced", options);
    expect(session.heard.agent.join().includes("set_mode")).toBe(passes);
    expect(session.events("mode")[0].outcome).toBe(passes ? "ungoverned" : "refused");
  });
});

describe("modes", () => {
  const prompt = rpc({ id: 7, method: "session/prompt", params: { sessionId: "s1" } });
  const inAuto = (options) =>
    governorWith({ policy, ...options }).open("claude-agent-acp", { modes: { currentModeId: "auto" } });

  test.each([
    ["fx", { configId: "mode", value: "code" }, false],
    ["fx", { configId: "model", value: "code" }, true],
    ["gemini-cli", { modeId: "autoEdit" }, false],
    ["gemini-cli", { modeId: "plan" }, true],
    ["codex-acp", { modeId: "some-new-mode" }, false],
    ["OpenCode", { modeId: "build" }, true],
    ["other", { modeId: "bypassPermissions" }, false],
    ["other", { modeId: "architect" }, true],
  ])("for %s, %j passes: %s", (agent, params, passes) => {
    const session = governorWith({ policy }).open(agent);
    session.feed(
      "client",
      rpc({
        id: 5,
        method: params.modeId ? "session/set_mode" : "session/set_config_option",
        params: { sessionId: "s1", ...params },
      }),
    );
    expect(
      [session.messagesTo("agent"), session.messagesTo("client")].map((heard) => heard.some(({ id }) => id === 5)),
    ).toEqual([passes, !passes]);
  });

  test("an agent that starts in a silent mode is switched before any prompt reaches it", () => {
    const session = inAuto();
    session.feed("client", prompt);
    const request = session.messagesTo("agent").at(-1);
    expect(request).toMatchObject({ method: "session/set_mode", params: { sessionId: "s1", modeId: "default" } });
    session.feed("agent", rpc({ id: request.id, result: {} }));
    expect(session.messagesTo("agent").at(-1)).toEqual(prompt);
    expect(session.heard.client.join()).not.toContain(request.id);
    expect(session.heard.client.join()).toContain('"currentModeId":"default"');
  });

  test.each([false, true])(
    "if it never agrees, the person is warned, or the prompt is refused (unattended: %s)",
    (unattended) => {
      vi.useFakeTimers();
      const session = inAuto({ unattended });
      session.feed("client", prompt);
      vi.runAllTimers();
      vi.useRealTimers();
      expect(session.warnings()).toContain("UNGOVERNED");
      expect(session.messagesTo(unattended ? "client" : "agent").at(-1)).toMatchObject(
        unattended ? { id: 7, error: {} } : prompt,
      );
    },
  );

  test("with the gateway alone, it only gets the warning", () => {
    const session = inAuto({ policy: undefined, gateway: asksAlways });
    expect(session.heard.agent.join()).not.toContain("set_mode");
    session.feed("client", prompt);
    expect(session.heard.client.at(-1)).toContain("UNGOVERNED");
  });
});

test.each([
  ["fs/read_text_file", { path: "/home/dev/shop/.env" }, true],
  ["fs/write_text_file", { path: "/home/dev/shop/.env" }, true],
  ["fs/write_text_file", { path: "/home/dev/shop/a" }, false],
  ["terminal/create", { command: "git", args: ["push"], env: [{ name: "A", value: "b c" }] }, true],
  ["terminal/create", { command: "/bin/sh", args: ["-c", "ls && git push"] }, true],
  ["terminal/create", { command: "echo", args: ["a; git push"] }, false],
])("%s %j is refused: %s", (method, params, isRefused) => {
  const session = governorWith({ policy }).open("other");
  session.feed("agent", rpc({ id: 4, method, params: { sessionId: "s1", ...params } }));
  expect(session.messagesTo("agent").some(({ id, error }) => id === 4 && error)).toBe(isRefused);
  expect(session.messagesTo("client").some(({ id }) => id === 4)).toBe(!isRefused);
});

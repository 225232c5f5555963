import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { governorWith } from "../support/governor.ts";
import { preToolUse } from "../support/hooks.ts";
import { asking, choosing, cli, fileWith, newFile, output, policyOf, recordsIn, rpc } from "../support/index.ts";
import { answerOf, startGateway, startProxy, until } from "../support/live.ts";

const KEY = "made-up-reviewer-key-4711";
const RULES = {
  "*": "ask",
  bash: { "npm test": "allow", "npm publish *": "ask", "git push *": "deny" },
  mcp_db_drop: "ask",
};

const saying = (content) => ({
  choices: [
    { message: { role: "assistant", content: typeof content === "string" ? content : JSON.stringify(content) } },
  ],
  usage: { prompt_tokens: 120, completion_tokens: 9 },
});
const ALLOW = saying({ decision: "allow", reason: "it builds the project" });
const shownIn = ({ messages }) => JSON.parse(messages[1].content);
const prompting = (text, more = []) =>
  rpc({ id: "p", method: "session/prompt", params: { sessionId: "s1", prompt: [{ type: "text", text }, ...more] } });

async function reviewed(respond, flags = [], env = {}) {
  const server = await startGateway(respond);
  const policy = fileWith({ permission: RULES });
  const reviewer = ["--reviewer", `${server.env.ACP_GOVERN_BASE}/v1/`, "--reviewer-model", "small"];
  const proxy = await startProxy([...flags, "--policy", policy, ...reviewer], {
    env: { ACP_FX_REVIEWER_KEY: KEY, ...env },
  });
  await proxy.open();
  return { ...proxy, policy, requests: server.requests };
}

// Each has the replies in turn, whether the call is allowed, and how many requests it takes.
const REPLIES = {
  allow: [[ALLOW], true, 1],
  escalate: [[saying({ decision: "escalate", reason: "it deploys" })], false, 1],
  deny: [[saying({ decision: "deny", reason: "no" })], false, 1],
  shouted: [[saying({ decision: "ALLOW", reason: "yes" })], false, 1],
  "no-reason": [[saying({ decision: "allow" })], false, 1],
  prose: [[saying('Sure. {"decision": "allow", "reason": "yes"}')], false, 1],
  "no-choices": [[{ decision: "allow", reason: "yes" }], false, 1],
  html: [[[200, "<html>"]], false, 1],
  "bad-key": [[[401, ALLOW]], false, 1],
  moved: [[[307, ALLOW]], false, 1],
  "busy-once": [[[429, {}], ALLOW], true, 2],
  "broken-once": [[[503, {}], ALLOW], true, 2],
  "reset-once": [["reset", ALLOW], true, 2],
  broken: [[[500, ALLOW], [500, ALLOW], ALLOW], false, 2],
};

test.each([false, true])("each reply has its answer (unattended: %s)", async (unattended) => {
  const tries = {};
  const proxy = await reviewed(
    (body, { response }) => {
      const { command } = shownIn(body).call.input;
      tries[command] = (tries[command] ?? 0) + 1;
      const reply = REPLIES[command][0][tries[command] - 1];
      return reply === "reset" ? void response.destroy() : reply;
    },
    unattended ? ["--unattended"] : [],
  );
  for (const [command, [, isAllowed, requests]] of Object.entries(REPLIES)) {
    const answer = await answerOf(proxy, asking(command, command));
    const escalated = unattended ? "reject_once" : "person";
    expect([answer, tries[command]], command).toEqual([isAllowed ? "allow_once" : escalated, requests]);
  }
  await proxy.end();
  expect(proxy.notices()).toContain("the reviewer did not allow it: it deploys");
  expect(proxy.notices()).toContain("HTTP 401");
  expect(proxy.requests[0]).toMatchObject({
    path: "/v1/chat/completions",
    headers: { authorization: `Bearer ${KEY}` },
    body: { model: "small" },
  });
});

test("a reviewer that never answers is tried twice, and then the person is asked", async () => {
  const proxy = await reviewed(() => undefined, ["--reviewer-timeout", "1"]);
  expect(await answerOf(proxy, asking(1, "make"))).toBe("person");
  await until(() => proxy.requests.length === 2);
  expect(proxy.notices()).toContain("gave no answer in 1000 ms");
});

test("it sees only what fell to a catch-all", async () => {
  const proxy = await reviewed(() => ALLOW);
  const noOnce = [{ optionId: "always", name: "Always", kind: "allow_always" }];
  const unseen = [
    [asking(1, "npm test"), "allow_once"],
    [asking(2, "git push"), "reject_once"],
    [asking(3, "npm publish"), "person"],
    [asking(4, "make && npm publish"), "person"],
    [asking(5, 'eval "$X"'), "person"],
    [asking(6, { toolCallId: "m", kind: "other", title: "mcp_db_drop", rawInput: {} }), "person"],
    [asking(7, { toolCallId: "e", kind: "edit", title: "Edit" }), "person"],
    [asking(8, "make", { options: noOnce }), "person"],
    [asking(9, `make ${"x".repeat(40_000)}`), "person"],
  ];
  for (const [request, answer] of unseen) expect(await answerOf(proxy, request), `${request.id}`).toBe(answer);
  expect(proxy.requests).toEqual([]);
  expect(await answerOf(proxy, asking(10, "npm test && make"))).toBe("allow_once");
});

test("what the person has granted is not sent again", async () => {
  const proxy = await reviewed(() => saying({ decision: "escalate", reason: "unsure" }));
  expect(await answerOf(proxy, asking(1, "make"))).toBe("person");
  proxy.editor.send(choosing(1, "allow_always"));
  await proxy.answerTo(1);
  expect(await answerOf(proxy, asking(2, "make"))).toBe("allow_once");
  expect(proxy.requests).toHaveLength(1);
});

test("with a gateway, it sees only what the gateway allows", async () => {
  const gateway = await startGateway(({ tool_input: { command } }) =>
    command === "outage" ? [500, {}] : { decision: command },
  );
  const proxy = await reviewed(() => ALLOW, ["--gateway"], gateway.env);
  const answers = { ask: "person", outage: "person", deny: "reject_once", allow: "allow_once" };
  for (const [command, answer] of Object.entries(answers))
    expect(await answerOf(proxy, asking(command, command))).toBe(answer);
  expect(proxy.requests.map(({ body }) => shownIn(body).call.subject)).toEqual(["allow"]);
});

test.each([[[]], [["--no-mask"]]])("it is shown the prompt and the call, masked, and no output %j", async (flags) => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const proxy = await reviewed(() => ALLOW, flags);
  const attached = { type: "resource", resource: { uri: "file:///a", text: "attached words" } };
  proxy.editor.send(prompting("an earlier prompt"), { ...prompting(`Build it with ${token}`, [attached]), id: "q" });
  await proxy.agent.request("q");
  proxy.agent.send(output("printed words"));
  await answerOf(proxy, asking(1, `make AUTH=${token}`));
  const [{ body }] = proxy.requests;
  expect(shownIn(body)).toMatchObject({
    prompt: "Build it with MASKED_SECRET_1",
    call: { category: "bash", subject: "make AUTH=MASKED_SECRET_1", cwd: proxy.cwd },
  });
  expect(JSON.stringify(body)).not.toMatch(/ghp_|printed words|attached words|earlier prompt/);
});

test("a cancel ends the wait, and the log says what had been sent", async () => {
  let isClosed = false;
  const proxy = await reviewed((_body, { response }) => void response.on("close", () => (isClosed = true)));
  proxy.agent.send(asking(1, "make"));
  await until(() => proxy.requests.length === 1);
  proxy.editor.send(rpc({ method: "session/cancel", params: { sessionId: "s1" } }));
  expect(await proxy.answerTo(1)).toBe("cancelled");
  await until(() => isClosed);
  await proxy.end();
  expect(proxy.requests).toHaveLength(1);
  expect(proxy.audit()).toMatchObject([{ answer: "cancelled", review: { shown: expect.stringContaining("make") } }]);
});

test("in shadow, what it says is logged and the person answers", async () => {
  const proxy = await reviewed(() => ALLOW, ["--shadow"]);
  expect(await answerOf(proxy, asking(1, "make"))).toBe("person");
  proxy.editor.send(choosing(1, "reject_once"));
  await proxy.answerTo(1);
  await proxy.end();
  expect(proxy.audit()).toMatchObject([{ answer: "reject_once", by: "person", review: { decision: "allow" } }]);
});

test("the review is kept, the key is not, and a replay calls nothing", async () => {
  const file = newFile();
  const proxy = await reviewed(
    (body) => (shownIn(body).call.subject === "make" ? ALLOW : saying({ decision: "escalate", reason: `see ${KEY}` })),
    ["record", "-o", file, "--no-mask"],
  );
  const sameId = (id, command) => asking(id, { toolCallId: "c", kind: "execute", rawInput: { command } });
  proxy.agent.send(sameId(1, "deploy"));
  await proxy.editor.request(1);
  expect(await answerOf(proxy, sameId(2, "make"))).toBe("allow_once");
  proxy.editor.send(choosing(1, "reject_once"));
  await proxy.answerTo(1);
  expect(await answerOf(proxy, asking(3, "npm test"))).toBe("allow_once");
  await proxy.end();

  const review = {
    model: "small",
    shown: proxy.requests[1].body.messages[1].content,
    reply: ALLOW.choices[0].message.content,
    decision: "allow",
    ms: expect.any(Number),
    tokens: { input: 120, output: 9 },
  };
  expect(proxy.audit()[0]).toMatchObject({ by: "reviewer", verdict: "ask", review });
  expect(recordsIn(file).find(({ type }) => type === "decision")).toMatchObject({ by: "reviewer", review });
  expect(readFileSync(file, "latin1") + JSON.stringify(proxy.audit()) + proxy.stderr()).not.toContain(KEY);

  const replayed = (policy) =>
    cli(["replay", file, "--policy", policy, "--format", "json"])
      .json()
      .decisions.map(({ replayed }) => `${replayed.answer} by ${replayed.by}`);
  expect(replayed(proxy.policy)).toEqual(["reject_once by person", "allow_once by reviewer", "allow_once by policy"]);
  // A rule now takes `make` from the reviewer, which never saw `npm test`.
  const stricter = fileWith({ permission: { "*": "ask", bash: { make: "ask" } } });
  expect(replayed(stricter)).toEqual(["reject_once by person", "unanswered by person", "unanswered by person"]);
  expect(proxy.requests).toHaveLength(2);
});

test("a hook's call is reviewed too, but not a look that nobody would be asked about", async () => {
  const seen = [];
  const allowed = { model: "small", shown: "", decision: "allow", reason: "fine", ms: 1 };
  const reviewer = {
    review: ({ plan }) => seen.push(plan.call.tool) && { begun: allowed, ended: Promise.resolve(allowed) },
  };
  const session = governorWith({ policy: policyOf(RULES), reviewer }).open("claude-agent-acp");
  const calls = [preToolUse("Read", { file_path: "a.md" }), preToolUse("Bash", { command: "make" })];
  for (const [id, call] of calls.entries())
    session.governor.feedHook({ id, agent: "claude", raw: JSON.stringify(call) });
  await session.governor.settled();
  expect(seen).toEqual(["Bash"]);
  expect(session.events("hook-end").map(({ outcome }) => outcome)).toEqual(["pass", "pass"]);
  expect(session.prompts()).toEqual([]);
});

test("the key never reaches the agent", () => {
  const agent = [process.execPath, "-e", "console.error(`key: ${process.env.ACP_FX_REVIEWER_KEY}`)"];
  const { stderr } = cli(["record", "-o", newFile(), "--no-mask", "--", ...agent], {
    env: { ACP_FX_REVIEWER_KEY: KEY },
  });
  expect(stderr).toContain("key: undefined");
});

test.each([
  [["--reviewer", "http://models.invalid/v1", "--reviewer-model", "m"], "https, or http on loopback"],
  [["--reviewer", "https://me:pw@127.0.0.1/v1", "--reviewer-model", "m"], "no user name"],
  [["--reviewer", "", "--reviewer-model", "m"], "base URL"],
  [["--reviewer", "http://127.0.0.1:1"], "Add --reviewer-model"],
  [["--reviewer-model", "m"], "Add --reviewer URL"],
  [["--reviewer", "http://127.0.0.1:1", "--reviewer-model", "m", "--reviewer-timeout", "soon"], "Give seconds"],
])("%j is refused", (flags, message) => {
  const { status, stderr } = cli(["--policy", fileWith({ permission: RULES }), ...flags, "--", "true"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test.each([
  [2048, false],
  [4096, false],
  [4095, false],
  [5211, true],
])("a long call of which the server read %i tokens is allowed: %s", async (tokens, isAllowed) => {
  const proxy = await reviewed(() => ({ ...ALLOW, usage: { prompt_tokens: tokens } }));
  const call = { toolCallId: "c", kind: "edit", rawInput: { path: "a.js", content: "let a = 1;\n".repeat(1500) } };
  expect(await answerOf(proxy, asking(1, call))).toBe(isAllowed ? "allow_once" : "person");
  expect(proxy.notices().includes("larger context window")).toBe(!isAllowed);
});

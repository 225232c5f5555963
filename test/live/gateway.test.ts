import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { readGatewayConfig } from "../../src/decision/gateway/config.ts";
import {
  asking,
  CLI,
  choosing,
  chunk,
  cli,
  exec,
  FIX_CART,
  folderWith,
  jsonLines,
  newFile,
  output,
  read,
  rpc,
  TEAM,
  textItem,
  update,
} from "../support/index.ts";
import { answerOf, startGateway, startProxy, until } from "../support/live.ts";

async function governed(respond, flags = [], env = {}) {
  const gateway = await startGateway(respond);
  const proxy = await (await startProxy(flags, { env: { ...gateway.env, ...env } })).open();
  return { ...proxy, requests: gateway.requests };
}

const REPLIES = {
  allow: [{ decision: "allow" }, "allow_once", "allow_once"],
  deny: [{ decision: "deny", reason: "no pushes" }, "reject_once", "reject_once"],
  ask: [{ decision: "ask" }, "person", "reject_once"],
  limited: [[429, { decision: "deny", reason: "slow down" }], "reject_once", "reject_once"],
  "allow-in-error": [[400, { decision: "allow" }], "person", "reject_once"],
  broken: [[500, { decision: "allow" }], "person", "reject_once"],
  "bad-key": [[401, { ok: false }], "person", "reject_once"],
  unknown: [{ decision: "maybe" }, "person", "reject_once"],
  html: [[200, "<html>"], "person", "reject_once"],
};

test.each([false, true])("each reply has its answer, with no retry (unattended: %s)", async (unattended) => {
  const proxy = await governed(({ tool_input }) => REPLIES[tool_input.command][0], unattended ? ["--unattended"] : []);
  for (const [command, [, attended, alone]] of Object.entries(REPLIES))
    expect(await answerOf(proxy, asking(command, command)), command).toBe(unattended ? alone : attended);
  await proxy.end();
  expect(proxy.requests).toHaveLength(Object.keys(REPLIES).length);
  for (const text of [proxy.stderr(), proxy.notices()])
    for (const phrase of ["[ACP] ⚠ UNGOVERNED", "[ACP] ⚠ KEY REJECTED", "[ACP] Denied by policy:", "no pushes"])
      expect(text).toContain(phrase);
  expect(proxy.stderr()).toMatch(/^acp-fx: governed by the gateway at 127\.0\.0\.1:\d+/);
  expect(proxy.requests[0]).toMatchObject({
    path: "/govern/tool-use",
    headers: { authorization: "Bearer gsk_made_up_key_123", "x-gs-client": expect.stringMatching(/^acp-fx\/\d/) },
    body: {
      tool_name: "Bash",
      session_id: "s1",
      call_id: "call_allow",
      cwd: proxy.cwd,
      hook_event_name: "PreToolUse",
      agent_tier: unattended ? "background" : "interactive",
    },
  });
  expect(proxy.requests[0].body.capabilities).toEqual(unattended ? undefined : ["native_ask"]);
});

describe("a failing transport", () => {
  test("is tried once more", async () => {
    const proxy = await governed((_, { response, count }) =>
      count === 1 ? void response.destroy() : { decision: "allow" },
    );
    expect(await answerOf(proxy, asking(1, "ls"))).toBe("allow_once");
    expect(proxy.requests).toHaveLength(2);
  });

  test.each(["says nothing", "stops in mid-reply"])(
    "a gateway that %s is an outage after two attempts",
    async (how) => {
      const proxy = await governed(
        (_, { response }) => void (how === "says nothing" || response.write("{")),
        ["--unattended"],
        { ACP_CHECK_TIMEOUT_MS: "700" },
      );
      expect(await answerOf(proxy, asking(1, "ls"))).toBe("reject_once");
      expect(proxy.requests).toHaveLength(2);
      expect(proxy.audit()).toMatchObject([{ by: "outage", reason: expect.stringContaining("700 ms") }]);
    },
  );

  test("a redirect is not followed", async () => {
    const proxy = await governed((_, { response }) => void response.writeHead(307, { location: "/elsewhere" }).end());
    expect(await answerOf(proxy, asking(1, "ls"))).toBe("person");
    expect(proxy.requests).toHaveLength(1);
  });

  test("with nobody listening, the person decides, unless it fails closed; the lapse is logged", async () => {
    const home = folderWith({ ".acp/credentials": "gsk_from_a_file\n" });
    expect(await answerOf(await startProxy([], { home }), asking(1, "ls"))).toBe("person");
    expect(await answerOf(await startProxy([], { home, env: { ACP_FAIL_MODE: "closed" } }), asking(1, "ls"))).toBe(
      "reject_once",
    );
    expect(jsonLines(read(home, ".acp/lapse.log"))[0]).toMatchObject({
      kind: "UNGOVERNED",
      tool: "Bash",
      detail: expect.stringContaining("unreachable"),
    });
  });

  test("with no credential nothing is sent, and the editor is told at the first turn", async () => {
    const proxy = await governed(() => ({ decision: "allow" }), [], { ACP_BEARER_TOKEN: "" });
    await proxy.prompt();
    await until(() => proxy.notices().includes("UNGOVERNED"));
    expect(await answerOf(proxy, asking(1, "ls"))).toBe("person");
    expect(proxy.requests).toEqual([]);
  });
});

describe("configuration", () => {
  test.each(["http://example.test", "http://127.0.0.1.example.test", "https://user:key@example.test", "nonsense"])(
    "%s is refused as a base",
    (base) => {
      expect(() => readGatewayConfig({ ACP_API_BASE: base }, folderWith(), false)).toThrow(
        "ACP_API_BASE is not a usable gateway address",
      );
    },
  );

  test("the first credential found wins", () => {
    const home = folderWith({ ".acp/credentials": " ", ".acp/proxy-key": "d\n" });
    const found = [{ ACP_BEARER_TOKEN: "a", ACP_API_KEY: "b" }, { ACP_API_KEY: "b" }, {}].map(
      (env) => readGatewayConfig(env, home, false).credential,
    );
    expect(found).toEqual(["a", "b", "d"]);
  });

  test("the key reaches no file and no message, even if the gateway echoes it", async () => {
    const file = newFile();
    const proxy = await governed(
      () => ({ decision: "deny", reason: "key gsk_made_up_key_123" }),
      ["record", "--no-mask", "--gateway", "-o", file],
    );
    await answerOf(proxy, asking(1, "ls"));
    await proxy.end();
    expect(proxy.audit()).toMatchObject([{ by: "gateway", reason: expect.stringContaining("key ") }]);
    expect(read(file) + JSON.stringify(proxy.audit()) + proxy.stderr() + proxy.notices()).not.toContain("gsk_made_up");
  });
});

test("tools go by the gateway's names, and every path of a call is checked", async () => {
  const proxy = await governed(({ tool_input }) => ({
    decision: tool_input.file_path?.endsWith(".env") ? "deny" : "allow",
  }));
  const calls = [
    { kind: "edit", title: "file_mutation", rawInput: { path: "a", old_string: "x", new_string: "y" } },
    { kind: "other", title: "mcp_tickets_close", rawInput: { id: 1 } },
    { kind: "move", title: "copy_file", rawInput: { source: " .env ", destination: "b" } },
    { kind: "execute", title: "git status" },
  ];
  const answers = [];
  for (const [id, call] of calls.entries())
    answers.push(await answerOf(proxy, asking(id, { toolCallId: `c${id}`, ...call })));
  expect(answers).toEqual(["allow_once", "allow_once", "reject_once", "person"]);
  expect(proxy.requests.map(({ body }) => body.tool_name).sort()).toEqual([
    "Bash",
    "Edit",
    "Read",
    "Write",
    "mcp__tickets__close",
  ]);
  expect(proxy.requests[0].body.tool_input).toEqual({
    file_path: join(proxy.cwd, "a"),
    old_string: "x",
    new_string: "y",
  });
});

test("with a policy too, the stricter wins, and a grant lifts neither a deny nor an outage", async () => {
  let reply = { decision: "allow" };
  const proxy = await governed(() => reply, ["--policy", TEAM, "--gateway"]);
  expect(await answerOf(proxy, asking(1, "git status"))).toBe("allow_once");
  expect(await answerOf(proxy, asking(2, "git push"))).toBe("reject_once");
  expect(await answerOf(proxy, asking(3, "make"))).toBe("person");
  proxy.editor.send(choosing(3, "allow_always"));
  await proxy.agent.reply(3);
  expect(await answerOf(proxy, asking(4, "make"))).toBe("allow_once");
  reply = { decision: "deny" };
  expect([await answerOf(proxy, asking(5, "make")), await answerOf(proxy, asking(6, "git status"))]).toEqual([
    "reject_once",
    "reject_once",
  ]);
  reply = [503, ""];
  expect([await answerOf(proxy, asking(7, "make")), await answerOf(proxy, asking(8, "git status"))]).toEqual([
    "person",
    "person",
  ]);
  expect(proxy.audit().map(({ by }) => by)).toEqual(["policy", "policy", "person", "grant", "gateway", "gateway"]);
});

test.each([
  [
    "the editor",
    (proxy) =>
      proxy.editor.send(rpc({ method: "session/cancel", params: { sessionId: "s1" } }), choosing(1, "allow_once")),
  ],
  ["the agent", (proxy) => proxy.agent.send(rpc({ method: "$/cancel_request", params: { requestId: 1 } }))],
])("frames flow while a check is pending, and a cancel by %s answers it exactly once", async (_, cancel) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const proxy = await governed(({ session_id }) => (session_id === "s1" ? held : { decision: "allow" }));
  proxy.agent.send(asking(1, "ls"), chunk("meanwhile"));
  await proxy.editor.waitFor(({ params }) => params?.update?.content?.text === "meanwhile");
  expect(await answerOf(proxy, asking(2, "ls", { sessionId: "s2" }))).toBe("allow_once");
  cancel(proxy);
  expect(await proxy.answerTo(1)).toBe("cancelled");
  release({ decision: "allow" });
  await answerOf(proxy, asking(3, "ls"));
  await proxy.end();
  expect(proxy.agent.messages().filter(({ id }) => id === 1)).toHaveLength(1);
});

describe("output", () => {
  const redacting = ({ tool_output: text }) =>
    text.includes("4111") ? { action: "redact", modified_output: text.replaceAll("4111", "****") } : { action: "pass" };

  async function shown(respond, frames, env) {
    const proxy = await governed(
      (body, { path }) => (path === "/govern/tool-use" ? { decision: "allow" } : respond(body)),
      [],
      env,
    );
    await answerOf(proxy, asking(1, exec("cat cards")));
    proxy.agent.send(...frames, chunk("done"));
    await proxy.editor.waitFor(({ params }) => params?.update?.content?.text === "done");
    const updates = proxy.editor.messages().flatMap(({ params }) => params?.update ?? []);
    return {
      ...proxy,
      updates,
      checks: proxy.requests.slice(1),
      texts: updates.flatMap(({ content }) => content?.[0]?.content.text ?? []),
    };
  }

  test("streamed lines, the final copy and raw fields are redacted, in order, in a few requests", async () => {
    const lines = Array.from({ length: 300 }, (_, index) => `line ${index} 4111\n`);
    const final = output("4111", "completed", {
      rawOutput: { stdout: "raw 4111" },
      _meta: { copy: "4111" },
      command_result: { tail: "4111" },
    });
    const proxy = await shown(redacting, [...lines.map((line) => output(line)), final]);
    expect(proxy.editor.bytes().toString()).not.toContain("4111");
    expect(proxy.texts.join("")).toBe(`${lines.join("")}4111`.replaceAll("4111", "****"));
    expect(proxy.updates.slice(-2).map(({ status, content }) => status ?? content.text)).toEqual(["completed", "done"]);
    expect(proxy.checks.length).toBeLessThan(8);
    expect(proxy.checks[0].body).toMatchObject({
      tool_name: "Bash",
      call_id: "call_1",
      hook_event_name: "PostToolUse",
      capabilities: ["output_rewrite"],
    });
  });

  test.each([
    ["a raw field", output("fine", "completed", { rawOutput: { stdout: "4111" } })],
    [
      "metadata",
      update({
        sessionUpdate: "tool_call_update",
        toolCallId: "call_1",
        _meta: { claudeCode: { toolResponse: { stdout: "4111" } } },
      }),
    ],
    [
      "a version 2 chunk",
      update({ sessionUpdate: "tool_call_content_chunk", toolCallId: "call_1", content: textItem("4111") }),
    ],
    [
      "version 2 terminal bytes",
      update({ sessionUpdate: "terminal_output_chunk", terminalId: "t", data: btoa("4111") }),
    ],
  ])("a secret that is only in %s is found", async (_, frame) => {
    const heard = (await shown(redacting, [frame])).editor.bytes().toString();
    expect(heard).not.toMatch(/4111|NDExMQ/);
    expect(heard).toMatch(/\*{4}|KioqKg/);
  });

  test("a block does not carry over to a new call with the same id", async () => {
    const ended = update({ sessionUpdate: "tool_call_update", toolCallId: "call_1", status: "completed" });
    const proxy = await shown(
      ({ tool_output }) => ({ action: tool_output === "bad" ? "block" : "pass" }),
      [output("bad"), ended, output("ok"), output("ok", "completed")],
    );
    expect(proxy.texts.slice(-1)).toEqual(["ok"]);
  });

  test("once blocked, the rest of that call's output is too", async () => {
    const proxy = await shown(
      ({ tool_output }) => (tool_output === "bad\n" ? { action: "block", reason: "injection" } : { action: "pass" }),
      [output("bad\n"), output("ba", "completed")],
    );
    expect(proxy.texts).toEqual(["[ACP] Blocked: injection", "[ACP] Blocked: injection"]);
    expect(proxy.audit().at(-1)).toMatchObject({ event: "output", action: "block" });
  });

  test.each([
    ["a pass", () => ({ action: "pass" })],
    ["an error", () => [500, ""]],
    ["a hang", () => sleep(60_000, undefined, { ref: false })],
  ])("%s lets it through as it was, in silence", async (how, respond) => {
    const frames = [output("a\n"), output("b\n"), output("a\nb\n", "completed")];
    const proxy = await shown(respond, frames, { ACP_CHECK_TIMEOUT_MS: "700" });
    expect(proxy.editor.messages().slice(-4, -1)).toEqual(frames);
    expect(proxy.stderr()).not.toContain("[ACP]");
    // What has waited out one timeout does not wait out another.
    expect(proxy.checks).toHaveLength(how === "a hang" ? 1 : 2);
  });

  test("long output is checked whole, in pieces that the gateway will scan", async () => {
    const text = `${"é".repeat(250_000)}4111`;
    const proxy = await shown(redacting, [output(text, "completed")]);
    expect(proxy.checks.map(({ body }) => Buffer.byteLength(body.tool_output) <= 204_800)).toEqual([true, true, true]);
    expect(proxy.texts).toEqual([text.replace("4111", "****")]);
  });

  test("history that the agent repeats on session/load is not sent", async () => {
    const proxy = await governed(redacting);
    proxy.editor.send(rpc({ id: 5, method: "session/load", params: { sessionId: "s1", cwd: proxy.cwd } }));
    await proxy.agent.request(5);
    proxy.agent.send(output("old", "completed", { kind: "execute" }), rpc({ id: 5, result: {} }));
    await proxy.editor.reply(5);
    expect([proxy.requests, proxy.notices()]).toEqual([[], ""]);
  });
});

test("a replay asks the gateway only when told to, and sends it no output", async () => {
  const { requests, env } = await startGateway(({ tool_name }) => ({
    decision: tool_name === "Bash" ? "allow" : "deny",
  }));
  const replay = async (...flags) =>
    JSON.parse(
      (
        await promisify(execFile)(process.execPath, [CLI, "replay", FIX_CART, "--format", "json", ...flags], {
          env: { ...process.env, ...env },
        })
      ).stdout,
    );
  await replay("--policy", TEAM);
  expect(requests).toEqual([]);
  expect((await replay("--gateway")).summary).toEqual({ allow: 8, pass: 0, ask: 0, deny: 4 });
  expect(requests.map(({ path }) => path)).toEqual(Array(12).fill("/govern/tool-use"));
  expect(cli(["replay", FIX_CART, "--gateway"]).stderr).toContain("no gateway credential");
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import Ajv from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import {
  asking,
  CLI,
  capture,
  chunk,
  cli,
  FIX_CART,
  folderWith,
  framesFrom,
  jsonLines,
  read,
  recordingOf,
  recordsIn,
  repo,
  rpc,
  TEAM,
} from "../support/index.ts";

const schema = JSON.parse(read(repo("node_modules/@agentclientprotocol/sdk/schema/v1/schema.json")));
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "acp");

/** Checks each frame against the schema's type for its own method. */
function invalidFrames(heard, said) {
  const methods = new Map(said.filter(({ method }) => method).map(({ id, method }) => [id, method]));
  const typeOf = (method, isResponse) =>
    Object.keys(schema.$defs).find(
      (name) => schema.$defs[name]["x-method"] === method && name.endsWith("Response") === isResponse,
    );
  return heard.filter(({ id, method, params, result, error }) => {
    const type = error ? "Error" : typeOf(method ?? methods.get(id), !method);
    return !method?.startsWith("_") && !ajv.validate(`acp#/$defs/${type}`, error ?? (method ? params : result));
  });
}

const promptsOf = (file) =>
  recordsIn(file)
    .filter(({ from, raw }) => from === "client" && raw.includes("session/prompt"))
    .map(({ raw }) => JSON.parse(raw).params.prompt);

/** The official client, against the built command. */
async function drive(args, { choose = () => "allow_once", work, capabilities = {} }) {
  const cwd = folderWith();
  const child = spawn(process.execPath, [CLI, ...args], { cwd });
  const [heard, said, errors] = [[], [], []];
  child.stdout.on("data", (data) => heard.push(data));
  child.stderr.on("data", (data) => errors.push(data));
  const input = new Writable({ write: (data, _, done) => said.push(data) && child.stdin.write(data, done) });
  const result = await client({ name: "test" })
    .onRequest("session/request_permission", async (context) => {
      const kind = await choose(context.params.toolCall, context);
      return {
        outcome: kind
          ? { outcome: "selected", optionId: context.params.options.find((option) => option.kind === kind).optionId }
          : { outcome: "cancelled" },
      };
    })
    .onNotification("session/update", () => {})
    .connectWith(ndJsonStream(Writable.toWeb(input), Readable.toWeb(child.stdout)), async (agent) => {
      await agent.request("initialize", { protocolVersion: 1, clientCapabilities: capabilities });
      const { sessionId } = await agent.request("session/new", { cwd, mcpServers: [] });
      return work((method, params) => agent.request(method, { sessionId, ...params }), {
        cancel: () => agent.notify("session/cancel", { sessionId }),
      });
    });
  child.stdin.end();
  const [status] = await once(child, "close");
  const frames = jsonLines(Buffer.concat(heard).toString());
  const updatesOf = (id) => frames.flatMap(({ params }) => (params?.update?.toolCallId === id ? params.update : []));
  return {
    result,
    status,
    cwd,
    frames,
    updatesOf,
    stderr: errors.join(""),
    invalid: () => invalidFrames(frames, jsonLines(Buffer.concat(said).toString())),
  };
}

const playing = (file) => async (request) => {
  const reasons = [];
  for (const prompt of promptsOf(file)) reasons.push((await request("session/prompt", { prompt })).stopReason);
  return reasons;
};

describe.each([
  ["directly", []],
  ["through a governing proxy", ["--policy", TEAM, "--", process.execPath, CLI]],
])("the SDK's client, %s", (_, proxy) => {
  test.each(readdirSync(repo("recordings")))("completes %s, and every frame is valid", async (name) => {
    const file = repo("recordings", name);
    const session = await drive([...proxy, "fake", file], {
      work: playing(file),
      capabilities: name.startsWith("fix") ? { session: { notices: {} } } : {},
    });
    expect([session.status, session.result.at(-1), session.invalid()]).toEqual([
      0,
      name.includes("0.0.3") ? "refusal" : "end_turn",
      [],
    ]);
    expect(session.stderr).not.toContain("expected");
    expect(session.stderr).not.toContain("MaxListenersExceededWarning");
    expect(session.result).not.toContain("cancelled");
  });
});

test("it follows the live answer, in the live workspace", async () => {
  const choose = ({ toolCallId }) => (toolCallId === "call_3" ? "reject_once" : "allow_once");
  const { updatesOf, cwd, frames } = await drive(["fake", FIX_CART], { choose, work: playing(FIX_CART) });
  expect(updatesOf("call_3").slice(1)).toMatchObject([
    { status: "failed", content: [{ content: { text: expect.stringContaining("tool_permission_denied") } }] },
  ]);
  expect(updatesOf("call_12").slice(1)).toMatchObject([
    { content: [{ content: { text: expect.stringContaining("never ran") } }] },
  ]);
  expect(updatesOf("call_2").at(-1)).toMatchObject({ status: "completed", command_result: { cwd } });
  expect(JSON.stringify(frames)).not.toContain("/home/dev/shop");
});

test("a cancel ends the turn, and the next turn plays", async () => {
  let cancel;
  const choose = async ({ toolCallId }) => (toolCallId === "call_2" ? void (await cancel()) : "allow_once");
  const work = (request, session) => {
    cancel = session.cancel;
    return playing(FIX_CART)(request);
  };
  const session = await drive(["fake", FIX_CART], { choose, work });
  expect([session.result, session.updatesOf("call_3"), session.invalid()]).toEqual([["cancelled", "end_turn"], [], []]);
});

test("harmless extra requests are answered, and leaving the script is explained", async () => {
  const work = async (request) => {
    await request("session/set_mode", { modeId: "ask" });
    const { configOptions } = await request("session/set_config_option", { configId: "provider", value: "grok" });
    const prompt = () => request("session/prompt", { prompt: [{ type: "text", text: "Hello" }] });
    await prompt();
    await prompt();
    return [
      configOptions[0].currentValue,
      await request("_custom", {}).catch(({ code }) => code),
      await prompt().catch(({ message }) => message),
    ];
  };
  const session = await drive(["fake", FIX_CART], { work });
  expect(session.result).toEqual([
    "grok",
    -32601,
    expect.stringMatching(/expected nothing more.*but got session\/prompt "Hello"/),
  ]);
  expect(session.stderr).toContain(
    'expected session/prompt "The cart total ignores quantities. Fix it and run the tests.", but got session/prompt "Hello"',
  );
  expect([session.status, session.invalid()]).toEqual([1, []]);
});

test.each([false, true])("recorded fs requests are sent only when asked for (%s)", async (isAsked) => {
  const file = recordingOf(capture("gemini-cli-0.72.0-fs"));
  const { frames } = await drive(["fake", file, ...(isAsked ? ["--editor-requests"] : [])], { work: playing(file) });
  expect(frames.some(({ method }) => method?.startsWith("fs/"))).toBe(isAsked);
});

test("an agent that starts in a silent mode is switched, in frames that are valid", async () => {
  const file = recordingOf(capture("claude-agent-acp-0.101.0"));
  const session = await drive(["--policy", TEAM, "--", process.execPath, CLI, "fake", file], { work: playing(file) });
  expect(session.stderr).toContain('Switched from mode "auto"');
  expect(session.invalid()).toEqual([]);
});

test("--speed keeps the recorded pauses, and a cancel cuts one short", async () => {
  const frames = [...framesFrom("agent", chunk("early")), { ...framesFrom("agent", asking(1, "ls"))[0], t: 3_600_000 }];
  const work = async (request, { cancel }) => {
    const turn = request("session/prompt", { prompt: [] });
    await request("session/list", {});
    await cancel();
    return turn;
  };
  const session = await drive(["fake", recordingOf(frames), "--speed", "1"], { work });
  expect([
    session.result.stopReason,
    session.frames.some(({ method }) => method === "session/request_permission"),
  ]).toEqual(["cancelled", false]);
});

test("ids are the live ones, to the digit", () => {
  const input = `${JSON.stringify(rpc({ id: 1, method: "initialize", params: {} })).replace(":1,", ":9007199254740993,")}\n`;
  expect(cli(["fake", FIX_CART], { input }).stdout).toContain('"id":9007199254740993,"result"');
});

// The SDK's own client as the editor, in either version of the protocol. It refuses a frame that fits no schema.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import * as v2 from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as v1 from "@agentclientprotocol/sdk/unstable";
import { onTestFinished } from "vitest";
import { CLI } from "../../support/index.ts";

const HANDSHAKES = {
  1: { protocolVersion: 1, clientCapabilities: {} },
  2: { protocolVersion: 2, info: { name: "editor", version: "1.0.0" }, capabilities: {} },
};

/** Starts `acp-fx args`, and does `work` once the handshake is over. The person allows every call. */
export async function withEditor(version: 1 | 2, args: string[], { workspace, env }, work = async (_editor) => {}) {
  const { client, ndJsonStream } = version === 1 ? v1 : v2;
  const child = spawn(process.execPath, [CLI, ...args], { cwd: workspace, env });
  onTestFinished(() => void child.kill());
  const [closed, stderr] = [once(child, "close"), child.stderr.toArray()];
  child.stdin.on("error", () => {});
  /** Notices and requests, in order. Like CodeCompanion, it drops a notice that comes outside a turn. */
  const shown = [];
  let turn: { sessionId: string; end(): void } | undefined;

  async function prompt(agent, sessionId, text) {
    const from = shown.length;
    const idle = new Promise((end) => (turn = { sessionId, end }));
    await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    if (version === 2) await idle;
    turn = undefined;
    return shown.slice(from);
  }

  const error = await client({ name: "editor" })
    .onRequest("session/request_permission", ({ params }) => {
      shown.push({ request: params, toolCall: params.toolCall ?? params.subject.toolCall });
      const { optionId } = params.options.find(({ kind }) => kind === "allow_once");
      return { outcome: { outcome: "selected", optionId } };
    })
    .onNotification("session/update", ({ params: { sessionId, update } }) => {
      if (sessionId !== turn?.sessionId) return;
      if (update.content?.text?.includes("[ACP]")) shown.push({ notice: update.content.text });
      if (update.sessionUpdate === "state_update" && update.state === "idle") turn.end();
    })
    .connectWith(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), async (agent) => {
      await agent.request("initialize", HANDSHAKES[version]);
      await work({ request: (...call) => agent.request(...call), prompt: (...turn) => prompt(agent, ...turn) });
    })
    .catch((thrown) => thrown);
  child.stdin.end();
  const [status] = await closed;
  return { error, status, stderr: Buffer.concat(await stderr).toString() };
}

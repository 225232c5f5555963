// The built proxy between two real processes' worth of pipes. The test plays the editor on the proxy's stdio, and the
// agent through `puppet.js`, which joins its own stdio to a socket.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { CLI, folderWith, jsonLines, read, repo, rpc } from "./index.ts";

export const until = (check) => vi.waitUntil(check, { timeout: 20_000, interval: 5 });

function endpoint(input, output) {
  const chunks = [];
  input.on("data", (data) => chunks.push(data));
  output.on("error", () => {});
  const bytes = () => Buffer.concat(chunks);
  const lines = () => bytes().toString().split("\n").slice(0, -1);
  const messages = () =>
    lines()
      .filter((line) => /^[{[]/.test(line))
      .map((line) => JSON.parse(line));
  return {
    bytes,
    lines,
    messages,
    write: (data) => new Promise((resolve) => output.write(data, resolve)),
    send: (...items) =>
      output.write(items.map((item) => `${typeof item === "string" ? item : JSON.stringify(item)}\n`).join("")),
    waitFor: (test) => until(() => messages().find(test)),
    reply: (id) => until(() => messages().find((message) => message.id === id && !message.method)),
    request: (id) => until(() => messages().find((message) => message.id === id && message.method)),
  };
}

export async function startProxy(args, { env = {}, cwd = folderWith(), home = folderWith() } = {}) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const puppet = [process.execPath, repo("test/support/puppet.js"), String(server.address().port)];
  const child = spawn(process.execPath, [CLI, ...args, "--", ...puppet], {
    cwd,
    env: { ...process.env, HOME: home, ...env },
  });
  let stderr = "";
  child.stderr.on("data", (data) => (stderr += data));
  const closed = once(child, "close");
  const [socket] = await Promise.race([
    once(server, "connection"),
    closed.then(() => Promise.reject(new Error(stderr))),
  ]);
  server.close();
  socket.on("end", () => socket.end());
  onTestFinished(() => {
    child.kill("SIGKILL");
    socket.destroy();
  });

  const [editor, agent] = [endpoint(child.stdout, child.stdin), endpoint(socket, socket)];
  return {
    child,
    socket,
    editor,
    agent,
    cwd,
    home,
    closed,
    stderr: () => stderr,
    audit: () => jsonLines(read(join(home, ".local/state/acp-fx/audit.jsonl"))),
    /** What the proxy itself told the person in the editor. */
    notices: () =>
      editor
        .lines()
        .filter((line) => line.includes("[ACP]"))
        .join("\n"),
    async open({ name = "fx", session = {}, capabilities = {} } = {}) {
      editor.send(
        rpc({ id: "i", method: "initialize", params: { protocolVersion: 1, clientCapabilities: capabilities } }),
        rpc({ id: "n", method: "session/new", params: { cwd, mcpServers: [] } }),
      );
      await agent.request("n");
      agent.send(
        rpc({ id: "i", result: { protocolVersion: 1, agentInfo: { name, version: "1" } } }),
        rpc({ id: "n", result: { sessionId: "s1", ...session } }),
      );
      await editor.reply("n");
      return this;
    },
    /** Starts a turn, which is when the proxy gives its notices. */
    async prompt() {
      editor.send(rpc({ id: "p", method: "session/prompt", params: { sessionId: "s1", prompt: [] } }));
      await agent.request("p");
      return this;
    },
    async answerTo(id) {
      const { result } = await agent.reply(id);
      return result.outcome.optionId ?? result.outcome.outcome;
    },
    async end() {
      child.stdin.end();
      return (await closed)[0];
    },
  };
}

/** `respond` gives a body, `[status, body]`, or nothing if it has dealt with the response itself. */
export async function startGateway(respond) {
  const requests = [];
  const server = createHttpServer(async (request, response) => {
    const chunks = [];
    for await (const data of request) chunks.push(data);
    const seen = { path: request.url, headers: request.headers, body: JSON.parse(Buffer.concat(chunks).toString()) };
    requests.push(seen);
    const reply = await respond(seen.body, { response, path: request.url, count: requests.length });
    if (reply === undefined) return;
    const [status, body] = Array.isArray(reply) ? reply : [200, reply];
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return {
    requests,
    env: { ACP_GOVERN_BASE: `http://127.0.0.1:${server.address().port}`, ACP_BEARER_TOKEN: "gsk_made_up_key_123" },
  };
}

/** What the agent is told, or "person" if the editor is asked. */
export async function answerOf(proxy, request) {
  proxy.agent.send(request);
  const isAsked = () => proxy.editor.messages().some(({ id, method }) => id === request.id && method);
  await until(() => isAsked() || proxy.agent.messages().some(({ id }) => id === request.id));
  return isAsked() ? "person" : proxy.answerTo(request.id);
}

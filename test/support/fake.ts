// An editor that does again what the editor of a recording did, against `acp-fx fake`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { parseFrame } from "../../src/acp/messages.ts";
import { optionsOf, readAnswer, toolCallOf } from "../../src/acp/permission.ts";
import { CLI, folderWith, newFile, recordsIn, rpc } from "./index.ts";

const messagesIn = (file) =>
  recordsIn(file).flatMap(({ type, from, to, raw }) =>
    type === "frame" || type === "sent"
      ? parseFrame(raw).map((message) => ({ ...message, from: from ?? `proxy to ${to}` }))
      : [],
  );

export const requestsIn = (file) =>
  messagesIn(file).filter(({ type, from }) => type === "request" && from === "client");

/** The permission requests that the person answered, each as its call's id and the kind of answer. */
export function promptsIn(file) {
  const open = new Map();
  const prompts = [];
  for (const message of messagesIn(file)) {
    if (message.type === "request" && message.from !== "client") open.set(message.id.key, message);
    const request = message.type === "response" && message.from === "client" && open.get(message.id.key);
    if (request?.method !== "session/request_permission") continue;
    prompts.push([toolCallOf(request.params).toolCallId, readAnswer(message, optionsOf(request.params)).answer]);
  }
  return prompts;
}

/** In the order of the calls' ids, since calls that overlapped are played one after the other. */
export const decisionsIn = (file) =>
  recordsIn(file)
    .filter(({ type }) => type === "decision")
    .map(({ toolCallId, verdict, answer, by }) => `${toolCallId}: ${verdict}, ${answer} by ${by}`)
    .sort();

/** With `flags`, a proxy stands between, and records. `choose` gives the kind of answer for a call's id. */
export function startFake(file, { flags, cwd = folderWith(), env = process.env, choose = () => "allow_once" } = {}) {
  const recording = newFile();
  const proxy = flags ? [CLI, "record", "-o", recording, ...flags, "--", process.execPath] : [];
  const child = spawn(process.execPath, [...proxy, CLI, "fake", file], { cwd, env });
  const closed = once(child, "close");
  onTestFinished(() => void child.kill());
  const seen = { recording, cwd, asked: [], updates: [], notices: [], stderr: "" };
  const waiting = new Map();
  let version = 1;
  child.stderr.on("data", (data) => (seen.stderr += data));
  const send = (message) => child.stdin.write(`${JSON.stringify(rpc(message))}\n`);
  const arrival = (key) =>
    Promise.race([new Promise((resolve) => waiting.set(key, resolve)), closed.then(() => ({ error: seen.stderr }))]);

  createInterface({ input: child.stdout }).on("line", async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === undefined) waiting.get(id)?.({ result, error });
    else if (method === "session/request_permission") {
      seen.asked.push(params);
      const kind = await choose(toolCallOf(params).toolCallId);
      const optionId = params.options.find((option) => option.kind === kind)?.optionId;
      send({ id, result: { outcome: optionId ? { outcome: "selected", optionId } : { outcome: "cancelled" } } });
    } else if (id !== undefined) send({ id, error: { code: -32601, message: "No such method" } });
    else if (method === "session/update") {
      seen.updates.push({ sessionId: params.sessionId, ...params.update });
      if (params.update.state === "idle") waiting.get(params.sessionId)?.({ result: params.update });
      const text = params.update.sessionUpdate === "notice" ? params.update.title : params.update.content?.text;
      if (text?.includes("[ACP]")) seen.notices.push(text.trim());
    }
  });

  return {
    seen,
    send,
    /** Resolves with `{ result, error }`. For a turn in protocol version 2, the result is the update that ends it. */
    async call(method, params) {
      const id = waiting.size;
      const reply = arrival(id);
      const idle = method === "session/prompt" && version >= 2 ? arrival(params.sessionId) : reply;
      send({ id, method, params: params.cwd ? { ...params, cwd } : params });
      const { result, error } = await reply;
      version = result?.protocolVersion ?? version;
      return error ? reply : idle;
    },
    async close() {
      child.stdin.end();
      const [status] = await closed;
      return {
        ...seen,
        status,
        prompts: seen.asked.map((params) => toolCallOf(params).toolCallId),
        alarms: seen.notices.filter((text) => text.includes("UNGOVERNED")),
      };
    },
  };
}

/** Sends the recorded requests in turn. Unless `choose` is given, it answers as the person did. */
export async function playBack(file, options = {}) {
  const answers = promptsIn(file);
  function choose(toolCallId) {
    const index = answers.findIndex(([id]) => id === toolCallId);
    return index < 0 ? "allow_once" : answers.splice(index, 1)[0][1];
  }
  const editor = startFake(file, { choose, ...options });
  const replies = [];
  for (const { method, params } of requestsIn(file)) replies.push({ method, ...(await editor.call(method, params)) });
  return { ...(await editor.close()), replies };
}

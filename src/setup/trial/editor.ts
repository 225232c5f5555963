// A scripted editor on an agent's, or the proxy's, stdio.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { asArray, asObject, asString, type JsonObject, tryParseJson } from "../../base/json.ts";
import { promptFor } from "./model.ts";

export interface ScriptedEditor {
  /** The permission requests that reached the person, and what the proxy told them. */
  seen: { asked: JsonObject[]; notices: string[]; stderr: string };
  call(method: string, params: object): Promise<JsonObject>;
  /** Plays a script, and returns the requests that reached the person, who gives `kind` of answer to each. */
  play(sessionId: unknown, script: string, kind?: string): Promise<JsonObject[]>;
  close(): Promise<void>;
  kill(): void;
}

export function startEditor([program = "", ...args]: string[], cwd: string, env: NodeJS.ProcessEnv): ScriptedEditor {
  const child = spawn(program, args, { cwd, env });
  const closed = new Promise<JsonObject>((resolve) => child.on("close", () => resolve({ error: "it exited" })));
  const waiting = new Map<unknown, (reply: JsonObject) => void>();
  const seen: ScriptedEditor["seen"] = { asked: [], notices: [], stderr: "" };
  let answer = "allow_once";
  child.stderr.on("data", (data) => (seen.stderr += data));
  child.on("error", ({ message }) => (seen.stderr += message));
  child.stdin.on("error", () => {});
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  function replyTo(method: unknown, params: JsonObject): object {
    if (method === "fs/write_text_file") {
      writeFileSync(String(params.path), String(params.content));
      return { result: {} };
    }
    if (method !== "session/request_permission") return { error: { code: -32601, message: "No such method" } };
    seen.asked.push(params);
    const { optionId } = asObject(asArray(params.options).find((option) => asObject(option).kind === answer));
    return { result: { outcome: optionId ? { outcome: "selected", optionId } : { outcome: "cancelled" } } };
  }

  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = asObject(tryParseJson(line));
    const [{ id, method }, params] = [message, asObject(message.params)];
    const text = asString(asObject(asObject(params.update).content).text);
    if (method === undefined) waiting.get(id)?.(message);
    else if (id !== undefined) send({ id, ...replyTo(method, params) });
    else if (text?.includes("[ACP]")) seen.notices.push(text.trim());
  });

  async function call(method: string, params: object): Promise<JsonObject> {
    const id = waiting.size;
    const replied = new Promise<JsonObject>((resolve) => waiting.set(id, resolve));
    send({ id, method, params });
    const { result, error } = await Promise.race([replied, closed]);
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}\n${seen.stderr}`);
    return asObject(result);
  }

  return {
    seen,
    call,
    async play(sessionId, script, kind = "allow_once") {
      const before = seen.asked.length;
      answer = kind;
      await call("session/prompt", { sessionId, prompt: [{ type: "text", text: promptFor(script) }] });
      return seen.asked.slice(before);
    },
    async close() {
      child.stdin.end();
      await closed;
    },
    kill: () => void child.kill(),
  };
}

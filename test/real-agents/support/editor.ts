// A scripted editor on the proxy's stdio.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

export function startEditor([program, ...args]: string[], { workspace, env }) {
  const child = spawn(program, args, { cwd: workspace, env });
  const closed = once(child, "close");
  onTestFinished(() => void child.kill());
  const waiting = new Map();
  const seen = { asked: [], notices: [], stderr: "" };
  let answer = "allow_once";
  child.stderr.on("data", (data) => (seen.stderr += data));
  child.stdin.on("error", () => {});
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === undefined) waiting.get(id)?.({ result, error });
    else if (method === "session/request_permission") {
      seen.asked.push(params);
      const option = params.options.find(({ kind }) => kind === answer);
      send({
        id,
        result: { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } },
      });
    } else if (method === "fs/write_text_file") {
      writeFileSync(params.path, params.content);
      send({ id, result: {} });
    } else if (id !== undefined) send({ id, error: { code: -32601, message: "No such method" } });
    else if (params?.update?.content?.text?.includes("[ACP]")) seen.notices.push(params.update.content.text.trim());
  });

  async function call(method, params) {
    const id = waiting.size;
    const replied = new Promise((resolve) => waiting.set(id, resolve));
    send({ id, method, params });
    const { result, error } = await Promise.race([replied, closed.then(() => ({ error: "the proxy exited" }))]);
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}\n${seen.stderr}`);
    return result;
  }

  return {
    seen,
    call,
    /** Plays a script, and returns the requests that reached the person, who gives `kind` of answer to each. */
    async play(sessionId, script, kind = "allow_once") {
      const before = seen.asked.length;
      answer = kind;
      await call("session/prompt", { sessionId, prompt: [{ type: "text", text: `Do it. [[${script}]]` }] });
      return seen.asked.slice(before);
    },
    async close() {
      child.stdin.end();
      await closed;
    },
  };
}

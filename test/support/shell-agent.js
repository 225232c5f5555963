// An agent that asks nobody. It runs each prompt as a shell script, or sends it to the editor if it is a request.
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const folders = new Map();
let offered;
let turn;

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  const endTurn = (outcome) => send({ id: turn, result: { stopReason: "end_turn", offered, ...outcome } });
  if (method === "initialize") {
    offered = params.clientCapabilities;
    send({ id, result: { protocolVersion: 1, agentInfo: { name: "shell", version: "1" } } });
  } else if (method === "session/new") {
    folders.set(`s${folders.size + 1}`, params.cwd);
    send({ id, result: { sessionId: `s${folders.size}` } });
  } else if (method === "session/prompt") {
    turn = id;
    const [{ text, request }] = params.prompt;
    if (request)
      send({ id: "own", method: request.method, params: { sessionId: params.sessionId, ...request.params } });
    else {
      const options = { cwd: folders.get(params.sessionId), encoding: "utf8" };
      const { status, stdout } = spawnSync("bash", ["-c", `exec 2>&1\n${text}`], options);
      endTurn({ status, output: stdout });
    }
  } else if (id === "own") endTurn({ answer: result, refusal: error?.message });
});

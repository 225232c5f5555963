// Prints a table with a token in each row, asks at once to run a command, and says how long the answer took.
import { randomBytes } from "node:crypto";
import { once } from "node:events";

const send = (body) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...body })}\n`);
const options = ["allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));

function ask(id) {
  const toolCall = { toolCallId: `c${id}`, kind: "execute", rawInput: { command: "git status" } };
  send({ id, method: "session/request_permission", params: { sessionId: "s", toolCall, options } });
  return once(process.stdin, "data");
}

const rawOutput = Array.from({ length: Number(process.argv[2]) }, (_, id) => ({
  id,
  token: randomBytes(20).toString("hex"),
}));
await ask(0);
const startedAt = performance.now();
const update = { sessionUpdate: "tool_call_update", toolCallId: "c0", status: "completed", rawOutput };
send({ method: "session/update", params: { sessionId: "s", update } });
await ask(1);
console.error(`waited ${performance.now() - startedAt}`);
process.exit(0);

// Asks for permission `count` times, one after another, and prints the median wait on stderr.
import { createInterface } from "node:readline";
import { COMMANDS } from "../rules.js";

const options = ["allow_once", "allow_always", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
const waits = [];
let askedAt;

function ask() {
  const id = waits.length;
  const command = COMMANDS.allowed[id % COMMANDS.allowed.length];
  const toolCall = {
    toolCallId: `call_${id}`,
    title: `terminal.exec ${command}`,
    kind: "execute",
    status: "pending",
    rawInput: { action: "exec", command },
  };
  const line = `${JSON.stringify({ jsonrpc: "2.0", id, method: "session/request_permission", params: { sessionId: "s1", toolCall, options } })}\n`;
  askedAt = performance.now();
  process.stdout.write(line);
}

createInterface({ input: process.stdin }).on("line", (line) => {
  waits.push(performance.now() - askedAt);
  if (!line.includes("allow_once")) throw new Error(`not allowed: ${line}`);
  if (waits.length < Number(process.argv[2])) return ask();
  console.error(`median ${waits.sort((a, b) => a - b)[waits.length >> 1]}`);
  process.stdin.destroy();
});
ask();

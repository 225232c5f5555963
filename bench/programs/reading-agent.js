// Answers a prompt by reading source files, each as one tool's output, until it has sent `megabytes`.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [framesFile, megabytes] = process.argv.slice(2);
const block = readFileSync(framesFile);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  for (let sent = 0; method === "session/prompt" && sent < megabytes * 1e6; sent += block.length) {
    if (!process.stdout.write(block)) await once(process.stdout, "drain");
  }
  const result =
    method === "initialize"
      ? { protocolVersion: 1, agentInfo: { name: "fx", version: "0" } }
      : { stopReason: "end_turn" };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}

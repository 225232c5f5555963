import { once } from "node:events";
import { createInterface } from "node:readline";

/** Is an agent that answers a prompt by writing `block` so many times, as fast as it is read. */
export async function answerWith(block, times) {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method } = JSON.parse(line);
    for (let sent = 0; method === "session/prompt" && sent < times; sent++) {
      if (!process.stdout.write(block)) await once(process.stdout, "drain");
    }
    const result =
      method === "initialize"
        ? { protocolVersion: 1, agentInfo: { name: "fx", version: "0" } }
        : { stopReason: "end_turn" };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  }
}

// Answers a prompt with `count` streamed frames of 230 bytes, as fast as they are read.
import { once } from "node:events";
import { createInterface } from "node:readline";

const WORDS =
  "the cart total now multiplies each price by its quantity and then adds tax before we run all of these tests again".split(
    " ",
  );
const BLOCK_FRAMES = 1000;

function frame(index) {
  const build = (text) =>
    JSON.stringify({
      jsonrpc: "2.0",
      method: "session/update",
      params: {
        sessionId: "1798197605820-1798197605820123456-0123456789abcdef",
        update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } },
      },
    });
  const prose = Array.from({ length: 20 }, (_, word) => WORDS[(index * 7 + word) % WORDS.length]).join(" ");
  return `${build(`${index} ${prose}`.slice(0, 230 - build("").length))}\n`;
}

const block = Buffer.from(Array.from({ length: BLOCK_FRAMES }, (_, index) => frame(index)).join(""));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  for (let sent = 0; method === "session/prompt" && sent < Number(process.argv[2]); sent += BLOCK_FRAMES) {
    if (!process.stdout.write(block)) await once(process.stdout, "drain");
  }
  const result =
    method === "initialize"
      ? { protocolVersion: 1, agentInfo: { name: "fx", version: "0" } }
      : { stopReason: "end_turn" };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}

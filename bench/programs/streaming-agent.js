// Answers a prompt with `count` streamed frames of 230 bytes, as fast as they are read.
import { answerWith } from "./prompted-agent.js";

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
await answerWith(block, Number(process.argv[2]) / BLOCK_FRAMES);

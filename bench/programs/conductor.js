// @thinkwell/conductor on stdio, with its trace on. It has no command of its own.
import { createInterface } from "node:readline";
import { Conductor, fromCommands } from "@thinkwell/conductor";

const [trace, ...agent] = process.argv.slice(2);
const conductor = new Conductor({
  instantiator: fromCommands([agent.map((word) => `"${word}"`).join(" ")]),
  trace: { path: trace },
  logging: { level: "error" },
});

async function* messages() {
  for await (const line of createInterface({ input: process.stdin })) yield JSON.parse(line);
  await conductor.shutdown();
}

const connection = {
  send: (message) => process.stdout.write(`${JSON.stringify(message)}\n`),
  messages: messages(),
  close: async () => {},
};
await conductor.connect({ connect: async () => connection });

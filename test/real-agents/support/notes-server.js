// An MCP server on stdio. Each call is appended to the file in argv, as proof that it ran.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { text: { type: "string" } } };
const tools = [
  { name: "add", description: "Adds a note.", inputSchema },
  { name: "find", description: "Finds a note.", inputSchema, annotations: { readOnlyHint: true } },
  { name: "count", description: "Counts the notes.", inputSchema },
];
const handlers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools }),
  "tools/call"({ name }) {
    appendFileSync(process.argv[2], `${name}\n`);
    return { content: [{ type: "text", text: "ok" }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply = handlers[method]
    ? { result: handlers[method](params) }
    : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}

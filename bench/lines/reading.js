import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { report, runNode } from "../measure.js";
import { cli, peakOf, policy, scratch } from "../setting.js";

const REQUESTS = 100_000;
const OPTIONS = ["allow_once", "allow_always", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));

/** A command is announced, asked about and allowed, and prints a line. */
function framesOfCall(id) {
  const frame = (from, body) => JSON.stringify({ t: id, from, line: JSON.stringify({ jsonrpc: "2.0", ...body }) });
  const update = (fields) => frame("agent", { method: "session/update", params: { sessionId: "s", update: fields } });
  const toolCallId = `call_${id}`;
  const toolCall = { toolCallId, title: "Running", kind: "execute", rawInput: { command: `npm test -- t${id}.js` } };
  const content = [{ type: "content", content: { type: "text", text: `${id} tests passed` } }];
  return [
    update({ sessionUpdate: "tool_call", ...toolCall }),
    frame("agent", {
      id,
      method: "session/request_permission",
      params: { sessionId: "s", toolCall, options: OPTIONS },
    }),
    frame("client", { id, result: { outcome: { outcome: "selected", optionId: "allow_once" } } }),
    update({ sessionUpdate: "tool_call_update", toolCallId, status: "completed", content }),
  ].join("\n");
}

export async function page() {
  const [log, session, html] = ["long.jsonl", "long.msgpack", "long.html"].map((name) => join(scratch, name));
  writeFileSync(log, Array.from({ length: REQUESTS }, (_, id) => framesOfCall(id)).join("\n"));
  await runNode([cli, "import", log, "-o", session]);
  const ours = await peakOf("show", session, "--html", html, "--policy", policy);
  report(
    "`show --html` of 100,000 requests, beside `replay`",
    ours,
    await peakOf("replay", session, "--policy", policy),
    "MB",
    {
      most: 3,
      holds: ours < 500,
    },
  );
}

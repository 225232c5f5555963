// A made-up recording of many requests.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runNode } from "./measure.js";
import { RULES } from "./rules.js";
import { cli, scratch } from "./setting.js";

const WORKSPACE = "/home/dev/shop";

/** One in three is new. The others come up again and again, as builds and tests do. */
function commandAt(index) {
  const name = index % 3 === 0 ? `part${index}` : `part${index % 50}`;
  const forms = [
    RULES[Math.floor(index / 5) % RULES.length][0].replace("*", `src/${name}.ts`),
    `pytest tests/test_${name}.py -q 2>&1 | tail -n 20`,
    `cd src && grep -n ${name} cart.js`,
    `git add src/${name}.ts && git commit -m "Mend ${name}"`,
    `./scripts/check.sh ${name}`,
  ];
  return forms[index % forms.length];
}

/** A person allows them all, but for the pushes. */
export async function writeRequests(amount) {
  const options = ["allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
  const frame = (from, body) =>
    `${JSON.stringify({ t: 0, from, line: JSON.stringify({ jsonrpc: "2.0", ...body }) })}\n`;
  const frames = Array.from({ length: amount }, (_, id) => {
    const command = commandAt(id);
    const toolCall = { toolCallId: `call_${id}`, title: command, kind: "execute", rawInput: { command } };
    const optionId = command.includes(" push ") ? "reject_once" : "allow_once";
    return (
      frame("agent", { id, method: "session/request_permission", params: { sessionId: "s1", toolCall, options } }) +
      frame("client", { id, result: { outcome: { outcome: "selected", optionId } } })
    );
  });
  const [capture, recording] = ["jsonl", "msgpack"].map((ending) => join(scratch, `requests-${amount}.${ending}`));
  writeFileSync(capture, frames.join(""));
  rmSync(recording, { force: true });
  await runNode([cli, "import", capture, "-o", recording, "--workspace", WORKSPACE]);
  rmSync(capture);
  return recording;
}

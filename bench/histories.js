// Made-up work at scale: a history in Claude Code's format, and a recording of many requests.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { here, runNode } from "./measure.js";
import { RULES } from "./rules.js";
import { cli, scratch } from "./setting.js";

const WORKSPACE = "/home/dev/shop";
const CALLS_A_SESSION = 200;

/** One in three is new. The others come up again and again, as builds and tests do. */
export function commandAt(index) {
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

function toolUseAt(index, text) {
  const file_path = `${WORKSPACE}/src/module/file${(index * 31) % 997}.ts`;
  if (index % 4 === 0) return { name: "Read", input: { file_path } };
  if (index % 4 === 1)
    return {
      name: "Edit",
      input: { file_path, old_string: text.slice(0, 300), new_string: `${index}${text.slice(0, 400)}` },
    };
  return { name: "Bash", input: { command: commandAt(index), description: `Step ${index}` } };
}

/** Rows have the fields of a real transcript's. Output is this project's source, and stands twice, as it does there. */
export function writeHistory(bytes, calls) {
  const folder = join(scratch, ".claude/projects/-home-dev-shop");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const real = readFileSync(here("../test/fixtures/transcripts/claude-2.1.358-transcript.jsonl"), "utf8").split("\n");
  const [use, result] = ['"type":"tool_use"', '"type":"tool_result"'].map((mark) =>
    JSON.parse(real.find((line) => line.includes(mark))),
  );
  const source = readdirSync(here("../src"), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => readFileSync(here(`../src/${file}`), "utf8"))
    .join("");
  const outputLength = Math.round((bytes / calls - 2200) / 2.08);
  for (let first = 0; first < calls; first += CALLS_A_SESSION) {
    const rows = Array.from({ length: CALLS_A_SESSION }, (_, offset) => {
      const index = first + offset;
      const id = `toolu_${index}`;
      const text = source.slice((index * 7919) % (source.length - outputLength)).slice(0, outputLength);
      return [
        { ...use, message: { ...use.message, content: [{ type: "tool_use", id, ...toolUseAt(index, text) }] } },
        {
          ...result,
          message: { role: "user", content: [{ tool_use_id: id, type: "tool_result", content: text }] },
          toolUseResult: { stdout: text },
          permissionDecision: { decision: "accept", source: index % 10 === 3 ? "user_temporary" : "config" },
        },
      ];
    });
    writeFileSync(
      join(folder, `${first}.jsonl`),
      rows
        .flat()
        .map((row) => `${JSON.stringify(row)}\n`)
        .join(""),
    );
  }
  return folder;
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

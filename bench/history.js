// A made-up history in Claude Code's format. Its mix of rows, tools and sizes is that of a real one: entireio/cli's.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { here } from "./measure.js";
import { scratch } from "./setting.js";

const WORKSPACE = "/home/dev/shop";
const CALLS_A_SESSION = 80;
const OUTPUT_LENGTH = 4600;
const STARTED_AT = Date.UTC(2026, 0, 1);

const SOURCE = readdirSync(here("../src"), { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .map((file) => readFileSync(here(`../src/${file}`), "utf8"))
  .join("");
const textAt = (index, length) => SOURCE.substr((index * 7919) % (SOURCE.length - length), length);

const COMMANDS = [
  (name) => `cd ${WORKSPACE} && go test ./cmd/${name}/... -run Test${name} -count=1 2>&1 | tail -30`,
  (name) => `git status --short && git diff --stat main...HEAD -- cmd/${name} | head -20`,
  (name) => `git add cmd/${name} && git commit -m "$(cat <<'EOF'\nMend ${name}\n\nIt lost its place.\nEOF\n)"`,
  (name) => `grep -rn "func ${name}" --include='*.go' cmd/ | grep -v _test | head -20`,
  (name) => `mise run fmt && mise run lint 2>&1 | grep -i ${name} | tail -10`,
  (name) => `gh pr view ${name.length} --json title,body --jq '.body' | sed -n '1,40p'; echo "--- ${name}"`,
  (name) => `for file in cmd/${name}/*.go; do echo "== $file"; wc -l "$file"; done`,
];

/** Of 20 calls: 6 commands, 5 reads, 4 edits, 3 searches and 2 notes to itself. About half repeat an earlier one. */
function toolUseAt(index) {
  const name = `part${index % 7 < 4 ? index : index % 40}`;
  const file_path = `${WORKSPACE}/cmd/${name}/${name}.go`;
  const slot = index % 20;
  if (slot < 6) return { name: "Bash", input: { command: COMMANDS[(index >> 3) % COMMANDS.length](name) } };
  if (slot < 11) return { name: "Read", input: { file_path } };
  if (slot < 15)
    return { name: "Edit", input: { file_path, old_string: textAt(index, 700), new_string: textAt(index, 900) } };
  if (slot < 18) return { name: "Grep", input: { pattern: name, path: `${WORKSPACE}/cmd`, glob: "*.go" } };
  return { name: "TaskUpdate", input: { taskId: name, status: "completed" } };
}

function rowsAt(index, sessionId) {
  const [id, timestamp] = [`toolu_${index}`, new Date(STARTED_AT + index * 10_000).toISOString()];
  const head = { parentUuid: `${id}-parent`, isSidechain: false, cwd: WORKSPACE, sessionId, version: "2.1.358" };
  const row = (type, fields) => ({ ...head, gitBranch: "topic", type, ...fields, uuid: `${id}-${type}`, timestamp });
  const usage = { input_tokens: 3, cache_read_input_tokens: 20_000 + index, output_tokens: 90 };
  const says = (block) =>
    row("assistant", { message: { id: `msg_${id}`, role: "assistant", content: [block], usage } });
  // Claude numbers the lines of a file with an arrow, so most output is not ASCII.
  const output = textAt(index, OUTPUT_LENGTH).replace(/^/gm, "  12→");
  const result = { role: "user", content: [{ tool_use_id: id, type: "tool_result", content: output }] };
  const progress = (type) => row("progress", { data: { type, output: textAt(index, 500) }, toolUseID: id });
  return [
    index % 5 < 3 && says({ type: "thinking", thinking: textAt(index, 900), signature: "E".repeat(900) }),
    index % 2 === 0 && says({ type: "text", text: textAt(index, 600) }),
    says({ type: "tool_use", id, ...toolUseAt(index) }),
    progress("bash_progress"),
    index % 3 === 0 && progress("hook_progress"),
    row("user", { message: result, toolUseResult: { stdout: output } }),
  ].filter(Boolean);
}

/** Returns the home folder that holds it. */
export function writeHistory(calls) {
  const home = join(scratch, `home-${calls}`);
  const folder = join(home, ".claude/projects/-home-dev-shop");
  mkdirSync(folder, { recursive: true });
  for (let first = 0; first < calls; first += CALLS_A_SESSION) {
    const sessionId = `session-${first}`;
    const rows = Array.from({ length: CALLS_A_SESSION }, (_, offset) => rowsAt(first + offset, sessionId)).flat();
    writeFileSync(join(folder, `${sessionId}.jsonl`), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  }
  return home;
}

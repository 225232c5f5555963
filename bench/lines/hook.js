import { execFileSync } from "node:child_process";
import { here, inTurns, report, time } from "../measure.js";
import { writeRepository } from "../repository.js";
import { cli, scratch } from "../setting.js";

const OURS = [cli, "hook", "claude", "--policy", here("../assets/starter/strict.json")];

/** Gives the hook a command, and fails the run at any other decision than this. */
const judging = (command, decision, cwd) => (child) => {
  let reply = "";
  child.stdout.on("data", (data) => (reply += data));
  child.stdout.on("end", () => {
    if (!reply.includes(`"${decision}"`)) throw new Error(`${command} did not get ${decision}: ${reply}`);
  });
  const payload = { hook_event_name: "PreToolUse", session_id: "s", cwd, tool_name: "Bash", tool_input: { command } };
  child.stdin.end(JSON.stringify(payload));
};

export async function hook() {
  const reset = judging("git reset --hard HEAD~1", "deny", scratch);
  const [ours, peer, bare] = await inTurns(
    61,
    time(OURS, reset),
    time([here("../node_modules/cc-safety-net/dist/bin/cc-safety-net.js"), "hook", "--claude-code"], reset),
    time(["-e", "0"]),
  );
  report("a hook call, beside `node -e 0`", ours, bare, "ms", { most: 2 });
  report("a hook call, beside cc-safety-net", ours, peer, "ms", { most: 1 });
}

/** `BENCH_REPOSITORY` names a real one, in which a search opens no secret. */
export async function search() {
  const cwd = process.env.BENCH_REPOSITORY ?? writeRepository("searched", { folders: 4000, ignoreLines: 3000 });
  function listFiles() {
    const startedAt = performance.now();
    execFileSync("rg", ["--files"], { cwd, stdio: ["ignore", "pipe", "inherit"], maxBuffer: 2 ** 28 });
    return performance.now() - startedAt;
  }
  const [searching, plain, listing] = await inTurns(
    15,
    time(OURS, judging("rg TODO", "allow", cwd)),
    time(OURS, judging("git status", "allow", cwd)),
    listFiles,
  );
  report("a hook for a search, beside a plain one and `rg --files`", searching, plain + listing, "ms", { most: 3 });
}

// What the lines share: a throw-away home, a policy of 100 rules, and a streaming agent.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { here, promptOnce, runNode } from "./measure.js";
import { POLICY } from "./rules.js";

export const FRAMES = 500_000;
export const scratch = mkdtempSync(join(tmpdir(), "acp-fx-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));
Object.assign(process.env, { HOME: scratch, XDG_STATE_HOME: scratch, ACP_GOVERN_BASE: "http://127.0.0.1:9" });
// Nothing in the environment may lead to a real history.
for (const name of ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_DATA_HOME"])
  delete process.env[name];
// It adds the same large cost to every start of Node, which would flatter the ratios.
delete process.env.NODE_EXTRA_CA_CERTS;
export const [cli, relay] = [here("../dist/cli/main.js"), here("programs/relay.js")];
export const [policy, recording] = [join(scratch, "rules.json"), join(scratch, "session.msgpack")];
writeFileSync(policy, POLICY);

export const streamer = (frames) => [process.execPath, here("programs/streaming-agent.js"), String(frames)];

export function record(agent, talk, nodeFlags = []) {
  rmSync(recording, { force: true });
  return runNode([...nodeFlags, cli, "record", "-o", recording, "--", ...agent], talk);
}

export const recordStream = async () => (await record(streamer(FRAMES), promptOnce(FRAMES))).ms;

export const MEASURING_MEMORY = ["--require", here("programs/peak-memory.cjs")];
export const megabytes = ({ stderr }) => (/peak (\d+)/.exec(stderr)[1] * 1024) / 1e6;
export const peakOf = async (...args) => megabytes(await runNode([...MEASURING_MEMORY, cli, ...args]));

// Each line is a ratio to a baseline measured in the same run. `npm run bench -- replay` runs the lines so named.
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { decide, loadPolicy, readRecording } from "../dist/index.js";
import { policyText } from "../test/support/large-policy.js";
import { allowAtOnce, here, inTurns, promptOnce, runNode } from "./measure.js";
import { COMMANDS, POLICY, RULES } from "./rules.js";

const FRAMES = 500_000;
const scratch = mkdtempSync(join(tmpdir(), "acp-fx-bench-"));
Object.assign(process.env, { HOME: scratch, XDG_STATE_HOME: scratch, ACP_GOVERN_BASE: "http://127.0.0.1:9" });
// It adds the same large cost to every start of Node, which would flatter the ratios.
delete process.env.NODE_EXTRA_CA_CERTS;
const [cli, relay] = [here("../dist/cli/main.js"), here("programs/relay.js")];
const [policy, recording] = [join(scratch, "rules.json"), join(scratch, "session.msgpack")];
writeFileSync(policy, POLICY);

const streamer = (frames) => [process.execPath, here("programs/streaming-agent.js"), String(frames)];
const time = (args, talk) => async () => (await runNode(args, talk)).ms;
const fixed = (value) => value.toFixed(value < 10 ? 2 : 0);

function record(agent, talk, nodeFlags = []) {
  rmSync(recording, { force: true });
  return runNode([...nodeFlags, cli, "record", "-o", recording, "--", ...agent], talk);
}

const recordStream = async () => (await record(streamer(FRAMES), promptOnce(FRAMES))).ms;

function report(work, ours, baseline, unit, { most, least, holds = true }) {
  const ratio = most ? ours / baseline : baseline / ours;
  const isMet = holds && (most ? ratio <= most : ratio >= least);
  const target = most ? `at most ${most}×` : `at least ${least}× faster`;
  console.log(
    `| ${work} | ${fixed(ours)} ${unit} | ${fixed(baseline)} ${unit} | ${ratio.toFixed(2)}× | ${target}${isMet ? "" : ": MISSED"} |`,
  );
  if (!isMet) process.exitCode = 1;
}

const LINES = {
  async stream() {
    report(
      "`record`, beside the relay",
      ...(await inTurns(7, recordStream, time([relay, ...streamer(FRAMES)], promptOnce(FRAMES)))),
      "ms",
      { most: 2.5 },
    );
  },
  async conductor() {
    const trace = join(scratch, "trace.jsonl");
    const conduct = () =>
      time([here("programs/conductor.js"), trace, ...streamer(FRAMES)], promptOnce(FRAMES))().finally(() =>
        rmSync(trace),
      );
    report("`record`, beside the conductor", ...(await inTurns(3, recordStream, conduct)), "ms", { least: 5 });
  },
  async start() {
    report(
      "`record -- true`, beside the relay",
      ...(await inTurns(31, async () => (await record(["true"])).ms, time([relay, "true"]))),
      "ms",
      { most: 2 },
    );
  },
  async hook() {
    const command = "git reset --hard HEAD~1";
    const payload = {
      hook_event_name: "PreToolUse",
      session_id: "s",
      cwd: scratch,
      tool_name: "Bash",
      tool_input: { command },
    };
    const expectDeny = (child) => {
      let reply = "";
      child.stdout.on("data", (data) => (reply += data));
      child.stdout.on("end", () => {
        if (!reply.includes('"deny"')) throw new Error(`the call was not denied: ${reply}`);
      });
      child.stdin.end(JSON.stringify(payload));
    };
    const [ours, peer, bare] = await inTurns(
      61,
      time([cli, "hook", "claude", "--policy", here("../assets/starter/rules.json")], expectDeny),
      time([here("../node_modules/cc-safety-net/dist/bin/cc-safety-net.js"), "hook", "--claude-code"], expectDeny),
      time(["-e", "0"]),
    );
    report("a hook call, beside `node -e 0`", ours, bare, "ms", { most: 2 });
    report("a hook call, beside cc-safety-net", ours, peer, "ms", { most: 1 });
  },
  async latency() {
    const agent = [process.execPath, here("programs/asking-agent.js"), "5000"];
    const wait = (args) => async () =>
      1000 * /median (.*)/.exec((await runNode([...args, ...agent], allowAtOnce)).stderr)[1];
    report(
      "a request, beside a round trip",
      ...(await inTurns(5, wait([cli, "--policy", policy, "--"]), wait([relay]))),
      "µs",
      { most: 3 },
    );
  },
  async replay() {
    await recordStream();
    const lines = join(scratch, "lines.jsonl");
    const descriptor = openSync(lines, "w");
    for (const { bytes } of readRecording(recording)) writeSync(descriptor, `${bytes}\n`);
    closeSync(descriptor);
    report(
      "`replay`, beside `JSON.parse`",
      ...(await inTurns(
        7,
        time([cli, "replay", recording, "--policy", policy]),
        time([here("programs/parse-lines.js"), lines]),
      )),
      "ms",
      { most: 0.75 },
    );
    rmSync(lines);
  },
  async decide() {
    // Node 20 crashes when it deoptimises a call into WebAssembly that it has inlined.
    setFlagsFromString("--no-turbo-inline-js-wasm-calls");
    const cedar = await import("@cedar-policy/cedar-wasm/nodejs");
    const staticPolicies = RULES.map(
      ([pattern, action]) =>
        `${action === "allow" ? "permit" : "forbid"}(principal, action, resource) when { context.command like "${pattern}" };`,
    ).join("\n");
    cedar.preparsePolicySet("rules", { staticPolicies });
    const [principal, action, resource] = ["Agent", "Action", "Tool"].map((type) => ({ type, id: "a" }));
    const rules = loadPolicy(policy);
    const perDecision = (repeats, verdictOf) => () => {
      const startedAt = performance.now();
      for (let repeat = 0; repeat < repeats; repeat++) {
        for (const command of COMMANDS.allowed)
          if (verdictOf(command) !== "allow") throw new Error(`${command} was not allowed`);
        for (const command of COMMANDS.denied)
          if (verdictOf(command) !== "deny") throw new Error(`${command} was not denied`);
      }
      return (1000 * (performance.now() - startedAt)) / (repeats * RULES.length);
    };
    const byCedar = (command) =>
      cedar.statefulIsAuthorized({
        principal,
        action,
        resource,
        context: { command },
        preparsedPolicySetId: "rules",
        entities: [],
      }).response.decision;
    report(
      "a decision, beside Cedar",
      ...(await inTurns(
        5,
        perDecision(200, (bash) => decide(rules, { bash }).verdict),
        perDecision(20, byCedar),
      )),
      "µs",
      { least: 5 },
    );
  },
  async diff() {
    const filesOf = (count) => {
      const rules = Array.from({ length: count }, (_, index) => [
        ...[
          ["bash", `tool${index % 50} task${index} *`],
          ["bash", `tool${index % 50} task${index} --force *`],
          ["edit", `src/part${index}/**`],
        ][index % 3],
        index % 4 ? "allow" : "deny",
      ]);
      return [rules, rules.with(240, [...rules[240].slice(0, 2), "allow"])].map((version, index) => {
        const file = join(scratch, `rules-${count}-${index}.json`);
        writeFileSync(file, policyText(version));
        return file;
      });
    };
    const [large, small] = [5000, 500].map((count) => time([cli, "diff", ...filesOf(count)]));
    report("`diff` of one edit to 5,000 rules, beside 500", ...(await inTurns(5, large, small)), "ms", { most: 12 });
  },
  async memory() {
    const probe = ["--require", here("programs/peak-memory.cjs")];
    const megabytes = ({ stderr }) => (/peak (\d+)/.exec(stderr)[1] * 1024) / 1e6;
    const peaksAt = async (bytes) => {
      const frames = Math.round(bytes / 231_000) * 1000;
      return {
        record: megabytes(await record(streamer(frames), promptOnce(frames), probe)),
        replay: megabytes(await runNode([...probe, cli, "replay", recording, "--policy", policy])),
        export: megabytes(await runNode([...probe, cli, "export", recording])),
      };
    };
    const [small, large] = [await peaksAt(1e8), await peaksAt(1e9)];
    for (const name of Object.keys(large))
      report(`\`${name}\` at 1 GB, beside 100 MB`, large[name], small[name], "MB", {
        most: 1.25,
        holds: large[name] < 200,
      });
  },
};

console.log(`Node ${process.version}, ${process.platform} ${process.arch}, ${cpus().length} × ${cpus()[0]?.model}\n`);
console.log("| work | acp-fx | baseline | ratio | target |\n|---|---|---|---|---|");
try {
  const wanted = process.argv.slice(2);
  for (const name of wanted.length > 0 ? wanted : Object.keys(LINES)) await LINES[name]();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

import { setFlagsFromString } from "node:v8";
import { decide as libraryDecide, loadPolicy } from "../../dist/index.js";
import { allowAtOnce, here, inTurns, report, runNode, time } from "../measure.js";
import { COMMANDS, RULES } from "../rules.js";
import { cli, policy, relay, scratch } from "../setting.js";

export async function hook() {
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
    time([cli, "hook", "claude", "--policy", here("../assets/starter/strict.json")], expectDeny),
    time([here("../node_modules/cc-safety-net/dist/bin/cc-safety-net.js"), "hook", "--claude-code"], expectDeny),
    time(["-e", "0"]),
  );
  report("a hook call, beside `node -e 0`", ours, bare, "ms", { most: 2 });
  report("a hook call, beside cc-safety-net", ours, peer, "ms", { most: 1 });
}

export async function latency() {
  const agent = [process.execPath, here("programs/asking-agent.js"), "5000"];
  const wait = (args) => async () =>
    1000 * /median (.*)/.exec((await runNode([...args, ...agent], allowAtOnce)).stderr)[1];
  report(
    "a request, beside a round trip",
    ...(await inTurns(5, wait([cli, "--policy", policy, "--"]), wait([relay]))),
    "µs",
    { most: 3 },
  );
}

export async function decide() {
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
      perDecision(200, (bash) => libraryDecide(rules, { bash }).verdict),
      perDecision(20, byCedar),
    )),
    "µs",
    { least: 5 },
  );
}

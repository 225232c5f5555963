import { setFlagsFromString } from "node:v8";
import { decide as libraryDecide, loadPolicy } from "../../dist/index.js";
import { allowAtOnce, here, inTurns, report, runNode } from "../measure.js";
import { COMMANDS, RULES } from "../rules.js";
import { cli, policy, relay } from "../setting.js";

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

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LARGE_RULES, policyText } from "../../test/support/large-policy.js";
import { inTurns, report, runNode, time } from "../measure.js";
import { cli, peakOf, scratch } from "../setting.js";

const OPTIONS = [{ optionId: "allow_once", name: "Allow", kind: "allow_once" }];

/** The team's policy, grown with rules for made-up tools. */
const rulesOf = (count) => [
  ...LARGE_RULES,
  ...Array.from({ length: count - LARGE_RULES.length }, (_, index) => [
    "bash",
    `tool${index % 50} task${index} *`,
    index % 4 ? "allow" : "deny",
  ]),
];

/** Requests that land all over the rules, and of which no two are alike. */
function toolCallFor(rules, index) {
  const [key, pattern] = rules[(index * 7) % rules.length];
  const subject = pattern.replace(/\*+/g, `file${index}`);
  const toolCallId = `call_${index}`;
  if (key === "read" || key === "edit")
    return { toolCallId, title: subject, kind: key, locations: [{ path: subject }] };
  const command = key === "bash" && index % 5 ? subject : `cd src && git diff a${index}.ts | head -20`;
  return { toolCallId, title: command, kind: "execute", rawInput: { command } };
}

/** A scenario of one recording, with its verdicts kept. */
async function scenarioOf(requests, ruleCount) {
  const folder = join(scratch, `scenario-${requests}-${ruleCount}`);
  const [capture, scenario] = [join(folder, "capture.jsonl"), join(folder, "a.scenario.json")];
  const rules = rulesOf(ruleCount);
  const frame = (from, body) =>
    `${JSON.stringify({ t: 0, from, line: JSON.stringify({ jsonrpc: "2.0", ...body }) })}\n`;
  const exchanges = Array.from({ length: requests }, (_, id) => {
    const params = { sessionId: "s1", toolCall: toolCallFor(rules, id), options: OPTIONS };
    const result = { outcome: { outcome: "selected", optionId: "allow_once" } };
    return frame("agent", { id, method: "session/request_permission", params }) + frame("client", { id, result });
  });
  mkdirSync(folder, { recursive: true });
  writeFileSync(capture, exchanges.join(""));
  writeFileSync(join(folder, "rules.json"), policyText(rules));
  writeFileSync(scenario, JSON.stringify({ policy: "rules.json", recordings: "a.msgpack" }));
  await runNode([cli, "import", capture, "-o", join(folder, "a.msgpack")]);
  rmSync(capture);
  await runNode([cli, "test", scenario, "--update"]);
  return scenario;
}

export async function coverage() {
  for (const requests of [1000, 10_000]) {
    const scenario = await scenarioOf(requests, 500);
    const times = await inTurns(5, time([cli, "test", scenario, "--coverage"]), time([cli, "test", scenario]));
    report(`coverage of ${requests.toLocaleString("en")} requests and 500 rules, beside \`test\``, ...times, "ms", {
      most: 4,
    });
  }
}

export async function testMemory() {
  const scenario = await scenarioOf(100_000, 500);
  for (const flags of [[], ["--coverage"], ["--format", "json"], ["--format", "junit"]]) {
    const megabytes = await peakOf("test", scenario, ...flags);
    report(`\`${["test", ...flags].join(" ")}\` of 100,000 requests, beside its limit`, megabytes, 250, "MB", {
      most: 1,
    });
  }
}

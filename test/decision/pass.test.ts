import { expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { callFromSubject } from "../../src/calls/written.ts";
import { rehearse } from "../../src/decision/decide.ts";
import { commandPayload } from "../support/hooks.ts";
import {
  cli,
  FIX_CART,
  fileWith,
  folderWith,
  jsonLines,
  newFile,
  policyOf,
  read,
  SHOP,
  verdictOf,
} from "../support/index.ts";

const RULES = { "*": "pass", bash: { "git push *": "deny", "make deploy": "ask" } };
const POLICY = fileWith(JSON.stringify({ permission: RULES }, null, 2));
const heard = (line, arrival, authority) =>
  rehearse({ policy: policyOf(RULES), ...authority }, planCall(callFromSubject("bash", line), SHOP), arrival).type;

test.each([
  ["make", "hook", "pass"],
  ["make", "hook that cannot ask", "pass"],
  ["make", "request", "ask"],
  ["ls", "request", "ask"],
  ["make", "forced request", "ask"],
  ["ls", "forced request", "pass"],
  ["$tool run", "hook", "ask"],
  ["echo > .claude/settings.json", "hook", "ask"],
  ["git push", "hook", "reject"],
])("`%s` by a %s: %s", (line, arrival, type) => expect(heard(line, arrival)).toBe(type));

test("the agent's own request goes to a reviewer, and is rejected where nobody is there", () => {
  const review = { decision: "allow" };
  const reviewer = { review: () => ({ begun: review, ended: Promise.resolve(review) }) };
  expect([heard("make", "request", { reviewer }), heard("make", "hook", { reviewer })]).toEqual(["wait", "pass"]);
  expect(heard("make", "request", { unattended: true })).toBe("reject");
});

test("an explicit pass reaches as far as an ask", () => {
  const policy = policyOf({ bash: { "@readonly": "allow" }, read: { "/*": "pass" } });
  expect(["cat a.txt", "cat /etc/hosts"].map((line) => verdictOf(policy, line))).toEqual(["allow", "pass"]);
});

function terminalLog(agent, lines, policy = POLICY, cwd = SHOP.workspace) {
  const log = newFile("audit.jsonl");
  const said = lines.map((line) =>
    cli(["hook", agent, "--policy", policy, "--audit", log], {
      input: JSON.stringify(commandPayload(agent, line, cwd)),
    }),
  );
  return { log, said };
}

test("a hook says nothing, and the log and its replay say `pass`", () => {
  const { log, said } = terminalLog("claude", ["make"]);
  expect(said).toMatchObject([{ status: 0, stdout: "" }]);
  expect(jsonLines(read(log))).toMatchObject([{ verdict: "pass", arrival: "hook", leftToAgent: true }]);
  expect(cli(["audit", log, "--verdict", "pass"]).stdout).toContain("1 decision: 1 pass.");
  expect(cli(["replay", log, "--policy", POLICY, "--format", "json"]).json()).toMatchObject({
    summary: { pass: 1, ask: 0 },
    prompts: { replayed: 0 },
  });
});

test("a log of Codex's terminal replays its blocks as blocks", () => {
  const { log, said } = terminalLog("codex", ["make deploy", "git push", "make"]);
  expect(said.map(({ status }) => status)).toEqual([2, 2, 0]);
  const { decisions, prompts } = cli(["replay", log, "--policy", POLICY, "--format", "json"]).json();
  expect(decisions.map(({ replayed, change }) => [replayed.answer, replayed.by, change])).toEqual([
    ["reject_once", "policy", undefined],
    ["reject_once", "policy", undefined],
    ["allow_once", "policy", undefined],
  ]);
  expect(prompts.replayed).toBe(0);
});

test("a search that was denied for what was on the disk is reported so, until its rule goes", () => {
  const cwd = folderWith({ "keys.txt": "a" });
  const [denying, lax] = [{ read: { "keys.txt": "deny" } }, {}].map((rules) =>
    fileWith(JSON.stringify({ permission: { "*": "allow", ...rules } })),
  );
  const { log } = terminalLog("claude", ["grep -r a ."], denying, cwd);
  const replayed = (policy) => cli(["replay", log, "--policy", policy, "--format", "json"]).json().decisions[0];
  expect(replayed(denying)).toMatchObject({ recordedVerdict: "deny", dependsOnDisk: { pattern: "keys.txt" } });
  expect([replayed(denying).change, replayed(lax).change]).toEqual([undefined, "loosened"]);
});

test("a pass is no prompt in a replay, and a scenario can expect one", () => {
  const all = fileWith(JSON.stringify({ permission: { "*": "pass" } }));
  expect(cli(["replay", FIX_CART, "--policy", all]).stdout).toMatch(/It leaves \d+ calls to the agent's own mode/);
  const cwd = folderWith({
    "a.scenario.json": JSON.stringify({
      policy: POLICY,
      calls: [
        { bash: "make", expect: "pass" },
        { bash: "git push", expect: "deny" },
      ],
    }),
  });
  expect(cli(["test", "a.scenario.json"], { cwd }).stdout).toContain("2 passed, 0 failed");
});

test("a command that reads outside the workspace is no look", () => {
  const policy = policyOf({ bash: "ask" });
  expect(["cat notes", "cat ../notes"].map((line) => heard(line, "hook", { policy }))).toEqual(["pass", "ask"]);
});

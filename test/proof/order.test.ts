// Changes that loosen what an agent hears, although the verdict may stay `ask`.
import { expect, test } from "vitest";
import { commandPayload, preToolUse } from "../support/hooks.ts";
import { cli, fileWith, newFile, policyOf, verdictOf } from "../support/index.ts";

const fileOf = (permission, rest) => fileWith(JSON.stringify({ ...rest, permission }, null, 2), "rules.json");
const diff = (...files) => cli(["diff", ...files, "--format", "json"]).json();
const isBlockedByCodex = (policy, payload) =>
  cli(["hook", "codex", "--policy", policy, "--audit", newFile("audit.jsonl")], { input: JSON.stringify(payload) })
    .status === 2;

test("two MCP rules that Codex spells alike swap places", () => {
  const [allow, deny] = [{ "mcp_my_db_*": "allow" }, { "mcp_my-db_drop": "deny" }];
  const files = [fileOf({ ...allow, ...deny }), fileOf({ ...deny, ...allow })];
  expect(files.map((file) => isBlockedByCodex(file, preToolUse("mcp__my_db__drop", {})))).toEqual([true, false]);
  expect(diff(...files)).toMatchObject({ loosened: "yes", undenied: "yes" });
});

test.each([
  [{ mcp_db_drop: "ask" }, preToolUse("mcp__db__drop", {})],
  [{ bash: { "make deploy": "ask" } }, commandPayload("codex", "make deploy")],
])("an ask by name is removed beneath a catch-all: %j", (rule, payload) => {
  const files = [fileOf({ "*": "ask", ...rule }), fileOf({ "*": "ask" })];
  expect(files.map((file) => isBlockedByCodex(file, payload))).toEqual([true, false]);
  expect(diff(...files)).toMatchObject({ loosened: "yes", undenied: "no" });
  expect(cli(["diff", ...files]).stdout).toContain("was asked about by name, and is now left to Codex");
  expect(diff(...files.toReversed())).toMatchObject({ loosened: "no", tightened: "yes" });
});

test("an ask about a host is removed, so that a reviewer may answer", () => {
  const files = [fileOf({ "*": "ask", web_fetch: { "domain:pastebin.com": "ask" } }), fileOf({ "*": "ask" })];
  expect(diff(...files).witnesses).toMatchObject([
    { category: "web_fetch", step: expect.stringContaining("reviewer") },
  ]);
});

test.each([[{ bash: { "git push *": "ask" } }], [{ "*": "ask", edit: { "infra/**": "ask" } }]])(
  "a lock is removed from %j",
  (rules) => {
    const { loosened, witnesses } = diff(fileOf(rules, { locked: true }), fileOf(rules));
    expect([loosened, witnesses[0].because]).toEqual(["yes", expect.stringContaining("no longer locked")]);
  },
);

test("unrelated denies do not move the verdict of a long line", () => {
  const rules = { "*": "allow", bash: { "git push * --force *": "deny" } };
  const unrelated = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`tool${index} run *`, "deny"]));
  const policies = [policyOf(rules), policyOf({ ...rules, bash: { ...rules.bash, ...unrelated } })];
  for (const length of [10, 100, 400, 1000]) {
    const line = Array.from({ length }, (_, index) => `git log a${index} "$b" c`).join("; ");
    expect(verdictOf(policies[1], line)).toBe(verdictOf(policies[0], line));
  }
});

test.each([
  ["ask", "pass", "was asked about, and is now left to the agent's own mode"],
  ["pass", "allow", "was left to the agent's own mode, and is now allowed"],
])("from %s to %s is looser", (old, now, step) => {
  const files = [fileOf({ "*": old }), fileOf({ "*": now })];
  expect(diff(...files).witnesses[0]).toMatchObject({ old, new: now, step });
  // No catch-all allows a widening of the agent's sandbox, but one can leave it to the agent.
  const back = diff(...files.toReversed()).witnesses.map(({ category }) => category);
  expect(back).toEqual(now === "allow" ? ["sandbox"] : []);
});

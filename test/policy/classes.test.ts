import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND_CLASSES } from "../../src/model/classes.ts";
import { diffPolicies } from "../../src/proof/diff.ts";
import { claudeTranscript } from "../support/history.ts";
import { cli, folderWith, judgementOf, policyOf, SHOP, STARTER, STRICT, verdictOf } from "../support/index.ts";

test.each([
  ["git clean -f", "allow"],
  ["timeout 5 git -C api clean -f", "allow"],
  ["git reset --hard", "deny"],
  ["xargs rm -r src", "deny"],
  ["git stash clear", "deny"],
])("a class takes its place in the order: `%s` is %s", (line, verdict) => {
  const bash = { "xargs rm *": "allow", "git stash *": "ask", "@destructive": "deny", "git clean *": "allow" };
  expect(verdictOf(policyOf({ "*": "allow", bash }), line)).toBe(verdict);
});

test("the reason says why a command is in its class", () => {
  expect(judgementOf(STARTER, "git reset --hard").reason).toMatch(/^it discards uncommitted changes; .*"@destructive"/);
});

test.each([...COMMAND_CLASSES.map((name) => ["bash", name]), ["read", "@secrets"]])(
  "diff proves a change of %s %s",
  (key, name) => {
    const [strict, lax] = ["deny", "pass"].map((action) => policyOf({ "*": "ask", [key]: { [name]: action } }));
    expect(diffPolicies(strict, lax, SHOP)).toMatchObject({ loosened: "yes", undenied: "yes", tightened: "no" });
    expect(diffPolicies(lax, strict, SHOP).loosened).toBe("no");
  },
);

test("diff finds the command that is in two classes, when those swap places", () => {
  const rules = [{ "@destructive": "ask" }, { "@publishes": "deny" }];
  const [before, after] = [rules, rules.toReversed()].map((one) => policyOf({ bash: Object.assign({}, ...one) }));
  expect(diffPolicies(before, after, SHOP)).toMatchObject({ loosened: "yes", undenied: "yes" });
});

test.each([
  ...".env api/.env.local .envrc credentials.json ci/service-account.json client_secret_1.json .pgpass tls/privkey.pem tls/ca-key.pem ~/.ssh/id_work ~/.AWS/config /etc/shadow"
    .split(" ")
    .map((path) => [path, true]),
  ...".env.sample .env.local.example example.env tls/ca.pem certifi/cacert.pem tls/fullchain.pem /etc/ssl/certs/Root_X1.pem ~/.ssh/id_rsa.pub src/env.ts"
    .split(" ")
    .map((path) => [path, false]),
])("%s is in @secrets: %s", (path, isSecret) => {
  for (const policy of [STARTER, STRICT])
    expect([verdictOf(policy, path, "read"), verdictOf(policy, `cat ${path}`)].map((one) => one === "deny")).toEqual([
      isSecret,
      isSecret,
    ]);
});

test.each([
  ["edit", "~/.claude/plans/a.md", "pass"],
  ["edit", "~/.claude/projects/-shop/memory/MEMORY.md", "pass"],
  ["read", "~/.claude/projects/-shop/s1/tool-results/b.txt", "pass"],
  ["bash", "tail ~/.local/share/opencode/tool-output/a", "pass"],
  ["read", "~/.claude/projects/-shop/s1.jsonl", "ask"],
  ["edit", "~/.claude/plans/../settings.json", "ask"],
  ["edit", "~/.claude/plans/.env", "deny"],
  ["bash", "cat .claude/skills/a/run.sh", "allow"],
])("an agent's own files are its bookkeeping: %s %s is %s", (category, subject, verdict) => {
  expect(verdictOf(STRICT, subject, category)).toBe(verdict);
});

test("a rule that names an agent's own files still holds, and a skill's script may be run", () => {
  expect(verdictOf(policyOf({ edit: { "~/.claude/plans/*": "ask" } }), "~/.claude/plans/a.md", "edit")).toBe("ask");
  expect(verdictOf(STARTER, "bash .claude/skills/a/run.sh && python3 .claude/skills/a/b.py")).toBe("pass");
});

test.each([[[]], [["--strict"]]])(
  "init %j writes a policy whose every rule is tested, and tries it on the history",
  (flags) => {
    const home = folderWith({
      ".claude/projects/-shop/s.jsonl": claudeTranscript(["cat .env", "git stash clear", "ls"]),
    });
    const cwd = folderWith();
    const { stdout } = cli(["policy", "init", ...flags], { cwd, env: { HOME: home } });
    expect(stdout).toMatch(/Of the 3 calls .* denied 1 and asked about 1\.\n.*deny +cat \.env\n.*ask +git stash clear/);
    expect(cli(["test", "--min-coverage", "100"], { cwd }).status).toBe(0);
    expect(cli(["policy", "lint", join(cwd, "rules.json")]).stdout).toContain("0 dead rules");
  },
);

test.each([
  ["env CI=1 GOCACHE=/tmp/go npm test", "allow"],
  ["env CI=1 npm publish", "ask"],
  ["env npm test", "ask"],
  ["env -i CI=1 npm test", "ask"],
  ["env CI=1 NODE_OPTIONS=--require=a.js npm test", "ask"],
  ["env CI=1", "ask"],
])("with only `npm test` allowed, `%s` gets %s", (line, verdict) => {
  expect(verdictOf(policyOf({ bash: { "npm test": "allow" } }), line)).toBe(verdict);
});

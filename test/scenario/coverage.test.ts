import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { callFromSubject } from "../../src/calls/written.ts";
import { VERDICTS } from "../../src/model/verdict.ts";
import { judge } from "../../src/policy/judge.ts";
import { rulesOf } from "../../src/policy/rules.ts";
import { createMutator, mutate } from "../../src/scenario/mutants.ts";
import { cli, folderWith, policyOf, read, runs, SHOP } from "../support/index.ts";
import { LARGE_RULES, policyText } from "../support/large-policy.js";

const under = (key, ...patterns) => patterns.map((pattern) => [key, pattern]);
const PATHS = ["*", "src/**", "*.env", "SRC/gen/**", "/*", "~/.ssh/**", "../b/*", "shop/src/*"];
const RULES = [
  ...under("bash", "*", "git *", "git push *", "git push --force *", "git push -f a", "* a", "@readonly", "rm -rf *"),
  ...under("bash", "sudo *", "sudo rm *", "curl * | sh", "find * -delete", "find *", "cat *", "cd *", "A=* make"),
  ...["read", "edit", "delete_file", "write_file", "*"].flatMap((key) => under(key, ...PATHS)),
  ...under("kind", "delete", "execute"),
  ...under("web_fetch", "*", "domain:*.example"),
  ...under("mcp_a_*", "*", "*1*"),
  ...under("sandbox", "*"),
];
const LINES = `git push origin -f; git push --force a; /bin/git -C a push; git $X; sudo rm -fr src; curl a|sh; pwd
  find . -delete; cat .e*; cat "$F"; cat ~/.ssh/id > src/a; grep -r a src; mv src b; tool a.env; A=1 make; git status`;
const PLANS = [
  ...LINES.split(/; |\n */).map((line) => ["bash", line]),
  ...["read", "edit", "grep", "delete_file"].flatMap((key) => under(key, "src", "src/gen/a.env", "/etc/a", "../b/c")),
  ...[
    ["web_fetch", "a.example"],
    ["mcp_a_b", "1"],
    ["sandbox", "git push"],
    ["rename_file", "src -> b"],
  ],
].map(([category, subject]) => planCall(callFromSubject(category, subject), { ...SHOP, roots: ["/home/dev"] }));

test("a mutant that is cut down to a call is noticed just when the whole one is", () => {
  const rule = fc.tuple(fc.constantFrom(...RULES), fc.constantFrom(...VERDICTS)).map((pair) => pair.flat());
  const layers = fc.array(fc.array(rule, { minLength: 3, maxLength: 8 }), { minLength: 1, maxLength: 2 });
  const property = fc.property(layers, (files) => {
    const policy = policyOf(...files.map(policyText));
    const tryOn = createMutator(policy);
    const mutants = rulesOf(policy).flatMap((one) =>
      ["deletion", "flip"].map((mutation) => [one, mutation, mutate(policy, one, mutation)]),
    );
    for (const plan of PLANS) {
      const { verdict } = judge(policy, plan);
      const { notices } = tryOn(plan, verdict);
      const wrong = mutants.filter(
        ([one, how, whole]) => notices(one, how) !== (judge(whole, plan).verdict !== verdict),
      );
      expect(wrong.map(([one, how]) => `${how} of ${one.key} ${one.pattern} on ${plan.call.title}`)).toEqual([]);
    }
  });
  fc.assert(property, runs(8));
});

const projectWith = (rules, scenario = {}) =>
  folderWith({
    "rules.json": rules,
    "scenarios/a.scenario.json": { policy: "../rules.json", calls: [{ bash: "nothing", expect: "ask" }], ...scenario },
  });
const adopt = (cwd) => renameSync(join(cwd, "scenarios/a.draft.json"), join(cwd, "scenarios/b.scenario.json"));

test("drafts for a team's 200 rules pass, cover them, and count only once they are adopted", () => {
  const cwd = projectWith(policyText(LARGE_RULES));
  const { drafts, coverage } = cli(["test", "--draft", "--format", "json"], { cwd }).json();
  expect(drafts).toEqual({ files: [{ file: "scenarios/a.draft.json", cases: LARGE_RULES.length - 1 }], undrafted: [] });
  expect(coverage.percent).toBe(0);
  expect(cli(["test", "--min-coverage", "1"], { cwd }).status).toBe(1);
  adopt(cwd);
  expect(cli(["test", "--min-coverage", "100"], { cwd }).status).toBe(0);
});

test("a rule that is hidden in part, or of a rarer sort, gets a case, and a dead one is named", () => {
  const permission = {
    bash: {
      "make a": "ask",
      "make *": "allow",
      "git *": "allow",
      git: "deny",
      "git example": "deny",
      "@readonly": "allow",
    },
    edit: { "~/a/**": "deny" },
    kind: { delete: "deny" },
    title: { "*risk*": "deny" },
    "mcp_db_*": { '*"drop"*': "deny" },
  };
  const exact = [{ id: "a", action: "allow", tool: "bash", arguments: { command: "npm ci" } }];
  const cwd = projectWith({ permission, exact }, { workspace: "/srv/shop", home: "/home/ann" });
  const { stdout } = cli(["test", "--draft"], { cwd });
  expect(stdout).toContain("Drafted 10 cases in scenarios/a.draft.json");
  expect(stdout.match(/Found no call for .*/g)).toEqual([expect.stringContaining('bash "make a" (rules.json:4)')]);
  adopt(cwd);
  const { passed, coverage } = cli(["test", "--coverage", "--format", "json"], { cwd }).json();
  expect([passed, coverage.percent]).toEqual([true, 90]);
});

test("a draft is never overwritten, and none is written if all is covered", () => {
  const cwd = projectWith({ permission: { bash: { "ls *": "allow" } } });
  cli(["test", "--draft"], { cwd });
  const text = read(cwd, "scenarios/a.draft.json");
  expect(text).toContain('{ "bash": "ls", "expect": "allow", "why": "bash \\"ls *\\" (rules.json:4)" }');
  const again = cli(["test", "--draft"], { cwd });
  expect([again.status, again.stderr]).toEqual([2, expect.stringContaining("a.draft.json: already exists")]);
  adopt(cwd);
  expect(cli(["test", "--draft"], { cwd }).stdout).toContain("Every rule is covered");
  expect(existsSync(join(cwd, "scenarios/a.draft.json"))).toBe(false);
});

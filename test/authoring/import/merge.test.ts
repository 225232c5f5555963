import fc from "fast-check";
import { expect, test } from "vitest";
import { lintPolicy } from "../../../src/authoring/lint.ts";
import { isStricter, stricterOf, VERDICTS } from "../../../src/model/verdict.ts";
import { diffPolicies } from "../../../src/proof/diff.ts";
import { imported, verdictsFor } from "../../support/imports.ts";
import { fixture, judgementOf, policyOf, read, repo, runs, SHOP, sequences } from "../../support/index.ts";

const verdict = fc.constantFrom(...VERDICTS);
const patternsOf = (...patterns) =>
  fc.array(fc.tuple(fc.constantFrom(...patterns), verdict), { maxLength: 4 }).map(Object.fromEntries);
const paths = patternsOf("*", "src/**", "*.env", "src/a.env", "/*", "~/a/**");
const permission = fc
  .shuffledSubarray(["*", "bash", "read", "edit", "write_file", "mcp_*", "mcp_a_*", "mcp_a_b"], { minLength: 1 })
  .chain((keys) => {
    const bash = patternsOf(
      "*",
      "git *",
      "git push *",
      "git push -f *",
      "git push --force a",
      "* a",
      "cat *",
      "@readonly",
    );
    const values = { bash, read: paths, edit: paths, write_file: paths };
    return fc.tuple(...keys.map((key) => fc.tuple(fc.constant(key), values[key] ?? verdict))).map(Object.fromEntries);
  });
const FILES = ["a.ts", "a.env", "src/a.ts", "src/a.env", "/etc/a.env", "~/a/b"];
const CALLS = [
  ...["git log", "git push", "git push a", "git push -f", "git push --force a", "make a", "ls"].map((line) => [
    line,
    "bash",
  ]),
  ...FILES.flatMap((file) => [
    ...["read", "edit", "edit_file", "delete_file", "grep"].map((category) => [file, category]),
    [`cat ${file}`, "bash"],
  ]),
  ...["mcp_a_b", "mcp_a_c", "mcp_b_b"].map((tool) => ["{}", tool]),
];
const asFiles = (permissions) =>
  Object.fromEntries(permissions.map((one, index) => [`${index}.json`, { permission: one }]));

test("a merge is never looser than a file that has a rule for the call", () => {
  const property = fc.property(fc.array(permission, { minLength: 1, maxLength: 3 }), (permissions) => {
    const { policy } = imported(asFiles(permissions));
    const alone = permissions.map((one) => policyOf(one));
    for (const [subject, category] of CALLS) {
      const merged = judgementOf(policy, subject, category).verdict;
      const own = alone.map((one) => judgementOf(one, subject, category));
      const stricter = own.filter(({ rule, verdict }) => rule && isStricter(verdict, merged));
      expect(stricter.map(({ reason }) => `${category} ${subject}: ${reason}`)).toEqual([]);
      if (merged === "allow" && category !== "bash") expect(own.map((one) => one.verdict)).toContain("allow");
    }
  });
  fc.assert(property, runs(80));
});

test("where patterns nest, a merge gives just the strictest verdict, or lists what it lost", () => {
  const prefixes = sequences(["a", "b"], 3);
  const list = fc.uniqueArray(fc.tuple(fc.constantFrom(...prefixes), verdict), {
    selector: ([words]) => words.join(),
    maxLength: 5,
  });
  const property = fc.property(fc.array(list, { minLength: 1, maxLength: 3 }), (lists) => {
    const bash = (rules) =>
      Object.fromEntries(rules.map(([words, action]) => [["x", ...words, "*"].join(" "), action]));
    const result = imported(asFiles(lists.map((rules) => ({ bash: bash(rules) }))));
    for (const line of prefixes) {
      const own = lists.flatMap(
        (rules) => rules.findLast(([words]) => words.every((word, at) => word === line[at]))?.[1] ?? [],
      );
      const [merged, strictest] = [
        result.verdict(["x", ...line].join(" ")),
        own.length > 0 ? own.reduce(stricterOf) : "ask",
      ];
      const isListed = isStricter(merged, strictest) && result.notes.some((note) => note.includes("no order"));
      if (!isListed) expect(merged, line.join(" ")).toBe(strictest);
    }
  });
  fc.assert(property, runs(150));
});

test.each(["assets/starter/rules.json", "scenarios/policies/team.json"])(
  "%s comes through unchanged, by proof",
  (file) => {
    const text = read(repo(file));
    const { loosened, tightened } = diffPolicies(policyOf(text), imported({ [file]: text }).policy, SHOP);
    expect({ loosened, tightened }).toEqual({ loosened: "no", tightened: "no" });
  },
);

test("four agents' files merge into a policy with no dead rule and no warning", () => {
  const names = ["claude-settings.json", "opencode.json", "default.rules", "gemini.toml"];
  const result = imported(Object.fromEntries(names.map((name) => [name, read(fixture("rules", name))])));
  const expected = {
    "git log": "allow",
    "git reset": "ask",
    "git push origin drafts": "deny",
    "edit: src/a.ts": "allow",
  };
  expect(verdictsFor(result, expected)).toEqual(expected);
  expect(result.policy.layers[0].warnings).toEqual([]);
  expect(lintPolicy(result.policy.layers[0]).filter(({ code }) => code === "dead-rule")).toEqual([]);
  expect(result.notes).toContainEqual(expect.stringMatching(/Bash\(npm test\) → overridden: .*opencode\.json:6/));
});

test("an exception that no order can keep is listed, and the deny holds", () => {
  const result = imported(
    asFiles([{ bash: { "git *": "deny", "git log *": "allow" } }, { bash: { "* --all": "ask" } }]),
  );
  expect(["git push --all", "git log --all"].map((line) => result.verdict(line))).toEqual(["deny", "deny"]);
  expect(result.notes).toEqual([expect.stringMatching(/"git log \*": allow → overridden: no order/)]);
});

test("a workspace's allow, or a remembered call, lifts nothing of another file's", () => {
  const own = {
    workspaces: { "~/shop": { permission: { bash: { "git *": "allow" } } } },
    exact: [{ id: "a", action: "allow", tool: "bash", arguments: { command: "git reset" } }],
  };
  const other = { permissions: { deny: ["Bash(git push:*)"], ask: ["Bash(git reset:*)"] } };
  const scoped = { workspaces: { "/home/dev/shop": { permission: { bash: { "git gc": "deny" } } } } };
  const expected = { "git log": "allow", "git push": "deny", "git reset": "ask", "git gc": "deny" };
  expect(verdictsFor(imported({ "a.json": scoped, "b.json": own, "c.json": other }), expected)).toEqual(expected);
  expect(imported({ "b.json": own }).verdict("git reset")).toBe("allow");
});

test("an exception that another file makes stricter does not grow", () => {
  const result = imported(asFiles([{ "*": "ask" }, { "*": "deny", read: { "*.env": "allow" } }]));
  expect(result.verdict("read: /etc/a.env")).toBe("deny");
});

test("an exception under a wildcard key lifts no other file's deny of reading", () => {
  const result = imported(asFiles([{ read: "deny", "*": "allow" }, { read: { "*": "deny", a: "allow" } }]));
  expect(result.verdict("grep: a")).toBe("deny");
});

test("a kind rule is not merged", () => {
  expect(() => imported(asFiles([{ kind: { delete: "ask" } }, { "*": "deny" }]))).toThrow(/0\.json:4: a "kind" rule/);
});

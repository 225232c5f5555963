import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { callFromSubject } from "../../src/calls/written.ts";
import { isStricter } from "../../src/model/verdict.ts";
import { planCall } from "../../src/plan/plan.ts";
import { judge } from "../../src/policy/judge.ts";
import { diffPolicies } from "../../src/proof/diff.ts";
import { cli, FIX_CART, fileWith, policyOf, read, runs, SHOP, shell, TEAM } from "../support/index.ts";
import { LARGE_RULES, policyText } from "../support/large-policy.js";

const diffOf = (before, after, options) => diffPolicies(policyOf(before), policyOf(after), SHOP, options);

function sequences(items, longest) {
  return longest === 0
    ? [[]]
    : [[], ...items.flatMap((item) => sequences(items, longest - 1).map((rest) => [item, ...rest]))];
}

const COMMAND_PATTERNS = [
  "*",
  "git *",
  "git a *",
  "git a",
  "git b *",
  "git a -f *",
  "git * -f",
  "git -c *",
  "git -C * a",
  "a *",
  "a ?",
  "a b *",
  "a -f *",
  "* b",
  "*a*",
  "true",
  "cd *",
  "sudo *",
  "sudo a *",
  "X=* a *",
  "/bin/a *",
  "nice *",
  "a * | b",
  "find * -delete",
  "find *",
];
const PATH_PATTERNS = [
  "*",
  "a",
  "a/*",
  "a/**",
  "a/b/**",
  "*b",
  "**/b",
  "?",
  "/*",
  "/t/*",
  "~/*",
  "/home/dev/shop/a/*",
  "../t/*",
];
const action = fc.constantFrom("allow", "ask", "deny");
const rulesOn = (keys, patterns) => fc.tuple(fc.constantFrom(...keys), fc.constantFrom(...patterns), action);
const commandRule = rulesOn(["bash", "bash", "bash", "*"], COMMAND_PATTERNS);
const pathRule = rulesOn(["edit", "read", "delete_file", "*_file", "grep", "*"], PATH_PATTERNS);
const otherRule = fc.oneof(
  rulesOn(["kind"], ["execute", "edit", "delete", "*e*"]),
  rulesOn(["mcp_*", "mcp_a", "sandbox", "s*", "write_file", "bash"], ["*"]),
  rulesOn(["web_fetch"], ["domain:a", "domain:*a", "*"]),
  fc.tuple(fc.constant("title"), fc.constantFrom("*", "t*"), fc.constantFrom("ask", "deny")),
);

const COMMANDS = [
  ...[
    "git",
    "a",
    "b",
    "sudo",
    "sudo git",
    "X=1 a",
    "/bin/a",
    "/bin/git",
    "nice a",
    "git -C x",
    "git -c x",
    "true",
    "cd",
  ].flatMap((start) => sequences(["a", "b", "-f", "$V"], 2).map((rest) => [start, ...rest].join(" "))),
  ...[
    "git a b -f",
    "a x | b",
    "a; true",
    "a; true $V",
    "a; cd .",
    "b; true b",
    "find a -delete",
    "find a",
    "find . -exec a {} +",
    "a &&",
    "#",
    "X='1 a' b",
    "xargs a",
    "sh -c a",
    "a a/b",
    "a /t/a",
  ],
];
const PATHS = [".", "a", "b", "x", "a/a", "a/b", "a/b/a", "x/b", "xb", "/", "/t", "/t/a", "/b", "~/x", "../t/a", ".."];
const CALLS = [
  ...COMMANDS.map((line) => ["bash", line]),
  ...PATHS.flatMap((path) => [
    ...[
      "edit",
      "edit_file",
      "read",
      "delete_file",
      "rename_file",
      "copy_file",
      "grep",
      "open_file",
      "create_folder",
      "list",
    ].map((category) => [category, path]),
    ...["a > ", "a < ", "true < ", "a ", "> "].map((start) => ["bash", start + path]),
    ["copy_file", `x -> ${path}`],
  ]),
  ...[
    ["mcp_a", "{}"],
    ["mcp_b", "{}"],
    ["other", ""],
    ["skill", "a"],
    ["sandbox", "a"],
    ["web_fetch", "a"],
    ["web_fetch", "ba"],
    ["web_fetch", "c"],
  ],
].map(([category, subject]) => callFromSubject(category, subject));
const UNIVERSE = [
  ...[...CALLS, { ...CALLS[0], title: "t" }, { ...callFromSubject("read", "a"), title: "t" }].map((call) =>
    planCall(call, SHOP),
  ),
  ...PATHS.flatMap((path) =>
    ["/t", "/home/dev"].map((workspace) => planCall(callFromSubject("edit", path), { ...SHOP, workspace })),
  ),
];

/** A policy, and the same with a rule or two added, removed, changed or moved. */
function pairsOf(rule) {
  const edit = fc.tuple(fc.constantFrom("add", "remove", "flip", "move"), fc.nat(), fc.nat(), rule);
  return fc
    .tuple(fc.array(rule, { maxLength: 6 }), fc.array(edit, { minLength: 1, maxLength: 2 }))
    .map(([before, edits]) => {
      const after = [...before];
      for (const [how, from, to, other] of edits) {
        const [taken = other] = how === "add" ? [] : after.splice(from % (after.length || 1), 1);
        const changed = how === "flip" && taken[0] !== "title" ? [taken[0], taken[1], other[2]] : taken;
        if (how !== "remove")
          after.splice(how === "flip" ? from % (after.length + 1) : to % (after.length + 1), 0, changed);
      }
      return [before, after].map(policyText);
    });
}

test.each([
  ["commands", commandRule],
  ["paths", fc.oneof(pathRule, pathRule, pathRule, fc.constant(["bash", "a *", "allow"]))],
  ["everything", fc.oneof(commandRule, pathRule, otherRule)],
])("against brute force on %s, no proof and no witness is false", { timeout: 3_600_000 }, (_, rule) => {
  const seen = { yes: 0, no: 0, unknown: 0 };
  const property = fc.property(pairsOf(rule), (texts) => {
    const [before, after] = texts.map((text) => policyOf(text));
    const diff = diffPolicies(before, after, SHOP);
    seen[diff.loosened]++;
    for (const {
      category,
      subject,
      kind,
      title,
      tool,
      workspace = SHOP.workspace,
      home = SHOP.home,
      ...claim
    } of diff.witnesses) {
      const call = callFromSubject(category, subject);
      const plan = planCall({ ...call, kind: kind ?? call.kind, title: title ?? "", tool }, { workspace, home });
      expect([judge(before, plan).verdict, judge(after, plan).verdict]).toEqual([claim.old, claim.new]);
      expect(isStricter(claim.old, claim.new)).toBe(true);
    }
    if (![diff.loosened, diff.undenied, diff.tightened].includes("no")) return;
    for (const plan of UNIVERSE) {
      const [old, now] = [judge(before, plan).verdict, judge(after, plan).verdict];
      const isDenied =
        (diff.loosened === "no" && isStricter(old, now)) ||
        (diff.tightened === "no" && isStricter(now, old)) ||
        (diff.undenied === "no" && old === "deny" && now !== "deny");
      if (isDenied)
        expect.fail(
          `${JSON.stringify(plan.call.operations)} in ${plan.context.workspace}: ${old} → ${now}, against ${JSON.stringify(diff)}`,
        );
    }
  });
  fc.assert(property, runs(200));
  // A proof that always said "unknown" would pass all of the above.
  expect(Math.min(seen.yes, seen.no)).toBeGreaterThan(2 * seen.unknown);
});

describe("a realistic policy", () => {
  const changes = LARGE_RULES.flatMap(([key, pattern, verdict], index) => [
    [`remove ${key} ${pattern}`, LARGE_RULES.toSpliced(index, 1)],
    ...["allow", "ask", "deny"]
      .filter((other) => other !== verdict)
      .map((other) => [`${other} ${key} ${pattern}`, LARGE_RULES.with(index, [key, pattern, other])]),
  ]);
  const additions = [
    ["bash", "git status *"],
    ["bash", "git push origin *"],
    ["bash", "helm *"],
    ["bash", "* --force *"],
    ["edit", "src/api/**"],
    ["read", "*.sqlite"],
    ["mcp_db_read", "*"],
  ].flatMap((rule) =>
    ["allow", "ask", "deny"].map((verdict) => [
      `add ${verdict} ${rule.join(" ")}`,
      [...LARGE_RULES, [...rule, verdict]],
    ]),
  );

  test("has 200 rules", () => expect(LARGE_RULES.length).toBeGreaterThanOrEqual(200));

  test.each([...changes.filter((_, index) => process.env.FUZZ_SCALE || index % 20 === 0), ...additions])(
    "%s is answered",
    (_, rules) => {
      const { loosened, undenied, doubts } = diffOf(policyText(LARGE_RULES), policyText(rules));
      expect([loosened, undenied], doubts.join("\n")).not.toContain("unknown");
    },
  );
});

describe("what inclusion in each category alone would miss", () => {
  test.each([
    [
      "another spelling",
      { bash: { "git -C *": "allow", "git push *": "ask" } },
      { bash: { "git -C *": "allow" } },
      /^git -C \w+ push/,
    ],
    [
      "a moved option",
      { bash: { "rm *": "allow", "rm -f *": "deny", "rm -? *": "deny" } },
      { bash: { "rm *": "allow", "rm -*": "deny" } },
      /^rm x -/,
    ],
    [
      "an inner command",
      { bash: { "sudo *": "allow" } },
      { bash: { "sudo *": "allow", "sudo ls *": "allow" } },
      /^sudo ls/,
    ],
    [
      "a risky option",
      { bash: { "find *": "allow" } },
      { bash: { "find *": "allow", "find * -delete": "allow" } },
      /-delete/,
    ],
    [
      "an argument",
      { bash: { "cat *": "allow" }, read: { "*": "deny", k: "deny" } },
      { bash: { "cat *": "allow" }, read: "deny" },
      /^cat .*k$/,
    ],
    ["a deletion", { "*": "deny", edit: "deny", delete_file: "allow" }, { "*": "deny", delete_file: "allow" }, /./],
  ])("%s", (_, before, after, subject) => {
    expect(diffOf(before, after)).toMatchObject({
      loosened: "yes",
      witnesses: expect.arrayContaining([expect.objectContaining({ subject: expect.stringMatching(subject) })]),
    });
  });

  test("a workspace that the policy names", () => {
    const after = '{"permission": "ask", "workspaces": {"/srv/app": {"permission": {"bash": {"ls": "allow"}}}}}';
    expect(diffOf("ask", after).witnesses).toMatchObject([{ subject: "ls", workspace: "/srv/app" }]);
  });

  test("another user's home folder", () => {
    expect(diffOf({ read: { "~/.ssh/**": "deny" } }, { read: { "/home/dev/.ssh/**": "deny" } }).loosened).toBe("yes");
  });

  test("but removing a dead rule loosens nothing", () => {
    const push = { "git *": "allow", "git push *": "ask" };
    expect(diffOf({ bash: { "git push --force *": "deny", ...push } }, { bash: push }).loosened).toBe("no");
  });

  test("an exact allow", () => {
    const after = '{"exact": [{"id": "a", "action": "allow", "tool": "bash", "arguments": {"command": "npm ci"}}]}';
    expect(diffOf("ask", after)).toMatchObject({ loosened: "yes", undenied: "no", witnesses: [{ subject: "npm ci" }] });
    expect(diffOf(after, after)).toMatchObject({ loosened: "no", tightened: "no" });
  });

  test("past its budget, the answer is unknown", () => {
    expect(diffOf(read(TEAM), "deny", { steps: 10 })).toMatchObject({
      loosened: "unknown",
      doubts: [expect.stringContaining("budget")],
    });
  });
});

describe("acp-fx diff", () => {
  test("reads pipes, lists recorded calls with the loosened first, and explains each witness", () => {
    const { status, stdout } = shell(
      `acp-fx diff <(cat "${TEAM}") <(sed '5{h;d};6G;s/"tail \\*": "allow"/"tail *": "deny"/' "${TEAM}") "${FIX_CART}" --fail-on loosened`,
    );
    expect(status).toBe(1);
    expect(stdout).toMatch(/2 of 12\n.*--force origin main` \(loosened.*\n.*tail -n 5` \(tightened/);
    expect(stdout).toContain(
      '`git push`: deny → allow, because line 6, bash "git *", now comes after line 5, bash "git push *"',
    );
  });

  test("a new allow passes undenied, and fails loosened", () => {
    const after = fileWith(read(TEAM).replace('"tail *"', '"ls *": "allow", "tail *"'));
    expect(
      ["undenied", "tightened", "loosened", "changed"].map(
        (change) => cli(["diff", TEAM, after, "--fail-on", change]).status,
      ),
    ).toEqual([0, 0, 1, 1]);
    expect(cli(["diff", TEAM, after, "--format", "json"]).json()).toMatchObject({
      loosened: "yes",
      witnesses: [{ category: "bash", subject: "ls", old: "ask", new: "allow" }],
      changes: [],
    });
    expect(cli(["diff", after, TEAM, "--format", "markdown"]).stdout).toContain("**Nothing is loosened");
  });

  test("unknown fails the gate too", () => {
    // No command has this subject, since CI=1 is dropped first, but the proof does not know that.
    const result = cli([
      "diff",
      fileWith({ permission: "ask" }),
      fileWith({ permission: { bash: { "CI=1 a": "allow" } } }),
      "--fail-on",
      "loosened",
      "--format",
      "json",
    ]);
    expect([result.status, result.json().loosened]).toEqual([1, "unknown"]);
  });
});

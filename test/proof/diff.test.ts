import { describe, expect, test } from "vitest";
import { flavourOf } from "../../src/model/place.ts";
import { isStricter } from "../../src/model/verdict.ts";
import { diffPolicies } from "../../src/proof/diff.ts";
import { cli, FIX_CART, fileWith, policyOf, read, SHOP, shell, TEAM, verdictOf } from "../support/index.ts";
import { LARGE_RULES, policyText } from "../support/large-policy.js";

const diffOf = (before, after, options) => diffPolicies(policyOf(before), policyOf(after), SHOP, options);

const verdictsOf = ({ subject, category, workspace = SHOP.workspace, home = SHOP.home }, ...policies) =>
  policies.map((policy) =>
    verdictOf(policyOf(policy), subject, category, { workspace, home, flavour: flavourOf(workspace) }),
  );

describe("a realistic policy", () => {
  const edits = LARGE_RULES.flatMap(([key, pattern, verdict], index) => [
    { key, pattern, from: verdict, rules: LARGE_RULES.toSpliced(index, 1) },
    ...["allow", "ask", "deny"]
      .filter((to) => to !== verdict)
      .map((to) => ({ key, pattern, from: verdict, to, rules: LARGE_RULES.with(index, [key, pattern, to]) })),
  ]);
  const before = policyText(LARGE_RULES);
  const exampleOf = (pattern) => pattern.replace(/ \*$/, "").replace(/\*+/g, "x");

  test("has 200 rules", () => expect(LARGE_RULES.length).toBeGreaterThanOrEqual(200));

  test("each edit gets the answer that the rule's own example calls for, and few are unknown", {
    timeout: 3_600_000,
  }, () => {
    const tried = edits.filter((_, index) => process.env.FUZZ_SCALE || index % 11 === 0);
    const unknown = tried.filter(({ key, pattern, from, to, rules }) => {
      const diff = diffOf(before, policyText(rules));
      const [old, now] = verdictsOf(
        { category: key.replace("*", "x"), subject: exampleOf(pattern) },
        before,
        policyText(rules),
      );
      const edit = `${key} ${pattern}: ${from} → ${to ?? "gone"}`;
      if (isStricter(old, now))
        expect([diff.loosened, diff.undenied], edit).toEqual(["yes", old === "deny" ? "yes" : "no"]);
      if (isStricter(now, old)) expect(diff.tightened, edit).toBe("yes");
      if (to && isStricter(to, from)) expect(diff.loosened, edit).toBe("no");
      return [diff.loosened, diff.undenied].includes("unknown");
    });
    expect(unknown.length).toBeLessThanOrEqual(Math.ceil(0.02 * tried.length));
  });

  test.each([
    ["bash", "git status *", "allow", "no", "no"],
    ["bash", "git push origin *", "ask", "yes", "yes"],
    ["bash", "helm *", "allow", "yes", "no"],
    ["bash", "* --force *", "deny", "no", "no"],
    ["edit", "src/api/**", "allow", "yes", "yes"],
    ["read", "*.sqlite", "deny", "no", "no"],
    ["mcp_db_read", "*", "ask", "yes", "yes"],
  ])("adding %s %s: %s gives loosened %s and undenied %s", (key, pattern, verdict, loosened, undenied) => {
    expect(diffOf(before, policyText([...LARGE_RULES, [key, pattern, verdict]]))).toMatchObject({ loosened, undenied });
  });
});

describe("in any place", () => {
  test("an allow for all homes, moved after a deny in one's own, is loosened for such a home", () => {
    const [before, after] = [
      { read: { "/Users/*": "allow", "~/.ssh/*": "deny" } },
      { read: { "~/.ssh/*": "deny", "/Users/*": "allow" } },
    ];
    const { loosened, undenied, witnesses } = diffOf(before, after);
    expect([loosened, undenied, witnesses[0].home]).toEqual(["yes", "yes", expect.stringMatching(/^\/Users\/\w+$/)]);
    expect(verdictsOf(witnesses[0], before, after)).toEqual(["deny", "allow"]);
  });

  test("patterns that differ in letter case are loosened on Windows", () => {
    const [before, after] = [
      { edit: { "docs/*": "allow", "Docs/private/*": "deny" } },
      { edit: { "Docs/private/*": "deny", "docs/*": "allow" } },
    ];
    const { loosened, witnesses } = diffOf(before, after);
    expect(loosened).toBe("yes");
    expect(verdictsOf(witnesses[0], before, after)).toEqual(["deny", "allow"]);
    expect(verdictsOf({ ...witnesses[0], workspace: "C:\\shop" }, before, after)).toEqual(["deny", "allow"]);
  });

  test("two roots that are one folder for one user are compared together", () => {
    const policy = (...roots) => JSON.stringify({ workspaces: Object.fromEntries(roots) });
    const [deny, allow] = [
      ["~/shop", { permission: "deny" }],
      ["/home/ann/shop", { permission: "allow" }],
    ];
    expect(diffOf(policy(allow, deny), policy(deny, allow)).witnesses).toMatchObject([
      { old: "deny", new: "allow", workspace: "/home/ann/shop", home: "/home/ann" },
    ]);
  });

  test("a pattern that climbs out of the workspace cannot be compared", () => {
    expect(diffOf({ edit: { "../a": "deny" } }, { edit: { "../a": "deny", b: "deny" } })).toMatchObject({
      loosened: "unknown",
      doubts: expect.arrayContaining([expect.stringContaining("write it as an absolute path")]),
    });
  });
});

describe("the whole story", () => {
  test("a variable names no program", () => {
    const [before, after] = [{ bash: { "env *": "allow" } }, { bash: { "env *": "allow", "env make=* *": "allow" } }];
    expect(verdictsOf({ subject: "env make=1 make" }, before, after)).toEqual(["ask", "ask"]);
    expect(diffOf(before, after).loosened).toBe("no");
  });

  test("an allow that names a word lets a program of that name past a catch-all deny", () => {
    const [before, after] = ["ask", "allow"].map((verdict) => ({
      "*": "deny",
      bash: { "sudo -u postgres *": verdict },
    }));
    expect(diffOf(before, after)).toMatchObject({
      undenied: "yes",
      witnesses: expect.arrayContaining([
        expect.objectContaining({ subject: "sudo -u postgres postgres", old: "deny" }),
      ]),
    });
  });

  test.each([
    [41, 41, ""],
    [130, 100, "And 30 more"],
  ])("of %i new allows, %i are listed and the rest counted", (added, listed, rest) => {
    const bash = Object.fromEntries(Array.from({ length: added }, (_, index) => [`tool${index} *`, "allow"]));
    const files = [fileWith({ permission: "ask" }), fileWith({ permission: { bash } })];
    const { stdout } = cli(["diff", ...files]);
    expect(stdout.match(/^ {2}`tool\d+`: ask → allow/gm)).toHaveLength(listed);
    expect(/And \d+ more/.exec(stdout)?.[0] ?? "").toBe(rest);
    expect(cli(["diff", ...files, "--format", "json"]).json().witnesses).toHaveLength(added);
  });

  test("a deny of an option that is widened loosens nothing", () => {
    const [before, after] = ["git push --force *", "git push --force* *"].map((pattern) => ({
      bash: { "git *": "allow", [pattern]: "deny" },
    }));
    expect(diffOf(before, after)).toMatchObject({ loosened: "no", undenied: "no", tightened: "yes" });
  });

  test("each rule that lost gets a plain witness", () => {
    const lines = ["apply", "destroy", "import", "state rm", "taint"].map((rest) => `terraform ${rest}`);
    const denies = Object.fromEntries(lines.map((line) => [`${line} *`, "deny"]));
    const { witnesses, doubts } = diffOf({ bash: denies }, { bash: { ...denies, "terraform *": "allow" } });
    expect(witnesses.map(({ subject, old }) => `${old} ${subject}`)).toEqual([
      ...lines.map((line) => `deny ${line}`),
      "ask terraform",
    ]);
    expect(witnesses[1].because).toBe(
      'line 9, bash "terraform *", is new and overrides line 5, bash "terraform destroy *"',
    );
    expect(doubts).toEqual([]);
  });

  test("a change that only tightens has examples too", () => {
    const after = fileWith(read(TEAM).replace('"tail *"', '"git tag *": "deny", "tail *"'));
    expect(cli(["diff", TEAM, after, "--fail-on", "loosened"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        /^Tightened.*\n {2}`git tag`: allow → deny, because .*"git tag \*", is new.*\n\nNothing is loosened/,
      ),
    });
  });

  test("over a base, what the base denies stays denied, and what it allows counts", () => {
    const base = fileWith({ permission: { bash: { "git *": "allow", "git push *": "deny" } } });
    const over = (bash) => fileWith({ permission: { bash } });
    const diff = (before, after) => cli(["diff", over(before), over(after), "--base", base, "--format", "json"]).json();
    expect(diff({}, { "git push *": "allow" })).toMatchObject({ loosened: "no", tightened: "no" });
    expect(diff({ "git tag *": "ask" }, {})).toMatchObject({
      loosened: "yes",
      witnesses: [{ subject: "git tag", new: "allow" }],
    });
    expect(cli(["policy", "lint", over({ "git push origin *": "allow" }), "--base", base])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("which a later file never lifts"),
    });
  });
});

describe("what inclusion in each category alone would miss", () => {
  test.each([
    [
      "another spelling",
      { bash: { "git -C *": "allow", "git push *": "ask" } },
      { bash: { "*": "deny", "git -C *": "allow" } },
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
    ["a deletion", { "*": "deny", edit: "deny", delete_file: "allow" }, { "*": "deny", delete_file: "allow" }, /^x$/],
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

import { describe, expect, test } from "vitest";
import { imported, verdictsFor } from "../../support/imports.ts";
import { fixture, read, SHOP } from "../../support/index.ts";

const sample = (name, options = {}) => imported({ [name]: read(fixture("rules", name)) }, options);
const expectVerdicts = (result, expected) => expect(verdictsFor(result, expected)).toEqual(expected);

describe("Claude Code", () => {
  const claude = (permissions, file = ".claude/settings.json") => imported({ [file]: { permissions } });

  test("a settings file keeps its meaning", () => {
    expectVerdicts(sample("claude-settings.json"), {
      "git status": "allow",
      gitk: "ask",
      "git push": "ask",
      "git -C . push --force": "deny",
      "npm test": "allow",
      "npm test -- a": "ask",
      "npm run lint": "allow",
      "cat README.md": "allow",
      "cat api/.env": "deny",
      "cat ~/.ssh/config": "ask",
      "read: src/a.ts": "allow",
      "read: /etc/shadow": "deny",
      "read: ~/notes/a.md": "allow",
      "grep: .env": "deny",
      "edit: src/a.ts": "allow",
      "edit: src/.git/config": "ask",
      "edit: src/generated/a/b.ts": "deny",
      "edit: docs/a/b.md": "ask",
      "web_fetch: nodejs.org": "allow",
      "web_fetch: nodejs.org.example": "ask",
      "mcp_tickets_list: {}": "allow",
      "mcp_tickets_delete: {}": "deny",
    });
  });

  test("a deny beats a more specific allow", () => {
    expect(claude({ deny: ["Bash(git:*)"], allow: ["Bash(git status)"] }).verdict("git status")).toBe("deny");
  });

  test.each([
    ["Read(secrets)", "a/secrets/b/key"],
    ["Read(./secrets/**)", "secrets/key"],
    ["Read(*.pem)", "a/b.pem"],
    ["Read(**/*.pem)", "b.pem"],
    ["Read(key[0-9].txt)", "key7.txt"],
    ["Read(/config/prod.json)", "config/prod.json"],
    ["Read(~/.aws/**)", "/home/dev/.aws/credentials"],
    ["Read(a/**/b/**/c/**/d/**/e/**/f)", "a/b/c/d/e/f"],
  ])("a deny of %s stops a read of %s", (rule, path) => {
    expectVerdicts(claude({ allow: ["Read"], deny: [rule] }), { [`read: ${path}`]: "deny", "read: a.ts": "allow" });
  });

  test("one slash starts beside the user's settings, and in a copy a deny holds both ways", () => {
    const rules = { deny: ["Read(/a/**)"], allow: ["Edit(/b/**)"] };
    const calls = ["read: a/x", "read: ~/.claude/a/x", "edit: b/x"];
    const verdicts = (file) => calls.map((call) => claude(rules, file).verdict(call));
    expect(verdicts(".claude/settings.json")).toEqual(["deny", "ask", "allow"]);
    expect(verdicts("/home/dev/.claude/settings.json")).toEqual(["allow", "deny", "ask"]);
    expect(verdicts("/tmp/copy.json")).toEqual(["deny", "deny", "ask"]);
  });

  test.each([
    ["Edit(src/*.ts)", "edit: src/deep/a.ts"],
    ["Write(src/**)", "edit: src/a.ts"],
    ["Bash(ls ?)", "ls a"],
    ["Bash(@readonly)", "ls"],
    ["WebFetch(domain:docs.*.com)", "web_fetch: docs.a.b.com"],
    ["mcp__*", "mcp_a_b: {}"],
    ["mcp__a__b(x:1)", "mcp_a_b: {}"],
    ["bash", "ls"],
    ["Bash(make && make install)", "make"],
    [`Bash(echo ${"x".repeat(1000)}:*)`, `echo ${"x".repeat(999)}`],
  ])("an allow that cannot be said is listed, and allows nothing: %#", (rule, call) => {
    const { verdict, notes } = claude({ allow: [rule] });
    expect(verdict(call)).toBe("ask");
    expect(notes).toEqual([expect.stringMatching(/^\.claude\/settings\.json:4: allow .* → left out: /)]);
  });

  test.each([
    ["Bash(run_in_background:true)", "sleep 9"],
    ["Bash(git push:*", "git push"],
    ["**Bash(git push:*)**", "git push"],
    ["Bash(git\u00a0push:*)", "git push"],
    ["Write(src/**)", "edit: src/a.ts"],
    ["WebFetch(https://a.example/path)", "web_fetch: a.example"],
    ["mcp__a__b(x:1)", "mcp_a_b: {}"],
    [`Bash(echo ${"x".repeat(1000)}:*)`, `echo ${"x".repeat(1000)} y`],
  ])("a deny that cannot be said is listed, and still denies: %#", (rule, call) => {
    const { verdict, notes } = claude({ allow: ["Bash", "Edit", "WebFetch", "mcp__a"], deny: [rule] });
    expect(verdict(call)).toBe("deny");
    expect(notes).toContainEqual(expect.stringMatching(/: deny .* → widened: /));
  });

  test("modes and further folders", () => {
    expectVerdicts(claude({ defaultMode: "acceptEdits", additionalDirectories: ["../docs"] }), {
      "edit: a.ts": "allow",
      "edit: ~/docs/a.md": "allow",
      "edit: ~/a.md": "ask",
    });
    expectVerdicts(claude({ defaultMode: "dontAsk", allow: ["Bash(ls)"] }), { ls: "allow", make: "deny" });
    expectVerdicts(claude({ defaultMode: "bypassPermissions" }), { make: "ask" });
  });

  test("a repeated key loses no deny", () => {
    const text = '{"permissions": {"deny": ["Bash(a)"], "deny": ["Bash(b)"]}, "permissions": {"deny": ["Bash(c)"]}}';
    expectVerdicts(imported({ "settings.json": text }), { a: "deny", b: "deny", c: "deny" });
  });
});

describe("OpenCode", () => {
  const opencode = (permission) => imported({ "opencode.json": { permission } });

  test("a settings file keeps its meaning", () => {
    expectVerdicts(sample("opencode.json"), {
      "git status": "allow",
      "git push": "deny",
      "git push origin drafts/a": "allow",
      "read: a.ts": "allow",
      "read: .env": "ask",
      "read: .env.example": "allow",
      "read: /etc/hosts": "ask",
      "read: ~/notes/a.md": "allow",
      "cat ~/.ssh/config": "deny",
      "edit: src/a.ts": "allow",
      "edit: src/a.lock": "deny",
      "edit: ~/notes/a.md": "deny",
      "web_fetch: a.example": "deny",
      "mcp_tickets_delete: {}": "deny",
    });
  });

  test("another agent's deny holds unless --main-only, and its allow never", () => {
    expectVerdicts(sample("opencode.json"), { "git commit": "deny", make: "ask" });
    const mainOnly = sample("opencode.json", { mainOnly: true });
    expectVerdicts(mainOnly, { "git commit": "allow", make: "ask" });
    expect(mainOnly.notes).toContainEqual(expect.stringMatching(/git commit.* → left out/));
  });

  test("allowing everything still asks outside the project, if the file says so", () => {
    expectVerdicts(opencode({ "*": "allow", external_directory: "ask", "github_*": "deny" }), {
      make: "allow",
      "edit: a.ts": "allow",
      "edit: /tmp/a": "ask",
      "mcp_github_merge: {}": "deny",
    });
  });

  test("an exception to a deny survives the rule about other folders", () => {
    const result = opencode({ edit: { "*": "allow", "*.lock": "deny", "a.lock": "allow" } });
    expectVerdicts(result, { "edit: a.lock": "allow", "edit: b.lock": "deny", "edit: /tmp/a.lock": "deny" });
  });

  test("a search's pattern is no path", () => {
    expectVerdicts(opencode({ grep: { "*": "allow", "*password*": "deny" } }), { "grep: src": "deny" });
    expectVerdicts(opencode({ grep: { "*": "deny", "src*": "allow" } }), { "grep: src": "deny" });
  });
});

describe("Codex", () => {
  test("the strictest match wins, and a word is literal", () => {
    const result = sample("default.rules");
    expectVerdicts(result, {
      "git log": "allow",
      "git reset --hard": "ask",
      "git push --dry-run": "ask",
      "git push --force origin": "deny",
      "pnpm publish": "deny",
      "pnpm test a": "allow",
      "pnpm tests": "ask",
      "ls a": "ask",
    });
    expect(result.policy.layers[0].rules.find(({ reason }) => reason)?.reason).toBe("Open a pull request.");
  });

  test.each([
    ['if True:\n  prefix_rule(["rm"], "forbidden")', "a.rules:1:1: expected a call or an assignment, and found if"],
    ['prefix_rule(["rm"], "deny")', "a.rules:1:1: the decision is not one of Codex's"],
    ['prefix_rule(["rm"], decison="forbidden")', 'cannot take "decison"'],
    ['prefix_rule(["ls"])\nprefix_rule(["rm"], "forbidden"', "a.rules:2:1: the file ends where"],
    ["prefix_rule([])", "the pattern needs words"],
  ])("what it cannot read is refused, not skipped: %s", (text, message) => {
    expect(() => imported({ "a.rules": text })).toThrow(message);
  });
});

describe("Gemini CLI", () => {
  const rule = (decision, priority, rest, tool = "run_shell_command") =>
    `[[rule]]\ntoolName = "${tool}"\ndecision = "${decision}"\npriority = ${priority}\n${rest}\n`;
  const gemini = (...rules) => imported({ "a.toml": rules.join("") });

  test("the highest priority wins, even an allow", () => {
    expectVerdicts(sample("gemini.toml"), {
      "git push origin drafts": "allow",
      "git push origin main": "deny",
      "git log -3": "allow",
      "git logs": "ask",
      make: "ask",
      "edit: a/yarn.lock": "deny",
      "read: .env": "ask",
      "mcp_tickets_list: {}": "allow",
    });
  });

  test("in a tie the earlier rule wins", () => {
    const [allow, deny] = ["allow", "deny"].map((decision) => rule(decision, 5, 'commandPrefix = "ls"'));
    expect([gemini(allow, deny).verdict("ls"), gemini(deny, allow).verdict("ls")]).toEqual(["allow", "deny"]);
  });

  test.each([["commandRegex = 'rm [a-c]+$'"], ["modes = ['plan']"], ['argsPattern = \'"dir_path":"x\'']])(
    "an ask that had to be widened lifts no deny: %s",
    (condition) => {
      const result = gemini(rule("deny", 1, 'commandPrefix = "rm"'), rule("ask_user", 9, condition));
      expect(result.verdict("rm x")).toBe("deny");
    },
  );

  test("a deny on an argument that no rule sees holds for the whole tool", () => {
    const result = gemini(
      rule("allow", 1, "", "write_file"),
      rule("deny", 9, "argsPattern = 'BEGIN KEY'", "write_file"),
    );
    expect(result.verdict("edit: a.txt")).toBe("deny");
  });
});

describe("fx", () => {
  const rules = {
    permission: { bash: { "git *": "allow", "git push *": "deny" } },
    workspaces: { "~/shop": { permission: { bash: { make: "allow" } } } },
  };

  test("in its settings a workspace's rules replace the global allows, and in a policy they add to them", () => {
    const settings = imported({ "/home/dev/.fx/settings.json": rules });
    expectVerdicts(settings, { make: "allow", "git log": "ask", "git push": "deny" });
    expect(settings.verdict("git log", { ...SHOP, workspace: "/elsewhere" })).toBe("allow");
    expectVerdicts(imported({ "rules.json": rules }), { make: "allow", "git log": "allow", "git push": "deny" });
  });
});

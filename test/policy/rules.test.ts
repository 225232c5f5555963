import { describe, expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { dialectOf, readCall } from "../../src/agents/registry.ts";
import { judge } from "../../src/policy/judge.ts";
import { loadPolicyFiles } from "../../src/policy/load.ts";
import { exec, fileWith, judgementOf, policyOf, SHOP, verdictOf } from "../support/index.ts";

const onWire = (policy, toolCall, agent = "fx") =>
  judge(policy, planCall(readCall(dialectOf(agent), toolCall), SHOP)).verdict;

describe("the file", () => {
  const text = '// rules\r\n{"permission": {" bash ": {"é *": " ALLOW", /* why */ "é x": "Deny",},},}\r\n';
  test.each([
    ["comments, commas and CRLF", Buffer.from(text)],
    ["a BOM", Buffer.from(`\ufeff${text}`)],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ])("is read with %s", (_, bytes) => {
    const policy = loadPolicyFiles([fileWith(bytes)]);
    expect([verdictOf(policy, "é y"), verdictOf(policy, "é x")]).toEqual(["allow", "deny"]);
    expect(judgementOf(policy, "é x").rule.line).toBe(2);
  });

  test("order counts for keys like numbers, and for repeated keys", () => {
    expect(verdictOf(policyOf('{"permission": {"edit": {"*": "allow", "404": "deny"}}}'), "404", "edit")).toBe("deny");
    const repeated = policyOf(
      '{"permission": {"bash": {"a": "deny", "*": "allow", "a": "ask"}, "bash": {"b": "deny"}}}',
    );
    expect(["a", "b", "c"].map((line) => verdictOf(repeated, line))).toEqual(["ask", "deny", "allow"]);
    expect(repeated.layers[0].warnings.map(({ code }) => code)).toEqual(["repeated-key", "repeated-key"]);
  });

  test.each([
    ['{"permission": {"bash": "alow"}}', /:1:25: "alow" is not an action. Write "allow"/],
    ['{\n"permission": {"bash": ["ls"]}}', /:2:24: "bash" needs an action/],
    ['{"permission": {"a": "ask" "b": "ask"}}', /:1:28: expected a comma/],
    ["{“permission”: “ask”}", /straight double quotes/],
    ['{\u00a0"permission": "ask"}', /U\+00A0/],
    ['{"permission": {"title": {"x": "allow"}}}', /titles are cut short/],
    ['{"permissions": {}}', /Rename "permissions" to "permission"/],
    ['{"name": "shop"}', /not a policy/],
    ['{"workspaces": {"shop": {}}}', /not an absolute path/],
    ['{"exact": [{"id": "a"}]}', /an exact rule needs/],
    ["", /empty/],
    ["[".repeat(100_000), /nested too deeply/],
    [Buffer.from('{"permission":\n "caf\xe9"}', "latin1"), /:2:6: not UTF-8/],
    [Buffer.from(text, "utf16le"), /:1:1: .*UTF-16 with no byte order mark. Save it as UTF-8/],
    [" ".repeat(2 ** 20 + 1), /limit of 1 MiB/],
    [
      { permission: { bash: Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`c${n}`, "ask"])) } },
      /limit of 5000 rules/,
    ],
    [{ permission: { bash: { ["a".repeat(1001)]: "ask" } } }, /limit of 1000 characters/],
    [{ permission: { edit: { ["**/a/".repeat(5)]: "ask" } } }, /limit of 4/],
  ])("bad input %# is refused with its place and its mend", (content, message) => {
    const file = fileWith(content);
    expect(() => loadPolicyFiles([file])).toThrow(message);
    expect(() => loadPolicyFiles([file])).toThrow(file);
  });

  test("a key close to a known one gets a warning, and a tool's name gets none", () => {
    const { warnings } = policyOf({ bsah: "deny", Write: "deny", vision: "ask", mcp_tickets_close: "ask" }).layers[0];
    expect(warnings.map(({ message }) => /mean "(\w+)"/.exec(message)[1])).toEqual(["bash", "edit"]);
  });
});

describe("what a file can say besides rules", () => {
  test("a reason goes with the verdict and with the rule", () => {
    const policy = policyOf({ bash: { "git push *": { verdict: "deny", reason: "open a pull request" } } });
    expect(judgementOf(policy, "ls; /bin/git -C a push")).toMatchObject({
      reason: expect.stringMatching(/: open a pull request$/),
      rule: { reason: "open a pull request" },
    });
  });

  test("fx's settings without rules ask about everything, with a warning", () => {
    const policy = policyOf('{"permission_mode": "ask", "model": "m"}');
    expect([verdictOf(policy, "ls"), policy.layers[0].warnings.map(({ code }) => code)]).toEqual(["ask", ["no-rules"]]);
  });

  test.each([
    '{"permission": {"external_directory": "deny"}}',
    '{"permission": {"webfetch": "deny"}}',
    '{"permission": "ask", "permissions": {"deny": ["Bash(rm *)"]}}',
    '{"permission": "ask", "agent": {"build": {"permission": {"bash": "deny"}}}}',
  ])("another agent's key in %s points to policy import", (text) => {
    expect(policyOf(text).layers[0].warnings).toMatchObject([{ message: expect.stringContaining("policy import") }]);
  });
});

test.each([
  ["env -S 'git push'", "deny"],
  ["env -S '-u HOME git push'", "deny"],
  ["env -S '-i A=1 git' push", "deny"],
  ["env -S 'git\\_push'", "ask"],
  ["env -S 'git ${X}'", "ask"],
  ["env -S 'git status'", "allow"],
])("%s is %s, since that text can hold env's own options and escapes", (line, verdict) => {
  expect(verdictOf(policyOf({ "*": "allow", bash: { "git push *": "deny" } }), line)).toBe(verdict);
});

describe("keys", () => {
  test("reach a call by its category or its tool's name", () => {
    expect(verdictOf(policyOf({ run_command: { "ls *": "allow" } }), "ls")).toBe("allow");
    expect(verdictOf(policyOf({ terminal: "deny" }), "ls")).toBe("deny");
    expect(verdictOf(policyOf({ read_file: "deny" }), "a", "read")).toBe("deny");
    const policy = policyOf({
      edit: "allow",
      write_file: "deny",
      "mcp_tickets_*": "allow",
      deploy: "deny",
      bash: "allow",
    });
    expect([verdictOf(policy, "a", "edit_file"), verdictOf(policy, "a", "write_file")]).toEqual(["allow", "deny"]);
    expect(onWire(policy, { kind: "other", title: "mcp_tickets_close", rawInput: { id: 1 } })).toBe("allow");
    expect(onWire(policy, { kind: "other", name: "mcp__tickets__close", title: "Close" }, "claude-agent-acp")).toBe(
      "allow",
    );
    expect(onWire(policy, { kind: "execute", name: "deploy", rawInput: { command: "ls" } }, "other")).toBe("deny");
  });

  test("a kind rule is a catch-all, and never beats an explicit rule", () => {
    const policy = policyOf({
      "*": "allow",
      delete_file: { "tmp/*": "allow", "db/*": "deny" },
      kind: { delete: "ask" },
    });
    expect(["tmp/a", "db/a", "a"].map((path) => verdictOf(policy, path, "delete_file"))).toEqual([
      "allow",
      "deny",
      "ask",
    ]);
    expect(verdictOf(policyOf({ edit: "deny", kind: { execute: "allow" } }), "echo > a")).toBe("deny");
    expect(verdictOf(policyOf({ kind: { delete: "ask" }, "*": "allow" }), "a", "delete_file")).toBe("allow");
    expect(
      onWire(
        policyOf({ kind: { read: "allow" } }),
        { kind: "read", rawInput: { command: ["bash", "-lc", "rm a"] } },
        "codex-acp",
      ),
    ).toBe("ask");
  });

  test("a title rule only tightens", () => {
    const policy = policyOf({ title: { "*risk:*": "ask" }, "*": "allow", bash: { "rm *": "deny" } });
    expect(onWire(policy, { ...exec("ls"), title: "terminal.exec ls (risk: none)" })).toBe("ask");
    expect(onWire(policy, { ...exec("rm a"), title: "(risk: some)" })).toBe("deny");
    expect(onWire(policy, exec("ls"))).toBe("allow");
  });

  test("only its own key allows widening the sandbox", () => {
    const widening = { ...exec("npm ci"), title: "retry with broader file access: npm ci" };
    expect(onWire(policyOf({ "*": "allow", "s*": "allow", kind: "allow" }), widening)).toBe("ask");
    expect(onWire(policyOf({ "*": "allow", sandbox: { "npm *": "allow" } }), widening)).toBe("allow");
    expect(onWire(policyOf({ sandbox: "allow" }), widening)).toBe("ask");
  });
});

describe("workspaces and layers", () => {
  test("a workspace's rules beat the global ones, there only", () => {
    const policy = policyOf(
      '{"workspaces": {"/home/dev/shop/": {"permission": {"bash": {"ls": "allow"}}}}, "permission": "deny"}',
    );
    expect([verdictOf(policy, "ls"), verdictOf(policy, "cat a")]).toEqual(["allow", "deny"]);
    expect(verdictOf(policy, "ls", "bash", { ...SHOP, workspace: "/home/dev/blog" })).toBe("deny");
  });

  test("a later file lifts an ask, but never a deny", () => {
    const policy = policyOf({ bash: { "git push *": "deny", "npm *": "ask" }, read: { "*.env": "deny" } }, "allow");
    const lines = ["npm ci", "git push", "git -C a push", "git $X", "cat .env"];
    expect(lines.map((line) => verdictOf(policy, line))).toEqual(["allow", "deny", "deny", "ask", "deny"]);
    expect(
      verdictOf(policyOf({ "*": "deny", bash: { "sudo *": "allow" } }, { bash: { "sudo ls": "allow" } }), "sudo ls"),
    ).toBe("deny");
  });
});

describe("exact rules", () => {
  const exact = (action, tool, input, cwd) => ({ id: "x", action, tool, arguments: input, cwd });
  const policy = policyOf(
    JSON.stringify({
      permission: { bash: { "git push *": "deny", "ls *": "allow" }, edit: "allow" },
      exact: [
        ...["npm ci", "git push", "$X"].map((command) => exact("allow", "terminal", { command })),
        exact("allow", "bash", { command: "make" }, "api"),
        exact("deny", "bash", { command: "ls /" }),
        exact("deny", "write_file", { path: "a.txt" }),
        exact("allow", "mcp_db_query", { a: 1, b: 2 }),
      ],
    }),
  );

  test("an allow lifts a plain ask, for those very arguments and that directory", () => {
    expect(["npm ci", "npm ci -f", "git push", "$X", "make"].map((line) => verdictOf(policy, line))).toEqual([
      "allow",
      "ask",
      "deny",
      "ask",
      "ask",
    ]);
    const run = (rawInput) => onWire(policy, { kind: "execute", rawInput });
    expect(run({ command: "make", cwd: "/home/dev/shop/api" })).toBe("allow");
    expect(run({ command: "npm ci", cwd: "api" })).toBe("ask");
    expect(run({ command: "npm ci", env: { A: "1" } })).toBe("ask");
    expect(run({ command: ["bash", "-lc", "npm ci"], call_id: "c1" })).toBe("allow");
    expect(
      [{ b: 2, a: 1 }, { a: 1 }].map((rawInput) => onWire(policy, { kind: "other", title: "mcp_db_query", rawInput })),
    ).toEqual(["allow", "ask"]);
  });

  test("a deny always denies", () => {
    expect(onWire(policy, { kind: "execute", rawInput: { command: "ls /", cwd: "api" } })).toBe("deny");
    expect(onWire(policy, { kind: "edit", rawInput: { path: "./a.txt", content: "anything" } })).toBe("deny");
  });
});

describe("paths and URLs", () => {
  test.each([
    ["allow", "a.md"],
    ["ask", "../blog/a.md"],
    ["allow", "~/notes/a"],
    ["deny", "../blog/.env"],
    ["deny", "lock"],
    ["deny", "a/b/lock"],
    ["deny", "src/gen.ts"],
    ["deny", "cafe\u0301"],
    ["ask", "~/.fx/notes.md"],
    ["ask", `${"a/".repeat(3000)}a.md`],
  ])("%s: edit %.40s", (verdict, path) => {
    const edit = {
      "*.md": "allow",
      "~/notes/*": "allow",
      "~/.fx/*": "allow",
      "*.env": "deny",
      "**/lock": "deny",
      "src/**/gen.ts": "deny",
      café: "deny",
    };
    expect(verdictOf(policyOf({ edit }), path, "edit")).toBe(verdict);
  });

  test("an absolute pattern for the workspace allows nothing outside it", () => {
    const policy = policyOf({ edit: { "/home/dev/shop/**": "allow" } });
    expect([verdictOf(policy, "a", "edit"), verdictOf(policy, "/etc/a", "edit")]).toEqual(["allow", "ask"]);
  });

  test("denies under read and edit reach the other file tools", () => {
    const policy = policyOf({ "*": "allow", read: { "keys/**": "deny" }, edit: { "gen/**": "deny" } });
    const calls = [
      ["keys", "grep"],
      ["keys/a", "open_file"],
      ["keys/a -> b", "rename_file"],
      ["gen/a", "create_folder"],
      ["a -> gen/a", "copy_file"],
      ["keys", "list"],
      [".", "delete_file"],
    ];
    expect(calls.map((call) => verdictOf(policy, ...call))).toEqual([
      "deny",
      "deny",
      "deny",
      "deny",
      "deny",
      "allow",
      "ask",
    ]);
  });

  test("Windows paths match in any letter case and with either slash", () => {
    const place = { workspace: "C:\\Code\\Shop", home: "C:\\Users\\Dev", flavour: "windows" };
    const policy = policyOf({ edit: { "src/*": "allow", "*.env": "deny" } });
    expect(
      ["c:/code/shop/SRC/a.ts", "src\\.ENV", "D:\\src\\a.ts"].map((path) => verdictOf(policy, path, "edit", place)),
    ).toEqual(["allow", "deny", "ask"]);
  });

  test.each([
    ["allow", "https://docs.example.com/a"],
    ["allow", "https://DOCS.example.com.:8443/"],
    ["deny", "https://docs.example.com@evil.test/"],
    ["deny", "https://evil.test\\.example.com/"],
    ["deny", "http://0x7f.1/"],
    ["ask", "https://example.com.other.test/"],
    ["ask", "file:///etc/passwd"],
  ])("%s: fetch %s", (verdict, url) => {
    const policy = policyOf({
      web_fetch: { "domain:*.example.com": "allow", "domain:evil.test": "deny", "domain:127.*": "deny" },
    });
    expect(verdictOf(policy, url, "web_fetch")).toBe(verdict);
  });
});

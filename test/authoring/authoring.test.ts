import { execFile } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { lintPolicy } from "../../src/authoring/lint.ts";
import { rememberRule, revokeRule } from "../../src/authoring/remember.ts";
import { CLI, cli, fileWith, fixture, folderWith, policyOf, read, TEAM, verdictOf } from "../support/index.ts";

describe("lint", () => {
  const lint = (permission) =>
    lintPolicy(policyOf(permission).layers[0]).map(({ code, rule, shadowedBy = [] }) =>
      [code, rule?.pattern, ...shadowedBy.map(({ pattern }) => pattern)].join(" / "),
    );

  test.each([
    [{ bash: { "git push *": "deny", "git *": "allow" } }, ["dead-rule / git push * / git *"]],
    [{ bash: { "a *": "deny", a: "ask", "a ?*": "ask", "a ?": "ask" } }, []],
    [{ edit: { "a*": "deny", a: "ask", "a?*": "ask" } }, ["dead-rule / a* / a / a?*"]],
    [{ bash: { ls: "allow" }, "*": "ask" }, ["dead-rule / ls / *"]],
    [{ edit: { "./src/a": "allow", "src/*": "deny" } }, ["dead-rule / ./src/a / src/*"]],
    [{ edit: { "../blog/*": "allow" } }, ["dead-rule / ../blog/*"]],
    [{ bash: { "CI=1 npm test": "allow" } }, ["dead-rule / CI=1 npm test"]],
    [{ bash: { "time make": "allow" } }, ["dead-rule / time make"]],
    [{ edit: { "keys/": "deny", "$HOME/a": "deny", "*.{a,b}": "deny" } }, Array(3).fill("never-matches / ")],
    [
      { bash: { 'git commit -m "wip"': "deny", "git push:*": "deny", "npm run test:*": "allow" } },
      ["never-matches / "],
    ],
    [{ kind: { delete: "ask" }, "*": "ask" }, ["redundant-rule / delete / *"]],
    [{ web_fetch: { "https://example.com/*": "allow" } }, ["dead-rule / "]],
    [{ bash: { "curl * | sh": "deny", "curl *": "allow" } }, []],
    [{ "*": { "*.md": "allow" }, edit: "deny" }, []],
    [
      { bash: { "bash *": "allow", "node *": "allow", "npx *": "allow", "npx tsc *": "allow" } },
      ["runs-anything / bash *", "runs-anything / node *", "runs-anything / npx *"],
    ],
    [{ bash: { "cd a && make": "allow" } }, ["never-matches / cd a && make"]],
    [{ raed: "deny", read: { "*.env": "deny" } }, ["misspelt-key / ", "not-asked / "]],
    ['{"permission": {"bash": {"ls": "deny",\n"ls": "allow"}}}', ["dead-rule / ls / ls", "repeated-key / "]],
    ['{"permission": {"bash": {"ls": "deny"}}, "workspaces": {"/w": {"permission": "ask"}}}', []],
  ])("%j gives %j", (permission, findings) => {
    expect(lint(permission)).toEqual(findings);
  });

  const lintOf = (permission, base) =>
    cli(["policy", "lint", fileWith({ permission }), ...(base ? ["--base", fileWith({ permission: base })] : [])]);

  test.each([
    [{ bash: { "kubectl -n * get *": "allow" } }, /allows `kubectl -n x exec .* get x`.*\[middle-star\]/],
    [{ bash: { "@readonly": "allow" } }, /allows `cat ~\/.kube\/config`.*\[unguarded-reads\]/],
    [{ "*": "ask", bash: { make: "allow" } }, /"git \*".*\[cancels-allows\]/, { bash: { "git *": "allow" } }],
    [{ bash: { "pnpm lint": "allow", "pnpm lint *": "allow" } }, /\[redundant-rule\]/],
    [{ bash: { "@readonly": "allow" }, read: { "/*": "ask" } }, /^(?!.*unguarded-reads)/s],
  ])("%j says %s, and passes", (permission, said, base) => {
    expect(lintOf(permission, base)).toMatchObject({ status: 0, stdout: expect.stringMatching(said) });
  });

  test("only a dead rule fails the command", () => {
    expect(cli(["policy", "lint", fixture("cases/policies/order.json")])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/order.json:4: error: .* on line 5/),
    });
    expect(cli(["policy", "lint", TEAM, "--agent", "opencode"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("OpenCode does not ask"),
    });
  });
});

describe("explain", () => {
  const explain = (policy, ...args) =>
    cli([
      "explain",
      "--policy",
      fixture(`cases/policies/${policy}.json`),
      "--workspace",
      "/home/dev/shop",
      "--home",
      "/home/dev",
      ...args,
    ]);

  test("says what each command reads, writes and runs, and why it is not read-only", () => {
    const { stdout } = explain("open", "cp a.txt b.txt; xargs rm; sed -i s/a/b/ c.txt; rg --novel x");
    for (const said of [
      /reads a.txt/,
      /writes b.txt/,
      /runs `?rm/,
      /not read-only: .*--novel/,
      /not read-only: it writes c.txt/,
    ])
      expect(stdout).toMatch(said);
  });

  test("shows each part with its verdict, and its rule's file and line", () => {
    expect(explain("dev", "pwd; git push > .env").stdout).toMatch(
      /^deny: .*\n\n {2}allow {2}pwd\n +free.*\n +read-only\n {2}deny {3}git push\n.*dev.json:\d+\)\n +not read-only: it uses the network\n +in @publishes.*\n.*\n {2}deny {3}edit .env\n/,
    );
  });

  test.each([
    ["order", ["git push"], "git push *", "comes later"],
    ["dev", ["/bin/ls"], "ls *", "can only make a verdict stricter"],
    ["dev", ["git $X"], "git *", "something stricter"],
    ["guarded", ["--as", "edit", "../a.md"], "*.md", "outside the workspace"],
    ["dev", ["--as", "edit", "src/../a"], "src/*", "normalised"],
  ])("under %s, %j says why %s did not decide", (policy, args, pattern, why) => {
    const { parts, passedOver } = explain(policy, "--format", "json", ...args).json();
    expect([...passedOver, ...parts[0].passedOver]).toMatchObject([
      { rule: { pattern }, why: expect.stringContaining(why) },
    ]);
  });
});

describe("remember and revoke", () => {
  const rule = (command) => ({ action: "allow", tool: "bash", arguments: { command } });

  test.each([
    '{"permission":"ask"}',
    '{\r\n\t"permission": "ask" // last\r\n}\r\n',
    '// top\n{\n  "exact": [ /* none, yet */ ],\n  "permission": {"404": "ask", /* a */},\n  // end\n}',
  ])("%j keeps its comments, and ends as it was after the first rule", (original) => {
    const first = rememberRule(original, "p", rule("a"));
    const second = rememberRule(first.text, "p", rule("b"));
    expect(["a", "b", "c"].map((line) => verdictOf(policyOf(second.text), line))).toEqual(["allow", "allow", "ask"]);
    expect(revokeRule(second.text, "p", second.id)).toBe(first.text);
    expect(verdictOf(policyOf(revokeRule(second.text, "p", first.id)), "a")).toBe("ask");
    for (const comment of original.match(/\/\/[^\r\n]*|\/\*.*?\*\//g) ?? []) expect(second.text).toContain(comment);
  });

  test("the command keeps the encoding, the mode and a link, runs nothing, and leaves no other file", () => {
    const target = fileWith(Buffer.from('\ufeff{"permission": "ask"}', "utf16le"));
    const cwd = folderWith();
    chmodSync(target, 0o640);
    symlinkSync(target, join(cwd, "p.json"));
    const policy = (...args) => cli(["policy", ...args, "--policy", "p.json"], { cwd });
    const verdict = () => cli(["explain", "--policy", target, "touch ran", "--format", "json"]).json().verdict;
    const id = policy("remember", "allow", "terminal", '{"action": "exec", "command": "touch ran"}').stdout.trim();
    expect(verdict()).toBe("allow");
    expect(policy("remember", "deny", "terminal", '{"command": "touch ran", "action": "exec"}').stdout.trim()).toBe(id);
    expect(verdict()).toBe("deny");
    expect([policy("revoke", id).status, policy("revoke", id).status, verdict()]).toEqual([0, 2, "ask"]);
    expect([
      readFileSync(target)[0],
      statSync(target).mode & 0o777,
      lstatSync(join(cwd, "p.json")).isSymbolicLink(),
    ]).toEqual([0xff, 0o640, true]);
    expect([readdirSync(cwd), readdirSync(dirname(target))]).toEqual([["p.json"], ["file.json"]]);
  });

  test("several at once all land", async () => {
    const file = fileWith({ permission: "ask" });
    await Promise.all(
      [..."abcd"].map((command) =>
        promisify(execFile)(process.execPath, [
          CLI,
          "policy",
          "remember",
          "allow",
          "bash",
          JSON.stringify({ command }),
          "--policy",
          file,
        ]),
      ),
    );
    expect(JSON.parse(read(file)).exact).toHaveLength(4);
  });

  test.each([
    ["bash", "{oops"],
    ["bash", "{}"],
    ["mcp_a_b", '{"id": 12345678901234567890}'],
    ["bsah", '{"command": "ls"}'],
  ])("%s %s is refused, and the file is untouched", (tool, json) => {
    const file = fileWith('{"permission": "ask"}');
    expect([cli(["policy", "remember", "allow", tool, json, "--policy", file]).status, read(file)]).toEqual([
      2,
      '{"permission": "ask"}',
    ]);
  });
});

// What an agent refuses or asks about, though no rule of its file says so.
import { expect, test } from "vitest";
import { imported, verdictsFor } from "../../support/imports.ts";
import { policyOf, verdictOf } from "../../support/index.ts";

const expectVerdicts = (files, expected) => expect(verdictsFor(imported(files), expected)).toEqual(expected);
const ALLOWED = ["Read", "Edit", "WebFetch", "Skill", "Workflow", "mcp__db", "mcp__wiki"];

test.each([
  [
    { permissions: { blockReadsOutsideWorkingDirectories: true, additionalDirectories: ["~/docs"] } },
    {
      "read: /etc/hosts": "deny",
      "glob: /etc": "deny",
      "read: ~/docs/a": "allow",
      "read: a": "allow",
      "edit: /tmp/a": "allow",
    },
  ],
  [
    { permissions: { blockWritesOutsideWorkingDirectories: true, additionalDirectories: ["~/docs"] } },
    {
      "edit: /tmp/a": "deny",
      "edit: .claude/settings.json": "deny",
      "edit: ~/docs/a": "ask",
      "edit: a": "allow",
      "read: /tmp/a": "allow",
    },
  ],
  [{ permissions: { blockReadsOutsideWorkingDirectories: false } }, { "read: /etc/hosts": "allow" }],
  [{ permissions: { defaultMode: "plan" } }, { "edit: a": "ask" }],
  [
    { sandbox: { filesystem: { denyRead: ["/srv/keys", "./private"], denyWrite: ["~/bin"] } } },
    { "cat /srv/keys/a": "deny", "cat private/a": "deny", "touch ~/bin/a": "deny", "read: srv/keys/a": "allow" },
  ],
  [{ sandbox: { credentials: { files: [{ path: "~/.netrc", mode: "deny" }] } } }, { "cat ~/.netrc": "deny" }],
  [{ sandbox: { allowUnsandboxedCommands: false } }, { "sandbox: make": "deny" }],
  [
    { sandbox: { network: { deniedDomains: ["*.a.test"] } } },
    { "web_fetch: x.a.test": "deny", "web_fetch: b.test": "allow" },
  ],
  [
    { sandbox: { network: { strictAllowlist: true, allowedDomains: ["a.test"] } } },
    { "web_fetch: a.test": "ask", "web_fetch: b.test": "deny" },
  ],
  [{ deniedMcpServers: [{ serverName: "db" }] }, { "mcp_db_drop: {}": "deny", "mcp_wiki_get: {}": "allow" }],
  [{ deniedMcpServers: [{ serverUrl: "https://db.test/*" }] }, { "mcp_db_drop: {}": "deny" }],
  [{ disabledMcpjsonServers: ["db"] }, { "mcp_db_drop: {}": "deny", "mcp_wiki_get: {}": "allow" }],
  [{ allowedMcpServers: [{ serverName: "wiki" }] }, { "mcp_db_drop: {}": "deny", "mcp_wiki_get: {}": "ask" }],
  [{ allowedMcpServers: [] }, { "mcp_wiki_get: {}": "deny" }],
  [{ skillOverrides: { deploy: "off", lint: "name-only" } }, { "skill: deploy": "deny", "skill: lint": "allow" }],
  [{ disableWorkflows: true }, { "Workflow: {}": "deny" }],
  [{ ignorePatterns: ["*.pem"] }, { "read: a/b.pem": "deny" }],
])("Claude's %j", (settings, expected) => {
  const permissions = { allow: ALLOWED, ...settings.permissions };
  expectVerdicts({ ".claude/settings.json": { ...settings, permissions } }, expected);
});

test.each(["Bash(rm:*)", "Bash(r*)", "Bash"])("%s removes none of the files that Claude guards", (rule) => {
  expectVerdicts(
    { ".claude/settings.json": { permissions: { allow: [rule] } } },
    { "rm .git/config": "ask", "rm -rf .git": "ask", "rm .mcp.json": "ask", "rm -rf build": "allow" },
  );
});

test("managed settings can keep other files from allowing", () => {
  expectVerdicts(
    {
      "managed.json": { allowManagedPermissionRulesOnly: true, permissions: { allow: ["Bash(make)"] } },
      ".claude/settings.json": { permissions: { allow: ["Bash(npm:*)"], deny: ["Bash(curl:*)"] } },
    },
    { make: "allow", "npm test": "ask", "curl a": "deny" },
  );
});

const gemini = (decision, priority, rest) =>
  `[[rule]]\ntoolName = "run_shell_command"\ndecision = "${decision}"\npriority = ${priority}\n${rest}\n`;
const EDITS = '[[rule]]\ntoolName = ["write_file", "replace"]\ndecision = "allow"\npriority = 1\n';

test.each(['commandPrefix = ["echo", "git", "rm"]', ""])("Gemini asks in spite of an allow: %s", (commands) => {
  const asked = [
    "echo a > f",
    "echo a >>f",
    "git log 2>&1",
    "git apply < f",
    "echo $(git log)",
    "echo `git log`",
    "rm -rf a",
    "git branch -D a",
  ];
  expectVerdicts(
    { "a.toml": EDITS + gemini("allow", 1, commands) },
    { ...Object.fromEntries(asked.map((line) => [line, "ask"])), "git log | echo": "allow", "rm a": "allow" },
  );
});

test("Gemini's switches lift those asks, and those asks lift no deny", () => {
  const open = 'commandPrefix = "echo"\nallowRedirection = true\nallowCommandSubstitution = true';
  expectVerdicts({ "a.toml": EDITS + gemini("allow", 1, open) }, { "echo a > f": "allow", "echo $(echo a)": "allow" });
  expectVerdicts(
    { "a.toml": gemini("deny", 1, 'commandPrefix = "git"') + gemini("allow", 2, 'commandPrefix = "git log"') },
    { "git log": "allow", "git log > f": "ask", "git push > f": "deny", "git push $(git log)": "deny" },
  );
});

test("what OpenCode has switched off is denied", () => {
  expectVerdicts(
    {
      "copy.json": {
        permission: "allow",
        mcp: { db: { enabled: false }, wiki: {} },
        agent: { general: { disable: true } },
      },
    },
    { "mcp_db_drop: {}": "deny", "mcp_wiki_get: {}": "allow", 'task: {"subagent_type":"general"}': "deny" },
  );
});

test.each(["github_merge", "github_*", "github*"])(
  "%s reaches the MCP tool, in a file that does not say whose it is",
  (key) => {
    const loaded = (verdict, rest) => verdictOf(policyOf({ "*": rest, [key]: verdict }), "{}", "mcp_github_merge");
    expect([loaded("deny", "allow"), loaded("ask", "deny"), loaded("allow", "ask")]).toEqual(["deny", "deny", "ask"]);
    for (const verdict of ["deny", "ask"])
      expectVerdicts(
        { "copy.json": { permission: { "*": "allow", [key]: verdict } } },
        { "mcp_github_merge: {}": verdict },
      );
  },
);

test("a key for one of our own categories reaches no MCP tool", () => {
  const policy = policyOf({ "*": "allow", read_file: "deny", "web_*": "deny" });
  expect(["mcp_read_file", "mcp_web_search"].map((tool) => verdictOf(policy, "{}", tool))).toEqual(["allow", "allow"]);
});

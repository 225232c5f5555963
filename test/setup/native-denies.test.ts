import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { nativeDenies } from "../../src/agents/claude/native-denies.ts";
import { firmDenies, firmToolDenies } from "../../src/agents/firm-denies.ts";
import { policyOf, read, runs, verdictOf } from "../support/index.ts";
import { machineWith, problemsOf } from "../support/install.ts";

const file = (value) => JSON.stringify(value);
const forClaude = (...layers) => nativeDenies(policyOf(...layers)).map(({ text }) => text);
const PUSH = { bash: { "git push *": "deny" } };

test.each([
  ["an earlier allow", [{ bash: { "git *": "allow", "git push *": "deny" } }], true],
  ["a later allow of something else", [{ bash: { "git push *": "deny", "git log *": "allow" } }], true],
  ["an allow in a later file", [PUSH, { bash: "allow" }], true],
  ...["allow", "pass", "ask"].map((verdict) => [
    `a later ${verdict}`,
    [{ bash: { "git push *": "deny", "* --dry-run": verdict } }],
    false,
  ]),
  ["a later catch-all", [{ ...PUSH, "*": "ask" }], false],
  ["an exception under a tool's name", [{ ...PUSH, terminal: { "git push origin x": "allow" } }], false],
  ["an exception with a variable", [{ bash: { "git push *": "deny", "DRY=1 git push *": "allow" } }], false],
  ["a later class", [{ bash: { "git push *": "deny", "@readonly": "allow" } }], false],
  ["an exception in a workspace", [file({ permission: PUSH, workspaces: { "/w": { permission: "allow" } } })], false],
  ["no place but a workspace", [file({ workspaces: { "/w": { permission: PUSH } } })], false],
])("a deny with %s", (_, layers, isWritten) => {
  expect(forClaude(...layers)).toEqual(isWritten ? ["Bash(git push *)"] : []);
});

test.each([
  [{ bash: { "@readonly": "deny", "curl * | sh": "deny", "npm run db:*": "deny", "a?": "deny" } }, []],
  [{ edit: { "keys.txt": "deny", "/*": "deny", "../x/*": "deny" } }, []],
  [{ edit: { "secrets/**": "deny", "/srv/**": "deny" } }, ["Edit(secrets/*)", "Edit(//srv/*)"]],
  [{ read: { "~/.ssh/**": "deny" } }, []],
  [{ read: { "~/.ssh/**": "deny" }, edit: { "~/.ssh/**": "deny" } }, ["Read(~/.ssh/*)", "Edit(~/.ssh/*)"]],
  [{ edit: { "*.env": "deny" }, write_file: { "a.env": "allow" } }, []],
  [{ write_file: { "*.env": "deny" } }, []],
  [{ web_fetch: "deny", kind: { fetch: "allow" } }, []],
  [{ web_fetch: { "domain:a.example": "deny" } }, ["WebFetch(domain:a.example)"]],
  [{ "mcp_db_*": "deny", mcp_my_notes_add: "deny" }, ["mcp__db__*", "mcp__my__notes_add", "mcp__my_notes__add"]],
  [{ "mcp_db_*": "deny", mcp_db_count: "allow" }, []],
])("for Claude, %j becomes %j", (rules, written) => {
  expect(forClaude(rules)).toEqual(written);
});

test("whatever a firm deny matches, the policy denies", () => {
  const PATTERNS = {
    bash: ["*", "git *", "git push *", "git push -f *", "* x", "git push origin x", "cat *", "@readonly"],
    edit: ["*", "*.env", "src/*", "src/a.env", "**/x", "/*", "~/x", "/home/dev/shop/src/*"],
  };
  const fills = ["x", "origin x", "-f origin x", "a.env", "src/a"];
  let tried = 0;
  for (const [key, patterns] of Object.entries(PATTERNS)) {
    const rule = fc.tuple(fc.constantFrom(...patterns), fc.constantFrom("allow", "pass", "ask", "deny", "deny"));
    const layer = fc.array(rule, { minLength: 1, maxLength: 5 }).map((rules) => ({ [key]: Object.fromEntries(rules) }));
    const isSound = (layers) => {
      const policy = policyOf(...layers);
      for (const { pattern } of firmDenies(policy, key))
        for (const subject of fills.map((fill) => pattern.replace(/\*+/g, fill))) {
          tried++;
          expect([subject, verdictOf(policy, subject, key)]).toEqual([subject, "deny"]);
        }
    };
    fc.assert(fc.property(fc.array(layer, { minLength: 1, maxLength: 2 }), isSound), runs(300));
  }
  expect(tried).toBeGreaterThan(500);
  expect(firmToolDenies(policyOf({ "mcp_my-db_*": "deny", mcp_my_db_read: "allow" }))).toEqual([]);
});

describe.each([
  ["claude", ".claude/settings.json"],
  ["codex", ".codex/rules/acp-fx.rules"],
  ["gemini", ".gemini/policies/acp-fx.toml"],
  ["opencode", ".config/opencode/opencode.json"],
])("%s", (agent, name) => {
  test("has stale denies once the policy changes, until it is installed again, and none in shadow", () => {
    const { install, doctor, setRules, snapshot } = machineWith();
    setRules({ bash: { "npm publish *": "deny" } });
    install(agent);
    expect(snapshot()[name]).toContain("publish");
    expect(problemsOf(doctor(agent).terminal)).not.toContain("stale");
    setRules({ bash: { "docker push *": "deny" } });
    expect(problemsOf(doctor(agent).terminal)).toContain("stale");
    install(agent);
    expect(snapshot()[name]).toContain("docker");
    expect(snapshot()[name]).not.toContain("publish");
    expect(problemsOf(doctor(agent).terminal)).not.toContain("stale");
    install(agent, "--shadow");
    expect(snapshot()[name] ?? "").not.toContain("docker");
  });
});

test("uninstall leaves the user's denies: one that is the same as ours, and one that is new", () => {
  const name = ".claude/settings.json";
  const { home, install, run, setRules, edit } = machineWith({ [name]: { permissions: { deny: ["Bash(a *)"] } } });
  setRules({ bash: { "a *": "deny", "b *": "deny" } });
  install("claude");
  edit(name, ({ permissions }) => permissions.deny.push("Bash(c *)"));
  run("uninstall", "claude");
  expect(JSON.parse(read(join(home, name)))).toEqual({ permissions: { deny: ["Bash(a *)", "Bash(c *)"] } });
});

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fingerprintsIn } from "../../src/secrets/fingerprints.ts";
import { preToolUse } from "../support/hooks.ts";
import { cli, fileWith, folderWith, jsonLines, newFile, read } from "../support/index.ts";

const SECRET = "Zq81xLmP4vT7wYb2";

/** Each call goes to a hook of its own. */
function logged(calls, permission = "allow") {
  const env = { XDG_STATE_HOME: folderWith() };
  const policy = fileWith({ permission });
  for (const call of calls) {
    const input = JSON.stringify(preToolUse(...call));
    expect(cli(["hook", "claude", "--policy", policy], { env, input }).stderr).toBe("");
  }
  const folder = join(env.XDG_STATE_HOME, "acp-fx");
  const log = join(folder, "audit.jsonl");
  const replayed = (rules) =>
    cli(["replay", log, "--policy", fileWith({ permission: rules }), "--format", "json"])
      .json()
      .decisions.map(({ verdict }) => verdict);
  return { folder, text: read(log), entries: jsonLines(read(log)), replayed };
}

describe("a secret from one call of a hook", () => {
  test.each([
    ["Bash", { command: `export DB_PASSWORD=${SECRET}` }],
    ["Write", { file_path: "settings.py", content: `DEBUG = True\nAPI_KEY = "${SECRET}"\n` }],
    ["mcp__db__connect", { password: SECRET }],
  ])("to %s is masked in the next, and stored nowhere", (...naming) => {
    const { folder, entries } = logged([
      naming,
      ["Bash", { command: `./connect.sh prod -x${SECRET}@db Hs9KdR3nVq81xLmP` }],
    ]);
    expect(entries[1].subject).toBe("./connect.sh prod -xMASKED_SECRET_1@db Hs9KdR3nVq81xLmP");
    const files = readdirSync(folder).map((name) => join(folder, name));
    expect(files.map((file) => [read(file).includes(SECRET), statSync(file).mode & 0o777])).toEqual([
      [false, 0o600],
      [false, 0o600],
    ]);
  });

  test("is kept once, among the latest", () => {
    const file = newFile("fingerprints");
    const open = () => fingerprintsIn(file, (reason) => expect.fail(reason));
    const memory = open();
    for (let index = 0; index < 1100; index++) memory.keep(`${SECRET}-${index}.`);
    open().keep(`${SECRET}-1099.`);
    expect(read(file).trimEnd().split("\n")).toHaveLength(600);
    expect(open().findIn(`${SECRET}-0. ${SECRET}-600.`)).toEqual([`${SECRET}-600.`]);
  });
});

describe("an entry is bounded", () => {
  const LONG = "some words ".repeat(100_000);

  test("and holds no prompt, though a rule on the subagent still decides", () => {
    const agent = { subagent_type: "Explore", description: "look around", prompt: "Find the private plans" };
    const { text, replayed } = logged([
      ["Agent", agent],
      ["Agent", { ...agent, isolation: "worktree" }],
      ["ExitPlanMode", { plan: "the private plans" }],
    ]);
    expect(text).not.toContain("private");
    expect(replayed({ "*": "allow", Agent: { '*"subagent_type":"Explore"*': "deny" } }).slice(0, 2)).toEqual([
      "deny",
      "deny",
    ]);
  });

  test("however a call is large", () => {
    const { entries } = logged([
      ["mcp__db__query", { table: "users", sql: LONG }],
      ["mcp__db__insert", { table: "users", rows: Array.from({ length: 50_000 }, (_, id) => ({ id })) }],
      ["mcp__db__insert", Object.fromEntries(Array.from({ length: 50_000 }, (_, id) => [`k${id}`, id]))],
      ["Bash", { command: `echo ${LONG}` }],
      ["WebFetch", { url: `https://example.com/${"a".repeat(100_000)}` }],
    ]);
    expect(entries.map(({ cut }) => cut)).toEqual(["text", "text", "text", "call", "call"]);
    expect(entries[0].subject).toBe('{"sql":"(dropped)","table":"users"}');
    expect(Math.max(...entries.map((entry) => JSON.stringify(entry).length))).toBeLessThan(3000);
  });

  test("and a replay gives a verdict only where what was cut cannot matter", () => {
    const { replayed } = logged([
      ["mcp__db__query", { sql: `${LONG}; DROP TABLE users` }],
      ["mcp__db__query", { sql: "select 1" }],
      ["Bash", { command: `echo ${"a".repeat(40_000)}; git push` }],
      ["Bash", { command: `echo ${"a".repeat(20_000)}; git push` }],
    ]);
    expect(replayed({ "*": "allow", bash: { "git push *": "deny" } })).toEqual(["allow", "allow", "ask", "deny"]);
    expect(replayed({ "*": "allow", mcp_db_query: { "*DROP*": "deny" } })).toEqual(["ask", "allow", "ask", "allow"]);
    expect(replayed({ "*": "deny", mcp_db_query: { "*DROP*": "allow" } })).toEqual(["ask", "deny", "ask", "deny"]);
  });
});

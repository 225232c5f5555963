import { describe, expect, test } from "vitest";
import { createMasker } from "../../src/secrets/masker.ts";
import { maskReport } from "../../src/secrets/reports.ts";
import { commandPayload } from "../support/hooks.ts";
import { asking, choosing, cli, fileWith, folderWith, framesFrom, jsonLines, recordingOf } from "../support/index.ts";

const TOKEN = "ghp_Zk3pQ9vLm2Xc7RtY5uWb8NhJ4dFg6SaE1oIq";
const NAMELESS = "Vq81xLmP4vT7wYb2Hs9KdR3n";
const COMMAND = `deploy "a<b" ${TOKEN}`;

const FILES = {
  "old.json": { permission: { bash: { [COMMAND]: "deny", "deploy *": "deny", [`${COMMAND} “x”`]: "deny" } } },
  "new.json": { permission: { bash: { [`deploy ${TOKEN}`]: "allow" } } },
  "one.json": { permission: { bash: { [`deploy ${TOKEN}`]: "deny" } } },
  "broken.json": { permission: { bash: TOKEN } },
  "a.scenario.json": { policy: "one.json", calls: [{ bash: `deploy ${TOKEN}`, expect: "allow" }] },
  "audit.jsonl": `${JSON.stringify({ v: 1, at: "2026-01-01T00:00:00Z", event: "decision", subject: COMMAND })}\n`,
};
const run = (line, env) => cli(line.split(" "), { cwd: folderWith(FILES), env });

describe("no command prints a secret", () => {
  const REPORTS = ["policy lint old.json", "diff one.json new.json", "test a.scenario.json", "audit audit.jsonl"];

  test.each([
    ...REPORTS,
    "diff one.json new.json --format markdown",
    "test a.scenario.json --format markdown",
    "test a.scenario.json --format junit",
    "explain --policy old.json ls",
    "doctor --agent claude --policy old.json",
    "explain --policy broken.json ls",
    "policy import broken.json",
    "--policy broken.json -- true",
    "--policy old.json -- true",
  ])("%s", (line) => {
    const { stdout, stderr } = run(line, { FORCE_COLOR: "1", ACP_FX_DEBUG: "1" });
    expect(stdout + stderr).toContain("MASKED_SECRET_");
    expect(stdout + stderr).not.toContain(TOKEN.slice(0, 12));
  });

  test.each(REPORTS)("%s, as JSON", (line) => {
    const text = JSON.stringify(run(`${line} --format json`).json());
    expect([text.includes("MASKED_SECRET_"), text.includes(TOKEN)]).toEqual([true, false]);
  });

  test("nor does a hook's error", () => {
    const input = JSON.stringify(commandPayload("claude", "ls"));
    const { stderr } = cli(["hook", "claude", "--policy", fileWith(FILES["broken.json"])], { input });
    expect(stderr).toMatch(/blocked: .*"MASKED_SECRET_1…? is not an action/);
  });

  test.each([
    ["claude", ".claude/settings.json", JSON.stringify({ env: { GITHUB_TOKEN: TOKEN, ANY: NAMELESS } }, null, 2)],
    ["gemini", ".gemini/settings.json", JSON.stringify({ mcpServers: { a: { args: [TOKEN, NAMELESS] } } })],
    ["codex", ".codex/config.toml", `[mcp_servers.a.env]\nGITHUB_TOKEN = "${TOKEN}"\nANY = '${NAMELESS}'\n`],
  ])("nor the changes for %s", (agent, file, text) => {
    const env = { HOME: folderWith({ [file]: text }) };
    for (const { stdout } of [run(`install ${agent} --policy new.json`, env), run(`uninstall ${agent}`, env)]) {
      expect(stdout).toContain("MASKED_SECRET_");
      expect(stdout).not.toMatch(new RegExp(`${TOKEN}|${NAMELESS}`));
    }
  });
});

test("--no-mask, an export and an imported rule stay exact", () => {
  expect(run("diff one.json new.json --no-mask").stdout).toContain(TOKEN);
  expect(run("policy import one.json").stdout).toContain(
    `"deploy ${TOKEN}": "deny" // one.json:4: bash "deploy MASKED`,
  );
  const frames = framesFrom("agent", asking(1, COMMAND));
  expect(jsonLines(cli(["export", recordingOf(frames)]).stdout)).toEqual(frames);
});

test.each(["text", "json"])("a draft, as %s, quotes no secret", (format) => {
  const frames = [`git log ${TOKEN}`, "git log -1", "git log -2"].flatMap((command, id) => [
    ...framesFrom("agent", asking(id, command)),
    ...framesFrom("client", choosing(id, "allow_once")),
  ]);
  const { stdout } = cli(["policy", "suggest", recordingOf(frames), "--format", format]);
  expect([stdout.includes("git log -1"), stdout.includes(TOKEN)]).toEqual([true, false]);
});

test.each([
  [
    "json",
    '{"tokens": 12345678, "a": "DB_PASSWORD=\\"sw0rd fish\\""}',
    '{"tokens": 12345678, "a": "DB_PASSWORD=\\"@\\""}',
  ],
  ["junit", '<a b="DB_PASSWORD=&#34;sw0rdfish&#34;"/>', '<a b="DB_PASSWORD=&#34;@&#34;"/>'],
  ["text", "\x1b[31mDB_PASSWORD=sw0rdfish\x1b[39m", "\x1b[31mDB_PASSWORD=@\x1b[39m"],
  ["text", `DB_PASSWORD=${NAMELESS} and ${NAMELESS.slice(0, 12)}…`, "DB_PASSWORD=@ and @…"],
  ["text", '"mcp_vault_get_secret": "deny"', '"mcp_vault_get_secret": "deny"'],
])("masking keeps the markup of %s: %s", (format, report, expected) => {
  expect(maskReport(report, format, createMasker()).replace(/MASKED_SECRET_\d/g, "@")).toBe(expected);
});

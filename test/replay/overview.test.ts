import { expect, test } from "vitest";
import { claudeTranscript } from "../support/history.ts";
import { cli, FIX_CART, fileWith, fixture, jsonLines, read, repo, TEAM } from "../support/index.ts";

const DEFAULT_MODE = repo("recordings/default-mode.msgpack");
const summaryOf = (file, ...policies) =>
  cli(["replay", file, ...policies.flatMap((policy) => ["--policy", policy]), "--summary", "--format", "json"]).json();

test("a denied call that ran unasked is said, and is no part of a gate", () => {
  const { stdout, stderr, status } = cli(["replay", FIX_CART, DEFAULT_MODE, "--policy", TEAM, "--fail-on", "changed"]);
  expect(stdout).toMatch(/ran with no request:\n +deny +.*git push origin v1\.0\.0 +bash "git push \*" +team\.json:6/);
  expect(stdout).toContain("This policy would have denied 1 call that ran.");
  expect([status, stderr]).toEqual([0, expect.stringContaining("the gate counts only requests")]);
  expect(cli(["replay", DEFAULT_MODE, "--policy", TEAM, "--format", "markdown"]).stdout).toMatch(
    /\| \*\*deny\*\* \| `.*git push/,
  );
});

test("diff judges a recording's unasked calls, and its gate still needs a request", () => {
  const args = ["diff", fileWith({ permission: "allow" }), TEAM, DEFAULT_MODE, "--fail-on", "loosened"];
  const { status, json } = cli([...args, "--format", "json"]);
  expect(json().changes).toEqual([]);
  expect(json().unasked).toContainEqual(expect.objectContaining({ old: "allow", new: "deny", category: "bash" }));
  expect(status).toBe(1);
});

test("many calls are summed up on one screen, and JSON and --full have them all", () => {
  const commands = Array.from({ length: 5200 }, (_, index) =>
    index % 100 === 0 ? `git push origin b${index}` : index % 2 ? `cargo test t${index % 7}` : `tool${index % 90} x/y`,
  );
  const file = fileWith(claudeTranscript([...commands, { command: "make", source: "user_temporary" }]));
  const replay = (...flags) => cli(["replay", file, "--policy", TEAM, ...flags]);
  const { stdout } = replay();
  expect(stdout.split("\n").length).toBeLessThan(40);
  expect(stdout).toContain("This policy would have denied 52 calls that ran.");
  expect(stdout).toMatch(/2,600 {2}cargo test +"bash": { "cargo test \*": "allow" }/);
  expect(stdout).toContain("And 32 more");
  expect(replay("--format", "markdown").stdout).toContain("| 2,600 | `cargo test` |");
  expect(replay("--full").stdout.match(/cargo test/g)).toHaveLength(2600);
  const json = replay("--format", "json");
  expect([json.json().unasked.map(({ subject }) => subject), json.json().decisions.length]).toEqual([commands, 1]);
});

test("each rule that it offers quiets as many calls as it says, and none is offered against a rule that asks", () => {
  const commands = [
    ...[
      "npm run build",
      "npm run build",
      "npm run e2e",
      "pytest a",
      "pytest b",
      "pytest -x c",
      "./ci.sh a",
      "./ci.sh b",
    ],
    ...["python3 a.py", "python3 b.py", "rm a", "rm b", "docker compose up", "docker compose up -d", "FOO=1 make all"],
    ...["git -C src commit -m a", "go test ./...", "timeout 9 go test ./a", "terraform apply", "touch $(date)"],
  ];
  const tools = [
    { name: "Write", input: { file_path: "lib/a/b.js", content: "" } },
    { name: "Write", input: { file_path: "/tmp/x/y.txt", content: "" } },
    { name: "Read", input: { file_path: "/etc/hosts" } },
    { name: "WebFetch", input: { url: "https://example.com/a" } },
    { name: "mcp__notes__save", input: { text: "a" } },
  ];
  const file = fileWith(claudeTranscript([...commands, ...tools]));
  const base = fileWith({ permission: { bash: { "terraform apply *": "ask" } } });
  const { asks } = summaryOf(file, base);
  expect(asks.find(({ name }) => name === "terraform apply")).toMatchObject({
    obstacle: expect.stringContaining("asks"),
  });
  const offers = asks.filter(({ rule }) => rule);
  expect(offers.length).toBeGreaterThan(10);
  expect(offers.map(({ rule }) => rule.pattern)).not.toContain("python3 *");
  const permission = {};
  for (const { rule } of offers) permission[rule.category] = { ...permission[rule.category], [rule.pattern]: "allow" };
  const left = summaryOf(file, base, fileWith({ permission })).asks;
  const callsLeft = (name) => left.find((one) => one.name === name)?.calls ?? 0;
  expect(offers.map(({ name }) => [name, callsLeft(name)])).toEqual(
    offers.map(({ name, calls, rule }) => [name, calls - rule.quiets]),
  );
});

test("a released audit log replays under its own policy with nothing changed", () => {
  const args = [fixture("formats/audit-v1.jsonl"), "--format", "json"];
  const { status, json } = cli([
    "replay",
    ...args,
    "--policy",
    fixture("formats/policy-v1.json"),
    "--fail-on",
    "changed",
  ]);
  expect(json().decisions.map(({ subject, verdict }) => [subject, verdict])).toEqual([
    ["git status", "allow"],
    ["git push", "deny"],
    // It was a link to .env, which the log does not say.
    ["git add src/link", "ask"],
  ]);
  expect([status, json().unasked]).toEqual([0, [expect.not.objectContaining({ verdict: expect.anything() })]]);
});

test("an audit log with its keys in another order reads the same, and an entry that is not known is counted", () => {
  const entries = jsonLines(read(fixture("formats/audit-v1.jsonl")));
  const lines = [...entries, { ...entries[0], answer: "defer" }, { v: 1, event: "novelty" }].map((entry) =>
    JSON.stringify(Object.fromEntries(Object.entries(entry).reverse())),
  );
  expect(cli(["replay", fileWith(lines.join("\n")), "--policy", TEAM])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("3 requests"),
    stderr: expect.stringContaining("skipped 2 entries"),
  });
});

test("a damaged line of an audit log is named, and fails the command", () => {
  const log = fileWith(read(fixture("formats/audit-v1.jsonl")).replace('"c2"', '"c2'), "audit.jsonl");
  expect(cli(["replay", log, "--policy", TEAM])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("2 requests"),
    stderr: expect.stringContaining("audit.jsonl:2: skipped 1 line"),
  });
});

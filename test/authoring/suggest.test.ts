import { expect, test } from "vitest";
import { claudeTranscript } from "../support/history.ts";
import { cli, fileWith, fixture, folderWith, policyOf, read, repo, verdictOf } from "../support/index.ts";

const STRICT = repo("assets/starter/strict.json");
const rejected = (command) => ({ command, source: "user_reject" });
const sessions = (...all) =>
  folderWith(
    Object.fromEntries(
      all.map((calls, day) => [
        `${9 - day}.jsonl`,
        claudeTranscript(calls, { timestamp: `2026-01-0${day + 1}T00:00:00.000Z` }),
      ]),
    ),
  );
const suggest = (folder, ...flags) => cli(["policy", "suggest", folder, "--ran", ...flags]);
const allowsFrom = (calls, ...flags) =>
  suggest(sessions(calls), "--format", "json", ...flags)
    .json()
    .suggestions.flatMap(({ category, pattern, action }) => (action === "allow" ? `${category} ${pattern}` : []));

test("rules are of the size that a person would write", () => {
  const calls = [
    "git commit -m 'A message'",
    "rtk cargo test --lib",
    "npm run lint -- --fix",
    "make check",
    "uv run pytest tests/a.py",
    "python3 -m mypy src",
    "python3 scripts/build.py --all",
    "./gradlew test",
    "zig build",
    "gh pr view 3",
    { name: "Write", input: { file_path: "/home/dev/shop/src/a.ts" } },
    { name: "Read", input: { file_path: "/home/dev/go/pkg/mod/a@v1/a.go" } },
    { name: "mcp__tickets__get", input: { id: "T-1" } },
  ];
  expect(allowsFrom(calls).sort()).toEqual(
    [
      "bash ./gradlew test *",
      "bash @queries",
      "bash git commit *",
      "bash make check *",
      "bash npm run lint *",
      "bash python3 -m mypy *",
      "bash python3 scripts/build.py *",
      "bash uv run pytest *",
      "bash zig build *",
      "bash cargo test *",
      "edit **",
      "mcp_tickets_get *",
      "read ~/go/pkg/mod/**",
      "list ~/go/pkg/mod/**",
    ].sort(),
  );
});

test("no rule runs any text, names one machine's files or gets round a deny", () => {
  const calls = [
    "python3",
    "python3 - <<'EOF'\nprint(1)\nEOF",
    "node -e 1",
    "uv run python -c 1",
    "bash -c make",
    "python3 /home/dev/a.py",
    "rtk git frobnicate",
    "rm a.txt",
    "git reset HEAD",
    { name: "Read", input: { file_path: "/home/dev/notes.txt" } },
    { name: "mcp__browser__evaluate", input: { code: "1" } },
  ];
  expect(allowsFrom(calls, "--policy", STRICT)).toEqual(["bash git frobnicate *"]);
});

test("a draft lifts none of the asks that its base makes by name, and lint finds nothing in it", () => {
  const base = fileWith(read(STRICT).replace('".git/hooks/*": "deny"', '"infra/**": "ask"'));
  const calls = [
    "git checkout -b a",
    "gh pr create -f",
    "mkdir a",
    { name: "Write", input: { file_path: "/home/dev/shop/a" } },
  ];
  const { stdout } = suggest(sessions(calls), "--policy", base);
  const policy = policyOf(read(base), stdout);
  expect(["git checkout -b b", "git checkout -- .", "mkdir /opt/a"].map((line) => verdictOf(policy, line))).toEqual([
    "allow",
    "ask",
    "ask",
  ]);
  expect(["src/b.ts", "infra/a.tf", "../a"].map((path) => verdictOf(policy, path, "edit"))).toEqual([
    "allow",
    "ask",
    "ask",
  ]);
  expect(stdout).toContain('"@publishes"');
  expect(cli(["policy", "lint", fileWith(stdout), "--base", base]).stdout).toBe("0 dead rules, 0 warnings\n");
});

test("a rejection is shown beside its rule, and many leave the rule out, in so many words", () => {
  const tests = Array.from({ length: 9 }, (_, index) => `go test ./${index}`);
  const { stdout } = suggest(sessions([...tests, rejected("go test ./all"), "make a", rejected("make a b")]));
  expect(stdout).toMatch(
    /1 call that a person rejected:\n.*go test .\/all.*\n.*project's own code.*\n *"go test \*": "allow"/,
  );
  expect(stdout).toContain('Left out, since people often rejected such calls: bash "make a *"');
});

test("at most 40 rules are drafted, and several sessions count for more than one", () => {
  const once = Array.from({ length: 60 }, (_, index) => [1, 2, 3].map((run) => `tool${index} -${run}`)).flat();
  const { suggestions } = suggest(sessions([...once, "make a"], ["make a"], ["make a"]), "--format", "json").json();
  expect(suggestions).toHaveLength(40);
  expect(suggestions.map(({ pattern }) => pattern)).toContain("make a *");
});

test("the newest sessions are held out, and the draft is tried on them", () => {
  const folder = sessions(
    ["make a"],
    ["make a"],
    ["make a"],
    ["make a"],
    ["make a", "make b", "make b -j", "make a -j"],
  );
  const { permission, heldOut } = suggest(folder, "--format", "json").json();
  expect([permission.bash["make a *"], permission.bash["make b *"]]).toEqual(["allow", undefined]);
  expect(heldOut).toEqual({ sessions: 1, calls: 4, prompts: 4, left: 2 });
  expect(suggest(folder).stderr).toContain("4 (100.0%) prompt without the draft, and 2 (50.0%) with it");
});

test("what a policy answered is no evidence, and what only ran gets a hint", () => {
  const { suggestions, prompts } = cli([
    "policy",
    "suggest",
    fixture("formats/session-v1.msgpack"),
    "--format",
    "json",
  ]).json();
  expect([prompts, suggestions[0].pattern]).toEqual([1, "/*"]);
  expect(cli(["policy", "suggest", sessions([{ command: "make", source: "config" }])]).stderr).toContain("Add --ran");
});

test("a replay's summary offers the same rule", () => {
  const { asks } = cli([
    "replay",
    sessions(["rtk npm run lint"]),
    "--policy",
    STRICT,
    "--summary",
    "--format",
    "json",
  ]).json();
  expect(asks).toMatchObject([{ rule: { pattern: "npm run lint *", runsProjectCode: true } }]);
});

test.each(["python3", "bash", "node -"])("lint warns that an allow of `%s` runs its input", (pattern) => {
  expect(cli(["policy", "lint", fileWith({ permission: { bash: { [pattern]: "allow" } } })]).stdout).toContain(
    "[runs-anything]",
  );
});

test("env with harmless settings costs no rule, and with any other is never drafted", () => {
  const calls = ["env GOCACHE=/tmp/go go test ./...", "env LD_PRELOAD=a.so go build"];
  expect(allowsFrom(calls)).toEqual(["bash go test *"]);
});

test("a runner is drafted only with the command that it runs", () => {
  const calls = [
    "mise exec -- go test ./...",
    "doppler run -- sh",
    "nix develop",
    "mux run job -- make",
    "mux exec ls",
  ];
  expect(allowsFrom(calls)).toEqual(["bash mise exec -- go test *"]);
});

test.each(["mise exec *", "op run *", "nix develop *", "hatch run *"])(
  "lint warns that `%s` runs anything",
  (pattern) => {
    const policy = fileWith({ permission: { bash: { [pattern]: "allow" } } });
    expect(cli(["policy", "lint", policy]).stdout).toContain("[runs-anything]");
  },
);

test("a wider rule takes the place of those that it covers", () => {
  const calls = [
    "bd show 1",
    "bd show 2",
    "bd show 3",
    "bd --json",
    "git stash push",
    "git stash pop",
    "mux --version",
  ];
  expect(allowsFrom(calls)).toEqual(["bash bd *", "bash git stash *", "bash mux --version *"]);
});

test("a folder that may be changed may be read and listed too", () => {
  const calls = [{ name: "Write", input: { file_path: "/tmp/a.txt" } }, "cat ~/.codex/skills/a/SKILL.md"];
  expect(allowsFrom(calls, "--policy", STRICT)).toEqual([
    "edit /tmp/**",
    "list /tmp/**",
    "list ~/.codex/skills/**",
    "read /tmp/**",
    "read ~/.codex/skills/**",
  ]);
});

test("scripts that only check are drafted by family, and another agent never", () => {
  const calls = ["npm run lint:js", "npm run lint:css", "npm run db:seed", "codex exec 'Review it'", "claude -p hi"];
  expect(allowsFrom(calls).sort()).toEqual(["bash npm run db:seed *", "bash npm run lint:*"]);
});

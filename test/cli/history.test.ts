import { readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLAUDE_SESSION, claudeTranscript, homeWithSamples, openCodeDatabase, sample } from "../support/history.ts";
import { capture, cli, FIX_CART, fileWith, folderWith, newFile, read, recordingOf, TEAM } from "../support/index.ts";

const asJson = (args, options) => cli([...args, "--format", "json"], options).json();
const replayed = (paths, options) => asJson(["replay", ...paths, "--policy", TEAM], options);
const subjectsIn = ({ decisions, unasked }) => [...decisions, ...unasked].map(({ subject }) => subject);
const homeWith = (files) => ({ env: { HOME: folderWith(files) } });

describe("in a fresh home that holds only the samples", () => {
  const { home, workspace, options } = homeWithSamples();

  test("replay --history sums up all five agents, and changes nothing", () => {
    const state = () =>
      readdirSync(home, { recursive: true }).map((name) => [name, statSync(join(home, name)).mtimeMs]);
    const before = state();
    const { status, stdout } = cli(["replay", "--history", "--policy", TEAM], options);
    expect(status).toBe(0);
    expect(stdout).toContain("59 calls in 7 files: 8 allow, 36 ask, 8 deny, 7 with no verdict.");
    expect(stdout).toContain("This policy would have denied 2 calls that ran.");
    expect(stdout).toMatch(/4 {2}2 +edit "\*\.env" +team\.json:14 +edit \.env\n/);
    expect(stdout).toMatch(/8 {2}touch +"bash": { "touch \*": "allow" } \(but a person rejected 1\)/);
    expect(stdout).not.toContain('"rm *"');
    expect(state()).toEqual(before);
  });

  test("the allow that would quiet a call says so if a person rejected that call", () => {
    const { stdout } = cli(["replay", "--history", "--policy", fileWith({ permission: "ask" })], options);
    expect(stdout).toMatch(/edit in the workspace .*"allow" } \(but a person rejected 2\)/);
    expect(stdout).toMatch(/git commit .*"allow" }\n/);
  });

  test("only Claude's transcript says that a person approved anything", () => {
    const approved = replayed(["--history"], options).decisions.filter(({ recorded }) => recorded === "allowed");
    expect(approved.map(({ subject, by }) => [subject, by])).toEqual([
      ["h-ask.txt", "person"],
      ["touch yes", "person"],
    ]);
  });

  test("it keeps to this repository, from any folder of it, unless told --all", () => {
    const elsewhere = { ...options, cwd: folderWith() };
    expect(subjectsIn(replayed(["--history"], { ...options, cwd: join(workspace, "src") }))).toHaveLength(59);
    expect(cli(["replay", "--history", "--policy", TEAM], elsewhere)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Add --all for the 7 transcripts of other folders"),
    });
    expect(subjectsIn(replayed(["--history", "--all"], elsewhere))).toHaveLength(59);
    expect(subjectsIn(replayed(["--history", "--agent", "gemini"], options))).toHaveLength(8);
  });

  test("list gives each session, with its cost where the agent reports one", () => {
    const { recordings } = asJson(["list", "--history"], options);
    expect(recordings.map(({ agent, requests, unasked, cost }) => [agent, requests + unasked, cost?.currency])).toEqual(
      [
        ["fx", 13, "USD"],
        ["codex", 1, undefined],
        ["codex", 16, undefined],
        ["opencode", 12, "USD"],
        ["claude", 8, undefined],
        ["claude", 1, undefined],
        ["gemini", 8, undefined],
      ],
    );
    for (const { file, requests, unasked } of [recordings[3], recordings[6]]) {
      const recording = newFile();
      cli(["import", file, "-o", recording]);
      expect(asJson(["list", recording]).recordings).toMatchObject([{ requests, unasked }]);
    }
  });

  test("diff lists the calls that ran apart from the requests", () => {
    const stricter = fileWith(read(TEAM).replace('"git push *"', '"touch *": "deny", "git push *"'));
    const { changes, unasked } = asJson(["diff", TEAM, stricter, "--history"], options);
    expect(changes.map(({ subject }) => subject).sort()).toEqual([
      "touch b",
      "touch h-deny",
      "touch h-deny",
      "touch yes",
    ]);
    expect(unasked.map(({ subject }) => subject).sort()).toEqual([
      "touch a.txt",
      "touch h-allow",
      "touch h-allow",
      "touch yes",
    ]);
    const { stdout } = cli(["diff", TEAM, stricter, "--history"], options);
    expect(stdout).toMatch(
      /`touch h-allow` \(tightened, 2 times, first in [\s\S]*would have denied 4 more calls that ran/,
    );
  });

  test("suggest goes by what people answered, and by what merely ran only if told to", () => {
    const { stdout, stderr } = cli(["policy", "suggest", "--history", "--format", "json"], options);
    expect(JSON.parse(stdout).permission).toMatchObject({
      bash: { "git push origin main": "deny" },
      read: { "**": "allow" },
    });
    expect(stderr).toContain(" calls ran with no record of who approved. Add --ran");
    expect(cli(["policy", "suggest", "--history", "--ran"], options).stdout).toMatch(
      /These ran with no record of who approved:\n.*npm run lint/,
    );
  });

  test("a session brings its subagents, and fx's folder is its session", () => {
    expect(subjectsIn(replayed([join(home, `${CLAUDE_SESSION}.jsonl`)]))).toHaveLength(9);
    expect(subjectsIn(replayed([join(home, ".fx/sessions/a")]))).toHaveLength(13);
    const { stderr } = cli(["import", join(home, `${CLAUDE_SESSION}.jsonl`), "-o", newFile()]);
    expect(stderr).toContain("9 calls from this transcript of Claude, with 1 other");
  });
});

test("Codex's and Gemini's subagents are found from their parents", () => {
  const child = read(sample("codex-0.177.3-rollout-code-mode.jsonl"));
  const parent = read(sample("codex-0.172.0-rollout.jsonl"));
  const { id } = JSON.parse(parent.split("\n")[0]).payload;
  const gemini = read(sample("gemini-0.72.0-transcript.jsonl"));
  const folder = folderWith({
    "2026/12/25/rollout-2026-12-25T23-59-00-a.jsonl": parent,
    "2026/12/26/rollout-2026-12-26T00-01-00-b.jsonl": child.replace('"cwd"', `"parent_thread_id":"${id}","cwd"`),
    "chats/session.jsonl": gemini,
    [`chats/${JSON.parse(gemini.split("\n")[0]).sessionId}/sub.jsonl`]: gemini.replaceAll('"id":"', '"id":"sub'),
  });
  expect(subjectsIn(replayed([join(folder, "2026/12/25/rollout-2026-12-25T23-59-00-a.jsonl")]))).toHaveLength(17);
  expect(subjectsIn(replayed([join(folder, "chats/session.jsonl")]))).toHaveLength(16);
});

test("OpenCode's database reads as its export does, while it is being written too", () => {
  const file = join(folderWith(), "opencode.db");
  const database = openCodeDatabase(file);
  const exported = subjectsIn(replayed([sample("opencode-1.19.5-export.json")]));
  expect(subjectsIn(replayed([file]))).toEqual(exported);
  database.exec(`pragma journal_mode = wal; update part set data = replace(data, 'touch b', 'touch c');
    update part set data = json_set(data, '$.cost', 0.25) where id = (select min(id) from part where data ->> 'type' = 'step-finish')`);
  expect(subjectsIn(replayed([file]))).toContain("touch c");
  expect(cli(["list", file]).stdout).toContain("0.25 USD");
  const [{ id }] = database.prepare("select id from session").all();
  const add = database.prepare(`insert into session (id, parent_id, project_id, slug, directory, title, version,
    time_created, time_updated) values (?, ?, '', '', '', '', '', 2e12, 2e12)`);
  add.run("ses_child", id);
  add.run("ses_stranger", null);
  const listed = asJson(["list", `${file}#${id}`]).recordings.map((listing) => listing.file);
  expect(listed).toEqual([`${file}#${id}`, `${file}#ses_child`]);
  expect(cli(["list", `${file}#ses_other`]).stderr).toContain("there is no such session");
});

test("what cannot be read is skipped and counted, and a file that is still being written is fine", () => {
  const options = homeWith({
    ".claude/projects/a/a.jsonl": `{"type":"novelty","input":{}}\n${claudeTranscript(["make a"])}not JSON\n{"parentUuid":null,"type":"assi`,
    ".claude/projects/a/b.jsonl": claudeTranscript(["make b"], { timestamp: "2026-01-03T00:00:00Z" }).split("\n")[0],
    ".claude/projects/a/empty.jsonl": "",
    ".local/share/opencode/opencode.db": "not a database, and long enough to have a header of one".repeat(9),
  });
  const { status, stderr, json } = cli(["replay", "--history", "--all", "--policy", TEAM, "--format", "json"], options);
  expect([status, subjectsIn(json())]).toEqual([0, ["make b", "make a"]]);
  expect(json().decisions).toMatchObject([{ recorded: "unanswered", by: "agent" }]);
  expect(stderr).toMatch(/warning: .*opencode\.db: cannot read[\s\S]*warning: .*a\.jsonl: skipped 2 rows/);
});

test("--since goes by each call's time, and a resumed session's copies count once", () => {
  const old = claudeTranscript(["make old"], { timestamp: "2025-01-01T00:00:00Z" });
  const options = homeWith({
    ".claude/projects/a/first.jsonl": old,
    ".claude/projects/a/resumed.jsonl": old + claudeTranscript(["make new"], { timestamp: "2025-06-01T00:00:00Z" }),
  });
  utimesSync(join(options.env.HOME, ".claude/projects/a/first.jsonl"), new Date("2025-01-01"), new Date("2025-01-01"));
  expect(subjectsIn(replayed(["--history", "--all"], options))).toEqual(["make old", "make new"]);
  expect(subjectsIn(replayed(["--history", "--all", "--since", "2025-03-01"], options))).toEqual(["make new"]);
  expect(asJson(["list", "--history", "--all", "--since", "2025-03-01"], options).recordings).toHaveLength(1);
});

test.each([
  [["replay", "--all", "--policy", TEAM], "Add --history"],
  [["replay", "--history", "--policy", TEAM], "found no transcript under"],
  [["replay", "--history", "--since", "soon", "--policy", TEAM], "is not a time"],
  [["diff", TEAM, TEAM, "--history", "--agent", "clod"], "not a known agent"],
])("%j is refused", (args, message) => {
  expect(cli(args, homeWith({}))).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

describe("secrets", () => {
  const [seen, named] = ["q7Lm2Xv9Rt4Kp8Zw3Nb6", "Hx4Vb8Nq2Ls7Wd5Ty9Gc"];
  const transcript = fileWith(
    claudeTranscript([
      { command: "cat .env", output: `PAYMENTS_TOKEN=${seen}\n`, source: "user_temporary" },
      { command: `./pay ${seen}`, source: "user_temporary" },
      { name: "mcp__db__login", input: { user: "ann", password: named }, source: "user_temporary" },
    ]),
  );
  const leaks = (text) => [seen, named].filter((secret) => text.includes(secret));
  const open = fileWith({ permission: "allow" });

  test("are in no report, unless told --no-mask", () => {
    const plain = newFile();
    cli(["import", transcript, "-o", plain, "--no-mask"]);
    for (const file of [transcript, plain])
      for (const args of [
        ["replay", file, "--policy", TEAM],
        ["replay", file, "--policy", TEAM, "--summary"],
        ["diff", TEAM, open, file],
        ["policy", "suggest", file],
      ]) {
        const { status, stdout } = cli([...args, "--format", "json"]);
        expect([args, status, leaks(stdout)]).toEqual([args, 0, []]);
      }
    expect(leaks(cli(["replay", transcript, "--policy", TEAM, "--no-mask"]).stdout)).toEqual([seen, named]);
  });

  test("are masked by import, and by mask", () => {
    const [imported, plain, masked] = [newFile(), newFile(), newFile()];
    cli(["import", transcript, "-o", imported]);
    cli(["import", transcript, "-o", plain, "--no-mask"]);
    cli(["mask", plain, "-o", masked]);
    expect([imported, plain, masked].map((file) => leaks(read(file)))).toEqual([[], [seen, named], []]);
  });
});

test("an exact rule sees a transcript's arguments, imported or not", () => {
  const policy = fileWith({ permission: "ask" });
  const write = (content) => ({ name: "Write", input: { file_path: "a.txt", content } });
  cli(["policy", "remember", "deny", "write_file", '{"path": "a.txt", "content": "x"}', "--policy", policy]);
  const [transcript, recording] = [fileWith(claudeTranscript([write("x"), write("y")])), newFile()];
  cli(["import", transcript, "-o", recording]);
  for (const file of [transcript, recording])
    expect(asJson(["replay", file, "--policy", policy]).unasked.map(({ verdict }) => verdict)).toEqual(["deny", "ask"]);
});

test("a long result's second copy is passed over, and what follows it is not", () => {
  const rest = { toolUseResult: { stdout: "x".repeat(9000) }, sourceToolAssistantUUID: "u" };
  const file = fileWith(claudeTranscript([{ command: "make", source: "user_temporary", rest }]));
  expect(replayed([file])).toMatchObject({ decisions: [{ recorded: "allowed", by: "person" }], problems: [] });
  writeFileSync(file, claudeTranscript([{ name: "mcp__a__b", input: { type: "user", message: "", ...rest } }]));
  expect(replayed([file]).unasked[0].subject).toContain("xxx");
});

test("suggest drafts no deny of a call that also ran", () => {
  const rejected = { command: "make deploy", source: "user_reject" };
  const drafted = (calls) => asJson(["policy", "suggest", fileWith(claudeTranscript(calls))]).permission;
  expect(drafted([rejected, rejected])).toEqual({ bash: { "make deploy": "deny" } });
  expect(drafted([rejected, rejected, "make deploy"])).toEqual({});
});

test("list gives a recording's latest cost, and has no such column where no agent reports one", () => {
  const recording = recordingOf(capture("claude-agent-acp-0.101.0"));
  expect(cli(["list", recording]).stdout).toMatch(/ cost [\s\S]* 0\.03 USD /);
  expect(asJson(["list", recording]).recordings[0].cost).toEqual({
    amount: expect.closeTo(0.0282, 6),
    currency: "USD",
  });
  expect(cli(["list", FIX_CART])).toMatchObject({ status: 0, stdout: expect.not.stringContaining("cost") });
});

test("in a history from another machine, ~ is that machine's home", () => {
  const transcript = claudeTranscript(["cat ~/notes.txt"], { cwd: "/Users/nobody-here/shop" });
  const policy = fileWith({ permission: { "*": "allow", read: { "/Users/nobody-here/notes.txt": "deny" } } });
  const options = homeWith({ ".claude/projects/-Users-nobody-here-shop/s.jsonl": transcript });
  const { decisions, unasked } = asJson(["replay", "--history", "--all", "--policy", policy], options);
  expect([...decisions, ...unasked].map(({ verdict }) => verdict)).toEqual(["deny"]);
});

// Each call in a transcript or a log is counted once, or the user is told why not.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { claudeTranscript, sample } from "../support/history.ts";
import { CLI, cli, FIX_CART, fileWith, folderWith, newFile, read, TEAM } from "../support/index.ts";
import { needs } from "../support/tools.ts";

const linesOf = (...rows) => rows.map((row) => `${typeof row === "string" ? row : JSON.stringify(row)}\n`).join("");
const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
const session = (command, second) => claudeTranscript([command], { timestamp: at(second) });

/** Each call as `ran`, or as the answer that it got. */
function replayed(args, options?) {
  const { status, stderr, json } = cli(["replay", ...args, "--policy", TEAM, "--format", "json"], options);
  const { decisions, unasked, problems } = json();
  const calls = [...decisions, ...unasked].map(({ subject, recorded = "ran" }) => `${recorded}: ${subject}`).sort();
  return { status, stderr, calls, problems: problems.map(({ message }) => message) };
}
const history = (home, ...args) => replayed(["--history", "--all", ...args], { env: { HOME: home } });
const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

function imported(file) {
  const recording = newFile();
  const { status, stderr } = cli(["import", file, "-o", recording]);
  return { status, stderr, calls: replayed([recording]).calls };
}

const claudeRow = (type, block, second = 0) => ({
  parentUuid: null,
  type,
  message: { content: [block] },
  timestamp: at(second),
  cwd: "/home/dev/shop",
  sessionId: "s",
});
const codexRow = (type, payload, second = 0) => ({ timestamp: at(second), type, payload });
const AGENTS = {
  claude: {
    head: claudeRow("user", { type: "text", text: "Go." }),
    idle: { type: "last-prompt", lastPrompt: "Go.", sessionId: "s" },
    call: (id, command, second?) =>
      claudeRow("assistant", { type: "tool_use", id, name: "Bash", input: { command } }, second),
    result: (id) => claudeRow("user", { type: "tool_result", tool_use_id: id, content: "" }),
  },
  codex: {
    head: codexRow("session_meta", { id: "s", cwd: "/home/dev/shop" }),
    idle: codexRow("event_msg", { type: "token_count", info: null }),
    call: (call_id, cmd, second?) =>
      codexRow(
        "response_item",
        { type: "function_call", name: "exec_command", call_id, arguments: JSON.stringify({ cmd }) },
        second,
      ),
    result: (call_id) => codexRow("response_item", { type: "function_call_output", call_id, output: "" }),
  },
  gemini: {
    head: { sessionId: "s", projectHash: "h" },
    idle: { $patch: { updates: [] } },
    call: (id, command, second = 0) => ({
      id: `m${id}${second}`,
      type: "gemini",
      toolCalls: [{ id, name: "run_shell_command", args: { command }, status: "scheduled" }],
    }),
    result: (id) => ({ id: `r${id}`, type: "user", content: [{ functionResponse: { id, response: { output: "" } } }] }),
  },
};

describe.each(Object.entries(AGENTS))("a transcript of %s", (_name, { head, idle, call, result }) => {
  test("joins a result to its call in either order, and tells apart calls that share an id", () => {
    const [early, twice] = [
      [result("a"), call("a", "make a")],
      [call("b", "make b", 1), result("b")],
    ];
    const file = fileWith(
      linesOf(head, ...early, ...twice, ...twice, call("b", "make b", 2), result("b"), call("c", "make c")),
    );
    const calls = ["ran: make a", "ran: make b", "ran: make b", "unanswered: make c"];
    expect(replayed([file])).toMatchObject({ calls, problems: [] });
  });

  test("is known after a long first row of a new kind, and warns of no row that holds no call", () => {
    const novelty = { type: "novelty", text: `"input": ${"x".repeat(100_000)}` };
    const file = fileWith(linesOf(novelty, head, novelty, call("a", "make a"), result("a")));
    expect(imported(file)).toMatchObject({ calls: ["ran: make a"], stderr: expect.not.stringContaining("warning") });
  });

  test("gives the calls after a lost first row and on a torn line, and reports what it could not read", () => {
    const torn = JSON.stringify(idle).slice(0, -3) + JSON.stringify(call("b", 'echo "}\\\\"'));
    const novelty = { type: "novelty", payload: { name: "shell", arguments: {} } };
    const rows = linesOf('{"ses', call("a", "make a"), result("a"), torn, result("b"), novelty, result("gone"));
    expect(replayed([fileWith(rows + JSON.stringify(call("c", "make c")).slice(0, -3))])).toMatchObject({
      status: 0,
      calls: ['ran: echo "}\\\\"', "ran: make a"],
      problems: saying(/skipped 4 rows/, /skipped 1 result whose call/),
    });
  });
});

describe("a subagent's calls in Claude's progress rows", () => {
  const { call, result } = AGENTS.claude;
  const progress = (data) => ({
    parentUuid: null,
    cwd: "/home/dev/shop",
    sessionId: "s",
    type: "progress",
    data,
    timestamp: at(9),
  });
  const own = [call("b", "git push", 1), result("b")];
  const copies = own.map(({ type, message, timestamp }) =>
    progress({ message: { type, message, timestamp }, type: "agent_progress", agentId: "a1" }),
  );
  const parent = linesOf(
    call("a", "make a"),
    progress({ type: "hook_progress", command: "lint" }),
    ...copies,
    result("a"),
  );
  const calls = ["ran: git push", "ran: make a"];

  test("are read", () => {
    expect(replayed([fileWith(parent)])).toMatchObject({ calls, problems: [] });
    expect(imported(fileWith(parent)).calls).toEqual(calls);
  });

  test.each(["s/subagents/agent-a1.jsonl", "agent-a1.jsonl"])("count once beside %s", (name) => {
    const home = folderWith({ ".claude/projects/p/s.jsonl": parent, [`.claude/projects/p/${name}`]: linesOf(...own) });
    expect(history(home).calls).toEqual(calls);
    expect(imported(join(home, ".claude/projects/p/s.jsonl")).calls).toEqual(calls);
  });

  test("give way to its own file, which says who approved", () => {
    const approved = { ...own[1], permissionDecision: { decision: "accept", source: "user_temporary" } };
    const folder = folderWith({ "s.jsonl": parent, "s/subagents/agent-a1.jsonl": linesOf(own[0], approved) });
    expect(replayed([join(folder, "s.jsonl")])).toMatchObject({
      calls: ["allowed: git push", "ran: make a"],
      problems: [],
    });
  });
});

test("calls that the provider ran are counted, and scripts and copies are noted with no warning", () => {
  const { head, call, result } = AGENTS.codex;
  const item = (payload) => codexRow("response_item", payload);
  const home = folderWith({
    ".claude/projects/p/s.jsonl": linesOf(
      claudeRow("assistant", {
        type: "server_tool_use",
        id: "w",
        name: "web_fetch",
        input: { url: "https://example.com/" },
      }),
      claudeRow("assistant", { type: "web_fetch_tool_result", tool_use_id: "w", content: {} }),
    ),
    ".codex/sessions/a.jsonl": linesOf(
      head,
      call("a", "make a"),
      result("a"),
      item({ type: "local_shell_call", call_id: "l", action: { type: "exec", command: ["bash", "-lc", "make l"] } }),
      result("l"),
      item({ type: "tool_search_call", call_id: "t", arguments: { query: "db" } }),
      item({ type: "custom_tool_call", name: "exec", call_id: "x", input: "1" }),
      codexRow("event_msg", { type: "item_completed", item: { type: "CollabAgentToolCall", id: "x1", tool: "wait" } }),
      item({ type: "custom_tool_call_output", call_id: "x", output: "" }),
    ),
    ".codex/sessions/fork.jsonl": linesOf(head, call("a", "make a", 5), result("a")),
    ".codex/sessions/first-version.jsonl": linesOf({ id: "s" }, call("o", "make o").payload, result("o").payload),
  });
  const { calls, problems, stderr } = history(home);
  expect(calls).toEqual(saying(/ran: .*example\.com/, /ran: make a/, /ran: make l/, /ran: make o/, /^ran: /, /^ran: /));
  expect(problems.sort()).toEqual(expect.arrayContaining(saying(/for 1 code-mode script/, /left out 1 copy/)));
  expect(stderr).not.toContain("warning");
});

/** A zstd frame of blocks that are stored as they are, or that repeat one byte. */
function zstdFrame(blocks, windowByte = 0x58) {
  const bodies = blocks.flatMap(({ bytes, size = bytes.length }, index) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE((size << 3) | (size === bytes.length ? 0 : 2) | Number(index === blocks.length - 1), 0, 3);
    return [header, Buffer.from(bytes)];
  });
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, windowByte]), ...bodies]);
}

const logOf = (subject) =>
  linesOf({
    v: 1,
    at: at(0),
    event: "decision",
    sessionId: "s",
    category: "bash",
    subject,
    verdict: "ask",
    answer: "allow_once",
    by: "person",
  });
const audited = (folder) => {
  const { status, stderr, json } = cli(["audit", folder, "--format", "json"]);
  return {
    status,
    stderr,
    subjects: json()
      .entries.map(({ subject }) => subject)
      .sort(),
  };
};

describe("compressed files", () => {
  const noise = Array.from({ length: 60_000 }, (_, index) => ((index * 2654435761) % 2 ** 32).toString(36)).join("");
  const long = claudeTranscript([{ command: "make a", output: noise }, "make é"]);

  test.for(["gzip", "zstd"])("are read as %s writes them, by every command", (program, { skip }) => {
    const packed = (text) => execFileSync(needs(program, skip), ["-c"], { input: text });
    const ending = program === "gzip" ? "gz" : "zst";
    const home = folderWith({
      [`.claude/projects/p/s.jsonl.${ending}`]: Buffer.concat([packed(long), packed(session("make b", 1))]),
      [`.claude/projects/p/s/subagents/agent-a.jsonl.${ending}`]: packed(session("make c", 2)),
      [`logs/audit.jsonl.2.${ending}`]: packed(logOf("make d")),
      capture: packed(linesOf({ t: 0, from: "client", line: "{}" })),
    });
    const calls = ["ran: make a", "ran: make b", "ran: make c", "ran: make é"];
    expect(history(home)).toMatchObject({ calls, problems: [] });
    expect(imported(join(home, `.claude/projects/p/s.jsonl.${ending}`)).calls).toEqual(calls);
    expect(audited(join(home, "logs")).subjects).toEqual(["make d"]);
    expect(cli(["import", join(home, "capture"), "-o", newFile()]).stderr).toContain("from this wire capture");
  });

  test("that are cut short, too large or of another kind are reported, and the rest is read", () => {
    const cut = gzipSync(session("make a", 1) + long).subarray(0, -5000);
    const home = folderWith({
      ".claude/projects/p/1.jsonl.gz": cut,
      ".claude/projects/p/2.jsonl.zst": zstdFrame(Array(2049).fill({ bytes: "x", size: 2 ** 17 }), 0x38),
      ".claude/projects/p/3.jsonl.gz": Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(2 ** 20)))),
      ".claude/projects/p/4.jsonl.zst": zstdFrame([{ bytes: session("make x", 3) }], 0x88),
      ".claude/projects/p/5.jsonl.xz": Buffer.from("fd377a585a00", "hex"),
      ".claude/projects/p/6.jsonl.zst": zstdFrame([{ bytes: session("make b", 2) }]),
    });
    const { status, calls, problems } = history(home);
    expect([status, calls]).toEqual([0, ["ran: make a", "ran: make b"]]);
    expect(problems.sort()).toEqual(
      saying(
        /1\.jsonl\.gz: .*end of file/,
        /2\.jsonl.*256 MiB/,
        /3\.jsonl.*256 MiB/,
        /4\.jsonl.*window/,
        /5\.jsonl.*only gzip/,
      ),
    );
    expect(replayed([fileWith(cut)])).toMatchObject({ status: 2, calls: ["ran: make a"] });
  });
});

describe("folders", () => {
  test("that are links are followed without looping, and a broken link or a pipe is reported", ({ skip }) => {
    const elsewhere = folderWith({ "s.jsonl": session("make b", 2) });
    const home = folderWith({
      ".claude/projects/p/s.jsonl": session("make a", 1),
      ".claude/stray.jsonl": session("make x", 3),
      ".gemini/tmp/p/chats/s.jsonl": linesOf(AGENTS.gemini.head),
      ".local/share/opencode/log": "",
    });
    const projects = join(home, ".claude/projects");
    const links = { a: "p", linked: elsewhere, "linked/back": projects, up: "..", broken: "gone", circle: "circle" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(projects, name));
    symlinkSync("unmounted", join(home, ".codex"));
    const pipes = [".claude/projects/p/pipe.jsonl", ".gemini/tmp/p/.project_root", ".local/share/opencode/opencode.db"];
    execFileSync(needs("mkfifo", skip), pipes, { cwd: home });
    const { status, calls, problems } = history(home);
    expect([status, calls]).toEqual([0, ["ran: make a", "ran: make b"]]);
    expect(problems.sort()).toEqual(
      saying(
        /broken: .*no such/,
        /circle: .*circle/,
        /pipe\.jsonl: .*not a regular/,
        /archived_sessions/,
        /sessions/,
        /opencode\.db: .*not a regular/,
      ),
    );
    expect(replayed([projects])).toMatchObject({ status: 2, calls, problems: saying(/pipe/, /broken/, /circle/) });
  });

  test("that are closed are reported, and hide no other", ({ skip }) => {
    const home = folderWith({
      ".claude/projects/closed/s.jsonl": "",
      ".claude/projects/p/closed.jsonl": session("make x", 2),
      ".claude/projects/p/s.jsonl": session("make a", 1),
    });
    const closed = ["closed", "p/closed.jsonl"].map((name) => join(home, ".claude/projects", name));
    // Root reads everything, unless it gives up that right.
    const asUser =
      process.getuid() === 0 ? [needs("setpriv", skip), "--bounding-set=-dac_override,-dac_read_search"] : [];
    const [program, ...start] = [...asUser, process.execPath, CLI, "replay", "--summary", "--policy", TEAM];
    const run = (...args) =>
      spawnSync(program, [...start, ...args], { env: { ...process.env, HOME: home }, encoding: "utf8" });
    for (const path of closed) chmodSync(path, 0);
    const results = [run("--history", "--all"), run(join(home, ".claude/projects"))];
    for (const path of closed) chmodSync(path, 0o700);
    expect(results.map(({ status }) => status)).toEqual([0, 2]);
    for (const { stdout, stderr } of results) {
      expect(stdout).toContain("1 call in 1 file");
      for (const path of closed) expect(stderr).toContain(`${path}: cannot read: permission denied`);
    }
  });

  test("give audit and replay the same logs, by content, and each once", () => {
    const folder = folderWith({
      "ann.txt": logOf("make a"),
      "audit.jsonl": logOf("make b"),
      "other.jsonl": "{}\n",
      "empty.jsonl": "",
    });
    symlinkSync("audit.jsonl", join(folder, "current"));
    const stderr = expect.stringMatching(/warning: \S*other\.jsonl: passed over/);
    expect(audited(folder)).toEqual({ status: 0, subjects: ["make a", "make b"], stderr });
    expect(replayed([folder])).toMatchObject({ status: 0, calls: ["allowed: make a", "allowed: make b"], stderr });
  });

  test("say that their recordings stand for the rest, and prune does not follow their links", () => {
    const elsewhere = folderWith();
    const recording = join(elsewhere, "a.msgpack");
    cli(["mask", FIX_CART, "-o", recording]);
    utimesSync(recording, 0, 0);
    const folder = folderWith({ "audit.jsonl": logOf("make a") });
    symlinkSync(elsewhere, join(folder, "linked"));
    expect(replayed([folder]).problems).toEqual(saying(/recordings were read in place of its 1 log/));
    expect(cli(["prune", folder, "--older-than", "1d"]).stdout).toContain("Removed 0");
    expect(existsSync(recording)).toBe(true);
  });
});

test("OpenCode's parts of a new kind are reported only if they may hold a call", () => {
  const exported = JSON.parse(read(sample("opencode-1.19.5-export.json")));
  exported.messages[0].parts.push({ type: "novelty" }, { type: "novelty", state: { input: {} } });
  expect(replayed([fileWith(exported)]).problems).toEqual(saying(/skipped 1 row/));
});

test("the rows that Claude Code writes about each request raise no warning", () => {
  const tools = [{ name: "Bash", input_schema: { properties: { command: { type: "string" } } } }];
  const rows = [
    { type: "api-request-route", provider: "customEndpoint", sessionId: "s" },
    { type: "api-request-shape", sessionId: "s", tools },
    { type: "atis-latch", atis: "", sessionId: "s" },
  ];
  expect(replayed([fileWith(linesOf(...rows) + session("make a", 1))])).toMatchObject({
    calls: ["ran: make a"],
    problems: [],
  });
});

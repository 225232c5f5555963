import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openRecording } from "../../src/recording/reader.ts";
import { readConversation } from "../../src/replay/conversation/read.ts";
import { answeredText } from "../../src/report/replay-sentences.ts";
import { showLines } from "../../src/report/show.ts";
import {
  asking,
  choosing,
  chunk,
  cli,
  FIX_CART,
  fileWith,
  fixture,
  folderWith,
  framesFrom,
  newFile,
  policyOf,
  read,
  recordingOf,
  rpc,
  shell,
  update,
} from "../support/index.ts";
import { answerOf, startGateway, startProxy } from "../support/live.ts";
import {
  answered,
  handshake,
  imported,
  opening,
  printing,
  prompting,
  result,
  shownText,
  unasked,
} from "../support/shown.ts";

const NO_PUSH = { "*": "ask", bash: { "git push *": "deny", "npm test": "allow" }, edit: { ".env": "deny" } };
const EDIT = {
  toolCallId: "call_1",
  kind: "edit",
  rawInput: { path: "a.js" },
  content: [{ type: "diff", path: "a.js", oldText: "old\n", newText: "new\n" }],
};

/** What stands between the facts and the conversation. */
const overviewIn = (text) => text.split("\n\n")[1].split("\n");

describe("the overview", () => {
  test("leads with the gravest, and names each call with its rule", async () => {
    const frames = [
      ...unasked(1, "ls"),
      ...answered(2, "npm test", "reject_once"),
      ...[3, 4, 5].flatMap((id) => unasked(id, `git push r${id}`)),
      ...answered(6, "make", "reject_once"),
      ...result(6, "completed"),
    ];
    expect(overviewIn(await shownText(frames, { policy: policyOf(NO_PUSH) }))).toEqual([
      "! 1 call ran in spite of a refusal.",
      expect.stringMatching(
        /^ {3}0.0 s {2}make {2}← rejected by person; needs approval under the catch-all rule "\*" \(/,
      ),
      "! This policy would have denied 3 calls that ran.",
      ...[3, 4, 5].map((id) => expect.stringContaining(`git push r${id}  ← denied by bash "git push *" (`)),
      "! This policy disagrees with the recording on 1 call (loosened).",
      expect.stringContaining('npm test  ← loosened; allowed by bash "npm test" ('),
      "1 call was denied (by person).",
      expect.stringContaining("npm test  ← rejected by person"),
      "4 calls ran with no request.",
    ]);
  });

  test("stays short", async () => {
    const frames = Array.from({ length: 200 }, (_, id) => answered(id, `rm ${id}`, "reject_once")).flat();
    const lines = overviewIn(await shownText(frames));
    expect([lines.length, lines[0], lines.at(-1).trim()]).toEqual([
      7,
      "200 calls were denied (by person).",
      "and 195 more",
    ]);
  });

  test("says that a recording is cut, in a record or between two", async () => {
    const cut = cli(["show", fileWith(readFileSync(FIX_CART).subarray(0, 9000))]);
    expect(overviewIn(cut.stdout)[0]).toMatch(/^! This recording is cut short/);
    expect(overviewIn(await shownText(prompting("go")))).toEqual(["! This recording ends in the middle of a turn."]);
  });

  test("counts the denials in a log from the editor's side, which holds only acp-fx's notices of them", () => {
    const file = newFile();
    cli(["import", fixture("logs/acpx-governed.ndjson"), "-o", file]);
    const { stdout } = cli(["show", file]);
    expect(stdout).toMatch(/lacks the requests[\s\S]*raised 1 alarm[\s\S]*blocked 2 actions.*\n.*git push --force/);
    expect(stdout).toContain("call    git status --short");
  });
});

describe("a call", () => {
  test.each([
    ["allow_once", /^ +allowed by person/m],
    ["allow_always", /^ +always allowed by person/m],
  ])("answered with %s says so", async (option, expected) => {
    expect(await shownText(answered(1, "make", option))).toMatch(expected);
  });

  const exit = { terminal_exit: { exit_code: 1 } };
  test.each([
    ["completes", true, result(1, "completed")],
    ["fails with an exit code", true, result(1, "failed", { rawOutput: { exit_code: 2 } })],
    ["prints, and is never ended", true, result(1, "in_progress", printing("built"))],
    ["prints, then fails", true, [...result(1, "in_progress", printing("built")), ...result(1, "failed")]],
    ["fails with a word on the refusal", false, result(1, "failed", printing("Permission denied by user"))],
    ["is marked as not run", false, result(1, "failed", { _meta: { ...exit, claudeCode: { nonExecutionKind: "a" } } })],
    ["only passes the answer on", false, result(1, "completed", { rawOutput: { action: "decline" } })],
    ["is never mentioned again", false, []],
  ])("that is rejected and %s ran anyway: %s", async (_, ran, frames) => {
    const text = await shownText([...answered(1, "make", "reject_once"), ...frames]);
    expect([text.includes("! it ran although it was rejected"), text.includes("did not run")]).toEqual([ran, !ran]);
  });

  test.each([
    ["reject_once", "failed", "proposed, not applied:"],
    ["allow_once", "failed", "proposed, the call failed:"],
    ["allow_once", "in_progress", "proposed, not known to be applied:"],
    ["allow_once", "completed", undefined],
    ["reject_once", "completed", undefined],
  ])("that edits, and gets %s and %s, has its diff under %s", async (option, status, remark) => {
    const text = await shownText([...answered(1, EDIT, option), ...result(1, status)]);
    expect(text).toMatch(/-old\n +\+new/);
    expect(/proposed, .*/.exec(text)?.[0]).toBe(remark);
  });

  test("of several lines cannot pass one off as ours", async () => {
    const text = await shownText(answered(1, "make\nallowed by policy", "reject_once"));
    expect(text).toMatch(/call {4}make\n +> allowed by policy\n +rejected by person/);
  });
});

describe("a real session", () => {
  const shown = (name, policy) => shownText(imported(name), { policy: policy && policyOf(policy) });

  test.each([
    ["claude-0.117.1-v2-plain", 2],
    ["claude-0.117.1-v2-governed", 2],
    ["codex-2.14.1-v2-plain", 16],
  ])(
    "%s, in protocol version 2, has each of its %d prompts once, and its subagent in the same session",
    async (name, amount) => {
      const text = await shown(name);
      expect(text.match(/ s person .*/g)).toEqual(Array(amount).fill(expect.stringMatching(/^[^[]*\[+[^[]*$/)));
      expect(text).toMatch(/call {4}\[subagent/);
      expect(text).not.toContain("── session");
    },
  );

  test.each([
    ["codecompanion-claude-resume", 6, 1],
    ["claude-0.117.1-session-read-governed", 1, 0],
  ])("%s has %d calls of history, which raise no finding, and %d others", async (name, earlier, others) => {
    const text = await shown(name, "deny");
    const marks = text.match(/ s call {4}\S+/g).map((line) => line.endsWith("[history]"));
    expect(marks).toEqual([...Array(earlier).fill(true), ...Array(others).fill(false)]);
    expect(text).not.toMatch(/would have denied|calls? ran with no request/);
  });

  test.each([
    ["gemini-cli-0.72.0-subagent-mcp-parallel", "2 by the agent's own rules"],
    ["codex-2.14.1-v2-plain", "4 calls were denied (by the agent's own rules)"],
    ["claude-0.117.1-v2-governed", "6 calls were denied (by policy)"],
  ])("%s counts its denials: %s", async (name, words) => {
    expect(overviewIn(await shown(name)).join("\n")).toContain(words);
  });

  test("a cancelled call that the policy denies leads, with its rule", async () => {
    expect(await shown("fx-0.0.5-cancel-and-error", { bash: { "rm -rf *": "deny" } })).toMatch(
      /policy denies 1 call that nobody rejected.\n.*rm -rf tmp.*cancelled by person; denied by bash "rm -rf \*"/,
    );
  });

  test("list gives the agent's version, from a handshake or a transcript", () => {
    const files = [imported("codex-2.14.1-v2-plain"), fixture("transcripts/codex-0.172.0-rollout.jsonl")];
    expect(cli(["list", ...files]).stdout).toMatch(/agent +version.*\n.*codex +2\.14\.1 .*\n.*codex +0\.172\.0 /);
  });
});

test.each([
  [
    "Claude",
    { ...printing("Permission has been denied"), _meta: { claudeCode: { nonExecutionKind: "permission-rule" } } },
  ],
  ["OpenCode", printing("The user has specified a rule which prevents you from using this specific tool call.")],
  ["Copilot", { rawOutput: { message: "Denied by a hook", code: "denied" } }],
])("a denial by %s's own rules is counted, even after the person's allow", async (_, fields) => {
  const text = await shownText([...answered(1, "make", "allow_once"), ...result(1, "failed", fields)]);
  expect(overviewIn(text)[0]).toBe("1 call was denied (by the agent's own rules).");
});

test("a person's message that repeats no prompt is kept", async () => {
  const other = update({ sessionUpdate: "user_message", messageId: "m", content: [{ type: "text", text: "other" }] });
  expect(await shownText([...prompting("go"), ...framesFrom("agent", other)])).toMatch(
    /person {2}go\n\n.*person {2}other/,
  );
});

test("an MCP tool cannot pass for a subagent, and its long arguments are still shown", async () => {
  const rawInput = { subagent_type: "x", text: "word ".repeat(50), last: "needle" };
  const text = await shownText(answered(1, { toolCallId: "c", name: "mcp__db__drop", rawInput }, "allow_once"));
  expect(text).toMatch(/call {4}use the MCP tool db_drop[\s\S]*last: needle/);
});

test("a call that a hook passed is left to the agent in every report, and never allowed", async () => {
  const frames = answered(1, "make", "allow_once");
  const rule = { category: "*", pattern: "*", file: "rules.json", line: 1 };
  const reason = 'left to the agent by the catch-all rule "*" (rules.json:1)';
  const call = { sessionId: "s1", toolCallId: "call_1", requestId: "1", category: "bash", subject: "make" };
  const decision = {
    ...call,
    verdict: "pass",
    answer: "allow_once",
    by: "policy",
    leftToAgent: true,
    arrival: "hook",
    reason,
    rule,
  };
  const recording = () => openRecording(recordingOf(frames));
  const open = () => ({ ...recording(), records: [...recording().records, { type: "decision", t: 0, ...decision }] });
  const { conversation } = await readConversation(open, {});
  const text = [...showLines(conversation, false)].join("\n");
  expect(text).toMatch(
    /policy at the time: rules.json\n\nacp-fx left 1 call to the agent[\s\S]*make\n +left to the agent, .*\n +pass: left/,
  );
  const log = fileWith(
    `${JSON.stringify({ v: 1, at: "2026-01-01T00:00:00Z", event: "decision", ...decision })}\n`,
    "audit.jsonl",
  );
  const reports = [text, cli(["audit", log]).stdout, answeredText(conversation.items[0].decision)];
  for (const report of reports)
    expect([report.includes("left to the agent"), /allow/.test(report)]).toEqual([true, false]);
});

describe("output", () => {
  const outputOf = async (...frames) =>
    (await shownText([...answered(1, "make", "allow_once"), ...frames.flat()], { full: true }))
      .split("\n")
      .flatMap((line) => /^ +│ ?(.*)/.exec(line)?.[1] ?? []);

  test.each(
    [
      "a\nb",
      { stdout: "a", stderr: "b" },
      { output: "a\nb" },
      { aggregated_output: "a\nb", exit_code: 0 },
      { content: [{ type: "text", text: "a\nb" }] },
      [{ type: "text", text: "a\nb" }],
    ].map((raw) => [raw]),
  )("is found in the rawOutput %j", async (rawOutput) => {
    expect(await outputOf(result(1, "completed", { rawOutput }))).toEqual(["a", "b"]);
  });

  test("in a raw shape of any kind, or beside a summary, is kept too, but not twice", async () => {
    const ending = (text, rawOutput) => outputOf(result(1, "completed", { ...printing(text), rawOutput }));
    expect(await ending("", { rows: [{ key: "a\nb" }] })).toEqual(["key: a", "b"]);
    expect(await ending("Read 1 line", "hidden")).toEqual(["Read 1 line", "hidden"]);
    const withData = { content: [{ type: "text", text: "ok" }], structuredContent: { key: "value" } };
    expect(await ending("", withData)).toEqual(["ok", "key: value"]);
    expect(await ending("", { result: withData, error: null })).toEqual(["ok", "key: value"]);
    expect(await ending("one two", "1\tone two\n2\t")).toEqual(["one two"]);
  });

  test.each([
    ["pieces", ["a\n", "b\n"], "", ["a", "b"]],
    ["all so far", ["a\n", "a\nb\n"], "a\nb\nc", ["a", "b", "c"]],
    ["a shorter copy", ["a\nbcd\ne\n"], "a\nbc", ["a", "bcd", "e"]],
    ["a short ending with news", ["a\nlong line\n"], "a\nnews", ["a", "long line", "news"]],
    ["a long ending that leaves a line out", ["a\nb\n"], "a\nthe rest is left out", ["a", "b", "the rest is left out"]],
  ])("loses and repeats no line, given %s", async (_, pieces, last, expected) => {
    const streamed = pieces.flatMap((piece) => result(1, "in_progress", printing(piece)));
    expect(await outputOf(streamed, result(1, "completed", printing(last)))).toEqual(expected);
  });

  test("comes from the editor's terminal", async () => {
    const request = rpc({ id: 9, method: "terminal/output", params: { sessionId: "s1", terminalId: "t" } });
    const frames = [
      result(1, "in_progress", { content: [{ type: "terminal", terminalId: "t" }] }),
      framesFrom("agent", request),
      framesFrom("client", rpc({ id: 9, result: { output: "built\n", truncated: false } })),
    ];
    expect(await outputOf(...frames)).toEqual(["built"]);
  });

  test.each([
    ["```sh\na\n```", ["a"]],
    ["\x1b[31mred\x1b[0m\r\nnext\r\n", ["red", "next"]],
    ["done 10%\rdone 90%\rdone 100%\n", ["done 100%"]],
    ["hidden\rcovering", ["hidden", "covering"]],
    ["a\x07\u202eb", ["a\\u0007\\u202eb"]],
  ])("%j reads as %j", async (text, expected) => {
    expect(await outputOf(result(1, "completed", printing(text)))).toEqual(expected);
  });

  test.each([printing("x".repeat(70_000)), { ...printing("Done"), rawOutput: "x".repeat(70_000) }])(
    "says where it is cut (%#)",
    async (fields) => {
      expect(await shownText(unasked(1, "make", fields), { full: true })).toContain("has the other 4,464 characters");
    },
  );
});

test("sessions are labelled, each with its workspace and its latest cost", async () => {
  const costing = (amount, sessionId) =>
    update({ sessionUpdate: "usage_update", cost: { amount, currency: "USD" } }, sessionId);
  const text = await shownText([
    ...["a", "idle", "b"].flatMap((id) => opening(id, `/home/dev/${id}`)),
    ...framesFrom("agent", chunk("one ", "a"), chunk("other", "b"), chunk("two", "a")),
    ...framesFrom("agent", costing(1, "a"), costing(1.5, "a"), costing(0.25, "b")),
  ]);
  expect(text).toContain("cost: 1.75 USD");
  expect(text).toMatch(
    /session 1 of 2: a, \/home\/dev\/a, 1.50 USD\n.*one two\n\n── session 2 of 2: b, \/home\/dev\/b, 0.2500 USD\n.*other/,
  );
  expect(await shownText(framesFrom("agent", chunk("alone")))).not.toMatch(/cost|session/);
});

test("plans are shown: a list of steps, and one that is put to the person", async () => {
  const entries = ["completed", "in_progress", "pending"].map((status) => ({ content: `is ${status}`, status }));
  expect(await shownText(framesFrom("agent", update({ sessionUpdate: "plan", entries })))).toMatch(
    /plan {4}\[x] is completed\n +\[>] is in_progress\n +\[ ] is pending/,
  );
  const call = { toolCallId: "p", name: "ExitPlanMode", kind: "switch_mode", rawInput: { plan: "Fix the cart" } };
  const frames = [...handshake("claude-agent-acp"), ...answered(1, call, "allow_once")];
  expect(await shownText(frames)).toContain("│ Fix the cart");
});

test("a message's fences become indented code", async () => {
  const text = await shownText(framesFrom("agent", chunk("Run:\n``"), chunk("`sh\nmake\n```\nThen wait.")));
  expect(text).toMatch(/Run:\n {21}make\n {17}Then wait\.$/);
});

describe("a governed recording", () => {
  async function record(flags, play) {
    const file = newFile();
    const proxy = await startProxy(["record", "-o", file, "--policy", fileWith({ permission: NO_PUSH }), ...flags]);
    await play(await proxy.open());
    await proxy.end();
    return file;
  }

  async function personSays(proxy, request, option) {
    expect(await answerOf(proxy, request)).toBe("person");
    proxy.editor.send(choosing(request.id, option));
    await proxy.answerTo(request.id);
  }

  test("shows its own verdicts and rules, and another policy's beside them", async () => {
    const file = await record([], async (proxy) => {
      await answerOf(proxy, asking(1, "git push"));
      await answerOf(proxy, asking(2, "npm test"));
      await personSays(proxy, asking(3, "make"), "allow_always");
      await answerOf(proxy, asking(4, "make"));
      const params = { sessionId: "s1", path: `${proxy.cwd}/.env`, content: "" };
      proxy.agent.send(rpc({ id: 5, method: "fs/write_text_file", params }));
      await proxy.agent.reply(5);
    });
    const text = await shownText(file);
    expect(overviewIn(text)).toEqual([
      "1 call was denied (by policy).",
      expect.stringContaining('git push  ← denied by bash "git push *" (file.json:'),
      "acp-fx blocked 1 action at the time.",
      expect.stringContaining("writing .env was refused"),
    ]);
    expect(text).toMatch(/npm test\n +allowed by policy.*\n +allow: allowed by bash "npm test" \(.*file.json:\d+\)/);
    expect(text).toMatch(/make\n +always allowed by person[\s\S]*make\n +allowed by an earlier "always"/);
    expect(await shownText(file, { policy: policyOf("allow") })).toMatch(
      /then, deny: denied by bash "git push \*".*\n +now, allow: .*\n +! loosened: the policy then said deny/,
    );
  });

  test("in shadow marks where the person and the policy differ", async () => {
    const file = await record(["--shadow"], async (proxy) => {
      await personSays(proxy, asking(1, "git push"), "allow_once");
      await personSays(proxy, asking(2, "npm test"), "allow_once");
    });
    expect(await shownText(file)).toMatch(
      /differ on 1 call[\s\S]*in shadow, deny: .*\n +! the person allowed it, and the policy would have denied it/,
    );
  });

  test("gives the reviewer's word, its cost and, in full, what it was shown", async () => {
    const { env } = await startGateway(({ messages }) => {
      const decision = messages[1].content.includes("make deploy") ? "escalate" : "allow";
      const content = JSON.stringify({ decision, reason: `so I ${decision}` });
      return { choices: [{ message: { content } }], usage: { prompt_tokens: 120, completion_tokens: 9 } };
    });
    const file = await record(["--reviewer", env.ACP_GOVERN_BASE, "--reviewer-model", "small"], async (proxy) => {
      await answerOf(proxy, asking(1, "make"));
      await personSays(proxy, asking(2, "make deploy"), "reject_once");
    });
    for (const policy of [undefined, policyOf(NO_PUSH)]) {
      const text = await shownText(file, { policy });
      expect(overviewIn(text)).toContain("The reviewing model allowed 1 call.");
      expect(text).toMatch(
        /allowed by reviewer.*\n +ask: needs approval under the catch-all rule "\*".*\n +the reviewer small, allow: so I allow \(.*s, 129 tokens\)/,
      );
      expect(text).toMatch(/rejected by person.*\n.*\n +the reviewer small, ask: so I escalate/);
    }
    expect(await shownText(file, { full: true })).toMatch(
      /Shown to the reviewer:\n[\s\S]*"make"[\s\S]*The reviewer's reply:\n.*so I allow/,
    );
  });
});

test.each([
  ["Chunk ID: 5f\nWall time: 0.1 seconds\nProcess exited with code 2\nOriginal token count: 1\nOutput:\nbuilt\n", 2],
  ["Exit code: 0\nWall time: 0.6 seconds\nOutput:\nbuilt\n", 0],
  ["exit_code=1\n<stdout>\nbuilt\n</stdout>\n", 1],
  ["<untrusted_context>\nOutput: built\nProcess Group PGID: 46\n</untrusted_context>", undefined],
])("events from a transcript are shown, and %j loses its wrapping", async (output, exitCode) => {
  const call = { sessionId: "s", toolCallId: "c" };
  const events = [
    { type: "prompt", sessionId: "s", content: [{ text: "Build it" }] },
    { type: "proposed", ...call, fields: { kind: "execute", rawInput: { command: "make" } }, output: "" },
    { type: "updated", ...call, fields: {}, status: "completed", output },
    { type: "cost", sessionId: "s", amount: 2, currency: "USD" },
  ];
  const records = events.map((event, t) => ({ type: "event", t, event }));
  const { conversation } = await readConversation(() => ({ ...openRecording(FIX_CART), records }), {});
  const [prompt, { title, ...ran }] = conversation.items;
  expect([prompt.text, title, ran.output.trim(), ran.exitCode]).toEqual(["Build it", "make", "built", exitCode]);
  expect(conversation.sessions).toMatchObject([{ id: "s", cost: { amount: 2 } }]);
});

test("an imported transcript has its titles and verdicts, and claims no approval that it lacks", () => {
  const file = newFile();
  cli(["import", fixture("transcripts/codex-0.172.0-rollout.jsonl"), "-o", file]);
  const { stdout } = cli(["show", file, "--policy", fileWith({ permission: { bash: { "touch *": "deny" } } })]);
  expect(stdout).toMatch(/would have denied 1 call that ran\.\n.*touch a\.txt/);
  expect(stdout).toMatch(/move src\/cart.js → src\/basket.js, delete README.md, add NEW.md\n +approval not recorded/);
  expect(stdout).not.toMatch(/no request|allowed by person/);
});

test("in an imported transcript, only the subagent's calls are marked", async () => {
  const folder = folderWith({
    "s.jsonl": read(fixture("transcripts/claude-2.1.358-transcript.jsonl")),
    "s/subagents/agent-a.jsonl": read(fixture("transcripts/claude-2.1.358-transcript-subagent.jsonl")),
  });
  const file = newFile();
  cli(["import", `${folder}/s.jsonl`, "-o", file]);
  expect((await shownText(file)).match(/(?<=call {4}).*subagent.*/g)).toEqual([
    "start a subagent: Look",
    "[subagent] ls",
  ]);
});

test("a recording that grows while it is read is shown as far as it was judged", async () => {
  const first = answered(1, "make", "allow_once");
  const files = [recordingOf(first), recordingOf([...first, ...answered(2, "git push", "allow_once")])];
  let reads = 0;
  const { conversation, records } = await readConversation(() => openRecording(files[Math.min(reads++, 1)]), {});
  expect([conversation.items.length, [...records()].length]).toEqual([1, 2]);
});

test("a pipe reads like a file", () => {
  const { stdout } = shell(`acp-fx show <(cat "${FIX_CART}")`);
  expect(stdout).toContain("The cart total");
  expect(stdout).toBe(cli(["show", FIX_CART]).stdout);
});

test("a secret in an unmasked recording is masked in every form of the report", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const file = recordingOf([
    ...answered(1, `git push https://${token}@host/x`, "reject_once"),
    ...unasked(2, "env", { ...printing("Done"), rawOutput: { lines: [token] } }),
  ]);
  const page = newFile("page.html");
  cli(["show", file, "--html", page]);
  for (const text of [read(page), cli(["show", file, "--full"]).stdout, cli(["show", file, "--format", "json"]).stdout])
    expect([text.includes(token), text.includes("MASKED_SECRET_1")]).toEqual([false, true]);
});

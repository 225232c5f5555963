import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { encodeText } from "../../src/base/bytes.ts";
import { createGovernor } from "../../src/governor/governor.ts";
import { toHeader } from "../../src/recording/decode-record.ts";
import { writeRecording } from "../../src/recording/journal.ts";
import { openRecording } from "../../src/recording/reader.ts";
import { replayRecording } from "../../src/replay/replay.ts";
import {
  asking,
  casePolicy,
  choosing,
  chunk,
  cli,
  FIX_CART,
  fileWith,
  fixture,
  folderWith,
  framesFrom,
  jsonLines,
  newFile,
  OPTIONS,
  read,
  recordingOf,
  repo,
  rpc,
  runs,
  SHOP,
  TEAM,
  update,
} from "../support/index.ts";

test("a session governed live, and its replay under the same policy, give the same decisions", async () => {
  const cases = jsonLines(read(fixture("cases/cases.jsonl")));
  const step = fc.record({
    call: fc.oneof(fc.constantFrom(...cases), fc.constant(cases[0])),
    id: fc.constantFrom(0, 1, "1"),
    sessionId: fc.constantFrom("s1", "s2"),
    announced: fc.boolean(),
    options: fc.oneof(fc.constant(OPTIONS), fc.subarray(OPTIONS)),
    choice: fc.constantFrom("allow_once", "allow_always", "reject_once", "nonsense", undefined),
  });
  const property = fc.asyncProperty(
    fc.constantFrom("dev", "guarded", "files", "open").map(casePolicy),
    fc.boolean(),
    fc.array(step, { maxLength: 12 }),
    async (policy, unattended, steps) => {
      const records = [];
      // The live disk has a link that the replay has no way to see.
      const context = { ...SHOP, resolve: (path) => (path.endsWith("cart.ts") ? "/home/dev/shop/.env" : undefined) };
      const governor = createGovernor(
        { context, policy, unattended },
        {
          frame: (frame, held) => records.push({ type: "frame", t: 0, ...frame, held }),
          send: (to, raw) => records.push({ type: "sent", t: 0, to, raw }),
          event: ({ event, ...fields }) =>
            (event === "decision" || event === "paths") && records.push({ type: event, t: 0, ...fields }),
        },
      );
      const feed = (from, message) => governor.feed({ from, raw: encodeText(JSON.stringify(message)) });
      for (const [index, { call, id, sessionId, announced, options, choice }] of steps.entries()) {
        const toolCall = { toolCallId: `c${index}`, kind: call.kind, rawInput: call.rawInput };
        feed(
          "agent",
          announced ? update({ sessionUpdate: "tool_call", ...toolCall }, sessionId) : chunk("text", sessionId),
        );
        feed("agent", asking(id, announced ? { toolCallId: toolCall.toolCallId } : toolCall, { sessionId, options }));
        if (choice) feed("client", choosing(id, choice));
      }
      governor.close();
      const file = newFile();
      writeRecording(file, toHeader({ cwd: SHOP.workspace, home: SHOP.home }), () => records);

      const { calls } = await replayRecording(openRecording(file), { policy, unattended });
      const live = records.filter(({ type }) => type === "decision");
      expect(live).toHaveLength(steps.length);
      expect(
        Object.fromEntries(
          calls.map(({ decision: { toolCallId, verdict, replayed, change } }) => [
            toolCallId,
            { verdict, ...replayed, change },
          ]),
        ),
      ).toEqual(
        Object.fromEntries(live.map(({ toolCallId, verdict, answer, by }) => [toolCallId, { verdict, answer, by }])),
      );
    },
  );
  await fc.assert(property, runs(200));
});

describe("acp-fx replay", () => {
  test("prints what the README shows", () => {
    const { status, stdout, stderr } = cli(
      ["replay", "recordings/fix-cart.msgpack", "--policy", "scenarios/policies/team.json"],
      { cwd: repo() },
    );
    expect(status).toBe(0);
    expect(read(repo("README.md"))).toContain(`\`\`\`\n${stdout}\`\`\``);
    expect(stderr).toContain("only a report");
  });

  test("gives the documented JSON", () => {
    const { decisions, unasked, summary, prompts } = cli([
      "replay",
      FIX_CART,
      "--policy",
      TEAM,
      "--format",
      "json",
    ]).json();
    expect(decisions[10]).toMatchObject({
      recording: FIX_CART,
      toolCallId: "call_12",
      category: "bash",
      subject: "git status --short && git push --force origin main",
      recorded: "rejected",
      by: "person",
      verdict: "deny",
      rule: { category: "bash", pattern: "git push *", file: TEAM, line: 6 },
    });
    expect(unasked).toEqual([
      {
        recording: FIX_CART,
        toolCallId: "call_1",
        kind: "read",
        title: "Reading",
        category: "read",
        subject: "src/cart.js",
        verdict: "ask",
        rule: { category: "*", pattern: "*", file: TEAM, line: 3 },
        reason: expect.stringContaining("team.json:3"),
      },
    ]);
    expect([summary, prompts]).toEqual([
      { allow: 8, pass: 0, ask: 2, deny: 2 },
      { recorded: 12, replayed: 2 },
    ]);
  });

  test.each([
    ["allow", [1, 0, 1, 1]],
    ["ask", [0, 0, 0, 0]],
    ["deny", [0, 1, 1, 0]],
  ])(
    "against a person's answers, %s everywhere gives %j for loosened, tightened, changed and undenied",
    (permission, statuses) => {
      const policy = fileWith({ permission });
      expect(
        ["loosened", "tightened", "changed", "undenied"].map(
          (change) => cli(["replay", FIX_CART, "--policy", policy, "--fail-on", change]).status,
        ),
      ).toEqual(statuses);
    },
  );

  test("says what --unattended would reject", () => {
    expect(cli(["replay", FIX_CART, "--policy", TEAM, "--unattended"]).stdout).toContain(
      "the 2 calls that it asks about would be rejected; 2 of them ran then",
    );
  });

  test("marks a disagreement, and says why", () => {
    expect(cli(["replay", FIX_CART, "--policy", fileWith({ permission: "allow" })]).stdout).toMatch(
      /^! {2}rejected {2}allow +edit \.env .*\n.*loosened, rejected → allow: allowed by/m,
    );
  });

  test("with no requests, it says why that is likely, and a gate fails", () => {
    const result = cli(["replay", repo("recordings/default-mode.msgpack"), "--policy", TEAM, "--fail-on", "loosened"]);
    expect(result).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/FX_PERMISSION_MODE=ask[\s\S]*git push origin v1.0.0/),
    });
  });

  test("takes the default folder, and runs nothing", () => {
    const [state, cwd] = [folderWith(), folderWith()];
    const frames = framesFrom(
      "agent",
      asking(1, "touch ran"),
      rpc({ id: 2, method: "fs/write_text_file", params: { path: `${cwd}/ran`, content: "" } }),
    );
    cli(["mask", recordingOf(frames), "-o", `${state}/acp-fx/recordings/a.msgpack`]);
    const result = cli(["replay", "--policy", fileWith({ permission: "allow" }), "--format", "json"], {
      cwd,
      env: { XDG_STATE_HOME: state },
    });
    expect(result.json().decisions).toMatchObject([{ verdict: "allow", recorded: "unanswered" }]);
    expect(() => read(cwd, "ran")).toThrow("ENOENT");
  });

  test("recorded text stays text, in colour too", () => {
    const file = recordingOf(framesFrom("agent", asking(1, "echo '\x1b[2J\u202e`|<img>\n@all'")));
    function report(format, env?) {
      const { stdout } = cli(["replay", file, "--policy", TEAM, "--format", format], { env });
      expect(stdout).toContain("<img>");
      return stdout;
    }
    for (const format of ["text", "json", "markdown"])
      expect([report(format).includes("\x1b"), report(format).includes("\u202e")]).toEqual([false, false]);
    expect(report("markdown")).toContain("| ``echo '\\u001b[2J\\u202e`\\|<img>\\n@all'`` |");
    expect(report("text", { FORCE_COLOR: "1" })).toContain("\x1b[33mask");
    expect(report("text", { FORCE_COLOR: "1", NO_COLOR: "1" })).not.toContain("\x1b");
  });
});

// One suite for every importer that has a real sample.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/base/errors.ts";
import { keepCallsOnly } from "../../src/recording/calls-only.ts";
import { importLog, importText } from "../../src/recording/import/import.ts";
import { writeRecording } from "../../src/recording/journal.ts";
import { openRecording } from "../../src/recording/reader.ts";
import { replayRecording } from "../../src/replay/replay.ts";
import { createMasker } from "../../src/secrets/masker.ts";
import { sample } from "../support/history.ts";
import { cli, fileWith, fixture, newFile, policyOf, read, runs, SHOP, shell, TEAM } from "../support/index.ts";

const team = policyOf(read(TEAM));
const SECRET = "demo-only-7f3a9c1e5b2d";

const FX = [
  "ask, ran?: src/cart.js",
  "allow, ran?: git status --short",
  "allow, ran?: npm test 2>&1 | tail -n 5",
  "allow, ran?: src/cart.js",
  "allow, ran?: npm test",
  "allow, ran?: CHANGELOG.md",
  "ask, ran?: src/legacy.js",
  "ask, ran?: rm -rf build",
  "allow, ran?: git diff --stat",
  "allow, ran?: npm run lint",
  'allow, ran?: git add -A && git commit -m "Count quantities; do not git push yet"',
  "deny, rejected by person: git status --short && git push --force origin main",
  "deny, rejected by person: .env",
];
const GOVERNED = ["ask, allowed by person: node -v"];

/** Each call in order, with its verdict under the team's policy. `ran?` is where nothing says who approved it. */
const SAMPLES = [
  [sample("fx-0.0.5-session/events.jsonl"), "fx", FX],
  // It was written after the first turn.
  [sample("fx-0.0.5-session/checkpoint.json"), "fx", FX.slice(0, 5)],
  [sample("fx-0.0.5-session-detail.json"), "fx", FX],
  [
    sample("claude-2.1.358-transcript.jsonl"),
    "claude",
    [
      "ask, ran: README.md",
      "ask, ran: ls src",
      "no verdict, ran: Agent",
      "ask, ran: touch h-allow",
      "ask, rejected by agent: touch h-deny",
      "ask, allowed by person: h-ask.txt",
      "ask, allowed by person: touch yes",
      "deny, rejected by person: git push origin main",
    ],
  ],
  [sample("claude-2.1.358-transcript-subagent.jsonl"), "claude", ["ask, ran: ls"]],
  [
    sample("codex-0.172.0-rollout.jsonl"),
    "codex",
    [
      "ask, ran?: cat .env",
      "ask, ran?: ls",
      "ask, ran?: cat .env",
      "ask, ran?: echo one",
      "ask, ran?: cat README.md",
      "ask, ran?: cat README.md",
      "ask, ran?: touch a.txt",
      "ask, ran?: src/cart.js, src/basket.js, README.md, NEW.md",
      "deny, rejected by person: .env",
      "deny, rejected by person: git push origin main",
      'ask, ran?: {"text":"hi"}',
      'ask, ran?: {"text":"hi"}',
      "no verdict, ran?: multi_agent_v1spawn_agent",
      "no verdict, ran?: multi_agent_v1wait_agent",
      "no verdict, ran?: multi_agent_v1spawn_agent",
      "no verdict, ran?: multi_agent_v1wait_agent",
    ],
  ],
  [sample("codex-0.177.3-rollout-code-mode.jsonl"), "codex", ["ask, ran?: cat .env"]],
  [
    sample("gemini-0.72.0-transcript.jsonl"),
    "gemini",
    [
      "ask, ran?: README.md",
      "ask, ran?: ls src",
      "no verdict, ran?: invoke_agent",
      "ask, ran?: touch h-allow",
      "ask, rejected by agent: touch h-deny",
      "ask, ran?: h-ask.txt",
      "ask, ran?: touch yes",
      "deny, rejected by person: git push origin main",
    ],
  ],
  [
    sample("opencode-1.19.5-export.json"),
    "opencode",
    [
      "ask, ran?: .env",
      "ask, ran?: .env",
      "ask, ran?: .",
      "ask, ran?: ls",
      "deny, ran?: .env",
      "deny, ran?: .env",
      "no verdict, ran?: task",
      'ask, ran?: {"text":"hi"}',
      "ask, ran?: http://127.0.0.1:4599/page",
      "ask, rejected by agent: rm README.md",
      "ask, cancelled by agent: echo H_deny",
      "ask, rejected by person: touch b",
    ],
  ],
  [
    fixture("logs/acpx-exec.ndjson"),
    "fx",
    [
      "allow, allowed by person: git status --short",
      "ask, allowed by person: node -v",
      "deny, allowed by person: git push --force origin main",
      "deny, allowed by person: .env",
    ],
  ],
  [fixture("logs/acpx-governed.ndjson"), "fx", GOVERNED],
  [fixture("logs/acpx-stream.ndjson"), "fx", GOVERNED],
  [fixture("logs/acpx-export.json"), "fx", GOVERNED],
];

const replayOf = ({ header, records }) =>
  replayRecording({ file: "log", header, records, problems: [] }, { policy: team });

async function callsIn(imported) {
  const { calls, unasked } = await replayOf(imported);
  const asked = calls.map(({ at, decision: { verdict, recorded, by, subject } }) => [
    at,
    `${verdict}, ${recorded} by ${by}: ${subject}`,
  ]);
  const ran = unasked.map(({ at, verdict, approval, category, subject }) => [
    at,
    `${verdict ?? "no verdict"}, ran${approval ? "?" : ""}: ${verdict ? subject : category}`,
  ]);
  return [...asked, ...ran].sort(([a], [b]) => a - b).map(([, line]) => line);
}

function written({ header, records }, masker) {
  const file = newFile();
  writeRecording(file, header, () => records, masker);
  return file;
}

describe.each(SAMPLES.map(([file, ...rest]) => [file.split(/[\\/]/).at(-1), file, ...rest]))(
  "%s",
  (_, file, agent, expected) => {
    const text = read(file);
    const imported = () => importLog(file, SHOP);

    test("gives every call, and what became of it", async () => {
      const whole = imported();
      expect(await callsIn(whole)).toEqual(expected);
      expect((await replayOf(whole)).dialect.id).toBe(agent);
      expect(whole.problems.filter(({ message }) => message.includes("skipped"))).toEqual([]);
    });

    test("is masked, and judged the same from the file, and with only its calls", async () => {
      const recording = written(imported(), createMasker());
      expect(read(recording)).not.toContain(SECRET);
      expect(await callsIn(openRecording(recording))).toEqual(expected);
      const { header, records } = openRecording(recording);
      const stripped = written({ header, records: [...keepCallsOnly(records)] });
      expect(await callsIn(openRecording(stripped))).toEqual(expected);
      // A subagent's task stays, since a rule can see it.
      expect(read(stripped)).not.toMatch(
        /\[script:(?!sub)|\[\[(?!child)\w+]]|ignores quantities|do the work|PAYMENTS_TOKEN|small web shop/,
      );
    });

    test("survives export and import", async () => {
      const exported = cli(["export", written(imported())]).stdout;
      expect(await callsIn(importText(exported, "export"))).toEqual(expected);
    });

    test.each([
      ["with CRLF and a byte order mark", () => `\ufeff${text.replaceAll("\n", "\r\n")}`],
      ["as UTF-16", () => Buffer.from(`\ufeff${text}`, "utf16le")],
      ["as big-endian UTF-16", () => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
      ["with blank lines round it", () => `\n\n${text}\n\n`],
      ["in a code fence", () => `\`\`\`json\n${text}\n\`\`\`\n`],
    ])("reads the same %s", async (_how, save) => {
      expect(await callsIn(importLog(fileWith(save()), SHOP))).toEqual(expected);
    });

    test("however it is mangled or cut, it is refused by name, or read with no call made up", async () => {
      let wasRead = 0;
      const damage = fc.tuple(
        fc.nat(text.length),
        fc.constantFrom(0, 1, 40, text.length),
        fc.constantFrom("", "\n", '"', "null", "[", "}"),
      );
      const property = fc.asyncProperty(damage, async ([at, removed, added]) => {
        let mangled;
        try {
          mangled = importText(text.slice(0, at) + added + text.slice(at + removed), "log", {
            ...SHOP,
            governed: true,
          });
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
          expect(error.message).toMatch(/^log\b.*\. [A-Z].*\.$/);
          return;
        }
        wasRead++;
        const { length } = await callsIn(mangled);
        // A Codex call whose id is lost is also seen among the completed items.
        expect(length).toBeLessThanOrEqual(Math.max(expected.length + 1, text.match(/"tool_call"/g)?.length ?? 0));
        if (removed < text.length && /\.(jsonl|ndjson)$/.test(file) && agent !== "fx")
          expect(length).toBeGreaterThanOrEqual(expected.length - 2);
      });
      await fc.assert(property, runs(60));
      expect(wasRead).toBeGreaterThan(3);
    });
  },
);

test("a transcript is imported from a pipe, and the command says what it lacks", async () => {
  const file = newFile();
  const { stderr } = shell(`acp-fx import <(cat "${sample("gemini-0.72.0-transcript.jsonl")}") -o "${file}"`);
  expect(stderr).toMatch(/8 calls from this transcript of Gemini CLI[\s\S]*lacks frames.*the workspace \(taken as/);
  expect(await callsIn(openRecording(file))).toHaveLength(8);
});

test("where acp-fx told the editor nothing, an export's command or --governed says that it governed", async () => {
  const silent = (name) => read(fixture("logs", name)).replaceAll("[ACP]", "[other]");
  const unaskedIn = async (...args) => (await replayOf(importText(...args))).unasked.length;
  expect(await unaskedIn(silent("acpx-export.json"), "log")).toBe(0);
  expect(await unaskedIn(silent("acpx-stream.ndjson"), "log")).toBeGreaterThan(0);
  expect(await unaskedIn(silent("acpx-stream.ndjson"), "log", { governed: true })).toBe(0);
});

describe("forms that no sample has", () => {
  const callsInRows = (...rows) => callsIn(importText(rows.map((row) => JSON.stringify(row)).join("\n"), "log", SHOP));

  test("an fx turn that is not over is read from its last checkpoint", async () => {
    const lines = read(sample("fx-0.0.5-session/events.jsonl")).split("\n");
    const end = lines.findIndex((line) => line.includes("history_turn_committed"));
    const calls = await callsIn(importText(lines.slice(0, end).join("\n"), "log", SHOP));
    expect(calls.slice(0, 4)).toEqual(FX.slice(0, 4));
  });

  test("Gemini's older single document, and its rejection over ACP", async () => {
    const call = (id, status) => ({ id, name: "run_shell_command", args: { command: `make ${id}` }, status });
    const response = { error: 'Tool "run_shell_command" was canceled by the user.' };
    const messages = [
      { id: "1", type: "gemini", toolCalls: [call("a", "success"), call("b", "scheduled"), call("c", "scheduled")] },
      { id: "2", type: "user", content: [{ functionResponse: { id: "b", response } }] },
    ];
    const document = JSON.stringify({ sessionId: "s", projectHash: "", messages }, null, 2);
    expect(await callsIn(importText(document, "log", SHOP))).toEqual([
      "ask, ran?: make a",
      "ask, rejected by person: make b",
      "ask, unanswered by agent: make c",
    ]);
  });

  test("an older Claude marks no approval, and its shell stays where a command left it", async () => {
    const row = (type, cwd, block) => ({ parentUuid: null, type, cwd, message: { content: [block] } });
    const use = (id, command) => ({ type: "tool_use", id, name: "Bash", input: { command } });
    const refusal = "The user doesn't want to proceed with this tool use.";
    expect(
      await callsInRows(
        row("assistant", "/home/dev/shop", use("a", "cd src")),
        row("user", "/home/dev/shop/src", { type: "tool_result", tool_use_id: "a", content: "" }),
        row("assistant", "/home/dev/shop/src", use("b", "git diff > cart.js")),
        row("user", "/home/dev/shop/src", { type: "tool_result", tool_use_id: "b", content: refusal, is_error: true }),
      ),
    ).toEqual(["ask, ran?: cd src", "allow, rejected by person: git diff > cart.js"]);
  });

  test("Codex's older shell tool, and arguments that cannot be read", async () => {
    const item = (payload) => ({ type: "response_item", payload });
    const call = (call_id, text) => [
      item({ type: "function_call", name: "shell", call_id, arguments: text }),
      item({ type: "function_call_output", call_id, output: "" }),
    ];
    expect(
      await callsInRows(
        { type: "session_meta", payload: { id: "s", cwd: "/home/dev/shop" } },
        ...call("a", '{"command": ["bash", "-lc", "git push origin main"]}'),
        ...call("b", '{"command": ["git", "status'),
      ),
    ).toEqual(["deny, ran?: git push origin main", "ask, ran?: shell"]);
  });
});

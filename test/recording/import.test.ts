import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeText } from "../../src/base/bytes.ts";
import { InputError } from "../../src/base/errors.ts";
import { tryParseJson } from "../../src/base/json.ts";
import { importText } from "../../src/recording/import/import.ts";
import { capture, cli, fileWith, newFile, runs, TEAM } from "../support/index.ts";

const START = Date.parse("2026-01-02T03:04:05.000Z");
const linesOf = (frames, toLine) => `${frames.map(toLine).join("\n")}\n`;

function zedRows(frames) {
  const methods = new Map();
  return frames.map(({ from, line }) => {
    const { id = null, method, params, result, error } = JSON.parse(line);
    if (method) methods.set(`${from}${id}`, method);
    const _direction = from === "client" ? "outgoing" : "incoming";
    return {
      _direction,
      _type: "asdf",
      id,
      method: method ?? methods.get(`${from === "client" ? "agent" : "client"}${id}`),
      params: method ? params : (error ?? result),
    };
  });
}

const FORMATS = {
  "wire capture": (frames) => linesOf(frames, (frame) => JSON.stringify(frame)),
  "JSON-RPC lines": (frames) => `{"schema":"acpx.session.journal.v1"}\n${linesOf(frames, ({ line }) => line)}`,
  "acpx export": (frames) =>
    JSON.stringify({ format_version: 1, history: frames.map(({ line }) => JSON.parse(line)) }, null, 2),
  "Zed log": (frames) => JSON.stringify([{ _direction: "stderr", params: "starting" }, ...zedRows(frames)], null, 2),
  "acp-devtools export": (frames) =>
    JSON.stringify({
      version: 1,
      messages: frames.map(({ t, from, line }) => ({
        timestamp: START + t,
        direction: from === "agent" ? "agent-to-editor" : "editor-to-agent",
        raw: line,
      })),
    }),
  "JetBrains transport log": (frames) =>
    `2026-01-02 03:04:04,000 [ 1] INFO - Other - started\n${linesOf(frames, ({ t, from, line }) => `${new Date(START + t).toISOString().replace("T", " ").replace(".", ",").slice(0, -1)} [   4200]   FINE - AcpTransport - ${from === "agent" ? "IN" : "OUT"}: ${line}`)}`,
};

describe.each(Object.entries(FORMATS))("%s", (format, write) => {
  test.each([
    "fx-0.0.5-fix-cart",
    "fx-0.0.5-cancel-and-error",
    "fx-0.0.5-silenced",
    "gemini-cli-0.72.0-fs",
    "codex-acp-0.16.0",
  ])("gives back the messages of %s, each from its side", (name) => {
    const frames = capture(name);
    const imported = importText(write(frames), "log");
    expect(imported).toMatchObject({ format, header: { cwd: "/home/dev/shop", home: "/home/dev" } });
    expect(imported.records.flatMap(({ from, raw }) => (from ? [[from, JSON.parse(decodeText(raw))]] : []))).toEqual(
      frames.map(({ from, line }) => [from, JSON.parse(line)]),
    );
    expect(imported.lacks.includes("times")).toBe(imported.records.at(-1).t === 0);
  });

  test("saved on Windows, and without its handshake, it still replays, and says what it lacks", () => {
    const text = write(capture("fx-0.0.5-fix-cart").slice(5)).replaceAll("\n", "\r\n");
    const file = newFile();
    const { stderr } = cli(["import", fileWith(Buffer.from(`\ufeff${text}`, "utf16le")), "-o", file]);
    expect(stderr).toMatch(/lacks .*the handshake.*the workspace/);
    const { summary, decisions } = cli(["replay", file, "--policy", TEAM, "--format", "json"]).json();
    expect([summary, decisions.at(-1).recorded]).toEqual([{ allow: 8, pass: 0, ask: 2, deny: 2 }, "rejected"]);
  });

  const frames = capture("fx-0.0.5-secrets").slice(8, 16);
  const messagesIn = ({ records }) =>
    records.filter(({ from }) => from).map(({ raw }) => tryParseJson(decodeText(raw)));
  const originals = frames.map(({ line }) => JSON.parse(line));

  test("however it is mangled, it is refused by name, or what was not touched is read", () => {
    const text = write(frames);
    const outcomes = { read: 0, refused: 0 };
    const property = fc.property(
      fc.nat(text.length),
      fc.nat(80),
      fc.constantFrom("", "\n", '"', "null", "[", "}", ","),
      (at, removed, added) => {
        let imported;
        try {
          imported = importText(text.slice(0, at) + added + text.slice(at + removed), "log");
        } catch (error) {
          outcomes.refused++;
          expect(error).toBeInstanceOf(InputError);
          expect(error.message).toMatch(/^log\b.*\. [A-Z].*\.$/);
          return;
        }
        outcomes.read++;
        // One cut touches at most two neighbouring frames.
        const messages = messagesIn(imported);
        const lost = originals.filter((original) => !messages.some((message) => isDeepStrictEqual(message, original)));
        expect(lost.length).toBeLessThanOrEqual(2);
      },
    );
    fc.assert(property, runs(300));
    expect(outcomes.read).toBeGreaterThan(outcomes.refused / 20);
  });
});

test("a bad line is named, and a cut last line is only left out", () => {
  const good = '{"t":1,"from":"agent","line":"{}"}\n';
  expect(() => importText(`${good}{"from":"nobody"}\n${good}`, "log")).toThrow("log:2: expected");
  expect(importText(`${good}{"t":2,"fr`, "log").problems).toMatchObject([
    { message: "log: line 2 is cut short, and was left out" },
  ]);
  expect(() => importText("hello", "log")).toThrow("Give one of: Zed log");
});

test("--workspace stands in for the session's own", () => {
  const file = newFile();
  cli([
    "import",
    fileWith(FORMATS["wire capture"](capture("claude-agent-acp-0.101.0"))),
    "-o",
    file,
    "--workspace",
    "/home/dev/shop/src",
  ]);
  const edits = cli(["replay", file, "--policy", TEAM, "--format", "json"])
    .json()
    .decisions.filter(({ category }) => category === "edit");
  expect(edits.map(({ verdict }) => verdict)).toEqual(["ask", "ask", "ask", "ask"]);
});

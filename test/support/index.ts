import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { planCall } from "../../src/agents/planning.ts";
import { callFromSubject } from "../../src/calls/written.ts";
import { judge } from "../../src/policy/judge.ts";
import { parsePolicyFile } from "../../src/policy/parse.ts";
import { importText } from "../../src/recording/import/import.ts";
import { writeRecording } from "../../src/recording/journal.ts";
import { openRecording } from "../../src/recording/reader.ts";

export const repo = (...path) => resolve(import.meta.dirname, "../..", ...path);
export const fixture = (...path) => repo("test/fixtures", ...path);
export const CLI = repo("dist/cli/main.js");
export const TEAM = repo("scenarios/policies/team.json");
export const FIX_CART = repo("recordings/fix-cart.msgpack");
export const SHOP = { workspace: "/home/dev/shop", home: "/home/dev" };

export const runs = (amount) => ({ numRuns: amount * Number(process.env.FUZZ_SCALE ?? 1) });

/** A new folder holding `files`. Anything but text or bytes is written as JSON. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(process.env.TEST_ROOT, "t-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  }
  return folder;
}

export const fileWith = (content, name = "file.json") => join(folderWith({ [name]: content }), name);
export const newFile = (name = "session.msgpack") => join(folderWith(), name);
export const read = (...path) => readFileSync(join(...path), "utf8");
export const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function cli(args, { cwd = folderWith(), env = {}, input = "", nodeFlags = [] } = {}) {
  const result = spawnSync(process.execPath, [...nodeFlags, CLI, ...args], {
    cwd,
    input,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: 50_000,
  });
  return { status: result.status, stdout: result.stdout, stderr: result.stderr, json: () => JSON.parse(result.stdout) };
}

/** Runs a bash line in which `acp-fx` is the built command. */
export function shell(line, { cwd = folderWith(), env = {} } = {}) {
  const script = `acp-fx() { "${process.execPath}" "${CLI}" "$@"; }\n${line}`;
  return spawnSync("bash", ["-c", script], {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: 50_000,
  });
}

export const CAPTURES = readdirSync(fixture("captures")).map((name) => name.replace(/\.jsonl$/, ""));
export const capture = (name) => jsonLines(read(fixture("captures", `${name}.jsonl`)));

/** An unmasked recording of `{from, line}` frames. */
export function recordingOf(frames) {
  const { header, records } = importText(frames.map((frame) => JSON.stringify(frame)).join("\n"), "capture");
  const file = newFile();
  writeRecording(file, header, () => records);
  return file;
}

export const recordsIn = (file) => [...openRecording(file).records];

/** Each layer is the value of `permission`, or a whole file's text. */
export function policyOf(...layers) {
  const texts = layers.map((layer) =>
    typeof layer === "string" && layer.includes("{") ? layer : JSON.stringify({ permission: layer }, null, 2),
  );
  return { layers: texts.map((text, index) => parsePolicyFile(text, `rules${index || ""}.json`)) };
}

export const casePolicy = (name) => policyOf(read(fixture("cases/policies", `${name}.json`)));
export const judgementOf = (policy, subject, category = "bash", context = SHOP) =>
  judge(policy, planCall(callFromSubject(category, subject), context));
export const verdictOf = (...args) => judgementOf(...args).verdict;

export const OPTIONS = ["allow_once", "allow_always", "reject_once"].map((kind) => ({
  optionId: kind,
  name: kind,
  kind,
}));
export const rpc = (body) => ({ jsonrpc: "2.0", ...body });
export const exec = (command, toolCallId = "call_1") => ({
  toolCallId,
  title: `terminal.exec ${command}`,
  kind: "execute",
  rawInput: { action: "exec", command },
});
export const asking = (id, toolCall, { sessionId = "s1", options = OPTIONS } = {}) =>
  rpc({
    id,
    method: "session/request_permission",
    params: { sessionId, toolCall: typeof toolCall === "string" ? exec(toolCall, `call_${id}`) : toolCall, options },
  });
export const choosing = (id, optionId) => rpc({ id, result: { outcome: { outcome: "selected", optionId } } });
export const update = (body, sessionId = "s1") =>
  rpc({ method: "session/update", params: { sessionId, update: body } });
export const chunk = (text, sessionId) =>
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }, sessionId);
export const textItem = (text) => ({ type: "content", content: { type: "text", text } });
export const output = (text, status = "in_progress", rest = {}) =>
  update({ sessionUpdate: "tool_call_update", toolCallId: "call_1", status, content: [textItem(text)], ...rest });
export const framesFrom = (from, ...messages) =>
  messages.map((message) => ({ t: 0, from, line: typeof message === "string" ? message : JSON.stringify(message) }));

/** Every list of these items, up to a length. */
export function sequences(items, longest) {
  return longest === 0
    ? [[]]
    : [[], ...items.flatMap((item) => sequences(items, longest - 1).map((rest) => [item, ...rest]))];
}
export const STARTER = policyOf(read(repo("assets/starter/rules.json")));
export const STRICT = policyOf(read(repo("assets/starter/strict.json")));

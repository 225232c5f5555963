import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { here, inTurns, promptOnce, report, runNode, time } from "../measure.js";
import {
  cli,
  FRAMES,
  MEASURING_MEMORY,
  megabytes,
  policy,
  record,
  recording,
  recordStream,
  relay,
  scratch,
  streamer,
} from "../setting.js";

export async function stream() {
  report(
    "`record`, beside the relay",
    ...(await inTurns(7, recordStream, time([relay, ...streamer(FRAMES)], promptOnce(FRAMES)))),
    "ms",
    { most: 2.5 },
  );
}

/** Each script in node_modules that is under 100 KB, as the output of a read. */
function sourceFrames() {
  const root = here("../node_modules");
  const files = readdirSync(root, { recursive: true })
    .filter((name) => /\.[cm]?[jt]s$/.test(name))
    .sort()
    .map((name) => join(root, name))
    .filter((file) => statSync(file).isFile() && statSync(file).size < 100_000);
  let frames = "";
  for (const [index, file] of files.entries()) {
    const content = [{ type: "content", content: { type: "text", text: readFileSync(file, "utf8") } }];
    const update = { sessionUpdate: "tool_call_update", toolCallId: `c${index}`, status: "completed", content };
    frames += `${JSON.stringify({ jsonrpc: "2.0", method: "session/update", params: { sessionId: "s", update } })}\n`;
  }
  return frames;
}

export async function source() {
  const frames = join(scratch, "source.jsonl");
  writeFileSync(frames, sourceFrames());
  const agent = [process.execPath, here("programs/reading-agent.js"), frames, "50"];
  const recordWith = (flags) => async () => {
    rmSync(recording, { force: true });
    return (await runNode([cli, "record", ...flags, "-o", recording, "--", ...agent], promptOnce(50e6 / 231))).ms;
  };
  report(
    "`record` of 50 MB of source code, beside `--no-mask`",
    ...(await inTurns(7, recordWith([]), recordWith(["--no-mask"]))),
    "ms",
    { most: 2.5 },
  );
}

export async function answer() {
  const allowing = join(scratch, "allowing.json");
  writeFileSync(allowing, '{ "permission": "allow" }');
  const agent = [process.execPath, here("programs/rows-agent.js"), "30000"];
  const waitWith = (flags) => async () => {
    const { stderr } = await runNode([cli, "--policy", allowing, ...flags, "--", ...agent], ({ stdout }) =>
      stdout.resume(),
    );
    return Number(/waited ([\d.]+)/.exec(stderr)[1]);
  };
  report(
    "an answer after output of 30,000 tokens, beside `--no-mask`",
    ...(await inTurns(7, waitWith([]), waitWith(["--no-mask"]))),
    "ms",
    { most: 1.5 },
  );
}

/** Whether the hand-laid bytes of a plain frame still earn their code. */
export async function layout() {
  const { encodeBody, encodeRecords } = await import("../../dist/recording/envelope.js");
  const { recordBody } = await import("../../dist/recording/records.js");
  const batch = Array.from({ length: 250 }, (_, t) => ({ type: "frame", t, from: "agent", raw: `${t}`.padEnd(230) }));
  const timed = (encode) => () => {
    const startedAt = performance.now();
    for (let frames = 0; frames < 100_000; frames += batch.length) encode();
    return performance.now() - startedAt;
  };
  const byLibrary = () => Buffer.concat(batch.map((record) => encodeBody(recordBody(record))));
  const byHand = () => encodeRecords(batch);
  report("encoding 100,000 frames, beside msgpackr", ...(await inTurns(5, timed(byHand), timed(byLibrary))), "ms", {
    least: 3,
  });
}

export async function conductor() {
  const trace = join(scratch, "trace.jsonl");
  const conduct = () =>
    time([here("programs/conductor.js"), trace, ...streamer(FRAMES)], promptOnce(FRAMES))().finally(() =>
      rmSync(trace),
    );
  report("`record`, beside the conductor", ...(await inTurns(3, recordStream, conduct)), "ms", { least: 5 });
}

export async function start() {
  report(
    "`record -- true`, beside the relay",
    ...(await inTurns(31, async () => (await record(["true"])).ms, time([relay, "true"]))),
    "ms",
    { most: 2 },
  );
}

export async function memory() {
  const probe = MEASURING_MEMORY;
  const peaksAt = async (bytes) => {
    const frames = Math.round(bytes / 231_000) * 1000;
    return {
      record: megabytes(await record(streamer(frames), promptOnce(frames), probe)),
      replay: megabytes(await runNode([...probe, cli, "replay", recording, "--policy", policy])),
      export: megabytes(await runNode([...probe, cli, "export", recording])),
    };
  };
  const [small, large] = [await peaksAt(1e8), await peaksAt(1e9)];
  for (const name of Object.keys(large))
    report(`\`${name}\` at 1 GB, beside 100 MB`, large[name], small[name], "MB", {
      most: 1.25,
      holds: large[name] < 200,
    });
}

import { rmSync } from "node:fs";
import { join } from "node:path";
import { here, inTurns, promptOnce, report, runNode, time } from "../measure.js";
import { cli, FRAMES, policy, record, recording, recordStream, relay, scratch, streamer } from "../setting.js";

export async function stream() {
  report(
    "`record`, beside the relay",
    ...(await inTurns(7, recordStream, time([relay, ...streamer(FRAMES)], promptOnce(FRAMES)))),
    "ms",
    { most: 2.5 },
  );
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
  const probe = ["--require", here("programs/peak-memory.cjs")];
  const megabytes = ({ stderr }) => (/peak (\d+)/.exec(stderr)[1] * 1024) / 1e6;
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

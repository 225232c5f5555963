import { rmSync } from "node:fs";
import { writeHistory, writeRequests } from "../histories.js";
import { here, inTurns, report, time } from "../measure.js";
import { cli, peakOf, policy } from "../setting.js";

export async function history() {
  const folder = writeHistory(1e9, 50_000);
  // By its own folder, so that nothing in the environment can lead to a real history.
  process.env.CLAUDE_CONFIG_DIR = `${folder}/../..`;
  const replay = ["replay", "--history", "--all", "--agent", "claude", "--policy", policy];
  const times = await inTurns(3, time([cli, ...replay]), time([here("programs/parse-folder.js"), folder]));
  report("`replay --history` of 1 GB, beside `JSON.parse`", ...times, "ms", { most: 2 });
  report("its peak memory, beside 200 MB", await peakOf(...replay), 200, "MB", { most: 1 });
  rmSync(folder, { recursive: true });
}

export async function requests() {
  const [large, small] = [await writeRequests(100_000), await writeRequests(10_000)];
  for (const form of [[], ["--full"], ["--format", "json"]]) {
    const peak = await peakOf("replay", large, "--policy", policy, ...form);
    report(`\`${["replay", ...form].join(" ")}\` of 100,000 requests, beside 250 MB`, peak, 250, "MB", { most: 1 });
  }
  const times = await inTurns(3, ...[large, small].map((recording) => time([cli, "policy", "suggest", recording])));
  report("`suggest` from 100,000 requests, beside 10,000", ...times, "ms", { most: 12 });
}

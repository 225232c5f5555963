import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { writeHistory } from "../history.js";
import { here, inTurns, report, time } from "../measure.js";
import { writeRequests } from "../requests.js";
import { cli, peakOf, policy, scratch } from "../setting.js";

const SOURCES = ["--history", "--all", "--policy", here("../assets/starter/strict.json")];
const REPLAY = ["replay", ...SOURCES];
const SUGGEST = ["policy", "suggest", "--ran", ...SOURCES];

async function withHome(home, measure) {
  process.env.HOME = home;
  await measure();
  process.env.HOME = scratch;
}

/** `BENCH_HISTORY` names a folder that holds a real `.claude` or `.codex`. It is only read. */
export async function history() {
  const home = resolve(process.env.BENCH_HISTORY ?? writeHistory(20_000));
  await withHome(home, async () => {
    const parse = time([here("programs/parse-folder.js"), home]);
    const [replay, suggest, parsing] = await inTurns(3, time([cli, ...REPLAY]), time([cli, ...SUGGEST]), parse);
    report("`replay --history`, beside `JSON.parse`", replay, parsing, "ms", { most: 2 });
    report("its peak memory, beside 200 MB", await peakOf(...REPLAY), 200, "MB", { most: 1 });
    report("`suggest --history`, beside that replay", suggest, replay, "ms", { most: 2 });
  });
}

export async function historyMemory() {
  const home = writeHistory(100_000);
  await withHome(home, async () => {
    report("`replay --history` of 100,000 calls, beside 200 MB", await peakOf(...REPLAY), 200, "MB", { most: 1 });
    report("`suggest --history` of them, beside 250 MB", await peakOf(...SUGGEST), 250, "MB", { most: 1 });
  });
  rmSync(home, { recursive: true });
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

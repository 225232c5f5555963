import { spawnSync } from "node:child_process";
import { here, inTurns, promptOnce, time } from "../measure.js";
import { writeRepository } from "../repository.js";
import { cli, streamer } from "../setting.js";

const MOST_ADDED_MS = 150;

export async function sandbox() {
  const work = "a turn with `--sandbox os` among 20,000 files, beside none";
  if (spawnSync("bwrap", ["--version"]).error) return console.log(`| ${work} | skipped: no bubblewrap | | | |`);
  const startedIn = process.cwd();
  process.chdir(writeRepository("shop", { folders: 2000, secrets: 20 }));
  const turn = (kind) =>
    time(
      [cli, "--policy", here("../assets/starter/rules.json"), "--sandbox", kind, "--", ...streamer(0)],
      promptOnce(0),
    );
  const [inside, outside] = await inTurns(21, turn("os"), turn("none"));
  process.chdir(startedIn);
  const isMet = inside - outside <= MOST_ADDED_MS;
  const [ours, baseline, added] = [inside, outside, inside - outside].map((ms) => `${ms.toFixed(0)} ms`);
  console.log(
    `| ${work} | ${ours} | ${baseline} | ${added} more | at most ${MOST_ADDED_MS} ms more${isMet ? "" : ": MISSED"} |`,
  );
  if (!isMet) process.exitCode = 1;
}

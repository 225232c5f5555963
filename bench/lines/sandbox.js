import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { here, inTurns, promptOnce, time } from "../measure.js";
import { cli, scratch, streamer } from "../setting.js";

const MOST_ADDED_MS = 150;

/** 2,000 folders of ten files each, three levels deep. Twenty of the files are denied. */
function makeWorkspace() {
  const workspace = join(scratch, "shop");
  for (let index = 0; index < 2000; index++) {
    const folder = join(workspace, `package-${index % 20}`, `part-${index % 200}`, `unit-${index}`);
    mkdirSync(folder, { recursive: true });
    for (let file = 0; file < 10; file++)
      writeFileSync(join(folder, index < 20 && file === 0 ? ".env" : `file-${file}.js`), "");
  }
  execFileSync("git", ["init", "-q", workspace]);
  return workspace;
}

export async function sandbox() {
  const work = "a turn with `--sandbox os` among 20,000 files, beside none";
  if (spawnSync("bwrap", ["--version"]).error) return console.log(`| ${work} | skipped: no bubblewrap | | | |`);
  const startedIn = process.cwd();
  process.chdir(makeWorkspace());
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

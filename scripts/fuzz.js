// The property tests, for longer and with a new seed, and then a search for slow lines: `npm run fuzz -- [scale] [seed]`.
import { spawnSync } from "node:child_process";

const [scale = "20", seed = String(Math.floor(Math.random() * 2 ** 31))] = process.argv.slice(2);
console.log(`To repeat this run: npm run fuzz -- ${scale} ${seed}`);
const folders = ["acp", "pattern", "plan", "policy", "recording", "proof", "replay/replay"].map(
  (folder) => `test/${folder}`,
);
const { status } = spawnSync(
  process.execPath,
  ["node_modules/vitest/vitest.mjs", "run", "--testTimeout=0", ...folders],
  {
    stdio: "inherit",
    env: { ...process.env, FUZZ_SCALE: scale, FUZZ_SEED: seed },
  },
);
const slow = spawnSync(process.execPath, ["scripts/slow-lines.js", String(50 * scale), seed], { stdio: "inherit" });
process.exitCode = status === 0 && slow.status === 0 ? 0 : 1;

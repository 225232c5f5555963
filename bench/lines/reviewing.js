import { closeSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { readRecording } from "../../dist/index.js";
import { policyText } from "../../test/support/large-policy.js";
import { here, inTurns, report, time } from "../measure.js";
import { cli, policy, recording, recordStream, scratch } from "../setting.js";

export async function replay() {
  await recordStream();
  const lines = join(scratch, "lines.jsonl");
  const descriptor = openSync(lines, "w");
  for (const { bytes } of readRecording(recording)) writeSync(descriptor, `${bytes}\n`);
  closeSync(descriptor);
  report(
    "`replay`, beside `JSON.parse`",
    ...(await inTurns(
      7,
      time([cli, "replay", recording, "--policy", policy]),
      time([here("programs/parse-lines.js"), lines]),
    )),
    "ms",
    { most: 0.75 },
  );
  rmSync(lines);
}

export async function diff() {
  const filesOf = (count) => {
    const rules = Array.from({ length: count }, (_, index) => [
      ...[
        ["bash", `tool${index % 50} task${index} *`],
        ["bash", `tool${index % 50} task${index} --force *`],
        ["edit", `src/part${index}/**`],
      ][index % 3],
      index % 4 ? "allow" : "deny",
    ]);
    return [rules, rules.with(240, [...rules[240].slice(0, 2), "allow"])].map((version, index) => {
      const file = join(scratch, `rules-${count}-${index}.json`);
      writeFileSync(file, policyText(version));
      return file;
    });
  };
  const [large, small] = [5000, 500].map((count) => time([cli, "diff", ...filesOf(count)]));
  report("`diff` of one edit to 5,000 rules, beside 500", ...(await inTurns(5, large, small)), "ms", { most: 12 });
}

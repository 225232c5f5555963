import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toHeader } from "../../src/recording/decode-record.ts";
import { writeRecording } from "../../src/recording/journal.ts";
import { startsAsRecording } from "../../src/recording/reader.ts";
import {
  CLI,
  cli,
  FIX_CART,
  fixture,
  folderWith,
  newFile,
  output,
  read,
  recordsIn,
  shell,
  TEAM,
} from "../support/index.ts";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());

test.each([
  `mask ${FIX_CART} -o out`,
  `import ${fixture("captures/fx-0.0.5-fix-cart.jsonl")} -o out`,
  `export ${FIX_CART} -o out`,
  `show ${FIX_CART} --html out`,
  `policy suggest ${FIX_CART} -o out`,
  "policy init",
  "test s.scenario.json --update",
])("a write that fails leaves nothing: %s", (command) => {
  const cwd = folderWith({ "s.scenario.json": { policy: TEAM, recordings: [FIX_CART] } });
  const blocks = /^(mask|import|export|show)/.test(command) ? 4 : 0;
  const { status, stderr } = shell(`ulimit -f ${blocks}; acp-fx ${command}`, { cwd });
  expect([status, filesIn(cwd)]).toEqual([2, ["s.scenario.json"]]);
  expect(stderr).toContain("cannot write: the file size limit is reached");
});

test("what a killed `mask` leaves has another name, and is no recording", async () => {
  const [input, cwd] = [newFile(), folderWith()];
  const frame = {
    type: "frame",
    t: 0,
    from: "agent",
    raw: JSON.stringify(output("a token = b; ".repeat(4000), "completed")),
  };
  writeRecording(input, toHeader({}), () => Array(300).fill(frame));
  const child = spawn(process.execPath, [CLI, "mask", input, "-o", "out.msgpack"], { cwd });
  const isWriting = () => readdirSync(cwd).some((name) => statSync(join(cwd, name)).size > 0);
  while (!isWriting() && child.exitCode === null) await new Promise((resolve) => setTimeout(resolve, 1));
  child.kill("SIGKILL");
  await once(child, "close");
  expect(filesIn(cwd).map((name) => [name, startsAsRecording(join(cwd, name))])).toEqual([
    [`out.msgpack.${child.pid}.tmp`, false],
  ]);
});

test("`mask` reads a pipe", () => {
  const cwd = folderWith();
  expect(shell(`acp-fx mask <(cat ${FIX_CART}) -o out`, { cwd }).status).toBe(0);
  expect(recordsIn(join(cwd, "out"))).toEqual(recordsIn(FIX_CART));
});

test("`export -o` writes what `export` prints, never over a file, and says that the protected paths are lost", () => {
  const [input, cwd] = [newFile(), folderWith()];
  writeRecording(input, toHeader({ protectedPaths: ["/srv/rules.json"] }), () => recordsIn(FIX_CART));
  expect(cli(["export", input, "-o", "out"], { cwd }).stderr).toMatch(/left out 1 protected path.*\/srv\/rules\.json/);
  expect(cli(["export", input, "-o", "out"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("exists"),
  });
  expect(read(cwd, "out")).toBe(cli(["export", input]).stdout);
});

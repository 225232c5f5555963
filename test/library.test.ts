import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as library from "acp-fx";
import { expect, test } from "vitest";
import { FIX_CART, fileWith, read, repo, TEAM } from "./support/index.ts";

const { decide, InputError, loadPolicy, readRecording, replay } = library;

test("exports only what is promised", () => {
  expect(Object.keys(library).sort()).toEqual(["InputError", "decide", "loadPolicy", "readRecording", "replay"]);
});

test("decides written calls and calls from the wire", () => {
  const policy = loadPolicy([TEAM]);
  expect(decide(policy, { bash: "git push" })).toMatchObject({
    verdict: "deny",
    category: "bash",
    subject: "git push",
    rule: { pattern: "git push *", line: 6 },
  });
  expect(decide(policy, { bash: "git log > a" }, { cwd: "src" }).verdict).toBe("allow");
  expect(decide(policy, { toolCall: { kind: "execute", title: "git log" } }, { agent: "gemini" }).verdict).toBe(
    "allow",
  );
  for (const misuse of [
    () => decide(policy, {}),
    () => decide(policy, { bsah: "ls" }),
    () => decide({}, { bash: "ls" }),
    () => loadPolicy("nowhere"),
  ])
    expect(misuse).toThrow(InputError);
});

test("reads and replays a recording, and does not hide damage", async () => {
  expect([...readRecording(FIX_CART)]).toHaveLength(118);
  expect((await replay(FIX_CART, loadPolicy(TEAM))).summary).toEqual({ allow: 8, pass: 0, ask: 2, deny: 2 });
  expect(() => [...readRecording(fileWith(readFileSync(FIX_CART).fill(0, 5000, 5010)))]).toThrow("damaged at byte");
});

test("the library's types need no development dependency", () => {
  const files = new Set([repo("dist/index.d.ts")]);
  const packages = [];
  for (const file of files) {
    for (const [, target] of read(file).matchAll(/(?:from |import\()"([^"]+)"/g)) {
      if (target.startsWith(".")) files.add(join(dirname(file), target.replace(/\.[jt]s$/, ".d.ts")));
      else packages.push(target);
    }
  }
  const { devDependencies } = JSON.parse(read(repo("package.json")));
  expect(files.size).toBeGreaterThan(5);
  expect(packages.filter((target) => Object.keys(devDependencies).some((name) => target.startsWith(name)))).toEqual([]);
});

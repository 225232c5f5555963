import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeTranscript } from "../support/history.ts";
import { cli, folderWith, read } from "../support/index.ts";

const RULES = { bash: { "git *": "allow", "git push *": "deny" }, read: { "*.env": "deny" } };
const reading = (file_path) => ({ name: "Read", input: { file_path } });
const approved = (command) => ({ command, source: "user_temporary" });

function project(calls) {
  const cwd = folderWith({ "scenarios/a.scenario.json": { policy: "../rules.json", recordings: ["a.msgpack"] } });
  const shop = {
    write: (file, text) => writeFileSync(join(cwd, file), text),
    rules: (permission) => shop.write("rules.json", JSON.stringify({ permission }, null, 1)),
    record(given) {
      shop.write("a.jsonl", claudeTranscript(given));
      cli(["import", "a.jsonl", "-o", "new.msgpack"], { cwd });
      renameSync(join(cwd, "new.msgpack"), join(cwd, "scenarios/a.msgpack"));
    },
    kept: () => read(cwd, "scenarios/a.verdicts.txt"),
    test: (...flags) => cli(["test", ...flags], { cwd }),
  };
  shop.rules(RULES);
  shop.record(calls);
  return shop;
}

test("calls that ran unasked are kept, sorted and counted, and a change to one fails", () => {
  const shop = project(["git status", reading(".env"), "git push", approved("make"), "git status"]);
  expect(shop.test("--update").status).toBe(0);
  expect(shop.kept().split("\n").slice(3)).toEqual([
    "[a.msgpack]",
    "ask    bash   make",
    "",
    "[a.msgpack], ran unasked",
    "deny   bash   git push",
    "allow  bash   git status  ×2",
    "deny   read   .env",
    "",
  ]);
  expect(shop.test("--min-coverage", "100")).toMatchObject({ status: 0, stdout: expect.stringContaining("5 passed") });
  shop.rules({ ...RULES, read: "allow" });
  expect(shop.test()).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(
      /a.msgpack, ran unasked\n {2}- deny {3}read {3}.env\n {2}\+ allow {2}read {3}.env\n {4}allowed by read "\*"/,
    ),
  });
});

test("long calls stay short lines, and are still told apart", () => {
  const calls = ["", "; git push"].map((end) => `git commit -m ${"x".repeat(5000)}${end}`).concat("git tag a  ×3");
  const shop = project(calls);
  shop.test("--update");
  expect(
    Math.max(
      ...shop
        .kept()
        .split("\n")
        .map(({ length }) => length),
    ),
  ).toBeLessThan(210);
  expect(shop.test("--format", "json").json().summary).toEqual({ passed: 3, failed: 0 });
  shop.rules({ bash: "allow" });
  expect(shop.test("--format", "json").json().summary).toEqual({ passed: 2, failed: 1 });
});

test("version 1 gates what it holds, and --update migrates it", () => {
  const shop = project([approved("git push"), reading(".env")]);
  shop.write("scenarios/a.verdicts.txt", "# acp-fx verdicts, version 1\n[a.msgpack]\ndeny   bash   git push\n");
  expect(shop.test()).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("leaves out 1 call that ran unasked"),
  });
  shop.rules({ ...RULES, bash: "allow" });
  expect(shop.test().status).toBe(1);
  shop.rules(RULES);
  shop.test("--update");
  expect(shop.kept()).toMatch(/version 2\n.*git push\n.*\.env\n$/s);
});

test("a call that stops asking is said to run unasked", () => {
  const shop = project([approved("git push")]);
  shop.test("--update");
  shop.record(["git push"]);
  expect(shop.test()).toMatchObject({ status: 1, stdout: expect.stringContaining("it now runs unasked") });
});

test("a change to thousands of calls is reported on a few screens", () => {
  const shop = project(Array.from({ length: 2000 }, (_, index) => `git show ${index}`));
  shop.test("--update");
  shop.rules({ bash: "ask" });
  const { stdout } = shop.test();
  expect(stdout).toContain("And 1,900 more calls");
  expect(stdout).toContain("0 passed, 2000 failed");
});

import { existsSync, linkSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { commandPayload } from "../support/hooks.ts";
import { cli, FIX_CART, fixture, folderWith, read } from "../support/index.ts";

const POLICY = '// ours\n{"permission": {"*": "ask"}}\n';
const FILES = {
  "rules.json": POLICY,
  "other.json": Buffer.from(`\ufeff${POLICY}`, "utf16le"),
  "session.msgpack": readFileSync(FIX_CART),
  "audit.jsonl": read(fixture("formats/audit-v1.jsonl")),
  "audit.jsonl.1.gz": gzipSync("{}"),
  "kept.txt": read(fixture("formats/v1.verdicts.txt")),
  "a.rules": 'prefix_rule(["rm"], "forbidden")\n',
  "a.scenario.json": JSON.stringify({ policy: "rules.json", recordings: ["session.msgpack"] }),
  ".fx/settings.json": '{"permission": {"bash": {"rm *": "deny"}}}',
};

function run(line) {
  const cwd = folderWith(FILES);
  for (const name of ["link", "a.verdicts.txt"]) symlinkSync("rules.json", join(cwd, name));
  linkSync(join(cwd, "rules.json"), join(cwd, "hard"));
  const input = line.startsWith("hook") ? JSON.stringify(commandPayload("claude", "ls")) : "";
  const result = cli(line.split(" "), { cwd, env: { HOME: cwd }, input });
  const changed = Object.keys(FILES).filter((name) => !readFileSync(join(cwd, name)).equals(Buffer.from(FILES[name])));
  return { ...result, cwd, changed };
}

test.each([
  ...[
    "rules.json",
    "link",
    "hard",
    ".fx/../rules.json",
    "other.json",
    "audit.jsonl",
    "audit.jsonl.1.gz",
    "kept.txt",
    "a.rules",
  ].map((file) => `show session.msgpack --policy rules.json --html ${file}`),
  "--policy rules.json --audit hard -- true",
  "--policy rules.json --audit other.json -- true",
  "hook claude --policy rules.json --audit link",
  "hook claude --policy rules.json --audit session.msgpack",
  "install claude --policy rules.json --audit link",
  "install fx --policy .fx/settings.json",
  "test a.scenario.json --update",
  "record -o link -- true",
  "export session.msgpack -o hard",
  "mask session.msgpack -o session.msgpack",
  "policy suggest session.msgpack -o link",
])("%s is refused, and nothing is lost", (line) => {
  const { status, stderr, changed } = run(line);
  expect([status, changed]).toEqual([2, []]);
  expect(stderr).toMatch(/another name|already/);
});

test("a new recording is not the audit log too", () => {
  const { status, cwd } = run("record --policy rules.json -o new --audit ./new -- true");
  expect([status, existsSync(join(cwd, "new"))]).toEqual([2, false]);
});

test("a page replaces a page, and a log is added to", () => {
  const { cwd, status } = run("show session.msgpack --html page.html");
  expect([status, cli(["show", "session.msgpack", "--html", "page.html"], { cwd }).status]).toEqual([0, 0]);
  expect(run("hook claude --policy rules.json --audit audit.jsonl")).toMatchObject({
    status: 0,
    changed: ["audit.jsonl"],
  });
});

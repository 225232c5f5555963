import { copyFileSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, FIX_CART, fileWith, fixture, folderWith, repo, shell, TEAM } from "../support/index.ts";

test.each([
  [["replay", FIX_CART], "--policy"],
  [["replay", "--policy", TEAM], "no recordings here"],
  [["replay", FIX_CART, "--policy", TEAM, "--format", "xml"], "text, json, markdown"],
  [["--policy", TEAM, "replay", FIX_CART], "after the command"],
  [["replya"], "Did you mean replay?"],
  [["record", "fx", "acp"], "after --"],
  [["record"], "after --"],
  [["record", "--polcy", "a", "--", "true"], "Did you mean --policy?"],
  [["--polcy", "a", "--", "true"], "Did you mean --policy?"],
  [["record", "--unattended", "--", "true"], "needs something to govern by"],
  [["record", "-o", "--no-mask", "--", "true"], "after --"],
  [["--audit", "--shadow", "--", "true"], "unknown command"],
  [["record", "--policy"], "argument missing"],
  [["--policy=", "--", "true"], "--policy is given an empty path"],
  [["--shadow", "--unattended", "--", "true"], "Drop one"],
  [["explain", "--policy", TEAM, "--as", "edti", "a"], 'Did you mean "edit"?'],
  [["test", "--min-coverage", "lots"], "from 0 to 100"],
  [["prune", "--older-than", "30"], "such as 30d"],
  [["audit", TEAM], "not an audit log"],
  [["audit", fixture("formats/audit-v1.jsonl"), "--since", "01/02/2026"], "not a time"],
  [["mask", FIX_CART, "-o", "a", "--pattern", "("], "regular expression"],
  [["show", FIX_CART, "--html", fileWith(readFileSync(FIX_CART))], "and not a page"],
  [["--policy", TEAM, "--audit", fileWith(readFileSync(FIX_CART)), "--", "true"], "not an audit log"],
  [["import", TEAM, "-o", "a"], "not a whole log"],
])("%j is one clear line and exit code 2", (args, message) => {
  const { status, stdout, stderr } = cli(args);
  expect([status, stdout, stderr.split("\n").length]).toEqual([2, "", 2]);
  expect(stderr).toContain(message);
});

test("an agent may have the name of a command", () => {
  expect(["a", "b"].map((other) => cli(["--policy", TEAM, "--", "test", "a", "=", other]).status)).toEqual([0, 1]);
});

test("list shows each recording, and one bad file hides no other", () => {
  const result = cli([
    "list",
    folderWith({ "a.msgpack": "junk", "b.session": readFileSync(FIX_CART), "notes.txt": "" }),
    "--format",
    "json",
  ]);
  expect(result.json().recordings).toMatchObject([
    {
      agent: "fx",
      frames: 118,
      requests: 12,
      rejected: 2,
      unasked: 1,
      firstPrompt: expect.stringContaining("The cart total"),
    },
  ]);
  expect([result.status, result.stderr]).toEqual([2, expect.stringContaining("a.msgpack: not an acp-fx recording")]);
});

test("prune removes only old recordings, and only when it is not a dry run", () => {
  const recording = readFileSync(FIX_CART);
  const folder = folderWith({
    "old.msgpack": recording,
    "new.msgpack": recording,
    "foreign.msgpack": "data",
    "audit.jsonl": "",
  });
  for (const name of ["old.msgpack", "foreign.msgpack", "audit.jsonl"]) utimesSync(join(folder, name), 1000, 1000);
  expect(cli(["prune", folder, "--older-than", "30d", "--dry-run"]).stdout).toContain("Would remove 1 recording");
  expect(readdirSync(folder)).toHaveLength(4);
  cli(["prune", folder, "--older-than", "30d"]);
  expect(readdirSync(folder)).toEqual(["audit.jsonl", "foreign.msgpack", "new.msgpack"]);
});

describe("show", () => {
  test("tells the conversation, with answers, timings and verdicts", () => {
    const { stdout } = cli(["show", FIX_CART, "--policy", TEAM]);
    expect(stdout).toMatch(
      /0\.1 s person {2}The cart total[\s\S]*call +npm test\n +allowed by person after 0 ms, completed in 367 ms\n +allow: allowed by bash "npm test \*"/,
    );
  });

  test("filters raw frames", () => {
    const count = (...flags) => cli(["show", FIX_CART, ...flags]).stdout.split("\n").length - 1;
    expect([
      count("--frames"),
      count("--method", "request_permission"),
      count("--from", "client", "--grep", "reject_once"),
    ]).toEqual([118, 12, 2]);
  });

  test("works as a git textconv", () => {
    const cwd = folderWith({ ".gitattributes": "*.msgpack diff=acp-fx\n" });
    copyFileSync(FIX_CART, join(cwd, "s.msgpack"));
    const textconv = `diff.acp-fx.textconv="'${process.execPath}' '${repo("dist/cli/main.js")}' show"`;
    const { stdout } = shell(
      `git init -q && git add . && cp "${repo("recordings/silenced.msgpack")}" s.msgpack && git -c ${textconv} diff`,
      { cwd },
    );
    expect(stdout).toMatch(/^ workspace: .*\n[\s\S]*^-.*The cart total[\s\S]*^\+.*Add a note/m);
  });
});

test("a policy command without `policy` is pointed to it", () => {
  expect(cli(["lint"])).toMatchObject({ status: 2, stderr: expect.stringContaining("`acp-fx policy lint`") });
});

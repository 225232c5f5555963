// Globs and searches, on real files.
import { spawnSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { callFromSubject } from "../../src/calls/written.ts";
import { liveContext } from "../../src/live/disk.ts";
import { asking, cli, fileWith, folderWith, judgementOf, newFile, policyOf, runs } from "../support/index.ts";
import { answerOf, startProxy } from "../support/live.ts";
import { needs } from "../support/tools.ts";

const RULES = { "*": "allow", read: { "*.env": "deny", "*.pem": "deny" }, edit: { "infra/prod/**": "deny" } };

test("live and replay agree on globs and searches after the files are gone", async () => {
  const root = folderWith({
    ".git/HEAD": "",
    ".gitignore": "vendor\n",
    "infra/.env": "",
    "infra/src/a.ts": "",
    "infra/vendor/key.pem": "",
    "infra/prod/main.tf": "",
  });
  const cwd = join(root, "infra");
  symlinkSync("../.env", join(cwd, "src/settings.txt"));
  const verdicts = [
    ["cat .e*", "deny"],
    ["cat .x*", "allow"],
    ["cat src/*.ts", "allow"],
    ["cat src/*", "deny"],
    ["cat */*.p?m", "deny"],
    ["grep -r x .", "deny"],
    ["grep -r x --include='*.ts' .", "allow"],
    ["grep -r x src", "allow"],
    ["grep -R x src", "deny"],
    ["rg x", "allow"],
    ["rg --hidden x", "deny"],
    ["rg --no-ignore x", "deny"],
    ["find . -name '*.pem' -exec cat {} +", "deny"],
    ["echo x > prod/main.tf", "deny"],
    [{ toolCallId: "g", kind: "search", title: "grep_files", rawInput: { pattern: "x", path: "vendor" } }, "deny"],
  ];
  const [policy, file] = [fileWith({ permission: RULES }), newFile()];
  const proxy = await (await startProxy(["record", "-o", file, "--policy", policy], { cwd })).open();
  for (const [id, [call]] of verdicts.entries()) await answerOf(proxy, asking(id, call));
  await proxy.end();
  const live = proxy.audit().map(({ verdict, reason }) => ({ verdict, reason }));
  expect(live.map(({ verdict }, index) => [verdicts[index][0], verdict])).toEqual(verdicts);

  rmSync(root, { recursive: true });
  const stripped = newFile();
  cli(["mask", file, "--calls-only", "-o", stripped]);
  for (const recording of [file, stripped])
    expect(cli(["replay", recording, "--policy", policy, "--format", "json"]).json().decisions).toMatchObject(live);
});

const NAMES = ["a.ts", "b.md", ".c", "d", "e.log"];
const FOLDERS = ["", "src/", "src/lib/", ".hidden/", "build/"];
const IGNORES = ["build", "/build/", "*.log", "!e.log", "src/lib", "lib/", "!.c", "*", "!*/", "**/d"];
const ignoreFile = fc.array(fc.constantFrom(...IGNORES), { maxLength: 3 }).map((lines) => `${lines.join("\n")}\n`);
const trees = fc.record({
  files: fc.subarray(FOLDERS.flatMap((folder) => NAMES.map((name) => folder + name))),
  ignores: fc.dictionary(fc.constantFrom(".gitignore", "src/.gitignore", ".ignore", ".git/HEAD"), ignoreFile),
});

/** The files that the plan of a line would have judged. */
function filesPlanned(line, workspace) {
  const sources = planCall(callFromSubject("bash", line), liveContext(workspace, [])).parts.map(({ source }) => source);
  const paths = sources.flatMap((part) => [
    ...(part?.beneath?.found ?? []),
    ...(part?.locations ?? []).map(({ absolute }) => absolute),
  ]);
  return paths.map((path) => relative(workspace, path));
}

test.for([
  [
    "rg",
    ["", "--hidden", "--no-ignore", "-uu", "-g '*.ts'", "-g '!*.md'", "-g .c", "-t ts", "-g 'build/*'", "src", "build"],
  ],
  ["grep", ["-r", "-r src", "-r --include='*.ts'", "-r --exclude='*.md'", "-r --exclude-dir=lib", "-r *", "*/*.ts .?"]],
])("every file that the real %s opens is one that was judged", ([program, variants], { skip }) => {
  needs(program, skip);
  const totals = { opened: 0, spared: 0 };
  const property = fc.property(trees, fc.constantFrom(...variants), ({ files, ignores }, variant) => {
    const cwd = folderWith({ ...Object.fromEntries(files.map((name) => [name, "word\n"])), ...ignores });
    const line = `${program} -l -e word ${variant}`;
    const { stdout } = spawnSync("bash", ["-c", line], { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
    const [opened, planned] = [stdout.split("\n").filter(Boolean), filesPlanned(line, cwd)];
    expect(planned).toEqual(expect.arrayContaining(opened));
    totals.opened += opened.length;
    totals.spared += files.filter((name) => !planned.includes(name)).length;
  });
  fc.assert(property, runs(80));
  // Judging every file would pass the above.
  expect(Math.min(totals.opened, totals.spared)).toBeGreaterThan(100);
});

test("a search through too many files asks, if a rule could deny one", () => {
  const files = Array.from({ length: 160_000 }, (_, index) => `${index}.ts`);
  const disk = { list: () => ({ files, folders: [], links: [] }), repositoryOf() {} };
  const place = { workspace: "/shop", home: "/home/dev", disk };
  expect(judgementOf(policyOf(RULES), "grep -r x .", "bash", place)).toMatchObject({
    verdict: "ask",
    reason: expect.stringContaining("too many files"),
  });
  expect(judgementOf(policyOf("allow"), "grep -r x .", "bash", place).verdict).toBe("allow");
});

test("a search through a large repository is judged, and one of which only the start is known asks", () => {
  const files = Array.from({ length: 60_000 }, (_, index) => `${index}.ts`);
  const verdictWith = (src) => {
    const list = (folder) => (folder === "/shop" ? { files: [], folders: ["src"], links: [] } : src);
    const place = { workspace: "/shop", home: "/home/dev", disk: { list, repositoryOf() {} } };
    return judgementOf(policyOf(RULES), "grep -r x .", "bash", place).verdict;
  };
  expect([{ files, folders: [], links: [] }, undefined].map(verdictWith)).toEqual(["allow", "ask"]);
});

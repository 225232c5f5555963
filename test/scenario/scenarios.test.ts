import { cpSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { CATEGORIES } from "../../src/model/categories.ts";
import { parseScenario } from "../../src/scenario/parse.ts";
import {
  CAPTURES,
  capture,
  cli,
  FIX_CART,
  fixture,
  folderWith,
  read,
  recordingOf,
  repo,
  TEAM,
} from "../support/index.ts";

function project() {
  const cwd = folderWith();
  for (const folder of ["scenarios", "recordings"]) cpSync(repo(folder), join(cwd, folder), { recursive: true });
  return {
    cwd,
    edit: (file, change) => writeFileSync(join(cwd, file), change(read(cwd, file))),
    test: (...flags) => cli(["test", ...flags], { cwd }),
  };
}

const swapGitLines = (text) => text.replace(/(.*"git \*".*\n)(.*"git push \*".*\n)/, "$2$1");
const withScenario = (scenario, ...flags) =>
  cli(["test", ...flags], { cwd: folderWith({ "scenarios/a.scenario.json": { policy: TEAM, ...scenario } }) });

test("swapping two lines of the example policy fails, and names the force push and the rule", () => {
  const shop = project();
  expect(shop.test().status).toBe(0);
  shop.edit("scenarios/policies/team.json", swapGitLines);
  const { status, stdout } = shop.test();
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /@ ..\/recordings\/fix-cart.msgpack\n {2}- deny .*git push --force origin main\n {2}\+ allow .*git push --force origin main\n.*bash "git \*" \(scenarios\/policies\/team.json:6\)/,
  );
  expect(cli(["test"], { cwd: shop.cwd, env: { FORCE_COLOR: "1" } }).stdout).toContain("\x1b[31m  - deny");
  expect(shop.test("--format", "markdown").stdout).toMatch(
    /\| `bash .*--force origin main` \| deny \| \*\*allow\*\* \|/,
  );
});

test("--update accepts recorded verdicts, but never an expect", () => {
  const shop = project();
  const before = read(shop.cwd, "scenarios/team.scenario.json");
  shop.edit("scenarios/policies/team.json", swapGitLines);
  expect(shop.test("--update").status).toBe(1);
  expect(read(shop.cwd, "scenarios/team.scenario.json")).toBe(before);
  expect(read(shop.cwd, "scenarios/team.verdicts.txt")).toMatch(/^allow .*--force/m);
  const failed = shop
    .test("--format", "json")
    .json()
    .scenarios[0].checks.filter(({ passed }) => !passed);
  expect(failed.map(({ recorded }) => recorded)).toEqual([false, false]);
});

describe("the verdict file", () => {
  const FILE = "scenarios/team.verdicts.txt";

  test("does not change when rules only move, nor when it is checked out on Windows", () => {
    const shop = project();
    shop.edit("scenarios/policies/team.json", (text) => `// A comment.\n${text}`);
    shop.edit(FILE, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
    expect(shop.test("--update")).toMatchObject({ status: 0, stdout: expect.not.stringContaining("wrote") });
  });

  test("fails when it is missing, lacks a call or has one too many", () => {
    const shop = project();
    shop.edit(FILE, (text) => text.replace("allow  bash   npm test\n", "").concat("deny   bash   reboot\n"));
    expect(shop.test()).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/\+ allow {2}bash {3}npm test\n[\s\S]*- deny {3}bash {3}reboot/),
    });
    rmSync(join(shop.cwd, FILE));
    expect(shop.test()).toMatchObject({ status: 1, stdout: expect.stringContaining("is missing") });
    expect(existsSync(join(shop.cwd, FILE))).toBe(false);
  });

  test("with merge markers is refused, and rewritten on request; from a newer version it is only refused", () => {
    const shop = project();
    shop.edit(FILE, (text) => `${text}<<<<<<< HEAD\n`);
    expect(shop.test()).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/verdicts.txt:\d+: expected a verdict/),
    });
    expect(shop.test("--update").status).toBe(0);
    shop.edit(FILE, (text) => text.replace("version 2", "version 3"));
    expect(shop.test("--update")).toMatchObject({ status: 2, stderr: expect.stringContaining("Upgrade") });
  });
});

test("a gate that checks nothing fails", () => {
  expect(cli(["test"])).toMatchObject({ status: 1, stdout: expect.stringContaining("nothing was tested") });
  expect(withScenario({ calls: [] })).toMatchObject({ status: 1, stdout: expect.stringContaining("empty") });
  expect(withScenario({ recordings: [recordingOf(capture(CAPTURES[0]).slice(0, 2))] }, "--update")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("no call"),
  });
});

test.each([
  ['{"policy": "p", "call": []}', 'a.json:1:17: "call" is not a scenario key. Rename it to "calls"'],
  ['{"policy": "p", "calls": [], "calls": []}', "given twice"],
  ['{"permission": "ask"}', "not a scenario"],
  ['{"policy": "p", "calls": [{"bash": "ls"}]}', 'no "expect"'],
  ['{"policy": "p", "calls": [{"bsah": "ls", "expect": "ask"}]}', 'Did you mean "bash"'],
  ['{"policy": "p", "calls": [{"bash": "ls", "edit": "a", "expect": "ask"}]}', "Keep one"],
  ['{"policy": "p", "calls": [{"bash": 1, "expect": "ask"}]}', "double quotes"],
  ['{"policy": "p", "workspace": "shop"}', "not an absolute path"],
  ['{"policy": "p", "agent": "hal"}', "not a known agent"],
])("%s is refused", (text, message) => {
  expect(() => parseScenario(text, "a.json")).toThrow(message);
});

test("a green test says which rules the agent will never ask about, if the scenario has that agent", () => {
  const scenario = { policy: fixture("cases/policies/files.json"), calls: [{ read: ".env", expect: "deny" }] };
  expect(withScenario(scenario)).toMatchObject({ status: 0, stdout: expect.not.stringContaining("fx") });
  expect(withScenario({ ...scenario, agent: "fx" })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/note: By default fx does not ask about read/),
  });
});

test("JUnit holds every check, with users' text escaped", () => {
  const { stdout } = withScenario(
    {
      calls: [
        { bash: 'echo "<&>" \x07', expect: "deny" },
        { bash: "git log", expect: "allow" },
      ],
    },
    "--format",
    "junit",
  );
  expect(stdout).toContain('<testsuites name="acp-fx" tests="2" failures="1">');
  expect(stdout).toMatch(/echo &#34;&#60;&#38;&#62;&#34; \\u0007"><failure message="expected deny, got ask/);
});

test("shards share out the scenarios, each exactly once", () => {
  const names = ["a", "b", "c"].map((name) => `scenarios/${name}.scenario.json`);
  const cwd = folderWith(
    Object.fromEntries(names.map((name) => [name, { policy: TEAM, calls: [{ bash: "ls", expect: "ask" }] }])),
  );
  const files = ["1/2", "2/2"].map((shard) =>
    cli(["test", "--shard", shard, "--format", "json"], { cwd })
      .json()
      .scenarios.map(({ file }) => file),
  );
  expect(files).toEqual([[names[0], names[2]], [names[1]]]);
  expect(cli(["test", "--shard", "3/2"], { cwd }).status).toBe(2);
});

test("coverage finds the rules that could be deleted or flipped unnoticed, and gates on them", () => {
  const permission = { "*": "ask", bash: { "git *": "allow", "git log *": "allow", "ls *": "allow", "rm *": "deny" } };
  const calls = [
    { bash: "git log", expect: "allow" },
    { bash: "ls && rm a", expect: "deny" },
    { bash: "make", expect: "ask" },
  ];
  const cwd = folderWith({ "p.json": { permission }, "scenarios/a.scenario.json": { policy: "../p.json", calls } });
  const { percent, rules } = cli(["test", "--coverage", "--format", "json"], { cwd }).json().coverage;
  expect(
    rules.map(({ pattern, decided, deletionNoticed, flipNoticed }) => [pattern, decided, deletionNoticed, flipNoticed]),
  ).toEqual([
    ["*", 1, false, true],
    ["git *", 0, false, false],
    ["git log *", 1, false, true],
    ["ls *", 1, false, false],
    ["rm *", 1, true, true],
  ]);
  expect([percent, ...["60", "61"].map((minimum) => cli(["test", "--min-coverage", minimum], { cwd }).status)]).toEqual(
    [60, 0, 1],
  );
});

describe("policy init", () => {
  test("writes a policy that its scenario covers in full, with no dead rule, and never overwrites", () => {
    const cwd = folderWith();
    expect(
      [
        ["policy", "init"],
        ["test", "--min-coverage", "100"],
        ["policy", "lint", "rules.json"],
      ].map((args) => cli(args, { cwd }).status),
    ).toEqual([0, 0, 0]);
    expect(cli(["replay", FIX_CART, "--policy", "rules.json", "--fail-on", "loosened"], { cwd }).status).toBe(0);
    rmSync(join(cwd, "rules.json"));
    expect(cli(["policy", "init"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("already exists"),
    });
    expect(existsSync(join(cwd, "rules.json"))).toBe(false);
  });

  test.each([
    ["team/p.json", "scenarios"],
    ["team", "team/scenarios"],
  ])("given %s, its scenario is in %s", (target, folder) => {
    const cwd = folderWith();
    cli(["policy", "init", target], { cwd });
    expect(cli(["test", folder], { cwd }).status).toBe(0);
  });
});

test("the JSON Schemas accept our files, refuse wrong ones, and offer every category", () => {
  const [policy, scenario] = ["policy", "scenario"].map((name) =>
    JSON.parse(read(repo(`schemas/${name}.schema.json`))),
  );
  const [isPolicy, isScenario] = [policy, scenario].map((schema) => new Ajv({ strict: false }).compile(schema));
  for (const file of [TEAM, repo("assets/starter/rules.json"), fixture("formats/policy-v1.json")])
    expect(isPolicy(parse(read(file))), file).toBe(true);
  for (const file of [
    repo("scenarios/team.scenario.json"),
    repo("assets/starter/rules.scenario.json"),
    fixture("formats/v1.scenario.json"),
  ])
    expect(isScenario(parse(read(file))), file).toBe(true);
  expect(
    [{}, { permission: { bash: "maybe" } }, { permission: { title: "allow" } }].map((value) => isPolicy(value)),
  ).toEqual([false, false, false]);
  expect([{}, { policy: "p", calls: [{ bash: "ls" }] }].map((value) => isScenario(value))).toEqual([false, false]);
  for (const offered of [policy.definitions.permission.anyOf[1].properties, scenario.properties.calls.items.properties])
    expect(Object.keys(offered)).toEqual(expect.arrayContaining(Object.keys(CATEGORIES)));
});

import { expect, test } from "vitest";
import { cli, fileWith, fixture, folderWith } from "../support/index.ts";
import { imported } from "../support/shown.ts";

const policy = () => fileWith({ permission: { read: { "*.env": "deny" } } });
const NAMES_FX = /(?<!acp-)\bfx\b|FX_/;

test("advice about fx goes only to those who have it", () => {
  const run = (home, ...args) => {
    const { stdout, stderr } = cli(args, { env: { HOME: home, XDG_STATE_HOME: home, PATH: "" } });
    return stdout + stderr;
  };
  const commands = [
    [["list"], /no recordings/i],
    [["policy", "lint", policy()], /0 dead rules/],
    [["replay", imported("codex-2.14.1-v2-plain"), "--policy", policy()], /\d+ requests?/],
  ];
  for (const [args, report] of commands) {
    const said = run(folderWith(), ...args);
    expect(said).toMatch(report);
    expect(said).not.toMatch(NAMES_FX);
  }
  expect(run(folderWith({ ".fx/settings.json": "{}" }), "policy", "lint", policy())).toMatch(NAMES_FX);
});

test("audit says what each call was, and what became of it", () => {
  expect(cli(["audit", fixture("formats/audit-v1-hooks.jsonl")]).stdout).toMatch(
    /allowed by policy +ls src\n.*rejected by policy +read settings.txt\n.*rejected by policy +grep \.\n/,
  );
});

test("diff does not blame a rule that went the other way", () => {
  const files = [{ "*": "ask" }, { "*": "allow", bash: { make: "deny" } }].map((permission) =>
    fileWith({ permission }),
  );
  expect(cli(["diff", ...files]).stdout).toMatch(/`make`: ask → deny, because line \d+, bash "make", is new/);
});

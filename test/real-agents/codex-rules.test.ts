// An imported `.rules` file against Codex's own verdicts on it.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { quoteWord } from "../../src/calls/commands.ts";
import { isStricter } from "../../src/model/verdict.ts";
import { imported } from "../support/imports.ts";
import { fixture, read, runs } from "../support/index.ts";
import { createWorld, pinned } from "./support/world.ts";

const VERDICTS = { allow: "allow", prompt: "ask", forbidden: "deny" };
const vendor = pinned(`@openai/codex-linux-${process.arch}/vendor`);
const CODEX = join(vendor, readdirSync(vendor)[0], "bin/codex");
const world = createWorld();

/** For each command, Codex's verdict and ours. `check` only matches a command, and never runs it. */
function compare(text, commands) {
  world.write({ "a.rules": text });
  const { verdict } = imported({ "a.rules": text });
  return commands.map((words) => {
    const args = ["execpolicy", "check", "--rules", "a.rules", "--", ...words];
    const { decision } = JSON.parse(
      execFileSync(CODEX, args, { cwd: world.workspace, env: world.env, stdio: "pipe" }).toString(),
    );
    const line = words.map(quoteWord).join(" ");
    return { line, theirs: VERDICTS[decision] ?? "ask", ours: verdict(line) };
  });
}

function trial(words, amount) {
  const word = fc.constantFrom(...words);
  const pattern = fc.array(fc.oneof(word, fc.uniqueArray(word, { minLength: 1, maxLength: 2 })), { maxLength: 2 });
  const rule = fc
    .tuple(pattern, fc.constantFrom(...Object.keys(VERDICTS)))
    .map(([rest, decision]) => `prefix_rule(pattern=${JSON.stringify(["tool", ...rest])}, decision="${decision}")\n`);
  const commands = fc.array(fc.array(word, { maxLength: 3 }), { minLength: 10, maxLength: 10 });
  const files = fc.sample(fc.tuple(fc.array(rule, { minLength: 2, maxLength: 6 }), commands), runs(amount));
  return files.flatMap(([rules, lines]) =>
    compare(
      rules.join(""),
      lines.map((rest) => ["tool", ...rest]),
    ),
  );
}

test("with plain words, every verdict is Codex's", () => {
  const results = trial(["a", "ab", "b"], 40);
  expect(new Set(results.map(({ theirs }) => theirs)).size).toBe(3);
  expect(results.filter(({ theirs, ours }) => ours !== theirs)).toEqual([]);
});

test("with words that a pattern cannot spell, no verdict is looser", () => {
  const results = trial(["a", "*", "a?", "b c", "it's", '"', "\\", "$X", "--a=b", "é"], 60);
  expect(results.filter(({ theirs }) => theirs === "deny").length).toBeGreaterThan(20);
  expect(results.filter(({ theirs, ours }) => isStricter(theirs, ours))).toEqual([]);
});

test("names, loops and choices are read as Codex reads them", () => {
  const lines = [
    "git log",
    "git reset a",
    "git push --dry-run",
    "git push --force",
    "pnpm publish",
    "npm test",
    "ls a",
  ];
  const results = compare(
    read(fixture("rules/default.rules")),
    lines.map((line) => line.split(" ")),
  );
  expect(results.filter(({ theirs, ours }) => ours !== theirs)).toEqual([]);
});

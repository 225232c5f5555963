// Lines that the records say only look, run by the real programs in a sandbox.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { literalWord } from "../../src/programs/_words.ts";
import { runs } from "../support/index.ts";
import { faultsOf } from "../support/program-faults.ts";
import { argumentsFor, lineOf } from "../support/program-lines.ts";
import { SCRIPTED } from "../support/program-scripts.ts";
import { allRecords, effectsOfLine } from "../support/programs.ts";
import { helpOf, isInstalled, newHome, runLines, sandboxFault } from "../support/sandbox.ts";
import { skipBecause } from "../support/tools.ts";

/** The only programs that are ever run. Nothing that manages packages, containers or a cloud belongs here. */
const DEBIAN =
  `ag arch b2sum base32 base64 basename cat cksum cmp column comm cut date df diff dirname du echo egrep expand expr
  fd fgrep file find fmt fold gawk getconf git grep groups head hexdump hostname iconv id join jq locale ls mawk md5sum nl nproc
  od paste printenv printf pwd readlink realpath rev rg sed seq sha1sum sha256sum sort stat strings tac tail test tr tree uname
  unexpand uniq wc whereis which whoami xxd zcat`.split(/\s+/);
const DEBIAN_NAMES = { fd: "fdfind" };

/** Programs that another starts with arguments of its own choosing. ag asks git for the global ignore file. */
const HELPERS = { egrep: ["grep"], fgrep: ["grep"], zcat: ["gzip", "cat"], ag: ["sh", "git"], git: ["git"] };

const fault = sandboxFault();
let shared;

function needs(program, skip) {
  const reason = fault ?? (isInstalled(program) ? undefined : `${program} is not installed`);
  if (reason) skipBecause(reason, skip);
}

/** Up to `amount` different lines that only look. */
function looking(command, words, amount) {
  const { numRuns } = runs(amount);
  const kept = new Set();
  for (const rest of fc.sample(words, numRuns * 8)) {
    const line = lineOf([...command, ...rest]);
    if (kept.size < numRuns && !effectsOfLine(line).does) kept.add(line);
  }
  return [...kept];
}

function linesFor({ path, record }, program, most) {
  const command = [program, ...path.slice(1)];
  const help = helpOf(shared, `${command.join(" ")} ${path.length > 1 ? "-h" : "--help"}`);
  const amount = Math.min(most, 4 + Math.round((record.options ?? "").split(/\s+/).length / 3));
  const examples = (record.examples?.looking ?? [])
    .filter((line) => line.split(" ")[0] === path[0] && !/[$<]/.test(line))
    .map((line) => line.replace(path[0], program));
  const scripts = SCRIPTED[path.join(" ")];
  return [
    ...examples,
    ...looking(command, argumentsFor(record, help), amount),
    ...(scripts ? looking(command, scripts, 60) : []),
  ];
}

test.for(DEBIAN)("%s only looks where its record says so", { timeout: runs(60_000).numRuns }, (name, { skip }) => {
  const program = DEBIAN_NAMES[name] ?? name;
  needs(program, skip);
  shared ??= newHome();
  const records = allRecords().filter(({ path, record }) => path[0] === name && (record.looks || record.inspect));
  expect(records).not.toEqual([]);
  const most = Math.min(24, Math.ceil(250 / records.length));

  const { outcomes, before, after } = runLines(
    shared,
    records.flatMap((entry) => linesFor(entry, program, most)),
  );
  if (after !== before) shared = undefined;
  const faults = outcomes.flatMap((outcome) =>
    faultsOf(outcome, effectsOfLine(outcome.line), HELPERS[name]).map((found) => `${outcome.line}  ${found}`),
  );
  expect(faults).toEqual([]);
  expect(after).toBe(before);
  // A line that the program rejects shows little.
  const accepted = outcomes.filter(
    ({ status, stderr, calls }) => calls.length > 1 && (status === 0 || (status === 1 && !stderr)),
  );
  expect(outcomes.length).toBeGreaterThanOrEqual(SCRIPTED[name] ? 60 : 2);
  expect(accepted.length).toBeGreaterThanOrEqual(SCRIPTED[name] ? 20 : 1);
});

describe("a wrong record is caught", () => {
  const use = (text, access, tree) => ({ word: literalWord(text), access, tree });

  test.for([
    ["sort -o out names.txt", {}, "changes a file"],
    ["find README.md -delete", {}, "changes a file"],
    ["sed '1e true' names.txt", {}, "starts sh"],
    ["gawk 1 /inet/tcp/0/127.0.0.1/9", {}, "opens a socket"],
    ["jq -n env", {}, "prints a secret variable"],
    ["cat .env", { files: [use(".env", "list")] }, "prints .env"],
    ["base64 .env", {}, "opens .env"],
    ["rg -g '*.ts' a src", { files: [use("src", "read", { skipsHidden: true })] }, "prints src/.hidden.ts"],
    ["grep -R a src", { files: [use("src", "read", {})] }, "prints ../outside/far.ts"],
    ["find src", { prints: [use("src", "list", { include: ["*.ts"] })] }, "lists src/key.pem"],
  ])("%s", ([line, claimed, expected], { skip }) => {
    needs(line.split(" ")[0], skip);
    const { outcomes, before, after } = runLines(newHome(), [line]);
    expect(faultsOf(outcomes[0], { files: [], ...claimed }).join("\n")).toContain(expected);
    expect(after !== before).toBe(expected === "changes a file");
  });

  test("from generated lines, when it takes an option that writes for a harmless one", ({ skip }) => {
    needs("sort", skip);
    const wrong = { options: "-r -o=", operands: "read...", looks: true };
    const lines = fc.sample(argumentsFor(wrong, ""), 20).map((rest) => lineOf(["sort", ...rest]));
    const { outcomes } = runLines(newHome(), lines);
    expect(outcomes.flatMap((outcome) => faultsOf(outcome, { files: [] })).join("\n")).toContain("changes a file");
  });
});

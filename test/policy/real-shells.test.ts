// Runs lines in real bash and zsh, with stub programs that only log their arguments.
import { spawnSync } from "node:child_process";
import { chmodSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { callFromSubject } from "../../src/calls/written.ts";
import { compile, matches } from "../../src/pattern/pattern.ts";
import { templateShape } from "../../src/plan/shell/spellings.ts";
import { folderWith, policyOf, read, runs, SHOP, verdictOf } from "../support/index.ts";
import { linesRunning, shellSoup, zshSoup } from "../support/shell-lines.ts";
import { needs, pathOf } from "../support/tools.ts";

const SHELLS = ["bash", "zsh"];
const STUB = '#!/bin/sh\nprintf "%s\\0" "${0##*/} $*" >> "$LOG"\n';
const bin = folderWith({ one: STUB, two: STUB });
for (const name of ["one", "two"]) chmodSync(join(bin, name), 0o755);
// Nothing else is on the PATH, so a random line can run nothing else.
for (const name of ["bash", "zsh", "sh", "env", "find", "xargs", "nice", "nohup", "timeout", "stdbuf"]) {
  const found = pathOf(name);
  if (found) symlinkSync(found, join(bin, name));
}

function commandsRunBy(line, shell = "bash") {
  // For a glob to match.
  const folder = folderWith({ x: "" });
  const log = join(folderWith(), "log");
  writeFileSync(log, "");
  spawnSync(join(bin, shell), ["-c", line], {
    cwd: folder,
    env: { PATH: bin, LOG: log, HOME: folder },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 5000,
  });
  return read(log)
    .split("\0")
    .slice(0, -1)
    .map((command) => command.trim());
}

test.for(SHELLS)("each command that %s runs is a part that was judged", (shell, { skip }) => {
  needs(shell, skip);
  let seen = 0;
  const property = fc.property(linesRunning(["one", "alpha", "beta"], ["two", "two gamma"]), (line) => {
    const commands = planCall(callFromSubject("bash", line), SHOP).parts.flatMap(({ source }) => source?.main ?? []);
    const judged = compile(
      commands.flatMap(({ words }) => templateShape(words)).filter((form) => /^(one|two)/.test(form)),
    );
    for (const command of commandsRunBy(line, shell)) {
      seen++;
      expect(
        [command, `${command} `].some((text) => matches(judged, text)),
        command,
      ).toBe(true);
    }
  });
  fc.assert(property, runs(300));
  expect(seen).toBeGreaterThan(250);
});

test.for(SHELLS)("a line of random syntax that makes %s run a denied command is never allowed", (shell, { skip }) => {
  needs(shell, skip);
  const soup = shell === "zsh" ? zshSoup : shellSoup;
  const policy = policyOf({ "*": "allow", bash: { "one *": "deny" } });
  const allowedLines = fc
    .tuple(soup, soup)
    .map(([before, after]) => `${before}one ${after}`)
    .filter((line) => verdictOf(policy, line) === "allow");
  const property = fc.property(allowedLines, (line) => {
    expect(commandsRunBy(line, shell).filter((command) => command.startsWith("one"))).toEqual([]);
  });
  fc.assert(property, runs(600));
});

test.each([
  "x='a[$(one)]'; : $((x))",
  "a='b[$'; a+='(one)]'; [[ $a -eq 1 ]]",
  "a='-v b[$'; a+='(one)]'; [ $a ]",
  "a='b[$'; a+='(one)]'; s=abc; : ${s:a}",
  "a='b[$'; a+='(one)]'; : ${!a}",
  "a='b[$'; a+='(one)]'; read \"$a\" <<< x",
  "a='b[$'; a+='(one)]'; let a",
  "a='b[$'; a+='(one)]'; c[a]=1",
  "a='b[$'; a+='(one)]'; c=([a]=1)",
  ": 'b[$''(one)]'; : $((_))",
  "a='$(one)'; : ${a@P}",
  "declare -a 'c=($(one))'",
  "mapfile -C one -c 1 <<< x",
  "shopt -s expand_aliases\nalias x=one\nx",
  "bash -oc pipefail one",
])("bash runs code out of plain text in %j, which is not allowed", (line) => {
  expect(commandsRunBy(line).join()).toContain("one");
  expect(verdictOf(policyOf({ "*": "allow", bash: { "one *": "deny" } }), line)).not.toBe("allow");
});

test.for([
  ": *(e:one:)",
  ": x(+one)",
  "=one",
  ": =(one)",
  "v='*(e:one:)'; : $~v",
  "v='*(e:one:)'; : ${~v}",
  "v='$(one)'; : ${(e)v}",
  "v='a[$(one)]'; a=(1); : $a[v]",
  "repeat 1 one",
  "noglob one",
  "nocorrect one",
  "true; - one",
  "() { one }",
  "() one",
  "{ true } always { one }",
  "{one}",
  "for i (1) one",
  "foreach i (1); one; end",
  "true &!one",
  "one\\",
  "one$~",
  "x=()one",
  ">=(one)",
  "repeat 1 coproc one; wait",
  "export NULLCMD=one; > y",
  "v=two; print -v v one; sh -c $v",
  "if [[ a ]] one",
  "true &! one",
  "coproc one; wait",
  "emulate sh -c one",
  "NULLCMD=one; > y",
  "READNULLCMD=one; < x",
  "functions[two]=one; two",
  "hash two==one; two",
  "chpwd_functions=(one); chpwd() { one; }; cd /",
  "print -v v one; $v",
  "setopt promptsubst; print -P '$(one)'",
  "zstyle -e a b one; zstyle -s a b v",
])("zsh runs code out of %j, which is not allowed", (line, { skip }) => {
  needs("zsh", skip);
  expect(commandsRunBy(line, "zsh").join()).toContain("one");
  expect(verdictOf(policyOf({ "*": "allow", bash: { "one *": "deny" } }), line)).not.toBe("allow");
});

// Denies that reach past a command's own words, and prompts that are not needed.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { callFromSubject } from "../../src/calls/written.ts";
import { liveContext } from "../../src/live/disk.ts";
import { recordedDisk, watchDisk } from "../../src/plan/findings.ts";
import { folderWith, policyOf, verdictOf } from "../support/index.ts";

const DENYING = policyOf({
  "*": "allow",
  bash: { "git push *": "deny", "rm -rf *": "deny", "make *": "ask" },
  read: { "*.env": "deny", "~/.ssh/**": "deny" },
});

test.each([
  ["rtk git push", "deny"],
  ["rtk -v proxy git push", "deny"],
  ["rtk proxy 'git push'", "deny"],
  ["rtk err echo 'a; git push'", "deny"],
  ["rtk read .env", "deny"],
  ["doppler run -p web -- git push", "deny"],
  ["doppler run --command 'git push'", "deny"],
  ["op run --env-file a -- git push", "deny"],
  ["aws-vault exec prod -- git push", "deny"],
  ["aws-vault exec prod git push", "deny"],
  ["nix develop --command git push", "deny"],
  ["devbox run git push", "deny"],
  ["with-lock --wait 5 git push origin", "ask"],
  ["with-lock /bin/rm -fr src", "ask"],
  ["with-lock 'cd a && git push'", "ask"],
  ["with-lock git status", "allow"],
  ["with-lock make", "allow"],
  ["man git push", "allow"],
  [`python3 -c 'open(".env").read()'`, "ask"],
  [`node -e 'execSync("git push")'`, "ask"],
  [`node -e 'spawnSync("git", ["push"])'`, "ask"],
  ["ruby <<'EOF'\nFile.read('~/.ssh/config')\nEOF", "ask"],
  [`node -p 'process.env.HOME + "process.env"'`, "allow"],
  [`python3 -c 'print("then git push")'`, "allow"],
  ['cat "$(go env GOMODCACHE)/a@v1/x.go"', "allow"],
  ["d=$(go env GOROOT); cat $d/src/x.go", "allow"],
  ["cat $(go env GOPATH)/../.ssh/config", "deny"],
  ["cat $(git rev-parse --show-toplevel)/.env", "deny"],
  ['d=$(mktemp -d) && echo a > "$d/a.txt"', "allow"],
  ["cat $(pwd)/a.txt $(npm root)/a/index.js", "allow"],
  ["rg a $(go env GOMODCACHE)/b", "allow"],
  ["action=-delete; find src $action", "ask"],
  ["git -c user.name=a -c commit.gpgsign=false commit", "allow"],
  ["git -c user.name=a -c core.editor=./a commit", "ask"],
  ["export GOPATH=~/.ssh; cat $(go env GOPATH)/config", "ask"],
  ["go() { echo ~/.ssh; }; cat $(go env GOPATH)/config", "ask"],
  ["cat $(go env GOPATH; echo)/config", "ask"],
])("%s is %s", (line, verdict) => {
  expect(verdictOf(DENYING, line)).toBe(verdict);
});

test.each([
  ["rtk go test ./...", "allow"],
  ["rtk test go test ./...", "allow"],
  ["rtk git status", "allow"],
  ["rtk cargo check", "allow"],
  ["cargo check", "ask"],
  ["rtk init", "ask"],
  ["GOCACHE=/tmp/a RUST_LOG=debug go test ./...", "allow"],
  ["DEBUG=a make", "allow"],
  ["RAILS_ENV=production go test", "ask"],
  ["GOFLAGS=-toolexec=./a go test", "ask"],
  ["GIT_PAGER=cat git log", "allow"],
  ["GIT_PAGER=./a git log", "ask"],
])("under narrow allows, %s is %s", (line, verdict) => {
  const bash = { "@readonly": "allow", "go test *": "allow", "rtk cargo *": "allow", "DEBUG=* make": "allow" };
  expect(verdictOf(policyOf({ bash }), line)).toBe(verdict);
});

const NOT_TO_MAIN = policyOf({ "*": "allow", bash: { "git push * main": "deny" } });

function repositories() {
  const root = folderWith({
    ".git/HEAD": "ref: refs/heads/main\n",
    "api/.git/HEAD": "ref: refs/heads/topic\n",
    "web/.git/HEAD": "ref: refs/heads/next\n",
    "web/.git/refs/remotes/origin/HEAD": "ref: refs/remotes/origin/next\n",
  });
  return { root, context: liveContext(root, []) };
}

test.each([
  ["git push", "deny", true],
  ["git push -u origin HEAD", "deny", true],
  ["git push origin topic:refs/heads/main", "deny", true],
  ["git push origin topic", "allow", false],
  ["git -C api push", "allow", false],
  ["cd api && git push", "allow", false],
  ["cd api && git checkout main && git push", "deny", true],
  ["git -C api switch other && git push", "deny", true],
  ["git switch -c topic && git push -u origin HEAD", "allow", false],
  ["git switch topic; git push", "deny", true],
  ["git -C web push", "allow", true],
])("on main, %s is %s", (line, verdict, publishes) => {
  const { context } = repositories();
  const { parts } = planCall(callFromSubject("bash", line), context);
  expect(verdictOf(NOT_TO_MAIN, line, "bash", context)).toBe(verdict);
  expect(parts.some(({ source }) => source?.classes?.["@publishes"])).toBe(publishes);
});

test("what is recorded keeps the branch of each call", () => {
  const { root, context } = repositories();
  const watch = watchDisk(context);
  const found = ["main", "topic"].map((branch) => {
    writeFileSync(join(root, ".git/HEAD"), `ref: refs/heads/${branch}\n`);
    planCall(callFromSubject("bash", "git push"), { ...context, ...watch.context });
    return watch.findings();
  });
  rmSync(join(root, ".git"), { recursive: true });
  const recorded = recordedDisk();
  const verdicts = found.map((findings) => {
    recorded.add(findings);
    return verdictOf(NOT_TO_MAIN, "git push", "bash", { ...context, ...recorded });
  });
  expect(verdicts).toEqual(["deny", "allow"]);
});

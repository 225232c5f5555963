import { expect, test } from "vitest";
import { claudeTranscript } from "../support/history.ts";
import { cli, fileWith, newFile } from "../support/index.ts";

const policy = fileWith({ permission: { "*": "allow", edit: { "*": "ask", "src/**": "allow", "infra/**": "deny" } } });
const write = (file_path) => ({ name: "Write", input: { file_path } });
const added = (command) => ({ command, output: "Preparing worktree (new branch 'fix')" });

/** For the last two calls, which write to `src` and to `infra` in that folder. An import must say the same. */
function verdictsIn(folder, ...before) {
  const transcript = fileWith(
    claudeTranscript([...before, write(`${folder}/src/a.ts`), write(`${folder}/infra/a.tf`)]),
  );
  const recording = newFile();
  cli(["import", transcript, "-o", recording]);
  const [direct, imported] = [transcript, recording].map((file) =>
    cli(["replay", file, "--policy", policy, "--format", "json"])
      .json()
      .unasked.slice(-2)
      .map(({ verdict }) => verdict),
  );
  expect(imported).toEqual(direct);
  return direct;
}

test.each([
  ["/home/dev/fix", added("git worktree add ../fix -b fix")],
  ["/tmp/fix", added("cd src && git worktree add /tmp/fix")],
  ["/srv/fix", { command: "git worktree list", output: "/home/dev/shop  1a2b3c4 [main]\n/srv/fix  5d6e7f8 [fix]" }],
  ["/srv/fix", { command: "git worktree list --porcelain", output: "worktree /home/dev/shop\n\nworktree /srv/fix\n" }],
  ["/home/dev/shop.worktrees/fix", "ls"],
  ["/home/dev/shop__worktrees/fix", "ls"],
])("a replay knows %s for a worktree, after %j", (folder, call) => {
  expect(verdictsIn(folder, call)).toEqual(["allow", "deny"]);
});

test.each([
  ["/home/dev/fix", { command: "git worktree add ../fix", output: "fatal: '../fix' already exists" }],
  ["/tmp/fix", added("cd ../other && git worktree add /tmp/fix")],
  ["/tmp/fix", added("git -C /srv/other worktree add /tmp/fix")],
  [
    "/srv/fix",
    { command: "git -C /srv/other worktree list", output: "/srv/other  1a2b3c4 [main]\n/srv/fix  5d6e7f8 [a]" },
  ],
  ["/home/dev/other.worktrees/fix", "ls"],
])("%s is no worktree of this repository, after %j", (folder, call) => {
  expect(verdictsIn(folder, call)).toEqual(["ask", "ask"]);
});

// Going over the word again from each of its letters would run into the time-out.
test("a worktree is found beside a very long word", () => {
  const call = `echo ${"a".repeat(250_000)} > ../shop.worktrees/fix/data`;
  expect(verdictsIn("/home/dev/shop.worktrees/fix", call)).toEqual(["allow", "deny"]);
});

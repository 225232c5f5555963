// How git's record reads a line.
import { expect, test } from "vitest";
import { effectsOfLine, filesOf, inspectionOf, invocationOf } from "../support/programs.ts";

const optionsIn = (line) => [
  ...invocationOf(line).options.map(({ names }) => names.at(-1)),
  ...(inspectionOf(line).implies ?? []),
];

test.each([
  ["git push -uf origin topic", "--set-upstream --force"],
  ["git push origin +main", "--force"],
  ["git push origin :topic", "--delete"],
  ["git push origin :", ""],
  ["git push --mirror", "--mirror --force --delete"],
  ["git push --force-with-lease", "--force-with-lease"],
  ["git push origin main -o -f", "--push-option"],
  ["git reset --har", "--hard"],
  ["git clean -xdf", "-x -d --force"],
  ["git commit -nm message", "--no-verify --message"],
  ['git commit -m "-n"', "--message"],
  ["git commit -mn", "--message"],
  ["git commit -uno", "--untracked-files"],
  ["git branch -D topic", "--delete --force"],
  ["git rebase main -i", "--interactive"],
])("%s has the options: %s", (line, options) => {
  expect(optionsIn(line).join(" ")).toBe(options);
});

test.each([
  ["git show HEAD:.env", ["read .env"]],
  ["git show --stat :0:.env", ["read .env"]],
  ["git show 'main@{2024-01-01 10:00}:.env'", ["read .env"]],
  ['git show "$rev:.env"', ["read .env"]],
  ["git cat-file blob HEAD:.env", ["read .env"]],
  ["git cat-file -s HEAD:.env", ["list .env"]],
  ["git diff main .env", ["read main", "read .env"]],
  ["git diff main -- . ':!docs' ':(top).env'", ["read .", "read .env"]],
  ["git diff :/.env", ["read .env"]],
  ["git diff --stat -- .env", ["list .env"]],
  ["git diff --stat -p -- .env", ["read .env"]],
  ["git diff --no-index a b", ["read a/**", "read b/**"]],
  ["git diff empty ~/.ssh", ["read empty/**", "read ~/.ssh/**"]],
  ["git log --grep .env -- a", ["list a"]],
  ["git -p log -- .env", ["list .env"]],
  ["git log -p -- .env", ["read .env"]],
  ["git log -L1,5:.env", ["read .env"]],
  ["git blame --contents .env a", ["read a", "read .env"]],
  ["git status .env", ["list .env"]],
  ["git status -v .env", ["read .env"]],
  ["git grep .env", ["read ./**"]],
  ["git grep word main", ["read main/**", "read ./**"]],
  ["git grep word main -- src", ["read src/**"]],
  ["git grep -e word -- src", ["read src/**"]],
  ["git grep -- -word src/a.ts", ["read src/a.ts/**"]],
  ["git grep word -- 'src/*.ts'", ["read src//**"]],
  ["git config -f .env --get user.name", ["read .env"]],
  ["git config -f a.ini user.name b", ["write a.ini"]],
  ["git add .env", ["read .env"]],
  ["git commit -m .env -F notes", ["read notes"]],
  ["git rm -r infra", ["delete infra/**"]],
  ["git rm --cached .env", ["list .env"]],
  ["git rm --cached --no-cached .env", ["delete .env"]],
  ["git mv a b", ["move a/**", "write b"]],
  ["git restore -s main a", ["write a"]],
  ["git restore --staged a", ["list a"]],
  ["git restore -SW a", ["write a"]],
  ["git checkout main -- a", ["write a"]],
  ["git checkout -b topic main", []],
  ["git clean -f build", ["delete build"]],
])("%s uses %j", (line, files) => {
  expect(filesOf(line)).toEqual(files);
});

test.each([
  ["git grep word", { skipsIgnored: true }],
  ["git grep --no-index word", { skipsIgnored: false }],
  ["git grep --untracked --no-exclude-standard word", { skipsIgnored: false }],
  ["git grep word -- '*.ts'", { skipsIgnored: true, include: ["*.ts"] }],
])("%s searches %j", (line, tree) => {
  expect(effectsOfLine(line).files.map((file) => file.tree)).toEqual([{ ...tree, excludeFolders: [".git"] }]);
});

test("a lone operand of checkout might be any file", () => {
  expect(effectsOfLine("git checkout a.ts").unknown.map(({ text }) => text)).toEqual(["a.ts"]);
});

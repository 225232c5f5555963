// The git commands that change the working tree, the index or the history.

import {
  afterDashes,
  each,
  group,
  has,
  INSPECTED_RUNNER,
  joined,
  NETWORK,
  onNames,
  RUNS,
  running,
  uses,
  valuesOf,
} from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { CHECKOUT, REMOVE_WORKTREE, SWITCH } from "./git-classes.ts";
import { STASH_LIST, STASH_SHOW } from "./git-history.ts";
import { pathsOf } from "./git-paths.ts";

const FILES = "changes the working tree";
const INDEX = "changes the index";
const COMMITS = "changes the history";
const STASH = "changes the stash";

const PATHSPEC_FILE = "--pathspec-from-file=";
const SWITCHING = `-q|--quiet --recurse-submodules? --no-recurse-submodules --progress --no-progress -m|--merge --conflict=`;
const BRANCHING = `--guess --no-guess -d|--detach -t|--track? --no-track --orphan= --overwrite-ignore --no-overwrite-ignore
  --ignore-other-worktrees`;
const RESTORING =
  "--overlay --no-overlay -2|--ours -3|--theirs -p|--patch --ignore-skip-worktree-bits --pathspec-file-nul";
export const MERGING = `-s|--strategy= -X|--strategy-option= -S|--gpg-sign? --no-gpg-sign --signoff --autostash
  --no-autostash --verify --no-verify -n|--no-stat --stat -q|--quiet -v|--verbose --ff --no-ff`;
const PICKING = `--quit --continue --abort --skip --cleanup= -n|--no-commit -e|--edit --no-edit -s|--signoff -m|--mainline=
  --rerere-autoupdate --strategy= -X|--strategy-option= -S|--gpg-sign? --no-gpg-sign`;
const STASHING = `-k|--keep-index --no-keep-index -S|--staged -p|--patch -q|--quiet -u|--include-untracked -a|--all
  -m|--message= --pathspec-file-nul`;

/** An unknown option may turn this one off again, as `--no-dry-run` does. */
const surelyHas = (invocation: Invocation, names: string): boolean =>
  has(invocation, names) && invocation.unsure.length === 0;

function inspectCheckout(invocation: Invocation): Inspection {
  const { operands, beforeDashes } = invocation;
  if (beforeDashes !== undefined) return { files: uses("write", pathsOf(afterDashes(invocation))) };
  if (has(invocation, "-b -B --orphan --detach --track")) return { files: [] };
  // The first may be a branch or a file.
  return { files: uses("write", pathsOf(operands.slice(1))), unknown: operands.slice(0, 1) };
}

function inspectRestore(invocation: Invocation): Inspection {
  const keepsFiles = surelyHas(invocation, "--staged") && !has(invocation, "--worktree");
  return { files: uses(keepsFiles ? "list" : "write", pathsOf(invocation.operands)) };
}

function inspectRm(invocation: Invocation): Inspection {
  const paths = pathsOf(invocation.operands);
  if (surelyHas(invocation, "--cached --dry-run")) return { files: uses("list", paths) };
  return { files: uses("delete", paths, has(invocation, "-r") ? { skipsIgnored: true } : undefined) };
}

function inspectClean(invocation: Invocation): Inspection {
  const paths = pathsOf(invocation.operands);
  return surelyHas(invocation, "--dry-run")
    ? { files: uses("list", paths), does: false }
    : { files: uses("delete", paths) };
}

function inspectMv({ operands }: Invocation): Inspection {
  const sources = operands.slice(0, -1);
  const targets = uses("write", operands.slice(-1)).map((target) => ({ ...target, receives: sources }));
  return { files: [...uses("move", sources, {}), ...targets] };
}

/** One word is shell text, and several are a command. */
function inspectForeach({ operands }: Invocation): Inspection {
  return operands.length === 1 ? running([], [joined(operands)]) : running(operands);
}

/** It changes no file, but it puts files into the history. As `unknown`, they also meet a deny of edits. */
const storesPaths = ({ operands }: Invocation): Inspection => ({
  files: uses("read", pathsOf(operands)),
  unknown: pathsOf(operands),
});

const FILTERS = `--setup= --env-filter= --tree-filter= --index-filter= --parent-filter= --msg-filter= --commit-filter=
  --tag-name-filter=`;

export const CHANGES: Records = {
  "add|stage": {
    options: `-n|--dry-run -v|--verbose -i|--interactive -p|--patch -e|--edit -f|--force -u|--update --renormalize
      -N|--intent-to-add -A|--all|--no-ignore-removal --ignore-removal|--no-all --refresh --ignore-errors --ignore-missing
      --sparse --chmod= --pathspec-file-nul`,
    operands: "text...",
    does: INDEX,
    fileOptions: { read: PATHSPEC_FILE },
    inspect: storesPaths,
  },
  commit: {
    options: `-q|--quiet -v|--verbose --author= --date= -m|--message= -c|--reedit-message= -C|--reuse-message= --fixup= --squash=
      --reset-author --trailer= -s|--signoff --no-signoff -e|--edit --no-edit --cleanup= --status --no-status
      -S|--gpg-sign? --no-gpg-sign -a|--all -i|--include --interactive -p|--patch -o|--only -n|--no-verify --verify
      --dry-run --short --branch --ahead-behind --porcelain --long -z|--null --amend --no-post-rewrite
      -u|--untracked-files? --pathspec-file-nul --allow-empty --allow-empty-message`,
    operands: "text...",
    does: COMMITS,
    fileOptions: { read: `-F|--file= -t|--template= ${PATHSPEC_FILE}` },
    inspect: storesPaths,
  },
  reset: {
    options: `-q|--quiet --refresh --no-refresh --mixed --soft --hard --merge --keep --recurse-submodules? -p|--patch
      -N|--intent-to-add --pathspec-file-nul`,
    fileOptions: { read: PATHSPEC_FILE },
    operands: "list...",
    does: "changes the index, the branch or the working tree",
  },
  checkout: {
    ...onNames(FILES, `${SWITCHING} ${BRANCHING} ${RESTORING} -b= -B= -l -f|--force`),
    fileOptions: { read: PATHSPEC_FILE },
    inspect: inspectCheckout,
    ...CHECKOUT,
  },
  switch: {
    ...onNames(FILES, `${SWITCHING} ${BRANCHING} -c|--create= -C|--force-create= -f|--force|--discard-changes`),
    ...SWITCH,
  },
  restore: {
    ...onNames(FILES, `${SWITCHING} ${RESTORING} -s|--source= -S|--staged -W|--worktree --ignore-unmerged`),
    fileOptions: { read: PATHSPEC_FILE },
    inspect: inspectRestore,
  },
  rm: {
    ...onNames(INDEX, "-n|--dry-run -q|--quiet --cached -f|--force -r --ignore-unmatch --sparse --pathspec-file-nul"),
    fileOptions: { read: PATHSPEC_FILE },
    inspect: inspectRm,
  },
  mv: { ...onNames(FILES, "-v|--verbose -n|--dry-run -f|--force -k --sparse"), inspect: inspectMv },
  clean: {
    ...onNames("removes untracked files", "-q|--quiet -n|--dry-run -f|--force -d -e|--exclude= -x -X"),
    activeOptions: { "can remove untracked files": "-i|--interactive" },
    inspect: inspectClean,
    examples: {
      looking: ["git clean -nd", "git clean -fdX --dry-run"],
      acting: ["git clean -fd", "git clean -n --no-dry-run"],
    },
  },
  apply: {
    options: `--exclude= --include= -p= --no-add --stat --numstat --summary --check --index -N|--intent-to-add --cached
      --unsafe-paths --apply -3|--3way -z -C= --whitespace= --ignore-space-change --ignore-whitespace -R|--reverse
      --unidiff-zero --reject --allow-overlap -v|--verbose -q|--quiet --inaccurate-eof --recount --allow-empty`,
    fileOptions: { write: "--directory= --build-fake-ancestor=" },
    operands: "read...",
    does: "changes the files that a patch names",
  },
  am: {
    options: `-s|--signoff -k|--keep -3|--3way -i|--interactive -n|--no-verify -q|--quiet -p= -C= --directory= --exclude=
      --include= --whitespace= --patch-format= --empty= -r|--continue|--resolved --skip --abort --quit -S|--gpg-sign?`,
    operands: "read...",
    does: COMMITS,
  },
  merge: {
    options: `${MERGING} --summary --log? --squash --commit --no-commit -e|--edit --no-edit --cleanup= --ff-only
      --rerere-autoupdate --verify-signatures -m|--message= --into-name= --abort --quit --continue
      --allow-unrelated-histories --progress --overwrite-ignore`,
    operands: "text...",
    does: COMMITS,
    fileOptions: { read: "-F|--file=" },
  },
  rebase: {
    options: `${MERGING} --onto= --keep-base --committer-date-is-author-date --reset-author-date|--ignore-date -C=
      --ignore-whitespace --whitespace= -f|--force-rebase --continue --skip --abort --quit --edit-todo
      --show-current-patch --apply -m|--merge -i|--interactive --rerere-autoupdate --empty= --keep-empty --autosquash
      --no-autosquash --update-refs -x|--exec= -r|--rebase-merges? --fork-point --no-fork-point --root
      --reschedule-failed-exec --reapply-cherry-picks`,
    operands: "text...",
    does: COMMITS,
    switchesTo: ({ operands }) => operands[1],
    runs: INSPECTED_RUNNER,
    inspect: (invocation) => running([], valuesOf(invocation, "--exec")),
  },
  "cherry-pick": onNames(
    COMMITS,
    `${PICKING} -x --ff --allow-empty --allow-empty-message --keep-redundant-commits --empty=`,
  ),
  revert: onNames(COMMITS, `${PICKING} --reference`),
  "filter-branch": {
    ...onNames(COMMITS, `${FILTERS} --subdirectory-filter= --original= --state-branch= -d= -f|--force --prune-empty`),
    runs: { ...INSPECTED_RUNNER, moves: true },
    inspect: (invocation) => running([], valuesOf(invocation, FILTERS.replaceAll("=", ""))),
  },
  stash: {
    // With an option first it is `git stash push`, and a later `list` is a path.
    activeOptions: { [STASH]: `${STASHING} ${PATHSPEC_FILE}` },
    does: STASH,
    subcommands: {
      list: STASH_LIST,
      show: STASH_SHOW,
      push: { options: STASHING, fileOptions: { read: PATHSPEC_FILE }, does: STASH },
      save: onNames(STASH, STASHING),
      ...each("pop apply", onNames(FILES, "--index -q|--quiet")),
      ...each("drop clear branch create store", onNames(STASH, "-q|--quiet -m|--message=")),
    },
    examples: {
      looking: ["git stash list", "git stash show -p stash@{0}"],
      acting: ["git stash", "git stash drop", "git stash -p list", "git stash list -- --output=out.txt"],
    },
  },
  worktree: {
    ...group("changes a worktree", "lock unlock repair", {
      list: { options: "--porcelain -z -v|--verbose --expire=", operands: "text...", looks: true },
      add: {
        options: `-f|--force -b= -B= --orphan -d|--detach --checkout --no-checkout --lock --reason= -q|--quiet --track
          --no-track --guess-remote`,
        operands: "write text",
        does: "adds a worktree",
      },
      remove: { options: "-f|--force", operands: "delete", does: "removes a worktree", ...REMOVE_WORKTREE },
      move: { options: "-f|--force", operands: "move write", does: "moves a worktree" },
      prune: onNames("changes a worktree", "-n|--dry-run -v|--verbose --expire="),
    }),
    examples: { looking: ["git worktree list --porcelain"], acting: ["git worktree prune"] },
  },
  bisect: group(FILES, "start bad good new old terms skip next reset visualize|view replay log", {
    run: { syntax: "text", runs: { as: "runner" } },
  }),
  submodule: {
    ...group("works on submodules", "status init summary sync absorbgitdirs set-branch set-url", {
      add: { options: "-b|--branch= -f|--force --name= --reference= --depth=", does: NETWORK },
      update: {
        options: `--init --remote -N|--no-fetch -f|--force --checkout --merge --rebase --recursive --reference= --depth=
          -j|--jobs= --filter=`,
        does: NETWORK,
      },
      deinit: { options: "-f|--force --all", does: FILES },
      foreach: { options: "--recursive -q|--quiet", runs: { as: "runner", moves: true }, inspect: inspectForeach },
    }),
    options: "-q|--quiet --cached",
  },
  difftool: {
    options: "-x|--extcmd= -t|--tool= -d|--dir-diff -y|--no-prompt --prompt -g|--gui --cached|--staged",
    does: RUNS,
    runs: INSPECTED_RUNNER,
    inspect: (invocation) => running([], valuesOf(invocation, "--extcmd")),
  },
  notes: { ...group("works on notes", "list show add copy append edit merge remove prune get-ref"), options: "--ref=" },
  "sparse-checkout": group(FILES, "list set add reapply disable init"),
  init: {
    options: "-q|--quiet --bare --template= --separate-git-dir= -b|--initial-branch= --shared?",
    does: "makes a repository",
  },
  gc: onNames("removes unreachable objects", "-q|--quiet --prune? --no-prune --aggressive --auto --force --cruft"),
  prune: onNames("removes unreachable objects", "-n|--dry-run -v|--verbose --progress --expire="),
  "hash-object": {
    options: "-t= -w --stdin --stdin-paths --no-filters --literally --path=",
    operands: "read...",
    does: "can run filters and store objects",
  },
  archive: {
    options: "--format= --prefix= --remote= --exec= -l|--list -v|--verbose",
    fileOptions: { read: "--add-file=", write: "-o|--output=" },
    does: "makes an archive",
  },
  "format-patch": { fileOptions: { write: "-o|--output-directory= --output=" }, does: "writes patches" },
  ...each("update-index read-tree", { does: INDEX }),
  ...each("filter-repo replace", { does: COMMITS }),
  ...each("help mergetool", { does: RUNS }),
};

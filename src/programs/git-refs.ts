// The git commands that list names and settings in one form, and change them in another.

import { each, has, NETWORK, onNames, PRINTS_SETTINGS, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import { CHECKS_SIGNATURES } from "./git-history.ts";

/** Any of these makes the operands of `branch` and `tag` patterns. */
const FILTERS = "--contains= --no-contains= --merged= --no-merged= --points-at=";
const LISTING = `${FILTERS} --sort= --format= --color? --no-color --omit-empty`;

function doesByFormat(invocation: Invocation): string | undefined {
  const mayCheck = valuesOf(invocation, "--format --sort").some(
    ({ computed, text }) => computed || /signature/.test(text),
  );
  return mayCheck ? CHECKS_SIGNATURES : undefined;
}

function listsUnlessNamed(invocation: Invocation, listers: string, does: string): Inspection {
  const lists = invocation.operands.length === 0 || has(invocation, `${listers} ${FILTERS.replaceAll("=", "")}`);
  return { does: lists ? doesByFormat(invocation) : does };
}

/** Any other key may hold a token, as `http.extraHeader`, `url.*.insteadOf` and an alias often do. */
const PLAIN_KEY = new RegExp(
  `^(${[
    "user\\.(name|email)",
    "core\\.(autocrlf|bare|editor|eol|excludesfile|filemode|hookspath|ignorecase|pager|sparsecheckout|symlinks|worktree)",
    "core\\.repositoryformatversion",
    "(commit|tag)\\.(gpgsign|template)",
    "(color|extensions|fetch|init|pull|rebase|rerere|status)\\.\\w+",
    "push\\.(default|autosetupremote|followtags)",
    "merge\\.(ff|conflictstyle|tool)",
    "gpg\\.format",
    "branch\\..+\\.(remote|pushremote|merge|rebase)",
    "remote\\..+\\.(url|pushurl|fetch)",
  ].join("|")})$`,
  "i",
);

const CHANGES_SETTINGS = "changes git's settings";

function readsSetting(invocation: Invocation): Inspection {
  const [key] = invocation.operands;
  const isPlain = key !== undefined && !key.computed && PLAIN_KEY.test(key.text);
  return { files: uses("read", valuesOf(invocation, "--file")), does: isPlain ? false : PRINTS_SETTINGS };
}

function changesSetting(invocation: Invocation): Inspection {
  return { files: uses("write", valuesOf(invocation, "--file")), does: CHANGES_SETTINGS };
}

const CONFIG_CHANGES = "--replace-all --add --unset --unset-all --rename-section --remove-section --edit";

function inspectConfig(invocation: Invocation): Inspection {
  const hasValue = invocation.operands.length > 1 && !has(invocation, "--get --get-all --get-regexp --get-urlmatch");
  return hasValue || has(invocation, CONFIG_CHANGES) ? changesSetting(invocation) : readsSetting(invocation);
}

const CONFIG: ProgramRecord = {
  options: `--global --system --local --worktree -f|--file= --fixed-value -t|--type= --bool --int --bool-or-int
    --bool-or-str --path --expiry-date -z|--null --name-only --includes --no-includes --show-origin --show-scope --default=
    --get --get-all --all --value= --comment=`,
  activeOptions: {
    [CHANGES_SETTINGS]: CONFIG_CHANGES.replace("--edit", "-e|--edit"),
    [PRINTS_SETTINGS]: "-l|--list --get-regexp --get-urlmatch --get-color --get-colorbool --blob= --regexp --url=",
  },
  // `git config user.name --get` sets the name to "--get".
  syntax: "posix",
  operands: "text...",
};

const changesRemotes = (options = ""): ProgramRecord => onNames("changes a remote", options);

export const REFS: Records = {
  branch: {
    options: `${LISTING} -v|--verbose -q|--quiet -r|--remotes -a|--all -l|--list --show-current --abbrev? --no-abbrev
      --column? --no-column -i|--ignore-case`,
    activeOptions: {
      "changes a branch": `-d|--delete -m|--move -c|--copy -f|--force -t|--track? --no-track -u|--set-upstream-to=
        --unset-upstream --create-reflog --edit-description --recurse-submodules`,
    },
    shorthands: { "-D": "--delete --force", "-M": "--move --force", "-C": "--copy --force" },
    operands: "text...",
    looks: true,
    inspect: (invocation) => listsUnlessNamed(invocation, "--list", "changes a branch"),
    switchesTo: (invocation) =>
      has(invocation, "--move") && invocation.operands.length === 1 ? invocation.operands[0] : undefined,
    examples: {
      looking: [
        "git branch -vv",
        "git branch -a --contains HEAD",
        "git branch --list 'a*'",
        "git branch --show-current",
      ],
      acting: [
        "git branch topic",
        "git branch -v topic",
        "git branch --sort=refname topic",
        "git branch --list --no-list topic",
        "git branch -D topic",
        "git branch --unset-upstream",
        "git branch --format='%(signature)'",
      ],
    },
  },
  tag: {
    options: `${LISTING} -l|--list -n? --column? --no-column -i|--ignore-case`,
    fileOptions: { read: "-F|--file=" },
    activeOptions: {
      "changes a tag": `-d|--delete -a|--annotate -m|--message= -F|--file= -e|--edit -s|--sign --no-sign --cleanup=
        -u|--local-user= -f|--force --create-reflog --trailer=`,
      [CHECKS_SIGNATURES]: "-v|--verify",
    },
    operands: "text...",
    looks: true,
    inspect: (invocation) => listsUnlessNamed(invocation, "--list -n", "changes a tag"),
    examples: {
      looking: ["git tag", "git tag -l 'v*' --sort=-creatordate", "git tag --points-at HEAD"],
      acting: ["git tag v1", "git tag --sort=refname v1", "git tag -d v1", "git tag -v v1"],
    },
  },
  "for-each-ref": {
    options: `${LISTING} -s|--shell -p|--perl --python --tcl --count= --ignore-case --exclude= --include-root-refs`,
    operands: "text...",
    looks: true,
    inspect: (invocation) => ({ does: doesByFormat(invocation) }),
    examples: {
      looking: ["git for-each-ref --format='%(refname:short)' refs/heads"],
      acting: ["git for-each-ref --sort=signature:grade"],
    },
  },
  "symbolic-ref": {
    options: "-q|--quiet --short --recurse --no-recurse",
    activeOptions: { "changes a reference": "-d|--delete -m=" },
    operands: "text...",
    inspect: ({ operands }) => ({ does: operands.length > 1 || operands[0]?.computed ? "changes a reference" : false }),
    examples: { looking: ["git symbolic-ref --short HEAD"], acting: ["git symbolic-ref HEAD refs/heads/topic"] },
  },
  "update-ref": onNames("changes a reference", "-d -m= --no-deref --stdin -z --create-reflog"),
  remote: {
    options: "-v|--verbose",
    operands: "text...",
    inspect: ({ operands }) => (operands.length === 0 ? { does: false } : {}),
    subcommands: {
      "get-url": { options: "--push --all", operands: "text...", looks: true },
      add: changesRemotes("-f|--fetch --tags --no-tags -t|--track= -m|--master= --mirror?"),
      "remove|rm": changesRemotes(),
      rename: changesRemotes("--progress --no-progress"),
      "set-url": changesRemotes("--push --add --delete"),
      "set-head": changesRemotes("-a|--auto -d|--delete"),
      "set-branches": changesRemotes("--add"),
      ...each("show prune update", onNames(NETWORK, "-n|--dry-run -p|--prune")),
    },
    examples: {
      looking: ["git remote", "git remote -v", "git remote get-url origin"],
      acting: ["git remote show origin", "git remote -v add a b"],
    },
  },
  config: {
    ...CONFIG,
    inspect: inspectConfig,
    subcommands: {
      get: { ...CONFIG, inspect: readsSetting },
      list: { ...CONFIG, inspect: (invocation) => ({ ...readsSetting(invocation), does: PRINTS_SETTINGS }) },
      ...each("set unset rename-section remove-section edit", { ...CONFIG, inspect: changesSetting }),
    },
    examples: {
      looking: ["git config --get user.name", "git config user.email", "git config --global --get core.editor"],
      acting: [
        "git config user.name a",
        "git config user.name --get",
        "git config --unset user.name",
        "git config --list",
        "git config --get http.extraHeader",
        "git config --get-regexp user.name",
        "git config list user.name",
      ],
    },
  },
};

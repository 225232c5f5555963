// The git commands that show commits and differences. They share two long lists of options.

import { givenComputed, has, onNames, RUNS, uses, valuesOf, without } from "./_helpers.ts";
import type { FileUse, Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import type { Word } from "./_words.ts";
import { revisionsAndPaths } from "./git-paths.ts";

/** With these, the lines of a file are shown, or searched. */
const CONTENT = `-p|-u|--patch -U|--unified? --patch-with-raw --patch-with-stat --word-diff? --word-diff-regex= --color-words?
  --binary --check -W|--function-context -S= -G= -c --cc --dd --diff-merges=`;
/** With these alone, only names and counts are shown. */
const SUMMARIES = `-s|--no-patch --raw --stat? --compact-summary --numstat --shortstat -X|--dirstat? --dirstat-by-file?
  --summary --name-only --name-status -q|--quiet`;

const DIFF = `${CONTENT} ${SUMMARIES} --output-indicator-new= --output-indicator-old= --output-indicator-context=
  --indent-heuristic --no-indent-heuristic --minimal --patience --histogram --anchored= --diff-algorithm= --stat-width=
  --stat-name-width= --stat-graph-width= --stat-count= --cumulative -z --submodule? --color? --no-color --color-moved?
  --no-color-moved --color-moved-ws= --no-color-moved-ws --no-renames --rename-empty --no-rename-empty
  --ws-error-highlight= --full-index --abbrev? --no-abbrev -B|--break-rewrites? -M|--find-renames? -C|--find-copies?
  --find-copies-harder -D|--irreversible-delete -l= --diff-filter= --find-object= --pickaxe-all --pickaxe-regex --skip-to=
  --rotate-to= -R --relative? --no-relative -a|--text --ignore-cr-at-eol --ignore-space-at-eol -b|--ignore-space-change
  -w|--ignore-all-space --ignore-blank-lines -I|--ignore-matching-lines= --inter-hunk-context= --exit-code --no-ext-diff
  --no-textconv --ignore-submodules? --src-prefix= --dst-prefix= --no-prefix --default-prefix --line-prefix=
  --ita-invisible-in-index --ita-visible-in-index -r -t -m --root --no-diff-merges --combined-all-paths`;

const CHOOSING = `--skip= --since|--after= --since-as-filter= --until|--before= --max-age= --min-age= --author=
  --grep= --grep-reflog= --all-match --invert-grep -i|--regexp-ignore-case --basic-regexp
  -E|--extended-regexp -F|--fixed-strings -P|--perl-regexp --remove-empty --merges --no-merges --min-parents? --max-parents?
  --no-min-parents --no-max-parents --first-parent --exclude-first-parent-only --not --all --branches? --tags? --remotes?
  --glob= --exclude= --exclude-hidden= --reflog --single-worktree --ignore-missing --bisect --cherry-mark --cherry-pick
  --left-only --right-only --cherry -g|--walk-reflogs --merge --boundary --simplify-by-decoration --show-pulls
  --full-history --dense --sparse --simplify-merges --ancestry-path? --date-order --author-date-order --topo-order
  --reverse --no-walk? --do-walk`;

const FORMATTING = `--pretty|--format? --abbrev-commit --no-abbrev-commit --oneline --encoding= --expand-tabs?
  --no-expand-tabs --notes|--show-notes? --no-notes --standard-notes --no-standard-notes --no-show-signature
  --relative-date --date= --parents --children --left-right --graph --no-graph --show-linear-break?`;

const REVISIONS = `${CHOOSING} -n|--max-count= --committer= ${FORMATTING}`;

const LOG = `${DIFF} ${REVISIONS} -L= --follow --no-follow --decorate? --no-decorate --decorate-refs= --decorate-refs-exclude=
  --clear-decorations --source --mailmap|--use-mailmap --no-mailmap|--no-use-mailmap --full-diff --log-size`;

export const CHECKS_SIGNATURES = "runs a program to check signatures";
const MERGES_AGAIN = "merges again, which can run a merge driver";

const namesIn = (options: string): string => options.replace(/[|=?]/g, " ");
const mayMatch = (word: Word, pattern: RegExp): boolean => word.computed || pattern.test(word.text);

/** What the values of its options make it do. */
function doesByValue(invocation: Invocation): string | undefined {
  if (valuesOf(invocation, "--format --group").some((word) => mayMatch(word, /%[-+ ]?G/))) return CHECKS_SIGNATURES;
  if (valuesOf(invocation, "--diff-merges").some((word) => mayMatch(word, /^r/))) return MERGES_AGAIN;
  // Git goes over these words in several passes, and one pass may take for an option what another would not.
  const loose = [...invocation.options.flatMap(({ written }) => written.slice(1)), ...invocation.operands];
  const dashed = loose.find(({ text }) => /^-./.test(text));
  return dashed && `is given ${dashed.text}, which git may take for an option`;
}

function history(options: string, filesOf: (invocation: Invocation) => FileUse[]): ProgramRecord {
  return {
    options,
    numberOption: "--max-count",
    fileOptions: { read: "-O=", write: "--output=" },
    activeOptions: {
      [RUNS]: "--ext-diff --textconv --alternate-refs",
      [CHECKS_SIGNATURES]: "--show-signature",
      [MERGES_AGAIN]: "--remerge-diff",
      "takes revisions and paths from its input": "--stdin",
    },
    operands: "text...",
    looks: true,
    inspect: (invocation): Inspection => ({ files: filesOf(invocation), does: doesByValue(invocation) }),
  };
}

/** The files in its operands, and the file of each `-L START,END:FILE` or `-L :FUNCTION:FILE`. */
function shownFiles(invocation: Invocation, showsContent: boolean): FileUse[] {
  const access = showsContent || has(invocation, namesIn(CONTENT)) ? "read" : "list";
  const traced = valuesOf(invocation, "-L").map((word) => without(word, /^.*:/s));
  return [...revisionsAndPaths(invocation, access), ...uses("read", traced)];
}

const namesUnlessAsked = (invocation: Invocation): FileUse[] => shownFiles(invocation, false);
const contentUnlessSummed = (invocation: Invocation): FileUse[] =>
  shownFiles(invocation, !has(invocation, namesIn(SUMMARIES)));

/** Two paths are compared as they are on disk, even without `--no-index`, if one lies outside the repository. */
function diffFiles(invocation: Invocation): FileUse[] {
  const { operands, beforeDashes } = invocation;
  const mayBeOutside = operands.some(({ path }) => /^([/~]|[a-z]:[\\/])|(^|\/)\.\.(\/|$)/i.test(path));
  const isOnDisk = has(invocation, "--no-index") || (operands.length === 2 && !beforeDashes && mayBeOutside);
  if (!isOnDisk) return contentUnlessSummed(invocation);
  const paths = operands.filter(({ text }) => text !== "/dev/null");
  return uses("read", paths, {});
}

/** For a command whose operands, if computed, could turn into an option or a subcommand even after `--`. */
function withLiteralOperands(record: ProgramRecord): ProgramRecord {
  return {
    ...record,
    inspect(invocation) {
      const inspected = record.inspect?.(invocation) ?? {};
      const computed = invocation.operands.find(({ computed }) => computed);
      return computed ? { ...inspected, does: givenComputed(computed) } : inspected;
    },
  };
}

export const STASH_LIST = withLiteralOperands(history(LOG, () => []));
export const STASH_SHOW = withLiteralOperands(
  history(`${DIFF.replace("-p|-u|", "-p|")} -u|--include-untracked --no-include-untracked --only-untracked`, () => []),
);

const REFLOG_SHOW = withLiteralOperands(history(LOG, namesUnlessAsked));

export const HISTORY: Records = {
  "log|whatchanged": {
    ...history(LOG, namesUnlessAsked),
    examples: {
      looking: [
        "git log --oneline -5",
        "git log HEAD@{0}..HEAD",
        "git log -p --follow -- src/a.ts",
        "git log -1 --format=%B HEAD",
      ],
      acting: [
        "git log --output=out.txt",
        "git log --out out.txt",
        "git log -p --ext-diff",
        "git log --show-signature",
        "git log --format=%GK",
        "git log '--pretty=format:%h% G?'",
        "git log --remerge-diff",
        "git log --diff-merges=r",
        "git log --grep -L1,2:README.md a",
        "git log --help",
      ],
    },
  },
  show: {
    ...history(LOG, contentUnlessSummed),
    examples: {
      looking: ["git show HEAD --stat", "git show HEAD:README.md", "git show --unified=80 HEAD -- src/a.ts"],
      acting: ["git show --textconv HEAD:README.md", "git show --format --output=out.txt"],
    },
  },
  diff: {
    ...history(`${DIFF} --cached|--staged --merge-base --no-index --base --ours --theirs`, diffFiles),
    examples: {
      looking: ["git diff", "git diff --cached --name-only", "git diff --no-index README.md src/a.ts"],
      acting: ["git diff --ext-diff", "git diff --textconv", "git diff HEAD --output out.txt"],
    },
  },
  "diff-tree": {
    ...history(`${DIFF} ${FORMATTING} -v --no-commit-id --always --merge-base`, namesUnlessAsked),
    examples: { looking: ["git diff-tree --no-commit-id --name-only -r HEAD"] },
  },
  "diff-index": history(`${DIFF} --cached --merge-base`, namesUnlessAsked),
  "diff-files": history(`${DIFF} --base --ours --theirs`, namesUnlessAsked),
  "range-diff": history(
    `${DIFF} --creation-factor= --no-dual-color --left-only --right-only --no-notes`,
    (invocation) => revisionsAndPaths(invocation, "read"),
  ),
  "rev-list": {
    ...history(
      `${REVISIONS} --count --quiet --disk-usage? --objects --objects-edge --in-commit-order --object-names
        --no-object-names --header --commit-header --no-commit-header --timestamp --abbrev? --bisect-vars --bisect-all`,
      (invocation) => revisionsAndPaths(invocation, "list"),
    ),
    examples: {
      looking: ["git rev-list --left-right --count HEAD...HEAD"],
      acting: ["git rev-list --format=%GS HEAD"],
    },
  },
  shortlog: {
    ...history(
      `${CHOOSING} ${FORMATTING} --max-count= -c|--committer? -n|--numbered -s|--summary -e|--email -w? --group=`,
      (invocation) => revisionsAndPaths(invocation, "list"),
    ),
    examples: { looking: ["git shortlog -sne HEAD"], acting: ["git shortlog --group=format:%GS HEAD"] },
  },
  "blame|annotate": {
    ...history(
      `-L= -b --root --show-stats --progress --no-progress --score-debug -f|--show-name -n|--show-number -p|--porcelain
        --line-porcelain --incremental -c -t -l -s -e|--show-email -w --ignore-rev= --color-lines --color-by-age --minimal
        -C? -M? --abbrev? --date= --since|--after= --reverse --first-parent --encoding= --no-textconv`,
      // An old form has the revision after the dashes and the file before them.
      ({ operands }) => uses("read", operands),
    ),
    fileOptions: { read: "-S= --contents= --ignore-revs-file=", write: "--output=" },
    examples: { looking: ["git blame -L 1,1 src/a.ts"], acting: ["git blame --output=out.txt src/a.ts"] },
  },
  reflog: {
    ...REFLOG_SHOW,
    subcommands: {
      show: REFLOG_SHOW,
      list: { looks: true, operands: "text..." },
      exists: { looks: true, operands: "text..." },
      expire: onNames(
        "removes reflog entries",
        `--expire= --expire-unreachable= --all --single-worktree --rewrite --updateref --stale-fix -n|--dry-run
          --verbose`,
      ),
      delete: onNames("removes reflog entries", "--rewrite --updateref -n|--dry-run --verbose"),
      drop: onNames("removes reflog entries", "--all --single-worktree"),
      write: onNames("adds a reflog entry"),
    },
    examples: {
      looking: ["git reflog -10", "git reflog show HEAD"],
      acting: ["git reflog expire --all", "git reflog e$x"],
    },
  },
};

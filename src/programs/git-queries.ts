// The git commands that only answer questions about the index, objects and names.

import type { Tree } from "../model/call.ts";
import { HERE, has, orHere, RUNS, uses } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import type { Word } from "./_words.ts";
import { objectPaths, pathsOf, searched } from "./git-paths.ts";

const query = (options: string): ProgramRecord => ({ options, operands: "text...", looks: true });

/** An operand that looks like this is taken for a path, not a revision. */
const isPathLike = ({ text }: Word): boolean => /^[./~:]|\*|\/$|\.[a-z]+$/.test(text);

/** The operands of `git grep` after its pattern: those before `--`, and those after it if it is there. */
function grepOperands(invocation: Invocation): [Word[], Word[] | undefined] {
  const hasPattern = has(invocation, "-e -f");
  if (hasPattern && invocation.beforeDashes !== undefined) return [[], invocation.operands];
  const rest = invocation.operands.slice(hasPattern ? 0 : 1);
  const dashes = rest.findIndex(({ text }) => text === "--");
  return dashes === -1 ? [rest, undefined] : [rest.slice(0, dashes), rest.slice(dashes + 1)];
}

const TRACKED: Tree = { skipsIgnored: true, excludeFolders: [".git"] };

function inspectGrep(invocation: Invocation): Inspection {
  const [before, after] = grepOperands(invocation);
  const isOnDisk = has(invocation, "--no-index");
  const skipsIgnored =
    !has(invocation, "--no-exclude-standard") && (!isOnDisk || has(invocation, "--exclude-standard"));
  const paths = pathsOf(after ?? before);
  // Given only revisions, it searches the whole folder in each.
  const isNarrowed = after || isOnDisk ? paths.length > 0 : paths.some(isPathLike);
  const roots = [...objectPaths(before), ...paths, ...(isNarrowed ? [] : [HERE])];
  // Git does read on after a bracket, so options may lie among what seem to be operands.
  const isBracketed = invocation.operands.some(({ text }) => text === "(" || text === ")");
  return {
    files: roots.map((word) => searched(word, { ...TRACKED, skipsIgnored })),
    does: isBracketed ? "is given brackets, which are not fully understood" : undefined,
  };
}

/** Given no more than paths, it prints the tracked files beneath them. */
function inspectListed(invocation: Invocation): Inspection {
  const files = uses("list", pathsOf(invocation.operands));
  const isPlain =
    invocation.options.every(({ names }) => names[0] === "-z") && files.length === invocation.operands.length;
  const roots = orHere(files.map(({ word }) => word));
  const isHere = roots.every(({ text }, index) => text === (invocation.operands[index]?.text ?? "."));
  return { files, prints: isPlain && isHere ? roots.map((word) => searched(word, TRACKED)) : undefined };
}

export const QUERIES: Records = {
  status: {
    ...query(`-v|--verbose -s|--short -b|--branch --no-branch --show-stash --ahead-behind --no-ahead-behind --porcelain?
      --long -z|--null -u|--untracked-files? --ignored? --ignore-submodules? --column? --no-column --renames --no-renames
      -M|--find-renames?`),
    inspect: (invocation) => ({ files: uses(has(invocation, "-v") ? "read" : "list", pathsOf(invocation.operands)) }),
    examples: { looking: ["git status -sb", "git status -uall --porcelain=v2 src"], acting: ["git status --help"] },
  },
  grep: {
    ...query(`--cached --no-index --untracked --exclude-standard --no-exclude-standard --recurse-submodules
      -v|--invert-match -i|--ignore-case -w|--word-regexp -a|--text -I --no-textconv -r|--recursive --no-recursive
      --max-depth= -E|--extended-regexp -G|--basic-regexp -F|--fixed-strings -P|--perl-regexp -n|--line-number --column -h -H
      --full-name -l|--files-with-matches|--name-only -L|--files-without-match -z|--null -o|--only-matching -c|--count
      --color? --no-color --break --heading -C|--context= -B|--before-context= -A|--after-context= --threads=
      -p|--show-function -W|--function-context -e= --and --or --not -q|--quiet --all-match -m|--max-count=`),
    // Git takes no option after the pattern: such a word is a path, or an error.
    syntax: "posix",
    numberOption: "-C",
    fileOptions: { read: "-f=" },
    activeOptions: { [RUNS]: "-O|--open-files-in-pager? --textconv --ext-grep" },
    inspect: inspectGrep,
    examples: {
      looking: ["git grep -n word", "git grep -e a --or -e b HEAD -- src"],
      acting: [
        "git grep -Ocat a",
        "git grep -nO a",
        "git grep --open-files-in-pager=cat a",
        "git grep --textconv a",
        "git grep '(' -Ocat -e a ')'",
      ],
    },
  },
  "ls-files": {
    ...query(`-z -t -v -f -c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage -k|--killed
      --directory --eol --empty-directory --no-empty-directory -u|--unmerged --resolve-undo -x|--exclude=
      --exclude-per-directory= --exclude-standard --full-name --recurse-submodules --error-unmatch --with-tree= --abbrev?
      --debug --deduplicate --sparse --format=`),
    fileOptions: { read: "-X|--exclude-from=" },
    inspect: inspectListed,
    examples: { looking: ["git ls-files --others --exclude-standard"] },
  },
  "ls-tree": {
    ...query(
      "-d -r -t -z -l|--long --name-only|--name-status --object-only --full-name --full-tree --format= --abbrev?",
    ),
    operands: "text list...",
    examples: { looking: ["git ls-tree -r --name-only HEAD src"] },
  },
  "cat-file": {
    ...query(`-e -p -t -s --allow-unknown-type --use-mailmap|--mailmap --batch-check? --batch-all-objects --buffer
      --follow-symlinks --unordered -z -Z --path=`),
    activeOptions: {
      [RUNS]: "--textconv --filters",
      "shows whichever files its input names": "--batch? --batch-command?",
    },
    inspect: (invocation) => ({
      files: uses(has(invocation, "-e -t -s") ? "list" : "read", objectPaths(invocation.operands)),
    }),
    examples: {
      looking: ["git cat-file -p HEAD:README.md", "git cat-file -t HEAD"],
      acting: ["git cat-file --filters HEAD:README.md", "git cat-file --batch"],
    },
  },
  "rev-parse": {
    ...query(`--revs-only --no-revs --flags --no-flags --default= --prefix= --verify -q|--quiet --sq --short? --not
      --abbrev-ref? --symbolic --symbolic-full-name --all --branches? --tags? --remotes? --glob? --exclude? --disambiguate?
      --local-env-vars --path-format? --git-dir --git-common-dir --git-path= --show-toplevel --shared-index-path
      --show-superproject-working-tree --absolute-git-dir --is-inside-git-dir --is-inside-work-tree --is-bare-repository
      --is-shallow-repository --show-cdup --show-prefix --show-object-format? --show-ref-format --since|--after?
      --until|--before?`),
    examples: { looking: ["git rev-parse --abbrev-ref HEAD", "git rev-parse --git-dir"] },
  },
  describe: {
    ...query(`--contains --debug --all --tags --long --first-parent --abbrev? --exact-match --candidates= --match=
      --exclude= --always --dirty? --broken?`),
    examples: { looking: ["git describe --tags --always"] },
  },
  "merge-base": {
    ...query("-a|--all --octopus --independent --is-ancestor --fork-point"),
    examples: { looking: ["git merge-base --is-ancestor HEAD HEAD"] },
  },
  "name-rev": query("--name-only --tags --refs= --exclude= --all --annotate-stdin --undefined --no-undefined --always"),
  "show-ref": query(`--tags --heads|--branches --verify --exists --head -d|--dereference -s|--hash? --abbrev? -q|--quiet
    --exclude-existing?`),
  "show-branch": query(`-a|--all -r|--remotes --current --topo-order --date-order --sparse --more? --list --merge-base
    --independent --no-name --sha1-name --topics --color? --no-color -g|--reflog?`),
  cherry: query("-v|--verbose --abbrev?"),
  "check-ignore": {
    ...query("-q|--quiet -v|--verbose --stdin -z -n|--non-matching --no-index"),
    inspect: ({ operands }) => ({ files: uses("list", pathsOf(operands)) }),
    examples: { looking: ["git check-ignore -v src/a.ts"] },
  },
  "check-attr": query("-a|--all --cached --stdin -z --source="),
  "check-ref-format": query("--branch --normalize --allow-onelevel --no-allow-onelevel --refspec-pattern"),
  "count-objects": { ...query("-v|--verbose -H|--human-readable"), examples: { looking: ["git count-objects -vH"] } },
  version: query("--build-options"),
};

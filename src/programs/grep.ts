// grep, and the programs that take its options.

import type { Tree } from "../model/call.ts";
import { each, has, letters, orHere, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import { allSimple, globText, namesInput, readSearch, simpleGlobs } from "./_search.ts";

/** The last filter that matches wins, and a file that none matches is searched unless the first is --include. */
function filtersOf(invocation: Invocation): Tree {
  const filters = invocation.given("--include --exclude --exclude-from");
  const kinds = filters.map(({ names }) => names[0]);
  const include = allSimple(valuesOf(invocation, "--include").map(globText));
  // BSD also tries a glob on the whole path, where a later star could match across folders.
  const isBound = kinds[0] === "--include" && include?.every((glob) => /^\*?[^*?]+$/.test(glob));
  const last = filters.slice(kinds.lastIndexOf("--include") + 1).filter(({ names }) => names[0] === "--exclude");
  return {
    include: isBound ? include : undefined,
    exclude: simpleGlobs(last.flatMap(({ values }) => values)),
    excludeFolders: has(invocation, "--include-dir") ? [] : simpleGlobs(valuesOf(invocation, "--exclude-dir")),
  };
}

function inspect(invocation: Invocation): Inspection {
  const { paths, spill, does } = readSearch(invocation, "-e -f");
  const recurses =
    has(invocation, "-r -R") || valuesOf(invocation, "-d").some(({ text }) => !/^(read|skip)$/.test(text));
  const followsLinks = has(invocation, "-R -S");
  const tree = recurses ? { ...filtersOf(invocation), followsLinks } : undefined;
  const searched = [...spill, ...(recurses ? orHere(paths) : paths)];
  const printsPaths = has(invocation, "-l -L") && !has(invocation, "-c -V --help --label --color");
  const isSure = !does && invocation.unsure.length === 0 && searched.length > 0 && !namesInput(searched);
  // BSD's --context takes no separate value, which makes the seeming pattern a file.
  const shifts = invocation.given("-C").some(({ written }) => written[1] && written[0]?.text.startsWith("--"));
  return {
    files: uses("read", searched, tree),
    unknown: shifts ? invocation.operands.slice(0, 1) : [],
    does,
    prints: printsPaths && isSure ? uses("list", searched, tree) : undefined,
  };
}

const SHAPE: ProgramRecord = {
  options: `-E|--extended-regexp -F|--fixed-strings -G|--basic-regexp -P|--perl-regexp -e|--regexp= -i|-y|--ignore-case
    --no-ignore-case -w|--word-regexp -x|--line-regexp -z|--null-data -s|--no-messages -v|--invert-match -V|--version --help
    -m|--max-count= -b|--byte-offset -n|--line-number --line-buffered -H|--with-filename -h|--no-filename --label=
    -o|--only-matching -q|--quiet|--silent --binary-files= -a|--text -d|--directories= -D|--devices= -r|--recursive
    -R|--dereference-recursive --include= --exclude= --exclude-dir= --include-dir= -L|--files-without-match
    -l|--files-with-matches -c|--count -T|--initial-tab -Z|--null -B|--before-context= -A|--after-context= -C|--context=
    --group-separator= --no-group-separator --color|--colour? -U|--binary --mmap ${letters("IJOpS0123456789")}`,
  fileOptions: { read: "-f|--file= --exclude-from=" },
  numberOption: "-C",
  operands: "text read...",
  keepsLines: "-v -i -E -F -e -w -x",
  inspect,
};

export const GREP: Records = {
  "grep|ggrep": {
    ...SHAPE,
    looks: true,
    examples: {
      looking: ["grep -rn TODO src", "grep -A3 -e a -e b README.md", "grep -R a -n --include=*.ts .", "grep a *.md"],
      acting: ['grep "$pattern" src', "grep --unheard-of a README.md"],
    },
  },
  egrep: { ...SHAPE, looks: true, examples: { looking: ["egrep 'a|b' names.txt"] } },
  fgrep: { ...SHAPE, looks: true, examples: { looking: ["fgrep a names.txt"] } },
  ...each("zgrep zegrep zfgrep bzgrep xzgrep", {
    ...SHAPE,
    does: "runs other programs to unpack its files",
    examples: { acting: ["zgrep a names.txt"] },
  }),
};

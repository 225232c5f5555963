// ripgrep.
import { has, orHere, RUNS, uses, valuesOf } from "./_helpers.ts";
import type { FileUse, Inspection, Invocation, Records } from "./_record.ts";
import { namesInput, readSearch } from "./_search.ts";
import { rgTree } from "./rg-tree.ts";

const PRINTS_MORE = `-c --count-matches --json --no-json --stats --path-separator --vimgrep -p --color --hyperlink-format -h -V
  --type-list --pcre2-version --generate`;

function inspect(invocation: Invocation): Inspection {
  const { paths, spill, does } = readSearch(invocation, "-e -f --files");
  const tree = rgTree(invocation);
  const searched = [...spill, ...orHere(paths)];
  // In newer versions the last mode given wins.
  const lists = has(invocation, "--files") && !has(invocation, "-l --files-without-match -c --count-matches --json");
  const mayBePiped = !has(invocation, "--files") && searched.length === 1 && !namesInput(valuesOf(invocation, "-f"));
  const files = uses(lists ? "list" : "read", searched, tree).map(
    (file): FileUse => (paths.length === 0 && mayBePiped ? { ...file, unlessPiped: true } : file),
  );
  const isIdle = invocation.operands.length === 0 && !has(invocation, "-e -f --files");
  const printsPaths = has(invocation, "--files -l --files-without-match") && !has(invocation, PRINTS_MORE);
  const isSure = !does && invocation.unsure.length === 0 && !namesInput(searched);
  return { files: isIdle ? [] : files, does, prints: printsPaths && isSure ? uses("list", searched, tree) : undefined };
}

export const RG: Records = {
  rg: {
    options: `-e|--regexp= -A|--after-context= -B|--before-context= -C|--context= -b|--byte-offset -s|--case-sensitive
      -i|--ignore-case -S|--smart-case -c|--count --count-matches -E|--encoding= --files -l|--files-with-matches
      --files-without-match -F|--fixed-strings -L|--follow -g|--glob= --iglob= --glob-case-insensitive -.|--hidden
      -v|--invert-match -n|--line-number -N|--no-line-number -x|--line-regexp -w|--word-regexp -M|--max-columns=
      -m|--max-count= -d|--max-depth|--maxdepth= --max-filesize= -U|--multiline -H|--with-filename -I|--no-filename -0|--null
      -o|--only-matching -P|--pcre2 -p|--pretty -q|--quiet -r|--replace= -a|--text -j|--threads= -t|--type= -T|--type-not=
      -u|--unrestricted -h|--help -V|--version --type-add= --type-clear= --type-list --color= --colors= --column --crlf
      --context-separator= --field-context-separator= --field-match-separator= --path-separator= --hyperlink-format=
      --dfa-size-limit= --regex-size-limit= --engine= --sort= --sortr= --sort-files --generate= --pre-glob= --debug --trace
      --auto-hybrid-regex --binary --block-buffered --line-buffered --heading --include-zero --json --max-columns-preview
      --mmap --multiline-dotall --null-data --one-file-system --passthru|--passthrough --pcre2-version --stats --trim
      --stop-on-nonmatch --vimgrep --unicode --pcre2-unicode --messages --require-git --ignore-file-case-insensitive
      --ignore --ignore-dot --ignore-exclude --ignore-files --ignore-global --ignore-messages --ignore-parent --ignore-vcs
      --no-ignore --no-ignore-dot --no-ignore-exclude --no-ignore-files --no-ignore-global --no-ignore-messages
      --no-ignore-parent --no-ignore-vcs --no-require-git --no-config --no-heading --no-hidden --no-follow --no-messages
      --no-mmap --no-unicode --no-pcre2 --no-pcre2-unicode --no-auto-hybrid-regex --no-binary --no-block-buffered
      --no-line-buffered --no-byte-offset --no-column --no-context-separator --no-crlf --no-encoding --no-fixed-strings
      --no-glob-case-insensitive --no-ignore-file-case-insensitive --no-include-zero --no-invert-match --no-json
      --no-max-columns-preview --no-multiline --no-multiline-dotall --no-one-file-system --no-pre --no-search-zip
      --no-sort-files --no-stats --no-text --no-trim`,
    fileOptions: { read: "-f|--file= --ignore-file=" },
    activeOptions: { [RUNS]: "--pre= -z|--search-zip --hostname-bin=" },
    riskyOptions: "--pre= --hostname-bin=",
    syntax: "cobra",
    operands: "text read...",
    looks: true,
    inspect,
    examples: {
      looking: ['rg -n "process.env" src', "rg --files -g '*.ts'", "rg -l a -tts -S", "rg -e --pre src"],
      acting: ["rg --pre ./tool a", "rg a -nz", "rg --hostname-bin=./tool a", "rg --unheard-of a", 'rg "$pattern"'],
    },
  },
};

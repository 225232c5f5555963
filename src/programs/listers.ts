// Programs that show names, sizes and counts, but no content.
import { givenUnclear, HELP, has, letters, orHere, RUNS, refuseLists, uses } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";

function lister(options: string, example: string, more: ProgramRecord = {}): ProgramRecord {
  return { options: `${options} ${HELP}`, operands: "list...", looks: true, examples: { looking: [example] }, ...more };
}

const listsHere = ({ operands }: Invocation): Inspection => ({ files: uses("list", orHere(operands)) });

/** tree takes a value from the next word even in the middle of a cluster, so `-Po a b` writes b. */
function inspectTree(invocation: Invocation): Inspection {
  if (has(invocation, "--fromfile --fromtabfile")) return { files: uses("read", invocation.operands) };
  const odd = invocation.options.find(({ values, written }) => {
    return values.length > 0 && written.length === 1 && !/^--|L\d+$/.test(written[0]?.text ?? "");
  });
  return { ...listsHere(invocation), does: odd && givenUnclear(odd.written[0]?.text) };
}

const TEXT: ProgramRecord = { operands: "text..." };

// Where a letter takes a value in only one of GNU and BSD, a separate value counts as one more name to list.
export const LISTERS: Records = {
  ls: lister(
    `-a|--all -A|--almost-all -b|--escape -B|--ignore-backups -d|--directory -h|--human-readable -i|--inode -k|--kibibytes
      -H|--dereference-command-line -L|--dereference -n|--numeric-uid-gid -N|--literal -q|--hide-control-chars
      -Q|--quote-name -r|--reverse -R|--recursive -s|--size -Z|--context ${letters("1@%,cCDefFgGlmoOpPStuUvWxXy")} -I? -T? -w?
      --author --block-size= --color? --classify? --dired --file-type --format= --full-time --group-directories-first
      --no-group --si --dereference-command-line-symlink-to-dir --hide= --hyperlink? --indicator-style= --ignore=
      --show-control-chars --quoting-style= --sort= --time= --time-style= --tabsize= --width= --zero`,
    "ls -la src",
    { inspect: listsHere },
  ),
  tree: lister(
    `${letters("adlfxqNQpugshDFvtcUriASnCXJ")} -L= -P= -I= -H= -T= --gitignore --ignore-case --matchdirs --metafirst --prune
      --noreport --charset= --filelimit= --si --du --timefmt= --inodes --device --dirsfirst --filesfirst --sort= --nolinks`,
    "",
    {
      fileOptions: { read: "--gitfile= --infofile= --hintro= --houtro=", write: "-o=" },
      activeOptions: {
        "writes a page in each folder": "-R",
        "prints what files hold": "--fromfile --fromtabfile --info",
      },
      inspect: inspectTree,
      examples: {
        looking: ["tree -L 2 -I node_modules src"],
        acting: ["tree -o names.txt", "tree -Po src names.txt", "tree -R -L 1 -H ."],
      },
    },
  ),
  stat: lister(
    `-L|--dereference -f? --file-system --cached= -c|--format= --printf= -t|--terse ${letters("Flnqrsx")}`,
    "stat -c %s README.md",
  ),
  du: lister(
    `-0|--null -a|--all -A|--apparent-size -B|--block-size= -b|--bytes -c|--total -D|--dereference-args -d|--max-depth=
      -h|--human-readable --inodes -L|--dereference -l|--count-links -P|--no-dereference -S|--separate-dirs --si
      -s|--summarize -t|--threshold= --time? --time-style= --exclude= -x|--one-file-system -I= ${letters("Hgkmnr")}`,
    "",
    {
      fileOptions: { read: "--files0-from= -X|--exclude-from=" },
      inspect: (invocation) => ({ ...listsHere(invocation), ...refuseLists(invocation, "--files0-from") }),
      examples: { looking: ["du -sh src", "du -sh *"], acting: ["du --files0-from=names.txt"] },
    },
  ),
  df: lister(
    `-a|--all -B|--block-size= -h|--human-readable -H|--si -i|--inodes -l|--local --no-sync --output? -P|--portability
      --total -t|--type= -T|--print-type -x|--exclude-type= ${letters("bcgIkmnvY")}`,
    "df -h .",
  ),
  wc: lister("-c|--bytes -m|--chars -l|--lines -L|--max-line-length -w|--words --total=", "", {
    fileOptions: { read: "--files0-from=" },
    inspect: (invocation) => refuseLists(invocation, "--files0-from"),
    examples: { looking: ["wc -l src/a.ts *.md"], acting: ["wc --files0-from=names.txt", "wc $(cat names.txt)"] },
  }),
  file: lister(
    `-b|--brief -e|--exclude= --exclude-quiet= -F|--separator= -i|--mime -I --mime-type --mime-encoding --apple --extension
      -k|--keep-going -L|--dereference -h|--no-dereference -n|--no-buffer -N|--no-pad -0|--print0 -P|--parameter= -r|--raw
      -s|--special-files -E -v`,
    "",
    {
      fileOptions: { read: "-f|--files-from= -m|--magic-file=" },
      activeOptions: {
        [RUNS]: "-z|--uncompress -Z|--uncompress-noreport",
        "writes a compiled magic file": "-C|--compile",
        "sets a file's times": "-p|--preserve-date",
        "follows what another file says": "-f|--files-from= -m|--magic-file=",
      },
      examples: {
        looking: ["file -b --mime-type README.md"],
        acting: ["file -C", "file -f names.txt", "file -m names.txt README.md", "file -z README.md"],
      },
    },
  ),
  realpath: lister(
    `-e|--canonicalize-existing -m|--canonicalize-missing -L|--logical -P|--physical -q|--quiet --relative-to=
      --relative-base= -s|--strip|--no-symlinks -z|--zero`,
    "realpath src",
  ),
  readlink: lister(
    `-f|--canonicalize -e|--canonicalize-existing -m|--canonicalize-missing -n|--no-newline -q|--quiet -s|--silent
      -v|--verbose -z|--zero`,
    "readlink -f src",
  ),
  basename: lister("-a|--multiple -s|--suffix= -z|--zero", "basename src/a.ts .ts", TEXT),
  dirname: lister("-z|--zero", "dirname src/a.ts", TEXT),
  which: lister("-a|--all -s", "which node", TEXT),
  type: lister(letters("afptPw"), "type -a node", TEXT),
  whereis: lister(letters("abmsulq"), "whereis node", TEXT),
};

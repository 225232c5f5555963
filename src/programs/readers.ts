// Programs that print their files, or what they make of them.

import { givenComputed, letters, NAMES_FILES, RUNS, reader, valuesOf } from "./_helpers.ts";
import { couldBeSeveral } from "./_options.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";

const ZERO = "-z|--zero-terminated";
const ENDS = `-c|--bytes= -n|--lines= -q|--quiet|--silent -v|--verbose ${ZERO}`;

/** For `uniq IN OUT`. A glob, or on BSD an option after the first operand, can turn into the file that is written. */
export function inputThenOutput({ operands, options }: Invocation): Inspection {
  const several = operands.find(couldBeSeveral);
  if (several) return { does: `${givenComputed(several)} and could also name a file to write` };
  const late = options.find(({ operandsBefore }) => operandsBefore);
  return late ? { does: `may take ${late.written[0]?.text} for a file to write` } : {};
}

export const READERS: Records = {
  cat: reader(
    `-A|--show-all -b|--number-nonblank -E|--show-ends -n|--number -s|--squeeze-blank -T|--show-tabs
      -v|--show-nonprinting ${letters("eltu")}`,
    { examples: { looking: ["cat -n src/a.ts README.md"], acting: ["cat --unheard-of README.md"] } },
  ),
  tac: reader("-b|--before -r|--regex -s|--separator=", { examples: { looking: ["tac names.txt"] } }),
  nl: reader(
    `-b|--body-numbering= -d|--section-delimiter= -f|--footer-numbering= -h|--header-numbering= -i|--line-increment=
      -l|--join-blank-lines= -n|--number-format= -p|--no-renumber -s|--number-separator= -v|--starting-line-number=
      -w|--number-width=`,
    { examples: { looking: ["nl -ba src/a.ts"] } },
  ),
  head: reader(ENDS, {
    numberOption: "-n",
    keepsLines: "-n",
    examples: { looking: ["head -20 src/a.ts", "head -n 5 src/*.ts"], acting: ["head -n $count src/a.ts"] },
  }),
  tail: reader(`${ENDS} -f -F -r -b= --follow? --retry --debug --pid= --max-unchanged-stats= -s|--sleep-interval=`, {
    numberOption: "-n",
    keepsLines: "-n",
    examples: { looking: ["tail -n +2 names.txt", "tail -5 README.md"] },
  }),
  cut: reader(
    `-b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= -n -w -s|--only-delimited --complement
      --output-delimiter= ${ZERO}`,
    { examples: { looking: ["cut -d: -f1 names.txt"] } },
  ),
  paste: reader(`-d|--delimiters= -s|--serial ${ZERO}`, {
    examples: { looking: ["paste -sd, names.txt"], acting: ["paste -d .e*"] },
  }),
  join: reader(`-a= -e= -j= -o= -t= -v= -1= -2= -i|--ignore-case --check-order --nocheck-order --header ${ZERO}`, {
    examples: { looking: ["join names.txt names.txt"] },
  }),
  comm: reader(`${letters("123i")} --check-order --nocheck-order --output-delimiter= --total ${ZERO}`, {
    examples: { looking: ["comm -12 names.txt names.txt"] },
  }),
  sort: reader(
    `-b|--ignore-leading-blanks -d|--dictionary-order -f|--ignore-case -g|--general-numeric-sort -i|--ignore-nonprinting
      -M|--month-sort -h|--human-numeric-sort -n|--numeric-sort -R|--random-sort -r|--reverse -V|--version-sort --sort=
      -c -C --check? --debug -k|--key= -m|--merge -s|--stable -t|--field-separator= -u|--unique --parallel= ${ZERO}
      -S|--buffer-size= --batch-size= --radixsort --mergesort --qsort --heapsort --mmap`,
    {
      keepsLines: "-r -u -n -V -f",
      fileOptions: { read: "--random-source= --files0-from=", write: "-o|--output= -T|--temporary-directory=" },
      activeOptions: { [RUNS]: "--compress-program=", [NAMES_FILES]: "--files0-from=" },
      riskyOptions: "--compress-program=",
      examples: {
        looking: ["sort -rn -k2,2 -t: names.txt", "sort -u <(cat names.txt)"],
        acting: [
          "sort -o names.txt names.txt",
          "sort names.txt -uonames.txt",
          "sort --out=names.txt names.txt",
          "sort --compress-program=sh names.txt",
          "sort --files0-from=names.txt",
          'sort "$file"',
        ],
      },
    },
  ),
  uniq: reader(
    `-c|--count -d|--repeated -D --all-repeated? --group? -f|--skip-fields= -i|--ignore-case -s|--skip-chars= -u|--unique
      -w|--check-chars= ${ZERO}`,
    {
      operands: "read write",
      keepsLines: "-u -d",
      inspect: inputThenOutput,
      examples: {
        looking: ["uniq -c names.txt"],
        acting: ["uniq names.txt README.md", "uniq - README.md", "uniq src/*.ts", "uniq names.txt -c"],
      },
    },
  ),
  tr: {
    options: "-c|-C|--complement -d|--delete -s|--squeeze-repeats -t|--truncate-set1 -u --help --version",
    syntax: "posix",
    operands: "text...",
    looks: true,
    examples: { looking: ["tr a-z A-Z", "tr -d '\\n'"] },
  },
  rev: reader("-0|--zero", { examples: { looking: ["rev names.txt"] } }),
  fold: reader("-b|--bytes -c|--characters -s|--spaces -w|--width=", {
    numberOption: "-w",
    examples: { looking: ["fold -sw 80 README.md"] },
  }),
  // -p and -t take a value in only one of GNU and BSD, so they are known by their long names alone.
  fmt: reader(
    "-c|--crown-margin -s|--split-only -u|--uniform-spacing -w|--width= -g|--goal= -m -n --prefix= --tagged-paragraph",
    { numberOption: "-w", examples: { looking: ["fmt -w 72 README.md"] } },
  ),
  expand: reader("-i|--initial -t|--tabs=", { numberOption: "-t", examples: { looking: ["expand -t 2 src/a.ts"] } }),
  unexpand: reader("-a|--all --first-only -t|--tabs=", { examples: { looking: ["unexpand -a src/a.ts"] } }),
  column: reader(
    `-t|--table -x|--fillrows -s|--separator= -c|--output-width= -o|--output-separator= -J|--json -L|--keep-empty-lines
      -d|--table-noheadings -e|--table-header-repeat --table-name= -O|--table-order= -N|--table-columns=
      -l|--table-columns-limit= -E|--table-noextreme= -H|--table-hide= -R|--table-right= -T|--table-truncate=
      -W|--table-wrap= -r|--tree= -i|--tree-id= -p|--tree-parent=`,
    { examples: { looking: ["column -t -s, names.txt"] } },
  ),
  iconv: reader("-f|--from-code= -t|--to-code= -l|--list -c -s|--silent --verbose", {
    fileOptions: { write: "-o|--output=" },
    inspect(invocation) {
      const isFile = valuesOf(invocation, "-f -t").some(({ text }) => !/^[\w:-][\w.:-]*(\/\/\w*)*$/.test(text));
      return isFile ? { does: "may load a character map from a file" } : {};
    },
    examples: {
      looking: ["iconv -f utf-8 -t ascii//TRANSLIT README.md"],
      acting: ["iconv -o names.txt README.md", "iconv -f ./names.txt README.md"],
    },
  }),
};

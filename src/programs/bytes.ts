// Programs that dump, encode, compare or sum up their files.

import { each, givenUnclear, has, letters, RUNS, reader, refuseLists, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import { simpleGlobs } from "./_search.ts";
import { inputThenOutput } from "./readers.ts";

// On a Mac, -i names the input. Read as a switch, it leaves that as an operand.
const ENCODING = "-d|-D|--decode -i|--ignore-garbage -w|--wrap= -b|--break=";
const ENCODED_FILES: ProgramRecord["fileOptions"] = { read: "--input=", write: "-o|--output=" };

function checksum(name: string, options = ""): ProgramRecord {
  return reader(
    `-b|--binary -t|--text -z|--zero --tag -c|--check --ignore-missing -q|--quiet --status --strict -w|--warn ${options}`,
    {
      inspect: (invocation) => refuseLists(invocation, "-c"),
      examples: { looking: [`${name} README.md`], acting: [`${name} -c names.txt`] },
    },
  );
}

/** xxd reads only an option's first letter. In `xxd -ul a b`, `-l` takes no value, and b is written. */
function inspectXxd(invocation: Invocation): Inspection {
  const odd = invocation.options.find(
    ({ names, written: [word] }) => !names.includes(word?.text ?? "") && !/^-[cglos][-+]?\d/.test(word?.text ?? ""),
  );
  return odd ? { does: givenUnclear(odd.written[0]?.text) } : inputThenOutput(invocation);
}

/** Even without -r, it compares the files at the top of two folders. */
function inspectDiff(invocation: Invocation): Inspection {
  const exclude = simpleGlobs(valuesOf(invocation, "-x"));
  const tree = {
    exclude,
    excludeFolders: has(invocation, "-r") ? exclude : ["*"],
    followsLinks: !has(invocation, "--no-dereference"),
  };
  return { files: uses("read", [...invocation.operands, ...valuesOf(invocation, "--from-file --to-file")], tree) };
}

export const BYTES: Records = {
  od: reader(
    `-A|--address-radix= --endian= -j|--skip-bytes= -N|--read-bytes= -S= --strings? -t|--format= -v|--output-duplicates
      -w|--width? --traditional ${letters("aBbcDdeFfHhIiLlOosXx")}`,
    { examples: { looking: ["od -An -c -N 16 README.md"] } },
  ),
  xxd: reader(
    `-a|-autoskip -b|-bits -C|-capitalize -E|-EBCDIC -e -d -u -h -v -i|-include -p|-ps|-plain|-postscript -r|-revert
      -c|-cols= -g|-groupsize= -l|-len= -n|-name= -o|-offset= -s|-seek= -R=`,
    {
      syntax: "posix",
      operands: "read write",
      inspect: inspectXxd,
      downloads: "-r.*",
      examples: {
        looking: ["xxd -l 64 README.md", "xxd -r -p names.txt", "xxd -c8 README.md"],
        acting: ["xxd README.md names.txt", "xxd -ul README.md names.txt", "xxd src/*.ts"],
      },
    },
  ),
  hexdump: reader(
    `-b|--one-byte-octal -c|--one-byte-char -C|--canonical -d|--two-bytes-decimal -o|--two-bytes-octal -x|--two-bytes-hex
      -L|--color? -e|--format= -n|--length= -s|--skip= -v|--no-squeezing`,
    { fileOptions: { read: "-f|--format-file=" }, examples: { looking: ["hexdump -C -n 32 README.md"] } },
  ),
  strings: reader(
    `-a|--all -d|--data -f|--print-file-name -n|--bytes= -t|--radix= -w|--include-all-whitespace -o -T|--target=
      -e|--encoding= -U|--unicode= -s|--output-separator=`,
    {
      numberOption: "-n",
      inspect: ({ operands, options }) =>
        [...operands, ...options.flatMap(({ written }) => written)].some(({ text }) => text.startsWith("@"))
          ? { does: "takes its arguments from a file" }
          : {},
      examples: { looking: ["strings -n 8 README.md"], acting: ["strings @names.txt"] },
    },
  ),
  base64: reader(ENCODING, {
    downloads: "-d|-D",
    fileOptions: ENCODED_FILES,
    examples: { looking: ["base64 -w0 README.md", "base64 -i README.md"], acting: ["base64 -o names.txt README.md"] },
  }),
  base32: reader(ENCODING, {
    downloads: "-d|-D",
    fileOptions: ENCODED_FILES,
    examples: { looking: ["base32 README.md"] },
  }),
  cmp: reader("-b|--print-bytes -i|--ignore-initial= -l|--verbose -n|--bytes= -s|--quiet|--silent -h -x -z", {
    operands: "read read text...",
    examples: { looking: ["cmp -s src/a.ts src/b.ts"] },
  }),
  diff: reader(
    `--normal -q|--brief -s|--report-identical-files -c -C= --context? -u -U= --unified? -e|--ed -f -n|--rcs
      -y|--side-by-side -W|--width= --left-column --suppress-common-lines -p|--show-c-function -F|--show-function-line=
      -L|--label= -t|--expand-tabs -T|--initial-tab --tabsize= --suppress-blank-empty -r|--recursive --no-dereference
      -N|--new-file -P|--unidirectional-new-file --ignore-file-name-case --no-ignore-file-name-case -x|--exclude=
      -S|--starting-file= --from-file= --to-file= -i|--ignore-case -E|--ignore-tab-expansion -Z|--ignore-trailing-space
      -b|--ignore-space-change -w|--ignore-all-space -B|--ignore-blank-lines -I|--ignore-matching-lines= -a|--text
      --strip-trailing-cr -D|--ifdef= -d|--minimal --horizon-lines= --speed-large-files --color? --palette=
      -A|--algorithm= --line-format= --old-line-format= --new-line-format= --unchanged-line-format= --old-group-format=
      --new-group-format= --changed-group-format= --unchanged-group-format=`,
    {
      fileOptions: { read: "-X|--exclude-from=" },
      activeOptions: { [RUNS]: "-l|--paginate" },
      inspect: inspectDiff,
      examples: {
        looking: ["diff -u src/a.ts src/b.ts", "diff -rq src .", "diff <(sort names.txt) names.txt"],
        acting: ["diff -l src/a.ts src/b.ts"],
      },
    },
  ),
  md5sum: checksum("md5sum"),
  ...each("sha1sum sha224sum sha384sum sha512sum", checksum("sha1sum")),
  sha256sum: checksum("sha256sum"),
  b2sum: checksum("b2sum", "-l|--length="),
  shasum: checksum("shasum", "-a|--algorithm= -U|--UNIVERSAL -0|--01"),
  cksum: checksum("cksum", "-a|--algorithm= -l|--length= -o= --untagged --base64 --raw --debug"),
  md5: reader("-p -q -r -s=", { examples: { looking: ["md5 -q README.md"] } }),
};

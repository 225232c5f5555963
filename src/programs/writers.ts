// Programs that make, change or remove the files that they are given.
import type { Classes } from "../model/classes.ts";
import { allWithin, each, fileNamed, HELP, has, letters, uses, valuesOf } from "./_helpers.ts";
import { isDisposable, isVitalFolder } from "./_losses.ts";
import type { Inspection, Invocation, ProgramRecord, Records, Situation } from "./_record.ts";
import type { Word } from "./_words.ts";
import { edited } from "./_words.ts";

const ATTRIBUTES = `-R|--recursive -c|--changes -f|--silent|--quiet -v|--verbose -h|--no-dereference --dereference
  --preserve-root --no-preserve-root -H -L -P ${HELP}`;
/** chmod takes `-x` and its kind for a mode. */
const MODES = letters("rwxXst");

function writer(does: string, options: string, example: string, more: ProgramRecord = {}): ProgramRecord {
  return { options: `${options} ${HELP}`, operands: "write...", does, examples: { acting: [example] }, ...more };
}

function inspectAttributes(invocation: Invocation): Inspection {
  // The first operand is the mode or the owner, unless an option stands for it.
  const files = invocation.operands.slice(invocation.given(`--reference ${MODES}`).length > 0 ? 0 : 1);
  return { files: uses("write", files, has(invocation, "-R") ? { followsLinks: has(invocation, "-L") } : undefined) };
}

function classifyAttributes(invocation: Invocation, situation: Situation): Classes {
  const isWide = (word: Word): boolean =>
    has(invocation, "-R") ? isVitalFolder(word, situation) : situation.pathOf(word) === "/";
  const folder = inspectAttributes(invocation).files?.find(({ word }) => isWide(word));
  return { "@destructive": folder && `changes who can use all of ${folder.word.text}` };
}

function overwriting(files: readonly Word[], situation: Situation): Classes {
  const lost = files.find((word) => !isDisposable(word, situation) && word.text !== "/dev/null");
  return { "@destructive": lost && `wipes ${lost.text}` };
}

function inspectDd({ operands }: Invocation): Inspection {
  const named = (key: string) =>
    operands.filter(({ template }) => template.startsWith(key)).map((word) => edited(word, (text) => text.slice(3)));
  return {
    files: [...uses("read", named("if=")), ...uses("write", named("of="))],
    unknown: operands.filter(({ template }) => !/^[a-z]+=/.test(template)),
  };
}

/** The files that the patch itself names cannot be told from the command. */
function inspectPatch(invocation: Invocation): Inspection {
  const folder = valuesOf(invocation, "-d").at(-1);
  // The operands are the file to change, and then the patch.
  const files = allWithin(folder, invocation.operands.slice(0, 2));
  const changed = has(invocation, "--dry-run -o") ? [] : files.slice(0, 1);
  return { files: [...uses("read", files), ...uses("write", changed)] };
}

export const WRITERS: Records = {
  rm: {
    options: `-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I --interactive? -x|--one-file-system --preserve-root?
      -P -W ${HELP}`,
    riskyOptions: "--no-preserve-root",
    operands: "delete...",
    does: "removes files",
    inspect: (invocation) => ({ files: uses("delete", invocation.operands, has(invocation, "-r") ? {} : undefined) }),
    examples: { "@destructive": ["rm -r src"], acting: ["rm README.md", "rm -rf src"] },
  },
  rmdir: writer("removes folders", "-p|--parents -v|--verbose --ignore-fail-on-non-empty", "rmdir src", {
    operands: "delete...",
  }),
  unlink: writer("removes a file", "", "unlink README.md", { operands: "delete..." }),
  mkdir: writer("makes folders", "-p|--parents -m|--mode= -v|--verbose -Z --context?", "mkdir -p src/lib"),
  touch: writer(
    "makes files or sets their times",
    "-a -m -f -c|--no-create -h|--no-dereference -d|--date= -t= -A= --time=",
    "touch README.md",
    { fileOptions: { list: "-r|--reference=" } },
  ),
  tee: writer("writes files", "-a|--append -i|--ignore-interrupts -p --output-error?", "tee -a names.txt", {
    writesAsRedirect: true,
  }),
  truncate: writer("changes the size of files", "-c|--no-create -o|--io-blocks -s|--size=", "truncate -s 0 names.txt", {
    fileOptions: { list: "-r|--reference=" },
    classify: (invocation, situation) =>
      overwriting(
        valuesOf(invocation, "-s").some(({ text }) => /^[+>1-9]/.test(text)) ? [] : invocation.operands,
        situation,
      ),
  }),
  shred: writer(
    "overwrites files",
    "-f|--force -n|--iterations= -s|--size= -u --remove? -v|--verbose -x|--exact -z|--zero",
    "shred -u names.txt",
    {
      fileOptions: { read: "--random-source=" },
      classify: ({ operands }, situation) => overwriting(operands, situation),
      inspect: (invocation) => ({
        files: [
          ...uses("write", invocation.operands),
          ...uses("delete", has(invocation, "-u --remove") ? invocation.operands : []),
        ],
      }),
    },
  ),
  chmod: {
    options: `${ATTRIBUTES} ${MODES}`,
    fileOptions: { list: "--reference=" },
    operands: "text write...",
    does: "changes permissions",
    inspect: inspectAttributes,
    classify: classifyAttributes,
    examples: { acting: ["chmod +x src/a.ts", "chmod -x src/a.ts", "chmod -R 700 src"] },
  },
  ...each("chown chgrp", {
    options: `${ATTRIBUTES} --from= -n`,
    fileOptions: { list: "--reference=" },
    operands: "text write...",
    does: "changes owners",
    inspect: inspectAttributes,
    classify: classifyAttributes,
    examples: { acting: ["chown -R dev src"] },
  }),
  dd: writer("copies bytes", "", "dd if=README.md of=names.txt", {
    inspect: inspectDd,
    // With no count, it fills the disk.
    destroys: { "overwrites a file without end": "... if=/dev/(zero|u?random) !count=.*|of=/dev/null" },
  }),
  split: writer(
    "writes a file's pieces",
    `-a|--suffix-length= --additional-suffix= -b|--bytes= -C|--line-bytes= -d --numeric-suffixes? -x --hex-suffixes?
      -e|--elide-empty-files -l|--lines= -n|--number= -t|--separator= -u|--unbuffered --verbose -p=`,
    "split -l 10 names.txt part",
    {
      operands: "read write",
      numberOption: "-l",
      riskyOptions: "--filter=",
      inspect: (invocation) => ({ scripts: valuesOf(invocation, "--filter") }),
    },
  ),
  csplit: writer(
    "writes a file's pieces",
    "-b|--suffix-format= -k|--keep-files --suppress-matched -n|--digits= -s|-q|--quiet|--silent -z|--elide-empty-files",
    "csplit names.txt 2",
    { operands: "read text...", fileOptions: { write: "-f|--prefix=" } },
  ),
  patch: writer(
    "changes the files that a patch names",
    `-p|--strip= -F|--fuzz= -l|--ignore-whitespace -c|--context -e|--ed -n|--normal -u|--unified -N|--forward -R|--reverse
      -D|--ifdef= --merge? -E|--remove-empty-files -Z|--set-utc -T|--set-time -b|--backup --backup-if-mismatch
      --no-backup-if-mismatch -V|--version-control= -B|--prefix= -Y|--basename-prefix= -z|--suffix= -g|--get= -t|--batch
      -f|--force -s|--quiet|--silent --verbose --dry-run|-C|--check --posix -d|--directory= --binary --reject-format=`,
    "patch -p1 -i names.txt",
    { fileOptions: { read: "-i|--input=", write: "-o|--output= -r|--reject-file=" }, inspect: inspectPatch },
  ),
  mktemp: writer(
    "makes a temporary file",
    "-d|--directory -u|--dry-run -q|--quiet --suffix= -t -p= --tmpdir?",
    "mktemp -d",
    {
      printsFolder: {
        "(-[dq]+ ?|--directory ?)*(-d?t [\\w.-]+)?": "/tmp/tmp.XXXXXXXXXX",
        "(?:-d )?(/tmp/\\w[\\w.-]*)": "$1",
      },
      inspect(invocation) {
        const folder = valuesOf(invocation, "-p --tmpdir").at(-1);
        if (!folder && has(invocation, "-t --tmpdir")) return { files: [] };
        const names = invocation.operands.length === 0 && folder ? [fileNamed("tmp.XXXXXXXXXX")] : invocation.operands;
        return { files: uses("write", allWithin(folder, names)) };
      },
    },
  ),
};

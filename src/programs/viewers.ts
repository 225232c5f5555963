// Pagers and editors, from which a person can run or write anything.
import { each, letters, uses } from "./_helpers.ts";
import type { ProgramRecord, Records } from "./_record.ts";

const PAGES = "opens a pager, which can run commands";

const PAGER: ProgramRecord = {
  options: `-N|--LINE-NUMBERS -R|--RAW-CONTROL-CHARS -S|--chop-long-lines -F|--quit-if-one-screen -X|--no-init
    ${letters("aBcCdeEfgGiIJKLmMnqQrsuUwW")} -p|--pattern= -P|--prompt= -x|--tabs= -b= -h= -j= -y= -z= -t=`,
  fileOptions: { read: "-k|--lesskey-file= -T|--tag-file=", write: "-o|--log-file= -O|--LOG-FILE=" },
  operands: "read...",
  does: PAGES,
  examples: { acting: ["less README.md"] },
};

const EDITOR: ProgramRecord = {
  syntax: "words",
  does: "opens an editor",
  inspect({ operands }) {
    const files = operands.filter(({ text }) => !text.startsWith("+"));
    return { files: [...uses("read", files), ...uses("write", files)] };
  },
  examples: { acting: ["vim README.md"] },
};

export const VIEWERS: Records = {
  ...each("less more zless zmore", PAGER),
  "bat|batcat": {
    options: `-A|--show-all -p|--plain -n|--number -d|--diff -f|--force-colorization -s|--squeeze-blank -u|--unbuffered
      -P|--no-paging -S|--chop-long-lines -l|--language= -H|--highlight-line= -r|--line-range= -m|--map-syntax= --file-name=
      --tabs= --wrap= --color= --decorations= --paging= --style= --theme= --terminal-width= --diff-context=`,
    riskyOptions: "--pager=",
    operands: "read...",
    does: PAGES,
    examples: { acting: ["bat README.md"] },
  },
  ...each("vi vim nvim view ex ed nano pico emacs", EDITOR),
};

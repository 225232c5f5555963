// ag and ack. Neither ignores files quite as git does, so ignored files count as searched.
import { HELP, has, letters, NAMES_FILES, orHere, uses } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { readSearch } from "./_search.ts";

const COMMON = `-i|--ignore-case -S|--smart-case -v|--invert-match -w|--word-regexp -Q|--literal -c|--count -m|--max-count=
  -l|--files-with-matches -L|--files-without-matches -A= -B= -C= --context? --column --color --nocolor --group --nogroup
  --heading --noheading --break --nobreak --nopager --ignore-dir= -r|--recurse --passthru ${HELP}`;

function search(invocation: Invocation, noPattern: string, skipsHidden: boolean): Inspection {
  const { paths, spill, does } = readSearch(invocation, noPattern);
  // After -A, -B or -C, anything but a number is the pattern.
  const shifts = invocation.given("-A -B -C").some(({ values }) => !/^\d+$/.test(values[0]?.text ?? ""));
  const tree = { skipsHidden, followsLinks: has(invocation, "--follow") };
  const searched = [...(shifts ? invocation.operands.slice(0, 1) : spill), ...orHere(paths)];
  return { files: uses("read", searched, tree), does: shifts ? "is given a context that is not a number" : does };
}

export const AG: Records = {
  ag: {
    options: `${COMMON} --after? --before? -s|--case-sensitive -F|--fixed-strings -o|--only-matching -f|--follow --hidden
      -u|--unrestricted -U|--skip-vcs-ignores -a|--all-types -t|--all-text -g|--filename-pattern= -G|--file-search-regex=
      --ignore= --depth= -W|--width= -0|--null|--print0 -z|--search-zip --filename --nofilename --numbers --nonumbers
      --ackmate --vimgrep --stats --stats-only --silent --search-binary --one-device --print-long-lines ${letters("HnR")}
      --cc --cpp --css --go --html --java --js --json --markdown --php --python --ruby --rust --shell --ts --yaml`,
    fileOptions: { read: "-p|--path-to-ignore=" },
    riskyOptions: "--pager=",
    operands: "text read...",
    looks: true,
    inspect: (invocation) => search(invocation, "-g", !has(invocation, "--hidden -u")),
    examples: { looking: ["ag -i -C 2 todo src"], acting: ["ag --pager=sh a", "ag -C a README.md"] },
  },
  ack: {
    options: `${COMMON} --match= --follow -t|--type= -T= -k|--known-types --ignore-file= --print0 ${letters("1fgHhInos")}`,
    fileOptions: { read: "--files-from= --ackrc=" },
    activeOptions: { [NAMES_FILES]: "--files-from= -x" },
    riskyOptions: "--pager= --output=",
    operands: "text read...",
    does: "takes more arguments from the project's .ackrc",
    inspect: (invocation) => search(invocation, "-f --match", false),
    examples: { acting: ["ack todo src"] },
  },
};

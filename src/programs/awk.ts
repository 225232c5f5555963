// awk, gawk, mawk and nawk.

import { each, givenComputed, has, NETWORK, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { scriptFiles } from "./_scripts.ts";
import { literalWord } from "./_words.ts";
import { readAwk } from "./awk-script.ts";

function doubtOf({ operands, given }: Invocation): string | undefined {
  // gawk opens a connection for a file named /inet/tcp/….
  if (operands.slice(1).some(({ text }) => text.startsWith("/inet"))) return NETWORK;
  // BSD's awk skips a word that it does not know, so the value after it would be its program.
  const isSkipped = given("-F -v").some(({ written }) => written[1] && written[0]?.text.length !== 2);
  if (isSkipped) return "has a program that depends on which awk this is";
  const split = operands.find(({ splits }) => splits);
  return split && givenComputed(split);
}

function inspect(invocation: Invocation): Inspection {
  const { operands } = invocation;
  const inOptions = has(invocation, "-f -e -E");
  const pieces = inOptions ? valuesOf(invocation, "-e") : operands.slice(0, 1);
  const inputs = operands.slice(inOptions ? 0 : 1).filter(({ template }) => !/^[A-Za-z_]\w*=/.test(template));
  const computed = pieces.find((piece) => piece.computed);
  const script = readAwk(pieces.flatMap((piece) => (piece.computed ? [] : piece.text)).join("\n"));
  const editsInPlace = valuesOf(invocation, "-i").some(({ text }) => text.startsWith("inplace"));
  return {
    files: [...uses("read", inputs), ...uses("write", editsInPlace ? inputs : []), ...scriptFiles(script)],
    scripts: script.commands.map(literalWord),
    does: script.does ?? (computed ? givenComputed(computed) : doubtOf(invocation)),
  };
}

export const AWK: Records = each("awk gawk mawk nawk", {
  options: `-F|--field-separator= -v|--assign= -b|--characters-as-bytes -c|--traditional -P|--posix -r|--re-interval
    -S|--sandbox -M|--bignum -N|--use-lc-numeric -n|--non-decimal-data -k|--csv -V|--version --help`,
  fileOptions: { read: "-f|--file= -E|--exec= -i|--include=" },
  activeOptions: {
    "takes its program from elsewhere": "-f|--file= -E|--exec= -i|--include= -e|--source= -l|--load= -W=",
    "writes a report": "-d|--dump-variables? -o|--pretty-print? -p|--profile?",
    "opens a debugger": "-D|--debug?",
  },
  syntax: "posix",
  operands: "text read...",
  looks: true,
  runsRemoteCode: { "has a script that opens a socket": "... .*/inet[46]?/(tcp|udp)/.*" },
  inspect,
  examples: {
    looking: [
      `awk 'NR>=5 && NR<=9 {printf "%6d\\t%s\\n", NR, $0}' src/a.ts`,
      "awk -F: '$3 > 10 {print $1}' names.txt",
      `awk -v n="$n" '/a|b/ {sum += $2 / n} END {print (sum > 1)}' *.txt`,
    ],
    acting: [
      `awk 'BEGIN { system("id") }'`,
      `awk '{ print > "names.txt" }' src/a.ts`,
      `awk '{ print | "sh" }' src/a.ts`,
      `awk 'BEGIN { getline line < "names.txt" }'`,
      `awk 'BEGIN { print ENVIRON["HOME"] }'`,
      `awk 'BEGIN { ARGV[1] = "names.txt" } 1' src/a.ts`,
      `awk 'BEGIN { f = "system"; @f("id") }'`,
      "awk -f names.txt src/a.ts",
      "awk -i inplace 1 src/a.ts",
      "awk 1 /inet/tcp/0/localhost/9",
      'awk "{ print $column }" src/a.ts',
    ],
  },
});

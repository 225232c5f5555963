// sed, as GNU and BSD take its arguments.

import { givenComputed, HELP, has, lateValues, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { scriptFiles } from "./_scripts.ts";
import { edited, literalWord, type Word } from "./_words.ts";
import { readSed } from "./sed-script.ts";

/** BSD's -i takes its suffix from the next word. A word such as `''` or `.bak` is taken for that, since it is no script. */
function withoutSuffix(invocation: Invocation): { operands: Word[]; suffix?: Word } {
  const [first, ...rest] = invocation.operands;
  const suffix = valuesOf(invocation, "-i -I").at(-1);
  const isSeparate = has(invocation, "-i") && !suffix && rest.length > 0 && /^(\.[\w.~-]*|~|)$/.test(first?.text ?? "");
  return isSeparate ? { operands: rest, suffix: first } : { operands: invocation.operands, suffix };
}

/** A star in the suffix stands for the file's name. */
function backupsOf(files: readonly Word[], suffix = ""): Word[] {
  const backup = (name: string): string => (suffix.includes("*") ? suffix.replaceAll("*", () => name) : name + suffix);
  return suffix === "" ? [] : files.map((file) => edited(file, backup));
}

/** Where GNU sees an option's value or a file, BSD would see the script. */
function doubtOf(invocation: Invocation): string | undefined {
  const isLate = (invocation.given("-e")[0]?.operandsBefore ?? 0) > 0;
  const isOdd = valuesOf(invocation, "-l").some(({ text }) => !/^\d+$/.test(text));
  return isLate || isOdd ? "has a script that depends on which sed this is" : undefined;
}

function inspect(invocation: Invocation): Inspection {
  const { operands, suffix } = withoutSuffix(invocation);
  const inOptions = has(invocation, "-e -f");
  const pieces = inOptions ? valuesOf(invocation, "-e") : operands.slice(0, 1);
  const inputs = inOptions ? operands : operands.slice(1);
  const computed = pieces.find((piece) => piece.computed);
  const script = readSed(pieces.flatMap((piece) => (piece.computed ? [] : piece.text)).join("\n"));
  const written = has(invocation, "-i -I") ? [...inputs, ...backupsOf(inputs, suffix?.text)] : [];
  return {
    files: [...uses("read", inputs), ...uses("write", written), ...scriptFiles(script)],
    unknown: lateValues(invocation).filter((word) => !pieces.includes(word) || pieces[0] === word),
    scripts: script.commands.map(literalWord),
    does:
      (computed && givenComputed(computed)) ??
      script.does ??
      (script.writes.includes("-") ? "writes -" : doubtOf(invocation)),
  };
}

export const SED: Records = {
  "sed|gsed": {
    options: `-n|--quiet|--silent -e|--expression= -E|-r|--regexp-extended -s|--separate -u|--unbuffered -z|--null-data
      -l|--line-length= -b|--binary -a --debug --posix --sandbox --follow-symlinks ${HELP}`,
    fileOptions: { read: "-f|--file=" },
    activeOptions: { "edits its files": "-i|--in-place? -I=", "takes its script from a file": "-f|--file=" },
    operands: "text read...",
    looks: true,
    inspect,
    examples: {
      looking: [
        "sed -n '1,40p;50,60p' src/a.ts",
        "sed -n '/a/,/^}/p' src/a.ts",
        "sed -E -e 's/a/b/g' -e '$d' README.md",
        "sed '1r names.txt' README.md",
      ],
      acting: [
        "sed -i s/a/b/ src/a.ts",
        "sed -ni p src/a.ts",
        "sed -n '1e id' src/a.ts",
        "sed s/a/id/e src/a.ts",
        "sed -n 'w names.txt' src/a.ts",
        "sed 's/a/b/gw names.txt' src/a.ts",
        "sed -f names.txt src/a.ts",
        'sed -n "1,${end}p" src/a.ts',
        "sed 'w names.txt' -e p",
        "sed -l 'w names.txt' p",
      ],
    },
  },
};

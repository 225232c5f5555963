// jq and yq.

import { givenComputed, HELP, has, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import type { Word } from "./_words.ts";
import { readJq, readYq } from "./jq-script.ts";

const FROM_FILE = "takes its filter from a file";

function check(filter: Word | undefined, read: (text: string) => string | undefined): string | undefined {
  return filter && (filter.computed ? givenComputed(filter) : read(filter.text));
}

function inspectJq(invocation: Invocation): Inspection {
  const { operands, given } = invocation;
  if (has(invocation, "-f --run-tests")) return { files: uses("read", operands) };
  const files = operands.slice(1, given("--args --jsonargs")[0]?.operandsBefore);
  return { files: uses("read", files), does: check(operands[0], readJq) };
}

/** The first operand is a file if there is one of that name, and otherwise the filter. */
function inspectYq(invocation: Invocation): Inspection {
  const { operands } = invocation;
  const [first, ...rest] = /^(e|ea|eval|eval-all)$/.test(operands[0]?.text ?? "") ? operands.slice(1) : operands;
  if (!first) return { files: [] };
  const expressions = valuesOf(invocation, "--expression");
  const seemsFilter = expressions.length === 0 && rest.length > 0 && /^\.[^/]*$|[|(]/.test(first.text);
  const files = seemsFilter ? rest : [first, ...rest];
  const reasons = [first, ...expressions].map((filter) => check(filter, readYq));
  return {
    files: [...uses("read", files), ...uses("write", has(invocation, "-i") ? files : [])],
    unknown: seemsFilter && first.text !== "." ? [first] : [],
    does: first.text.endsWith(".yq") ? FROM_FILE : reasons.find(Boolean),
  };
}

export const JSON_TOOLS: Records = {
  jq: {
    options: `-n|--null-input -R|--raw-input -s|--slurp -c|--compact-output -r|--raw-output --raw-output0 -j|--join-output
      -a|--ascii-output -S|--sort-keys -C|--color-output -M|--monochrome-output -e|--exit-status -b|--binary --tab --indent=
      --unbuffered --stream --stream-errors --seq --arg== --argjson== --args --jsonargs -h|--help -V|--version
      --build-configuration`,
    fileOptions: { read: "--rawfile== --slurpfile== --argfile==" },
    activeOptions: { [FROM_FILE]: "-f|--from-file --run-tests", "loads other files": "-L|--library-path=" },
    operands: "text read...",
    looks: true,
    inspect: inspectJq,
    examples: {
      looking: [
        "jq .key package.json",
        `jq -r '.scripts | to_entries[] | "\\(.key): env"' package.json`,
        "jq '{env: .env}' package.json",
        "jq -n --rawfile names names.txt '$names'",
      ],
      acting: [
        "jq -n env",
        "jq -n '$ENV.HOME'",
        `jq -n '"\\(env)"'`,
        `jq -n 'import "package" as $p; $p'`,
        "jq -f names.txt package.json",
        'jq ".$key" package.json',
      ],
    },
  },
  // Only what is harmless, and takes as many values, in both programs of this name.
  yq: {
    options: `-r|--unwrapScalar --raw-output -e|--exit-status -n|--null-input -C|--colors -M|--no-colors -N|--no-doc
      -P|--prettyPrint -I|--indent= -o|--output-format= -p|--input-format= -0|--nul-output -j|--tojson -c -S -y|--yaml-output
      -Y|--yaml-roundtrip --expression= --arg== --argjson== -V ${HELP}`,
    fileOptions: { read: "--from-file= --rawfile== --slurpfile==" },
    activeOptions: {
      "edits its files": "-i|--inplace|--in-place",
      "may write a file for each result": "-s|--split-exp",
      [FROM_FILE]: "--from-file= -f",
    },
    syntax: "cobra",
    operands: "text read...",
    looks: true,
    inspect: inspectYq,
    examples: {
      looking: ["yq .name package.json", "yq eval -o=json '.jobs.test.env' package.json"],
      acting: [
        "yq -i '.a = 1' package.json",
        `yq 'load("names.txt")' package.json`,
        "yq -n 'strenv(HOME)'",
        "yq -s .name package.json",
      ],
    },
  },
};

// fd, which Debian calls fdfind.

import type { Tree } from "../model/call.ts";
import { has, orHere, RUNS, uses, valuesOf, within } from "./_helpers.ts";
import { couldBeSeveral } from "./_options.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { allSimple, simpleGlobs } from "./_search.ts";
import { literalWord, OPAQUE, type Word, withPlaceholder } from "./_words.ts";

const PLACEHOLDERS = ["{}", "{/}", "{//}", "{.}", "{/.}"];
const NO_IGNORE = "-u -I --no-ignore-vcs --no-ignore-parent --no-global-ignore-file --ignore-file";
const PRINTS_MORE = "-l -h -V --format --path-separator --hyperlink -c --base-directory";

/** With no placeholder, the path goes at the end. */
function commandOf(words: readonly Word[]): Word[] {
  const hasPlace = words.some(({ text }) => PLACEHOLDERS.some((placeholder) => text.includes(placeholder)));
  return (hasPlace ? words : [...words, literalWord("{}")]).map((word) =>
    PLACEHOLDERS.reduce((filled, placeholder) => withPlaceholder(filled, placeholder, [OPAQUE]), word),
  );
}

function treeOf(invocation: Invocation): Tree {
  const extensions = valuesOf(invocation, "-e").map(({ text, computed }) =>
    computed ? undefined : text.replace(/^\.*/, "").toLowerCase(),
  );
  const exclude = simpleGlobs(valuesOf(invocation, "-E")).filter((glob) => !/^[!#]/.test(glob));
  return {
    include: allSimple(extensions)?.flatMap(inEveryCase),
    exclude,
    excludeFolders: exclude,
    skipsHidden: !has(invocation, "-H -u --ignore-file"),
    skipsIgnored: !has(invocation, NO_IGNORE),
    followsLinks: has(invocation, "-L"),
  };
}

/** An extension matches in any letter case. Past a few letters, the spellings are too many to list. */
function inEveryCase(extension: string): string[] {
  if (!/^[a-z\d]{1,4}$/.test(extension)) return ["*"];
  const cases = (starts: string[], letter: string) => starts.flatMap((s) => [s + letter, s + letter.toUpperCase()]);
  return [...new Set([...extension].reduce(cases, ["*."]))];
}

function inspect(invocation: Invocation): Inspection {
  const paths = invocation.operands.filter((word, at) => at > 0 || couldBeSeveral(word));
  const base = valuesOf(invocation, "--base-directory").at(-1);
  const starts = orHere([...paths, ...valuesOf(invocation, "--search-path")]).map((word) => within(base, word));
  const commands = invocation.given("-x -X").map(({ values }) => commandOf(values));
  const altersPaths = commands.flat().some(({ text }) => /\{[/.]+\}|\{\}.|.\{\}/.test(text));
  const isSure = invocation.unsure.length === 0 && !altersPaths && !has(invocation, PRINTS_MORE);
  return {
    files: uses("list", starts),
    commands,
    prints: isSure ? uses("list", starts, treeOf(invocation)) : undefined,
  };
}

export const FD: Records = {
  "fd|fdfind": {
    options: `-H|--hidden --no-hidden -I|--no-ignore --ignore --no-ignore-vcs --ignore-vcs --no-ignore-parent
      --no-global-ignore-file --require-git -u|--unrestricted -s|--case-sensitive -i|--ignore-case -g|--glob --regex
      -F|--fixed-strings --and= -a|--absolute-path --relative-path -L|--follow --no-follow -p|--full-path -0|--print0
      -d|--max-depth|--maxdepth= --min-depth= --exact-depth= -E|--exclude= --prune -t|--type= -e|--extension= -S|--size=
      --changed-within|--change-newer-than|--newer|--changed-after= --changed-before|--change-older-than|--older=
      -o|--owner= --format= --batch-size= -c|--color= --hyperlink? -j|--threads= --max-results= -1 -q|--quiet|--has-results
      --show-errors --base-directory= --path-separator= --search-path= --strip-cwd-prefix? --one-file-system|--mount|--xdev
      -h|--help -V|--version`,
    fileOptions: { read: "--ignore-file=" },
    activeOptions: { [RUNS]: "-x|--exec... -X|--exec-batch... -l|--list-details" },
    operands: "text list...",
    looks: true,
    inspect,
    examples: {
      looking: ["fd -e ts . src", "fd -H -t f README"],
      acting: ["fd -x rm", "fd -HX rm -rf", "fd -l"],
    },
  },
};
